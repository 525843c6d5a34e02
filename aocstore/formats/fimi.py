"""FIMI: one object a line, named by its position from 0, with attributes between blanks."""

import logging

from aocstore.context import Context
from aocstore.formats.rows import Rows
from aocstore.formats.text import Text

_log = logging.getLogger(__name__)


def parse(text: Text) -> Context:
    rows = Rows(text.source)
    for position, line in enumerate(text.lines):
        rows.add(text.first + position, str(position), line.split())
    if text.lines and not text.lines[-1].strip():
        _log.warning(
            "%s:%d: the last line is blank; each blank line is an object with no attributes",
            text.source,
            len(text.lines),
        )
    return rows.context()
