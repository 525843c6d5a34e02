"""The kernel that walks over all intents and pseudo-intents, each after its subsets.

As in LinCbO (Janostik, Konecny and Krajca, 2021), this is Close-by-One under the closure of the
implications found so far, trying the last class first. A closed set that the context closes further
is a pseudo-intent. Its implication is recorded, and the walk goes on from its closure if that is
canonical. A class that fails keeps its witness, and is not tried below until the intent has that.
"""

from typing import NamedTuple, Self

import numpy as np

from aocstore.analysis.basis import tree as trees
from aocstore.analysis.basis.tables import Tables, select
from aocstore.analysis.basis.tree import FREE, HOPELESS, IMPOSSIBLE, INSIDE, NO_NODE, Tree
from aocstore.kernels.intrinsics import ONE, Word, lowest
from aocstore.kernels.jit import inlined, kernel
from aocstore.kernels.threads import EFFORT
from aocstore.sets.sparse import Indices, Offsets

# A frame stands for a concept on the path. It says where its candidates start, which is next and
# where they end; where its rows start and end; the size of its intent; the next free cell of the
# waiting lists; and where the conclusion that led to it starts and ends.
FIRST, NEXT, LAST, TOP, BOTTOM, SIZE, CELL, START, END, FRAME = range(10)

# These are the counters that last from one call to the next.
DEPTH, NODES, ITEMS, IMPLICATIONS, CONCEPTS, COUNTERS = range(6)


class Path(NamedTuple):
    counters: Offsets
    frames: Offsets
    candidates: Indices
    """Triples of a class, the witness that it had before the frame, and the node that it gave."""

    @classmethod
    def of(cls, count: int, nodes: int) -> Self:
        counters = np.zeros(COUNTERS, np.int64)
        counters[NODES] = nodes
        return cls(counters, np.zeros(FRAME * (count + 2), np.int64), np.empty(3 * count, np.int32))


class Found(NamedTuple):
    items: Indices
    """The classes of each premise, followed by those of its conclusion."""
    ends: Offsets
    """Triples of where a premise ends, where its conclusion ends, and its support."""


@kernel
def walk(path: Path, tables: Tables, tree: Tree, found: Found, words: int, least: int) -> bool:
    """Go on until the first frame has no candidate left, and tell whether that is so.

    It stops early when its effort is spent, or when an array has no room for one more step.
    """
    counters, frames, candidates = path
    witnesses, count = tree.witnesses, len(tree.heads)
    frame, effort = FRAME * counters[DEPTH], 0
    while effort < EFFORT:
        at, last = frames[Word(frame + NEXT)], frames[Word(frame + LAST)]
        while at < last and _is_ruled_out(witnesses, candidates[Word(at)]):
            at += 3
        frames[Word(frame + NEXT)] = at
        top, bottom = frames[Word(frame + TOP)], frames[Word(frame + BOTTOM)]
        if (
            (at == last and not frame)
            or 2 * bottom - top + words >= len(tables.stack)
            or last + 3 * count > len(candidates)
            or counters[NODES] + 2 * count + 2 > len(tree.nodes)
            or counters[ITEMS] + count > len(found.items)
            or 3 * counters[IMPLICATIONS] == len(found.ends)
        ):
            break
        if at == last:
            _leave(path, tree, found, frame)
            frame -= FRAME
            continue
        frames[Word(frame + NEXT)] = at + 3
        one = candidates[Word(at)]
        old_size, old_cell = frames[Word(frame + SIZE)], frames[Word(frame + CELL)]
        size, cell, witness = trees.close(
            tree, one, old_size, trees.admit(tree, one, old_size), old_cell
        )
        effort += 16 + cell - old_cell
        end = support = shared = 0
        if witness == FREE and tables.places[Word(one)] >= 0:
            end, support, shared = select(tables, words, top, bottom, tables.places[Word(one)])
            effort += bottom - top
        if witness != FREE or not support or support < least:
            is_new = witness == FREE and not least and size < count
            if is_new:
                _record(counters, tables, tree, found, size, 0, 0)
            trees.undo(tree, size, cell, old_size, old_cell)
            witnesses[Word(one)] = HOPELESS if witness == FREE else witness
            candidates[Word(at + 2)] = IMPOSSIBLE if is_new else NO_NODE
            continue
        child, start = frame + FRAME, counters[ITEMS]
        if shared > size:
            start = _record(counters, tables, tree, found, size, words, support)
            if found.items[start] < one:
                witness = found.items[start]
            else:
                closed = size
                for item in range(start, counters[ITEMS]):
                    size = trees.admit(tree, found.items[item], size)
                size, cell, _ = trees.close(tree, one, closed, size, cell)
        frames[Word(child + START)], frames[Word(child + END)] = start, counters[ITEMS]
        frames[Word(child + TOP)], frames[Word(child + BOTTOM)] = bottom, end
        frames[Word(child + SIZE)], frames[Word(child + CELL)] = size, cell
        frames[Word(child + FIRST)] = frames[Word(child + NEXT)] = last
        # The generator gets this witness back when the child is left.
        tree.intent[Word(2 * old_size + 1)] = witness
        if witness == FREE:
            counters[CONCEPTS] += 1
            last = _inherit(candidates, witnesses, frames[Word(frame + FIRST)], at, last)
        frames[Word(child + LAST)] = last
        frame = child
    counters[DEPTH] = frame // FRAME
    return not frame and frames[NEXT] == frames[LAST]


