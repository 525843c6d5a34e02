"""Check the stored tables against the rows, as arrays. Only the edges need a builder."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from aocstore.incremental.sets import NARROW
from aocstore.poset import Poset
from aocstore.sets.audit import are_closures
from aocstore.sets.sparse import Family, Integers
from aocstore.store.order import index, whole_index
from aocstore.store.order.session import Session
from aocstore.store.order.snapshot import (
    BLOBS,
    LISTS,
    NUMBERS,
    Relation,
    attribute_pointers,
    concept_ids,
    positions_in,
    read_columns,
)
from aocstore.store.order.transfer import spans
from aocstore.store.sqlite import schema
from aocstore.support.validation import quoted


class Audit:
    """Creating one reads the tables, and raises ValueError if they cannot be decoded."""

    def __init__(self, session: Session, relation: Relation) -> None:
        self._relation, self._next_key = relation, session.order.next_key
        columns = dict.fromkeys(["key", "size", "own_count", "objects"], NUMBERS)
        self._keys, *self._counts, self._parents, own, intents = read_columns(
            session, schema.concept, **columns, parents=LISTS, attributes=BLOBS, intent=BLOBS
        )
        self._ids = concept_ids(session, self._keys)
        self._own, self._intents = relation.in_positions(own), relation.in_positions(intents)
        self._places = positions_in(self._keys, relation.concepts)
        self._is_bottom = self._keys == schema.BOTTOM
        self._pointers = attribute_pointers(session)
        self._lists = whole_index.read_lists(session)
        self._size_bound = index.IntentIndex(session.db).size_bound()
        self._wide = whole_index.read_wide_postings(session)

    def faults(self) -> list[str]:
        """Name what is wrong with the intents and labels, or else the index. Call it only once."""
        found = list(self._label_faults()) or list(self._index_faults())
        del self._intents, self._lists, self._wide  # The build that follows needs their memory.
        return found

    def _label_faults(self) -> Iterator[str]:
        relation, ids, own, intents = self._relation, self._ids, self._own, self._intents
        for position in _differing(relation.rows, intents, self._places):
            owner, name = ids[self._places[position]], quoted(relation.objects[position])
            yield f"the intent of concept {owner} is not the row of its object {name}"
        homes = np.bincount(own.items, minlength=len(relation.attributes))
        for position in np.flatnonzero(homes != 1).tolist():
            yield f"the attribute {quoted(relation.attributes[position])} has not one concept"
        owners = own.owners()
        for entry in np.flatnonzero(~self._are_closed()).tolist():
            owner, name = ids[owners[entry]], quoted(relation.attributes[own.items[entry]])
            yield f"the intent of concept {owner} is not the closure of its attribute {name}"
        counts = intents.sizes(), own.sizes(), np.bincount(self._places, minlength=len(ids))
        is_wrong = (np.array(counts) != self._counts).any(axis=0) | (counts[1] + counts[2] == 0)
        is_wrong |= self._is_bottom & (counts[0] + counts[2] + self._parents.sizes() > 0)
        for concept_id in ids[is_wrong].tolist():
            yield f"concept {concept_id} has wrong counts of its attributes or objects"
        numbers = np.sort(np.concatenate([[0], ids, [self._next_key]]))
        if numbers[0] < 0 or numbers[-1] > self._next_key or not np.diff(numbers).all():
            yield "a concept has an id that is taken or was never given out"

    def _are_closed(self) -> NDArray[np.bool_]:
        """Tell for each own attribute whether its concept's intent is its closure.

        One closure is worked out for each concept. Another attribute has the same one if it lies
        inside it and has as many objects.
        """
        rows, own = self._relation.rows, self._own
        columns, owners = rows.transposed(len(self._relation.attributes)), own.owners()
        supports, leaders = columns.sizes(), own.items[own.starts[owners]]
        asked = np.flatnonzero((own.sizes() > 0) & ~self._is_bottom)
        asked = asked[supports[own.items[own.starts[asked]]] > 0]
        claims, is_right = self._intents.take(asked), np.zeros(own.length, np.bool_)
        is_right[asked] = are_closures(rows, columns, own.items[own.starts[asked]], claims)
        is_inside = _among(_pairs(owners, own.items), _pairs(asked[claims.owners()], claims.items))
        agrees = is_right[owners] & is_inside & (supports[own.items] == supports[leaders])
        closed: NDArray[np.bool_] = np.where(
            self._is_bottom[owners], supports[own.items] == 0, agrees
        )
        return closed

    def _index_faults(self) -> Iterator[str]:
        keys, stored, attribute_keys = self._keys, self._lists, self._relation.attribute_keys
        skip = int(self._is_bottom.any())  # It comes first, and has an empty intent.
        sets = Family(self._intents.starts[skip:], self._intents.items)
        intents = whole_index.Intents(keys[skip:], sets, attribute_keys)
        wrong: list[Integers] = [stored.misfiled]
        if not np.array_equal(self._wide, wide := intents.wide_postings()):
            wrong.append(np.setxor1d(self._wide, wide)["concept"])
        wrong.append(intents.keys[sets.sizes() > self._size_bound])
        if not np.array_equal(stored.columns, columns := intents.column_entries()):
            wrong.append(_out_of_step(stored.columns, columns) & 0xFFFFFFFF)

        # A concept's home may be at any one of its attributes.
        homed, order = stored.homes & 0xFFFFFFFF, np.argsort(stored.homes & 0xFFFFFFFF)
        wrong.append(homed[1:][np.diff(stored.homes) <= 0])
        if np.array_equal(homed[order], intents.keys):
            homes, owners = stored.homes[order] >> 33, sets.owners()
            is_at_home = (sets.sizes() == 0) & (homes == index.NO_ATTRIBUTE)
            is_at_home[owners[attribute_keys[sets.items] == homes.astype(np.int32)[owners]]] = True
            is_right = is_at_home & (stored.fingerprints[order] == intents.fingerprints())
            wrong.append(intents.keys[~is_right])
        else:
            wrong.append(_out_of_step(homed[order], intents.keys))

        owners = self._own.owners()
        is_narrow = (self._intents.sizes() <= NARROW) & ~self._is_bottom
        pointers = np.where(is_narrow, keys, -1)[owners]
        wrong.append(keys[owners[self._pointers[self._own.items] != pointers]])
        for key in np.unique(np.concatenate(wrong)).tolist():
            ids = self._ids[keys.searchsorted(key) :][:1]
            concept = f"concept {ids[0]}" if _among(key, keys) else "a concept that is gone"
            yield f"the search index is wrong about {concept}"

    def has_edges_of(self, poset: Poset) -> bool:
        """Compare the stored concepts and edges with a build. The labels must be sound."""
        objects, attributes, covers, upward = poset._arrays.diagram
        key_at = np.full(len(poset), -1, np.int32)
        labels = (objects, self._relation.concepts), (attributes, self._attribute_owners)
        for positions, keys in labels:
            key_at[positions] = keys
        if len(poset) != len(self._keys) or any((key_at[at] != keys).any() for at, keys in labels):
            return False
        children, parents = (covers.owners(), covers.items)[:: 1 if upward else -1]
        edges = _pairs(key_at[children], key_at[parents])
        edges.sort()
        edges = edges[edges.searchsorted(1 << 32) :]  # The bottom's are derived, and come first.
        owners = np.repeat(self._keys.astype(np.int32), self._parents.sizes())
        return np.array_equal(edges, _pairs(owners, self._parents.items))

    @cached_property
    def _attribute_owners(self) -> Integers:
        owners = np.empty(len(self._own.items), np.int64)
        owners[self._own.items] = self._keys[self._own.owners()]
        return owners


def _differing(rows: Family, intents: Family, places: Integers) -> Iterator[int]:
    """Yield the positions of the rows that are not the intent at their place."""
    for part in spans(rows.length):  # Such a part stays in the processor's cache.
        is_same = rows.part(part).equal_sets(intents.take(places[part]))
        yield from (part.start + np.flatnonzero(~is_same)).tolist()


def _out_of_step(found: Integers, wanted: Integers) -> Integers:
    """Return the values that only one side has, or that do not ascend in `found`."""
    return np.concatenate([np.setxor1d(found, wanted), found[1:][np.diff(found) <= 0]])


def _among(values: Integers, ascending: Integers) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = ascending.searchsorted(values) < ascending.searchsorted(
        values, "right"
    )
    return found


def _pairs(first: Integers, second: Integers) -> Integers:
    pairs = first.astype(np.int64)
    pairs <<= 32
    pairs |= second
    return pairs
