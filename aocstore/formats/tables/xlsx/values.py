"""Turns what a workbook saves for a cell into text: strings, numbers, booleans and dates."""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta
from enum import Enum, auto
from xml.etree.ElementTree import Element

from aocstore.formats.tables.xlsx.archive import Elements, local_name
from aocstore.scales.cells import text_of
from aocstore.support.validation import quoted


class Shown(Enum):
    """How a number format shows a number. Dates and durations are saved as counts of days."""

    PLAIN = auto()
    DATE = auto()
    DURATION = auto()


# The formats that a workbook uses without defining them, the East Asian ones included.
_BUILT_IN = dict.fromkeys([*range(14, 23), *range(27, 37), 45, 47, *range(50, 59)], Shown.DATE)
_BUILT_IN[46] = Shown.DURATION
_FORMAT_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[(?!(?:h+|m+|s+)\])[^][]*\]')
_ESCAPES = re.compile(r"(?:_x[0-9A-Fa-f]{4}_)+")
_NUMBER = re.compile(r"[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|inf)", re.ASCII | re.IGNORECASE)
_BOOLEANS = {"1": "True", "true": "True", "0": "False", "false": "False"}
_DAY = 86_400_000  # milliseconds

ZEROS = frozenset(map(text_of, (0, time(), timedelta())))
"""The text of 0 under each kind of format."""


class UnreadableError(ValueError):
    """A cell has no usable value. The message continues "the cell B7 ..."."""


class Values:
    """Interprets saved values, with the strings and styles that all sheets share."""

    def __init__(self, strings: Elements, styles: Elements, from_1904: bool) -> None:
        self._strings = [rich_text(one) for _, one in strings if local_name(one.tag) != "extLst"]
        self._styles = _number_styles(styles)
        self._from_1904 = from_1904

    def text(self, kind: str, style: str, saved: str) -> str | None:
        """Interpret the `<v>` of a cell of this type and style. Return None if it is empty."""
        if kind == "str":
            return unescaped(saved)
        word = saved.strip()
        if kind == "e":
            raise UnreadableError(f"has an error, {quoted(word)}" if word else "has an error")
        if not word:
            return None
        if kind in ("n", "") and _NUMBER.fullmatch(word):
            return text_of(self._number(float(word), style))
        if kind in ("inlineStr", ""):
            return unescaped(saved)
        with suppress(LookupError, ValueError):
            if kind == "s" and int(word) >= 0 and (text := self._strings[int(word)]) is not None:
                return text
            if kind == "b":
                return _BOOLEANS[word.lower()]
            if kind == "d":
                return _iso_text(word)
        raise UnreadableError(f"has {quoted(word)}, which is no value of its type {quoted(kind)}")

    def _number(self, number: float, style: str) -> object:
        try:
            shown = self._styles.get(int(style or 0), Shown.PLAIN)
        except ValueError:
            raise UnreadableError(f"has the style {quoted(style)}, which is no number") from None
        # A number that no date can stand for stays a number.
        with suppress(OverflowError):
            if shown is Shown.DURATION:
                return timedelta(milliseconds=round(number * _DAY))
            if shown is Shown.DATE and number >= 0:
                # Excel counts 29 February 1900 as a day, so the earlier dates are off by one.
                start = (1904, 1, 1) if self._from_1904 else (1899, 12, 30 + (number < 60))
                moment = datetime(*start) + timedelta(milliseconds=round(number * _DAY))
                return moment.time() if number < 1 else moment
        # A spreadsheet shows and compares 15 digits, so 0.1 + 0.2 is 0.3 there.
        return number if number.is_integer() else float(f"{number:.15g}")


def rich_text(string: Element) -> str | None:
    """Join a string's runs, without its phonetic guide. Return None if it holds anything else."""
    pieces = []
    for child in string:
        for piece in child if local_name(child.tag) == "r" else [child]:
            name = local_name(piece.tag)
            if name == "t" and not len(piece):
                pieces.append(piece.text or "")
            elif name not in ("rPr", "rPh", "phoneticPr"):
                return None
    return None if (string.text or "").strip() else unescaped("".join(pieces))


def unescaped(text: str) -> str:
    r"""Restore the characters that are written as UTF-16 units, since XML cannot hold them.

    >>> unescaped("a_x000D_b _x005F_x000D_")
    'a\rb _x000D_'
    """
    return _ESCAPES.sub(_characters, text) if "_x" in text else text


def _characters(escapes: re.Match[str]) -> str:
    units = bytes.fromhex(escapes[0].replace("_x", "").replace("_", ""))
    return units.decode("utf-16-be", "surrogatepass")


def _iso_text(word: str) -> str:
    is_time = ":" in word[:4]
    return text_of(time.fromisoformat(word) if is_time else datetime.fromisoformat(word))


def _number_styles(elements: Elements) -> dict[int, Shown]:
    formats, used = dict(_BUILT_IN), []
    for parent, element in elements:
        if local_name(parent.tag) == "numFmts":
            formats[int(element.get("numFmtId", 0))] = _shown(element.get("formatCode", ""))
        elif local_name(parent.tag) == "cellXfs":
            # A style may offer alternatives. The last is the fallback that every program reads.
            styles = [one for one in element.iter() if local_name(one.tag) == "xf"]
            used += [int(style.get("numFmtId", 0)) for style in styles[-1:]]
    return {style: formats[number] for style, number in enumerate(used) if number in formats}


def _shown(code: str) -> Shown:
    section = _FORMAT_LITERAL.sub("", code.lower()).partition(";")[0]
    if "[" in section:
        return Shown.DURATION
    return Shown.PLAIN if set(section).isdisjoint("ymdhs") else Shown.DATE
