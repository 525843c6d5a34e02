"""What a concept offers, whether it comes from a poset in memory or from a store."""

from abc import ABC, abstractmethod

from aocstore.errors import InputError
from aocstore.support.display import shortlist
from aocstore.support.validation import quoted

_PRINTED_NAMES = 10


class Concept(ABC):
    """A concept of a poset or of a store: a set of objects and the attributes that they share.

    Concepts come from a `Poset` or a `Store`, and are not created directly. Those of one order
    compare like their extents, so `a < b` says that `a` is more specific. In a lattice, `a & b` is
    their meet, which has their common objects, and `a | b` their join, which has their common
    attributes.
    """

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
    def support(self) -> int:
        """The number of objects in the extent, counted without reading their names."""

    @property
    @abstractmethod
    def own_objects(self) -> frozenset[str]:
        """The objects that this concept introduces: those whose row is exactly the intent."""

    @property
    @abstractmethod
    def own_attributes(self) -> frozenset[str]:
        """The attributes that this concept introduces: those whose column is exactly the extent."""

    @property
    @abstractmethod
    def parents(self) -> tuple[Concept, ...]:
        """The concepts directly above this one, which are more general, in order of id."""

    @property
    @abstractmethod
    def children(self) -> tuple[Concept, ...]:
        """The concepts directly below this one, which are more specific, in order of id."""

    @abstractmethod
    def _shares_order(self, other: Concept) -> bool:
        """Tell whether both concepts come from the same poset or the same store."""

    def _generated_by(self, attributes: frozenset[str], role: str) -> Concept:
        """Return the concept of these attributes as a meet or a join, if the order is a lattice."""
        raise InputError(
            f"an AOC-poset may lack the {role} of two concepts; take them from aocstore.lattice"
        )

    def _intent_of(self, other: Concept) -> frozenset[str]:
        if not self._shares_order(other):
            raise InputError(
                f"concepts {self.id} and {other.id} belong to different orders; "
                "look both up in the same poset or store"
            )
        return other.intent

    def __lt__(self, other: Concept) -> bool:
        if not isinstance(other, Concept):
            return NotImplemented
        return self._intent_of(other) < self.intent

    def __le__(self, other: Concept) -> bool:
        if not isinstance(other, Concept):
            return NotImplemented
        return self._intent_of(other) <= self.intent

    def __and__(self, other: Concept) -> Concept:
        if not isinstance(other, Concept):
            return NotImplemented
        return self._generated_by(self._intent_of(other) | self.intent, "meet")

    def __or__(self, other: Concept) -> Concept:
        if not isinstance(other, Concept):
            return NotImplemented
        return self._generated_by(self._intent_of(other) & self.intent, "join")

    def __repr__(self) -> str:
        intent = self.intent
        names = list(map(quoted, shortlist(intent, _PRINTED_NAMES)))
        if len(intent) > len(names):
            names.append(f"+{len(intent) - len(names):,} more")
        return f"<Concept {self.id}: intent {{{', '.join(names)}}}, support {self.support:,}>"
