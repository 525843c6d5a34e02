"""A table of values by columns, and the rows of attributes that its scales give."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import chain, count, filterfalse, groupby, pairwise, starmap
from operator import itemgetter
from typing import NamedTuple, Self

import numpy as np
import orjson

from aocstore.errors import InputError, TooLargeError
from aocstore.scales.cells import (
    CellError,
    ListText,
    NumberText,
    check_points,
    listed,
    spelled,
    text_of,
)
from aocstore.scales.choice import Choice
from aocstore.scales.lookalikes import first_alike, folded
from aocstore.scales.scale import Layout, Scaler
from aocstore.scales.scales import Scales
from aocstore.sets.sparse import Family, Indices, Integers, offsets, ranges
from aocstore.support import limits, validation
from aocstore.support.validation import quoted

Cells = list[tuple[str, str]]
"""The filled cells of one row, as (column, value). Merged rows can have a column twice."""
Place = Callable[[int], str]
"""Refers to a row in a message."""
Earlier = Callable[[Scaler], list[str]]
"""Gives the values that a store already has in a column."""

_NONE = np.empty(0, np.int32)

_log = logging.getLogger(__name__)


class Column(NamedTuple):
    """The filled cells of a column: `rows[i]` has the value `values[codes[i]]`."""

    name: str
    rows: Indices
    codes: Indices
    values: list[str]

    @classmethod
    def of(cls, name: str, rows: Sequence[int] | Integers, cells: Sequence[str]) -> Self:
        """Trim the cell in each of `rows`, and leave out the empty ones."""
        numbers: dict[str, int] = defaultdict(count().__next__)
        codes = np.fromiter(map(numbers.__getitem__, cells), np.int32, len(cells))
        trimmed = list(map(_trimmed, numbers))
        return cls(name, np.asarray(rows, np.int32), codes, list(numbers)).respelled(trimmed)

    def respelled(self, values: list[str]) -> Self:
        """Replace each of `self.values`. Equal ones merge, and an empty one goes."""
        numbers = dict(zip(filter(None, dict.fromkeys(values)), count()))
        codes = np.array([numbers.get(value, -1) for value in values], np.int32)[self.codes]
        return type(self)(self.name, self.rows[codes >= 0], codes[codes >= 0], list(numbers))

    def merged(self, places: Integers) -> Self:
        """Move each row to its place. Rows that meet there have each of their values once."""
        cells = Family.from_pairs(places[self.rows], self.codes, len(places))
        return self._replace(rows=cells.owners(), codes=cells.items)

    def counts(self) -> Counter[str]:
        counts = np.bincount(self.codes, minlength=len(self.values)).tolist()
        return Counter(dict(zip(self.values, counts, strict=True)))


class Table:
    """The values that a context's attributes came from, and what was said about their scales."""

    def __init__(
        self, choice: Choice, scales: Scales, columns: Callable[[], Sequence[Column]]
    ) -> None:
        self.choice, self.scales, self._read_columns = choice, scales, columns

    @cached_property
    def columns(self) -> Sequence[Column]:
        """Decoding a store's values waits until here, as few users of a context need them."""
        return self._read_columns()


def cells_of(name: object, row: object) -> Cells:
    """Write the values in a user's row as text."""
    if not isinstance(row, Mapping):
        raise InputError(
            f"the row of {quoted(name)} must map columns to values, not be {quoted(row)}"
        )
    try:
        cells = {str(text_of(column)): text_of(value) for column, value in row.items()}
    except InputError as error:
        raise InputError(f"the row of {quoted(name)}: {error}") from None
    if len(cells) < len(row):
        raise InputError(f"the row of {quoted(name)} has a column twice: {quoted(list(row))}")
    return list(cells.items())


def values_of(cells: Iterable[Sequence[str]]) -> dict[str, str]:
    """Undo `cells_of`. The values of merged rows come as a list in one cell."""
    groups = groupby(cells, itemgetter(0))
    by_column = {column: [cell for _, cell in group] for column, group in groups}
    return {name: some[0] if len(some) == 1 else listed(some) for name, some in by_column.items()}


