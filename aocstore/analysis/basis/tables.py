"""The rows of each concept on the search's path, as bits, in one stack.

A row is `words` words and then its number of objects. Below a concept that the class `j` made, only
later classes are added. So rows that agree on those stay together, and are merged into their
intersection. The rows are sorted from the last class down, which makes such rows neighbours.

A context with many classes gets a new table for each first class. It has only that class's rows,
and bits only for the classes that occur in them.
"""

from typing import NamedTuple, Self

import numpy as np

from aocstore.kernels.closures import BitSet, bit_set
from aocstore.kernels.intrinsics import ALL, ONE, ZERO, Word, bit, popcount
from aocstore.kernels.jit import inlined, kernel
from aocstore.sets.sparse import Family, Indices


class Tables(NamedTuple):
    stack: BitSet
    classes: Indices
    """The class that each bit stands for, in rising order."""
    places: Indices
    """The bit of each class, or -1."""
    shared: BitSet
    """Receives the intersection of a concept's rows."""

    @classmethod
    def of(cls, count: int) -> Self:
        classes, places = np.empty(count + 1, np.int32), np.full(count + 1, -1, np.int32)
        return cls(np.empty(2**14, np.uint64), classes, places, bit_set(count))


@kernel
def list_frequent(
    rows: Family, chosen: Indices, classes: Indices, least: int, counts: Indices, out: Indices
) -> int:
    """List the classes that `least` of these rows have, and at least one. `counts` stays zero."""
    met = 0
    for row in chosen:
        for at in range(Word(rows.starts[row]), Word(rows.starts[row + 1])):
            one = classes[Word(rows.items[at])]
            if not counts[Word(one)]:
                out[met] = one
                met += 1
            counts[Word(one)] += 1
    listed = 0
    for one in out[:met]:
        out[listed] = one
        listed += counts[one] >= least and one < len(counts) - 1
        counts[one] = 0
    return listed


@kernel
def pack(
    rows: Family, chosen: Indices, classes: Indices, tables: Tables, words: int, first: int
) -> int:
    """Put rows at the bottom of the stack, merged where they agree from the bit `first` on.

    Returns where they end, or -1 if the stack is too small.
    """
    stack, end = tables.stack, 0
    for row in chosen:
        if end + words >= len(stack):
            return -1
        for word in range(words):
            stack[end + word] = ZERO
        stack[end + words] = ONE
        for at in range(Word(rows.starts[row]), Word(rows.starts[row + 1])):
            place = tables.places[Word(classes[Word(rows.items[at])])]
            if place >= 0:
                stack[Word(end + (place >> 6))] |= bit(place)
        last = _merge(stack, words, end - words - 1, end, first) if end else 0
        end = last + words + 1
    return end


@inlined
def select(tables: Tables, words: int, start: int, end: int, place: int) -> tuple[int, int, int]:
    """Put the rows from `start` to `end` that have a bit after them, and intersect those.

    Returns where they end, their number of objects, and how many bits they share.
    """
    stack, shared = tables.stack, tables.shared
    stride, out, row = words + 1, end, start
    while row < end:
        is_hit = stack[Word(row + (place >> 6))] & bit(place) != ZERO
        if words <= 2 or is_hit:  # To copy a short row costs less than a mispredicted branch.
            for word in range(stride):
                stack[Word(out + word)] = stack[Word(row + word)]
            out += stride * is_hit
        row += stride
    if out == end:
        return end, 0, 0
    for word in range(words):
        shared[word] = stack[Word(end + word)]
    support, last, row = stack[Word(end + words)], end, end + stride
    while row < out:
        for word in range(words):
            shared[word] &= stack[Word(row + word)]
        support += stack[Word(row + words)]
        last = _merge(stack, words, last, row, place)
        row += stride
    size = 0
    for word in range(words):
        size += popcount(shared[word])
    return last + stride, int(np.int64(support)), size


@inlined
def _merge(stack: BitSet, words: int, last: int, row: int, first: int) -> int:
    """Merge `row` into `last` if they agree from the bit `first` on, or else move it next to it.

    Returns where it is now.
    """
    differences = ZERO
    for word in range(words):
        mask = ZERO if word < first >> 6 else ALL if word > first >> 6 else ~(bit(first) - ONE)
        differences |= (stack[Word(last + word)] ^ stack[Word(row + word)]) & mask
    apart = ALL if differences else ZERO
    target = last + (words + 1) * (differences != ZERO)
    for word in range(words):
        stack[Word(target + word)] = stack[Word(row + word)] & (stack[Word(last + word)] | apart)
    stack[Word(target + words)] = stack[Word(row + words)] + (stack[Word(last + words)] & ~apart)
    return int(target)
