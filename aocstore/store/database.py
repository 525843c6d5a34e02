"""The one place that begins, commits and rolls back, for any number of threads."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from aocstore.errors import AocStoreError, InputError, StorageError, UnknownNameError
from aocstore.store import file, log
from aocstore.store.change import Change
from aocstore.store.file import STORAGE_FAULTS, storage_error
from aocstore.store.journal import Journal
from aocstore.store.lock import WriteLock
from aocstore.store.session import Session

T = TypeVar("T")

_REFUSALS = (InputError, UnknownNameError)  # Each step raises these before it changes anything.


class _Seat:
    """A session with its place in the writers' queue."""

    def __init__(self, path: Path, timeout: float, readonly: bool) -> None:
        self.session = Session(file.connect(path, timeout))
        self.lock = WriteLock(str(path))
        if readonly:
            self.session.db.execute("PRAGMA query_only = ON")

    def close(self) -> None:
        self.session.connection.close()
        self.lock.close()


class _Current(threading.local):
    session: Session | None = None
    change: Change | None = None


class Database:
    def __init__(self, path: Path, readonly: bool, create: bool, timeout: float) -> None:
        self.path, self.readonly, self.timeout = path, readonly, timeout
        self._closed = False
        self._current = _Current()
        self._idle: list[_Seat] = []  # The last one in is the next one out: its caches are warm.
        try:
            file.prepare(path, readonly, create, timeout)
        except STORAGE_FAULTS as fault:
            raise storage_error(path, fault) from fault

    def close(self) -> None:
        self._closed = True
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def read(self, query: Callable[[Session], T]) -> T:
        """Run a query on one revision: that of the surrounding block, or else the newest."""
        if self._current.session is None:
            with self.snapshot() as session:
                return self._guarded(query, session)
        return self._guarded(query, self._current.session)

    def write(self, edit: Callable[[Session], object]) -> Change:
        """Run an edit in the surrounding transaction, or else in one of its own."""
        session, change = self._current.session, self._current.change
        if session is None or change is None:
            with self.transaction():
                return self.write(edit)
        self._guarded(edit, session)
        session.state = object()
        return change

    def _guarded(self, step: Callable[[Session], T], session: Session) -> T:
        """Run one step. In a transaction, a failure other than a refusal dooms the block."""
        journal = session.order.journal
        self._check_alive(journal)
        try:
            session.trim()
            return step(session)
        except _REFUSALS:
            raise
        except BaseException as fault:
            if self._current.change is not None:
                journal.failure = fault
            if isinstance(fault, STORAGE_FAULTS):
                raise storage_error(self.path, fault) from fault
            raise

    def _check_alive(self, journal: Journal) -> None:
        if journal.failure is not None:
            raise StorageError(
                f"the transaction on {self.path} is rolled back, as a step in it failed: "
                f"{str(journal.failure) or type(journal.failure).__name__}"
            ) from journal.failure

    @contextmanager
    def snapshot(self) -> Iterator[Session]:
        if self._current.session is not None:
            yield self._current.session
            return
        seat = self._take()
        try:
            self._guarded(lambda session: session.begin("BEGIN"), seat.session)
            self._current.session = seat.session
            yield seat.session
        finally:
            self._give_back(seat)

    @contextmanager
    def transaction(self) -> Iterator[Change]:
        current = self._current
        if current.session is not None:
            if current.change is None:
                raise InputError("a store cannot be edited inside snapshot(); use transaction()")
            with self._savepoint(current.session):
                yield current.change
            return
        if self.readonly:
            raise StorageError(f"{self.path} was opened read-only")
        seat = self._take()
        session = seat.session
        try:
            self._guarded(lambda _: self._begin_writing(seat), session)
            current.session, current.change = session, Change(session.revision)
            change = current.change
            yield change
            vars(change).update(vars(self._guarded(self._commit, session)))
        except BaseException as error:
            untouched = session.state == session.revision and not session.order.journal.failure
            if not (untouched and isinstance(error, _REFUSALS)):
                session.invalidate()
            raise
        finally:
            self._give_back(seat)

    def _begin_writing(self, seat: _Seat) -> None:
        seat.lock.acquire(self.timeout)
        seat.session.begin("BEGIN IMMEDIATE")
        seat.session.attributes.release_keys()

    def _commit(self, session: Session) -> Change:
        change = log.close_revision(session)
        session.db.execute("COMMIT")
        session.revision = change.revision
        return change

    @contextmanager
    def _savepoint(self, session: Session) -> Iterator[None]:
        order, outer = session.order, session.order.journal

        def enter(_: Session) -> None:
            order.flush()
            session.db.execute("SAVEPOINT block")

        def undo(_: Session) -> None:
            session.forget()
            session.state = object()
            session.db.execute("ROLLBACK TO block")
            session.db.execute("RELEASE block")

        def keep(_: Session) -> None:
            session.db.execute("RELEASE block")
            outer.merge(inner)

        self._guarded(enter, session)
        inner = order.journal = Journal(outer)
        try:
            yield
            self._check_alive(inner)
        except BaseException:
            order.journal = outer
            # If SQLite has given up the whole transaction, this fails and dooms the outer block.
            with suppress(AocStoreError):
                self._guarded(undo, session)
            raise
        order.journal = outer
        self._guarded(keep, session)

    def _take(self) -> _Seat:
        if self._closed:
            raise StorageError(f"{self.path} is closed")
        with suppress(IndexError):
            return self._idle.pop()
        try:
            return _Seat(self.path, self.timeout, self.readonly)
        except STORAGE_FAULTS as fault:
            raise storage_error(self.path, fault) from fault

    def _give_back(self, seat: _Seat) -> None:
        """End whatever is open. A seat that cannot be cleaned is closed, which also rolls back."""
        self._current.session = self._current.change = None
        session = seat.session
        try:
            session.order.journal = Journal()
            if session.db.in_transaction:
                session.db.execute("ROLLBACK")
            seat.lock.release()
        except BaseException as fault:
            seat.close()
            if not isinstance(fault, STORAGE_FAULTS):
                raise
        else:
            self._idle.append(seat)
            if self._closed:
                self.close()
