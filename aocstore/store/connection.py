"""Connect to a SQLite file, wait for other programs, and translate what goes wrong."""

import os
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import sqlalchemy as sa

from aocstore.errors import BusyError, StorageError

T = TypeVar("T")

STORAGE_FAULTS = (sqlite3.Error, sa.exc.DBAPIError, OSError)
CAUSES = {
    "SQLITE_NOTADB": "is not a store: it is not a SQLite database",
    "SQLITE_CORRUPT": "is corrupt or cut short",
    "SQLITE_FULL": "cannot be written: the disk is full",
    "SQLITE_READONLY": "cannot be written: the file or its folder is read-only",
    "SQLITE_CANTOPEN": "cannot be opened; check its permissions and those of its folder",
    "SQLITE_IOERR": "could not be read or written",
}

_PRAGMAS = (
    "foreign_keys = ON",
    "synchronous = FULL",
    "fullfsync = ON",  # On macOS a plain fsync leaves the data in the drive's cache.
    "cache_size = -65536",
    "wal_autocheckpoint = 2000",  # Pages: fewer than one edit in a hundred pays for a checkpoint.
    f"journal_size_limit = {32 * 2**20}",
    "secure_delete = FAST",
)
_SQLITE_WAIT = 0.1  # Seconds. SQLite's own wait is deaf to Ctrl-C, so `patiently` repeats it.


def connect(path: Path, **parameters: str) -> sa.Connection:
    """Connect with no implicit transactions: each caller says BEGIN and COMMIT itself."""
    query = {"uri": "true", "mode": "rw", **parameters}
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=path.as_uri(), query=query),
        poolclass=sa.NullPool,
        connect_args={"isolation_level": None, "check_same_thread": False, "timeout": _SQLITE_WAIT},
    )
    connection = engine.connect()
    try:
        for pragma in _PRAGMAS:
            connection.exec_driver_sql(f"PRAGMA {pragma}").close()
    except BaseException:
        connection.close()
        raise
    return connection


def is_writable(path: Path) -> bool:
    return all(os.access(place, os.W_OK, effective_ids=True) for place in (path, path.parent))


def has_log(path: Path) -> bool:
    """Tell whether the file is in use, or was when a program died."""
    return Path(f"{path}-wal").exists()


def reading_parameters(path: Path) -> dict[str, str]:
    """Return how to connect so that the file stays as it is and no side file is left behind.

    Closing a writable connection folds a log into the file. With no log, a read-only connection
    would create one that it cannot remove, and that could lock the file's owner out.
    """
    if has_log(path):
        return {"mode": "ro"}
    return {} if is_writable(path) else {"mode": "ro", "immutable": "1"}


def patiently(step: Callable[[], T], timeout: float) -> T:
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
    if isinstance(fault, OSError):
        return StorageError(f"{path}: {fault.strerror or fault}")
    if name == "SQLITE_BUSY":
        return BusyError(f"{path} is busy: another program kept it locked past the time limit")
    return StorageError(f"{path} {CAUSES.get(name, 'is damaged or unusable')} ({fault})")
