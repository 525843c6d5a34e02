"""The stored order as the engine sees it: nodes loaded on demand, and written back in batches.

Postings are written at once, so searches always see the current intents. Labels and parents live
in the cached nodes until `flush`.
"""

import sqlite3
from collections.abc import Collection, Iterable
from itertools import islice, repeat

import numpy as np
import orjson
from numpy.typing import NDArray

from aocstore.incremental.order import Node, Order
from aocstore.incremental.sets import EMPTY, NARROW, Bits, Keys, highest, is_wide, key_set, union
from aocstore.sets.sparse import Integers
from aocstore.store.order import index
from aocstore.store.order.attributes import Attributes
from aocstore.store.order.codec import from_blob, to_blob, to_json
from aocstore.store.order.journal import ConceptState, Journal, Roots
from aocstore.store.order.transfer import DamagedOrderError
from aocstore.store.sqlite.schema import BOTTOM

_LOAD = """
    SELECT c.key, c.id, intent, attributes, objects, parents
    FROM json_each(?) j CROSS JOIN concept c ON c.key = j.value"""
WRITE_CONCEPT = "REPLACE INTO concept VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
_PARENTS = """
    SELECT '[' || group_concat(parents) || ']', json_group_array(c.key)
    FROM json_each(?) j CROSS JOIN concept c ON c.key = j.value"""
_POINTERS = "SELECT a.key, concept FROM json_each(?) j CROSS JOIN attribute a ON a.key = j.value"
_CONCEPTS, _IS_ROOT = "concept INDEXED BY concept_roots", "WHERE own_count = size AND size"
_FEW_CANDIDATES = 3  # So few are quicker to load than to look up in one more column.
_FEW_NODES = 16
_POSTING_WORK = 40


