"""The order of concepts on Hermes's sparse route, which is also the index for finding subsets.

An intent ends with its rarest attribute, and concepts are grouped by that one. A small group is
one bin, and a middling one has a bin for each size. A large one has that for short intents, and
then a bin for each second rarest attribute. Any bin is ordered by size. That is a linear extension,
and all that lies above a concept is in the bins that its own attributes name.
"""

from typing import NamedTuple

import numpy as np

from aocstore.family import Family, Indices, Offsets
from aocstore.kernels.jit import inlined, kernel
from aocstore.kernels.machine import BLOCK_WORDS, ONE, Word
from aocstore.kernels.ordering import Ordering, sort_by

_SIZE_BINS = 10  # of a middling group; the last also has all longer intents
_SHORT = 4  # attributes; such intents are few, but they are most of the parents
_LARGE_GROUP = 512  # concepts; fewer are quicker to scan than to look up


class Bins(NamedTuple):
    firsts: Offsets
    """The first bin of each group."""
    starts: Offsets
    """The first concept of each bin."""


def arrange(lines: Family, width: int) -> tuple[Ordering, Bins]:
    """Order `width` closures followed by rows by size. Emptied closures come after the last bin."""
    bins, firsts = np.empty(lines.length, np.int32), np.zeros(width + 1, np.int64)
    _assign(*lines, bins, firsts)
    ordering = sort_by(bins, firsts[-1] + 1)
    return ordering, Bins(firsts, ordering.starts[:-1])


@kernel
def _assign(starts: Offsets, items: Indices, bins: Indices, firsts: Offsets) -> None:
    """Set each group's first bin, and each line's bin. Bin 0 is for the empty row."""
    width = len(firsts) - 1
    for line in range(len(bins)):
        if starts[line] < starts[line + 1]:
            firsts[items[starts[line + 1] - 1] + 1] += 1
    firsts[0] = 1
    for group in range(width):
        count = _SIZE_BINS if firsts[group + 1] > BLOCK_WORDS else 1
        if firsts[group + 1] >= max(_LARGE_GROUP, group >> 3):  # few bins for each line
            count = max(count, _SHORT + group)
        firsts[group + 1] = firsts[group] + count
    for line in range(len(bins)):
        end, size = starts[line + 1], starts[line + 1] - starts[line]
        if size:
            first = firsts[items[end - 1]]
            count = firsts[items[end - 1] + 1] - first
            is_paired = count > _SIZE_BINS and size > _SHORT
            bins[line] = first + (_SHORT + items[end - 2] if is_paired else min(size, count) - 1)
        else:
            bins[line] = firsts[width] if line < width else 0


@inlined
def list_runs(bins: Bins, items: Indices, start: int, end: int, runs: Indices, count: int) -> int:
    """Append the runs of bins that may hold subsets of `items[start:end]`, in ascending order.

    A run is its first bin, its end, and the place in the intent of its group's attribute.
    """
    for place in range(end - start):
        group = Word(items[Word(start + place)])
        first = bins.firsts[group]
        by_size, seconds = bins.firsts[group + ONE] - first, 0
        length = min(place + 1, by_size)
        if by_size > _SIZE_BINS:
            length, seconds = min(length, _SHORT), place
            if place > BLOCK_WORDS and (
                bins.starts[first + by_size] - bins.starts[first] < place * BLOCK_WORDS
            ):
                length, seconds = by_size, 0
        runs[Word(count), 0], runs[Word(count), 1] = first, first + length
        runs[Word(count), 2] = place
        count += 1
        for second in range(start + _SHORT - 1, start + seconds):
            pair = first + _SHORT + items[Word(second)]
            runs[Word(count), 0], runs[Word(count), 1], runs[Word(count), 2] = pair, pair + 1, place
            count += 1
    return count
