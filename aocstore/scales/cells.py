"""Interprets the text in a table's cell: as yes or no, as a list, or as a number or date."""

import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from numbers import Real

import orjson

from aocstore.errors import InputError
from aocstore.support.validation import quoted

_YES = "x 1 + true t yes y on oui vrai ja wahr si sí sim verdadero vero"
_NO = ". 0 - false f no n off non faux nein falsch não falso"
_YES_SIGNS = "\N{MULTIPLICATION SIGN}\N{CHECK MARK}\N{HEAVY CHECK MARK}\N{BALLOT BOX WITH CHECK}"
_NO_SIGNS = "\N{EN DASH}\N{EM DASH}\N{BALLOT BOX}"
_MARKS = dict.fromkeys([*_YES.split(), *_YES_SIGNS], True)
_MARKS |= dict.fromkeys(["", *_NO.split(), *_NO_SIGNS], False)

_ZERO_OR_ONE = re.compile(r"[01]([.,]0+)?(e[-+]?0+)?")
_PLAIN = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d{1,9})?|[-+]?(?i:inf(inity)?)", re.ASCII)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([, \xa0\u202f']\d{3})+(\.\d*)?", re.ASCII)
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
_ISO_DATE = re.compile(
    r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d:?\d\d)?)?", re.ASCII
)
_OTHER_DATE = re.compile(r"\d{1,4}([-/. ])(\d\d?|[A-Za-z]{3,9})\1\d{1,4}\b.*")
_ITEM = re.compile(r'[^\S\n]*(?:"((?:[^"]|"")*)"\s*(?![^,;\n])|([^,;\n]+))')
_LITERAL = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|([^,\s][^,]*)""")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SWAP_MARKS = str.maketrans(",.", ".,")
_DECIMAL_HINT = "name the decimal mark with --decimal , or --decimal . (decimal= in Python)"


class NumberText(str):
    """Text that was made from a number, so a point in it is known to be a decimal point."""

    __slots__ = ()


class ListText(str):
    """Text that was made from a collection, and so suits only the scale `list`."""

    __slots__ = ()


class CellError(InputError):
    """A cell's value cannot be used. The caller adds the row and the column to the message."""

    def __init__(self, value: str, fault: str = "", advice: str = "") -> None:
        super().__init__(value, fault, advice)
        self.value, self.fault = value, fault
        self.cause = f"{fault}; {advice}" if advice else fault


def mark(cell: str) -> bool | None:
    """Tell whether a cell is a cross, or return None if it says neither yes nor no.

    >>> mark(" X "), mark("FALSE"), mark(""), mark("2")
    (True, False, False, None)
    """
    text = cell.strip().lower()
    return _MARKS.get(text[0] if _ZERO_OR_ONE.fullmatch(text) else text)


def text_of(value: object) -> str:
    """Write a value as a table shows it. A missing value becomes the empty string.

    >>> [text_of(value) for value in (7.0, 0.5, "007", True, None, float("nan"))]
    ['7', '0.5', '007', 'True', '', '']
    """
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        return _number_text(value)
    if isinstance(value, datetime) and value == value:
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, Collection):
        return _list_text(value)
    return "" if str(value) in ("<NA>", "NaT") else str(value)


def _number_text(number: object) -> str:
    try:
        text = str(number).removesuffix(".0")
    except ValueError:
        raise InputError("a whole number has too many digits; give it as text") from None
    return "" if "nan" in text.lower() else NumberText("0" if text == "-0" else text)


def _list_text(values: Collection[object]) -> str:
    is_list = not isinstance(values, Mapping | bytes) and getattr(values, "ndim", 1) == 1
    is_flat = is_list and all(
        isinstance(value, str) or not isinstance(value, Collection) for value in values
    )
    if not is_flat:
        raise InputError(f"expected one value, not {type(values).__name__} {quoted(values)}")
    texts = [text_of(value) for value in values]
    return ListText(listed(sorted(texts) if isinstance(values, set | frozenset) else texts))


def spelled(value: str, decimal: str | None) -> str:
    """Return a value as plain text, with the given decimal mark if it was made from a number."""
    is_foreign = decimal == "," and type(value) is NumberText
    return value.replace(".", ",") if is_foreign else str(value)


def listed(items: Iterable[str]) -> str:
    """Write a list as one cell. An item with a separator or a bracket gets quotation marks."""
    return ", ".join(
        '"{}"'.format(item.replace('"', '""')) if re.search(r'[,;\n"[]', item) else item
        for item in items
    )


def items(cell: str) -> list[str]:
    """Split a cell at its commas, semicolons and line ends.

    >>> items('Linux, Windows;"C, C++"')
    ['Linux', 'Windows', 'C, C++']
    """
    found = _in_brackets(cell) if cell.startswith("[") and cell.endswith("]") else None
    if found is None:
        found = [inner.replace('""', '"') or bare for inner, bare in _ITEM.findall(cell)]
    return list(filter(None, map(str.strip, found)))


def _in_brackets(cell: str) -> list[str] | None:
    """Split a list as pandas or DuckDB saves it, or as JSON. Return None if it is not one list."""
    if cell.startswith('["'):
        with suppress(ValueError):
            return list(map(text_of, orjson.loads(cell)))
    found = _LITERAL.findall(cell[1:-1])
    if any("]" in bare for *_, bare in found):
        return None
    return [re.sub(r"""\\([\\'"])""", r"\1", one + two) or bare for one, two, bare in found]


def looks_numeric(value: str) -> bool:
    """Tell whether a value is a number under some decimal mark."""
    return _PLAIN.fullmatch(value.replace(",", ".")) is not None


def check_points(values: Collection[str], cuts: Collection[str]) -> None:
    """Refuse 1.234 beside whole numbers or cuts, as their order depends on what the point means."""
    dotted = [value for value in values if "." in value and not isinstance(value, NumberText)]
    is_mixed = bool(cuts) or any(value.lstrip("+-").isdigit() for value in values)
    if dotted and is_mixed and all(map(_MAYBE_THOUSANDS.fullmatch, dotted)):
        raise CellError(dotted[0], "whose point may mark decimals or thousands", _DECIMAL_HINT)


@lru_cache(2**15)  # Each edit of a column with no cuts sorts all its values again.
def sort_key(value: str, decimal: str | None) -> Decimal | datetime | timedelta:
    """Read a number or an ISO date. A time with a zone gets a type of its own."""
    if _ISO_DATE.fullmatch(value):
        try:
            moment = datetime.fromisoformat(value)
        except ValueError as error:
            raise CellError(value, f"which is no date: {error}") from None
        return moment - _EPOCH if moment.tzinfo else moment
    text = value.replace("\N{MINUS SIGN}", "-")
    if decimal == ",":
        text = text.translate(_SWAP_MARKS)
    if (decimal or "," not in text) and _GROUPED.fullmatch(text):
        text = re.sub(r"[^-+.\d]", "", text)
    if _PLAIN.fullmatch(text):
        return Decimal(text)
    if _OTHER_DATE.fullmatch(value) and not _GROUPED.fullmatch(value.translate(_SWAP_MARKS)):
        cause = "which is a date in another form than 1901-03-04"
        raise CellError(value, cause, "write the year, the month and the day in that way")
    if decimal is None and re.fullmatch(r"[-+]?[\d.]*,[\d.,]+", text):
        raise CellError(value, "whose comma may mark decimals or thousands", _DECIMAL_HINT)
    raise CellError(
        value,
        "which is not a number",
        "call it empty with --missing (missing= in Python), list the values "
        "from the lowest up with --values COLUMN=A,B,C (orders=), or choose the scale nominal",
    )
