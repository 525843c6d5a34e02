"""An order held in memory."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection
from itertools import count, repeat

from aocstore.incremental.order import Node, Order
from aocstore.incremental.sets import EMPTY, Bits, Keys, key_set

_SIGNATURE_BITS = 120
_BITS = [1 << bit for bit in range(_SIGNATURE_BITS)]


def _signature(intent: Keys) -> int:
    """Fold an intent into a few bits. That of a subset has no others."""
    if type(intent) is Bits:
        return -1
    bits = 0
    for attribute in intent:
        bits |= _BITS[attribute % _SIGNATURE_BITS]
    return bits


class _Shelf:
    """Nodes with their signatures, by the size of their intents."""

    __slots__ = ("entries", "sizes")

    def __init__(self) -> None:
        self.sizes: list[int] = []
        self.entries: list[tuple[int, Node]] = []

    def add(self, node: Node, signature: int) -> None:
        place = bisect_right(self.sizes, len(node.intent))
        self.sizes.insert(place, len(node.intent))
        self.entries.insert(place, (signature, node))

    def remove(self, node: Node) -> None:
        entry = _signature(node.intent), node
        place = self.entries.index(entry, bisect_left(self.sizes, len(node.intent)))
        del self.sizes[place], self.entries[place]


class MemoryOrder(Order):
    """A narrow intent is in the column of each attribute, and on the shelf of its rarest one.

    Wide intents, which compare quickly, and the empty one share a shelf that every search reads.
    """

    def __init__(self) -> None:
        self.by_intent: dict[Keys, Node] = {}
        self.owners: dict[int, Node] = {}
        self._by_key: dict[int, Node] = {}
        self._keys = count()
        self._columns: defaultdict[int, set[Node]] = defaultdict(set)
        self._shelves: defaultdict[int, _Shelf] = defaultdict(_Shelf)
        self._shared = _Shelf()
        self._homes: dict[Node, _Shelf] = {}
        self._longest_narrow = 0
        self._last = EMPTY, 0  # A search for parents comes just before its intent is created.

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
        size, shelves = len(intent), self._shelves
        homes = intent if size <= len(shelves) else [key for key in shelves if key in intent]
        smaller = self._shared.entries[: bisect_left(self._shared.sizes, size)]
        for shelf in filter(None, map(shelves.get, homes)):
            smaller += shelf.entries[: bisect_left(shelf.sizes, size)]
        self._last = intent, (bits := _signature(intent))
        return [node for own, node in smaller if own | bits == bits and node.intent <= intent]

    def supersets(self, intent: Keys) -> list[int]:
        size = len(intent)
        if not size:
            return [key for key, node in self._by_key.items() if node.intent]
        wider = self._shared.entries[bisect_right(self._shared.sizes, size) :]
        found = [node for _, node in wider if intent <= node.intent]
        if size < self._longest_narrow:
            common = set.intersection(*sorted(map(self._columns.__getitem__, intent), key=len))
            common.discard(self.by_intent.get(intent))
            found += common
        return [node.key for node in found]

    def create(self, intent: Keys) -> Node:
        key = next(self._keys)
        node = self.by_intent[intent] = self._by_key[key] = Node(key, key, intent)
        shelf = self._shared
        if intent and type(intent) is not Bits:
            columns, rarest, fewest = self._columns, 0, key + 1
            for attribute in intent:
                column = columns[attribute]
                column.add(node)
                if len(column) <= fewest:
                    rarest, fewest = attribute, len(column)
            shelf = self._shelves[rarest]
            self._longest_narrow = max(self._longest_narrow, len(intent))
        shelf.add(node, self._last[1] if self._last[0] is intent else _signature(intent))
        self._homes[node] = shelf
        return node

    def delete(self, node: Node) -> None:
        del self.by_intent[node.intent], self._by_key[node.key]
        self._homes.pop(node).remove(node)
        if type(node.intent) is not Bits:
            for attribute in node.intent:
                self._columns[attribute].remove(node)

    def touch(self, node: Node) -> None:
        """Nothing is written back, so there is nothing to note."""

    def introduce(self, node: Node | None, attributes: Keys) -> None:
        if node:
            self.owners.update(zip(attributes, repeat(node)))
        else:
            for attribute in attributes:
                del self.owners[attribute]
