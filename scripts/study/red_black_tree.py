"""Section 3.4: Sedgewick's left-leaning red-black tree. A set is its size and its root.

Nodes know their parents, which lets insertion and cursors do without recursion.
"""

from aocstore.kernels.jit import inlined
from scripts.study.arena import NULL, Cells, allocate, read, write

ROOT = 1
LEFT, RIGHT, PARENT, RED = 1, 2, 3, 4  # after the item

item_at = read


@inlined
def empty(arena: Cells, capacity: int, universe: int) -> int:
    made = allocate(arena, 2)
    write(arena, made, 0)
    write(arena, made + ROOT, NULL)
    return made


@inlined
def append(arena: Cells, target: int, item: int) -> None:
    """Insert any new item, as a general tree does: from the root, with no use of its rank."""
    parent, link = NULL, target + ROOT
    while read(arena, link):
        parent = read(arena, link)
        link = parent + (LEFT if item < read(arena, parent) else RIGHT)
    node = allocate(arena, 5)
    write(arena, node, item)
    write(arena, node + LEFT, NULL)
    write(arena, node + RIGHT, NULL)
    write(arena, node + PARENT, parent)
    write(arena, node + RED, 1)
    write(arena, link, node)
    write(arena, target, read(arena, target) + 1)
    while parent:
        node = _balance(arena, target, parent)
        if not _is_red(arena, node):
            break
        parent = read(arena, node + PARENT)
    write(arena, read(arena, target + ROOT) + RED, 0)


@inlined
def _is_red(arena: Cells, node: int) -> bool:
    return node != NULL and read(arena, node + RED) != 0


@inlined
def _balance(arena: Cells, tree: int, node: int) -> int:
    """Mend the red links just below `node`, and return the node that takes its place."""
    if _is_red(arena, read(arena, node + RIGHT)) and not _is_red(arena, read(arena, node + LEFT)):
        node = _rotate(arena, tree, node, RIGHT)
    left = read(arena, node + LEFT)
    if _is_red(arena, left) and _is_red(arena, read(arena, left + LEFT)):
        node = _rotate(arena, tree, node, LEFT)
    left, right = read(arena, node + LEFT), read(arena, node + RIGHT)
    if _is_red(arena, left) and _is_red(arena, right):
        write(arena, node + RED, 1)
        write(arena, left + RED, 0)
        write(arena, right + RED, 0)
    return node


@inlined
def _rotate(arena: Cells, tree: int, node: int, side: int) -> int:
    """Lift the child on `side` above `node`, and return it."""
    other = LEFT + RIGHT - side
    child, parent = read(arena, node + side), read(arena, node + PARENT)
    middle = read(arena, child + other)
    write(arena, node + side, middle)
    if middle:
        write(arena, middle + PARENT, node)
    write(arena, child + other, node)
    write(arena, node + PARENT, child)
    write(arena, child + PARENT, parent)
    if parent:
        write(arena, parent + (LEFT if read(arena, parent + LEFT) == node else RIGHT), child)
    else:
        write(arena, tree + ROOT, child)
    write(arena, child + RED, read(arena, node + RED))
    write(arena, node + RED, 1)
    return child


@inlined
def contains(arena: Cells, source: int, item: int) -> bool:
    node = read(arena, source + ROOT)
    while node and read(arena, node) != item:
        node = read(arena, node + (LEFT if item < read(arena, node) else RIGHT))
    return node != NULL


@inlined
def intersection(arena: Cells, left: int, right: int) -> int:
    if read(arena, left) > read(arena, right):
        left, right = right, left
    made, node = empty(arena, 0, 0), first(arena, left)
    while node:
        if contains(arena, right, read(arena, node)):
            append(arena, made, read(arena, node))
        node = following(arena, left, node)
    return made


@inlined
def within(arena: Cells, left: int, right: int, end: int) -> bool:
    node = first(arena, left)
    while node and read(arena, node) < end:
        if not contains(arena, right, read(arena, node)):
            return False
        node = following(arena, left, node)
    return True


@inlined
def _leftmost(arena: Cells, node: int) -> int:
    while node and read(arena, node + LEFT):
        node = read(arena, node + LEFT)
    return node


@inlined
def first(arena: Cells, source: int) -> int:
    return _leftmost(arena, read(arena, source + ROOT))


@inlined
def following(arena: Cells, source: int, cursor: int) -> int:
    if read(arena, cursor + RIGHT):
        return _leftmost(arena, read(arena, cursor + RIGHT))
    parent = read(arena, cursor + PARENT)
    while parent and read(arena, parent + RIGHT) == cursor:
        cursor, parent = parent, read(arena, parent + PARENT)
    return parent
