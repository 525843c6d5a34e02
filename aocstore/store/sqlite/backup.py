"""Copy one revision of a store to another file, while others go on writing."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from aocstore.errors import InputError, StorageError
from aocstore.store.sqlite import upgrade, wal
from aocstore.store.sqlite.connection import STORAGE_FAULTS, driver, storage_error
from aocstore.store.sqlite.integrity import file_faults
from aocstore.store.sqlite.stamps import stamp_commit
from aocstore.support.atomic_file import drafting

_PAGES_AT_ONCE = 4096  # Between two steps, Ctrl-C gets through.


def backup(connection: sa.Connection, source: Path, target: Path, overwrite: bool) -> int:
    """Copy what the open transaction of `connection` sees, and return its revision.

    A store of an older format is copied as it is, so that its release can open the backup.
    """
    connection = connection.info.get(upgrade.ORIGINAL, connection)
    try:
        _check_target(source, target, overwrite)
    except OSError as fault:
        raise storage_error(target, fault) from fault
    if faults := file_faults(connection):  # A corrupt copy must not replace a sound one.
        raise StorageError(f"{source} is not copied, as {faults[0]}")
    try:
        mode = source.stat().st_mode & 0o666 | 0o600
        with drafting(target, mode, overwrite) as draft, closing(sqlite3.connect(draft)) as copy:
            copy.execute("PRAGMA journal_mode = OFF")
            # Without a transaction, each commit of another program would restart a copy in steps.
            db = driver(connection)
            db.backup(
                copy, pages=_PAGES_AT_ONCE if db.in_transaction else -1, progress=lambda *_: None
            )
            if copy.execute("SELECT 1 FROM sqlite_schema WHERE name = 'home'").fetchall():
                # The copy is a store of its own, which the original's WAL does not fit.
                copy.execute("PRAGMA secure_delete = ON")
                with copy:
                    copy.execute("DELETE FROM home")
                    stamp_commit(copy)
            return int(copy.execute("SELECT coalesce(max(revision), 0) FROM log").fetchone()[0])
    except STORAGE_FAULTS as fault:
        raise storage_error(target, fault) from fault


def _check_target(source: Path, target: Path, overwrite: bool) -> None:
    if target.exists() and target.samefile(source):
        raise InputError(f"{target} is the store itself")
    if os.path.realpath(target) in [f"{source}{suffix}" for suffix in wal.SIDE_FILES]:
        raise InputError(f"{target} is one of the store's own side files")
    if os.path.lexists(target) and not overwrite:
        raise InputError(
            f"{target} exists; use --overwrite (overwrite=True in Python) to replace it"
        )
    if wal.has_wal(target.resolve()):
        raise InputError(
            f"{target} is in use, or has a log {target.name}-wal that would spoil a copy"
        )
    if target.exists() and not target.is_file():
        raise InputError(f"{target} is a folder or a device, not a file")
