"""Section 3.3. A set is its size, then its items. A cursor is the address of an item."""

from aocstore.kernels.jit import inlined
from scripts.study.arena import NULL, Cells, allocate, read, release, write

item_at = read


@inlined
def empty(arena: Cells, capacity: int, universe: int) -> int:
    made = allocate(arena, 1 + capacity)
    write(arena, made, 0)
    return made


@inlined
def append(arena: Cells, target: int, item: int) -> None:
    size = read(arena, target) + 1
    write(arena, target, size)
    write(arena, target + size, item)


@inlined
def contains(arena: Cells, source: int, item: int) -> bool:
    low, size = source + 1, read(arena, source)
    while size > 1:
        half = size >> 1
        low += half if read(arena, low + half) <= item else 0
        size -= half
    return size == 1 and read(arena, low) == item


@inlined
def intersection(arena: Cells, left: int, right: int) -> int:
    if read(arena, left) > read(arena, right):
        left, right = right, left
    made = empty(arena, read(arena, left), 0)
    for at in range(left + 1, left + 1 + read(arena, left)):
        if contains(arena, right, read(arena, at)):
            append(arena, made, read(arena, at))
    release(arena, made + 1 + read(arena, made))
    return made


@inlined
def within(arena: Cells, left: int, right: int, end: int) -> bool:
    for at in range(left + 1, left + 1 + read(arena, left)):
        if read(arena, at) >= end:
            break
        if not contains(arena, right, read(arena, at)):
            return False
    return True


@inlined
def first(arena: Cells, source: int) -> int:
    return following(arena, source, source)


@inlined
def following(arena: Cells, source: int, cursor: int) -> int:
    return cursor + 1 if cursor < source + read(arena, source) else NULL
