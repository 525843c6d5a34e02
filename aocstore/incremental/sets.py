"""Sets of attribute keys: a `frozenset` up to `NARROW` members, and `Bits` above that.

The size alone decides the type, so equal sets have equal types and hashes. The operators `&`, `-`,
`<` and `<=` work across both; unions go through `union`, which may have to change the type.
"""

from collections.abc import Collection, Iterator
from collections.abc import Set as AbstractSet
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Keys = AbstractSet[int]

NARROW = 256
_FEW = 8
EMPTY: Keys = frozenset()


class Bits(AbstractSet[int]):
    """A wide set as the bits of an integer: 20,000 members intersect in a microsecond."""

    __slots__ = ("_size", "packed", "value")

    def __init__(self, value: int, size: int) -> None:
        self.value = value
        self.packed = _packed(value)
        self._size = size

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[int]:
        return iter(_positions(self.packed))

    def __contains__(self, key: Any) -> bool:
        return bool(key >> 3 < len(self.packed) and self.packed[key >> 3] >> (key & 7) & 1)

    def __hash__(self) -> int:
        return hash(self.packed)

    def __eq__(self, other: object) -> bool:
        return type(other) is Bits and self.value == other.value

    def __le__(self, other: AbstractSet[Any]) -> bool:
        return type(other) is Bits and self.value & other.value == self.value

    def __lt__(self, other: AbstractSet[Any]) -> bool:
        return self._size < len(other) and self <= other

    def __gt__(self, other: AbstractSet[Any]) -> bool:
        return self._size > len(other) and self >= other

    def __ge__(self, other: AbstractSet[Any]) -> bool:
        if len(other) <= _FEW:
            return all(map(self.__contains__, other))
        value = other.value if type(other) is Bits else _recent_integer(frozenset(other))
        return value & self.value == value

    def __and__(self, other: AbstractSet[Any]) -> Keys:
        if type(other) is Bits:
            return from_integer(self.value & other.value)
        return frozenset(filter(self.__contains__, other))

    __rand__ = __and__

    def __sub__(self, other: AbstractSet[Any]) -> Keys:
        return from_integer(self.value ^ (self.value & _integer(other)))

    def __rsub__(self, other: Keys) -> Keys:
        return other - (self & other)


def key_set(keys: Collection[int]) -> Keys:
    """Make a set of the right type. Keys may be repeated."""
    return frozenset(keys) if len(keys) <= NARROW else from_integer(_integer(keys))


def from_array(keys: NDArray[np.integer[Any]]) -> Keys:
    """Like `key_set`, with no Python step for each key of a wide set."""
    return frozenset(keys.tolist()) if len(keys) <= NARROW else from_integer(_flagged(keys))


def from_integer(value: int) -> Keys:
    size = value.bit_count()
    return Bits(value, size) if size > NARROW else frozenset(_positions(_packed(value)))


def union(first: Keys, second: Keys) -> Keys:
    if len(first) + len(second) <= NARROW:
        return first | second
    return from_integer(_integer(first) | _integer(second))


def highest(keys: Keys) -> int:
    return keys.value.bit_length() - 1 if type(keys) is Bits else max(keys)


def _integer(keys: Collection[int]) -> int:
    if type(keys) is Bits:
        return keys.value
    return _flagged(np.fromiter(keys, np.intp, len(keys)))


def _flagged(positions: NDArray[np.integer[Any]]) -> int:
    flags = np.zeros(positions.max(initial=0) + 1, np.bool_)
    flags[positions] = True
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


# A search compares one narrow set with many wide ones.
_recent_integer = lru_cache(maxsize=NARROW)(_integer)


def _packed(value: int) -> bytes:
    """Return the bits as whole 64-bit words, lowest first."""
    return value.to_bytes((value.bit_length() + 63) // 64 * 8, "little")


def _positions(packed: bytes) -> list[int]:
    flags = np.unpackbits(np.frombuffer(packed, np.uint8), bitorder="little")
    return flags.view(np.bool_).nonzero()[0].tolist()
