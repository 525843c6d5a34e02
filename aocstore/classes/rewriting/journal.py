"""Changes all files or none, also if the process is killed.

Before the first file is written, a journal beside the store gets the old and the new content of
them all. It goes when the store has the result. A run that finds a journal undoes the change.
"""

import os
import sys
from base64 import b64decode, b64encode
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import orjson

from aocstore.classes.rewriting.patches import FileChange
from aocstore.errors import InputError, StorageError
from aocstore.support.atomic_file import drafting, remove_drafts, sync
from aocstore.support.sequences import shared_length

_WRITTEN = b"written"  # This follows the changes once all of them are on the disk.


class Journal:
    """The journal of one store. The caller must keep other runs from using it."""

    def __init__(self, store: Path) -> None:
        self.path = Path(f"{store}-apply")

    def write(self, changes: Sequence[FileChange]) -> None:
        """Record the changes, and make them. `close` or `undo` must follow, also on failure."""
        for change in changes:
            _check_unchanged(change)
        entries = [[str(path), _text(old), _text(new)] for path, old, new in changes]
        with drafting(self.path, 0o600) as draft:
            draft.write_bytes(orjson.dumps(entries) + b"\n")
        for change in changes:
            _check_unchanged(change)
            _put(change.path, change.new)
        with self.path.open("ab") as file:
            file.write(_WRITTEN)
        sync(self.path)

    def undo(self) -> tuple[list[Path], bool]:
        """Restore the files of the recorded change. Return them, and whether it was undone.

        A file that someone has edited since is never overwritten. The change then stays if it
        was complete, and otherwise this raises `StorageError`.
        """
        remove_drafts(self.path)
        changes, is_complete = self._read()
        paths = [change.path for change in changes]
        for path in paths:
            remove_drafts(path)
        present = [content(path) for path in paths]
        edited = [c.path for c, now in zip(changes, present, strict=True) if _is_edited(c, now)]
        if edited and is_complete:
            return paths, False
        if edited:
            raise StorageError(
                f"an earlier apply stopped halfway, and {edited[0]} has been edited since; take "
                f"that edit back, or mend {', '.join(map(str, paths))} and delete {self.path}"
            )
        if is_complete:  # Should this be killed too, the change will no longer be complete.
            os.truncate(self.path, self.path.stat().st_size - len(_WRITTEN))
            sync(self.path)
        for change, now in zip(changes, present, strict=True):
            if now != change.old:
                _put(change.path, change.old)
        return paths, True

    def close(self) -> None:
        """Leave the files as they are now."""
        if self.path.exists():
            self.path.unlink()

    def _read(self) -> tuple[list[FileChange], bool]:
        entries, _, mark = (content(self.path) or b"[]").partition(b"\n")
        try:
            return [
                FileChange(Path(path), None if old is None else b64decode(old), b64decode(new))
                for path, old, new in orjson.loads(entries)
            ], mark == _WRITTEN
        except ValueError, TypeError:
            raise StorageError(f"{self.path} is damaged; check your files, and delete it") from None


def content(path: Path) -> bytes | None:
    """Return the content of a file, or None if there is no such file."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def changed_error(path: Path) -> InputError:
    return InputError(f"{path} has changed since the scan; run 'aocstore classes scan' again")


def _check_unchanged(change: FileChange) -> None:
    if content(change.path) != change.old:
        raise changed_error(change.path)


def _text(data: bytes | None) -> str | None:
    return None if data is None else b64encode(data).decode()


def _is_edited(change: FileChange, now: bytes | None) -> bool:
    if now in (change.old, change.new):
        return False
    if now is None or change.old is None or change.path.stat().st_nlink == 1:
        return True
    # A write in place that was cut short leaves the start of one content over the other.
    for written, below in [(change.new, change.old), (change.old, change.new)]:
        done = shared_length(now, written)
        if now[done:] == below[done:]:
            return False
    return True


def _put(path: Path, data: bytes | None) -> None:
    if data is None:
        path.unlink()
    elif path.exists() and path.stat().st_nlink > 1:
        with path.open("r+b") as file:  # A renamed draft would part the file from its other names.
            file.write(data)
            file.truncate()
        sync(path)
    else:
        with drafting(path) as draft:
            draft.write_bytes(data)
            if sys.platform != "win32":
                with suppress(OSError):  # There may be no file yet, or no right to give it away.
                    os.chown(draft, path.stat().st_uid, path.stat().st_gid)
