"""Tables in a family. No option says whether they list pairs or have a header, so the names do."""

import logging
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import chain, compress, count, islice, takewhile
from typing import NamedTuple

from aocstore.context import Context
from aocstore.formats.assembly import Mentions, NameList, assemble
from aocstore.formats.io.decoding import InputFile
from aocstore.formats.read_options import ReadOptions
from aocstore.formats.relational.ends import Ends
from aocstore.formats.tables import context_of, delimited
from aocstore.formats.tables.cell_names import name_in
from aocstore.formats.tables.footers import Rows
from aocstore.formats.tables.reader import Grid
from aocstore.scales.cells import mark
from aocstore.support.validation import quoted

_HEAD_ROWS = 30  # The width is judged from this many rows.
_FIRST = ("object", "name", "id", "source", "src", "from")
_SECOND = ("attribute", "tag", "feature", "property", "target", "dst", "to")
_NAME_COLUMNS = "to leave other columns out, name these two 'object' and 'attribute' in a header"

_log = logging.getLogger(__name__)


class Doubt(NamedTuple):
    """A first row that is read as an object, but may be a header unless some link names it."""

    kind: str
    name: str
    warning: str


class _Row(NamedTuple):
    line: int
    first: str
    second: str


_Words = tuple[tuple[str, ...], tuple[str, ...]]
"""What a header may call the first and the second column of pairs, the surest words first."""


def kind(file: InputFile, format: str, name: str, doubts: list[Doubt]) -> Context:
    """Read a cross table, a list of objects with their attributes, or one of objects alone."""
    options = ReadOptions()
    seconds = _SECOND if "pairs" in format else ("attribute",)
    rows = _narrow_rows(file, format, options, (("object", name, *_FIRST), seconds))
    if isinstance(rows, Context):
        return rows

    def is_header(row: _Row) -> bool:
        return _says(row.first, name, *_FIRST, "attribute") or _says(row.second, *_SECOND)

    while _may_be_title(rows) and (is_header(rows[1]) or _is_set_apart(rows)):
        _skip(file, rows, "title")
    if not rows:
        return Context({})
    top, below = rows[0], {row.second for row in islice(rows, 1, None)}
    is_marked = any(below) and all(mark(cell) is not None for cell in below)
    is_marked = is_marked and not _says(top.second, "attribute")
    if "pairs" not in format and (is_marked or not top.first):
        return _cross_table(file, format, options)
    recurs = top.second in below - {""} or any(row.first == top.first for row in rows[1:])
    is_swapped = _says(top.first, *_SECOND) and _says(top.second, "object", name)
    if is_swapped and not _says(top.first, name):
        rows = [_Row(line, second, first) for line, first, second in rows[1:]]
    elif (is_header(top) and not recurs) or (top.first, top.second) == ("object", "attribute"):
        is_plain = _says(top.first, name, "object") or not top.second
        is_plain = is_plain or (_says(top.first, *_FIRST) and _says(top.second, *_SECOND))
        _skip(file, rows, None if is_plain else "header")
    elif not recurs:
        cause = f"{quoted(top.first)} is read as an object; if it is a header, call it 'object'"
        doubts.append(Doubt(name, top.first, f"{file.name}:{top.line}: {cause}"))
    return _pairs(file, rows, options)


def relation(file: InputFile, format: str, ends: Ends) -> Context:
    """Read a cross table, or a list of links. A header is a row that names no objects."""
    source, name, target = ends.key
    rows = _narrow_rows(file, format, ends, link_words(ends))
    if isinstance(rows, Context):
        return rows

    def known(row: _Row) -> tuple[bool, bool]:
        return ends.has("object", row.first), ends.has("attribute", row.second)

    if "pairs" not in format and _lacks_corner(rows, ends):
        return _cross_table(file, format, ends)
    while _may_be_title(rows) and not known(rows[0])[0]:
        _skip(file, rows, "title")
    if not rows or all(is_known := known(top := rows[0])) or (is_known[0] and not top.second):
        return _pairs(file, rows, ends)
    is_marked = all(mark(row.second) is not None for row in rows[1:])
    are_links = rows[1:] and all(ends.has("attribute", one) for one in {r.second for r in rows[1:]})
    is_crossed = len(rows) > 1 and is_marked and not are_links
    if "pairs" not in format and (not top.first or (is_known[1] and is_crossed)):
        return _cross_table(file, format, ends)
    starts = "source", "from", "object", source
    stops = "target", "to", "attribute", name, *[target] * (source != target)
    says = _says(top.first, source, *_FIRST), _says(top.second, name, target, *_SECOND)
    if _says(top.first, *stops) and _says(top.second, *starts) and not all(says):
        rows = [_Row(line, second, first) for line, first, second in rows[1:]]
    elif all(says) or not any(is_known):
        _skip(file, rows, None if any(says) else "header")
    return _pairs(file, rows, ends)


def link_words(ends: Ends) -> _Words:
    """Return what a header may call the sources and the targets of a relation."""
    source, name, target = ends.key
    starts = "source", "src", "from", source, *_FIRST
    return starts, ("target", "dst", "to", target, name, *_SECOND)


