"""Finds the table among the cells of a text file or a sheet, and yields its rows."""

import logging
import re
from array import array
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, compress, count, islice, pairwise
from typing import NamedTuple

from aocstore.errors import InputError
from aocstore.formats.assembly import MERGE_HINT, NameList
from aocstore.formats.io.decoding import located
from aocstore.formats.read_options import ReadOptions
from aocstore.formats.tables.cell_names import name_in
from aocstore.formats.tables.footers import TOTAL, Rows, without_notes
from aocstore.interop.name_blocks import NameBlock
from aocstore.scales.cells import mark
from aocstore.sets.names import RowNumbers
from aocstore.support.validation import first_repeat, quoted

NO_NAMES_HINT = "if the first column holds no names, use --no-object-names (object_names=False)"
HEADER_HINT = "use --header or --no-header (header= in Python)"
_SKIP_HINT = "if the table starts lower, use --skip LINES"
_HEAD_ROWS = 30  # The title and the margins are judged from this many rows.
_ROW_NUMBER = re.compile("0|[1-9][0-9]{0,8}")
_SOURCE = re.compile(r"(source|note)s?: .*", re.IGNORECASE)

_log = logging.getLogger(__name__)


Section = Rows | tuple[NameBlock, NameBlock]
"""Some rows, one by one or as two columns. In columns, no cell of the first is blank."""


class Grid(NamedTuple):
    """The cells of a file, before anything is known about the table in them."""

    source: str
    rows: Rows
    sections: Callable[[list[bool]], Iterator[Section]] | None = None
    """Yields what is left of `rows`, for a table that has cells in just the two marked columns."""

    def error(self, line: int, cause: object) -> InputError:
        """Make an error about a line of this file."""
        return located(self.source, line, cause)


class _HeadRow(NamedTuple):
    line: int
    cells: list[str]
    filled: list[int]
    """The positions of the cells that are not blank."""


