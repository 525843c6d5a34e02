"""Gathers the rows that a reader finds into a context, and traces a bad name to its line."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import Any

import numpy as np

from aocstore import names
from aocstore.context import Context
from aocstore.errors import InputError
from aocstore.family import Family
from aocstore.formats.text import located

MERGE_HINT = "--duplicates merge (duplicates= in Python) takes their union"

_log = logging.getLogger(__name__)


class Rows:
    """A context in the making. Each attribute's name is kept and checked once, however common."""

    def __init__(self, source: str, duplicates: str = "error") -> None:
        self.source = source
        self._merges = duplicates == "merge"
        self.data: dict[str, Any] = {}
        self._lines: dict[str, int] = {}
        self._added: list[str] = []
        self._attributes: dict[str, int] = defaultdict(count().__next__)
        self._position = self._attributes.__getitem__
        self._starts = [0]
        self._items: list[int] = []

    def add(self, line: int, name: str, attributes: Iterable[str]) -> None:
        if name not in self._lines:
            self._lines[name] = line
        elif not self._merges:
            cause = f"the object {names.quoted(name)} is already on line {self._lines[name]}"
            raise located(self.source, line, f"{cause}; {MERGE_HINT}")
        self._added.append(name)
        self._items += map(self._position, attributes)
        self._starts.append(len(self._items))

    def add_numbered(self, first_line: int, rows: Iterable[Iterable[str]]) -> None:
        """Take all rows of a file, one a line, and name them by their positions from 0."""
        items, starts, position = self._items, self._starts, self._position
        for row in rows:
            items += map(position, row)
            starts.append(len(items))
        self._added = list(map(str, range(len(starts) - 1)))
        self._lines = dict(zip(self._added, count(first_line)))

    def context(self) -> Context:
        objects, attributes = list(self._lines), list(self._attributes)
        rows = Family(
            np.array(self._starts, np.int64), np.fromiter(self._items, np.int32, len(self._items))
        )
        try:
            names.check_names(objects, "object")
            names.check_names(attributes, "attribute")
        except InputError:
            self._refuse_first_bad_name(rows, attributes)
            raise
        if padded := [name for name in (*objects, *attributes) if name != name.strip()]:
            _log.warning(
                "%s: blanks around a name are part of it, as in %s",
                self.source,
                names.quoted(padded[0]),
            )
        owners = rows.owners()
        if len(objects) < len(self._added):
            owners = np.fromiter(map(dict(zip(objects, count())).get, self._added), np.int32)[
                owners
            ]
        rows = Family.from_pairs(owners, rows.items, len(objects))
        return Context.from_rows(objects, attributes, rows, data=self.data)

    def _refuse_first_bad_name(self, rows: Family, attributes: list[str]) -> None:
        for name, row in zip(self._added, rows.lists(), strict=True):
            try:
                names.check_name(name, "object")
                names.check_names([attributes[position] for position in row], "attribute")
            except InputError as error:
                raise located(self.source, self._lines[name], error) from None
