"""FIMI: one object a line, named by its position from 0, with attributes between blanks."""

from aocstore.context import Context
from aocstore.formats.rows import Rows
from aocstore.formats.text import Text


def parse(text: Text) -> Context:
    rows = Rows(text.source)
    for position, line in enumerate(text.lines):
        rows.add(text.first + position, str(position), line.split())
    return rows.context()
