"""Reads the cells of a worksheet. A cell with no usable value is an error that names it."""

import re
from collections.abc import Iterator
from functools import lru_cache, reduce
from typing import NamedTuple
from xml.etree.ElementTree import Element

from aocstore.errors import InputError
from aocstore.formats.io.decoding import located
from aocstore.formats.tables.xlsx.archive import Elements, is_true, local_name
from aocstore.formats.tables.xlsx.values import ZEROS, UnreadableError, Values, rich_text
from aocstore.support import limits
from aocstore.support.validation import quoted

_ADDRESS = re.compile(r"\$?([A-Z]{1,3})\$?0*([1-9][0-9]{0,8})")
_REMEMBERED_VALUES = 2**14
_RECALCULATE = "recalculate the workbook in a spreadsheet program, and save it"
_UNSAVED = f"has a formula whose value was never saved; {_RECALCULATE}"
_PLACEHOLDER = f"has a formula whose saved 0 may never have been calculated; {_RECALCULATE}"
_UNKNOWN = "holds XML that is neither one value nor a formula"


class Address(NamedTuple):
    """A cell's place, counted from 1.

    >>> Address.of("AB7"), str(Address(7, 28))
    (Address(row=7, column=28), 'AB7')
    """

    row: int
    column: int

    @classmethod
    def of(cls, text: str) -> Address:
        """Read an address such as B7."""
        if not (match := _ADDRESS.fullmatch(text.strip().upper())):
            raise ValueError(f"{quoted(text)} is not the address of a cell")
        column = reduce(lambda number, letter: 26 * number + ord(letter) - ord("@"), match[1], 0)
        return cls(int(match[2]), column)

    def __str__(self) -> str:
        letters, rest = "", self.column
        while rest:
            rest, letter = divmod(rest - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"{letters}{self.row}"


class Sheet:
    """The texts of a worksheet, read from the elements two levels below its root.

    `is_stale` says that the workbook asks to be recalculated when it is opened. Programs that
    cannot calculate ask for that, and save 0 as the value of each formula.
    """

    def __init__(self, source: str, elements: Elements, values: Values, is_stale: bool) -> None:
        self.source = source
        self.height = self.width = 0
        self.merged: list[Address] = []
        """The first cell of each merged range."""
        self._rows: dict[int, list[str | None]] = {}
        self._saved_text = lru_cache(_REMEMBERED_VALUES)(values.text)
        self._columns: dict[str, int] = {}  # Remembers column letters, which are slow to parse.
        self._arrays: list[tuple[Address, Address]] = []
        self._first_zero: Address | None = None
        number = 0
        for parent, element in elements:
            name = local_name(element.tag)
            if _is_row(parent, element):
                number = self._add_row(element, int(element.get("r", number + 1)))
            elif _hides_cells(parent, element):
                raise located(source, number + 1, "there are cells inside XML that is not known")
            elif name == "mergeCell":
                self.merged.append(_corners(element.get("ref", ""))[0])
            elif name == "sheetCalcPr":
                is_stale |= is_true(element, "fullCalcOnLoad")
        if is_stale and self._first_zero:
            raise self.error(self._first_zero, _PLACEHOLDER)
        self._check_arrays(is_stale)

    def row(self, number: int) -> list[str]:
        """Return a row's texts, as wide as the sheet."""
        texts = [text or "" for text in self._rows.get(number, ())]
        return texts + [""] * (self.width - len(texts))

    def text(self, address: Address) -> str | None:
        """Return a cell's text, or None if it has no value, not even an empty string."""
        row = self._rows.get(address.row, [])
        return row[address.column - 1] if address.column <= len(row) else None

    def error(self, address: Address, cause: object) -> InputError:
        """Make an error about one cell."""
        return located(self.source, address.row, f"the cell {address} {cause}")

    def _add_row(self, row: Element, number: int) -> int:
        """Add a row's cells, and return its number. A cell's own address overrules `number`."""
        if number < 1:
            raise ValueError(f"{number} is not the number of a row")
        cell_tag, *tags = (row.tag.removesuffix("row") + name for name in ("c", "v", "f", "is"))
        column, digits = 0, str(number)
        for cell in row:
            if cell.tag != cell_tag:
                if local_name(cell.tag) == "extLst":
                    continue
                raise self.error(Address(number, column + 1), _UNKNOWN)
            if (written := cell.get("r")) is None:
                column += 1
            elif written.endswith(digits) and (known := self._columns.get(written[: -len(digits)])):
                column = known
            else:
                number, column = address = Address.of(written)
                digits = str(number)
                self._columns[str(address).removesuffix(digits)] = column
            try:
                text = self._cell_text(cell, tags, number, column)
            except UnreadableError as error:
                raise self.error(Address(number, column), error) from None
            if text is not None:
                self._put(number, column, text)
        return number

    def _cell_text(self, cell: Element, tags: list[str], row: int, column: int) -> str | None:
        value_tag, formula_tag, inline_tag = tags
        saved = formula = inline = text = None
        for child in cell:
            tag = child.tag
            if tag == value_tag and saved is None and not len(child):
                saved = child.text or ""
            elif tag == formula_tag and formula is None:
                formula = child
            elif tag == inline_tag and inline is None:
                inline = child
            elif local_name(tag) != "extLst":
                raise UnreadableError(_UNKNOWN)
        kind = cell.get("t", "")
        if saved is not None or kind == "e":
            text = self._saved_text(kind, cell.get("s", ""), saved or "")
        if inline is not None and (kind == "inlineStr" or not text):
            text = rich_text(inline)
            if text is None:
                raise UnreadableError(_UNKNOWN)
        if formula is not None:
            if text is None:
                raise UnreadableError(_UNSAVED)
            if text in ZEROS and not self._first_zero:
                self._first_zero = Address(row, column)
            if formula.get("t") in ("array", "dataTable") and ":" in formula.get("ref", ""):
                self._arrays.append(_corners(formula.attrib["ref"]))
        return text

    def _put(self, number: int, column: int, text: str) -> None:
        if number > self.height or column > self.width:
            self.height, self.width = max(self.height, number), max(self.width, column)
            if self.height * self.width > limits.SHEET_CELLS:
                raise InputError(
                    f"{self.source}: the sheet reaches {Address(self.height, self.width)}, past "
                    f"the limit of {limits.SHEET_CELLS:,} cells; save it as CSV"
                )
        row = self._rows.get(number) or self._rows.setdefault(number, [])
        if column > len(row):
            row += [None] * (self.width - len(row))
        if row[column - 1] is not None and row[column - 1] != text:
            raise self.error(Address(number, column), "is given twice, with different values")
        row[column - 1] = text

    def _check_arrays(self, is_stale: bool) -> None:
        """Check the whole range of each array formula, since only its first cell shows it."""
        room = self.height * self.width
        for first, last in self._arrays:
            for address in _between(first, last):
                text, room = self.text(address), room - 1
                if text is None or (is_stale and text in ZEROS):
                    raise self.error(address, _UNSAVED if text is None else _PLACEHOLDER)
                if room < 0:
                    raise self.error(first, "has an array formula, and some of those overlap")


def has_cells(elements: Elements) -> bool:
    """Tell whether a worksheet has a value or a formula, reading no further than the first."""
    return any(
        any(map(_is_filled, element)) if _is_row(parent, element) else _hides_cells(parent, element)
        for parent, element in elements
    )


def _is_filled(cell: Element) -> bool:
    return cell.get("t") == "e" or any(
        local_name(child.tag) == "f" or "".join(child.itertext()).strip()
        for child in cell
        if local_name(child.tag) not in ("extLst", "ext")
    )


def _is_row(parent: Element, element: Element) -> bool:
    return local_name(element.tag) == "row" and parent.tag == f"{element.tag[:-3]}sheetData"


def _hides_cells(parent: Element, element: Element) -> bool:
    """Detect cells in a wrapper such as <AlternateContent>, which programs read differently."""
    if local_name(parent.tag) == "extLst":
        return False
    inside = (one for child in element for one in child.iter())
    return any(local_name(one.tag) in ("c", "mergeCell") for one in inside)


def _corners(cells: str) -> tuple[Address, Address]:
    first, _, last = cells.partition(":")
    rows, columns = zip(Address.of(first), Address.of(last or first), strict=True)
    return Address(min(rows), min(columns)), Address(max(rows), max(columns))


def _between(first: Address, last: Address) -> Iterator[Address]:
    for row in range(first.row, last.row + 1):
        for column in range(first.column, last.column + 1):
            yield Address(row, column)