@inlined
def _is_ruled_out(witnesses: Indices, one: int) -> bool:
    witness = witnesses[Word(one)]
    return bool(witness != FREE and witnesses[Word(witness)] != INSIDE)


@inlined
def _inherit(candidates: Indices, witnesses: Indices, first: int, at: int, out: int) -> int:
    """Copy the candidates before `at` that may yet join the concept that it made, to `out`."""
    generator = candidates[Word(at)]
    while first < at:
        one = candidates[Word(first)]
        witness = witnesses[Word(one)]
        candidates[Word(out)], candidates[Word(out + 1)] = one, witness
        candidates[Word(out + 2)] = NO_NODE
        out += 3 * ((witness >= generator) & (witness != INSIDE))
        first += 3
    return out


@inlined
def _record(
    counters: Offsets, tables: Tables, tree: Tree, found: Found, size: int, words: int, support: int
) -> int:
    """Record that the intent implies the rest of `tables.shared`. Return where that rest starts."""
    items, start = found.items, counters[ITEMS] + size
    for place in range(size):
        items[Word(counters[ITEMS] + place)] = tree.intent[Word(2 * place)]
    end = start
    for word in range(words):
        bits = tables.shared[word]
        while bits:
            one = tables.classes[Word((word << 6) + lowest(bits))]
            bits &= bits - ONE
            if tree.witnesses[Word(one)] != INSIDE:
                items[Word(end)] = one
                end += 1
    at = 3 * counters[IMPLICATIONS]
    found.ends[at], found.ends[at + 1], found.ends[at + 2] = start, end, support
    counters[ITEMS] = end
    counters[IMPLICATIONS] += 1
    return int(start)


@inlined
def _leave(path: Path, tree: Tree, found: Found, frame: int) -> None:
    """Return to the parent, where all that was found below now waits as one node."""
    counters, frames, candidates = path
    nodes, node, parent = tree.nodes, counters[NODES], frame - FRAME
    out = node
    for item in range(frames[Word(frame + START)], frames[Word(frame + END)]):
        nodes[Word(out)], nodes[Word(out + 1)] = 2 * found.items[Word(item)] + 1, NO_NODE
        out += 2
    at = frames[Word(frame + FIRST)]
    while at < frames[Word(frame + LAST)]:
        one, child = candidates[Word(at)], candidates[Word(at + 2)]
        tree.witnesses[Word(one)] = candidates[Word(at + 1)]
        nodes[Word(out)], nodes[Word(out + 1)] = 2 * one + 1, child
        out += 2 * (child != NO_NODE)
        at += 3
    size, cell = frames[Word(parent + SIZE)], frames[Word(parent + CELL)]
    trees.undo(tree, frames[Word(frame + SIZE)], frames[Word(frame + CELL)], size, cell)
    if out > node:
        nodes[Word(out - 2)] -= 1  # No entry follows the last.
        counters[NODES] = out
        at = frames[Word(parent + NEXT)] - 3
        candidates[Word(at + 2)] = node
        frames[Word(parent + CELL)] = trees.wait(tree, candidates[Word(at)], node, cell, True)
