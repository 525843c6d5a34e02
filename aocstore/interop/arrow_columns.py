"""Finds the objects and attributes among the columns of an Arrow table, and reads them as names."""

import logging
from contextlib import suppress
from typing import Any, Literal, NamedTuple
from uuid import UUID

import numpy as np
import pyarrow as pa
from pyarrow import compute, types

from aocstore.errors import InputError
from aocstore.interop.name_blocks import (
    Lines,
    NameBlock,
    as_arrow,
    as_numpy,
    column_block,
    is_valid,
)
from aocstore.interop.name_lists import Origin
from aocstore.sets.sparse import offsets
from aocstore.support.validation import first_repeat, quoted

COLUMN_HINT = "--object-column and --attribute-column (object_column=, attribute_column= in Python)"

_log = logging.getLogger(__name__)


class Layout(NamedTuple):
    """The part that each column of a table plays."""

    objects: str | None
    """If there is no such column, the objects are numbered."""
    attributes: str | None
    """This has a list of names, or a name, in each row. Without it, the table is a cross table."""
    others: list[str]
    """These are `data` and `declared`, or else the columns of the cross table."""

    @property
    def columns(self) -> list[str]:
        """The columns that are read."""
        return [name for name in (self.objects, self.attributes) if name is not None] + self.others


def is_list(kind: Any) -> bool:
    """Tell whether a type is any of Arrow's lists."""
    lists = pa.ListType, pa.LargeListType, pa.FixedSizeListType
    return isinstance(kind, (*lists, pa.ListViewType, pa.LargeListViewType))


def layout_of(
    schema: Any,
    origin: Origin,
    objects: str | None = None,
    attributes: str | None = None,
    shape: Literal["pairs", "values"] | None = None,
    has_names: bool = True,
) -> Layout:
    """Complete what the user has said about a table, by the names and types of its columns."""
    _check_choice(schema, origin, objects, attributes)
    kinds, is_chosen = dict(zip(schema.names, schema.types, strict=True)), attributes is not None
    free = [name for name in _in_order(schema) if name not in (objects, attributes)]
    if objects is None and has_names:
        objects = _take(free, "object", kinds)
    has_crosses = shape == "pairs" or (shape is None and any(is_list(kinds[n]) for n in free))
    if attributes is None and (has_crosses or (shape is None and objects is not None)):
        attributes = _take(free, "attribute", kinds)
    if attributes is None and not has_crosses:
        # Booleans name nothing, so a table that starts with them has numbered objects.
        if objects is None and has_names and free and kinds[free[0]] != pa.bool_():
            objects = free.pop(0)
        return Layout(objects, None, free)

    others = [name for name in free if name in ("data", "declared")]
    free = [name for name in free if name not in others]
    lists = [name for name in free if is_list(kinds[name])]
    if attributes is None and len(lists) == 1:
        attributes = free.pop(free.index(lists[0]))
    elif attributes is None and len(free) == 1 + (objects is None):
        attributes = free.pop()
    if objects is None and has_names and len(free) == 1:
        objects = free.pop()
    is_numbered = attributes is not None and is_list(kinds[attributes]) and not (has_names and free)
    if attributes is None or (objects is None and not is_numbered):
        raise InputError(f"{origin.name}: choose among {quoted(schema.names)} with {COLUMN_HINT}")
    if free and not is_chosen:
        _log.warning("%s: the columns %s are not read", origin.name, quoted(free))
    return Layout(objects, attributes, others)


def _check_choice(schema: Any, origin: Origin, objects: str | None, attributes: str | None) -> None:
    names = schema.names
    if repeat := first_repeat(names):
        raise InputError(f"{origin.name}: two columns are named {quoted(names[repeat[0]])}")
    for name in objects, attributes:
        if name is not None and name not in names:
            raise InputError(f"{origin.name} has no column {quoted(name)}; it has {quoted(names)}")
    if objects is not None and objects == attributes:
        raise InputError(f"the column {quoted(objects)} cannot hold both objects and attributes")


