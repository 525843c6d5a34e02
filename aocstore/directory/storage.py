"""Reads components and subtypes. Each statement is built once, as questions are frequent."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import orjson
import sqlalchemy as sa

from aocstore.directory.component import Component, split
from aocstore.directory.schema import component, provision, subtype
from aocstore.store.sqlite.schema import object_

APPLICATION = "directory"

MANUAL, EARLIER = "manual", "format-1"
"""The source of what is registered by hand, and of what a store held before it had sources."""

GIVEN = sa.select(sa.func.json_each(sa.bindparam("given")).table_valued("value"))
"""The values passed to `run`. They go as one JSON array, since SQLite limits its variables."""

_label, _package, _key = component.c.name, component.c.package, component.c.key
# With a join, SQLite would walk the given names once for each table, which is quadratic.
_data = sa.select(object_.c.data).where(object_.c.name == _label).scalar_subquery()
_ENTRIES = sa.select(_key, _label, component.c.source, _data)
_BY_KEY = _ENTRIES.where(_key.in_(GIVEN))
_LABELS = sa.select(sa.func.json_group_array(_label)).where(_key.in_(GIVEN))
_BY_LABEL = _ENTRIES.where(_label.in_(GIVEN))
_BY_NAME = sa.union_all(_BY_LABEL.where(_package.is_(None)), _ENTRIES.where(_package.in_(GIVEN)))
_PROVIDERS = sa.select(provision.c.service, provision.c.component).where(
    provision.c.service.in_(GIVEN)
)
_BEARERS = (
    sa.select(_label, _key).where(_label.in_(GIVEN), _package.is_(None)),
    sa.select(_package, _key).where(_package.in_(GIVEN)),
)
_SUPPLIERS = sa.union_all(_PROVIDERS, *_BEARERS)
_services = sa.select(sa.func.json_group_array(provision.c.service))
_OFFERING = _ENTRIES.add_columns(
    _services.where(provision.c.component == _key).scalar_subquery()
).where(_key.in_(sa.select(_SUPPLIERS.subquery().c.component)), _key <= sa.bindparam("last"))
_reached = GIVEN.cte(recursive=True)
_reached = _reached.union(sa.select(subtype.c.sup).where(subtype.c.sub == _reached.c.value))
_SUBTYPES_ABOVE = sa.select(subtype).where(subtype.c.sub.in_(_reached.select()))

Rows = sa.CursorResult[*tuple[Any, ...]]


class Entry(NamedTuple):
    """A component with its place in the directory. One that is not yet stored has the key 0."""

    key: int
    label: str
    source: str
    component: Component


def run(db: sa.Connection, statement: sa.Executable, given: Iterable[Any]) -> Rows:
    """Run a statement that uses `GIVEN`."""
    return db.execute(statement, {"given": encoded(given)})


def encoded(values: Iterable[Any]) -> str:
    """Write values as a JSON array, sorted so that SQLite visits an index in its order."""
    return orjson.dumps(sorted(values)).decode()


def array(column: sa.ColumnElement[Any]) -> sa.Select[str]:
    """Select a column as one JSON array, which is several times quicker to fetch than its rows."""
    return sa.select(sa.func.json_group_array(column))


def fetch_set(db: sa.Connection, statement: sa.Executable, given: Iterable[Any]) -> set[Any]:
    """Run a statement that starts with `array`."""
    return set(orjson.loads(run(db, statement, given).scalar_one()))


def grouped(pairs: Rows) -> defaultdict[Any, list[Any]]:
    """Map the first value of each row to the second values that come with it."""
    groups = defaultdict(list)
    for key, value in pairs.all():
        groups[key].append(value)
    return groups


def by_key(db: sa.Connection, keys: Iterable[int]) -> list[Entry]:
    """Return the components with these keys."""
    return _entries(run(db, _BY_KEY, keys).all())


def by_label(db: sa.Connection, labels: Iterable[str]) -> list[Entry]:
    """Return the components with these labels."""
    return _entries(run(db, _BY_LABEL, labels).all())


def by_name(db: sa.Connection, names: Iterable[str]) -> list[Entry]:
    """Return the components with these bare names, in all versions."""
    return _entries(run(db, _BY_NAME, names).all())


def offering(
    db: sa.Connection, names: Iterable[str], last: int
) -> tuple[list[Entry], list[list[str]]]:
    """Return the components up to the key `last` that supply these names, and their services."""
    rows = db.execute(_OFFERING, {"given": encoded(names), "last": last}).all()
    return _entries(row[:-1] for row in rows), [orjson.loads(row[-1]) for row in rows]


def _entries(rows: Iterable[Sequence[Any]]) -> list[Entry]:
    entries = []
    for key, label, source, text in rows:
        # A user's data may hold long integers, which orjson would round.
        record = json.loads(text) if '"data":' in text else orjson.loads(text)
        entries.append(Entry(key, label, source, Component(record.pop("name", label), **record)))
    return entries


def record_of(entry: Entry) -> dict[str, Any]:
    """Return what the store keeps as the object's data."""
    record = entry.component.record()
    if entry.label == entry.component.name:
        del record["name"]
    return record


def names_from(db: sa.Connection, source: str) -> set[str]:
    """Return the bare names of the components of one source."""
    names = array(sa.func.coalesce(_package, _label)).where(component.c.source.in_(GIVEN))
    return fetch_set(db, names, [source])


def essential(db: sa.Connection) -> set[str]:
    """Return the labels of the essential components."""
    return set(db.scalars(sa.select(_label).where(component.c.essential.is_not(None))))


def labels(db: sa.Connection, keys: Collection[int]) -> set[str]:
    """Return the labels of the components with these keys."""
    return fetch_set(db, _LABELS, keys) if keys else set()


def is_empty(db: sa.Connection) -> bool:
    """Tell whether the store has no components."""
    return db.scalar(sa.select(_key).limit(1)) is None


def suppliers(db: sa.Connection, names: Iterable[str]) -> defaultdict[str, list[int]]:
    """Map each name to the keys of the components that have that name or provide it."""
    return grouped(run(db, _SUPPLIERS, names))


def supertypes(db: sa.Connection, services: Iterable[str]) -> defaultdict[str, list[str]]:
    """Map these services, and all services above them, to their direct supertypes."""
    return grouped(run(db, _SUBTYPES_ABOVE, services))


def provided(db: sa.Connection, entries: Sequence[Entry]) -> list[list[str]]:
    """List each component's services and all their supertypes, sorted and without versions."""
    own = [[split(service)[0] for service in one.component.provides] for one in entries]
    if not any(own):
        return own
    above = supertypes(db, {service for services in own for service in services})

    def closure(pending: list[str]) -> list[str]:
        found = set()
        for service in pending:
            if service not in found:
                found.add(service)
                pending += above.get(service, ())
        return sorted(found)

    return list(map(closure, own))
