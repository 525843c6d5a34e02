"""Writers take turns on a lock file beside the store, the longest waiter first.

SQLite's own wait keeps no queue, so a busy writer starves the others, and the same holds for the
libraries filelock and portalocker. Holding this lock until the commit returns also keeps writes
and checkpoints apart, which SQLite before 3.51.3 needs to be safe from its WAL-reset bug.
"""

import os
import struct
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from time import perf_counter, sleep
from weakref import WeakSet

from aocstore.errors import BusyError
from aocstore.store.sqlite.wal import LOCK, side_file

_CLAIM = struct.Struct("dd")  # Since when the oldest waiter waits, and when it last said so.
_CLAIM_LASTS = 0.1
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.0001, 0.002

if sys.platform == "win32":
    import msvcrt

    _FLAGS = os.O_RDWR | os.O_CREAT | os.O_BINARY

    def _set_lock(file: int, is_held: bool) -> None:
        os.lseek(file, _CLAIM.size, os.SEEK_SET)  # Others could not read a claim that is locked.
        msvcrt.locking(file, msvcrt.LK_NBLCK if is_held else msvcrt.LK_UNLCK, 1)

    def _open(path: Path, store: Path) -> int:
        for _ in range(100):
            with suppress(PermissionError):  # That is the answer while the file is being removed.
                return os.open(path, _FLAGS)
            sleep(_LONGEST_PAUSE)
        return os.open(path, _FLAGS)

else:
    import fcntl

    def _set_lock(file: int, is_held: bool) -> None:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB if is_held else fcntl.LOCK_UN)

    def _open(path: Path, store: Path) -> int:
        """Open the lock file, or create it for all those who may write the store."""
        while True:
            with suppress(FileNotFoundError):
                return os.open(path, os.O_RDWR | os.O_NOFOLLOW)
            with suppress(FileExistsError):
                file = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o666)
                with suppress(OSError):
                    status = store.stat()
                    os.fchmod(file, status.st_mode & 0o666)
                    os.fchown(file, status.st_uid if os.geteuid() == 0 else -1, status.st_gid)
                return file

    def _abandon_all() -> None:
        """A child's copy of a handle would keep the lock held after its parent was killed."""
        for lock in _locks:
            lock.abandon()

    os.register_at_fork(after_in_child=_abandon_all)


class WriteLock:
    """The lock of one connection. Threads and processes queue alike."""

    def __init__(self, store: Path) -> None:
        self._store = store
        self._path = side_file(store, LOCK)
        self._file: int | None = None
        self._has_claim = False
        _locks.add(self)

    def __del__(self) -> None:
        self.abandon()

    def acquire(self, timeout: float) -> float:
        """Wait for the turn, and return how much of `timeout` is left."""
        since = perf_counter()
        try:
            while not self._try_turn(since):
                waited = perf_counter() - since
                if waited >= timeout:
                    raise BusyError(
                        f"{self._store} is busy: another writer kept it for {timeout:g} seconds"
                    )
                sleep(min(_SHORTEST_PAUSE + waited / 16, _LONGEST_PAUSE))
        finally:
            if self._has_claim:
                self._claim(0, 0)
        return timeout - (perf_counter() - since)

    def _try_turn(self, since: float) -> bool:
        """Take the lock if it is free and nobody has waited longer; or else claim the next turn."""
        while True:
            if self._file is None:
                self._file = _open(self._path, self._store)
            if _someone_older(self._file, since):
                self._has_claim = False
                return False
            if not _try_lock(self._file):
                self._claim(since, perf_counter())
                return False
            if os.fstat(self._file).st_nlink:
                return True
            self.release()  # Another connection removed the file as it closed.
            self.abandon()

    def _claim(self, since: float, seen: float) -> None:
        self._has_claim = seen > 0
        if self._file is not None:
            with suppress(OSError):  # A full disk costs only the fairness.
                os.lseek(self._file, 0, os.SEEK_SET)
                os.write(self._file, _CLAIM.pack(since, seen))

    def release(self) -> None:
        if self._file is not None:
            with suppress(PermissionError):  # So Windows says that the lock was not held.
                _set_lock(self._file, is_held=False)

    def close(self) -> None:
        """Let go, and remove the lock file unless a writer holds it."""
        if self._file is not None:
            with suppress(OSError):
                if sys.platform == "win32":  # It removes only a file that nobody has open.
                    self.release()
                    self.abandon()
                    self._path.unlink()
                elif _try_lock(self._file) and os.fstat(self._file).st_nlink:
                    self._path.unlink()
            self.release()
            self.abandon()

    def abandon(self) -> None:
        """Close this process's handle. A process that shares it, after a fork, keeps the lock."""
        file, self._file = self._file, None
        if file is not None:
            os.close(file)


_locks: WeakSet[WriteLock] = WeakSet()


@contextmanager
def write_lock(store: Path, timeout: float) -> Iterator[None]:
    """Hold the lock for one block, outside any connection."""
    with closing(WriteLock(store)) as lock:
        lock.acquire(timeout)
        yield


def _someone_older(file: int, since: float) -> bool:
    os.lseek(file, 0, os.SEEK_SET)
    claim = os.read(file, _CLAIM.size)
    if len(claim) < _CLAIM.size:
        return False
    waiting_since, seen = _CLAIM.unpack(claim)
    return bool(waiting_since < since and 0 <= perf_counter() - seen < _CLAIM_LASTS)


def _try_lock(file: int) -> bool:
    try:
        _set_lock(file, is_held=True)
    except BlockingIOError, PermissionError:
        return False
    return True
