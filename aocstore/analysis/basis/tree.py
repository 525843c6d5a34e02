"""The implications found so far, as a prefix tree, and the closure of an intent under them.

The classes that the search added on its way to a pseudo-intent generate it, so they can stand for
the premise. These paths share their beginnings. A node of the tree is *reached* when the intent has
its whole path. Its conclusion then joins the intent, and each child waits in the list of the class
that leads to it. To add a class, only its own list is read.

A node is a run of entries: first the classes of its conclusion, then those that lead to children.
An entry is two integers. The first is twice the class, plus one if another entry follows. The
second is the child, or `NO_NODE` in a conclusion.
"""

from typing import NamedTuple, Self

import numpy as np

from aocstore.kernels.intrinsics import Word
from aocstore.kernels.jit import inlined
from aocstore.sets.sparse import Indices

NO_NODE, IMPOSSIBLE = -1, 0
"""`IMPOSSIBLE` is the node of all premises that no object has."""

HOPELESS, FREE, INSIDE = -1, 2**30, 2**30 + 1
"""The values of `Tree.witnesses` that are no classes."""


class Tree(NamedTuple):
    nodes: Indices
    witnesses: Indices
    """For each class, an earlier one that it is known to bring into the intent, or `FREE`.

    A class is `HOPELESS` if too few objects would be left with it, and `INSIDE` if the intent has
    it. So with a witness before `j`, a class cannot join any concept below the one that `j` made.
    """
    intent: Indices
    """Pairs of a class and the witness that it had before it came in."""
    heads: Indices
    """The first cell of each class's waiting list, or -1."""
    cells: Indices
    """Triples of a node, the next cell and the list's class. A node has at most one."""
    queue: Indices
    """The entries that `close` has yet to read."""

    @classmethod
    def of(cls, count: int) -> Self:
        # An impossible premise concludes one class more than there are, which is always hopeless.
        nodes = np.array([2 * count, NO_NODE], np.int32)
        witnesses = np.append(np.full(count, FREE), HOPELESS).astype(np.int32)
        intent, heads = np.empty(2 * count, np.int32), np.full(count, -1, np.int32)
        return cls(nodes, witnesses, intent, heads, np.empty(0, np.int32), np.empty(0, np.int32))


@inlined
def admit(tree: Tree, one: int, size: int) -> int:
    """Add a class to an intent of `size` classes, and return the new size."""
    tree.intent[Word(2 * size)] = one
    tree.intent[Word(2 * size + 1)] = tree.witnesses[Word(one)]
    tree.witnesses[Word(one)] = INSIDE
    return size + 1


@inlined
def wait(tree: Tree, one: int, node: int, cell: int, is_wanted: bool) -> int:
    """Put a node in the list of a class, using the free `cell`. Return the next free one."""
    head = tree.heads[Word(one)]
    tree.cells[Word(cell)], tree.cells[Word(cell + 1)], tree.cells[Word(cell + 2)] = node, head, one
    tree.heads[Word(one)] = head + (cell - head) * is_wanted
    return cell + 3 * is_wanted


@inlined
def undo(tree: Tree, size: int, cell: int, old_size: int, old_cell: int) -> None:
    """Take back what `admit` and `wait` did."""
    while size > old_size:
        size -= 1
        tree.witnesses[Word(tree.intent[Word(2 * size)])] = tree.intent[Word(2 * size + 1)]
    while cell > old_cell:
        cell -= 3
        tree.heads[Word(tree.cells[Word(cell + 2)])] = tree.cells[Word(cell + 1)]


@inlined
def close(tree: Tree, generator: int, closed: int, size: int, cell: int) -> tuple[int, int, int]:
    """Close an intent whose first `closed` classes are closed already.

    Returns the new size, the next free cell, and `FREE`. As soon as a class comes in that must not
    join a concept made by `generator`, it stops and returns a witness in place of `FREE`.
    """
    nodes, witnesses, _, heads, _, queue = tree
    done = count = 0
    while True:
        while closed < size:
            waiting = heads[Word(tree.intent[Word(2 * closed)])]
            closed += 1
            while waiting >= 0:
                queue[Word(count)] = tree.cells[Word(waiting)]
                waiting = tree.cells[Word(waiting + 1)]
                count += 1
        # Nodes are short and unlike, so one loop reads them all in turns, with hardly a branch.
        while done < count:
            at = queue[Word(done)]
            done += 1
            one, child = nodes[Word(at)] >> 1, nodes[Word(at + 1)]
            witness = witnesses[Word(one)]
            queue[Word(count)] = at + 2
            count += nodes[Word(at)] & 1
            if (child == NO_NODE) & (witness != INSIDE):
                if min(one, witness) < generator:
                    # An earlier witness rules out more, unless the intent has it by now.
                    is_better = witness < 0 or (witness < one and witnesses[witness] != INSIDE)
                    return size, cell, witness if is_better else one
                size = admit(tree, one, size)
                continue
            queue[Word(count)] = child
            count += (child != NO_NODE) & (witness == INSIDE)
            cell = wait(tree, one, child, cell, (witness >= generator) & (witness != INSIDE))
        if closed == size:
            return size, cell, FREE
