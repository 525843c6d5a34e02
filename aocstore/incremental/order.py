"""What the engine needs from an order, so that a store can load only what an edit touches."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from aocstore.incremental.sets import EMPTY, Keys, highest, key_set

WORK_PER_MICROSECOND = 10
"""A rough rate. Work is counted and not timed, so that an input always takes the same route."""
_RELINK_WORK, _PARENTS_PER_WORK = 12, 4
_FEW_TO_PAIR = 16  # Up to this many nodes on one side, all pairs are simply compared.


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
    witnesses: tuple[Node, ...] = ()
    """Nodes whose intents have this one as their intersection. While they stay, it stays closed."""


class Order(ABC):
    """A family of intents, indexed for the searches of the engine."""

    work = 0
    """The steps taken so far. A look at one node counts as one."""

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
    def supersets(self, intent: Keys) -> list[int]:
        """Return the keys of the nodes whose intents strictly contain `intent`.

        For the empty intent, it is enough to return the minimal ones.
        """

    def above(self, row: Keys, introducers: Collection[Node]) -> Collection[Node]:
        """Return the `subsets` of a row that is not yet an intent. Some may come twice.

        `introducers` are the subsets that own an attribute, so an order need not find them again.
        """
        return self.subsets(row)

    def children(self, node: Node) -> list[Node] | None:
        """Return the children of `node`, or None if they must be found among its `supersets`."""
        return None

    def parents_of(self, keys: list[int]) -> Iterable[Iterable[int]]:
        """Return the parents of each node. An order may do this without loading the nodes."""
        return [node.parents for node in self.nodes(keys)]

    def containing(self, uppers: list[Node], keys: Collection[int]) -> dict[int, set[int]]:
        """Map the key of each upper node to those of `keys` whose intents contain its own."""
        lowers = self.nodes(keys)
        if min(len(uppers), len(lowers)) <= _FEW_TO_PAIR:
            return {up.key: {low.key for low in lowers if up.intent <= low.intent} for up in uppers}
        # There are too many pairs, so file each upper node under one of its attributes. No intent
        # is empty here, because the empty intent is never one of several parents.
        waiting = defaultdict(list)
        for upper in uppers:
            waiting[highest(upper.attributes or upper.intent)].append(upper)
        awaited = key_set(waiting)
        found: dict[int, set[int]] = {upper.key: set() for upper in uppers}
        for lower in lowers:
            for attribute in lower.intent & awaited:
                for upper in waiting[attribute]:
                    if upper.intent <= lower.intent:
                        found[upper.key].add(lower.key)
        return found

    def likely_witnesses(self, node: Node, excess: Keys | None) -> Iterable[Node]:
        """Suggest a few nodes below `node` that may not contain `excess`, if that is quick."""
        return ()

    @abstractmethod
    def create(self, intent: Keys) -> Node:
        """Add a node with no labels and no edges. It counts as touched."""

    @abstractmethod
    def delete(self, node: Node) -> None:
        """Drop a node that has no labels and no children."""

    @abstractmethod
    def touch(self, node: Node) -> None:
        """Take note that the labels or the parents of `node` are about to change."""

    def add_object(self, node: Node) -> None:
        """Give `node` one more own object."""
        self.touch(node)
        node.objects += 1

    def relink(self, child: Node, lost: Collection[int], gained: Collection[int]) -> None:
        """Replace some parents of `child`. It need not have all of `lost`."""
        self.touch(child)
        self.work += _RELINK_WORK + len(child.parents) // _PARENTS_PER_WORK
        child.parents = child.parents.difference(lost).union(gained)

    def link_roots(self, top: Node, is_linked: bool) -> None:
        """Add or drop the edges between `top`, the empty intent, and the nodes just below it."""
        for node in self.nodes(self.supersets(EMPTY)):
            if node.attributes == node.intent:
                self.relink(node, node.parents, [top.key] if is_linked else [])

    def introduce(self, node: Node | None, attributes: Keys) -> None:  # noqa: B027
        """Take note that `attributes` now belong to `node`, or to none."""