def row_place(objects: Sequence[str]) -> Place:
    return lambda row: f"the row of {quoted(objects[row])}"


def columns_of(rows: Iterable[Iterable[Sequence[str]]], first: int = 0) -> list[Column]:
    """Turn the `Cells` of some rows, numbered from `first`, into columns."""
    columns: dict[str, tuple[list[int], list[str]]] = defaultdict(lambda: ([], []))
    for position, cells in enumerate(rows, first):
        for name, value in cells:
            positions, values = columns[name]
            positions.append(position)
            values.append(value)
    return [Column.of(name, *cells) for name, cells in columns.items()]


def to_json(cells: Cells) -> str | None:
    """Write the cells of a row as a store keeps them: by column, and None if there are none."""
    return orjson.dumps(sorted(cells)).decode() if cells else None


def rows_to_json(columns: Sequence[Column], height: int) -> list[str | None]:
    """Apply `to_json` to each row, writing each distinct cell only once."""
    texts: list[str] = []
    rows: list[Integers] = [_NONE]
    codes: list[Integers] = [_NONE]
    for column in sorted(columns, key=lambda column: column.name):
        order = sorted(range(len(column.values)), key=column.values.__getitem__)
        rows.append(column.rows)
        codes.append(len(texts) + np.argsort(order)[column.codes])
        texts += [orjson.dumps((column.name, column.values[at])).decode() for at in order]
    cells = Family.from_pairs(np.concatenate(rows), np.concatenate(codes), height)
    flat = np.array(texts, object)[cells.items].tolist()
    spans = pairwise(cells.starts.tolist())
    return [f"[{','.join(flat[start:end])}]" if start < end else None for start, end in spans]


def entered(
    columns: Iterable[Column], scales: Scales, place: Place, earlier: Earlier | None = None
) -> list[Column]:
    """Check columns that come from a user, and spell their numbers as the scales do."""
    result = []
    for column in columns:
        scaler = scales.scalers[column.name]
        if scaler.scale.kind != "skip":
            with located(column, scaler, place):
                values = _entered_values(column.values, scaler, earlier)
            result.append(column.respelled(values))
    return result


def entered_row(cells: Cells, scales: Scales, earlier: Earlier) -> Cells:
    """Do for one row what `entered` does for columns. Raises `CellError`."""
    return [
        (column, _entered_values([_trimmed(cell)], scales.scalers[column], earlier)[0])
        for column, cell in cells
        if cell.strip() and scales[column].kind != "skip"
    ]


def _trimmed(cell: str) -> str:
    return cell if cell == cell.strip() else cell.strip()  # `strip` would drop its subclass.


def _entered_values(values: list[str], scaler: Scaler, earlier: Earlier | None) -> list[str]:
    scale = scaler.scale
    if scale.kind != "list" and (odd := [value for value in values if type(value) is ListText]):
        raise CellError(odd[0], "a list, but its scale expected one value; choose the scale list")
    if scaler.compares and not scale.order and not scale.decimal:
        numbers = [value for value in values if value not in scale.missing]
        if earlier and any("." in value and type(value) is not NumberText for value in numbers):
            numbers += earlier(scaler)
        check_points(numbers, scale.cuts)
    if not validation.is_storable("".join(values)):
        raise CellError(
            next(filterfalse(validation.is_storable, values)), "which has a NUL or a lone surrogate"
        )
    return [spelled(value, scale.decimal) for value in values]


@contextmanager
def located(column: Column, scaler: Scaler, place: Place) -> Iterator[None]:
    """Give a `CellError` its column and, if it has the value, its row."""
    try:
        yield
    except CellError as error:
        cause = f"the column {quoted(column.name)} has {quoted(error.value)}, {error.cause}"
        for code, value in enumerate(column.values):
            if error.value in (value, *scaler.terms(value)):
                cause = f"{place(int(column.rows[column.codes == code][0]))}: {cause}"
                break
        raise InputError(cause) from None


