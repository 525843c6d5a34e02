"""Cross tables: a row for each object, a column for each attribute, and yes or no in each cell."""

from array import array
from collections.abc import Iterator
from itertools import compress

import numpy as np

from aocstore.context import Context
from aocstore.errors import InputError
from aocstore.formats.assembly import MERGE_HINT, NameList, assemble
from aocstore.formats.tables.cell_names import cells_of, name_in
from aocstore.formats.tables.footers import TOTAL
from aocstore.formats.tables.reader import HEADER_HINT, NO_NAMES_HINT, TableReader
from aocstore.scales.cells import mark
from aocstore.scales.scale import is_gap
from aocstore.sets.names import RowNumbers
from aocstore.support.validation import quoted


def parse(table: TableReader) -> Context:
    """Read a cross table."""
    objects, marks = list[str](), dict[str, bool]()
    starts, columns = [0], array("i")
    last_column_is_used, positions = False, list(range(len(table.columns)))
    for name, cells in table.body():
        for cell in set(cells).difference(marks):
            if (meaning := mark(cell)) is None:
                raise _not_a_mark(table, name, cells)
            marks[cell] = meaning
        objects.append(name_in(name))
        columns.extend(compress(positions, map(marks.__getitem__, cells)))
        starts.append(len(columns))
        last_column_is_used = last_column_is_used or any(map(str.strip, cells[-1:]))
    table.check_shape(last_column_is_used)
    spellings = {cell.strip() for cell in marks}
    _check_margins(table, objects, spellings)
    if table.options.duplicates != "merge":
        table.check_distinct_columns(MERGE_HINT)
    rows = np.repeat(np.arange(len(objects)), np.diff(starts))
    if not table.has_names and not any(cell.strip() for cell in marks if not marks[cell]):
        # In a table that leaves "no" blank, a line of bare separators is an object with no
        # attributes. The objects below it get higher numbers.
        top = 0 if table.options.header is False else table.line
        blanks = [line for line in table.blank_lines if line > top]
        rows += np.searchsorted(blanks, np.asarray(table.lines)[rows])
        objects = list(map(str, range(len(objects) + len(blanks))))
    columns_named = RowNumbers(table.columns) if table.options.header is False else table.columns
    names = table.row_names(objects, spellings), NameList(columns_named, lambda _: table.line)
    return assemble(table.grid.source, table.options, *names, (rows, np.asarray(columns)))


def _not_a_mark(table: TableReader, name: str, cells: list[str]) -> InputError:
    column = list(map(mark, cells)).index(None)
    hint = "for a table of values, use --scale nominal (scale= in Python)"
    if is_gap(cells[column].strip()):
        hint = f"to read it as no, use --missing {cells[column].strip()} (missing= in Python)"
    elif TOTAL.fullmatch(name.strip()):
        hint = "remove the row if it sums up the others"
    elif len(table.columns) == 1:
        hint = f"for object-attribute pairs, use --layout pairs (layout= in Python); {hint}"
    cause = f"{table.place(column)} has {quoted(cells[column])}, which is neither yes nor no"
    return table.grid.error(table.lines[-1], f"{cause}; {hint}")


def _check_margins(table: TableReader, objects: list[str], spellings: set[str]) -> None:
    """Refuse a first row or a first column that could be crosses just as well as names."""
    if not table.corner or not table.columns:
        return

    def look_like_cells(margin: list[str]) -> bool:
        are_marks = all(mark(name) is not None for name in margin)
        return are_marks and (spellings <= {""} or any(name in spellings for name in margin))

    if table.options.header is None and look_like_cells(table.columns):
        raise table.grid.error(
            table.line, f"the first row looks like crosses, not names; {HEADER_HINT}"
        )
    if table.options.object_names is None and objects and look_like_cells(objects):
        raise table.grid.error(
            table.line,
            f"the column {quoted(table.corner)} looks like crosses; {NO_NAMES_HINT}, "
            "or else --object-names",
        )


def lines(context: Context, separator: str) -> Iterator[str]:
    """Write a cross table, with X for a cross."""
    objects = cells_of(context.objects, "object")
    attributes = cells_of(context.attributes, "attribute")
    # With no attributes, an empty corner cell would leave the header line empty.
    yield separator.join(["" if attributes else "object", *attributes]) + "\n"
    for position, name in enumerate(objects):
        cells = [name] + [""] * len(attributes)
        for column in context._rows.at(position).tolist():
            cells[column + 1] = "X"
        yield separator.join(cells) + "\n"
