"""What the engine needs from an order, so that a store can load only what an edit touches."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass

from aocstore.incremental.sets import EMPTY, Keys


@dataclass(slots=True, eq=False)
class Node:
    """A concept with a non-empty extent. Its key and intent never change; its labels move."""

    key: int
    id: int
    intent: Keys
    attributes: Keys = EMPTY
    """Its own attributes."""
    objects: int = 0
    """The number of its own objects."""
    parents: frozenset[int] = frozenset()
    witnesses: tuple["Node", ...] = ()
    """Rows whose intersection was last seen to be this intent."""


class Order(ABC):
    """A family of intents, indexed for the searches of the engine."""

    @abstractmethod
    def lookup(self, intent: Keys) -> Node | None:
        """Return the node with exactly this intent."""

    @abstractmethod
    def nodes(self, keys: Collection[int]) -> list[Node]:
        """Return the nodes with these keys."""

    @abstractmethod
    def introducers(self, attributes: Keys) -> tuple[Collection[Node], Keys]:
        """Return the nodes that own some of `attributes`, and the attributes that none owns."""

    @abstractmethod
    def subsets(self, intent: Keys) -> list[Node]:
        """Return the nodes whose intents lie strictly inside `intent`."""

    @abstractmethod
    def supersets(self, intent: Keys) -> list[Node]:
        """Return the nodes whose intents strictly contain `intent`.

        For the empty intent, which all others contain, the minimal ones are enough.
        """

    def likely_witness(self, node: Node, excess: Keys | None) -> Node | None:
        """Offer a row below `node` that lacks part of `excess`, if one is quick to find.

        With no `excess`, any row below will do. An order may always decline.
        """
        return None

    @abstractmethod
    def create(self, intent: Keys) -> Node:
        """Add a node with no labels and no edges. It counts as touched."""

    @abstractmethod
    def delete(self, node: Node) -> None:
        """Drop a node that has no labels and no children."""

    @abstractmethod
    def touch(self, node: Node) -> None:
        """Take note that the labels or the parents of `node` are about to change."""

    def introduce(self, node: Node | None, attributes: Keys) -> None:  # noqa: B027
        """Take note that `attributes` now belong to `node`, or to none."""
