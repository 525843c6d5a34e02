"""Reads and writes the facts of scanned files, and keeps the store's objects in step with them."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import orjson
import sqlalchemy as sa

from aocstore.classes.languages.codebase import Codebase
from aocstore.classes.model.facts import SourceFile
from aocstore.classes.storage import history, schema
from aocstore.context import Context
from aocstore.errors import InputError, StorageError
from aocstore.store import Store
from aocstore.store.sqlite.schema import object_

APPLICATION = "classes"

Sources = dict[str, SourceFile]
"""Scanned files by their paths."""

logger = logging.getLogger(__name__)


def check_store(store: object) -> None:
    if not isinstance(store, Store):
        raise InputError(f"expected a store from aocstore.open, not {type(store).__name__}")


def read_sources(db: sa.Connection) -> Sources:
    """Return all the files that the store has scanned."""
    sources = {}
    for path, folder, digest, facts in db.execute(schema.source.select()).all():
        try:
            sources[path] = SourceFile(path, folder, digest, orjson.loads(facts))
        except ValueError:
            raise StorageError(f"the facts of {path} are damaged; scan into a new store") from None
    return sources


def fingerprint(db: sa.Connection) -> int:
    """Hash all that was scanned. The revision will not do, as it stays when lines only move."""
    return hash(tuple(hash(tuple(row)) for row in db.execute(schema.source.select())))


def class_names(db: sa.Connection) -> Sequence[str]:
    """List the store's objects that are classes."""
    return db.scalars(sa.select(object_.c.name).filter_by(application=APPLICATION)).all()


def stored_sources(store: Store) -> Sources:
    """Return the scanned files of a store, which must have some."""
    if not (sources := store.read_tables(read_sources)):
        raise InputError(f"{store.path.name} has no classes; run 'aocstore classes scan' first")
    return sources


@contextmanager
def stored_hierarchy(store: Store) -> Iterator[Codebase]:
    """Yield the stored classes. Reads of the store inside the block see the same revision."""
    check_store(store)
    with store.snapshot():
        yield Codebase(stored_sources(store).values())


def replace(store: Store, db: sa.Connection, old: Sources, new: Sources) -> int:
    """Write the files that differ and update the store's objects. Return the number of classes."""
    if gone := [{"gone": path} for path in sorted(old.keys() - new.keys())]:
        db.execute(schema.source.delete().filter_by(path=sa.bindparam("gone")), gone)
    if rows := [
        {"path": path, "folder": folder, "digest": digest, "facts": orjson.dumps(module)}
        for path, folder, digest, module in new.values()
        if old.get(path) != (path, folder, digest, module)
    ]:
        db.execute(schema.source.insert().prefix_with("OR REPLACE"), rows)
    logger.info("Resolving names")
    hierarchy = Codebase(new.values())
    objects = hierarchy.objects
    owned = class_names(db)
    intents = {name: list(hierarchy.attributes(node).values()) for name, node in objects.items()}
    data = {name: {"bases": [base.name for base in node.bases]} for name, node in objects.items()}
    store.load(Context(intents, data=data))
    for name in owned:
        if name not in objects:
            store.remove_object(name)
    history.record(db, hierarchy, store.revision + 1, store.log_start)
    return len(objects)
