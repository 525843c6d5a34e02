"""Make a context from a table of values."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from aocstore.context import Context
from aocstore.errors import InputError
from aocstore.interop.pandas_frames import counts_rows
from aocstore.scales.cells import ListText, text_of
from aocstore.scales.choice import Choice
from aocstore.scales.scale import Kind
from aocstore.scales.scales import Scales
from aocstore.scales.table import (
    Column,
    Place,
    Table,
    cells_of,
    columns_of,
    entered,
    report_lookalikes,
    row_place,
    scaled,
)
from aocstore.sets.names import RowNumbers
from aocstore.support import validation
from aocstore.support.gc_pause import no_collections


@no_collections()
def scale(
    table: Any,
    scale: Kind | None = None,
    *,
    columns: Mapping[str, Kind] | None = None,
    orders: Mapping[str, Iterable[object]] | None = None,
    cuts: Mapping[str, Iterable[object]] | None = None,
    missing: Iterable[object] | None = None,
    decimal: str | None = None,
    scales: Scales | None = None,
) -> Context:
    """Make a context from a pandas data frame, or a mapping of objects to {column: value}.

    A scale turns a column's values into attributes. It is "nominal", "ordinal", "at-least",
    "interordinal", "list", "cross" or "skip". `columns` maps columns to their scales, and the rest
    get `scale`. Where neither is given, a column is nominal until a store that knows it loads the
    context; `scales=store.scales` applies the store's scales at once.

    `orders` lists a column's values from the lowest up, if they are not numbers or dates. `cuts`
    fixes a column's thresholds. `missing` lists the values that count as empty, and so give no
    attribute. `decimal` is the decimal mark of numbers given as text. All attributes are declared.

    >>> birds = {"owl": {"diet": "mice", "eggs": 4}, "hen": {"diet": "seeds", "eggs": 12}}
    >>> scale(birds, columns={"eggs": "ordinal"}).attributes
    ('diet=mice', 'diet=seeds', 'eggs<=4', 'eggs<=12')
    """
    choice = Choice(scale, columns or {}, orders or {}, cuts or {}, missing, decimal, scales)
    if isinstance(table, Mapping):
        labels = list(table)
        cells = columns_of(cells_of(name, row) for name, row in table.items())
    elif hasattr(table, "columns") and hasattr(table, "index"):
        labels = list(table.index)
        cells = [
            Column.of(text_of(name), range(len(labels)), _texts(series.array))
            for name, series in table.items()
        ]
        choice = replace(choice, orders=_category_orders(table) | dict(choice.orders))
    else:
        cause = f"expected a pandas data frame or a mapping of rows, not {type(table).__name__}"
        raise InputError(cause + "; convert it with to_pandas()" * hasattr(table, "to_pandas"))
    objects = validation.distinct([str(text_of(label)) for label in labels], "object")
    validation.distinct([column.name for column in cells], "attribute")
    lists = [column.name for column in cells if ListText in map(type, column.values)]
    choice = replace(choice, lists=lists)
    if not isinstance(table, Mapping) and counts_rows(table.index):
        objects = RowNumbers(objects)
    return scaled_context(objects, cells, choice, "the table", row_place(objects))


def scaled_context(
    objects: Sequence[str], columns: Sequence[Column], choice: Choice, source: str, place: Place
) -> Context:
    """Scale the columns of a table. The context keeps the values, for a store."""
    names = [column.name for column in columns]
    choice.check_columns(names, source)
    is_export = _is_export(names, choice)
    scales = (Choice("cross") if is_export else choice).resolve(names)
    for column in columns:
        if scales[column.name].kind == "nominal" and not scales[column.name].order:
            report_lookalikes(column.name, column.values)
    attributes, rows = scaled(entered(columns, scales, place), scales, len(objects), place)
    context = Context._from_rows(objects, attributes, rows, attributes)
    context._table = None if is_export else Table(choice, scales, partial(list, columns))
    return context


def _is_export(columns: Sequence[str], choice: Choice) -> bool:
    """Tell whether a table's columns are the attributes of a store, and not its columns of values.

    A column of crosses has the same name in both.
    """
    stored = choice.scales
    if not stored or any([choice.scale, choice.columns, choice.orders, choice.cuts]):
        return False
    kinds = {stored[column].kind for column in columns if column in stored}
    return kinds <= {"cross"} and any(stored.term_of(c) for c in columns if c not in stored)


def _texts(values: Any) -> list[str]:
    if not hasattr(values, "categories"):
        return list(map(text_of, values))
    # With a gap among them, pandas would hand out the interval (0, 5] as (0.0, 5.0].
    texts = [*map(text_of, values.categories), ""]
    return [texts[code] for code in values.codes.tolist()]


def _category_orders(frame: Any) -> dict[str, Iterable[object]]:
    return {
        text_of(name): list(kind.categories)
        for name, kind in frame.dtypes.items()
        if getattr(kind, "ordered", False)
    }