def named_columns(header: list[str], words: _Words) -> tuple[int, int] | None:
    """Find the two columns of pairs, if a header names both."""

    def named(some: tuple[str, ...]) -> Iterator[int]:
        return (at for word in some for at, cell in enumerate(header) if _says(cell.strip(), word))

    first = next(named(words[0]), None)
    second = next((at for at in named(words[1]) if at != first), None)
    return None if first is None or second is None else (first, second)


def _says(cell: str, *words: str) -> bool:
    """Tell whether a cell is one of these words, perhaps as in `Packages` or `package_id`."""
    choices = "|".join(map(re.escape, words))
    return bool(re.fullmatch(rf"(?i)[#\s]*(?:{choices})(?:e?s)?(?:[ _-]?(?:id|name|on))?", cell))


def _lacks_corner(rows: list[_Row], ends: Ends) -> bool:
    """Tell whether these rows are R's cross table for one target."""
    if not _may_be_title(rows) or not ends.has("attribute", rows[0].first):
        return False
    cells = {row.second for row in rows[1:]}
    return all(mark(cell) is not None for cell in cells) and not all(
        ends.has("attribute", cell) for cell in cells - {""}
    )


def _may_be_title(rows: list[_Row]) -> bool:
    return bool(rows) and not rows[0].second and any(row.second for row in rows[:_HEAD_ROWS])


def _is_set_apart(rows: list[_Row]) -> bool:
    return rows[0].first.startswith("#") or (
        rows[1].line > rows[0].line + 1 and " " in rows[0].first
    )


def _skip(file: InputFile, rows: list[_Row], guess: str | None) -> None:
    """Drop the first row, with a warning if its role is only a guess."""
    line, first, _ = rows.pop(0)
    if guess:
        cause = f"{quoted(first)} is taken as a {guess}, and skipped"
        _log.warning("%s:%d: %s", file.name, line, cause)


def _grid(file: InputFile, format: str, options: ReadOptions) -> AbstractContextManager[Grid]:
    if format == "xlsx":
        from aocstore.formats.tables import xlsx

        return nullcontext(xlsx.grid(file, options))
    return delimited.grid(file, options, "\t" if format.endswith("tsv") else ",")


def _cross_table(file: InputFile, format: str, options: ReadOptions) -> Context:
    with _grid(file, format, options) as grid:
        return context_of(grid, options)


def _narrow_rows(
    file: InputFile, format: str, options: ReadOptions, words: _Words
) -> list[_Row] | Context:
    """Return the filled rows of a table with at most two columns, or else read the wider one."""
    with _grid(file, format, options) as grid:
        filled = (row for row in grid.rows if "".join(row[1]).strip())
        head = list(islice(filled, _HEAD_ROWS))
        used = {at for _, cells in head for at in compress(count(), map(str.strip, cells))}
        left, rows = min(used, default=0), chain(head, filled)
        has_no_objects = len(head) == 1 and left > 0  # The one row has an empty corner.
        is_wide = max(used, default=0) > left + 1
        titles = list(takewhile(lambda row: len(list(filter(str.strip, row[1]))) == 1, head[:-1]))
        head = head[len(titles) :]
        columns = named_columns(head[0][1], words) if is_wide else None
        if columns and not _are_crosses(head, columns[1], options):
            for line, cells in islice(rows, len(titles)):
                _skip(file, [_Row(line, "".join(cells).strip(), "")], "title")
            return _pairs(file, list(_chosen_cells(grid, rows, *columns)), options)
        if "pairs" not in format and (is_wide or has_no_objects):
            return context_of(Grid(grid.source, rows), options)
        return list(_two_cells(grid, rows, left))


def _are_crosses(head: list[tuple[int, list[str]]], column: int, options: ReadOptions) -> bool:
    """Tell whether a column is that of a cross table, whatever its name seems to say."""
    name, *cells = ("".join(row[column : column + 1]).strip() for _, row in head)
    is_known = not isinstance(options, Ends) or options.has("attribute", name)
    return is_known and all(mark(cell) is not None for cell in cells)


def _chosen_cells(grid: Grid, rows: Rows, first: int, second: int) -> Iterator[_Row]:
    top, header = next(rows)
    others = [cell for at, cell in enumerate(header) if at not in (first, second) and cell]
    _log.warning("%s: the columns %s are not read", grid.source, quoted(others))
    for line, cells in rows:
        if len(cells) <= max(first, second) or "".join(cells[len(header) :]).strip():
            raise grid.error(line, f"the row does not have the {len(header)} columns of line {top}")
        yield _Row(line, name_in(cells[first]), name_in(cells[second]))


def _two_cells(grid: Grid, rows: Rows, left: int) -> Iterator[_Row]:
    for line, cells in rows:
        if left or len(cells) != 2:
            if "".join(cells[:left] + cells[left + 2 :]).strip():
                cause = "the row has a cell outside the two columns of the pairs"
                raise grid.error(line, f"{cause}; {_NAME_COLUMNS}")
            cells = [*cells, ""][left:]
        yield _Row(line, name_in(cells[0]), name_in(cells[1]))


def _pairs(file: InputFile, rows: list[_Row], options: ReadOptions) -> Context:
    """Make a context of pairs. A row with no second cell only names its object."""
    mentions = Mentions()
    for line, _, second in rows:
        mentions.add_row(line, (second,) if second else ())
    objects = NameList([row.first for row in rows], mentions.lines.__getitem__, None)
    return assemble(file.name, options, objects, mentions.names(), mentions.crosses(), declared=())
