"""An order of concepts: arrays inside, `Concept` objects and names on demand."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from itertools import count, repeat
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aocstore.context import Context
from aocstore.errors import UnknownNameError
from aocstore.family import Family, Indices
from aocstore.names import quoted

if TYPE_CHECKING:
    import networkx as nx


class Concept(ABC):
    """A concept of a poset or of a store."""

    __slots__ = ()

    @property
    @abstractmethod
    def id(self) -> int:
        """The number that `Poset.edges` and a store's changes use for this concept."""

    @property
    @abstractmethod
    def extent(self) -> frozenset[str]:
        """All objects that have the whole intent."""

    @property
    @abstractmethod
    def intent(self) -> frozenset[str]:
        """All attributes that the whole extent has."""

    @property
    @abstractmethod
    def own_objects(self) -> frozenset[str]:
        """The objects whose row is exactly the intent."""

    @property
    @abstractmethod
    def own_attributes(self) -> frozenset[str]:
        """The attributes whose column is exactly the extent."""

    @property
    @abstractmethod
    def parents(self) -> tuple["Concept", ...]:
        """The nearest more general concepts, by id."""

    @property
    @abstractmethod
    def children(self) -> tuple["Concept", ...]:
        """The nearest more specific concepts, by id."""

    def __repr__(self) -> str:
        return (
            f"<Concept {self.id}: own objects {quoted(sorted(self.own_objects))}, "
            f"own attributes {quoted(sorted(self.own_attributes))}>"
        )


class Diagram(NamedTuple):
    """A labelled Hasse diagram as a builder leaves it. Positions put parents before children."""

    object_concepts: Indices
    """For each object, the position of the concept that introduces it."""
    attribute_concepts: Indices
    covers: Family
    """For each concept, in any order, its parents if `upward` and otherwise its children."""
    upward: bool


def with_bottom(parents: Family) -> Family:
    """Append the concept with an empty extent, below all that have no child."""
    childless = np.flatnonzero(np.bincount(parents.items, minlength=parents.length) == 0)
    return parents.joined(Family.of([childless.tolist()]))