class TableReader:
    """Reads a table without its title and notes, and without its empty rows and columns."""

    def __init__(self, grid: Grid, options: ReadOptions) -> None:
        if options.layout == "cross":
            grid = grid._replace(rows=without_notes(grid.rows, partial(self.skipped, "a note")))
        self.grid, self.options = grid, options
        self.has_names = options.object_names is not False
        self.lines = array("q")
        """The line of each row that `body` has yielded."""
        self.blank_lines: list[int] = []
        """The lines that have nothing but separators. `body` skips them."""
        head = self._without_title(list(islice(self._filled_rows(), _HEAD_ROWS)))
        self.is_empty = not head
        self.line = head[0].line if head else 1
        """The line of the header, or of the first row if there is no header."""
        header = [cell.strip() for cell in head[0].cells] if head else []
        self._first_rows = head if options.header is False else head[1:]
        self._left = min((row.filled[0] for row in head), default=0)
        if options.object_names is None and options.layout == "cross" and head:
            # A column that a store has scaled cannot be that of the names, unless R left that out.
            is_whole = len(head[-1].cells) <= len(header)
            self.has_names = not (is_whole and header[self._left] in options.stored_among(header))
        self.lacks_corner = False
        """Whether the header has no cell above the objects' names, as R writes it."""
        if options.header is False:
            end = max((row.filled[-1] + 1 for row in head), default=0)
            if options.layout == "cross":
                end = len(header)
                self._left = self._left if self.has_names else 0
            header = [""] * (self._left + self.has_names)
            header += map(str, range(end - len(header)))
        elif head and self.has_names:
            if not self._first_rows:
                self._left = max(self._left - 1, 0)
            elif header[self._left] and len(self._first_rows[0].cells) == len(header) + 1:
                self.lacks_corner = options.layout == "cross"
                header[self._left : self._left] = [""] * self.lacks_corner
        self.corner = header[self._left] if header and self.has_names else ""
        first = self._left + self.has_names
        self._is_named = [at >= first and bool(name) for at, name in enumerate(header)]
        self._column_numbers = list(compress(count(1), self._is_named))
        self._least_width = max(self._column_numbers, default=first)
        self.columns = list(map(name_in, compress(header, self._is_named)))

    def _filled_rows(self) -> Iterator[_HeadRow]:
        for line, cells in self.grid.rows:
            if filled := list(compress(count(), map(str.strip, cells))):
                yield _HeadRow(line, cells, filled)
            elif len(cells) > 1:
                self.blank_lines.append(line)

    def _without_title(self, head: list[_HeadRow]) -> list[_HeadRow]:
        """Drop the leading rows that are much narrower than the rows below them."""
        for at, (row, following) in enumerate(pairwise(head)):
            left = min(other.filled[0] for other in head[at + 1 :])
            right = max(other.filled[-1] for other in head[at + 1 :])
            text = row.cells[row.filled[0]].strip()
            is_set_apart = text.startswith("#") or following.line > row.line + 1
            if len(row.filled) == 1:
                is_title = right > left and (is_set_apart or self.options.header is not False)
            else:
                is_title = is_set_apart and row.filled[-1] < right - 1
            if not is_title or mark(text) is not None or row.filled[0] > left:
                return head[at:]
            if not is_set_apart and self._names_one_column(row, head[at + 1 :]):
                return head[at:]
            self.skipped("a title", row.line, text)
        return head[-1:]

    def _names_one_column(self, row: _HeadRow, below: list[_HeadRow]) -> bool:
        """Tell whether a lone cell is a header with no corner, as R writes it, and not a title."""
        options = self.options
        may_lack_corner = self.has_names and options.header is not False and not below[0].filled[0]
        is_narrow = len(row.cells) == 1 and all(len(other.cells) == 2 for other in below)
        if not (may_lack_corner and is_narrow and options.layout == "cross"):
            return False
        name, first, *values = (other.cells[-1].strip() for other in (row, *below))
        named = {*options.columns, *options.orders, *options.cuts}
        named |= options.stored_among([name, first])
        if name in named or first in named:
            return name in named
        if first in ("", "NA", *values):
            return True
        # One letter, such as x, may well name a column.
        if mark(first) is not None and not (len(first) == 1 and first.isalpha()):
            return True
        raise self.grid.error(
            row.line,
            f"{quoted(name)} may be a title or the name of the one column; put a separator before "
            f"a name, or pass over a title with --skip {row.line}",
        )

    def sections(self) -> Iterator[Section]:
        """Yield the rows below the header in parts. `body` reads those that are not columns."""
        yield ((row.line, row.cells) for row in self._first_rows)
        is_used = [is_named or at == self._left for at, is_named in enumerate(self._is_named)]
        yield from self.grid.sections(is_used) if self.grid.sections else [self.grid.rows]

    def body(self, rows: Rows | None = None) -> Iterator[tuple[str, list[str]]]:
        """Yield each row's name as the file spells it, and its cell in each of `columns`."""
        width, left, has_names = len(self._is_named), self._left, self.has_names
        first = left + has_names
        unnamed = [at for at in range(width) if not self._is_named[at] and not left <= at < first]
        for line, row in rows or chain((row[:2] for row in self._first_rows), self.grid.rows):
            if len(row) != width or not row[left].strip():
                if not any(map(str.strip, row)):
                    self.blank_lines += [line] * (len(row) > 1)
                    continue
                row = self._fitted(line, row)
            name = row[left] if has_names else str(len(self.lines))
            self.lines.append(line)
            yield name, self._named_cells(line, row, unnamed) if unnamed else row[first:]

    def _fitted(self, line: int, row: list[str]) -> list[str]:
        """Bring a row to the width of the header. Refuse it if cells or its name are missing."""
        width = len(self._is_named)
        if len(row) < self._least_width or "".join(row[width:]).strip():
            cause = f"the row has {len(row)} cell{'s' * (len(row) != 1)}"
            cause += f", but line {self.line} makes the table {self._least_width} wide"
            raise self.grid.error(line, f"{cause}; {_SKIP_HINT}" if len(row) > width else cause)
        if self.has_names and not row[self._left].strip():
            hint = f"; {NO_NAMES_HINT}" if self.options.layout == "cross" else ""
            raise self.grid.error(line, f"the row has no name{hint}")
        return row[:width] + [""] * (width - len(row))

    def _named_cells(self, line: int, row: list[str], unnamed: list[int]) -> list[str]:
        """Drop the columns that have no name, which must be blank."""
        for at in unnamed:
            if row[at].strip():
                cause = f"column {at + 1} has {quoted(row[at])}, but no name on line {self.line}"
                raise self.grid.error(line, f"{cause}; {_SKIP_HINT}")
        return list(compress(row, self._is_named))

    def place(self, column: int) -> str:
        """Refer to one of `columns` in a message."""
        return f"column {self._column_numbers[column]} ({quoted(self.columns[column])})"

    def check_shape(self, last_column_is_used: bool) -> None:
        """Refuse a table whose shape suggests that it has been misread."""
        if not self.columns and not self.is_empty and self.corner != "object":
            raise self.grid.error(
                self.line,
                "the table has only one column; if its separator is not a comma, semicolon or "
                "tab, name it with --separator",
            )
        if self.lacks_corner and not last_column_is_used:
            raise self.grid.error(
                self.line,
                "the header is one cell shorter than the rows, whose last column is empty; add a "
                "separator at its start if it has no corner cell, or else at its end",
            )

    def check_distinct_columns(self, hint: str) -> None:
        """Refuse two columns with the same name."""
        if repeat := first_repeat(self.columns):
            first, second = repeat
            cause = f"{self.place(second)} has the name of column {self._column_numbers[first]}"
            raise self.grid.error(self.line, f"{cause}; {hint}")

    def row_names(self, objects: list[str], spellings: set[str]) -> NameList:
        """Return the objects of a table that has one in each row.

        Whole numbers with no heading are what pandas and R save for a data frame without names.
        In an export they are names, and the `spellings` of its cells show that it is one.
        """
        is_unsaid = self.options.object_names is None and self.options.header is not False
        is_index = is_unsaid and not self.corner and not spellings <= {"", "X", "x"}
        if not self.has_names or (is_index and all(map(_ROW_NUMBER.fullmatch, objects))):
            objects = RowNumbers(objects)
        if objects and (TOTAL.fullmatch(objects[-1]) or _SOURCE.fullmatch(objects[-1])):
            advice = "remove the row if it is none"
            self._warn(self.lines[-1], f"{quoted(objects[-1])} is read as an object; {advice}")
        return NameList(objects, self.lines.__getitem__, f"{MERGE_HINT}; {NO_NAMES_HINT}")

    def skipped(self, role: str, line: int, text: str) -> None:
        """Warn that a row is left out."""
        self._warn(line, f"{quoted(text)} is taken as {role}, and skipped")

    def _warn(self, line: int, text: str) -> None:
        _log.warning("%s:%d: %s", self.grid.source, line, text)
