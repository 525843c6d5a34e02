"""Section 3.5: separate chaining. A set is its size, a mask and the first node of each bucket.

A node is an item and the next node. A table has a bucket or more for each item of its capacity,
so it never grows. An item is its own hash, which spreads uniformly random items evenly.
"""

from aocstore.kernels.jit import inlined
from scripts.study.arena import NULL, Cells, allocate, read, write

_MASK, _BUCKETS = 1, 2
_NEXT = 1

item_at = read


@inlined
def empty(arena: Cells, capacity: int, universe: int) -> int:
    buckets = 1
    while buckets < capacity:
        buckets *= 2
    made = allocate(arena, _BUCKETS + buckets)
    write(arena, made, 0)
    write(arena, made + _MASK, buckets - 1)
    for bucket in range(buckets):
        write(arena, made + _BUCKETS + bucket, NULL)
    return made


@inlined
def _bucket(arena: Cells, table: int, item: int) -> int:
    return table + _BUCKETS + (item & read(arena, table + _MASK))


@inlined
def append(arena: Cells, target: int, item: int) -> None:
    """Insert any new item."""
    node, bucket = allocate(arena, 2), _bucket(arena, target, item)
    write(arena, node, item)
    write(arena, node + _NEXT, read(arena, bucket))
    write(arena, bucket, node)
    write(arena, target, read(arena, target) + 1)


@inlined
def contains(arena: Cells, source: int, item: int) -> bool:
    node = read(arena, _bucket(arena, source, item))
    while node and read(arena, node) != item:
        node = read(arena, node + _NEXT)
    return node != NULL


@inlined
def intersection(arena: Cells, left: int, right: int) -> int:
    if read(arena, left) > read(arena, right):
        left, right = right, left
    made, node = empty(arena, read(arena, left), 0), first(arena, left)
    while node:
        if contains(arena, right, read(arena, node)):
            append(arena, made, read(arena, node))
        node = following(arena, left, node)
    return made


@inlined
def within(arena: Cells, left: int, right: int, end: int) -> bool:
    node = first(arena, left)
    while node:
        if read(arena, node) < end and not contains(arena, right, read(arena, node)):
            return False
        node = following(arena, left, node)
    return True


@inlined
def _first_from(arena: Cells, table: int, start: int) -> int:
    for bucket in range(start, table + _BUCKETS + read(arena, table + _MASK) + 1):
        if read(arena, bucket):
            return read(arena, bucket)
    return NULL


@inlined
def first(arena: Cells, source: int) -> int:
    return _first_from(arena, source, source + _BUCKETS)


@inlined
def following(arena: Cells, source: int, cursor: int) -> int:
    if read(arena, cursor + _NEXT):
        return read(arena, cursor + _NEXT)
    return _first_from(arena, source, _bucket(arena, source, read(arena, cursor)) + 1)
