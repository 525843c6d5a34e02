"""Leases end by the wall clock, so that they hold across processes and restarts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from time import time
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite

from aocstore.directory.schema import component, lease, provision, requirement, supply
from aocstore.directory.storage import APPLICATION, GIVEN, run
from aocstore.errors import AocStoreError, InputError
from aocstore.store import Change, Store
from aocstore.support.validation import quoted

LONGEST_TTL = 366 * 86_400

RENEWALS_PER_TTL = 3
"""How often a client renews, so that one lost renewal does not end a lease."""

_SHORTEST_WAIT = 0.05
# If an import is killed, leases rest for this long. It is over ten times what an import takes.
_PAUSE_SECONDS, _PAUSE_PER_COMPONENT = 60, 0.001

_moment: ContextVar[float | None] = ContextVar("moment", default=None)
_waiting_since: ContextVar[float | None] = ContextVar("waiting_since", default=None)


def now() -> float:
    """Return the time against which leases are compared."""
    return _moment.get() or time()


_NOW = sa.bindparam("now", type_=sa.REAL, callable_=now)

_KEYS = component.c.key, provision.c.component, requirement.c.component, supply.c.component
_LAPSED = sa.select(component.c.name).select_from(lease).join(component).where(lease.c.ends <= _NOW)
_stored = sa.table(component.name, sa.column("name"), sa.column("key"), schema="main")
HIDDEN = sa.select(_stored.c.name).where(_stored.c.key == lease.c.component, lease.c.ends <= _NOW)
"""The labels that `read` hides, for a query that starts from the store's objects."""
_IS_OWNER = lease.c.component == sa.bindparam("owner")
_GRANT = sqlite.insert(lease).prefix_with("OR REPLACE")
_REVOKE = lease.delete().where(_IS_OWNER)
# A paused lease stays so, and its slightly later end shows that it was renewed.
_renewed = sa.func.max(lease.c.ttl + _NOW, lease.c.ends + 1e-6)
_RENEW = lease.update().where(_IS_OWNER).values(ends=_renewed)
_RUNNING = (
    sa.select(component.c.name, lease.c.ttl, sa.func.min(lease.c.ends - _NOW, lease.c.ttl))
    .join_from(lease, component)
    .where(component.c.name.in_(GIVEN))
)
_COUNT = sa.select(sa.func.count()).where(lease.c.ends > _NOW)
_SINCE, _UNTIL, _END = (sa.bindparam(name, type_=sa.REAL) for name in ("since", "until", "end"))
_interval, _waited = lease.c.ttl / RENEWALS_PER_TTL, _NOW - _SINCE
_MAKE_UP = (
    lease.update()
    .where(lease.c.ends.between(_SINCE, _NOW + _waited), _interval < _waited)
    .values(ends=sa.func.max(lease.c.ends, _NOW + _interval))
)
_ENDING = lease.c.ends > _SINCE, lease.c.ends < _UNTIL
_PAUSE = lease.update().where(*_ENDING).values(ends=_UNTIL)
_left = sa.case(
    (lease.c.ends == _UNTIL, sa.func.min(_END - _SINCE, lease.c.ttl)), else_=lease.c.ttl
)
_RESUME = lease.update().where(_IS_OWNER, lease.c.ends >= _UNTIL).values(ends=_NOW + _left)


class Lease(NamedTuple):
    """The length of a lease, and what is left of it, in seconds."""

    ttl: float
    left: float


def read[T](store: Store, query: Callable[[sa.Connection], T]) -> T:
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
def arriving() -> Iterator[None]:
    """Note when a write was asked for, before it waits for the store."""
    outer = _waiting_since.set(time())
    try:
        yield
    finally:
        _waiting_since.reset(outer)


def write(store: Store, edit: Callable[[sa.Connection], object]) -> Change:
    """Run an edit. If it had to wait, so had the renewals, which now get the time to come in."""

    def after_wait(db: sa.Connection) -> None:
        if time() - since > _SHORTEST_WAIT:
            db.execute(_MAKE_UP, {"since": since})
            _waiting_since.set(noted and time())  # Further edits of this write have not waited.
        edit(db)

    since = (noted := _waiting_since.get()) or time()
    return store.write_tables(APPLICATION, after_wait)


@contextmanager
def paused(store: Store, components: int) -> Iterator[None]:
    """Let no lease end while the block imports so many components, as nobody can renew then.

    The later ends are committed first, so that readers see them. Afterwards each lease has the
    time left that it had before. Inside a transaction this does nothing.
    """
    since = time()
    span = {"since": since, "until": since + _PAUSE_SECONDS + _PAUSE_PER_COMPONENT * components}
    ends: list[dict[str, float]] = []

    def pause(db: sa.Connection) -> None:
        rows = db.execute(sa.select(lease.c.component, lease.c.ends).where(*_ENDING), span)
        ends.extend({"owner": key, "end": end, **span} for key, end in rows)
        db.execute(_PAUSE, span)

    try:
        if not store._transactions.in_transaction and store.read_tables(count):
            write(store, pause)
        yield
    finally:
        if ends:
            with suppress(AocStoreError):  # The pause then ends by itself.
                store.write_tables(APPLICATION, lambda db: db.execute(_RESUME, ends))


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
