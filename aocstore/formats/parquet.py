"""Parquet: a list of attributes for each object, pairs, a cross table or a table of values."""

import logging
import re
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from aocstore.context import Context
from aocstore.errors import InputError, TooLargeError
from aocstore.formats.io.decoding import STANDARD_INPUT, InputFile, check_size
from aocstore.formats.read_options import ReadOptions, unused
from aocstore.formats.tables import valued
from aocstore.formats.tables.reader import NO_NAMES_HINT
from aocstore.interop import arrow_reading
from aocstore.interop.arrow_columns import (
    Layout,
    NameColumn,
    is_list,
    layout_of,
    noted_index,
    plain,
    with_numbers,
)
from aocstore.interop.arrow_writing import to_batches
from aocstore.interop.name_blocks import as_numpy
from aocstore.interop.name_lists import NameList, Origin
from aocstore.interop.parts import ContextParts
from aocstore.scales.cells import text_of
from aocstore.scales.table import Column
from aocstore.support import limits, progress
from aocstore.support.validation import quoted

# A `buffer_size` would save reading a row group whole, but grows to what a damaged page claims.
_READING = {"pre_buffer": False, "page_checksum_verification": True}
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ParquetFormat:
    """Parquet that is written as lists or as pairs. It stands in for a format's module."""

    layout: str

    def parse(self, source: InputFile, options: ReadOptions) -> Context:
        """Read a file, or a folder of files with the same columns."""
        origin = options.origin(source.name, has_lines=False)
        with _opened(source) as parts:
            has_pairs = "pairs" in (self.layout, options.layout)
            names = parts.schema.names
            has_values = options.has_values(names)
            if options.object_names is None and names and options.stored_among(names) == {*names}:
                options = replace(options, object_names=False)
            layout = layout_of(
                parts.schema,
                origin,
                options.object_column,
                options.attribute_column,
                "pairs" if has_pairs else "values" if has_values else None,
                has_names=options.object_names is not False,
            )
            if layout.attributes is None:
                return _whole_table(parts, layout, origin, options)
            what = f"a table with attributes in the column {quoted(layout.attributes)}"
            options.check_unscaled(source.name, what)
            is_listed = is_list(parts.schema.field(layout.attributes).type)
            if options.duplicates == "merge" and not is_listed:
                raise unused(source.name, "a list of pairs", "duplicates", "leave it out")
            size = arrow_reading.block_rows(parts.schema, layout)
            with closing(parts.batches(layout.columns, size, limits.PARQUET_VALUES)) as batches:
                read, data = arrow_reading.listed_crosses(parts.schema, batches, layout, origin)
            return Context._from_rows(*read, data)

    def column_names(self, source: InputFile) -> list[str]:
        """Name the columns without reading them."""
        with _opened(source) as parts:
            return list(parts.schema.names)

    def write(self, context: Context, file: IO[bytes]) -> None:
        """Write a context, with all its data and declared attributes."""
        parts = ContextParts(context.objects, context.attributes, context._rows, context.declared)
        batches = to_batches(parts, context.data, self.layout)
        with parquet.ParquetWriter(
            file, batches.schema, compression="zstd", write_page_checksum=True
        ) as writer:
            for batch in batches:
                writer.write_batch(batch)


LISTS, PAIRS = ParquetFormat("lists"), ParquetFormat("pairs")


class _Parts:
    """The files of one table. Only one is open at a time."""

    def __init__(self, name: str, files: dict[str, Path | IO[bytes]], folder: Path) -> None:
        self._name, self._files = name, files
        self._partitions: dict[str, dict[str, Any]] = {}
        self._indexes: dict[str, tuple[str, range]] = {}
        self._footers, schemas = [], {}
        for label, file in files.items():
            with _refusing_damage(label), parquet.ParquetFile(file) as part:
                self._footers.append(part.metadata)
                schema = part.schema_arrow
                if (index := noted_index(schema)) and len(index[1]) == part.metadata.num_rows:
                    self._indexes[label] = index
                    schema = schema.append(pa.field(index[0], pa.int64()))
            named = _partition(file.relative_to(folder)) if isinstance(file, Path) else {}
            self._partitions[label] = {key: named[key] for key in named if key not in schema.names}
            for key in self._partitions[label]:
                schema = schema.append(pa.field(key, pa.string()))
            schemas[label] = schema
        (first, self.schema), *others = schemas.items()
        for label, schema in others:
            if _outline(schema) != _outline(self.schema):
                raise InputError(f"{label} has other columns than {first}")

    def batches(self, columns: list[str], size: int, most_values: int) -> Generator[Any]:
        """Yield these columns, `size` rows at a time, unless they have too many values."""
        # pyarrow ends the process if it is asked about a damaged column chunk, so the values in
        # lists are counted only as they come.
        groups = [
            footer.row_group(at) for footer in self._footers for at in range(footer.num_row_groups)
        ]
        if any(group.num_rows < 0 for group in groups):
            raise InputError(f"{self._name}: the file is damaged: a count of rows is negative")
        unpacked = sum(group.total_byte_size for group in groups)
        check_size(self._name, unpacked, limits.STREAMED_FILE_SIZE)
        done, total = 0, sum(group.num_rows for group in groups)
        values = total * sum(not is_list(self.schema.field(name).type) for name in columns)
        self._check_count(max(values, total), most_values)
        for label, file in self._files.items():
            with _refusing_damage(label), parquet.ParquetFile(file, **_READING) as part:
                partition = self._partitions[label]
                index, numbers = self._indexes.get(label, (None, range(0)))
                stored = [name for name in columns if name not in partition and name != index]
                for batch in part.iter_batches(size, columns=stored, use_threads=False):
                    for name, value in partition.items():
                        batch = batch.append_column(name, pa.repeat(value, len(batch)))
                    if index is not None:
                        batch = with_numbers(batch, index, numbers[: len(batch)])
                        numbers = numbers[len(batch) :]
                    batch = batch.select(columns)
                    values += sum(len(some.values) for some in batch.columns if is_list(some.type))
                    self._check_count(values, most_values)
                    yield batch
                    done += len(batch)
                    if total > size:
                        progress.report(_log, f"Reading {self._name}", done, total)

    def _check_count(self, values: int, limit: int) -> None:
        if values > limit:
            raise TooLargeError(f"{self._name} has more values than the limit of {limit:,}")


