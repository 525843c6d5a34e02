"""What the concept table should hold for a relation, by a batch build, beside what it does hold.

A bulk load and `rebuild` write the difference, and `verify` names it.
"""

import logging
from collections.abc import Iterator
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from aocstore import builders
from aocstore.builders import Algorithm
from aocstore.builders.canonical import canonical_order, soonest_poset
from aocstore.incremental.sets import NARROW
from aocstore.poset import OrderArrays, Poset
from aocstore.sets.sparse import Family, Integers
from aocstore.store.order import codec
from aocstore.store.order.session import Session
from aocstore.store.order.snapshot import Relation
from aocstore.store.order.transfer import Columns, spans
from aocstore.store.order.whole_index import Intents
from aocstore.store.sqlite.schema import BOTTOM, builder
from aocstore.support.prefetch import map_ahead

logger = logging.getLogger(__name__)


class ConceptRow(NamedTuple):
    key: int
    id: int
    size: int
    own_count: int
    objects: int
    parents: str
    attributes: bytes
    intent: bytes


def build(relation: Relation, algorithm: Algorithm | None = None) -> tuple[Algorithm, Poset]:
    """Build the order of a relation, by default with the algorithm that ends first."""
    context = relation.context()
    logger.info("Building the order of %s objects", f"{len(context.objects):,}")
    if algorithm is None:
        return soonest_poset(context)
    return algorithm, builders.aoc_poset(context, algorithm)


def second_opinion(session: Session, algorithm: Algorithm) -> Algorithm:
    """Resolve "auto" to a builder that has not written the stored order.

    A load never takes Pluton by itself, so that also suits a store that names no builder.
    """
    if algorithm != "auto":
        return algorithm
    writer = session.connection.scalar(sa.select(builder.c.name))
    others: dict[str, Algorithm] = {"hermes": "ceres", "pluton": "hermes"}
    return others.get(str(writer), "pluton")


def note_builder(session: Session, algorithm: Algorithm) -> None:
    """Record who has just written the order, for `second_opinion`."""
    replace = builder.insert().prefix_with("OR REPLACE")
    session.connection.execute(replace, {"key": 0, "name": algorithm})


