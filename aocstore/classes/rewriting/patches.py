"""Changes to files, and the unified diff that shows them."""

import os
import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

_CONTEXT = 3  # Lines before and after each change.
_NEEDS_QUOTES = re.compile(rb'[\x00-\x1f"\\]')


class FileChange(NamedTuple):
    """A file's content before and after. `old` is None for a new file."""

    path: Path
    old: bytes | None
    new: bytes

    @property
    def lines_removed(self) -> int:
        """How many lines shorter the file gets."""
        return len((self.old or b"").splitlines()) - len(self.new.splitlines())


def patch(changes: Iterable[FileChange], folder: Path) -> bytes:
    """Write a patch that `git apply` and `patch -p1` take when they run in `folder`."""
    return b"".join(line for change in sorted(changes) for line in _lines(change, folder))


def _lines(change: FileChange, folder: Path) -> Iterator[bytes]:
    # With a `diff --git` line, git would look for the file from the top of the repository.
    name = os.fsencode(change.path.resolve().relative_to(folder).as_posix())
    yield b"--- %s\n" % (b"/dev/null" if change.old is None else _quoted(b"a/" + name))
    yield b"+++ %s\n" % _quoted(b"b/" + name)
    yield from hunks(change)


def hunks(change: FileChange) -> Iterator[bytes]:
    """Yield the lines of one file's diff, without the two that name the file."""
    # For git, only a line feed ends a line.
    old, new = BytesIO(change.old or b"").readlines(), BytesIO(change.new).readlines()
    for hunk in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
        first, last = hunk[0], hunk[-1]
        yield b"@@ -%s +%s @@\n" % (_range(first[1], last[2]), _range(first[3], last[4]))
        for tag, old_start, old_end, new_start, new_end in hunk:
            yield from _marked(b" " if tag == "equal" else b"-", old[old_start:old_end])
            if tag != "equal":
                yield from _marked(b"+", new[new_start:new_end])


def _marked(mark: bytes, lines: list[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield mark + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n")


def _range(start: int, end: int) -> bytes:
    return b"%d,%d" % (start + (end > start), end - start)


def _quoted(name: bytes) -> bytes:
    if _NEEDS_QUOTES.search(name):
        return b'"%s"' % _NEEDS_QUOTES.sub(lambda found: b"\\%03o" % found[0][0], name)
    return name + b"\t" if b" " in name else name
