"""The memory in which all sets live, and what each representation of sets must offer.

A set or a node is the address of its first cell. Cells are handed out and taken back like a stack.
"""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from aocstore.kernels.jit import inlined

Cells = NDArray[np.int64]

NULL = 0
"""No node, and the cursor past the last item."""
TOP, PEAK = 1, 2
"""The cells that hold the first free address, and its highest value at any release."""


class Representation(Protocol):
    """A module of `inlined` functions on sets of integers from 0. They also run as plain Python."""

    def empty(self, arena: Cells, capacity: int, universe: int) -> int:
        """Make a set for up to `capacity` items, each less than `universe`."""

    def append(self, arena: Cells, target: int, item: int) -> None:
        """Add an item greater than all that the set has."""

    def contains(self, arena: Cells, source: int, item: int) -> bool: ...

    def intersection(self, arena: Cells, left: int, right: int) -> int:
        """Make a set that shares no cell with either argument."""

    def within(self, arena: Cells, left: int, right: int, end: int) -> bool:
        """Tell whether `right` has each item of `left` that is less than `end`."""

    def first(self, arena: Cells, source: int) -> int:
        """Return a cursor. Only the hash table does not go through its items in ascending order."""

    def following(self, arena: Cells, source: int, cursor: int) -> int: ...

    def item_at(self, arena: Cells, cursor: int) -> int: ...


def new_arena(cells: int) -> Cells:
    """Reserve memory, which the system supplies only as it is used."""
    arena = np.empty(cells, np.int64)
    arena[NULL] = 0
    arena[TOP] = arena[PEAK] = PEAK + 1
    return arena


@inlined
def read(arena: Cells, address: int) -> int:
    """Index without a sign, which spares Numba's test for a negative position."""
    value: int = arena[np.uint64(address)]
    return value


@inlined
def write(arena: Cells, address: int, value: int) -> None:
    arena[np.uint64(address)] = value


@inlined
def allocate(arena: Cells, cells: int) -> int:
    address = read(arena, TOP)
    if address + cells > len(arena):
        raise MemoryError("the arena is full")
    arena[TOP] = address + cells
    return address


@inlined
def release(arena: Cells, mark: int) -> None:
    """Take back all cells from `mark` on."""
    if arena[TOP] > arena[PEAK]:
        arena[PEAK] = arena[TOP]
    arena[TOP] = mark
