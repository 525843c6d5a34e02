"""From a file's bytes to its lines: unpacking, limits, decoding and line ends."""

import logging
import os
import re
import sys
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from io import BufferedReader
from pathlib import Path
from pkgutil import resolve_name
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

from aocstore.errors import InputError
from aocstore.support import limits
from aocstore.support.open_stores import refuse_open_store
from aocstore.support.validation import quoted

FilePath = str | os.PathLike[str]

STANDARD_INPUT = "-"
CHUNK_SIZE = 2**20
LINE_END = re.compile(r"\r\n?|\n")
_KEPT_IN_MEMORY = 2**25  # More bytes wait on disk until the file is known to be within the limits.
PACKED_SUFFIX = re.compile(r"\.(gz|bz2|xz|lz4|zst|zip)\Z", re.IGNORECASE)
_PACKED = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<bz2>BZh[1-9](?:1AY&SY|\x17rE8P))|(?P<xz>\xfd7zXZ\0)"
    rb"|(?P<lz4>\x04\x22\x4d\x18)|(?P<zstd>\x28\xb5\x2f\xfd)"
)
_OPENERS = {"gzip": "gzip:open", "bz2": "bz2:open", "xz": "lzma:open"}  # pyarrow has the others.
_NOT_TEXT = {
    b"SQLite format 3\0": "a store or another SQLite database, not text",
    b"PAR1\x15": "Parquet, not text; use --format parquet",
    b"PK\x03\x04": "a zip archive; unpack it, or for a workbook use --format xlsx",
    b"7z\xbc\xaf\x27\x1c": "a 7z archive; unpack it",
    b"\xd0\xcf\x11\xe0\xa1\xb1": "an old or locked Office file; save it as .xlsx or .csv",
}
_OVERRIDE = "name its encoding with --encoding (encoding= in Python)"

_log = logging.getLogger(__name__)


class Text(NamedTuple):
    """Consecutive lines of a file, without their ends."""

    source: str
    lines: list[str]
    first: int = 1
    """The number of the first line."""

    def filled_lines(self) -> Iterator[tuple[int, str]]:
        """Yield the number and the text of each line that is not blank."""
        for number, line in enumerate(self.lines, self.first):
            if line and not line.isspace():
                yield number, line


def label(path: FilePath) -> str:
    """Return the name by which messages refer to a file."""
    return "<stdin>" if path == STANDARD_INPUT else os.fspath(path)


def located(source: str, line: int, cause: object) -> InputError:
    """Make an error about a line of a file."""
    return InputError(f"{source}:{line}: {cause}")


def check_line_length(source: str, line: int, length: int) -> None:
    """Refuse a line that is longer than the limit."""
    if length > limits.LINE_LENGTH:
        cause = f"the line is longer than the limit of {limits.LINE_LENGTH:,} bytes"
        raise located(source, line, cause)


def check_size(source: str, size: int, limit: int) -> None:
    """Refuse a file that is longer than the limit."""
    if size > limit:
        raise InputError(f"{source}: the file is longer than the limit of {limit:,} bytes")


def check_packing(source: str, packed: int, unpacked: int) -> None:
    """Refuse a large file that is packed far more tightly than real data can be."""
    if unpacked > max(limits.FILE_SIZE, limits.PACKING_RATIO * packed):
        raise InputError(
            f"{source}: the file is longer than the limit of {limits.FILE_SIZE:,} bytes for one "
            f"that unpacks to over {limits.PACKING_RATIO} times its size; unpack it first"
        )


class InputFile:
    """A file or standard input. Read it only once, as bytes, as a string or as lines."""

    def __init__(self, path: FilePath, encoding: str | None = None) -> None:
        self.path = path
        self.encoding = encoding
        self.name = label(path)

    @contextmanager
    def unpacked(self, limit: int, has_lines: bool = True) -> Iterator[IO[bytes]]:
        """Give the bytes as a file that can seek, once they are known to be within the limits."""
        with opened(self.path) as file, SpooledTemporaryFile(_KEPT_IN_MEMORY) as spool:
            chunks = chunks_of(file)
            kept: IO[bytes] = spool
            mark = _PACKED.match(file.peek(10))
            if mark or self.name.lower().endswith(".gz"):
                chunks = _unpacked(self.name, (mark and mark.lastgroup) or "gzip", file, spool)
            elif self.path != STANDARD_INPUT and Path(self.path).is_file():
                check_size(self.name, Path(self.path).stat().st_size, limit)
                kept, chunks = file, chunks if has_lines else iter(())
            length = 0  # This is the length of the line so far.
            for chunk in chunks:
                if kept is spool:
                    spool.write(chunk)
                check_size(self.name, kept.tell(), limit)
                ends = [end for end in (b"\n", b"\r") if end in chunk]
                length += min(map(chunk.find, ends), default=len(chunk))
                if has_lines and length > limits.LINE_LENGTH:
                    check_line_length(self.name, line_at(kept, kept.tell() - len(chunk)), length)
                if ends:
                    length = len(chunk) - 1 - max(map(chunk.rfind, ends))
            kept.seek(0)
            yield kept

    def content(self) -> bytes:
        """Return the bytes, unpacked and within the limits."""
        with self.unpacked(limits.FILE_SIZE) as file:
            return file.read()

    def string(self) -> str:
        """Return the text, with its line ends as they are."""
        return decode(self.name, self.content(), self.encoding)

    def text(self) -> Text:
        """Return the lines. They end in LF, CRLF or CR, and the last end is optional."""
        lines = _split(self.string())
        if not lines[-1]:
            lines.pop()
        return Text(self.name, lines)


