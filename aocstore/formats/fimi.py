"""FIMI: one object a line, named by its position from 0, with attributes between blanks."""

import logging

from aocstore.context import Context
from aocstore.formats.options import Options
from aocstore.formats.rows import Rows
from aocstore.formats.text import Source

_log = logging.getLogger(__name__)


def parse(source: Source, options: Options) -> Context:
    text = source.text()
    rows = Rows(source.name, options.duplicates)
    for position, line in enumerate(text.lines):
        rows.add(text.first + position, str(position), line.split())
    if text.lines and not text.lines[-1].strip():
        _log.warning(
            "%s:%d: the last line is blank; each blank line is an object with no attributes",
            text.source,
            len(text.lines),
        )
    return rows.context()
