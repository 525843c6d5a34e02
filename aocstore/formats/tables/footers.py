"""Finds what people put below a table: notes, and a row of totals."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from math import isclose

from aocstore.scales.cells import CellError, sort_key
from aocstore.scales.scale import is_gap

Rows = Iterator[tuple[int, list[str]]]
"""For each row, the line on which it starts and its cells."""

TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|all):?", re.IGNORECASE)
_NOTE = re.compile(r"[#*(©]|[^:]*: |\S+\s+\S+\s")


def without_notes(rows: Rows, report: Callable[[int, str], None]) -> Rows:
    """Drop and report the lone cells below a table's first gap, if they start like a note.

    A table with an earlier gap may set any object apart, so it keeps all its rows.
    """
    full_rows, held = 0, list[tuple[int, list[str]]]()
    for line, cells in rows:
        if full_rows < 2:  # These rows may still be titles or the header.
            full_rows += len(_filled(cells)) > 1
        elif held or not (cells and (cells[0].strip() or _filled(cells))):
            held.append((line, cells))
            if len(_filled(cells)) > 1:
                yield from held
                yield from rows
                return
            continue
        yield line, cells
    notes = [(line, text) for line, cells in held for text in _filled(cells)]
    if notes and _NOTE.match(notes[0][1]):
        for note in notes:
            report(*note)
    else:
        yield from held


def _filled(cells: list[str]) -> list[str]:
    return list(filter(None, map(str.strip, cells)))


def ends_in_sum(cells: Sequence[str], decimal: str | None) -> bool:
    """Tell whether the last cell of a column adds up two or more numbers above it."""
    texts = [text for text in map(str.strip, cells) if text and not is_gap(text)]
    with suppress(CellError):
        keys = (sort_key(text, decimal) for text in texts)
        numbers = [float(key) for key in keys if isinstance(key, Decimal)]
        if cells[-1].strip() in texts[-1:] and len(list(filter(None, numbers))) > 2:
            return isclose(sum(numbers[:-1]), numbers[-1])
    return False
