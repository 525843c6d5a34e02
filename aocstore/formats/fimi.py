"""FIMI: each line has one object's attributes, between blanks. Objects are numbered from 0."""

import logging
import re
from collections.abc import Iterator

import numpy as np

from aocstore.context import Context
from aocstore.formats import format_of, rendering
from aocstore.formats.assembly import Mentions, assemble, numbered
from aocstore.formats.io.blocks import Block, utf8_file
from aocstore.formats.io.decoding import InputFile
from aocstore.formats.read_options import ReadOptions
from aocstore.formats.tables.cell_names import name_in
from aocstore.interop.name_blocks import NameBlock, as_numpy, column_block, joined_rows
from aocstore.support import limits
from aocstore.support.validation import quoted

_SEPARATORS = b"\x1c\x1d\x1e\x1f"  # These are white space in Unicode, but not in ASCII.
_BLANK: rendering.NameRule = (re.compile(r"\s"), "has a blank or a line break")

_log = logging.getLogger(__name__)


def parse(source: InputFile, options: ReadOptions) -> Context:
    """Read a FIMI file."""
    baskets = None
    if options.separator or (table := format_of(source.path)) in ("csv", "tsv"):
        usual = options.separator or ("\t" if table == "tsv" else ",")
        baskets = _baskets(source, options, usual)
    if baskets:
        attributes, crosses = joined_rows([baskets])
    else:
        attributes, crosses = joined_rows(_blocks(source))
        if sign := re.search("[,;]", "".join(attributes.names)):
            name = next(name for name in attributes.names if sign[0] in name)
            advice = f"if {sign[0]!r} separates attributes, use --separator (separator= in Python)"
            _log.warning("%s: %s is read as one name; %s", source.name, quoted(name), advice)
    if crosses.length and not len(crosses.at(crosses.length - 1)):
        cause = "the last line is blank; each blank line is an object with no attributes"
        _log.warning("%s:%d: %s", source.name, crosses.length, cause)
    objects = numbered(crosses.length)
    return assemble(source.name, options, objects, attributes, crosses, declared=())


def _baskets(source: InputFile, options: ReadOptions, separator: str) -> NameBlock | None:
    """Read the lines as CSV, since a spreadsheet quotes names and fills up the short rows.

    Return None if no separator was named, and none is found.
    """
    from aocstore.formats.tables import delimited

    rows, is_separated = Mentions(), bool(options.separator)
    with delimited.grid(source, options, separator) as grid:
        for line, cells in grid.rows:
            rows.add_row(line, filter(None, map(name_in, cells)))
            is_separated |= len(cells) > 1
    return rows.block() if is_separated else None


def _blocks(source: InputFile) -> list[NameBlock]:
    with utf8_file(source, limits.STREAMED_FILE_SIZE) as file:
        parsed = file.in_bulk(_split_in_bulk, map(Block.with_line_feeds, file.blocks()))
        return [rows or _split(block) for block, rows in parsed]


def _split(block: Block) -> NameBlock:
    rows = Mentions()
    for number, line in enumerate(block.lines(), block.first):
        rows.add_row(number, line.split())
    return rows.block()


def _split_in_bulk(block: Block) -> NameBlock:
    """Do the same with pyarrow, whose white space is Python's."""
    import pyarrow as pa
    from pyarrow import compute

    starts = block.line_starts().astype(np.int32)
    lines = pa.StringArray.from_buffers(
        len(starts) - 1, *map(pa.py_buffer, (starts, block.content))
    )
    is_plain = block.content.isascii() and not any(sign in block.content for sign in _SEPARATORS)
    split = compute.ascii_split_whitespace if is_plain else compute.utf8_split_whitespace
    lists = split(lines)
    # White space at either end of a line leaves an empty word, which has no bytes to take out.
    bounds = np.frombuffer(lists.values.buffers()[1], np.int32, len(lists.values) + 1)
    is_kept = np.r_[bounds[1:] > bounds[:-1], True]
    buffers = pa.py_buffer(bounds[is_kept]), lists.values.buffers()[2]
    words = pa.StringArray.from_buffers(np.count_nonzero(is_kept) - 1, *buffers)
    rows = as_numpy(lists.offsets)
    rows = rows - np.flatnonzero(~is_kept).searchsorted(rows)
    return column_block(words, range(block.first, block.first + len(lines)))._replace(starts=rows)


def lines(context: Context) -> Iterator[str]:
    """Write the objects in the order of their numbers, which must be their names."""
    places = {str(place): place for place in range(len(context.objects))}
    if stray := next((name for name in context.objects if name not in places), None):
        raise rendering.misfit("fimi", "object", stray, "has a name other than its row's number")
    rendering.check_names("fimi", "attribute", context.attributes, _BLANK, rendering.LEADING_MARK)
    if not (supports := np.bincount(context._rows.items, minlength=len(context.attributes))).all():
        unused = context.attributes[supports.argmin()]
        raise rendering.misfit("fimi", "attribute", unused, "has no object")
    order = np.argsort([places[name] for name in context.objects])
    rows = rendering.spelled_rows(context._rows.take(order), context.attributes)
    for name, row in zip(places, rows, strict=True):
        yield rendering.checked_line(" ".join(row) + "\n", name)
