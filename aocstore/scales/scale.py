"""The scale of one column: which attributes it has, and which of them a value gets."""

import operator
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import chain
from typing import Any, Literal, NamedTuple, get_args

from aocstore.errors import InputError
from aocstore.scales import cells
from aocstore.scales.cells import CellError
from aocstore.support.validation import quoted

Kind = Literal["nominal", "ordinal", "at-least", "interordinal", "list", "cross", "skip"]
SCALES: tuple[Kind, ...] = get_args(Kind)
THRESHOLDS = {"ordinal": ("<=",), "at-least": (">=",), "interordinal": ("<=", ">=")}
"""The relations of each scale that compares its values."""

_SIGNS = {**THRESHOLDS, "nominal": ("=",), "list": ("=",)}
_COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_GAPS = frozenset(["na", "nan", "n/a"])


def is_gap(value: str) -> bool:
    """Tell whether a value is one of the usual ways to leave out a number."""
    return value.lower() in _GAPS


class Layout(NamedTuple):
    """The attributes of a column, and for each of some cells the positions of those that it has."""

    attributes: list[str]
    spans: Mapping[str, tuple[range, ...]]

    def attributes_of(self, cell: str) -> list[str]:
        return [self.attributes[position] for span in self.spans[cell] for position in span]


@dataclass(frozen=True)
class Scale:
    """How the values of one column become attributes."""

    column: str
    """The column's name."""
    kind: Kind
    """"nominal", "ordinal", "at-least", "interordinal", "list", "cross" or "skip"."""
    cuts: tuple[str, ...] = ()
    """The fixed thresholds, from the lowest up. With none, each value is a threshold."""
    order: tuple[str, ...] = ()
    """All possible values from the lowest up, if they were listed."""
    missing: tuple[str, ...] = ()
    """The values that count as an empty cell."""
    decimal: str | None = None
    """The decimal mark, if one was named."""

    def __str__(self) -> str:
        parts = ("cuts", self.cuts), ("values", self.order), ("missing", self.missing)
        details = [f"{name} {cells.listed(values)}" for name, values in parts if values]
        details += [f"decimal mark {self.decimal!r}"] if self.decimal else []
        return "; ".join([self.kind, *details])


