"""Writes the rows that index components, and with them which component meets which need."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

import orjson
import sqlalchemy as sa
from sqlalchemy.dialects import sqlite

from aocstore.directory import storage, versions
from aocstore.directory.component import alternatives, readings, split
from aocstore.directory.schema import component, need, provision, requirement, supply
from aocstore.directory.storage import GIVEN, MANUAL, Entry, encoded, run
from aocstore.directory.versions import DEBIAN, PIN, PYPI, with_ecosystem

Need = tuple[str, str, str]
"""The name, condition and scope of a row of `need`."""

_Offer = tuple[Entry, str | None, bool]
"""A component, the version in which it supplies some name, and whether that name is its own."""

_DELETE = component.delete().where(component.c.key.in_(GIVEN))
_CLEAR = [t.delete().where(t.c.component.in_(GIVEN)) for t in (provision, supply, requirement)]
_LAST_KEYS = sa.select(
    *(
        sa.select(sa.func.coalesce(sa.func.max(t.c.key), 0)).scalar_subquery()
        for t in (component, need)
    )
)
_held = sa.func.json_each(sa.bindparam("held")).table_valued("value").c.value
_wanted = sa.select(*(sa.cast(sa.func.json_extract(_held, f"$[{at}]"), sa.Text) for at in range(3)))
_offered = GIVEN.selected_columns.value
_NEEDS = sa.union(
    # For `api`, this range also has the names such as `api (1.x)`.
    sa.select(need).where(need.c.name >= _offered, need.c.name < _offered.concat(" )")),
    sa.select(need).where(sa.tuple_(need.c.name, need.c.condition, need.c.scope).in_(_wanted)),
)
_upsert = sqlite.insert(component)
_changes = {column.name: column for column in _upsert.excluded if column.name != "key"}
_writes = {table: table.insert() for table in (provision, need, requirement, supply)}
_writes[component] = _upsert.on_conflict_do_update(["key"], set_=_changes)
# Once compiled, these take rows as tuples, in half the time that dictionaries take.
_WRITES = {table: str(one.compile(dialect=sqlite.dialect())) for table, one in _writes.items()}


def delete(db: sa.Connection, keys: Iterable[int]) -> None:
    """Delete the rows of some components."""
    run(db, _DELETE, keys)


def index(db: sa.Connection, entries: Sequence[Entry], services: Sequence[list[str]]) -> list[int]:
    """Write the rows of components, and return their keys. `services` is from `provided`.

    Those that are stored already must come first, since a new one may take a label from them.
    """
    if stored := [entry.key for entry in entries if entry.key]:
        for statement in _CLEAR:
            run(db, statement, stored)
    last, last_need = db.execute(_LAST_KEYS).one()
    entries = [
        one if one.key else Entry(key, *one[1:]) for key, one in enumerate(entries, last + 1)
    ]
    rows, provisions = [], []
    for (key, label, source, one), own in zip(entries, services, strict=True):
        package = None if label == one.name else one.name
        rows.append((label, key, len(own) + len(one.tags), package, source, one.essential or None))
        provisions += [(service, key) for service in own]
    _write(db, component, rows)
    _write(db, provision, provisions)
    offers, holders = _offers(entries, services), _holders(entries)
    stored_needs = db.execute(_NEEDS, {"given": encoded(offers), "held": encoded(holders)}).all()
    supplies = [*_supplies(stored_needs, offers)]
    keys = {tuple(row[1:]): row[0] for row in stored_needs}
    if new := sorted(holders.keys() - keys.keys()):
        added = [(key, *one) for key, one in enumerate(new, last_need + 1)]
        keys.update((row[1:], row[0]) for row in added)
        _write(db, need, added)
        asked = {name for one in new for name, _ in readings(one[0])}
        supplies += _supplies(added, _offers(*storage.offering(db, asked)))
    held = [(keys[one], *holder) for one, group in holders.items() for holder in group]
    _write(db, requirement, sorted(held))
    _write(db, supply, supplies)
    return [entry.key for entry in entries]


def _write(db: sa.Connection, table: sa.Table, rows: list[Any]) -> None:
    if rows:
        db.exec_driver_sql(_WRITES[table], rows)


def _holders(entries: Sequence[Entry]) -> dict[Need, list[tuple[int, int]]]:
    """Map each need to the clauses and keys of those that have it."""
    holders = defaultdict(list)
    for key, _, source, one in entries:
        scope = _scope(source, one.ecosystem, one.architecture)
        for place, clause in enumerate(one.requires, 1):
            holder = 0 if isinstance(clause, str) else place, key
            for option in alternatives(clause):
                name = required_name(option, one.ecosystem)
                holders[name, option[len(name) :], scope].append(holder)
    return holders


def required_name(option: str, ecosystem: str | None) -> str:
    """Return the name in an alternative, without its constraint and Debian's `:any`."""
    name = split(option)[0]
    return name.partition(":")[0] if ecosystem == DEBIAN else name


