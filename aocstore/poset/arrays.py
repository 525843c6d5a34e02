"""The inside of a poset: its edges, labels and sets as arrays of positions."""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np
from bitarray import bitarray
from numpy.typing import NDArray

from aocstore.context import Context
from aocstore.sets import naming
from aocstore.sets.extents import ExtentRuns
from aocstore.sets.sparse import LONG, Family, Indices, Integers, offsets
from aocstore.support.gc_pause import no_collections

_BITS_PER_MEMBER = 256  # Up to here, all intents as bits take less memory than the rows as sets.


class Diagram(NamedTuple):
    """A labelled Hasse diagram as a builder leaves it. Positions put parents before children."""

    object_concepts: Indices
    """For each object, the position of the concept that introduces it, or -1 if none does."""
    attribute_concepts: Indices
    covers: Family
    """For each concept, in any order, its parents if `upward` and otherwise its children."""
    upward: bool


class Listing(NamedTuple):
    """The concepts of a lattice or an iceberg, by the size of their intents and then by intent."""

    intents: Family
    supports: Indices
    lower_supports: Callable[[Context, Family], Iterator[tuple[Integers, Integers]]]
    """Searches the whole lattice for the children of some intents, which an iceberg may lack.

    It yields the positions of parents in those intents, and the supports of their children.
    """


def with_bottom(parents: Family) -> Family:
    """Append one more concept, whose parents are all the concepts that have no child."""
    is_childless = np.ones(parents.length, np.bool_)
    is_childless[parents.items] = False
    childless = np.flatnonzero(is_childless).astype(np.int32)
    return parents.joined(Family(np.array([0, len(childless)]), childless))


