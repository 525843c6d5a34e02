"""Questions that the indexes answer without reading the whole order."""

from collections.abc import Callable, Collection
from functools import cached_property
from typing import NamedTuple, cast

from aocstore.errors import AocStoreError, StaleError, UnknownNameError
from aocstore.incremental.order import Node
from aocstore.incremental.sets import Keys, is_wide, key_set
from aocstore.poset import Concept
from aocstore.store.order import neighbours
from aocstore.store.order.lookups import count_objects, objects_of, objects_with, select_names
from aocstore.store.order.session import Session
from aocstore.store.scaling.conditions import find_by_values
from aocstore.store.sqlite.schema import BOTTOM
from aocstore.store.transactions import Transactions
from aocstore.support.validation import is_integer, quoted

_SMALL_WEIGHT = 4  # About 64 concepts.
_SMALL_EXTENT = 256
_MOST_UNASKED = 2048  # An extent of this many names is read only when it is used.


class Placement(NamedTuple):
    """Where a row would sit among the concepts that a store has now."""

    concept: Concept | None
    """The concept whose intent is exactly the row, if there is one."""
    parents: tuple[Concept, ...]
    children: tuple[Concept, ...]
    unknown: frozenset[str]
    """The attributes of the row that the store does not have."""


class StoredConcept(Concept):
    """A concept of one revision, read as its fields are used."""

    def __init__(self, transactions: Transactions, session: Session, node: Node) -> None:
        self._transactions, self._state, self._id = transactions, session.state, node.id

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, StoredConcept):
            return NotImplemented
        return (self._transactions, self._state, self._id) == (
            other._transactions,
            other._state,
            other._id,
        )

    def __hash__(self) -> int:
        return self._id

    def __repr__(self) -> str:
        try:
            return super().__repr__()
        except AocStoreError:
            return f"<Concept {self._id} of {self._transactions.path.name}, now changed or closed>"

    def _shares_order(self, other: Concept) -> bool:
        if not isinstance(other, StoredConcept) or other._transactions is not self._transactions:
            return False
        if other._state != self._state:
            raise StaleError(
                f"concepts {self._id} and {other._id} come from different revisions of "
                f"{self._transactions.path}; look both up inside store.snapshot()"
            )
        return True

    @property
    def id(self) -> int:
        return self._id

    @cached_property
    def intent(self) -> frozenset[str]:
        return self._read(intent)

    @cached_property
    def own_attributes(self) -> frozenset[str]:
        return self._read(_own_attributes)

    @cached_property
    def own_objects(self) -> frozenset[str]:
        return self._read(lambda session, node: frozenset(objects_of(session, [node.key])))

    @cached_property
    def extent(self) -> frozenset[str]:
        return self._read(_extent)

    @cached_property
    def support(self) -> int:
        return len(self.extent) if "extent" in vars(self) else self._read(_support)

    @cached_property
    def parents(self) -> tuple[Concept, ...]:
        return self._read(
            lambda s, node: concepts(self._transactions, s, neighbours.parents_of(s, node))
        )

    @cached_property
    def children(self) -> tuple[Concept, ...]:
        return self._read(
            lambda s, node: concepts(self._transactions, s, neighbours.children_of(s, node))
        )

    def _read[T](self, field: Callable[[Session, Node], T]) -> T:
        def query(session: Session) -> T:
            if session.state != self._state:
                raise StaleError(
                    f"{self._transactions.path} has changed since concept {self._id} was looked "
                    "up; look it up again, or read it inside store.snapshot()"
                )
            return field(session, require_concept(session, self._id))

        return self._transactions.read(query)


def looked_up(transactions: Transactions, session: Session, node: Node) -> Concept:
    """Wrap a node with its small sets read at once, which spares each a transaction."""
    concept = StoredConcept(transactions, session, node)
    fields = vars(concept)
    fields["intent"] = intent(session, node)
    fields["own_attributes"] = _own_attributes(session, node)
    if node.objects <= _SMALL_EXTENT:
        fields["own_objects"] = frozenset(objects_of(session, [node.key]))
        if _has_few_below(session, node):
            extent = _extent(session, node, limit=_MOST_UNASKED)
            if len(extent) < _MOST_UNASKED:
                fields["extent"] = extent
    return concept


def _has_few_below(session: Session, node: Node) -> bool:
    if not node.intent:
        return node.key == BOTTOM or session.order.next_key <= _SMALL_EXTENT
    attributes = session.attributes
    narrow = not is_wide(node.intent)
    return narrow and attributes.weight(attributes.rarest(node.intent)) <= _SMALL_WEIGHT


def concepts(
    transactions: Transactions, session: Session, keys: Collection[int]
) -> tuple[Concept, ...]:
    ordered = sorted(session.order.nodes(keys), key=lambda node: node.id)
    return tuple([StoredConcept(transactions, session, node) for node in ordered])


def require_concept(session: Session, concept_id: int) -> Node:
    valid = is_integer(concept_id) and 0 < concept_id < 2**63
    if valid and (node := session.order.by_id(int(concept_id))):
        return node
    raise UnknownNameError(f"the store has no concept {quoted(concept_id)}")


def find(session: Session, attributes: list[str]) -> list[str]:
    wanted = intent_of(session, attributes)
    if wanted is None:
        return find_by_values(session, attributes)
    return sorted(objects_with(session, wanted))


def intent_of(session: Session, attributes: list[str]) -> Keys | None:
    """Return their keys, or None if one is unknown, so that no object has them all."""
    keys = session.attributes.keys(attributes)
    return None if None in keys else key_set(cast(list[int], keys))


def classify(transactions: Transactions, session: Session, attributes: list[str]) -> Placement:
    node, above, below, unknown = neighbours.place(session, attributes)
    return Placement(
        StoredConcept(transactions, session, node) if node else None,
        concepts(transactions, session, above),
        concepts(transactions, session, below),
        unknown,
    )


def intent(session: Session, node: Node) -> frozenset[str]:
    if node.key == BOTTOM:
        return frozenset(select_names(session, "SELECT name FROM attribute"))
    return frozenset(session.attributes.names(node.intent))


def _own_attributes(session: Session, node: Node) -> frozenset[str]:
    return frozenset(session.attributes.names(node.attributes))


def _support(session: Session, node: Node) -> int:
    return 0 if node.key == BOTTOM else count_objects(session, node.intent)


def _extent(session: Session, node: Node, limit: int | None = None) -> frozenset[str]:
    return frozenset(() if node.key == BOTTOM else objects_with(session, node.intent, limit))
