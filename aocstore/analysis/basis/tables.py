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
    hits: Indices
    """Room for where the rows of one concept are."""

    @classmethod
    def of(cls, count: int, rows: int) -> Self:
        classes, places = np.empty(count + 1, np.int32), np.full(count + 1, -1, np.int32)
        return cls(
            np.empty(2**14, np.uint64),
            classes,
            places,
            bit_set(count),
            np.empty(rows + 1, np.int32),
        )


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
        if end:
            last = end - words - 1
            end = _merge(tables, words, last, end, _differ(stack, words, last, end, first))
        end += words + 1
    return end


@inlined
def select(tables: Tables, words: int, start: int, end: int, place: int) -> tuple[int, int, int]:
    """Put the rows from `start` to `end` that have a bit after them, and intersect those.

    Returns where they end, their number of objects, and how many bits they share.
    """
    stack, shared, hits = tables.stack, tables.shared, tables.hits
    count, row = 0, start
    while row < end:
        hits[Word(count)] = row
        count += stack[Word(row + (place >> 6))] & bit(place) != ZERO
        row += words + 1
    if not count:
        return end, 0, 0
    for word in range(words):
        shared[word] = stack[Word(end + word)] = stack[Word(hits[0] + word)]
    support = stack[Word(end + words)] = stack[Word(hits[0] + words)]
    last = end
    for hit in range(1, count):
        row = hits[Word(hit)]
        support += stack[Word(row + words)]
        # The row before agrees with `last` on these bits, and is there before its merge is done.
        is_apart = _differ(stack, words, hits[Word(hit - 1)], row, place)
        last = _merge(tables, words, last, row, is_apart)
    size = 0
    for word in range(words):
        size += popcount(shared[word])
    return last + words + 1, int(np.int64(support)), size


@inlined
def _differ(stack: BitSet, words: int, row: int, other: int, first: int) -> bool:
    """Tell whether two rows differ from the bit `first` on."""
    word = first >> 6
    differences = (stack[Word(row + word)] ^ stack[Word(other + word)]) >> Word(first & 63)
    while word + 1 < words:
        word += 1
        differences |= stack[Word(row + word)] ^ stack[Word(other + word)]
    return bool(differences != ZERO)


@inlined
def _merge(tables: Tables, words: int, last: int, row: int, is_apart: bool) -> int:
    """Narrow `tables.shared` by a row, and merge that into `last` or put it after `last`.

    Returns where it is now.
    """
    stack, apart = tables.stack, ALL if is_apart else ZERO
    target, word = last + (words + 1) * is_apart, 0
    while word < words:
        bits = stack[Word(row + word)]
        tables.shared[Word(word)] &= bits
        stack[Word(target + word)] = bits & (stack[Word(last + word)] | apart)
        word += 1
    stack[Word(target + words)] = stack[Word(row + words)] + (stack[Word(last + words)] & ~apart)
    return int(target)
