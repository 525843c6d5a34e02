"""Leases end by the wall clock, so that they hold across processes and restarts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import time
from typing import NamedTuple, TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite

from aocstore.directory.schema import component, lease, provision, requirement, supply
from aocstore.directory.storage import GIVEN, run
from aocstore.errors import InputError
from aocstore.store import Store
from aocstore.support.validation import quoted

T = TypeVar("T")

LONGEST_TTL = 366 * 86_400

_moment: ContextVar[float | None] = ContextVar("moment", default=None)


def now() -> float:
    """Return the time against which leases are compared."""
    return _moment.get() or time()


_NOW = sa.bindparam("now", type_=sa.REAL, callable_=now)

_KEYS = component.c.key, provision.c.component, requirement.c.component, supply.c.component
_LAPSED = sa.select(component.c.name).select_from(lease).join(component).where(lease.c.ends <= _NOW)
_IS_OWNER = lease.c.component == sa.bindparam("owner")
_GRANT = sqlite.insert(lease).prefix_with("OR REPLACE")
_REVOKE = lease.delete().where(_IS_OWNER)
_RENEW = lease.update().where(_IS_OWNER).values(ends=lease.c.ttl + _NOW)
_RUNNING = (
    sa.select(component.c.name, lease.c.ttl, lease.c.ends - _NOW)
    .join_from(lease, component)
    .where(component.c.name.in_(GIVEN))
)
_COUNT = sa.select(sa.func.count()).where(lease.c.ends > _NOW)


class Lease(NamedTuple):
    """The length of a lease, and what is left of it, in seconds."""

    ttl: float
    left: float


def read(store: Store, query: Callable[[sa.Connection], T]) -> T:
    """Run a query on the directory as it is now, without the components whose lease has ended."""

    def at_one_moment(db: sa.Connection) -> T:
        with one_moment(), hiding_lapsed(db):
            return query(db)

    return store.read_tables(at_one_moment)


@contextmanager
def one_moment() -> Iterator[None]:
    """Stop the clock for a block, so that no lease ends between two statements of one call."""
    outer = _moment.set(now())
    try:
        yield
    finally:
        _moment.reset(outer)


@contextmanager
def hiding_lapsed(db: sa.Connection) -> Iterator[None]:
    """Let the block's queries see the directory without the components whose lease has ended.

    A reader cannot remove them. So temporary views, which SQLite looks up first and keeps out of
    the file, stand in for the tables, and no question needs to know of leases.
    """
    if db.info.get("hides_lapsed") or not lapsed(db):
        yield
        return
    ended = f"SELECT component FROM main.lease WHERE ends <= {now()!r}"
    views = {key.table.name: f"{key.name} NOT IN ({ended})" for key in _KEYS}
    db.info["hides_lapsed"] = True
    try:
        create = "CREATE TEMP VIEW {0} AS SELECT * FROM main.{0} WHERE {1}"
        _run_on_temp(db, [create.format(*view) for view in views.items()])
        yield
    finally:
        db.info["hides_lapsed"] = False
        _run_on_temp(db, [f"DROP VIEW IF EXISTS temp.{table}" for table in views])


def _run_on_temp(db: sa.Connection, statements: list[str]) -> None:
    """Change the temporary schema, which `query_only` forbids although the file is untouched."""
    query_only = db.exec_driver_sql("PRAGMA query_only").scalar()
    try:
        for statement in ("PRAGMA query_only = OFF", *statements):
            db.exec_driver_sql(statement)
    finally:
        db.exec_driver_sql(f"PRAGMA query_only = {query_only}")


def check_ttl(ttl: object) -> float | None:
    """Return the length of a lease, or None for no lease."""
    if ttl is None:
        return None
    if isinstance(ttl, bool) or not isinstance(ttl, int | float) or not 0 < ttl <= LONGEST_TTL:
        raise InputError(
            f"expected a ttl in seconds, above 0 and at most {LONGEST_TTL:,}, not {quoted(ttl)}"
        )
    return float(ttl)


def lapsed(db: sa.Connection) -> list[str]:
    """Return the components whose lease has ended, and which no write has removed yet."""
    return list(db.scalars(_LAPSED).all())


def running(db: sa.Connection, labels: list[str]) -> dict[str, Lease]:
    """Return the leases of those of these components that have one. Call it within `read`."""
    return {label: Lease(ttl, left) for label, ttl, left in run(db, _RUNNING, labels)}


def count(db: sa.Connection) -> int:
    """Count the leases that have not ended."""
    return db.execute(_COUNT).scalar_one()


def grant(db: sa.Connection, key: int, ttl: float | None) -> None:
    """Give a component a new lease, or let it stay for good."""
    if ttl is None:
        db.execute(_REVOKE, {"owner": key})
    else:
        db.execute(_GRANT, {"component": key, "ttl": ttl, "ends": now() + ttl})


def renew(db: sa.Connection, key: int, name: str) -> None:
    """Start a running lease anew."""
    if not db.execute(_RENEW, {"owner": key}).rowcount:
        raise InputError(f"the component {quoted(name)} has no lease; register it with a ttl")
