"""Reads the cells of CSV and TSV files, with the quoting of RFC 4180."""

import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from io import StringIO, TextIOWrapper
from itertools import chain, islice

from aocstore.formats.io.blocks import Block, Utf8File, utf8_file
from aocstore.formats.io.decoding import InputFile, located
from aocstore.formats.read_options import ReadOptions
from aocstore.formats.tables.footers import Rows
from aocstore.formats.tables.reader import Grid, Section
from aocstore.formats.tables.two_columns import two_columns
from aocstore.support import limits

_SEPARATORS = ",;\t"
_SAMPLE_SIZE = 2**14  # characters
_HEAD_SIZE = 2**14  # The block that has the header is read row by row, so it is kept small.

_ANNOUNCED = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*[\r\n]*', re.IGNORECASE)
_FIRST_SEPARATOR = re.compile(r'(?:""|object)?([,;\t])|object[\r\n]')
_LONG_TEXT = re.compile(r"""([^,;\t\r\n"']{30})[^,;\t\r\n"']+""")


@contextmanager
def grid(source: InputFile, options: ReadOptions, usual_separator: str) -> Iterator[Grid]:
    """Split a file into cells, at the separator that it turns out to have."""
    limit = limits.STREAMED_FILE_SIZE if options.layout == "pairs" else limits.FILE_SIZE
    with utf8_file(source, limit) as file:
        text = TextIOWrapper(file.file, "utf-8", newline="")
        text.seek(file.start)
        announced = _ANNOUNCED.fullmatch(text.readline())
        skipped = max(options.skip, bool(announced))
        text.seek(file.start)
        offset = sum(len(line.encode()) for line in islice(text, skipped))
        sample = text.read(_SAMPLE_SIZE)
        text.detach()
        separator = options.separator or (announced and announced[1])
        separator = separator or _separator(sample, usual_separator)
        cells = _Cells(file, file.blocks(offset, skipped + 1, _HEAD_SIZE), separator)
        yield Grid(source.name, cells.rows(), cells.sections)


def _separator(sample: str, usual: str) -> str:
    """Choose the separator: by the corner cell, as the only candidate, or else by CleverCSV."""
    if corner := _FIRST_SEPARATOR.match(sample):
        return corner[1] or usual
    present = [separator for separator in _SEPARATORS if separator in sample]
    if len(present) < 2 or (usual == "\t" and usual in present):
        return present[-1] if present else usual
    import clevercsv

    sample = _LONG_TEXT.sub(r"\1", sample)  # Its patterns can take minutes for one long cell.
    dialect = clevercsv.Detector().detect(sample.rpartition("\n")[0] or sample, present)
    return str((dialect and dialect.delimiter) or usual)


class _Cells:
    """Reads a file's blocks row by row, until it is asked for the rest in sections."""

    def __init__(self, file: Utf8File, blocks: Iterator[Block], separator: str) -> None:
        self._file, self._blocks, self._separator = file, blocks, separator
        self._begun: Rows = iter(())

    def rows(self) -> Rows:
        for block in self._blocks:
            self._begun = self._rows_from(block, self._blocks)
            yield from self._begun

    def sections(self, is_used: list[bool]) -> Iterator[Section]:
        yield self._begun
        parsed = self._file.in_bulk(partial(two_columns, self._separator, is_used), self._blocks)
        for block, columns in parsed:
            yield columns or self._rows_from(block, (following for following, _ in parsed))

    def _rows_from(self, block: Block, following: Iterator[Block]) -> Rows:
        """Yield the rows of a block, and go on into the next only while a quoted cell does."""
        line = block.first

        def texts() -> Iterator[StringIO]:
            last: Block | None = block
            while last:
                yield StringIO(last.content.decode(), newline="")
                last = next(following, None) if line < last.first + last.length else None

        lines = chain.from_iterable(texts())
        reader = csv.reader(lines, delimiter=self._separator, strict=True, skipinitialspace=True)
        try:
            for row in reader:
                yield line, row
                line = block.first + reader.line_num  # A quoted cell may span several lines.
        except csv.Error as error:
            raise located(self._file.name, line, _explained(error)) from None


def _explained(error: csv.Error) -> str:
    if "end of data" in str(error):
        return "a quote in this row is never closed; the file may be cut short"
    if "field limit" in str(error):
        return f"a cell is longer than {csv.field_size_limit():,} characters, or a quote is open"
    return (
        "a quoted cell in this row goes on after its closing quote; double the quotes inside it, "
        "or name what follows it with --separator"
    )
