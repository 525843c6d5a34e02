"""A family of integer sets in two flat arrays: the sparse form of rows, columns and edges."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, count, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int32]
Offsets = NDArray[np.int64]
Integers = NDArray[np.integer[Any]]

LONG = 256
"""From this many items in a set on, a Python step for each set beats an index for each item."""


def offsets(sizes: Integers) -> Offsets:
    """Return where each of some consecutive runs starts, and where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, dtype=np.int64, out=starts[1:])
    return starts


def ranges(firsts: Integers, starts: Offsets) -> Integers:
    """Concatenate ranges of numbers. Range `i` begins with `firsts[i]`, at place `starts[i]`."""
    numbers = np.repeat(firsts - starts[:-1], starts[1:] - starts[:-1])
    numbers += np.arange(len(numbers))
    return numbers


def kinds(values: list[bytes]) -> tuple[Integers, Integers]:
    """Number the distinct values. Return the first position of each, and each value's number."""
    seen: dict[bytes, int] = {}
    first = np.fromiter(map(seen.setdefault, values, count()), np.intp, len(values))
    is_first = first == np.arange(len(values))
    return np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[first]


class Family(NamedTuple):
    """Set `i` is `items[starts[i]:starts[i + 1]]`. Kernels can take the pair as it is."""

    starts: Offsets
    items: Indices

    @classmethod
    def of(cls, sets: Sequence[Collection[int]]) -> Self:
        """Pack Python collections, keeping the order of the items in each."""
        starts = offsets(np.fromiter(map(len, sets), np.int64, len(sets)))
        return cls(starts, np.fromiter(chain.from_iterable(sets), np.int32, starts[-1]))

    @classmethod
    def from_pairs(cls, owners: Integers, items: Integers, length: int) -> Self:
        """Gather (owner, item) pairs into `length` ascending sets. A repeated pair counts once."""
        pairs = owners.astype(np.int64)
        pairs <<= 32
        pairs |= items
        pairs.sort()
        repeated = pairs[1:] == pairs[:-1]
        if repeated.any():
            pairs = pairs[np.append(True, ~repeated)]
        starts = offsets(np.bincount(pairs >> 32, minlength=length))
        return cls(starts, pairs.astype(np.int32))

    @classmethod
    def grouped(cls, owners: Integers, length: int) -> Self:
        """Invert a map: set `i` has the positions at which `owners` is `i`."""
        return cls.from_pairs(owners, np.arange(len(owners)), length)

    @classmethod
    def concatenated(cls, families: Iterable[Family]) -> Self:
        """Return the sets of all these families, one family after another."""
        parts = [Family.of([]), *families]
        sizes = np.concatenate([part.sizes() for part in parts])
        return cls(offsets(sizes), np.concatenate([part.items for part in parts]))

    @property
    def length(self) -> int:
        return len(self.starts) - 1

    def at(self, position: int) -> Indices:
        return self.items[self.starts[position] : self.starts[position + 1]]

    def sizes(self) -> Offsets:
        return self.starts[1:] - self.starts[:-1]

    def part(self, span: slice) -> Self:
        """Return consecutive sets, without copying their items."""
        starts = self.starts[span.start : span.stop + 1]
        return type(self)(starts - starts[0], self.items[starts[0] : starts[-1]])

    def is_ascending(self) -> bool:
        """Tell whether each set ascends, with no item twice."""
        rises = np.ones(len(self.items) + 1, np.bool_)
        np.greater(self.items[1:], self.items[:-1], out=rises[1:-1])
        rises[self.starts] = True
        return bool(rises.all())

    def firsts(self) -> Indices:
        """Return the first item of each set that has one."""
        return self.items[self.starts[:-1][self.sizes() > 0]]

    def restricted(self, kept: Integers, length: int) -> Self:
        """Keep only the items in `kept`, out of `length`, renumbered by their places there."""
        places = np.full(length, -1, np.int32)
        places[kept] = np.arange(len(kept))
        items = places[self.items]
        entries = np.flatnonzero(items >= 0)
        return type(self)(entries.searchsorted(self.starts), items[entries])

    def owners(self) -> Indices:
        """Return, for each entry of `items`, the position of its set."""
        return np.repeat(np.arange(self.length, dtype=np.int32), self.sizes())

    def transposed(self, length: int) -> Self:
        """Swap sets and items; `length` is the number of possible items."""
        return self.from_pairs(self.items, self.owners(), length)

    def renamed(self, names: Integers) -> Self:
        """Replace each item `i` by `names[i]`, and sort each set again."""
        return self.from_pairs(self.owners(), names[self.items], self.length)

    def take(self, positions: Integers) -> Self:
        """Return the sets at these positions, in that order."""
        sources = self.starts[positions]
        starts = offsets(self.starts[positions + 1] - sources)
        if starts[-1] > LONG * len(positions):
            return type(self)(starts, np.concatenate(list(map(self.at, positions.tolist()))))
        return type(self)(starts, self.items[ranges(sources, starts)])

    def joined(self, other: Family) -> Self:
        """Return these sets followed by those of `other`."""
        starts = np.concatenate([self.starts, other.starts[1:] + self.starts[-1]])
        return type(self)(starts, np.concatenate([self.items, other.items]))

    def blocks(self, size: int) -> Iterator[Self]:
        """Yield consecutive sets, about `size` items at a time."""
        cuts = np.unique(self.starts[:-1].searchsorted(np.arange(0, len(self.items) + 1, size)))
        for first, end in pairwise([*cuts.tolist(), self.length]):
            yield self.part(slice(first, end))

    def kinds(self) -> tuple[Integers, Integers]:
        """Number the distinct sets. Return the first position of each, and each set's number."""
        flat, bounds = self.items.tobytes(), (self.items.itemsize * self.starts).tolist()
        return kinds([flat[start:end] for start, end in pairwise(bounds)])

    def equal_sets(self, other: Family) -> NDArray[np.bool_]:
        """Compare two families of the same length, set by set."""
        is_equal: NDArray[np.bool_] = self.sizes() == other.sizes()
        alike = np.flatnonzero(is_equal)
        ours, theirs = (self, other) if is_equal.all() else (self.take(alike), other.take(alike))
        entries = np.flatnonzero(ours.items != theirs.items)
        is_equal[alike[ours.starts.searchsorted(entries, side="right") - 1]] = False
        return is_equal

    def lists(self) -> list[list[int]]:
        items = self.items.tolist()
        return [items[start:end] for start, end in pairwise(self.starts.tolist())]

    def intersection(self, positions: Collection[int]) -> Indices:
        """Return the items common to one or more ascending sets, working from the smallest."""
        common, *others = sorted(map(self.at, positions), key=len)
        for other in others:
            common = common[other.take(other.searchsorted(common), mode="clip") == common]
        return common