def _take(names: list[str], word: str, kinds: dict[str, Any]) -> str | None:
    """Remove and return the name that is this word, in any letter case or in the plural."""
    for at, name in enumerate(names):
        if name.lower().removesuffix("s") == word and kinds[name] != pa.bool_():
            return names.pop(at)
    return None


def _pandas_notes(schema: Any) -> Any:
    with suppress(ValueError, RecursionError):
        return schema.pandas_metadata


def _in_order(schema: Any) -> list[str]:
    """Put the index of a pandas frame first. Drop one that has only the numbers of the rows."""
    names, index = schema.names, []
    match _pandas_notes(schema):
        case {"index_columns": [{"name": name}]} if name in names:
            index = [name]
        case {"index_columns": [*noted]}:
            index = [name for name in noted if name in names]
    rest = [name for name in names if name not in index]
    is_unnamed = index == ["__index_level_0__"] and types.is_integer(schema.field(index[0]).type)
    if is_unnamed and rest and schema.field(rest[0]).type != pa.bool_():
        return rest
    return index + rest


def noted_index(schema: Any) -> tuple[str, range] | None:
    """Return a frame's named index of evenly spaced numbers, which pandas saves as a mere note."""
    match _pandas_notes(schema):
        case {
            "index_columns": [
                {"name": str(name), "start": int(start), "stop": int(stop), "step": int(step)}
            ]
        } if name not in schema.names:
            return name, range(start, stop, step)
    return None


def with_numbers(table: Any, name: str, numbers: range) -> Any:
    """Add a column of numbers to a table or a batch."""
    return table.append_column(name, pa.array(numbers, pa.int64()))


def plain(values: Any) -> Any:
    """Undo the encodings of an array that not all of pyarrow's functions take."""
    if types.is_dictionary(values.type):
        return plain(values.dictionary).take(values.indices)
    if types.is_run_end_encoded(values.type):
        return plain(compute.run_end_decode(values))
    if types.is_string_view(values.type) or types.is_null(values.type):
        return values.cast(pa.large_string())
    if types.is_binary_view(values.type):
        return values.cast(pa.large_binary())
    return values.storage if isinstance(values.type, pa.JsonType) else values


class NameColumn(NamedTuple):
    """A column that holds names, or lists of them."""

    origin: Origin
    name: str

    def text(self, values: Any) -> Any:
        """Spell values as names. A whole number becomes its digits."""
        kind = values.type
        if kind == pa.uuid():
            return as_arrow([str(UUID(bytes=value)) for value in values.storage.to_pylist()])
        try:
            if not types.is_boolean(kind):
                # pandas turns whole numbers into floats as soon as one is missing.
                whole = values.cast(pa.int64()) if types.is_floating(kind) else values
                text = whole.cast(pa.large_string())
                text.validate(full=True)
                return text
        except pa.ArrowInvalid, pa.ArrowNotImplementedError:
            pass
        raise InputError(
            f"{self.origin.name}: the column {quoted(self.name)} has values of the type "
            f"{quoted(str(kind))} that are not names; a name is UTF-8 text or a whole number"
        )

    def check_filled(self, values: Any, lines: Lines) -> None:
        """Refuse a null."""
        if values.null_count:
            row = lines[is_valid(values).argmin()]
            raise self.origin.error(row, f"the column {quoted(self.name)} has a null for a name")

    def block(self, values: Any, lines: Lines) -> NameBlock:
        """Number the names in some rows. A row that is null has none."""
        starts = None
        if is_list(values.type):
            sizes, filled = np.zeros(len(values), np.int64), is_valid(values)
            sizes[filled] = as_numpy(compute.list_value_length(values).drop_null())
            starts, values = offsets(sizes), plain(compute.list_flatten(values))
            if values.null_count:
                self.check_filled(values, np.repeat(lines, sizes))
        elif values.null_count:
            starts, values = offsets(is_valid(values).view(np.uint8)), values.drop_null()
        # Spelling only the distinct numbers saves most of the time.
        block = column_block(values if types.is_integer(values.type) else self.text(values), lines)
        return block._replace(names=self.text(block.names), starts=starts)
