"""An order held in memory, and the AOC-poset that the engine builds in it row by row."""

from collections import defaultdict
from collections.abc import Collection
from itertools import count, pairwise

import numpy as np

from aocstore.context import Context
from aocstore.family import Family
from aocstore.incremental.engine import add_row
from aocstore.incremental.order import Node, Order
from aocstore.incremental.sets import EMPTY, Bits, Keys, key_set
from aocstore.poset import Diagram


class MemoryOrder(Order):
    """Narrow intents are indexed by attribute. Wide ones are quick to compare, and are scanned."""

    def __init__(self) -> None:
        self.by_intent: dict[Keys, Node] = {}
        self.owners: dict[int, Node] = {}
        self._by_key: dict[int, Node] = {}
        self._keys = count()
        self._wide: dict[Keys, Node] = {}
        self._columns: defaultdict[int, set[Node]] = defaultdict(set)
        self._homes: defaultdict[int, set[Node]] = defaultdict(set)

    def lookup(self, intent: Keys) -> Node | None:
        return self.by_intent.get(intent)

    def nodes(self, keys: Collection[int]) -> list[Node]:
        return [self._by_key[key] for key in keys]

    def introducers(self, attributes: Keys) -> tuple[Collection[Node], Keys]:
        try:
            return dict.fromkeys(map(self.owners.__getitem__, attributes)), EMPTY
        except KeyError:
            fresh = key_set(set(attributes).difference(self.owners))
            return self.introducers(attributes - fresh)[0], fresh

    def subsets(self, intent: Keys) -> list[Node]:
        homes = [home for key in (-1, *intent) if (home := self._homes.get(key))]
        size = len(intent)
        return [
            node
            for group in (*homes, self._wide.values())
            for node in group
            if node.intent <= intent and len(node.intent) < size
        ]

    def supersets(self, intent: Keys) -> list[Node]:
        found = [node for node in self._wide.values() if intent <= node.intent]
        if not intent:
            found = list(self._by_key.values())
        elif type(intent) is not Bits:
            found += set.intersection(*sorted(map(self._columns.__getitem__, intent), key=len))
        return [node for node in found if len(node.intent) > len(intent)]

    def create(self, intent: Keys) -> Node:
        key = next(self._keys)
        node = self.by_intent[intent] = self._by_key[key] = Node(key, key, intent)
        if type(intent) is Bits:
            self._wide[intent] = node
        else:
            for attribute in intent:
                self._columns[attribute].add(node)
            self._homes[min(intent, key=lambda a: len(self._columns[a]), default=-1)].add(node)
        return node

    def delete(self, node: Node) -> None:
        del self.by_intent[node.intent], self._by_key[node.key]
        if not self._wide.pop(node.intent, None):
            for attribute in (-1, *node.intent):
                self._columns[attribute].discard(node)
                self._homes[attribute].discard(node)

    def touch(self, node: Node) -> None:
        """Nothing is written back, so there is nothing to note."""

    def introduce(self, node: Node | None, attributes: Keys) -> None:
        if node:
            self.owners.update(dict.fromkeys(attributes, node))
        else:
            for attribute in attributes:
                del self.owners[attribute]


def ares(context: Context) -> Diagram:
    """Feed the objects of `context` to the engine, one at a time."""
    order = MemoryOrder()
    items = context.rows.items.tolist()
    object_keys = [
        add_row(order, key_set(items[start:end]))[0].key
        for start, end in pairwise(context.rows.starts.tolist())
    ]
    nodes = sorted(order.by_intent.values(), key=lambda node: len(node.intent))
    keys = [node.key for node in nodes]
    positions = np.zeros(max(keys, default=0) + 1, np.int32)
    positions[keys] = np.arange(len(keys))
    parents = Family.of([node.parents for node in nodes])
    attribute_concepts = np.full(len(context.attributes), len(nodes), np.int32)
    attribute_concepts[list(order.owners)] = positions[[n.key for n in order.owners.values()]]
    covers = Family(parents.starts, positions[parents.items])
    if len(order.owners) < len(context.attributes):
        covers = with_bottom(covers)
    return Diagram(positions[object_keys], attribute_concepts, covers, upward=True)


def with_bottom(parents: Family) -> Family:
    """Append the concept with an empty extent, below all that have no child."""
    childless = np.flatnonzero(np.bincount(parents.items, minlength=parents.length) == 0)
    return parents.joined(Family.of([childless.tolist()]))