class Diff:
    """The rows that `poset` needs. A stored intent keeps its key and, until commit, id.

    Given the `places` of the objects, as keys or -1, a concept that has only changed its intent
    keeps its key too. Its objects and edges then stay as they are, and so does its id.
    """

    def __init__(
        self, session: Session, relation: Relation, poset: Poset, places: Integers | None = None
    ) -> None:
        session.order.flush()
        query = f"SELECT {', '.join(ConceptRow._fields)} FROM concept"
        self.stored = {row[0]: row for row in session.db.execute(query)}
        self.poset, self._attribute_keys = poset, relation.attribute_keys
        self._arrays = arrays = poset._arrays
        self._order = canonical_order(poset)
        has_bottom = _has_bottom(arrays)
        self._intents, self._parents = arrays.intents, arrays.diagram.covers
        if not arrays.diagram.upward:
            self._parents = arrays.parent_positions
        if has_bottom:
            self._intents, self._parents = map(_last_emptied, (self._intents, self._parents))
        self._counts = arrays.own_object_positions.sizes()[self._order]
        keys = self._by_intent(has_bottom)
        self.kept: set[int] = set() if places is None else self._by_labels(keys, places)
        """The stored keys that get another intent."""
        self.keys, self._ids = self._numbered(keys, session.order.next_key, has_bottom)
        self.next_key = max(session.order.next_key, int(self._ids.max(initial=0)) + 1)
        self._key_at = np.empty(len(poset), np.int64)
        self._key_at[self._order] = self.keys
        self.object_concepts = self._key_at[arrays.diagram.object_concepts]

    def _blobs(self, sets: Family, positions: Integers) -> list[bytearray]:
        starts, items = sets.take(positions)
        return codec.family_to_blobs(Family(starts, self._attribute_keys[items]))

    def _all_blobs(self, sets: Family, positions: Integers) -> Iterator[bytes]:
        parts = (self._blobs(sets, positions[part]) for part in spans(len(positions)))
        return map(bytes, chain.from_iterable(parts))

    def _by_intent(self, has_bottom: bool) -> NDArray[np.int64]:
        """Return the stored key of each intent, or -1."""
        keys = np.full(len(self._order), -1, np.int64)
        if self.stored:
            by_intent = {row[-1]: key for key, row in self.stored.items() if key > BOTTOM}
            intents = self._all_blobs(self._intents, self._order)
            keys[:] = list(map(by_intent.get, intents, repeat(-1)))
        if has_bottom:
            keys[-1] = BOTTOM if BOTTOM in self.stored else -1
        return keys

    def _by_labels(self, keys: NDArray[np.int64], places: Integers) -> set[int]:
        """Fill in the keys that no intent has claimed, where the labels are the same."""
        if not self.stored:
            return set()
        # The bottom has neither objects nor a stored intent, and its key is fixed.
        is_bottom = self._intents.sizes()[self._order] + self._counts == 0
        keyless = np.flatnonzero((keys < 0) & ~is_bottom)
        positions, counts = self._order[keyless], self._counts[keyless]
        objects = self._arrays.own_object_positions.take(positions)
        own_blobs = self._all_blobs(self._arrays.own_attribute_positions, positions)
        unclaimed = self.stored.keys() - {BOTTOM, *keys.tolist()}
        by_labels = {
            (key if count else 0, count, own): key
            for key, *_, count, _, own, _ in map(self.stored.__getitem__, unclaimed)
        }
        shared = np.zeros(len(keyless), np.int64)  # The key at which all own objects were, or -1.
        shared[counts > 0] = places[objects.firsts()]
        owners = objects.owners()
        shared[owners[places[objects.items] != shared[owners]]] = -1
        labels = zip(shared.tolist(), counts.tolist(), own_blobs, strict=True)
        keys[keyless] = found = list(map(by_labels.get, labels, repeat(-1)))
        return {key for key in found if key >= 0}

    def _numbered(
        self, keys: NDArray[np.int64], next_key: int, has_bottom: bool
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        known = keys >= 0
        ids = np.full(len(keys), -1, np.int64)
        ids[known] = [self.stored[key][1] for key in keys[known].tolist()]
        valid = np.zeros(len(keys), bool)
        valid[np.flatnonzero(known)[np.unique(ids[known], return_index=True)[1]]] = True
        valid &= (ids > 0) & (ids < next_key)
        ids[~valid] = np.arange(next_key, next_key + np.count_nonzero(~valid))
        keys[~known] = ids[~known]
        if has_bottom:
            keys[-1] = BOTTOM
        return keys, ids

    def columns(self, part: slice) -> Columns:
        """Return some rows of the wanted table, with a column for each field of `ConceptRow`."""
        positions, own = self._order[part], self._arrays.own_attribute_positions
        return [
            self.keys[part].tolist(),
            self._ids[part].tolist(),
            (self._intents.starts[positions + 1] - self._intents.starts[positions]).tolist(),
            (own.starts[positions + 1] - own.starts[positions]).tolist(),
            self._counts[part].tolist(),
            codec.family_to_json(self._parents.take(positions).renamed(self._key_at)),
            self._blobs(own, positions),
            self._blobs(self._intents, positions),
        ]

    def differences(self) -> Iterator[tuple[ConceptRow | None, ConceptRow | None]]:
        """Yield (stored, wanted) for each row that differs; None where one is absent."""
        unmatched = dict(self.stored)
        parts = map_ahead(self.columns, spans(len(self.keys)))
        for wanted in chain.from_iterable(zip(*columns, strict=True) for columns in parts):
            stored = unmatched.pop(wanted[0], None)
            if stored != wanted:
                yield stored and ConceptRow(*stored), ConceptRow(*wanted)
        for stored in unmatched.values():
            yield ConceptRow(*stored), None

    def intents(self) -> Intents:
        """Return what the search index is made from."""
        count = len(self._key_at) - (BOTTOM in self._key_at[-1:])
        sets = self._intents.part(slice(0, count))
        return Intents(self._key_at[:count], sets, self._attribute_keys)

    def attribute_pointers(self) -> list[int | None]:
        """Return the key of each attribute's concept, if that is narrow and not the bottom."""
        positions = self._arrays.diagram.attribute_concepts
        is_narrow = self._intents.sizes()[positions] <= NARROW
        return [key or None for key in (self._key_at[positions] * is_narrow).tolist()]


def _has_bottom(arrays: OrderArrays) -> bool:
    """Tell whether the last concept has no object, as only an attribute without objects gives."""
    last = arrays.length - 1
    if last < 0 or len(arrays.own_object_positions.at(last)):
        return False
    return arrays.own_attribute_positions.at(last)[0] not in arrays.context._rows.items


def _last_emptied(family: Family) -> Family:
    starts = np.append(family.starts[:-1], family.starts[-2])
    return Family(starts, family.items[: starts[-1]])