class StoredOrder(Order):
    def __init__(self, db: sqlite3.Connection, attributes: Attributes) -> None:
        self._db = db
        self._attributes = attributes
        self._index = index.IntentIndex(db)
        self.journal = Journal()
        self.next_key = 0
        self.forget()

    def forget(self) -> None:
        """Empty the cache, and drop what is not flushed. Nodes refer to each other, so all go."""
        self._nodes: dict[int, Node] = {}
        self._by_intent: dict[Keys, Node] = {}
        self._owners: dict[int, Node] = {}  # This may be outdated, so each use checks it.
        self._dirty: dict[int, Node] = {}
        self._unwritten: set[int] = set()
        self._bottom: Node | None = None
        self._has_wide: bool | None = None
        self._size_bound: int | None = None
        self.cached_bytes = 0

    def allocate(self) -> int:
        """Return a number that no committed concept has had as its key or id."""
        self.next_key += 1
        return self.next_key - 1

    @property
    def bottom(self) -> Node:
        """The holder of the attributes that no object has; a concept only while there are some."""
        if self._bottom is None:
            self._bottom = self.present([BOTTOM]).get(BOTTOM) or Node(BOTTOM, 0, EMPTY)
        return self._bottom

    def set_bottom(self, attributes: Keys) -> None:
        bottom = self.bottom
        if attributes != bottom.attributes:
            if not bottom.attributes:
                self.journal.concepts.setdefault(BOTTOM, None)
                bottom.id = self.allocate()
            self.touch(bottom)
            bottom.attributes = attributes
            self._nodes[BOTTOM] = bottom

    def present(self, keys: Collection[int]) -> dict[int, Node]:
        """Return those of `keys` that stand for a concept."""
        self._load([key for key in keys if key not in self._nodes and key not in self._dirty])
        nodes = filter(None, map(self._nodes.get, keys))
        return {node.key: node for node in nodes if node.objects or node.attributes}

    def nodes(self, keys: Collection[int]) -> list[Node]:
        known = self._nodes
        self.work += len(keys)
        if missing := [key for key in keys if key not in known]:
            self._load(missing)
        try:
            return [known[key] for key in keys]
        except KeyError:
            raise DamagedOrderError("a concept is missing") from None

    def by_id(self, concept_id: int) -> Node | None:
        for node in self.present([concept_id]).values():  # Most ids are the key itself.
            if node.id == concept_id:
                return node
        self.flush()
        query = "SELECT json_group_array(key) FROM concept WHERE other_id = ?"
        return next(iter(self.nodes(self._search(query, concept_id))), None)

    def lookup(self, intent: Keys) -> Node | None:
        node = self._by_intent.get(intent)
        if node is None and self.nodes(self._index.may_equal(intent)):
            node = self._by_intent.get(intent)
        return node

    def introducers(self, attributes: Keys) -> tuple[Collection[Node], Keys]:
        if not is_wide(attributes):
            return self._owners_of(attributes)
        # One concept may own thousands of them, so ask about a single attribute first. While the
        # answers cover few others, ask about four times as many each time.
        found: list[Node] = []
        unowned, batch = EMPTY, 1
        while attributes:
            asked = [highest(attributes)] if batch == 1 else list(islice(attributes, batch))
            nodes, lacking = self._owners_of(asked)
            found += nodes
            unowned = union(unowned, lacking)
            narrow = [node.attributes for node in nodes if not is_wide(node.attributes)]
            remaining = attributes - set(asked).union(*narrow)
            for node in nodes:
                if is_wide(node.attributes):
                    remaining -= node.attributes
            batch = 1 if len(attributes) - len(remaining) > NARROW * batch else 4 * batch
            attributes = remaining
        return found, unowned

    def introducer(self, attribute: int) -> Node:
        """Return the concept of one attribute, which is the bottom if no object has it."""
        return next(iter(self._owners_of([attribute])[0]), None) or self.bottom

    def _owners_of(self, attributes: Collection[int]) -> tuple[Collection[Node], Keys]:
        found: dict[Node, None] = {}
        owners, unknown = self._owners, []
        for attribute in attributes:
            node = owners.get(attribute)
            if node and attribute in node.attributes:
                found[node] = None
            else:
                unknown.append(attribute)
        if not unknown:
            return found, EMPTY
        keys = dict(self._db.execute(_POINTERS, (to_json(unknown),)))
        if None in keys.values() and self._any_wide():
            keys |= self._index.wide_owners([key for key in unknown if not keys.get(key)])
        owned = [attribute for attribute in unknown if keys.get(attribute)]
        for attribute, node in zip(owned, self.nodes([keys[a] for a in owned]), strict=True):
            if attribute not in node.attributes:
                raise DamagedOrderError("an attribute is not at its concept")
            owners[attribute] = node
            found[node] = None
        return found, key_set(set(unknown).difference(owned))

    def subsets(self, intent: Keys) -> list[Node]:
        size = len(intent)
        if is_wide(intent) and len(keys := self._some_keys(size)) < size:
            # Reading the few concepts that there are beats one search for each attribute.
            nodes = [node for node in self.nodes(keys) if len(node.intent) < size]
        else:
            nodes = self.nodes(self._index.may_lie_inside(intent))
        return [node for node in nodes if node.intent < intent]

    def supersets(self, intent: Keys) -> list[int]:
        if not intent:
            return self.roots()
        if len(intent) >= self._longest():  # In a table of values, all rows are equally long.
            return []
        found = [] if is_wide(intent) else self._narrow_supersets(intent)
        if self._any_wide():
            likely = self._index.wide_that_may_contain(intent, self._attributes.rarest(intent))
            found += [node.key for node in self.nodes(likely) if intent <= node.intent]
        return found

    def _narrow_supersets(self, intent: Keys) -> list[int]:
        """Intersect the columns of the intent's attributes, from the rarest on."""
        exact = self._by_intent.get(intent)
        # All that has an own attribute of a concept has its whole intent.
        needed = [highest(exact.attributes)] if exact and exact.attributes else None
        rarest, *others = needed or self._attributes.by_rarity(intent)
        keys = self._index.column(rarest)
        for attribute in others:
            if len(keys) <= _FEW_CANDIDATES:
                return [node.key for node in self.nodes(keys.tolist()) if intent < node.intent]
            keys = keys[self._have(keys, attribute)]
        if len(keys) and (exact := exact or self.lookup(intent)):
            keys = keys[keys != exact.key]
        found: list[int] = keys.tolist()
        return found

    def _have(self, keys: Integers, attribute: int) -> NDArray[np.bool_]:
        return self._index.have(keys, attribute, 16 * self._attributes.weight(attribute))

    def containing(self, uppers: list[Node], keys: Collection[int]) -> dict[int, set[int]]:
        """For many nodes and short intents, the columns answer sooner than the nodes load."""
        columns = sum([len(upper.intent) for upper in uppers])
        if len(keys) <= _FEW_NODES * columns or self._any_wide():
            return super().containing(uppers, keys)
        found, candidates = {}, np.fromiter(keys, np.int64, len(keys))
        for upper in uppers:
            below = candidates
            for attribute in upper.intent:
                below = below[self._have(below, attribute)]
            found[upper.key] = set(below.tolist())
        return found

    def parents_of(self, keys: list[int]) -> Iterable[Iterable[int]]:
        known = self._nodes
        missing = [key for key in keys if key not in known]
        if len(missing) <= _FEW_NODES:
            return super().parents_of(keys)
        lists, found = self._db.execute(_PARENTS, (to_json(missing),)).fetchone()
        try:
            stored = dict(zip(orjson.loads(found), orjson.loads(lists), strict=True))
            return [known[key].parents if key in known else stored[key] for key in keys]
        except KeyError, ValueError:
            raise DamagedOrderError("a concept is missing or cannot be decoded") from None

    def roots(self) -> list[int]:
        """Return the nodes that inherit no attribute, apart from the one with an empty intent."""
        self.flush()
        return self._search(f"SELECT json_group_array(key) FROM {_CONCEPTS} {_IS_ROOT}")

    def link_roots(self, top: Node, is_linked: bool) -> None:
        """There can be as many roots as objects, so they are changed in SQL and not loaded."""
        self.flush()
        alone = frozenset([top.key])
        parents = alone if is_linked else frozenset()
        query = f"SELECT json_group_array(key), json_group_array(id) FROM {_CONCEPTS} {_IS_ROOT}"
        keys, ids = self._db.execute(query).fetchone()
        self._db.execute(f"UPDATE {_CONCEPTS} SET parents = ? {_IS_ROOT}", (to_json(parents),))
        roots = dict(zip(orjson.loads(keys), orjson.loads(ids), strict=True))
        for key in self._nodes.keys() & roots.keys():
            self._nodes[key].parents = parents
        self.journal.note_roots(Roots(roots, alone - parents))

    def likely_witnesses(self, node: Node, excess: Keys | None) -> Iterable[Node]:
        keys = self._index.column(highest(node.attributes), only_start=True)
        if excess is not None:
            unwanted = self._attributes.rarest(excess - node.intent)
            keys = keys[~self._have(keys, unwanted)]
        return self.nodes(keys[keys != node.key][:_FEW_CANDIDATES].tolist())

    def introduce(self, node: Node | None, attributes: Keys) -> None:
        """Keep each attribute's pointer at its concept if that is narrow, and empty otherwise."""
        if not is_wide(attributes):  # So many have come from a wide concept too, or are new.
            pointer = node.key if node and not is_wide(node.intent) else None
            query = "UPDATE attribute SET concept = ? WHERE key = ?"
            self._db.executemany(query, zip(repeat(pointer), attributes))

    def create(self, intent: Keys) -> Node:
        key = self.allocate()
        node = self._dirty[key] = Node(key, key, intent)
        self._remember(node)
        self._unwritten.add(key)
        self.journal.concepts[key] = None
        self.work += _POSTING_WORK * self._index.add(key, intent, self._attributes.rarest(intent))
        if len(intent) > self._longest():
            self._size_bound = len(intent)
            self._index.set_size_bound(len(intent))
        if is_wide(intent):
            self._has_wide = True
        elif index.is_sampled(key):
            self._attributes.reweigh(intent, +1)
        return node

    def delete(self, node: Node) -> None:
        self.touch(node)
        key, intent = node.key, node.intent
        del self._nodes[key]
        if self._by_intent.pop(intent, None) is not node:
            raise DamagedOrderError("two concepts have the same intent")
        self._index.remove(key, intent, self._attributes.rarest(intent))
        if not is_wide(intent) and index.is_sampled(key):
            self._attributes.reweigh(intent, -1)

    def touch(self, node: Node) -> None:
        if node.key not in self.journal.concepts:
            self.journal.concepts[node.key] = ConceptState(
                node.id, node.intent, node.attributes, node.objects, node.parents
            )
        self._dirty[node.key] = node

    def flush(self) -> None:
        """Write the nodes that changed."""
        if not self._dirty:
            return
        entered, changed, gone = [], [], []
        for key, node in self._dirty.items():
            if key not in self._nodes or not (key or node.attributes):
                gone.append((key,))
                continue
            other_id = None if node.id == key else node.id
            own = node.attributes
            labels = len(own), node.objects, to_json(node.parents), to_blob(own)
            if key in self._unwritten or key == BOTTOM:
                entered.append((key, other_id, len(node.intent), *labels, to_blob(node.intent)))
            else:
                changed.append((other_id, *labels, key))
        if gone:
            self._db.executemany("DELETE FROM concept WHERE key = ?", gone)
        if entered:
            self._db.executemany(WRITE_CONCEPT, entered)
        if changed:
            self._db.executemany(
                "UPDATE concept SET other_id = ?, own_count = ?, objects = ?, parents = ?, "
                "attributes = ? WHERE key = ?",
                changed,
            )
        self._dirty.clear()
        self._unwritten.clear()

    def _some_keys(self, limit: int) -> list[int]:
        """Return the keys of all nodes, or of at least `limit` of them."""
        query = "SELECT key FROM concept WHERE key > 0 LIMIT ?"
        stored = [key for (key,) in self._db.execute(query, (limit + len(self._dirty),))]
        keys = (*stored, *self._unwritten)
        return [key for key in keys if key in self._nodes or key not in self._dirty]

    def _any_wide(self) -> bool:
        if self._has_wide is None:
            self._has_wide = self._index.has_wide()
        return self._has_wide

    def _longest(self) -> int:
        if self._size_bound is None:
            self._size_bound = self._index.size_bound()
        return self._size_bound

    def _search(self, query: str, *parameters: object) -> list[int]:
        keys: list[int] = orjson.loads(self._db.execute(query, parameters).fetchone()[0])
        return keys

    def _load(self, keys: list[int]) -> None:
        if not keys:
            return
        found = self._db.execute(_LOAD, (to_json(set(keys)),))
        try:
            for key, concept_id, intent, attributes, objects, parents in found:
                above = frozenset(orjson.loads(parents))
                sum(above)  # This is the quickest check that all are numbers.
                own = from_blob(attributes)
                self._remember(Node(key, concept_id, from_blob(intent), own, objects, above))
        except ValueError, TypeError:
            raise DamagedOrderError("a concept cannot be decoded") from None

    def _remember(self, node: Node) -> None:
        intent = node.intent
        self._nodes[node.key] = node
        if node.key != BOTTOM:
            self._by_intent[intent] = node
        size = 2 * intent.bits.nbytes if type(intent) is Bits else 100 * len(intent)
        self.cached_bytes += 700 + size + 80 * len(node.parents)