def _partition(path: Path) -> dict[str, Any]:
    """Return the values that a partitioned table keeps in names of folders such as `year=2024`."""
    pairs = (name.split("=", 1) for name in path.parent.parts if "=" in name)
    return {
        unquote(key): pa.scalar(None if value == _NULL_PARTITION else unquote(value), pa.string())
        for key, value in pairs
    }


def _outline(schema: Any) -> dict[str, bool]:
    return {field.name: is_list(field.type) for field in schema}


@contextmanager
def _opened(source: InputFile) -> Iterator[_Parts]:
    folder = Path(source.path)
    with _refusing_damage(source.name):
        if source.path == STANDARD_INPUT or not folder.is_dir():
            with source.unpacked(limits.STREAMED_FILE_SIZE, has_lines=False) as file:
                yield _Parts(source.name, {source.name: file}, folder)
            return
        # Spark and others keep their notes and unfinished parts under names that start so.
        paths = [
            path
            for path in sorted(folder.rglob("*.parquet"), key=_natural_order)
            if path.is_file()
            and not any(name.startswith((".", "_")) for name in path.relative_to(folder).parts)
        ]
        if not paths:
            raise InputError(f"{source.name}: the folder has no .parquet files")
        yield _Parts(source.name, {str(path): path for path in paths}, folder)


def _natural_order(path: Path) -> list[str | int]:
    """Put part.2 before part.10."""
    pieces = re.split("([0-9]+)", path.as_posix())
    return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)]


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except InputError, MemoryError:
        raise
    except (pa.ArrowException, OSError, OverflowError, ValueError) as error:
        cause = arrow_reading.first_line(error)
        raise InputError(f"{name}: the file cannot be read as Parquet: {cause}") from None


def _whole_table(parts: _Parts, layout: Layout, origin: Origin, options: ReadOptions) -> Context:
    """Read a cross table, or scale a table of values."""
    kinds = {name: parts.schema.field(name).type for name in layout.others}
    origin.check_names("attribute", NameList(layout.others, lambda _: 1))
    has_values = options.has_values(kinds)
    if not has_values:
        options.check_unscaled(origin.name, "a cross table")
    has_booleans = not has_values and all(map(pa.types.is_boolean, kinds.values()))
    limit = limits.PARQUET_VALUES if has_booleans else limits.SCALED_INCIDENCES
    batches = parts.batches(layout.columns, 2**17, limit)
    tables = [pa.Table.from_batches([batch]) for batch in batches]
    tables = tables or [parts.schema.empty_table()]
    table = pa.concat_tables(tables, promote_options="permissive")
    if has_booleans:
        return Context._from_rows(*arrow_reading.cross_table(table, layout, origin))
    objects = arrow_reading.row_names(table, layout, origin)
    objects = objects._replace(repeat_hint=f"{objects.repeat_hint}; {NO_NAMES_HINT}")
    orders = {
        name: table[name].combine_chunks().dictionary.to_pylist()
        for name, kind in kinds.items()
        if getattr(kind, "ordered", False) and len(table)
    }
    choice = replace(options.choice(), orders=orders | dict(options.orders))
    scales, rows = choice.resolve(kinds), np.arange(len(table))
    columns = [
        Column.of(name, rows[:0], [])
        if scales[name].kind == "skip"
        else Column.of(name, rows, _cells(table[name], name, origin))
        for name in kinds
    ]
    try:
        context = valued.context_of(origin, objects, columns, choice)
    except InputError as error:
        if has_values or len(columns) != 1:
            raise
        hint = "for object-attribute pairs, use --layout pairs (layout= in Python)"
        raise InputError(f"{error}; {hint}") from None
    if not has_values:  # It is a cross table that spells its crosses out.
        context._table = None
    return context


def _cells(column: Any, name: str, origin: Origin) -> list[str]:
    """Spell a column's values as a table would show them, each distinct one only once."""
    cells: list[str] = []
    for chunk in map(plain, column.chunks):
        if is_list(chunk.type) and not pa.types.is_nested(chunk.type.value_type):
            cells += map(text_of, chunk.to_pylist())
            continue
        if pa.types.is_nested(chunk.type) or isinstance(chunk.type, pa.BaseExtensionType):
            raise InputError(
                f"{origin.name}: the column {quoted(name)} has the type {quoted(str(chunk.type))}, "
                "which no scale takes; leave it out with --column COLUMN=skip (columns= in Python)"
            )
        if pa.types.is_binary(chunk.type) or pa.types.is_large_binary(chunk.type):
            chunk = NameColumn(origin, name).text(chunk)
        encoded = chunk.dictionary_encode(null_encoding="encode")
        values = encoded.dictionary
        if values.type == pa.float32():  # As a 64-bit float, 0.1 would be 0.10000000149011612.
            values = values.cast(pa.string()).cast(pa.float64())
        spelled = np.fromiter(map(text_of, values.to_pylist()), object, len(values))
        cells += spelled[as_numpy(encoded.indices)].tolist()
    return cells
