"""One connection with its caches. One thread uses it at a time, inside a SQLite transaction."""

from collections.abc import Hashable

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from aocstore.errors import StorageError
from aocstore.store.order.attributes import Attributes
from aocstore.store.order.cache import StoredOrder
from aocstore.store.order.transfer import DamagedOrderError
from aocstore.store.order.values import Values
from aocstore.store.results import Info
from aocstore.store.sqlite import schema
from aocstore.store.sqlite.connection import driver

CACHE_BYTES = 64 * 2**20

_COUNTERS = """
    SELECT (SELECT version_num FROM alembic_version), coalesce(revision, 0),
        max(coalesce(next_key, 1), (SELECT coalesce(max(key), 0) + 1 FROM concept))
    FROM (SELECT max(revision) AS revision, next_key FROM log)"""
# All lists come as one text, since SQLite's own JSON functions take several times as long.
_ALL_PARENTS = "CAST(group_concat(nullif(parents, '[]')) AS BLOB)"


class Session:
    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection
        self.db = driver(connection)
        self.attributes = Attributes(self.db)
        self.order = StoredOrder(self.db, self.attributes)
        self.values = Values(self.db)
        self.revision = 0
        self.state: Hashable = 0
        """The revision or, after an uncommitted edit, a token that equals no other state."""
        self.application: str | None = None
        """Who is editing: an application with its own tables, or None for a plain edit."""
        self._data_version: int | None = None
        self._first_objects: tuple[Hashable, dict[int, list[str]]] = None, {}
        self._counted: tuple[int, tuple[int, ...]] | None = None

    def begin(self, writing: bool) -> None:
        """Start a transaction, and drop the caches if another connection has written."""
        db = self.db
        if not db.in_transaction:  # A retry after a busy file has begun one already.
            db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        (version,) = db.execute("PRAGMA data_version").fetchone()
        if version != self._data_version:
            self.forget()
            format_version, self.revision, self.order.next_key = db.execute(_COUNTERS).fetchone()
            if format_version != schema.HEAD:
                raise StorageError("a newer release has upgraded the store since it was opened")
            self._data_version = version
        self.attributes.begin()
        self.state, self.application = self.revision, None

    def forget(self) -> None:
        self.order.forget()
        self.attributes.forget()
        self.values.forget()
        self._counted, self._first_objects = None, (None, {})

    @property
    def first_objects(self) -> dict[int, list[str]]:
        """A cache of the first names at each concept, which lasts until the next edit."""
        if self._first_objects[0] != self.state:
            self._first_objects = self.state, {}
        return self._first_objects[1]

    def invalidate(self) -> None:
        """Trust nothing that is held in memory, the counters included."""
        self.forget()
        self._data_version = None

    def trim(self) -> None:
        """Keep the caches within their bound. Only between edits, when no node is in use."""
        if self.order.cached_bytes + self.attributes.cached_bytes > CACHE_BYTES:
            self.order.flush()
            self.forget()

    def note_counts(self, *counts: int) -> None:
        """Spare `info` its scan until the next write, as a batch build has counted everything."""
        self._counted = self.db.total_changes, counts

    def info(self) -> Info:
        self.order.flush()
        if self._counted and self._counted[0] == self.db.total_changes:
            return Info._make([*self._counted[1], self.revision])
        query = f"""
            SELECT * FROM
                (SELECT count(*) FROM object),
                (SELECT count(*) FROM attribute),
                (SELECT coalesce(sum(objects * size), 0), count(*), {_ALL_PARENTS} FROM concept)"""
        objects, attributes, incidences, concepts, parents = self.db.execute(query).fetchone()
        edges = len(_keys(parents))
        if self.order.bottom.attributes:
            edges += len(self.childless())
        return Info(objects, attributes, incidences, concepts, edges, self.revision)

    def childless(self) -> list[int]:
        """Return the keys of the bottom's parents."""
        self.order.flush()
        query = f"SELECT CAST(group_concat(key) AS BLOB), {_ALL_PARENTS} FROM concept WHERE key > 0"
        keys, parents = map(_keys, self.db.execute(query).fetchone())
        childless: list[int] = keys[~np.isin(keys, parents)].tolist()
        return childless


def _keys(lists: bytes | None) -> NDArray[np.int64]:
    try:
        return np.fromstring((lists or b"").translate(None, b"[]"), np.int64, sep=",")
    except ValueError:
        raise DamagedOrderError("a concept cannot be decoded") from None