@lru_cache
def _scope(source: str, ecosystem: str | None, architecture: str | None) -> str:
    return orjson.dumps([source, ecosystem, architecture]).decode() if ecosystem else ""


def _offers(entries: Sequence[Entry], services: Sequence[list[str]]) -> dict[str, list[_Offer]]:
    offers = defaultdict(list)
    for entry, closure in zip(entries, services, strict=True):
        one = entry.component
        offers[one.name].append((entry, one.version, True))
        stated = [pair for pair in map(split, one.provides) if pair[1]]
        for name, constraint in stated:
            offers[name].append((entry, constraint.removeprefix("= "), False))
        # By Policy 7.5, a Provides without a version meets no requirement that has one.
        inherited = None if one.ecosystem == DEBIAN else one.version
        for name in set(closure).difference(name for name, _ in stated):
            offers[name].append((entry, inherited, False))
    return offers


def _supplies(
    needs: Iterable[Sequence[Any]], offers: Mapping[str, list[_Offer]]
) -> Iterator[tuple[int, int]]:
    @cache  # Trying each version for each pin would be quadratic.
    def by_pin(name: str) -> dict[str | None, list[_Offer]]:
        groups = defaultdict(list)
        for offer in offers[name]:
            for pin in offer[1], with_ecosystem(offer[1], offer[0].component.ecosystem):
                groups[pin].append(offer)
        return groups

    def suppliers(name: str, qualifier: str, constraint: str, scope: str) -> Iterator[int]:
        candidates = offers[name]
        if constraint.startswith(PIN):
            candidates, constraint = by_pin(name).get(constraint.removeprefix(PIN), []), ""
        if scope:
            source, ecosystem, architecture = orjson.loads(scope)
            asker = source, ecosystem, architecture, qualifier
            candidates = [offer for offer in candidates if _is_in_reach(offer, *asker)]
        for entry, version, _ in candidates:
            rules = (ecosystem,) if scope else (entry.component.ecosystem, None)
            if not constraint or versions.allows(constraint, version, *rules):
                yield entry.key

    for key, name, condition, scope in needs:
        qualifier, stated = split("." + condition)
        met: set[int] = set()
        for bare, constraint in [(name, stated)] if condition else readings(name):
            if bare in offers:
                met.update(suppliers(bare, qualifier[2:], constraint, scope))
        yield from ((key, supplier) for supplier in met)


def _is_in_reach(
    offer: _Offer, source: str, ecosystem: str, architecture: str | None, qualifier: str
) -> bool:
    """Tell whether a component of an ecosystem may use an offer, whatever its version."""
    (_, _, origin, supplier), _, is_own_name = offer
    is_same = supplier.ecosystem == ecosystem
    if not (is_same if MANUAL in (origin, source) else origin == source):
        return False
    if ecosystem == PYPI:
        return is_own_name
    if qualifier == "any":
        return supplier.multi_arch == "allowed"
    if not qualifier and supplier.multi_arch == "foreign":
        return True
    wanted = qualifier or architecture
    return not wanted or supplier.architecture in (wanted, None)
