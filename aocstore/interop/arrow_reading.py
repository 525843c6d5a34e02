"""Reads a context from an Arrow table or stream: as lists, as pairs or as a cross table."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import compute, types

from aocstore.errors import InputError
from aocstore.interop.arrow_columns import (
    COLUMN_HINT,
    Layout,
    NameColumn,
    is_list,
    layout_of,
    noted_index,
    plain,
    with_numbers,
)
from aocstore.interop.name_blocks import (
    THREADS,
    NameBlock,
    as_numpy,
    is_valid,
    joined_lists,
    joined_pairs,
    joined_rows,
    line_finder,
)
from aocstore.interop.name_lists import (
    MERGE_HINT,
    Crosses,
    NameList,
    Origin,
    numbered,
    related,
)
from aocstore.interop.numpy_arrays import find_crosses
from aocstore.interop.parts import ContextParts
from aocstore.sets.names import RowNumbers
from aocstore.sets.sparse import Family, Integers
from aocstore.support import validation
from aocstore.support.json_text import parse_json
from aocstore.support.prefetch import map_ahead
from aocstore.support.validation import quoted

LIST_ROWS, PAIR_ROWS = 2**17, 2**20
"""How many rows make a block."""

Reading = tuple[ContextParts, dict[str, Any]]
"""A context's parts, and the data of its objects."""


def from_arrow(table: Any, objects: str | None, attributes: str | None, duplicates: str) -> Reading:
    """Read anything that has `__arrow_c_stream__`."""
    validation.check_choice(duplicates, ("error", "merge"), "choice for duplicates")
    if not hasattr(table, "__arrow_c_stream__"):
        raise InputError(f"expected an Arrow table or stream, not {type(table).__name__}")
    origin = Origin("the table", merges=duplicates == "merge", has_lines=False)
    try:
        with _with_index(pa.RecordBatchReader.from_stream(table)) as batches:
            layout = layout_of(batches.schema, origin, objects, attributes)
            if layout.attributes is None:
                return cross_table(batches.read_all(), layout, origin), {}
            return listed_crosses(batches.schema, batches, layout, origin)
    except InputError, MemoryError:
        raise
    except (pa.ArrowException, OSError, OverflowError, ValueError) as error:
        raise InputError(f"the table cannot be read: {first_line(error)}") from None


def _with_index(batches: Any) -> Any:
    if not (index := noted_index(batches.schema)):
        return batches
    table = batches.read_all()
    # The note outlives a filter, and then says nothing about the rows.
    return (with_numbers(table, *index) if len(index[1]) == len(table) else table).to_reader()


def first_line(error: Exception) -> str:
    """Return the start of one of pyarrow's messages, which may run over several lines."""
    return str(error).strip().partition("\n")[0]


def block_rows(schema: Any, layout: Layout) -> int:
    """Return how many rows of this table make a block."""
    return LIST_ROWS if is_list(schema.field(layout.attributes).type) else PAIR_ROWS


class _Block(NamedTuple):
    objects: Any
    """An Arrow array beside lists, a `NameBlock` in pairs, and None if objects are numbered."""
    attributes: NameBlock
    declared: list[NameBlock]
    data: Any


def listed_crosses(schema: Any, batches: Iterable[Any], layout: Layout, origin: Origin) -> Reading:
    """Read a table with a list of attributes, or one attribute, in each row."""
    has_lists = is_list(schema.field(layout.attributes).type)
    names: list[str] = RowNumbers() if layout.objects is None else []
    owners, rows, declarations = list[NameBlock](), list[NameBlock](), []
    data: dict[str, Any] = {}
    slices = _slices(batches, block_rows(schema, layout))
    for block in map_ahead(partial(_block, layout, origin), slices, THREADS):
        rows.append(block.attributes)
        declarations += block.declared
        if not has_lists:
            owners.append(block.objects)
        elif block.objects is None:
            names += map(str, range(len(names), len(names) + len(block.attributes.lines)))
        else:
            names += block.objects.to_pylist()
        if block.data is not None:
            _add_data(data, block, names if has_lists else None, origin)
    declared = joined_rows(declarations)[0]
    origin.check_names("attribute", declared)
    crosses: Crosses | Family
    if has_lists:
        objects = NameList(names, line_finder([block.lines for block in rows]))
        objects, used, crosses = joined_lists(origin, objects, rows)
    else:
        objects, used, crosses = joined_pairs(owners, rows)
    return related(origin, objects, used, crosses, declared.names), data


def _slices(batches: Iterable[Any], size: int) -> Iterator[tuple[int, Any]]:
    """Yield batches of at most `size` rows, each with the number of its first row."""
    first = 1
    for batch in batches:
        for start in range(0, len(batch), size):
            yield first + start, batch.slice(start, size)
        first += len(batch)


