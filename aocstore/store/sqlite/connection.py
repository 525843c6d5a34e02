"""Connect to a SQLite file, wait for other programs, and translate what goes wrong."""

import os
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, cast

import sqlalchemy as sa

from aocstore.errors import BusyError, StorageError
from aocstore.store.sqlite import wal

STORAGE_FAULTS = (sqlite3.Error, sa.exc.DBAPIError, OSError)
CAUSES = {
    "SQLITE_NOTADB": "is not a store: it is not a SQLite database",
    "SQLITE_CORRUPT": "is corrupt or cut short",
    "SQLITE_FULL": "cannot be written: the disk is full",
    "SQLITE_READONLY": "cannot be written: the file or its folder is read-only",
    "SQLITE_CANTOPEN": "cannot be opened; check its permissions and those of its folder",
    "SQLITE_IOERR": "could not be read or written",
}

WAL_LIMIT = 32 * 2**20
"""Bytes. Twice what the WAL holds when SQLite checkpoints by itself."""

_PRAGMAS = (
    "foreign_keys = ON",
    "synchronous = FULL",
    "fullfsync = ON",  # On macOS a plain fsync leaves the data in the drive's cache.
    "cache_size = -65536",
    "wal_autocheckpoint = 4000",  # Pages: fewer than one edit in a hundred pays for a checkpoint.
    f"journal_size_limit = {WAL_LIMIT}",
    "secure_delete = FAST",
)
_IS_POSIX = os.name == "posix"
_SQLITE_WAIT = 0.1  # Seconds. SQLite's own wait is deaf to Ctrl-C, so `patiently` repeats it.


def connect(path: Path, is_alone: bool = False, **parameters: str) -> sa.Connection:
    """Connect with no implicit transactions: each caller says BEGIN and COMMIT itself.

    A connection that `is_alone` shuts out all others, and so needs no `-shm` file.
    """
    query = {"uri": "true", "mode": "rw", **parameters}
    first = ["locking_mode = EXCLUSIVE"] if is_alone else []
    return _connect(sa.URL.create("sqlite", database=path.as_uri(), query=query), *first)


def connect_temporary() -> sa.Connection:
    """Connect to a new database in a file that SQLite deletes when the connection closes."""
    return _connect(sa.URL.create("sqlite", database="file:", query={"uri": "true"}))


def _connect(url: sa.URL, *first_pragmas: str) -> sa.Connection:
    engine = sa.create_engine(
        url,
        poolclass=sa.NullPool,
        connect_args={"isolation_level": None, "check_same_thread": False, "timeout": _SQLITE_WAIT},
    )
    # SQLAlchemy would close the connection on Ctrl-C, though SQLite's is still sound.
    sa.event.listen(engine, "handle_error", lambda error: setattr(error, "is_disconnect", False))
    connection = engine.connect()
    try:
        for pragma in (*first_pragmas, *_PRAGMAS):
            connection.exec_driver_sql(f"PRAGMA {pragma}").close()
    except BaseException:
        connection.close()
        raise
    return connection


def driver(connection: sa.Connection) -> sqlite3.Connection:
    """Return the `sqlite3` connection inside one of SQLAlchemy's."""
    return cast(sqlite3.Connection, connection.connection.driver_connection)


def is_writable(path: Path) -> bool:
    """Tell whether this process may write both the file and its folder."""
    return all(os.access(place, os.W_OK, effective_ids=_IS_POSIX) for place in (path, path.parent))


class Access(NamedTuple):
    """A connection, and what it had to give up."""

    connection: sa.Connection
    has_locks: bool = True
    """Without SQLite's locks, a read is right only if nobody wrote the file meanwhile."""
    obstacle: BaseException | None = None
    """What kept SQLite from creating its side files. The connection is then only for reading."""


def connect_to_read(path: Path) -> Access:
    """Connect so that the file stays as it is and no side file is left behind.

    Closing a writable connection folds a WAL into the file. With no WAL, a read-only connection
    would create one that it cannot remove, and that could lock the file's owner out.
    """
    if wal.has_wal(path):
        return connect_somehow(path, mode="ro")
    if is_writable(path):
        return connect_somehow(path)
    return Access(connect(path, mode="ro", immutable="1"), has_locks=False)


def connect_somehow(path: Path, mode: str = "rw") -> Access:
    """Connect as usual or, on a full disk or in a read-only folder, without new side files."""
    try:
        return Access(connect(path, mode=mode))
    except STORAGE_FAULTS as fault:
        if error_name(fault) not in ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN"):
            raise
        if not wal.may_hold_commits(path):
            return Access(connect(path, mode="ro", immutable="1"), False, fault)
        if is_writable(path):
            return Access(connect(path, is_alone=True), True, fault)
        lockless = "unix-none" if _IS_POSIX else "win32-none"
        return Access(connect(path, is_alone=True, mode="ro", vfs=lockless), False, fault)


def patiently[T](step: Callable[[], T], timeout: float) -> T:
    """Repeat a step while a program that does not queue for our lock keeps the file busy."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            return step()
        except STORAGE_FAULTS as fault:
            if error_name(fault) != "SQLITE_BUSY" or time.monotonic() >= deadline:
                raise
        time.sleep(0.001)


def error_name(fault: BaseException) -> str:
    """Return the name of SQLite's primary result code, or nothing for another fault."""
    extended = getattr(getattr(fault, "orig", fault), "sqlite_errorname", "")
    return "_".join(extended.split("_")[:2])


def storage_error(path: Path, fault: BaseException) -> StorageError:
    """Translate one of `STORAGE_FAULTS`."""
    name, fault = error_name(fault), getattr(fault, "orig", fault)
    if getattr(fault, "sqlite_errorname", "") == "SQLITE_IOERR_SHMSIZE":
        name = "SQLITE_FULL"
    if isinstance(fault, OSError):
        return StorageError(f"{path}: {fault.strerror or fault}")
    if name == "SQLITE_BUSY":
        return BusyError(f"{path} is busy: another program kept it locked past the time limit")
    return StorageError(f"{path} {CAUSES.get(name, 'is damaged or unusable')} ({fault})")
