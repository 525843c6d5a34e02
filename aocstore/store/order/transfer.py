"""Move whole tables in and out of SQLite, on the driver's own connection."""

import logging
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from aocstore.errors import StorageError
from aocstore.support import progress
from aocstore.support.prefetch import map_ahead

Columns = Sequence[Sequence[Any]]

_ROWS_WRITTEN_AT_ONCE = 2**15
_ITEMS_WRITTEN_AT_ONCE = 2**20
_ROWS_READ_AT_ONCE = 2**13
_VALUES_AT_ONCE = 16_000
_INDEX_BYTES = 80  # for each object, with a name as long as a UUID

_log = logging.getLogger(__name__)


class DamagedOrderError(StorageError):
    """The stored order contradicts itself, so an edit or a look-up cannot go on."""

    def __init__(self, detail: str) -> None:
        super().__init__(f"the stored order is damaged ({detail}); rebuild repairs it")


class DamagedRelationError(StorageError):
    def __init__(self, detail: str) -> None:
        super().__init__(f"the stored relation is damaged ({detail}); restore a backup")


def insert_parts(
    db: sqlite3.Connection,
    table: sa.Table,
    names: Sequence[str],
    count: int,
    columns_of: Callable[[slice], Columns],
    items: int = 0,
) -> None:
    """Insert so many rows in parts, while another thread makes the columns of the next part."""
    parts = spans(count, items)
    prepared = map_ahead(lambda part: _interleaved(columns_of(part)), parts)
    for part, values in zip(parts, prepared, strict=True):
        progress.report(_log, f"Writing the {table.name.replace('_', ' ')}s", part.start, count)
        _insert(db, table, names, values)


def spans(count: int, items: int = 0) -> list[slice]:
    """Cut so many rows into the parts that are turned into Python objects at a time.

    The parts are shorter if the rows together have many `items`, such as attributes.
    """
    step = min(_ROWS_WRITTEN_AT_ONCE, count * _ITEMS_WRITTEN_AT_ONCE // (items + 1) + 1)
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]


def insert_columns(db: sqlite3.Connection, table: sa.Table, **columns: Sequence[Any]) -> None:
    _insert(db, table, list(columns), _interleaved(list(columns.values())))


def _interleaved(columns: Columns) -> list[Any]:
    values: list[Any] = [None] * (len(columns) * len(columns[0]))
    for position, column in enumerate(columns):
        values[position :: len(columns)] = column
    return values


def _insert(
    db: sqlite3.Connection, table: sa.Table, names: Sequence[str], values: list[Any]
) -> None:
    """Put many rows in a statement, which is twice as fast as `executemany`."""
    width, start = len(names), 0
    row = f"({','.join('?' * width)})"
    # OR FAIL spares SQLite a journal for each statement; the transaction undoes a failure.
    head = f"INSERT OR FAIL INTO {table.name} ({', '.join(names)}) VALUES "
    while start < len(values):
        # With powers of two as their lengths, few statements need compiling.
        rows = 1 << (min(len(values) - start, _VALUES_AT_ONCE) // width).bit_length() - 1
        db.execute(head + ",".join([row] * rows), values[start : start + rows * width])
        start += rows * width


def joined(column: str, separator: str = ",") -> str:
    """Return the SQL for all values of a column as one blob. That makes no Python object each."""
    return f"coalesce(CAST(group_concat({column}, '{separator}') AS BLOB), x'')"


def scan(db: sqlite3.Connection, table: sa.Table, *aggregates: str) -> Iterator[tuple[Any, ...]]:
    """Go through a table by key. Yield the number of rows in each part, and its aggregates."""
    query = f"""
        SELECT max(key), count(*), {", ".join(aggregates)} FROM {table.name} WHERE key BETWEEN ?
        AND coalesce((SELECT key FROM {table.name} WHERE key >= ? LIMIT 1 OFFSET ?), 1 << 62)"""
    first, step = -(2**63), _ROWS_READ_AT_ONCE
    (end,) = db.execute(f"SELECT max(key) FROM {table.name}").fetchone()
    while True:
        try:
            last, *part = db.execute(query, (first, first, step - 1)).fetchone()
        except sqlite3.DataError:  # The rows are so long that this many exceed SQLite's limit.
            if step == 1:
                raise
            step //= 2
            continue
        yield tuple(part)
        if part[0] < step:
            return
        progress.report(_log, f"Reading the {table.name}s", last, end)
        first = last + 1


@contextmanager
def roomy_cache(db: sqlite3.Connection, objects: int) -> Iterator[None]:
    """Let SQLite keep the index of so many names in memory, as they may come in any order."""
    (usual,) = db.execute("PRAGMA cache_size").fetchone()  # A negative size is in KiB.
    db.execute(f"PRAGMA cache_size = {usual - objects * _INDEX_BYTES // 1024}")
    try:
        yield
    finally:
        db.execute(f"PRAGMA cache_size = {usual}")