def read_text(path: FilePath, encoding: str | None = None) -> Text:
    """Read the lines of a file or of standard input."""
    return InputFile(path, encoding).text()


@contextmanager
def opened(path: FilePath) -> Iterator[BufferedReader]:
    """Open a file or standard input, and turn a failure to read it into an `InputError`."""
    try:
        if path != STANDARD_INPUT:
            if Path(path).is_file():  # Windows gives devices such as NUL no identity to compare.
                refuse_open_store(path)
            with Path(path).open("rb") as file:
                yield file
        elif sys.stdin is None:
            raise InputError(f"{label(path)}: it is closed")
        else:
            with open(sys.stdin.fileno(), "rb", closefd=False) as file:
                yield file
    except OSError as error:
        raise InputError(f"{label(path)}: {error.strerror or error}") from None


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    """Yield the rest of a file in pieces."""
    return iter(partial(file.read, CHUNK_SIZE), b"")


def line_at(file: IO[bytes], position: int) -> int:
    """Find the number of the line that has the byte at `position`, for an error message."""
    file.seek(0)
    feeds = returns = 0
    while chunk := file.read(min(CHUNK_SIZE, position - file.tell())):
        feeds, returns = feeds + chunk.count(b"\n"), returns + chunk.count(b"\r")
    return 1 + (feeds or returns)


class _CountingReader:
    """Counts the bytes that are read, since a pipe cannot tell its position."""

    def __init__(self, file: IO[bytes]) -> None:
        self._read, self.count, self.closed = file.read, 0, False

    def close(self) -> None:
        self.closed = True

    def read(self, size: int) -> bytes:
        chunk = self._read(size)
        self.count += len(chunk)
        return chunk


def _unpacked(source: str, codec: str, file: BufferedReader, spool: IO[bytes]) -> Iterator[bytes]:
    """Yield a packed file's bytes in pieces, which the caller adds to `spool`."""
    if not file.peek(1):
        raise located(source, 1, f"the {codec} file is empty")
    packed = _CountingReader(file)
    opener = resolve_name(_OPENERS.get(codec, "pyarrow:CompressedInputStream"))
    with opener(packed, "rb" if codec in _OPENERS else codec) as stream:
        # pyarrow's `read1` never frees its bytes if it fails.
        read = stream.read1 if codec in _OPENERS else stream.read_buffer
        while True:
            try:
                chunk = bytes(read(CHUNK_SIZE))
            except Exception as error:  # Each library has its own errors.
                state = "cut short" if isinstance(error, EOFError) else f"corrupt: {error}"
                line = line_at(spool, spool.tell())
                raise located(source, line, f"the {codec} file is {state}") from None
            if not chunk:
                return
            check_packing(source, packed.count, spool.tell() + len(chunk))
            yield chunk


def decode(source: str, content: bytes, encoding: str | None, first: int = 1) -> str:
    """Decode bytes, and drop a byte-order mark. `first` is the number of their first line."""
    if first == 1 and (mark := next(filter(content.startswith, _NOT_TEXT), None)):
        raise InputError(f"{source}: the file is {_NOT_TEXT[mark]}")
    if encoding is None and content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        encoding = "utf-16"
    if encoding is None:
        text = _decode_unknown(source, content, first)
    else:
        try:
            text = content.decode(encoding).removeprefix("\ufeff")
        except UnicodeDecodeError as error:
            before = error.object[: error.start].decode(encoding, "replace")
            cause = f"byte 0x{error.object[error.start]:02x} is not valid {encoding}"
            raise located(source, first - 1 + len(_split(before)), cause) from None
        except LookupError, ValueError:
            raise InputError(f"there is no text encoding {quoted(encoding)}") from None
    if (position := text.find("\0")) >= 0:
        cause = "the line has a NUL: the file is not text, or is UTF-16 with no byte-order mark"
        raise located(source, first - 1 + len(_split(text[:position])), f"{cause}; {_OVERRIDE}")
    return text


def _decode_unknown(source: str, content: bytes, first: int) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        # Windows-1252 would garble each letter that is sound UTF-8.
        if not content.decode("utf-8-sig", "ignore").isascii():
            line = first - 1 + len(_split(error.object[: error.start].decode()))
            cause = f"byte 0x{error.object[error.start]:02x} is not UTF-8, but other letters are"
            raise located(source, line, f"{cause}; correct the file, or {_OVERRIDE}") from None
    try:
        text = content.removeprefix(BOM_UTF8).decode("cp1252")
    except UnicodeDecodeError:
        cause = f"the file is not UTF-8, UTF-16 or Windows-1252; {_OVERRIDE}"
        raise InputError(f"{source}: {cause}") from None
    _log.warning("%s is not UTF-8, so it is read as Windows-1252; if not, %s", source, _OVERRIDE)
    return text


def _split(text: str) -> list[str]:
    # `str.splitlines` would also split on characters that can be part of a name.
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Where files have been concatenated, their byte-order marks stand at the start of lines.
    return text.replace("\n\ufeff", "\n").split("\n")
