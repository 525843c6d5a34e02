"""Section 3.2. A set is its last and its first node; a node is an item and the next node."""

from aocstore.kernels.jit import inlined
from scripts.study.arena import NULL, Cells, allocate, read, write

_NEXT = 1  # also where a set has its first node, so an empty set can be its own last node

item_at = read


@inlined
def empty(arena: Cells, capacity: int, universe: int) -> int:
    made = allocate(arena, 2)
    write(arena, made, made)
    write(arena, made + _NEXT, NULL)
    return made


@inlined
def append(arena: Cells, target: int, item: int) -> None:
    node = allocate(arena, 2)
    write(arena, node, item)
    write(arena, node + _NEXT, NULL)
    write(arena, read(arena, target) + _NEXT, node)
    write(arena, target, node)


@inlined
def _seek(arena: Cells, node: int, item: int) -> int:
    """Return the first node from this one on whose item is not less than `item`."""
    while node and read(arena, node) < item:
        node = read(arena, node + _NEXT)
    return node


@inlined
def contains(arena: Cells, source: int, item: int) -> bool:
    node = _seek(arena, first(arena, source), item)
    return node != NULL and read(arena, node) == item


@inlined
def intersection(arena: Cells, left: int, right: int) -> int:
    made = empty(arena, 0, 0)
    node, other = first(arena, left), first(arena, right)
    while node and other:
        item = read(arena, node)
        other = _seek(arena, other, item)
        if other and read(arena, other) == item:
            append(arena, made, item)
        node = read(arena, node + _NEXT)
    return made


@inlined
def within(arena: Cells, left: int, right: int, end: int) -> bool:
    node, other = first(arena, left), first(arena, right)
    while node and read(arena, node) < end:
        other = _seek(arena, other, read(arena, node))
        if not other or read(arena, other) != read(arena, node):
            return False
        node = read(arena, node + _NEXT)
    return True


@inlined
def first(arena: Cells, source: int) -> int:
    return read(arena, source + _NEXT)


@inlined
def following(arena: Cells, source: int, cursor: int) -> int:
    return read(arena, cursor + _NEXT)
