"""The implications found so far, as a prefix tree, and the closure of an intent under them.

The classes that the search added on its way to a pseudo-intent generate it, so they can stand for
the premise. These paths share their beginnings. A node of the tree is *reached* when the intent has
its whole path. Its conclusion then joins the intent, and each child waits in the list of the class
that leads to it. To add a class, only its own list is read.

A node is a run of integers: the size of its conclusion, the number of its children, the conclusion,
and a class and a node for each child.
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
    reached: Indices

    @classmethod
    def of(cls, count: int) -> Self:
        # An impossible premise concludes one class more than there are, which is always hopeless.
        nodes = np.array([1, 0, count], np.int32)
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
def wait(tree: Tree, one: int, node: int, cell: int) -> int:
    """Put a node in the list of a class, using the free `cell`. Return the next free one."""
    tree.cells[Word(cell)] = node
    tree.cells[Word(cell + 1)] = tree.heads[Word(one)]
    tree.cells[Word(cell + 2)] = one
    tree.heads[Word(one)] = cell
    return cell + 3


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
    nodes, reached = tree.nodes, tree.reached
    count = concluded = opened = 0
    while True:
        # Conclusions come before children, since they may show that all further work is in vain.
        if concluded < count:
            node = reached[Word(concluded)]
            concluded += 1
        elif closed < size:
            waiting = tree.heads[Word(tree.intent[Word(2 * closed)])]
            closed += 1
            while waiting >= 0:
                node = reached[Word(count)] = tree.cells[Word(waiting)]
                count += 1
                size, witness = _conclude(tree, node, generator, size)
                if witness != FREE:
                    return size, cell, witness
                waiting = tree.cells[Word(waiting + 1)]
            concluded = count
            continue
        elif opened < count:
            node = reached[Word(opened)]
            opened += 1
            at = node + 2 + nodes[Word(node)]
            for _ in range(nodes[Word(node + 1)]):
                one, child = nodes[Word(at)], nodes[Word(at + 1)]
                at += 2
                if tree.witnesses[Word(one)] == INSIDE:
                    reached[Word(count)] = child
                    count += 1
                elif tree.witnesses[Word(one)] >= generator:
                    cell = wait(tree, one, child, cell)
            continue
        else:
            return size, cell, FREE
        size, witness = _conclude(tree, node, generator, size)
        if witness != FREE:
            return size, cell, witness


@inlined
def _conclude(tree: Tree, node: int, generator: int, size: int) -> tuple[int, int]:
    for at in range(node + 2, node + 2 + tree.nodes[Word(node)]):
        one = tree.nodes[Word(at)]
        witness = tree.witnesses[Word(one)]
        if witness == INSIDE:
            continue
        if min(one, witness) < generator:
            # An earlier witness rules out more, but is out of date once the intent has it.
            is_better = witness < 0 or (witness < one and tree.witnesses[witness] != INSIDE)
            return size, witness if is_better else one
        size = admit(tree, one, size)
    return size, FREE
