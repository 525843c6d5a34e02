"""Remembers what each scanned folder held, to notice the files that have come since."""

from collections.abc import Collection, Sequence
from pathlib import Path

import orjson
import sqlalchemy as sa

from aocstore.classes.languages import listing
from aocstore.classes.storage.schema import folder


def remember(db: sa.Connection, path: str, exclude: Sequence[str], files: Collection[str]) -> None:
    """Record a scan, in place of those of the same folder and the folders inside it."""
    db.execute(folder.delete().where(folder.c.path.between(f"{path}/", f"{path}/\U0010ffff")))
    record = orjson.dumps([exclude, list(files)]).decode()
    db.execute(folder.insert(), {"path": f"{path}/", "listing": record})


def scanned(db: sa.Connection) -> dict[str, list[str]]:
    """Map each path that was scanned to the globs that its scan left out."""
    rows = db.execute(folder.select().order_by("path")).all()
    return {path[:-1] or "/": orjson.loads(record)[0] for path, record in rows}


def added_files(db: sa.Connection, stored: Collection[str]) -> list[str]:
    """Return the source files that are new in the folders of the `stored` ones."""
    added: set[str] = set()
    for path, record in db.execute(folder.select()).all():
        exclude, known = orjson.loads(record)
        if Path(path).is_dir() and any(file.startswith(path) for file in stored):
            added |= listing.listing(Path(path), exclude).keys() - {*known, *stored}
    return sorted(added)