class Poset:
    """The concepts of one context with their cover edges. Iteration gives parents first."""

    def __init__(
        self, context: Context, diagram: Diagram, ids: NDArray[np.int64] | None = None
    ) -> None:
        self.context = context
        self.diagram = diagram
        self._given_ids = ids
        self._intents: dict[int, Indices] = {}

    def __len__(self) -> int:
        return self.diagram.covers.length

    def __iter__(self) -> Iterator[Concept]:
        return map(_PosetConcept, repeat(self), range(len(self)))

    def __contains__(self, item: object) -> bool:
        """Tell whether this poset has a concept, or a concept with an id."""
        return item.poset is self if isinstance(item, _PosetConcept) else item in self._positions

    def __getitem__(self, concept_id: int) -> Concept:
        if concept_id not in self._positions:
            raise UnknownNameError(f"there is no concept {quoted(concept_id)}")
        return _PosetConcept(self, self._positions[concept_id])

    def __repr__(self) -> str:
        return f"<Poset of {len(self):,} concepts and {self.edge_count:,} edges>"

    def _repr_svg_(self) -> str | None:
        """Give Jupyter a picture, or None to make it show the `repr`."""
        from aocstore.drawing.pictures import notebook_svg

        return notebook_svg(self)

    @property
    def edge_count(self) -> int:
        return len(self.diagram.covers.items)

    def edges(self) -> list[tuple[int, int]]:
        """Return the (child id, parent id) pairs, in the order of iteration."""
        ids = np.array(self.ids, dtype=object)
        parents = self.parent_positions
        return list(zip(ids[parents.owners()].tolist(), ids[parents.items].tolist(), strict=True))

    def object_concept(self, name: str) -> Concept:
        position = self.context.object_names.position(name)
        return _PosetConcept(self, int(self.diagram.object_concepts[position]))

    def attribute_concept(self, name: str) -> Concept:
        position = self.context.attribute_names.position(name)
        return _PosetConcept(self, int(self.diagram.attribute_concepts[position]))

    def to_networkx(self) -> "nx.DiGraph":
        """Return the diagram with ids as nodes and edges from child to parent.

        Each node has `own_objects` and `own_attributes`. Extents and intents, whose total size
        can be quadratic, stay with `poset[node]`.
        """
        import networkx as nx

        graph = nx.DiGraph()
        graph.add_nodes_from(
            (
                concept.id,
                {"own_objects": concept.own_objects, "own_attributes": concept.own_attributes},
            )
            for concept in self
        )
        graph.add_edges_from(self.edges())
        return graph

    @cached_property
    def ids(self) -> list[int]:
        """The id of the concept at each position."""
        return list(range(len(self))) if self._given_ids is None else self._given_ids.tolist()

    @cached_property
    def _positions(self) -> dict[int, int]:
        return dict(zip(self.ids, count()))

    @cached_property
    def parent_positions(self) -> Family:
        return self._neighbours(upward=True)

    @cached_property
    def child_positions(self) -> Family:
        return self._neighbours(upward=False)

    def _neighbours(self, upward: bool) -> Family:
        covers = self.diagram.covers
        if upward == self.diagram.upward:
            return Family.from_pairs(covers.owners(), covers.items, len(self))
        return covers.transposed(len(self))

    @cached_property
    def own_object_positions(self) -> Family:
        return Family.grouped(self.diagram.object_concepts, len(self))

    @cached_property
    def own_attribute_positions(self) -> Family:
        return Family.grouped(self.diagram.attribute_concepts, len(self))

    def intent_positions(self, position: int) -> Indices:
        """Return a concept's attributes: the row of an own object, or else all it inherits."""
        known, pending = self._intents, [position]
        while pending:
            current = pending.pop()
            if current in known:
                continue
            objects = self.own_object_positions.at(current)
            if len(objects):
                known[current] = self.context.rows.at(objects[0])
                continue
            parents = self.parent_positions.at(current).tolist()
            if missing := [parent for parent in parents if parent not in known]:
                pending += [current, *missing]
            else:
                parts = [self.own_attribute_positions.at(current), *map(known.__getitem__, parents)]
                known[current] = np.unique(np.concatenate(parts))
        return known[position]

    def extent_positions(self, position: int) -> Indices:
        if not len(self.child_positions.at(position)):
            return self.own_object_positions.at(position)
        attributes = self.own_attribute_positions.at(position)[:1]
        if not len(attributes):
            attributes = self.intent_positions(position)
        if not len(attributes):
            return np.arange(len(self.context.objects), dtype=np.int32)
        return self.context.columns.intersection(attributes.tolist())


class _PosetConcept(Concept):
    __slots__ = ("poset", "position")

    def __init__(self, poset: Poset, position: int) -> None:
        self.poset = poset
        self.position = position

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _PosetConcept):
            return NotImplemented
        return self.poset is other.poset and self.position == other.position

    def __hash__(self) -> int:
        return self.position

    @property
    def id(self) -> int:
        return self.poset.ids[self.position]

    @property
    def extent(self) -> frozenset[str]:
        return self.poset.context.object_names.at(self.poset.extent_positions(self.position))

    @property
    def intent(self) -> frozenset[str]:
        return self.poset.context.attribute_names.at(self.poset.intent_positions(self.position))

    @property
    def own_objects(self) -> frozenset[str]:
        poset = self.poset
        return poset.context.object_names.at(poset.own_object_positions.at(self.position))

    @property
    def own_attributes(self) -> frozenset[str]:
        poset = self.poset
        return poset.context.attribute_names.at(poset.own_attribute_positions.at(self.position))

    @property
    def parents(self) -> tuple[Concept, ...]:
        return self._by_id(self.poset.parent_positions)

    @property
    def children(self) -> tuple[Concept, ...]:
        return self._by_id(self.poset.child_positions)

    def _by_id(self, neighbours: Family) -> tuple[Concept, ...]:
        positions = sorted(neighbours.at(self.position).tolist(), key=self.poset.ids.__getitem__)
        return tuple(map(_PosetConcept, repeat(self.poset), positions))