def _block(layout: Layout, origin: Origin, numbered_batch: tuple[int, Any]) -> _Block:
    first, batch = numbered_batch
    assert layout.attributes is not None
    columns = {name: plain(batch[name]) for name in layout.columns}
    lines: range | Integers = range(first, first + len(batch))
    declared, objects = [], None
    if "declared" in layout.others:
        declared = [NameColumn(origin, "declared").block(names := columns.pop("declared"), lines)]
        if layout.objects is not None and columns[layout.objects].null_count:
            is_row = names.is_null()  # A row that does nothing but declare needs no object.
            for values in columns.values():
                is_row = compute.or_(is_row, values.is_valid())
            lines = np.flatnonzero(as_numpy(is_row.cast("uint8"))) + first
            columns = {name: _filtered(values, is_row) for name, values in columns.items()}
    attributes = columns[layout.attributes]
    if layout.objects is not None:
        column, objects = NameColumn(origin, layout.objects), columns[layout.objects]
        column.check_filled(objects, lines)
        has_lists = is_list(attributes.type) or is_list(objects.type)
        objects = column.text(objects) if has_lists else column.block(objects, lines)
    data = columns["data"] if "data" in layout.others else None
    return _Block(
        objects, NameColumn(origin, layout.attributes).block(attributes, lines), declared, data
    )


def _filtered(values: Any, is_kept: Any) -> Any:
    """pyarrow cannot filter the lists of string views that Polars makes."""
    if is_list(values.type) and types.is_string_view(values.type.value_type):
        values = values.cast(pa.large_list(pa.large_string()))
    return values.filter(is_kept)


def _add_data(data: dict[str, Any], block: _Block, names: list[str] | None, origin: Origin) -> None:
    """Keep the data in a block. `names` ends with its objects, unless the block has pairs."""
    rows, kind = np.flatnonzero(is_valid(block.data)), block.data.type
    if names is None:
        names, places = block.objects.names.to_pylist(), block.objects.numbers[rows]
    else:
        places = rows + len(names) - len(block.data)
    is_json = types.is_string(kind) or types.is_large_string(kind)
    block.data.validate(full=True)
    values = block.data.to_pylist()
    for row, place in zip(rows.tolist(), places.tolist(), strict=True):
        name = names[place]
        try:
            value = parse_json(values[row]) if is_json else values[row]
            validation.encode_data(value, name)
            if data.setdefault(name, value) != value:
                raise InputError(f"the object {quoted(name)} has other data in an earlier row")
        except InputError as error:
            raise origin.error(block.attributes.lines[row], f"column 'data': {error}") from None


def row_names(table: Any, layout: Layout, origin: Origin) -> NameList:
    """Return the objects of a table that has one in each row."""
    if layout.objects is None:
        return numbered(len(table))
    column, names = NameColumn(origin, layout.objects), list[str]()
    for chunk in map(plain, table[layout.objects].chunks):
        column.check_filled(chunk, range(len(names) + 1, len(names) + 1 + len(chunk)))
        names += column.text(chunk).to_pylist()
    return NameList(names, lambda row: row + 1, f"{MERGE_HINT}; or choose with {COLUMN_HINT}")


def cross_table(table: Any, layout: Layout, origin: Origin) -> ContextParts:
    """Read a table of booleans, or of 0 and 1, column by column. A null is no cross."""
    objects, extents = row_names(table, layout, origin), []
    for name in layout.others:
        values = plain(table[name].combine_chunks())
        rows = np.flatnonzero(is_valid(values))
        wrong = 0 if len(rows) else None
        if _has_numbers(values.type):
            numbers = values.drop_null().cast("float64", safe=False)
            crosses, wrong = find_crosses(as_numpy(numbers))
            rows = rows[crosses] if wrong is None else rows
        if wrong is not None:
            raise origin.error(
                rows[wrong] + 1,
                f"the column {quoted(name)} has {quoted(values[rows[wrong]].as_py())}, not a "
                "boolean, 0 or 1; for pairs, name attribute_column; for values, use aocstore.scale",
            )
        extents.append(rows.astype(np.int32))
    columns = Family.concatenated(Family(np.array([0, len(rows)]), rows) for rows in extents)
    attributes = NameList(layout.others, lambda _: 1)
    return related(origin, objects, attributes, (columns.items, columns.owners()))


def _has_numbers(kind: Any) -> bool:
    tests = types.is_boolean, types.is_integer, types.is_floating, types.is_decimal
    return any(test(kind) for test in tests)