class Scaler:
    """A scale at work."""

    def __init__(self, scale: Scale) -> None:
        self.scale = scale
        self.signs = _SIGNS.get(scale.kind, ())
        self.compares = scale.kind in THRESHOLDS
        self.is_open = bool(self.signs) and not (scale.cuts or scale.order)
        """Whether the attributes depend on the values that are there."""
        self._places = {value: place for place, value in enumerate(scale.order)}

    def terms(self, cell: str) -> list[str]:
        """Return the values in a cell: its items, itself, or none if it counts as empty."""
        scale = self.scale
        if cell in scale.missing or (self.compares and not scale.order and is_gap(cell)):
            return []
        if scale.kind != "list":
            return [cell]
        return [item for item in dict.fromkeys(cells.items(cell)) if item not in scale.missing]

    def layout(self, given: Iterable[str], others: Iterable[str] = ()) -> Layout:
        """Lay out the attributes for some cells, beside the `others` values of the column."""
        terms = {cell: self.terms(cell) for cell in given}
        values = dict.fromkeys(others) | {term: None for some in terms.values() for term in some}
        attributes, spans = self.value_layout(values)
        return Layout(
            attributes,
            {cell: tuple(chain(*map(spans.__getitem__, some))) for cell, some in terms.items()},
        )

    def value_layout(self, values: Collection[str]) -> Layout:
        """Lay out the attributes for values that `terms` has given."""
        if self.scale.kind == "cross":
            return Layout([self.scale.column], {value: _cross(value) for value in values})
        if self.compares:
            return self._threshold_layout(values)
        if self.scale.order:
            spans = {value: (range(at := self.key(value), at + 1),) for value in values}
            return Layout(self._names(self.scale.order), spans)
        gaps = dict.fromkeys(filter(is_gap, values), ())
        labels = [value for value in values if value not in gaps]
        if not (gaps and labels and all(map(cells.looks_numeric, labels))):
            gaps, labels = {}, list(values)
        spans = {value: (range(at, at + 1),) for at, value in enumerate(labels)}
        return Layout(self._names(labels), {**spans, **gaps})

    def _threshold_layout(self, values: Collection[str]) -> Layout:
        keys = {value: self.key(value) for value in values}
        if self.is_open:
            _check_alike(keys)
            # Of 7.0 and 7 the shorter names the threshold, whichever came first.
            by_length = sorted(values, key=lambda value: (len(value), value), reverse=True)
            labels = {keys[value]: value for value in by_length}
            levels = sorted(labels)
            names = self._names([labels[level] for level in levels])
        else:
            levels, names = self._fixed_levels
            _check_alike(keys, type(levels[0]))
        count, second = len(levels), len(names) - len(levels)
        spans: dict[str, tuple[range, ...]] = dict.fromkeys(keys, ())
        for value, key in keys.items():
            if "<=" in self.signs:
                spans[value] += (range(bisect_left(levels, key), count),)
            if ">=" in self.signs:
                spans[value] += (range(second, second + bisect_right(levels, key)),)
        return Layout(names, spans)

    @cached_property
    def _fixed_levels(self) -> tuple[list[Any], list[str]]:
        labels = self.scale.cuts or self.scale.order
        return list(map(self.key, labels)), self._names(labels)

    def _names(self, labels: Collection[str]) -> list[str]:
        return [f"{self.scale.column}{sign}{label}" for sign in self.signs for label in labels]

    def key(self, value: str) -> Any:
        """Return what a value is sorted by."""
        if not self.scale.order:
            return cells.sort_key(value, self.scale.decimal)
        if value not in self._places:
            raise CellError(value, f"which is not in its order {quoted(list(self.scale.order))}")
        return self._places[value]

    def sorted(self, values: Collection[str]) -> list[str]:
        """Sort values, which must be all numbers, all dates, or all in the listed order."""
        keys = {value: self.key(value) for value in values}
        _check_alike(keys)
        return sorted(values, key=keys.__getitem__)

    def meeting(self, given: Iterable[str], sign: str, bound: str) -> set[str]:
        """Return the cells with a value that stands in some relation to `bound`."""
        terms = [(cell, term) for cell in given for term in self.terms(cell)]
        keys = {term: self.key(term) for _, term in terms if self._places or not is_gap(term)}
        compare, key = _COMPARISONS[sign], self.key(bound)
        _check_alike(keys | {bound: key})
        return {cell for cell, term in terms if term in keys and compare(keys[term], key)}

    def cells_for(self, named: Collection[tuple[str, str]]) -> list[str]:
        """Return the cells that some (sign, label) pairs of this column's attributes stand for."""
        if self.scale.kind == "cross":
            return ["yes"]
        labels = list({label.strip() for _, label in named} - {""})
        if not labels or self.scale.kind == "nominal":
            return sorted(labels)
        if not self.compares:
            return [cells.listed(sorted(labels))]
        upper, lower = (
            self.sorted([label for sign, label in named if sign == side]) for side in ("<=", ">=")
        )
        tightest = upper[:1] + lower[-1:]
        is_exact = len(tightest) == len(self.signs) and not self.scale.cuts
        if not is_exact or self.sorted(tightest)[0] != tightest[0]:
            raise InputError(
                f"the thresholds of {quoted(self.scale.column)} follow from a value; "
                "give the value with set_row (aocstore set)"
            )
        return list(dict.fromkeys(tightest))


def _cross(value: str) -> tuple[range, ...]:
    if (is_cross := cells.mark(value)) is None:
        cause = "which is neither yes nor no; give it a scale with --column COLUMN=nominal"
        raise CellError(value, f"{cause} (columns= in Python)")
    return (range(is_cross),)


def _check_alike(keys: dict[str, Any], kind: type | None = None) -> None:
    for value, key in keys.items():
        kind = kind or type(key)
        if type(key) is not kind:
            pair = "times with and without a zone"
            pair = "numbers and dates" if Decimal in (kind, type(key)) else pair
            raise CellError(value, f"but {pair} cannot be compared")