class OrderArrays:
    """What the package's own modules read of a poset. Each part is computed on first use.

    Without a `listing` it is an AOC-poset: every concept has a label and every name a concept.
    """

    def __init__(
        self,
        context: Context,
        diagram: Diagram,
        ids: NDArray[np.int64] | None,
        listing: Listing | None,
    ) -> None:
        self.context, self.diagram, self.given_ids, self.listing = context, diagram, ids, listing
        self.length = diagram.covers.length

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.context, self.diagram, self.given_ids, self.listing)

    @property
    def is_iceberg(self) -> bool:
        """Whether this is a lattice from which `min_support` has removed some concepts."""
        return self.listing is not None and (
            not self.length or len(self.intents.at(self.length - 1)) < len(self.context.attributes)
        )

    def with_attributes(self, positions: Integers) -> OrderArrays:
        """Return the same diagram with only the attributes at these ascending positions."""
        context, listing, width = self.context, self.listing, len(self.context.attributes)
        if len(positions) == width:
            return self
        names = context._attribute_names.array[positions].tolist()
        return OrderArrays(
            Context._from_rows(context.objects, names, context._rows.restricted(positions, width)),
            self.diagram._replace(attribute_concepts=self.diagram.attribute_concepts[positions]),
            self.given_ids,
            listing and listing._replace(intents=listing.intents.restricted(positions, width)),
        )

    @cached_property
    def ids(self) -> list[int]:
        """The id of the concept at each position."""
        return list(range(self.length)) if self.given_ids is None else self.given_ids.tolist()

    @cached_property
    def positions(self) -> dict[int, int]:
        """The position of the concept with each id."""
        return dict(zip(self.ids, count()))

    @cached_property
    def parent_positions(self) -> Family:
        """For each concept, the ascending positions of its parents."""
        return self._neighbours(upward=True)

    @cached_property
    def child_positions(self) -> Family:
        """For each concept, the ascending positions of its children."""
        return self._neighbours(upward=False)

    def _neighbours(self, upward: bool) -> Family:
        covers = self.diagram.covers
        if upward == self.diagram.upward:
            return Family.from_pairs(covers.owners(), covers.items, self.length)
        return covers.transposed(self.length)

    @cached_property
    def own_object_positions(self) -> Family:
        """For each concept, the positions of its own objects in `context.objects`."""
        return self._labels(self.diagram.object_concepts)

    @cached_property
    def own_attribute_positions(self) -> Family:
        """For each concept, the positions of its own attributes in `context.attributes`."""
        return self._labels(self.diagram.attribute_concepts)

    def _labels(self, concepts: Indices) -> Family:
        labels = np.flatnonzero(concepts >= 0)
        return Family.from_pairs(concepts[labels], labels, self.length)

    @cached_property
    @no_collections()
    def intents(self) -> Family:
        """For each concept, the positions of all its attributes in `context.attributes`."""
        if self.listing:
            return self.listing.intents
        # An intent is the row of an own object, or else the own attributes and all inherited ones.
        rows, own_objects = self.context._rows, self.own_object_positions
        own = self.own_attribute_positions
        covers = self.diagram.covers if self.diagram.upward else self.parent_positions
        width = len(self.context.attributes)
        if len(rows.items) > max(LONG * rows.length, self.length * width // _BITS_PER_MEMBER):
            return self._wide_intents(covers, width)
        has_row = own_objects.sizes() > 0
        is_known = has_row | (covers.sizes() == 0)
        roots, heirs = np.flatnonzero(is_known & ~has_row), np.flatnonzero(~is_known)
        lines, sources = rows.joined(own.take(roots)), np.empty(self.length, np.int64)
        sources[has_row] = own_objects.firsts()
        sources[np.append(roots, heirs)] = rows.length + np.arange(len(roots) + len(heirs))
        parents = covers.take(heirs)
        needed = np.unique(parents.items[is_known[parents.items]])
        known: dict[int, Collection[int]] = dict(
            zip(needed.tolist(), lines.take(sources[needed]).lists(), strict=True)
        )
        closures = []
        for position, attributes, above in zip(
            heirs.tolist(), own.take(heirs).lists(), parents.lists(), strict=True
        ):
            known[position] = closure = set(attributes).union(*map(known.__getitem__, above))
            closures.append(sorted(closure))
        return lines.joined(Family.of(closures)).take(sources)

    def _wide_intents(self, parents: Family, width: int) -> Family:
        """Hand the attributes down as bits, which is many times as fast for long rows."""
        intents: list[bitarray] = []
        for own, above in zip(self.own_attribute_positions.lists(), parents.lists(), strict=True):
            bits = bitarray(width)
            bits[own] = 1
            for parent in above:
                bits |= intents[parent]
            intents.append(bits)
        starts = offsets(np.array([bits.count() for bits in intents], np.int64))
        result = Family(starts, np.empty(starts[-1], np.int32))
        while intents:
            flags = np.unpackbits(np.frombuffer(intents.pop().tobytes(), np.uint8), count=width)
            result.at(len(intents))[:] = flags.view(np.bool_).nonzero()[0]
        return result

    @cached_property
    def supports(self) -> Integers:
        """For each concept, the number of its objects."""
        return self.listing.supports if self.listing else self._extent_runs().sizes()

    def extent_runs(self) -> Iterator[Family]:
        """Yield all extents as positions, some at a time, as their total size can be quadratic."""
        return iter(self._extent_runs())

    def _extent_runs(self) -> ExtentRuns:
        return ExtentRuns(self.context._columns, len(self.context.objects), self._generators())

    def _generators(self) -> Family:
        """Return attributes that determine each extent. They can be far fewer than the intent."""
        if self.listing:
            return self.listing.intents
        objects, attributes = self.diagram.object_concepts, self.diagram.attribute_concepts
        sources = np.empty(self.length, np.int64)
        sources[objects] = np.arange(len(objects))
        sources[attributes] = np.arange(len(attributes)) + len(objects)
        singles = Family(np.arange(len(attributes) + 1), np.arange(len(attributes), dtype=np.int32))
        return self.context._rows.joined(singles).take(sources)

    @cached_property
    def extent_at(self) -> naming.Reader:
        """Most extents need no intersection, as they are a column or a leaf's own objects."""
        context, own_objects = self.context, self.own_object_positions
        lines = context._columns.joined(own_objects).joined(Family.of([()]))
        sources = np.full(self.length, lines.length - 1)
        if not self.listing:
            leaves = self._leaves()
            sources[leaves] = len(context.attributes) + leaves
        placed = np.flatnonzero(self.diagram.attribute_concepts >= 0)
        sources[self.diagram.attribute_concepts[placed]] = placed
        others = np.flatnonzero(sources == lines.length - 1)
        rest = naming.Intersections(
            context._object_names, context._columns, others, self._generators().take(others)
        )
        return naming.set_reader(lines.take(sources), context._object_names, rest.at)

    def _leaves(self) -> Integers:
        """Return the concepts of an AOC-poset that have no object below them."""
        covers = self.diagram.covers
        children, parents = (covers.owners(), covers.items)[:: 1 if self.diagram.upward else -1]
        if self.length and not len(self.own_object_positions.at(self.length - 1)):
            parents = parents[children < self.length - 1]  # The last one is the empty bottom.
        return np.flatnonzero(np.bincount(parents, minlength=self.length) == 0)

    @cached_property
    def intent_at(self) -> naming.Reader:
        return naming.set_reader(self.intents, self.context._attribute_names)

    @cached_property
    def own_objects_at(self) -> naming.Reader:
        return naming.set_reader(self.own_object_positions, self.context._object_names)

    @cached_property
    def own_attributes_at(self) -> naming.Reader:
        return naming.set_reader(self.own_attribute_positions, self.context._attribute_names)

    @cached_property
    def parents_by_id(self) -> tuple[memoryview, memoryview]:
        return self._by_id(self.parent_positions)

    @cached_property
    def children_by_id(self) -> tuple[memoryview, memoryview]:
        return self._by_id(self.child_positions)

    def _by_id(self, neighbours: Family) -> tuple[memoryview, memoryview]:
        starts, items = neighbours
        if self.given_ids is not None:
            order = np.argsort(self.given_ids).astype(np.int32)
            items = order[neighbours.renamed(np.argsort(order)).items]
        return starts.data, items.data
