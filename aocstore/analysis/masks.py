"""Sets of numbers as Python integers, which searches can copy and hash freely."""

from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_

import numpy as np

from aocstore.sets.sparse import Integers


def mask_of(numbers: Iterable[int]) -> int:
    return union(1 << number for number in numbers)


def packed_mask(numbers: Integers, width: int) -> int:
    """Do the job of `mask_of` in linear time, for an array of many numbers below `width`."""
    bits = np.zeros(width, np.bool_)
    bits[numbers] = True
    return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")


def union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


def lowest(mask: int) -> int:
    return (mask & -mask).bit_length() - 1


def members(mask: int) -> Iterator[int]:
    """Yield the numbers of a set in ascending order."""
    while mask:
        bit = mask & -mask
        yield bit.bit_length() - 1
        mask ^= bit
