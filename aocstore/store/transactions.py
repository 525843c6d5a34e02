"""The one place that begins, commits and rolls back, for any number of threads."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from aocstore.errors import AocStoreError, InputError, StaleError, StorageError, UnknownNameError
from aocstore.store.change import Change
from aocstore.store.order.journal import Journal
from aocstore.store.order.session import Session
from aocstore.store.pool import Pool, PooledSession, refuse_inherited
from aocstore.store.sqlite import file
from aocstore.store.sqlite.connection import STORAGE_FAULTS, storage_error
from aocstore.store.writing import log

# Each step raises these before it changes anything.
_REFUSALS = (InputError, StaleError, UnknownNameError)


class _Current(threading.local):
    """The calling thread's open block: a transaction if it has a change, or else a snapshot."""

    pooled: PooledSession | None = None
    change: Change | None = None


class Transactions:
    """Hands each thread's reads and edits a session, inside a transaction.

    Every way in calls `_begin` and `_end` inside a `try`, and `_abort` after any exception. So a
    Ctrl-C that lands anywhere, even in `_end`, leaves no transaction open.
    """

    def __init__(self, path: Path, readonly: bool, create: bool, timeout: float) -> None:
        refuse_inherited(path)
        try:
            prepared = file.prepare(path, readonly, create, timeout)
        except STORAGE_FAULTS as fault:
            raise storage_error(path, fault) from fault
        self.path, self._readonly, self._timeout = prepared.path, readonly, timeout
        self._current = _Current()
        self._pool = Pool(prepared, readonly, timeout)

    def close(self) -> None:
        self._pool.close()

    @property
    def in_transaction(self) -> bool:
        return self._current.change is not None

    def read[T](self, query: Callable[[Session], T]) -> T:
        """Run a query on one revision: that of the surrounding block, or else the newest."""
        if pooled := self._current.pooled:
            return self._step(query, pooled)
        try:
            result = self._step(query, self._begin(writing=False))
            self._end()
            return result
        except BaseException as error:
            self._abort(error)
            raise

    def write(self, edit: Callable[[Session], object]) -> Change:
        """Run an edit in the surrounding transaction, or else in one of its own."""
        if pooled := self._current.pooled:
            change = self._open_change()
            self._step(edit, pooled)
            pooled.session.state = object()
            return change
        try:
            pooled = self._begin(writing=True)
            self._step(edit, pooled)
            change = self._commit(pooled)
            self._end()
            return change
        except BaseException as error:
            self._abort(error)
            raise

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        if self._current.pooled:
            yield
            return
        try:
            self._begin(writing=False)
            yield
            self._end()
        except BaseException as error:
            self._abort(error)
            raise

    @contextmanager
    def transaction(self) -> Iterator[Change]:
        if pooled := self._current.pooled:
            change = self._open_change()
            with self._savepoint(pooled):
                yield change
            return
        try:
            pooled = self._begin(writing=True)
            change = self._open_change()
            yield change
            vars(change).update(vars(self._commit(pooled)))
            self._end()
        except BaseException as error:
            self._abort(error)
            raise

    def _commit(self, pooled: PooledSession) -> Change:
        def commit(session: Session) -> Change:
            change = log.close_revision(session)
            pooled.guard.commit()
            session.revision = change.revision
            return change

        return self._step(commit, pooled)

    def _open_change(self) -> Change:
        if self._current.change is None:
            raise InputError("a store cannot be edited inside snapshot(); use transaction()")
        return self._current.change

    def _begin(self, writing: bool) -> PooledSession:
        if writing and self._readonly:
            raise StorageError(f"{self.path} was opened read-only")
        try:
            pooled = self._current.pooled = self._pool.take()
            pooled.begin(writing, self._timeout)
        except STORAGE_FAULTS as fault:
            raise storage_error(self.path, fault) from fault
        if writing:
            self._current.change = Change(pooled.session.revision)
        return pooled

    def _end(self) -> None:
        current = self._current
        pooled, current.change = current.pooled, None
        if pooled is None or pooled.is_inherited:
            current.pooled = None
            return
        try:
            pooled.end()
        except STORAGE_FAULTS:
            current.pooled = None
            pooled.close()  # This rolls back too.
        else:
            current.pooled = None
            self._pool.give_back(pooled)

    def _abort(self, error: BaseException) -> None:
        if pooled := self._current.pooled:
            session = pooled.session
            untouched = session.state == session.revision and not session.order.journal.failure
            if not (untouched and isinstance(error, _REFUSALS)):
                session.invalidate()
        self._end()

    def _step[T](self, step: Callable[[Session], T], pooled: PooledSession) -> T:
        """Run one step. In a transaction, any failure but a refusal dooms the innermost block."""
        session = pooled.session
        journal = session.order.journal
        self._check_alive(journal)
        try:
            pooled.check()
            session.trim()
            result = step(session)
            pooled.check()
            return result
        except _REFUSALS:
            raise
        except BaseException as fault:
            if self._current.change is not None:
                journal.failure = fault
            if isinstance(fault, STORAGE_FAULTS):
                pooled.check()
                raise storage_error(self.path, fault) from fault
            raise

    def _check_alive(self, journal: Journal) -> None:
        if journal.failure is not None:
            raise StorageError(
                f"the transaction on {self.path} is rolled back, as a step in it failed: "
                f"{str(journal.failure) or type(journal.failure).__name__}"
            ) from journal.failure

    @contextmanager
    def _savepoint(self, pooled: PooledSession) -> Iterator[None]:
        order = pooled.session.order
        outer = order.journal
        inner = Journal(outer)
        name = f"block_{inner.depth}"  # So that undoing a released block cannot hit an outer one.

        def enter(session: Session) -> None:
            order.flush()
            outer.failure = StorageError("a nested block could not be undone")
            session.db.execute(f"SAVEPOINT {name}")

        def undo(session: Session) -> None:
            session.forget()
            session.state = object()
            session.db.execute(f"ROLLBACK TO {name}")
            session.db.execute(f"RELEASE {name}")

        def keep(session: Session) -> None:
            session.db.execute(f"RELEASE {name}")
            outer.merge(inner)

        # The outer block stays doomed until this one has been undone or kept in full. That covers
        # a Ctrl-C in between, and SQLite giving up the whole transaction on a full disk.
        self._step(enter, pooled)
        try:
            order.journal = inner
            yield
            self._step(keep, pooled)
        except BaseException:
            order.journal = Journal(outer)
            with suppress(AocStoreError):
                self._step(undo, pooled)
                outer.failure = None
            raise
        else:
            outer.failure = None
        finally:
            order.journal = outer
