"""Sets of a few thousand numbers as Python integers, which searches can copy and hash freely."""

from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_


def mask_of(numbers: Iterable[int]) -> int:
    return union(1 << number for number in numbers)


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
