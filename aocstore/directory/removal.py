"""What breaks when a component goes, and what is broken already."""

import sqlite3
from itertools import compress
from typing import NamedTuple

import orjson

from aocstore.directory import tables
from aocstore.directory.component import Requirement, alternatives

_SHARED_NAMES = """
    SELECT json_group_array(name) FROM (
        SELECT DISTINCT service AS name FROM json_each(?1) CROSS JOIN provision ON component = value
        WHERE EXISTS (SELECT 1 FROM requirement WHERE requirement.name = service)
        UNION ALL SELECT value FROM json_each(?1)
        WHERE EXISTS (SELECT 1 FROM provision WHERE service = value))"""
_DEPENDENTS = """
    SELECT json_group_array(component) FILTER (WHERE choice = ''),
        json_group_array(component) FILTER (WHERE choice > ''),
        json_group_array(json(choice)) FILTER (WHERE choice > '')
    FROM json_each(?) CROSS JOIN requirement ON name = value"""
_NEVER_SUPPLIED = """
    SELECT json_group_array(value) FROM json_each(?)
    WHERE value NOT IN (SELECT name FROM component)
        AND value NOT IN (SELECT service FROM provision)"""


class Impact(NamedTuple):
    direct: set[str]
    """The components with a requirement that only the removed one supplies."""
    total: set[str]
    """Those, and all that break in turn."""


class Link(NamedTuple):
    """`component` breaks as it loses `requirement`, whose last supplier was `supplier`."""

    component: str
    requirement: Requirement
    supplier: str


class Unmet(NamedTuple):
    component: str
    requirement: Requirement


class Removal:
    """Follows a removal in waves: each holds what loses a requirement to the waves before it."""

    def __init__(self, db: sqlite3.Connection, name: str) -> None:
        tables.component(db, name)
        self._db = db
        self._broken = {name}
        self._lost: set[str] = set()
        self._suppliers: dict[str, set[str]] = {}
        self.waves = [{name}]
        while wave := self._dependents(self._lost_names(self.waves[-1])) - self._broken:
            self.waves.append(wave)
            self._broken |= wave

    def impact(self) -> Impact:
        return Impact(self.waves[1] if self.waves[1:] else set(), self._broken - self.waves[0])

    def chain(self, victim: str) -> list[Link]:
        """Return a shortest chain from `victim` to the removed component; none if it survives."""
        depths = {name: depth for depth, wave in enumerate(self.waves) for name in wave}
        chain = []
        while depth := depths.get(victim):
            for requirement in tables.component(self._db, victim).requires:
                supplied = tables.suppliers(self._db, alternatives(requirement)).values()
                order = [(depths.get(one, depth), one) for one in set().union(*supplied)]
                if order and max(order)[0] < depth:
                    chain.append(Link(victim, requirement, max(order)[1]))
                    victim = chain[-1].supplier
                    break
        return chain

    def _lost_names(self, wave: set[str]) -> set[str]:
        """Return the names that this wave supplied, and that nothing supplies any more."""
        shared = set(tables.select_list(self._db, _SHARED_NAMES, wave))
        return (wave - shared) | self._unsupplied(shared)

    def _dependents(self, lost: set[str]) -> set[str]:
        self._lost |= lost
        texts = tables.select(self._db, _DEPENDENTS, lost).fetchone()
        broken, choosers, choices = map(orjson.loads, texts)
        if others := set().union(*choices) - self._lost:
            self._lost.update(tables.select_list(self._db, _NEVER_SUPPLIED, others))
        return {*broken, *compress(choosers, map(self._lost.issuperset, choices))}

    def _unsupplied(self, names: set[str]) -> set[str]:
        if unknown := names.difference(self._suppliers):
            found = tables.suppliers(self._db, unknown)
            self._suppliers.update((name, found[name]) for name in unknown)
        return {name for name in names if self._suppliers[name] <= self._broken}


def unmet(db: sqlite3.Connection) -> list[Unmet]:
    query = """
        WITH missing AS MATERIALIZED (
            SELECT name FROM (SELECT DISTINCT name FROM requirement)
            WHERE name NOT IN (SELECT name FROM component)
                AND name NOT IN (SELECT service FROM provision))
        SELECT component, choice, name FROM missing CROSS JOIN requirement USING (name)"""
    rows = db.execute(query).fetchall()
    missing = {name for _, _, name in rows}
    found = {
        (component, choice or name): orjson.loads(choice) if choice else name
        for component, choice, name in rows
    }
    return [
        Unmet(component, requirement)
        for (component, _), requirement in sorted(found.items())
        if missing.issuperset(alternatives(requirement))
    ]
