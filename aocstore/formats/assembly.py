"""The last step of every reader: check the names, and make a context of them and the crosses."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np

from aocstore.context import Context
from aocstore.formats.read_options import ReadOptions
from aocstore.interop.name_blocks import NameBlock
from aocstore.interop.name_lists import MERGE_HINT, Crosses, NameList, numbered, related
from aocstore.sets.sparse import Family

__all__ = ["MERGE_HINT", "Crosses", "Mentions", "NameList", "assemble", "numbered"]


class Mentions:
    """Rows of names that often repeat. Each distinct name is kept, and checked, only once."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = defaultdict(count().__next__)
        """Numbers the distinct names in the order of their first mention."""
        self._number_of = self.numbers.__getitem__
        self.lines: list[int] = []
        """The line of each row."""
        self._starts, self._items = [0], list[int]()

    def add_row(self, line: int, names: Iterable[str]) -> None:
        """Add the names that a line mentions."""
        self._items += map(self._number_of, names)
        self._starts.append(len(self._items))
        self.lines.append(line)

    def first_row(self, number: int) -> int:
        """Search for the first row that mentions the name with this number."""
        return bisect(self._starts, self._items.index(number)) - 1

    def names(self) -> NameList:
        """Return the distinct names, each with the line of its first mention."""
        return NameList(list(self.numbers), lambda number: self.lines[self.first_row(number)])

    def crosses(self) -> Crosses:
        """Return the row of each mention, and the number of its name."""
        rows = self._rows()
        return rows.owners(), rows.items

    def block(self) -> NameBlock:
        """Return the rows as one block of a longer file."""
        rows = self._rows()
        return NameBlock(list(self.numbers), rows.items, rows.starts, np.array(self.lines))

    def _rows(self) -> Family:
        return Family(np.array(self._starts), np.fromiter(self._items, np.int32, len(self._items)))


def assemble(
    source: str,
    options: ReadOptions,
    objects: NameList,
    attributes: NameList,
    crosses: Crosses | Family,
    declared: Sequence[str] | None = None,
    data: Mapping[str, Any] | None = None,
) -> Context:
    """Make a context, in which all attributes are declared unless `declared` names only some."""
    origin = options.origin(source)
    return Context._from_rows(*related(origin, objects, attributes, crosses, declared), data)
