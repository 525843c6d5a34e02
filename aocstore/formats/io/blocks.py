"""Reads a text file in blocks of whole lines, so that its size is not bound by memory."""

import logging
from codecs import BOM_UTF8, getincrementaldecoder, lookup
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from io import SEEK_END, BytesIO
from typing import IO, NamedTuple, Self

import numpy as np

from aocstore.errors import InputError
from aocstore.formats.io.decoding import InputFile, chunks_of, decode, line_at, located
from aocstore.interop.name_blocks import THREADS
from aocstore.sets.sparse import Integers
from aocstore.support import limits, progress
from aocstore.support.prefetch import map_ahead

BLOCK_SIZE = 2**23
LARGE_FILE = 2**21
"""From this many bytes on, pyarrow parses a file. Python is done with less before it has loaded."""

_log = logging.getLogger(__name__)


class Block(NamedTuple):
    """Consecutive whole lines, as UTF-8."""

    content: bytes
    first: int
    """The number of the first line."""
    length: int
    """The number of lines."""

    def with_line_feeds(self) -> Self:
        """Make every line end in LF, and drop the byte-order marks of concatenated files."""
        content = self.content
        if b"\r" in content:
            content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if BOM_UTF8[:1] in content:
            content = content.replace(b"\n" + BOM_UTF8, b"\n")
            content = content.removeprefix(BOM_UTF8) if self.first > 1 else content
        if content and not content.endswith(b"\n"):
            content += b"\n"
        return self._replace(content=content)

    def lines(self) -> list[str]:
        """Return the lines, which must end in LF, without their ends."""
        return self.content.decode().split("\n")[:-1]

    def line_starts(self) -> Integers:
        """Return where each line starts, and where the last one ends. Lines must end in LF."""
        ends = np.flatnonzero(np.frombuffer(self.content, np.uint8) == ord("\n"))
        return np.append(0, ends + 1)


class Utf8File:
    """A file that can seek, and that is known to be UTF-8 with no NUL."""

    def __init__(self, name: str, file: IO[bytes], start: int) -> None:
        self.name, self.file = name, file
        self.start = start
        """Where the text starts, after any byte-order mark."""
        self._size = file.seek(0, SEEK_END)

    def blocks(self, offset: int = 0, first: int = 1, head: int | None = None) -> Iterator[Block]:
        """Yield the text from line `first`, at byte `offset`. `head` is the first block's size."""
        # Even a file that is only just large has a block for each thread.
        usual = min(BLOCK_SIZE, max(2**20, self._size // THREADS))
        done, size = self.start + offset, min(head or usual, usual)
        while done < self._size:
            content = self._whole_lines(done, size)
            length = _line_count(content)
            yield Block(content, first, length)
            done, first, size = done + len(content), first + length, usual
            if self._size > BLOCK_SIZE:
                progress.report(_log, f"Reading {self.name}", done, self._size)

    def _whole_lines(self, start: int, size: int) -> bytes:
        """Read from `start` to the end of the line that has the byte `size` further on."""
        end = self.file.seek(start + size)
        while end < self._size and (ahead := self.file.read(2**12)):
            line = ahead.splitlines(keepends=True)[0]
            end += len(line)
            if line.endswith((b"\n", b"\r")):
                self.file.seek(end)
                end += line.endswith(b"\r") and self.file.read(1) == b"\n"
                break
        self.file.seek(start)
        length = min(end, self._size) - start
        if len(content := self.file.read(length)) < length:
            raise InputError(f"{self.name}: the file was changed while it was being read")
        return content

    def in_bulk[Result](
        self, parse: Callable[[Block], Result], blocks: Iterable[Block]
    ) -> Iterator[tuple[Block, Result | None]]:
        """Yield each block with what `parse` makes of it on a thread, or None in a small file."""
        if self._size < LARGE_FILE:
            return ((block, None) for block in blocks)
        return map_ahead(lambda block: (block, parse(block)), blocks, THREADS)


@contextmanager
def utf8_file(source: InputFile, limit: int) -> Iterator[Utf8File]:
    """Open a text file. One in another encoding than UTF-8 is decoded whole, in memory."""
    with source.unpacked(limit) as file:
        fault = _first_fault(file) if _may_be_utf8(source.encoding) else 0
        if fault is None:
            file.seek(0)
            yield Utf8File(source.name, file, len(BOM_UTF8) * (file.read(3) == BOM_UTF8))
            return
        if file.seek(0, SEEK_END) > limits.FILE_SIZE:
            cause = (
                f"the line is not UTF-8 text, which a file past {limits.FILE_SIZE:,} bytes must be"
            )
            raise located(source.name, line_at(file, fault), cause)
        file.seek(0)
        try:
            recoded = BytesIO(decode(source.name, file.read(), source.encoding).encode())
        except UnicodeEncodeError as error:
            line = 1 + error.object.count("\n", 0, error.start)
            raise located(source.name, line, "the line has a lone surrogate") from None
        yield Utf8File(source.name, recoded, 0)


def _may_be_utf8(encoding: str | None) -> bool:
    with suppress(LookupError, ValueError):
        return encoding is None or lookup(encoding).name in ("utf-8", "utf-8-sig")
    return False


def _first_fault(file: IO[bytes]) -> int | None:
    """Return the position of a NUL or of a byte that is not UTF-8, if there is one."""
    decoder = getincrementaldecoder("utf-8")()
    try:
        for chunk in chunks_of(file):
            if b"\0" in chunk:
                return file.tell() - len(chunk) + chunk.index(b"\0")
            if not chunk.isascii() or decoder.getstate()[0]:
                decoder.decode(chunk)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        return file.tell() - len(error.object) + error.start
    return None


def _line_count(content: bytes) -> int:
    signs = np.frombuffer(content, np.uint8)
    ends = signs == ord("\n")
    if b"\r" in content:
        ends[:-1] |= (signs[:-1] == ord("\r")) & ~ends[1:]
    return int(np.count_nonzero(ends[:-1])) + 1
