"""JSON Lines: one `{"object": name, "attributes": [names], "data": optional}` a line.

A line `{"declared": [names]}` declares attributes.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import orjson

from aocstore.context import Context
from aocstore.errors import InputError
from aocstore.formats import rendering
from aocstore.formats.assembly import Mentions, NameList, assemble
from aocstore.formats.io.blocks import Block, utf8_file
from aocstore.formats.io.decoding import InputFile, Text
from aocstore.formats.json_records import Record, check_record
from aocstore.formats.read_options import ReadOptions
from aocstore.interop.name_blocks import (
    NameBlock,
    as_numpy,
    is_valid,
    joined_lists,
    line_finder,
    list_block,
)
from aocstore.interop.name_lists import Origin
from aocstore.support import limits
from aocstore.support.json_text import parse_json
from aocstore.support.validation import checked, encode_data, quoted

_DECLARED_ON_A_LINE = 1000  # Even this many of the longest names are within the limit of a line.


class _Names(NamedTuple):
    """What pyarrow has read of a block."""

    objects: Any
    attributes: NameBlock
    unfinished: list[tuple[int, str]]
    """The lines that have more than these names, such as data, each with its number."""


def parse(source: InputFile, options: ReadOptions) -> Context:
    """Read a JSON Lines file."""
    origin = options.origin(source.name)
    records = _Records(origin)
    with utf8_file(source, limits.STREAMED_FILE_SIZE) as file:
        for block, names in file.in_bulk(_names_in, map(Block.with_line_feeds, file.blocks())):
            if names is None:
                records.add_lines(Text(source.name, block.lines(), block.first).filled_lines())
            else:
                records.add_names(names)
    objects, used, rows = joined_lists(origin, records.objects_before(None), records.rows)
    if origin.vet:
        declared = NameList(records.declared, records.declared_lines.__getitem__)
        origin.vet(origin, "attribute", declared)
    return assemble(source.name, options, objects, used, rows, records.declared, records.data)


class _Records:
    """What the lines of a file have said so far."""

    def __init__(self, origin: Origin) -> None:
        self._origin, self._objects = origin, list[str]()
        self.rows: list[NameBlock] = []
        self.declared: list[str] = []
        self.declared_lines: list[int] = []
        self.data: dict[str, Any] = {}

    def add_lines(self, lines: Iterable[tuple[int, str]]) -> None:
        """Read lines one by one. This decides what is valid, and words every error."""
        rows = Mentions()
        try:
            for number, line in lines:
                record = _plain_row(line) or _any_record(line)
                if "object" in record:
                    self._objects.append(record["object"])
                    rows.add_row(number, record["attributes"])
                if "data" in record or "declared" in record:
                    self._add_rest(number, record)
        except InputError as error:
            self.rows.append(rows.block())
            raise self._refusal(number, error) from None
        self.rows.append(rows.block())

    def add_names(self, names: _Names) -> None:
        """Take the names of a block, and read the lines that have more."""
        self._objects += names.objects.to_pylist()
        self.rows.append(names.attributes)
        for number, line in names.unfinished:
            try:
                self._add_rest(number, _any_record(line))
            except InputError as error:
                raise self._refusal(number, error) from None

    def _add_rest(self, line: int, record: Record) -> None:
        if "declared" in record:
            self.declared += checked(record["declared"], "attribute")
            self.declared_lines += [line] * len(record["declared"])
        elif "data" in record:
            name, data = record["object"], record["data"]
            if self.data.setdefault(name, data) != data:
                raise _OtherDataError(
                    f"the object {quoted(name)} has other data on an earlier line"
                )

    def _refusal(self, line: int, error: InputError) -> InputError:
        """A repeated object goes first if it is on an earlier line, or if it causes the error."""
        end = line + isinstance(error, _OtherDataError)
        self._origin.check_repeats("object", self.objects_before(end))
        return self._origin.error(line, error)

    def objects_before(self, end: int | None) -> NameList:
        """Return the objects above a line, or all of them."""
        objects, line_of = self._objects, line_finder([block.lines for block in self.rows])
        if end is not None:
            objects = objects[: bisect_left(range(len(objects)), end, key=line_of)]
        return NameList(objects, line_of)


class _OtherDataError(InputError):
    """An object is given again, with other data."""


def _names_in(block: Block) -> _Names | None:
    """Let pyarrow read the names in a block. Return None if its lines must be read one by one.

    pyarrow also takes nulls for names, two records on a line, and one record on two lines. It is
    shown no other value, since it would round integers and refuse values of mixed types.
    """
    signs, bounds = np.frombuffer(block.content, np.uint8), block.line_starts()
    filled = np.flatnonzero(np.diff(bounds) > 1)
    starts, ends = bounds[filled], bounds[filled + 1] - 1
    # No record can go on from a line that ends in } to one that starts with {.
    if not len(filled) or (signs[starts] != ord("{")).any() or (signs[ends - 1] != ord("}")).any():
        return None
    if (table := _table_in(block.content)) is None or len(table) != len(filled):
        return None
    objects, lists = (column.chunk(0) for column in table.columns)
    if lists.values.null_count:
        return None
    # Any further key, a repeated one included, adds to the quotes of a line.
    quotes, needed = signs == ord('"'), 2 * np.diff(as_numpy(lists.offsets)) + 6
    lines, unfinished = filled + block.first, []
    if objects.null_count or lists.null_count or np.count_nonzero(quotes) != needed.sum():
        counts = np.diff(np.flatnonzero(quotes).searchsorted(np.r_[starts, len(signs)]))
        is_row = is_valid(objects) & is_valid(lists)  # The others declare attributes, or are wrong.
        spans = np.c_[lines, starts, ends][(counts != needed) | ~is_row].tolist()
        unfinished = [(line, block.content[start:end].decode()) for line, start, end in spans]
        table, lines = table.drop_null(), lines[is_row]
        objects, lists = (column.combine_chunks() for column in table.columns)
    return _Names(objects, list_block(lists, lines), unfinished)


def _table_in(content: bytes) -> Any:
    import pyarrow as pa
    from pyarrow import json

    schema = pa.schema({"object": pa.string(), "attributes": pa.list_(pa.string())})
    reading = json.ReadOptions(use_threads=False, block_size=len(content) + 1)
    parsing = json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")
    try:
        return json.read_json(pa.BufferReader(content), reading, parsing).combine_chunks()
    except pa.ArrowInvalid:
        return None


def _plain_row(line: str) -> Record | None:
    """Parse the usual line, which has only names, at orjson's speed. Return None for any other.

    orjson rounds big integers and accepts repeated keys, so it cannot be trusted with the rest.
    """
    try:
        record: Record = orjson.loads(line)
        name, attributes = record["object"], record["attributes"]
        "".join(attributes)  # This is the quickest check that all are text.
    except ValueError, TypeError, KeyError:
        return None
    # Any further key, a repeated one included, would add to the quotes.
    has_no_other_key = line.count('"') == 2 * len(attributes) + 6
    return record if has_no_other_key and type(name) is str and type(attributes) is list else None


def _any_record(line: str) -> Record:
    value = parse_json(line)
    if isinstance(value, dict) and value.keys() == {"declared"}:
        return value
    return check_record(value, ("object", "attributes"), ("data",))


def lines(context: Context) -> Iterator[str]:
    """Write the declared attributes, and then a line for each object."""
    spell = rendering.json_string
    declared = [spell(name) for name in context.attributes if name in context.declared]
    for start in range(0, len(declared), _DECLARED_ON_A_LINE):
        yield f'{{"declared": [{", ".join(declared[start : start + _DECLARED_ON_A_LINE])}]}}\n'
    rows = rendering.spelled_rows(context._rows, list(map(spell, context.attributes)))
    for name, row in zip(context.objects, rows, strict=True):
        line = f'{{"object": {spell(name)}, "attributes": [{", ".join(row)}]'
        if name in context.data:
            line += f', "data": {encode_data(context.data[name], name) or "null"}'
        yield rendering.checked_line(line + "}\n", name)
