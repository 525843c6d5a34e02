"""Recognise, create, upgrade and discard the file of a store."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from aocstore.errors import StorageError
from aocstore.files import sync
from aocstore.store import schema
from aocstore.store.connection import (
    CAUSES,
    STORAGE_FAULTS,
    connect,
    is_writable,
    patiently,
    reading_parameters,
)
from aocstore.store.lock import WriteLock

_ALEMBIC_LOCK = Lock()  # Alembic keeps the running migration in module globals.


class _Format(NamedTuple):
    version: str | None
    """None for a database with nothing in it."""
    is_wal: bool


def prepare(path: Path, readonly: bool, create: bool, timeout: float) -> None:
    """Make sure that `path` is a store of this release. Anything else is refused untouched."""
    may_create = create and not readonly
    if not path.exists():
        if not may_create:
            raise StorageError(f"{path}: there is no such store")
        if not path.parent.is_dir():
            raise StorageError(f"{path} cannot be created: there is no folder {path.parent}")
        with _write_lock(path, timeout):
            if not path.exists():
                _create(path)
    if not path.is_file():
        raise StorageError(f"{path} is not a store: it is a folder or a device")
    version, is_wal = patiently(lambda: _identify(path), timeout)
    may_write = not readonly and is_writable(path)
    if version is None and not (may_create and may_write):
        raise StorageError(f"{path} is empty, not a store")
    if version not in (None, schema.HEAD):
        _check_upgradable(path, version, may_write)
    if may_write and (version != schema.HEAD or not is_wal):
        with _write_lock(path, timeout):
            patiently(lambda: _upgrade(path), timeout)


@contextmanager
def _write_lock(path: Path, timeout: float) -> Iterator[None]:
    with closing(WriteLock(path)) as lock:
        lock.acquire(timeout)
        yield


def _identify(path: Path) -> _Format:
    with connect(path, **reading_parameters(path)) as connection:
        run = connection.exec_driver_sql
        run("BEGIN")
        application = run("PRAGMA application_id").scalar()
        # SQLite takes a single byte for an empty database, and fills a torn last page with zeros.
        is_torn = path.stat().st_size % run("PRAGMA page_size").scalar_one()
        if application != schema.APPLICATION_ID:
            if application or run("SELECT count(*) FROM sqlite_schema").scalar():
                raise StorageError(f"{path} is not a store: it is another program's database")
            if is_torn:
                raise StorageError(f"{path} {CAUSES['SQLITE_NOTADB']}")
            return _Format(None, is_wal=False)
        if is_torn and not _has_pages_in_log(path):
            raise StorageError(f"{path} {CAUSES['SQLITE_CORRUPT']} (its last page is not whole)")
        version = run("SELECT version_num FROM alembic_version").scalar()
        if version is None:
            raise StorageError(f"{path} is damaged: it does not state its format; restore a backup")
        return _Format(str(version), run("PRAGMA journal_mode").scalar() == "wal")


def _has_pages_in_log(path: Path) -> bool:
    """A checkpoint that met a full disk can tear a page which the log still holds."""
    log = Path(f"{path}-wal")
    return log.exists() and log.stat().st_size > 0


def _create(path: Path) -> None:
    """Build the file under another name, so that a crash leaves a whole store or none."""
    draft = Path(f"{path}-aocdraft")
    try:
        _remove_database(draft)
        _remove_database(path)  # The log of a deleted store would corrupt the new one.
        _upgrade(draft, mode="rwc")
        draft.rename(path)
    finally:
        _remove_database(draft)
    sync(path.parent)


def discard_if_unused(path: Path) -> None:
    """Remove a store that was never written to, unless anything is connected to it."""
    with suppress(StorageError, *STORAGE_FAULTS), _write_lock(path, 0), connect(path) as connection:
        run = connection.exec_driver_sql
        tables = run("SELECT name FROM sqlite_schema WHERE type = 'table'").scalars().all()
        # Not every commit makes a revision, so the other tables count too.
        if run("SELECT max(revision) FROM log").scalar() or any(
            run(f'SELECT 1 FROM "{table}" LIMIT 1').all()
            for table in set(tables) - {"log", "alembic_version"}
        ):
            return
        # Only the sole connection can leave WAL mode, and outside it SQLite refuses a latecomer's
        # writes to the removed file.
        if run("PRAGMA journal_mode = DELETE").scalar() == "delete":
            path.unlink()


def _remove_database(path: Path) -> None:
    for suffix in ("-wal", "-shm", "-journal", ""):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def migrations_folder() -> Path:
    """A wheel has the migrations inside the package; a checkout has them beside it."""
    package = Path(__file__).parents[1]
    inside = package / "migrations"
    return inside if inside.is_dir() else package.parent / "migrations"


def _check_upgradable(path: Path, version: str | None, may_write: bool) -> None:
    from alembic.script import ScriptDirectory

    known = {script.revision for script in ScriptDirectory(migrations_folder()).walk_revisions()}
    if version not in known:
        raise StorageError(
            f"{path} has the format {version} of a newer release; upgrade aocstore to open it"
        )
    if not may_write:
        raise StorageError(
            f"{path} has the older format {version}; open it for writing once to upgrade it"
        )


def _upgrade(path: Path, mode: str = "rw") -> None:
    """Run the missing migrations in one transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(migrations_folder()).replace("%", "%%"))
    with _ALEMBIC_LOCK, connect(path, mode=mode) as connection:
        run = connection.exec_driver_sql
        # A migration that recreates a table must not set off the keys that point at it.
        run("PRAGMA foreign_keys = OFF")
        run("PRAGMA journal_mode = WAL").scalar()
        run("BEGIN IMMEDIATE")
        run(f"PRAGMA application_id = {schema.APPLICATION_ID}")
        config.attributes["connection"] = connection
        # Earlier damage is for `rebuild` to repair, which it can do only after the upgrade.
        broken_before = len(run("PRAGMA foreign_key_check").all())
        command.upgrade(config, "head")
        if len(run("PRAGMA foreign_key_check").all()) > broken_before:
            raise StorageError(f"{path} cannot be upgraded: a migration broke a foreign key")
        run("COMMIT")
        # Closing would hide a failure to move the log into the file.
        run("PRAGMA wal_checkpoint(TRUNCATE)").all()
