"""The object concepts of a context that keeps getting columns.

Objects with equal rows form a class, whose closure is the extent of their concept. A new column
splits the classes that it cuts, and narrows the closures of those inside it. So a round does no
work for the older columns, and the order is built only once, at the end.
"""

from typing import NamedTuple, Self

import numpy as np

from aocstore.kernels.bitsets import append_members
from aocstore.kernels.closures import BitSet
from aocstore.kernels.intrinsics import ALL, ZERO, Word
from aocstore.kernels.jit import inlined, kernel
from aocstore.kernels.threads import EFFORT
from aocstore.sets.bits import Words, word_count
from aocstore.sets.sparse import Indices


class Closures(NamedTuple):
    counts: Indices
    """The numbers of classes and of steps."""
    classes: Indices
    """The class of each object."""
    sizes: Indices
    lines: Words
    """The closure of each class."""
    last_steps: Indices
    """For each class, the last step that narrowed its closure, or -1."""
    steps: Indices
    """Pairs of a column that narrowed a closure, and the step before."""
    scratch: Indices

    @classmethod
    def of(cls, height: int) -> Self:
        classes, sizes = np.zeros((2, height), np.int32)
        sizes[:1] = height
        full = np.packbits(np.arange(64 * word_count(height)) < height, bitorder="little")
        counts, last_steps = np.array([height > 0, 0], np.int32), np.full(height, -1, np.int32)
        steps, scratch = np.empty(0, np.int32), np.zeros((3, height), np.int32)
        return cls(counts, classes, sizes, full.view(np.uint64)[None], last_steps, steps, scratch)

    def narrowed(self, extents: Words, columns: Indices) -> tuple[Self, int]:
        """Take in one or more of these columns, which are lines of `extents`, and say how many."""
        classes, steps = self.counts.tolist()
        lines, trail, height = self.lines, self.steps, len(self.classes)
        if len(lines) < min(2 * classes, height):
            lines = np.empty((min(4 * classes, height), lines.shape[1]), np.uint64)
            lines[:classes] = self.lines[:classes]
        if len(trail) < steps + 2 * height:
            trail = np.resize(trail, 4 * (steps + 2 * height))
        roomy = self._replace(lines=lines, steps=trail)
        return roomy, _narrow(roomy, extents, columns)

    def generator(self, extents: Words, one: int) -> list[int]:
        """Return a few columns whose intersection is the closure of a class."""
        out, meet = np.empty(len(self.classes), np.int32), np.full_like(self.lines[0], ALL)
        return list(out[: _generate(self.steps, self.last_steps[one], extents, meet, out)].tolist())


@kernel
def _narrow(closures: Closures, extents: Words, columns: Indices) -> int:
    counts, classes, sizes, lines, last_steps, steps, scratch = closures
    members, inside, successors = scratch[0], scratch[1], scratch[2]
    effort = 0
    for done in range(len(columns)):
        is_full = len(lines) < min(2 * counts[0], len(classes))
        if effort > EFFORT or is_full or len(steps) < counts[1] + 2 * len(classes):
            return done
        column, size = extents[columns[done]], 0
        for word in range(len(column)):
            size = append_members(column[word], word << 6, members, size)
        for member in members[:size]:
            inside[Word(classes[Word(member)])] += 1
        for member in members[:size]:
            old = new = classes[Word(member)]
            if inside[Word(old)]:  # This is the first member of its class.
                if inside[old] < sizes[old]:
                    new = counts[0]
                    counts[0] += 1
                    sizes[new], last_steps[new] = inside[old], last_steps[old]
                    sizes[old] -= inside[old]
                    for word in range(len(column)):
                        lines[new, word] = lines[old, word]
                if _meet(lines[new], column):
                    steps[counts[1]], steps[counts[1] + 1] = columns[done], last_steps[new]
                    last_steps[new] = counts[1]
                    counts[1] += 2
                inside[old], successors[old] = 0, new
                effort += len(column) >> 2
            classes[Word(member)] = successors[Word(old)]
        effort += size + len(column)
    return len(columns)


@inlined
def _meet(line: BitSet, other: BitSet) -> bool:
    """Narrow a line to what the other has too, and tell whether that changed it."""
    lost = ZERO
    for word in range(len(line)):
        lost |= line[word] & ~other[word]
    if lost:
        for word in range(len(line)):
            line[word] &= other[word]
    return bool(lost)


@kernel
def _generate(steps: Indices, step: int, extents: Words, meet: BitSet, out: Indices) -> int:
    """Go back over the steps, and list the columns that later ones did not make needless."""
    count = 0
    while step >= 0:
        out[count] = steps[step]
        count += _meet(meet, extents[steps[step]])
        step = steps[step + 1]
    return count
