"""Recognise, create and upgrade the file of a store, and connect to it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import sqlalchemy as sa

from aocstore.errors import BusyError, StorageError
from aocstore.store import schema
from aocstore.store.lock import WriteLock

_PRAGMAS = (
    "foreign_keys = ON",
    "synchronous = FULL",
    "fullfsync = ON",  # On macOS a plain fsync leaves the data in the drive's cache.
    "cache_size = -65536",
    "wal_autocheckpoint = 2000",
    f"journal_size_limit = {32 * 2**20}",
    "secure_delete = FAST",
)
_CAUSES = {
    "SQLITE_NOTADB": "is not a store: it is not a SQLite database",
    "SQLITE_CORRUPT": "is corrupt or cut short",
    "SQLITE_FULL": "cannot be written: the disk is full",
    "SQLITE_READONLY": "cannot be written: the file or its folder is read-only",
    "SQLITE_CANTOPEN": "cannot be opened; check its permissions and those of its folder",
    "SQLITE_IOERR": "could not be read or written",
}
STORAGE_FAULTS = (sqlite3.Error, sa.exc.DBAPIError, OSError)


def storage_error(path: Path, fault: BaseException) -> StorageError:
    """Translate one of `STORAGE_FAULTS`."""
    fault = getattr(fault, "orig", fault)
    if isinstance(fault, OSError):
        return StorageError(f"{path}: {fault.strerror or fault}")
    code = "_".join(getattr(fault, "sqlite_errorname", "").split("_")[:2])
    if code == "SQLITE_BUSY":
        return BusyError(f"{path} is busy: another program keeps it locked")
    return StorageError(f"{path} {_CAUSES.get(code, 'cannot be used')} ({fault})")


def connect(path: Path, timeout: float, mode: str = "rw") -> sa.Connection:
    """Connect with no implicit transactions: each caller says BEGIN and COMMIT itself."""
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=path.as_uri(), query={"uri": "true", "mode": mode}),
        poolclass=sa.NullPool,
        connect_args={"isolation_level": None, "check_same_thread": False, "timeout": timeout},
    )
    connection = engine.connect()
    try:
        for pragma in _PRAGMAS:
            connection.exec_driver_sql(f"PRAGMA {pragma}")
    except BaseException:
        connection.close()
        raise
    return connection


def prepare(path: Path, readonly: bool, create: bool, timeout: float) -> None:
    """Make sure that `path` is a store of this release. Anything else is refused untouched."""
    may_create = create and not readonly
    if path.is_dir():
        raise StorageError(f"{path} is a folder, not a store")
    if not path.exists():
        if not may_create:
            raise StorageError(f"{path}: there is no such store")
        if not path.parent.is_dir():
            raise StorageError(f"{path} cannot be created: there is no folder {path.parent}")
        with _write_lock(path, timeout):
            if not path.exists():
                _create(path, timeout)
    version = _version(path, timeout)
    if version == schema.HEAD:
        return
    if version is None and not may_create:
        raise StorageError(f"{path} is empty, not a store")
    if version is not None:
        _check_upgradable(path, version, readonly)
    with _write_lock(path, timeout):
        _upgrade(path, timeout)


@contextmanager
def _write_lock(path: Path, timeout: float) -> Iterator[None]:
    with closing(WriteLock(str(path))) as lock:
        lock.acquire(timeout)
        yield


def _version(path: Path, timeout: float) -> str | None:
    """Return the store's format version, or None for a database with nothing in it."""
    # Closing a writable connection would fold another program's log into its file. Without a log,
    # a read-only connection would leave one behind.
    mode = "ro" if Path(f"{path}-wal").exists() else "rw"
    with connect(path, timeout, mode) as connection:
        run = connection.exec_driver_sql
        run("BEGIN")
        application = run("PRAGMA application_id").scalar()
        if application == schema.APPLICATION_ID:
            return str(run("SELECT version_num FROM alembic_version").scalar())
        if application or run("SELECT count(*) FROM sqlite_schema").scalar():
            raise StorageError(f"{path} is not a store: it is another program's SQLite database")
        if path.stat().st_size == 1:  # SQLite takes a single byte for an empty database.
            raise StorageError(f"{path} {_CAUSES['SQLITE_NOTADB']}")
    return None


def _create(path: Path, timeout: float) -> None:
    """Build the file under another name, so that a crash leaves a whole store or none."""
    draft = Path(f"{path}-new")
    draft.unlink(missing_ok=True)
    for leftover in (
        f"{name}-{kind}" for name in (draft, path) for kind in ("wal", "shm", "journal")
    ):
        Path(leftover).unlink(missing_ok=True)
    try:
        _upgrade(draft, timeout)
        draft.rename(path)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def migrations_folder() -> Path:
    """A wheel has the migrations inside the package; a checkout has them beside it."""
    package = Path(__file__).parents[1]
    inside = package / "migrations"
    return inside if inside.is_dir() else package.parent / "migrations"


def _check_upgradable(path: Path, version: str, readonly: bool) -> None:
    from alembic.script import ScriptDirectory

    known = {script.revision for script in ScriptDirectory(migrations_folder()).walk_revisions()}
    if version not in known:
        raise StorageError(
            f"{path} has the format {version} of a newer release; upgrade aocstore to open it"
        )
    if readonly:
        raise StorageError(
            f"{path} has the older format {version}; open it for writing once to upgrade it"
        )


def _upgrade(path: Path, timeout: float) -> None:
    """Run the missing migrations in one transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(migrations_folder()).replace("%", "%%"))
    with connect(path, timeout, "rwc") as connection:
        run = connection.exec_driver_sql
        # A migration that recreates a table must not set off the keys that point at it.
        run("PRAGMA foreign_keys = OFF")
        run("PRAGMA journal_mode = WAL").scalar()
        run("BEGIN IMMEDIATE")
        run(f"PRAGMA application_id = {schema.APPLICATION_ID}")
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
        if run("PRAGMA foreign_key_check").first():
            raise StorageError(f"{path} cannot be upgraded: an object has lost its concept")
        run("COMMIT")
        # Closing would hide a failure to move the log into the file.
        run("PRAGMA wal_checkpoint(TRUNCATE)").all()
