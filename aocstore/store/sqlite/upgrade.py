"""Bring a store of an older format up to this release, in place or in a private copy."""

import logging
import os
from pathlib import Path
from threading import Lock

import sqlalchemy as sa

from aocstore.errors import StorageError
from aocstore.store.sqlite import schema
from aocstore.store.sqlite.connection import connect, connect_temporary, driver
from aocstore.store.sqlite.locating import shared_name
from aocstore.store.sqlite.stamps import stamp_commit

ORIGINAL = "original"
"""The key under which the `info` of an upgraded copy has the connection to the store."""

_ALEMBIC_VERSION = sa.table("alembic_version", sa.column("version_num"))
_ALEMBIC_LOCK = Lock()  # Alembic keeps the running migration in module globals.

_log = logging.getLogger(__name__)


def migrations_folder() -> Path:
    """A wheel has the migrations inside the package; a checkout has them beside it."""
    package = Path(__file__).parents[2]
    inside = package / "migrations"
    return inside if inside.is_dir() else package.parent / "migrations"


def stored_format(connection: sa.Connection) -> str | None:
    """Return the latest migration that the store has had."""
    version: str | None = connection.scalar(sa.select(_ALEMBIC_VERSION.c.version_num))
    return version


def refuse_newer(path: Path, version: str | None) -> None:
    """Refuse a format that none of this release's migrations leads from."""
    from alembic.script import ScriptDirectory

    known = {script.revision for script in ScriptDirectory(migrations_folder()).walk_revisions()}
    if version not in known:
        raise StorageError(
            f"{path} has the format {version} of a newer release; upgrade aocstore to open it"
        )


def upgrade(path: Path, home: Path, is_alone: bool = False, mode: str = "rw") -> None:
    """Run the missing migrations in one transaction. `home` is the store's final name."""
    with connect(path, is_alone, mode=mode) as connection:
        run = connection.exec_driver_sql
        run("PRAGMA journal_mode = WAL").scalar()
        if is_alone and shared_name(path):  # Another process was first.
            return
        _migrate(connection, path)
        set_home(connection, home, path.stat().st_ino)
        run("COMMIT")
        # Closing would hide a failure to move the WAL into the file.
        run("PRAGMA wal_checkpoint(TRUNCATE)").all()


def set_home(connection: sa.Connection, path: Path, inode: int) -> None:
    """Record the name under which the store is written, and so where its WAL is."""
    replace = schema.home.insert().prefix_with("OR REPLACE")
    connection.execute(replace, {"key": 0, "path": os.fsencode(path), "inode": str(inode)})
    stamp_commit(driver(connection))


def upgraded_copy(source: sa.Connection, path: Path) -> sa.Connection:
    """Connect to a temporary, upgraded copy of a store that must stay as it is."""
    _log.info("Upgrading a copy of %s; any edit would upgrade the store for good", path)
    copy = connect_temporary()
    copy.info[ORIGINAL] = source
    try:
        driver(source).backup(driver(copy))
        _migrate(copy, path)
        copy.exec_driver_sql("COMMIT")
    except BaseException:
        copy.close()
        raise
    return copy


def _migrate(connection: sa.Connection, path: Path) -> None:
    """Begin a transaction and run the migrations in it. The caller commits."""
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(migrations_folder()).replace("%", "%%"))
    config.attributes["connection"] = connection
    run = connection.exec_driver_sql
    # A migration that recreates a table must not set off the keys that point at it.
    run("PRAGMA foreign_keys = OFF")
    run("BEGIN IMMEDIATE")
    run(f"PRAGMA application_id = {schema.APPLICATION_ID}")
    # Earlier damage is for `rebuild` to repair, which it can do only after the upgrade.
    broken_before = len(run("PRAGMA foreign_key_check").all())
    with _ALEMBIC_LOCK:
        command.upgrade(config, "head")
    if len(run("PRAGMA foreign_key_check").all()) > broken_before:
        raise StorageError(f"{path} cannot be upgraded: a migration broke a foreign key")
