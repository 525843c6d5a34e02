"""Writers take turns on a lock file beside the store, the longest waiter first.

SQLite's own wait keeps no queue, so a busy writer starves the others. Holding this lock until the
commit returns also keeps writes and checkpoints apart, which SQLite before 3.51.3 needs to be safe
from its WAL-reset bug.
"""

import fcntl
import os
import struct
import time
from contextlib import suppress

from aocstore.errors import BusyError

_CLAIM = struct.Struct("dd")  # Since when the oldest waiter waits, and when it last said so.
_CLAIM_LASTS = 0.1
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.0001, 0.002


class WriteLock:
    """The lock of one connection. Threads and processes queue alike."""

    def __init__(self, store: str) -> None:
        self._store = store
        self._path = f"{store}-lock"
        self._file: int | None = None

    def acquire(self, timeout: float) -> None:
        since = now = time.monotonic()
        claimed = False
        while True:
            if self._file is None:
                # Whoever may write the store may queue for it; SQLite checks the real right.
                self._file = os.open(self._path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
            first = not _someone_older(self._file, since)
            if first and _try_lock(self._file):
                if os.fstat(self._file).st_nlink:
                    break
                self._close_file()  # Another store tidied the file away: start on the new one.
                continue
            now = time.monotonic()
            if now - since >= timeout:
                raise BusyError(
                    f"{self._store} is busy: another writer kept it for {timeout:g} seconds"
                )
            if first:
                os.pwrite(self._file, _CLAIM.pack(since, now), 0)
                claimed = True
            time.sleep(min(_SHORTEST_PAUSE + (now - since) / 16, _LONGEST_PAUSE))
        if claimed:
            os.pwrite(self._file, _CLAIM.pack(0, 0), 0)

    def release(self) -> None:
        if self._file is not None:
            fcntl.flock(self._file, fcntl.LOCK_UN)

    def close(self) -> None:
        """Let go, and remove the lock file unless a writer holds it."""
        if self._file is not None and _try_lock(self._file) and os.fstat(self._file).st_nlink:
            with suppress(OSError):
                os.unlink(self._path)  # noqa: PTH108
        self._close_file()

    def _close_file(self) -> None:
        self.release()
        file, self._file = self._file, None
        if file is not None:
            os.close(file)


def _someone_older(file: int, since: float) -> bool:
    claim = os.pread(file, _CLAIM.size, 0)
    if len(claim) < _CLAIM.size:
        return False
    waiting_since, seen = _CLAIM.unpack(claim)
    return bool(waiting_since < since and 0 <= time.monotonic() - seen < _CLAIM_LASTS)


def _try_lock(file: int) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
