"""Many-valued tables: a value in each cell, and a scale for each column."""

from collections.abc import Sequence

import numpy as np

from aocstore.analysis.scaling import scaled_context
from aocstore.context import Context
from aocstore.formats.tables.reader import TableReader
from aocstore.interop.name_lists import NameList, Origin, distinct
from aocstore.scales.choice import Choice
from aocstore.scales.table import Column


def parse(table: TableReader) -> Context:
    """Read a table of values, and scale its columns."""
    options, lines, choice = table.options, table.lines, table.options.choice()
    table.check_distinct_columns("rename one of them")
    objects, cells = list[str](), list[str]()
    for name, row in table.body():
        objects.append(table.grid.name_in(name))
        cells += row
        # Any text is a value, so nothing else would notice that two files have been joined.
        if objects[-1] == table.corner and row and list(map(str.strip, row)) == table.columns:
            raise table.grid.error(lines[-1], f"the row repeats the header of line {table.line}")
    rows, width = np.arange(len(objects)), len(table.columns)
    columns = [Column.of(name, rows, cells[at::width]) for at, name in enumerate(table.columns)]
    del cells
    table.check_shape(bool(columns and columns[-1].values))
    origin = options.origin(table.grid.source)
    origin.check_names("attribute", NameList(table.columns, lambda _: table.line))
    return context_of(origin, table.row_names(objects), columns, choice)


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
