"""Connections for threads to borrow, kept out of forked children."""

import os
from contextlib import suppress
from pathlib import Path
from weakref import WeakSet

from aocstore.errors import StaleError, StorageError
from aocstore.store.connection import (
    CAUSES,
    connect,
    has_log,
    is_writable,
    patiently,
    reading_parameters,
)
from aocstore.store.journal import Journal
from aocstore.store.lock import WriteLock
from aocstore.store.session import Session


class Seat:
    """A session with its place in the writers' queue."""

    def __init__(self, path: Path, readonly: bool) -> None:
        self.path = path
        self.is_inherited = False
        self._is_writable = is_writable(path)
        parameters = {} if self._is_writable else reading_parameters(path)
        # SQLite takes no locks on an immutable file, so we watch for its owner's writes ourselves.
        self._frozen_as = self._stamp() if "immutable" in parameters else None
        self._lock = WriteLock(path)
        _open_seats.add(self)
        self.session = Session(connect(path, **parameters))
        if readonly:
            self.session.db.execute("PRAGMA query_only = ON")

    def begin(self, writing: bool, timeout: float) -> None:
        if writing:
            if not self._is_writable:
                raise StorageError(f"{self.path} {CAUSES['SQLITE_READONLY']}")
            timeout = self._lock.acquire(timeout)
        patiently(lambda: self.session.begin(writing), timeout)

    def end(self) -> None:
        """Roll back what is not committed, and let the next writer in."""
        self.session.order.journal = Journal()
        if self.session.db.in_transaction:
            self.session.db.execute("ROLLBACK")
        self._lock.release()

    def close(self) -> None:
        self.session.connection.close()
        self._lock.close()
        _open_seats.discard(self)

    def is_outdated(self) -> bool:
        return self._frozen_as is not None and (
            has_log(self.path) or self._stamp() != self._frozen_as
        )

    def check(self) -> None:
        """Refuse what was just read, or is about to be, if the connection cannot be trusted."""
        if self.is_inherited:
            raise _forked(self.path)
        if self._frozen_as is not None and self._stamp() != self._frozen_as:
            raise StaleError(f"{self.path} was written during this read; read it again")

    def _stamp(self) -> tuple[int, int]:
        status = self.path.stat()
        return status.st_mtime_ns, status.st_size


class Pool:
    def __init__(self, path: Path, readonly: bool, timeout: float) -> None:
        self._path, self._readonly, self._timeout = path, readonly, timeout
        self._idle: list[Seat] = []  # The last one in is the next one out: its caches are warm.
        self._is_closed = False
        self._check_not_inherited()
        _pools.add(self)

    def take(self) -> Seat:
        if self._is_closed:
            raise StorageError(f"{self._path} is closed")
        if _inherited:
            self._check_not_inherited()
        with suppress(IndexError):
            while (seat := self._idle.pop()).is_outdated():
                seat.close()
            return seat
        return patiently(lambda: Seat(self._path, self._readonly), self._timeout)

    def give_back(self, seat: Seat) -> None:
        self._idle.append(seat)
        if self._is_closed or len(self._idle) > _MOST_IDLE:
            self.close_idle(keep=0 if self._is_closed else _MOST_IDLE)

    def close(self) -> None:
        self._is_closed = True
        self.close_idle()

    def close_idle(self, keep: int = 0) -> None:
        with suppress(IndexError):
            while len(self._idle) > keep:
                if not (seat := self._idle.pop(0)).is_inherited:
                    seat.close()

    def _check_not_inherited(self) -> None:
        if any(seat.path == self._path for seat in _inherited):
            raise _forked(self._path)


def _forked(path: Path) -> StorageError:
    return StorageError(
        f"{path} was in use when this process was forked, so SQLite cannot lock it here; "
        "fork outside transactions and snapshots, or start processes with 'spawn'"
    )


# A child inherits SQLite's belief that it holds the parent's file locks, but not the locks. So
# idle connections close before a fork, and the child never touches a file that was still open.
_MOST_IDLE = 8
_pools: WeakSet[Pool] = WeakSet()
_open_seats: WeakSet[Seat] = WeakSet()
_inherited: list[Seat] = []


def _before_fork() -> None:
    for pool in list(_pools):
        pool.close_idle()


def _after_fork_in_child() -> None:
    for seat in _open_seats:
        seat.is_inherited = True
        _inherited.append(seat)
    _open_seats.clear()


os.register_at_fork(before=_before_fork, after_in_child=_after_fork_in_child)
