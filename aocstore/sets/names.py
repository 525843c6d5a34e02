"""The names of a context's objects, or of its attributes."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count, repeat
from typing import Self

import numpy as np
from numpy.typing import NDArray

from aocstore.errors import UnknownNameError
from aocstore.sets.sparse import Family, Indices
from aocstore.support import validation


class RowNumbers(list[str]):
    """Names that only count rows or columns. They identify nothing, so a store may change them."""

    @classmethod
    def below(cls, length: int) -> Self:
        """Make the names "0", "1" and so on."""
        return cls(map(str, range(length)))


class Names:
    """One side of a context: translates between names and their positions."""

    def __init__(self, kind: str, values: Sequence[str]) -> None:
        self.kind = kind
        self.values = tuple(values)
        self.are_numbers = isinstance(values, RowNumbers)

    def alike(self, values: Sequence[str]) -> Sequence[str]:
        """Mark some of these names as `RowNumbers`, if these are such."""
        return RowNumbers(values) if self.are_numbers else values

    @cached_property
    def _positions(self) -> dict[str, int]:
        return dict(zip(self.values, count()))

    @cached_property
    def array(self) -> NDArray[np.object_]:
        """The names as an array, for picking many at once."""
        return np.fromiter(self.values, object, len(self.values))

    def sorted_positions(self) -> Indices:
        return np.array(sorted(range(len(self.values)), key=self.values.__getitem__), np.int32)

    def position(self, name: str) -> int:
        try:
            return self._positions[name]
        except KeyError, TypeError:
            validation.check_name(name, self.kind)
            raise UnknownNameError(f"there is no {self.kind} {validation.quoted(name)}") from None

    def positions(self, given: Iterable[str]) -> list[int]:
        return [self.position(name) for name in validation.listed(given, self.kind)]

    def found(self, given: Sequence[str]) -> Indices:
        """Return the position of each name, or -1 for one that is not here."""
        return np.fromiter(map(self._positions.get, given, repeat(-1)), np.int32, len(given))

    def at(self, positions: Indices) -> frozenset[str]:
        return frozenset(map(self.values.__getitem__, positions.tolist()))

    def common_to(self, lines: Family, positions: list[int]) -> frozenset[str]:
        """Return the names in every line at `positions`, or all if there are no lines."""
        return self.at(lines.intersection(positions)) if positions else frozenset(self.values)