def scaled(
    columns: Sequence[Column],
    scales: Scales,
    height: int,
    place: Place,
    others: Mapping[str, Collection[str]] | None = None,
) -> tuple[list[str], Family]:
    """Return the attributes of all scales, and the rows as positions among them.

    `others` has values of each column from rows that are not among these.
    """
    by_name = {column.name: column for column in columns}
    attributes: list[str] = []
    runs: list[Integers] = [np.empty((3, 0), np.int64)]
    sizes = Counter[str]()
    for name, scaler in scales.scalers.items():
        if scaler.scale.kind != "skip":
            column = by_name.get(name) or Column(name, _NONE, _NONE, [])
            with located(column, scaler, place):
                layout = scaler.layout(column.values, (others or {}).get(name, ()))
            scales.check_own(name, layout.attributes)
            runs.append(_runs(column, layout, len(attributes)))
            sizes[name] = int(runs[-1][2].sum())
            attributes += layout.attributes
    if sizes.total() > limits.SCALED_INCIDENCES:
        ((name, _),) = sizes.most_common(1)
        raise TooLargeError(
            f"these scales would give {sizes.total():,} incidences, and the limit is "
            f"{limits.SCALED_INCIDENCES:,}; most come from the column {quoted(name)}, so fix its "
            "thresholds with --cuts COLUMN=A,B,C (cuts= in Python), or skip it"
        )
    try:
        validation.distinct(attributes, "attribute")
    except InputError as error:
        raise InputError(f"the table cannot be scaled: {error}") from None
    rows, firsts, lengths = np.concatenate(runs, axis=1)
    owners = np.repeat(rows.astype(np.int32), lengths)
    return attributes, Family.from_pairs(owners, ranges(firsts, offsets(lengths)), height)


def join_columns(parts: Iterable[Column]) -> list[Column]:
    """Make one column of all parts that have the same name."""
    by_name = defaultdict(list)
    for part in parts:
        by_name[part.name].append(part)
    return list(starmap(_joined, by_name.items()))


def _joined(name: str, parts: list[Column]) -> Column:
    if len(parts) == 1:
        return parts[0]
    bases = offsets(np.array([len(part.values) for part in parts], np.int64))
    values = list(chain.from_iterable(part.values for part in parts))
    rows = np.concatenate([_NONE, *(part.rows for part in parts)])
    codes = np.concatenate([_NONE, *(part.codes + bases[at] for at, part in enumerate(parts))])
    return Column(name, rows, codes, values).respelled(values)


def _runs(column: Column, layout: Layout, base: int) -> Integers:
    """Return the row, the first attribute and the length of each run of attributes."""
    spans = [layout.spans[value] for value in column.values]
    flat = list(chain.from_iterable(spans))
    firsts = np.fromiter((span.start for span in flat), np.int64, len(flat))
    lengths = np.fromiter(map(len, flat), np.int64, len(flat))
    starts = offsets(np.fromiter(map(len, spans), np.int64, len(spans)))
    taken = Family(starts, np.arange(len(flat), dtype=np.int32)).take(column.codes)
    return np.array([column.rows[taken.owners()], base + firsts[taken.items], lengths[taken.items]])


def lookalikes(value: str) -> set[str]:
    """Return the usual other spellings of a value, so that a store can look them up."""
    plain = value.removesuffix(".0")
    return {plain, f"{plain}.0", value.lower(), value.upper(), value.capitalize()} - {value}


def report_lookalikes(column: str, values: Collection[str]) -> None:
    """Warn of two values that are probably one, such as "red" and "Red"."""
    keys = (folded(value).removesuffix(".0").rstrip(".") for value in values)
    if pair := first_alike(values, keys):
        _log.warning(
            "the column %s has both %s, which are kept as different values", quoted(column), pair
        )
