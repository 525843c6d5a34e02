"""Pair lists: an object and one of its attributes on each line."""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import count

import numpy as np

from aocstore.context import Context
from aocstore.errors import InputError
from aocstore.formats.assembly import NameList, assemble
from aocstore.formats.rendering import spelled_rows
from aocstore.formats.tables.cell_names import cells_of, name_in
from aocstore.formats.tables.footers import Rows
from aocstore.formats.tables.reader import HEADER_HINT, TableReader
from aocstore.interop.name_blocks import NameBlock, joined_pairs
from aocstore.support.validation import quoted

_HEADER = ["object", "attribute"]


def parse(table: TableReader) -> Context:
    """Read a list of pairs. Its header may put the attributes in the first column."""
    is_reversed = not table.is_empty and _checked_header(table) == _HEADER[::-1]
    firsts, seconds = list[NameBlock](), list[NameBlock]()
    for section in table.sections():
        first, second = section if isinstance(section, tuple) else _columns(table, section)
        firsts.append(first)
        seconds.append(second)
    columns = (seconds, firsts) if is_reversed else (firsts, seconds)
    objects, attributes, crosses = joined_pairs(*columns)
    objects, attributes = _names(objects), _names(attributes)
    context = assemble(table.grid.source, table.options, objects, attributes, crosses, declared=())
    # A second file's byte-order mark stays in its first cell.
    for corner in (table.corner, f"\ufeff{table.corner}") if table.corner else ():
        owner, name = (corner, *table.columns)[:: -1 if is_reversed else 1]
        if _has_pair(context, owner, name):
            cause = "the header comes again further down, as in files that were joined; remove it"
            raise table.grid.error(table.line, f"{cause} there")
    return context


def _has_pair(context: Context, owner: str, attribute: str) -> bool:
    is_possible = attribute in context.attributes and owner in context.objects
    return is_possible and attribute in context.intent([owner])


def _columns(table: TableReader, rows: Rows) -> tuple[NameBlock, NameBlock]:
    """Number the distinct cells of both columns as they first occur."""
    firsts, seconds = (defaultdict[str, int](count().__next__) for _ in _HEADER)
    first_numbers, second_numbers = array("i"), array("i")
    for first, [second] in table.body(rows):
        first_numbers.append(firsts[first])
        second_numbers.append(seconds[second])
    lines = np.array(table.lines)
    del table.lines[:]
    return (
        NameBlock(list(firsts), np.asarray(first_numbers), None, lines),
        NameBlock(list(seconds), np.asarray(second_numbers), None, lines),
    )


def _names(cells: NameList) -> NameList:
    """Turn distinct cells into names. Only blanks and apostrophes can make those differ."""
    if list(map(str.strip, cells.names)) == cells.names and "'" not in "".join(cells.names):
        return cells
    return cells._replace(names=list(map(name_in, cells.names)), are_distinct=False)


def _checked_header(table: TableReader) -> list[str]:
    if len(table.columns) != 1:
        width = len(table.columns) + 1
        raise table.grid.error(table.line, f"a list of pairs has 2 columns, but this has {width}")
    header = [name.lower().removesuffix("s") for name in (table.corner, *table.columns)]
    if table.options.header is None and header not in (_HEADER, _HEADER[::-1]):
        cause = f"{quoted(table.corner)} and {quoted(table.columns[0])} may be a header or a pair"
        raise table.grid.error(table.line, f"{cause}; {HEADER_HINT}")
    return header


def lines(context: Context, separator: str) -> Iterator[str]:
    """Write a header, and then the pairs object by object."""
    used = np.bincount(context._rows.items, minlength=len(context.attributes))
    for kind, side, sizes in (
        ("object", context.objects, context._rows.sizes()),
        ("attribute", context.attributes, used),
    ):
        if not sizes.all():
            raise InputError(
                f"a list of pairs cannot hold the {kind} {quoted(side[sizes.argmin()])}, "
                "which is in no pair; write a cross table"
            )
    rows = spelled_rows(context._rows, cells_of(context.attributes, "attribute"))
    # A pair must not read as the header again.
    yield f"object{'s' * _has_pair(context, *_HEADER)}{separator}attribute\n"
    for name, row in zip(cells_of(context.objects, "object"), rows, strict=True):
        start = name + separator
        yield start + f"\n{start}".join(row) + "\n"
