"""Many-valued tables: a value in each cell, and a scale for each column."""

from collections.abc import Sequence

import numpy as np

from aocstore.analysis.scaling import scaled_context
from aocstore.context import Context
from aocstore.formats.tables.cell_names import name_in
from aocstore.formats.tables.footers import TOTAL, ends_in_sum
from aocstore.formats.tables.reader import HEADER_HINT, TableReader
from aocstore.interop.name_lists import NameList, Origin, distinct
from aocstore.scales.cells import looks_numeric
from aocstore.scales.choice import Choice
from aocstore.scales.table import Column
from aocstore.sets.names import RowNumbers


def parse(table: TableReader) -> Context:
    """Read a table of values, and scale its columns."""
    options, lines, choice = table.options, table.lines, table.options.choice()
    table.check_distinct_columns("rename one of them, or use --no-header if the row has values")
    objects, cells = list[str](), list[str]()
    for name, row in table.body():
        objects.append(name_in(name))
        cells += row
    width = len(table.columns)
    label = (objects[-1] if table.has_names else cells[-width].strip()) if cells else ""
    sums = (ends_in_sum(cells[at::width], options.decimal) for at in range(width))
    if TOTAL.fullmatch(label) and any(sums):
        table.skipped("a row of sums", lines.pop(), label)
        del objects[-1], cells[-width:]
    rows = np.arange(len(objects))
    columns = [Column.of(name, rows, cells[at::width]) for at, name in enumerate(table.columns)]
    _check_not_joined(table, objects, cells, columns)
    del cells
    table.check_shape(bool(columns and columns[-1].values))
    if options.header is None and not options.stored_among(table.columns):
        _check_header(table, columns)
    origin = options.origin(table.grid.source)
    origin.check_names("attribute", NameList(table.columns, lambda _: table.line))
    spellings = set().union(*(column.values[:2] for column in columns))
    return context_of(origin, table.row_names(objects, spellings), columns, choice)


def _check_not_joined(
    table: TableReader, objects: list[str], cells: list[str], columns: Sequence[Column]
) -> None:
    """Refuse a second header. Any text is a value, so nothing else would notice it."""
    if not columns or columns[-1].name not in columns[-1].values:
        return
    # Without names, a row may equal the header by chance, or by ticking every box of a survey.
    if not table.has_names and not any(map(_has_other_words, columns[1:])):
        return
    header, width = [table.corner] * table.has_names + table.columns, len(columns)
    for at, name in enumerate(objects):
        first, *rest = [name] * table.has_names + cells[at * width : (at + 1) * width]
        # A file's byte-order mark has kept the quotes after it from being read as such.
        if [first.strip().strip('\ufeff"'), *map(str.strip, rest)] == header:
            cause = f"the row repeats the header of line {table.line}"
            raise table.grid.error(table.lines[at], cause)


def _has_other_words(column: Column) -> bool:
    return len(column.values) > 1 and not looks_numeric(column.name)


def _check_header(table: TableReader, columns: Sequence[Column]) -> None:
    """Refuse a first row in which most cells could be values of their columns."""

    def is_value(column: Column) -> bool:
        # A survey's column has its own name as its only value, for those who ticked it.
        recurs = len(column.values) > 1 and column.name in column.values
        return recurs or (looks_numeric(column.name) and not column.name.isdigit())

    are_numbered = table.columns == RowNumbers.below(len(columns))
    if 2 * sum(map(is_value, columns)) > len(columns) and not are_numbered:
        raise table.grid.error(
            table.line, f"the first row looks like values, not names; {HEADER_HINT}"
        )


def context_of(
    origin: Origin, rows: NameList, columns: Sequence[Column], choice: Choice
) -> Context:
    """Scale a table from a file. Rows that are merged have the values of them all."""
    objects, places = distinct(origin, "object", rows)
    if places is not None:
        columns = [column.merged(places) for column in columns]

    def place(row: int) -> str:
        return origin.place(rows.line_of(rows.names.index(objects[row])))

    return scaled_context(objects, columns, choice, origin.name, place)
