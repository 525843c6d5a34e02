"""Statements on the directory's tables and on the store's public views."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import orjson

from aocstore.directory import schema
from aocstore.directory.component import Component, alternatives
from aocstore.errors import UnknownNameError
from aocstore.names import quoted
from aocstore.store.sql import insert_rows

EACH = "json_each(?) given CROSS JOIN"


def select(db: sqlite3.Connection, query: str, names: Iterable[str]) -> sqlite3.Cursor:
    """Run a query over `EACH` of some names. In order, they walk an index from end to end."""
    return db.execute(query, (orjson.dumps(sorted(names)).decode(),))


def select_list(db: sqlite3.Connection, query: str, names: Iterable[str]) -> list[Any]:
    """Like `select`, for a query with one `json_group_array`, which is quicker than many rows."""
    values: list[Any] = orjson.loads(select(db, query, names).fetchone()[0])
    return values


def components(db: sqlite3.Connection, names: Iterable[str]) -> dict[str, Component]:
    """Return those of `names` that are components."""
    query = f"""
        SELECT c.name, o.data FROM {EACH} component c ON c.name = given.value
        CROSS JOIN objects o ON o.name = c.name"""
    return {name: Component(name, **orjson.loads(data)) for name, data in select(db, query, names)}


def component(db: sqlite3.Connection, name: str) -> Component:
    if found := components(db, [name]):
        return found[name]
    raise UnknownNameError(f"the directory has no component {quoted(name)}")


def all_names(db: sqlite3.Connection) -> list[str]:
    return [name for (name,) in db.execute("SELECT name FROM component")]


def is_empty(db: sqlite3.Connection) -> bool:
    return not db.execute("SELECT 1 FROM component LIMIT 1").fetchall()


def suppliers(db: sqlite3.Connection, names: Iterable[str]) -> dict[str, set[str]]:
    """Map names to the component so named and those that provide them; none for the others."""
    query = """
        SELECT service, component FROM json_each(?1) CROSS JOIN provision ON service = value
        UNION ALL SELECT name, name FROM json_each(?1) CROSS JOIN component ON name = value"""
    found = defaultdict(set)
    for name, supplier in select(db, query, names):
        found[name].add(supplier)
    return found


def with_supertypes(db: sqlite3.Connection, services: Iterable[str]) -> dict[str, set[str]]:
    """Map each of these services that has supertypes to all of them, however far up."""
    query = f"""
        WITH RECURSIVE above(service, sup) AS (
            SELECT sub, sup FROM {EACH} subtype ON sub = given.value
            UNION SELECT service, subtype.sup FROM above CROSS JOIN subtype ON sub = above.sup)
        SELECT * FROM above"""
    found = defaultdict(set)
    if db.execute("SELECT 1 FROM subtype LIMIT 1").fetchone():
        for service, sup in select(db, query, set(services)):
            found[service].add(sup)
    return found


def provided(component: Component, supertypes: Mapping[str, Collection[str]]) -> list[str]:
    if not supertypes:
        return component.provides
    inherited = (supertypes.get(service, ()) for service in component.provides)
    return sorted(set(component.provides).union(*inherited))


def index(
    db: sqlite3.Connection, components: Sequence[Component], services: Sequence[list[str]]
) -> None:
    """Write the rows of some components, given all that each provides."""
    sizes, provisions, requirements = [], [], []
    for (name, _, requires, tags), provides in zip(components, services, strict=True):
        sizes.append((name, len(provides) + len(tags)))
        provisions += [(service, name) for service in provides]
        for needed in requires:
            choice = "" if isinstance(needed, str) else orjson.dumps(needed).decode()
            requirements += [(one, choice, name) for one in alternatives(needed)]
    db.executemany("DELETE FROM component WHERE name = ?", [(name,) for name, _ in sizes])
    insert_rows(db, schema.component, list(chain.from_iterable(sizes)))
    insert_rows(db, schema.provision, list(chain.from_iterable(provisions)))
    insert_rows(db, schema.requirement, list(chain.from_iterable(requirements)))
