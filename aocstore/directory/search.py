"""Which components fit a need, and which can stand in for another."""

import sqlite3
from typing import Literal, NamedTuple

import orjson

from aocstore.directory import tables
from aocstore.directory.component import SERVICE, TAG, Requirement, alternatives
from aocstore.store import Store


class Substitute(NamedTuple):
    name: str
    extra: list[Requirement]
    """Its requirements that none of the original's implies. It is strict if there are none."""


class Narrowing(NamedTuple):
    kind: Literal["service", "tag"]
    term: str
    matches: int
    """How many of the components would be left."""


def matches(store: Store, db: sqlite3.Connection, attributes: list[str]) -> list[str]:
    """Return the components that have these attributes, those with fewest others first."""
    query = "SELECT json_group_array(name) FROM {} GROUP BY size ORDER BY size"
    if not attributes:
        groups = db.execute(query.format("component"))
    elif names := store.find(attributes):
        source = f"{tables.EACH} component ON name = given.value"
        groups = tables.select(db, query.format(source), names)
    else:
        return []
    return [name for (group,) in groups for name in sorted(orjson.loads(group))]


def nearest(store: Store, db: sqlite3.Connection, attributes: list[str]) -> dict[str, list[str]]:
    terms = [attribute.partition(":")[2] for attribute in attributes]
    found = {}
    for place, (attribute, term) in enumerate(zip(attributes, terms, strict=True)):
        if names := matches(store, db, attributes[:place] + attributes[place + 1 :]):
            found[term if terms.count(term) == 1 else attribute] = names
    return found


def narrowings(db: sqlite3.Connection, names: list[str]) -> list[Narrowing]:
    query = f"""
        SELECT attribute, count(*) FROM {tables.EACH} incidence ON object = given.value
        GROUP BY attribute"""
    found = [
        Narrowing("tag", attribute.removeprefix(TAG), count)
        if attribute.startswith(TAG)
        else Narrowing("service", attribute.removeprefix(SERVICE), count)
        for attribute, count in tables.select(db, query, names)
        if count < len(names)
    ]
    return sorted(found, key=lambda one: (-one.matches, one))


def substitutes(db: sqlite3.Connection, name: str, role: str | None) -> list[Substitute]:
    original = tables.component(db, name)
    wanted = [role] if role else tables.provided(db, [original])[name]
    if not wanted:
        return []
    supplied = tables.suppliers(db, wanted)
    candidates = set.intersection(*(supplied[service] for service in wanted)) - {name}
    needs = [frozenset(alternatives(requirement)) for requirement in original.requires]

    def is_extra(requirement: Requirement) -> bool:
        return not any(map(frozenset(alternatives(requirement)).issuperset, needs))

    found = [
        Substitute(other.name, list(filter(is_extra, other.requires)))
        for other in tables.components(db, candidates).values()
    ]
    return sorted(found, key=lambda one: (len(one.extra), one.name))
