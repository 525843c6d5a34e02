"""Writes the rows that index components, and with them which component meets which need."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, count
from typing import Any

import orjson
import sqlalchemy as sa
from sqlalchemy.dialects import sqlite

from aocstore.directory import storage, versions
from aocstore.directory.component import readings, split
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
_ROW, _ROWS_AT_ONCE = re.compile(r"\(\?[?, ]*\)"), 128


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
    wanted = {"given": encoded(offers), "held": encoded(holders)} if last_need else None
    needs: list[Sequence[Any]] = list(db.execute(_NEEDS, wanted).all()) if wanted else []
    keys = {tuple(row[1:]): row[0] for row in needs}
    new = sorted(holders.keys() - keys.keys())
    keys.update(zip(new, count(last_need + 1)))
    added = [(keys[one], *one) for one in new]
    supplies = list(_supplies(needs + added, offers))
    if new and last:
        asked = {name for one in new for name, _ in readings(one[0])}
        earlier = _supplies(added, _offers(*storage.offering(db, asked, last)))
        supplies = sorted({*supplies, *earlier})
    _write(db, need, added)
    held = sorted((keys[one], group) for one, group in holders.items())
    _write(db, requirement, [(key, *holder) for key, group in held for holder in group])
    _write(db, supply, supplies)
    return [entry.key for entry in entries]


def _write(db: sa.Connection, table: sa.Table, rows: list[Any]) -> None:
    """Put many rows in each statement, which is up to four times as fast."""
    if whole := len(rows) - len(rows) % _ROWS_AT_ONCE:
        many = _ROW.sub(lambda row: ",".join([row[0]] * _ROWS_AT_ONCE), _WRITES[table])
        starts = range(0, whole, _ROWS_AT_ONCE)
        db.exec_driver_sql(many, [tuple(chain(*rows[at : at + _ROWS_AT_ONCE])) for at in starts])
    if rest := rows[whole:]:
        db.exec_driver_sql(_WRITES[table], rest)


def _holders(entries: Sequence[Entry]) -> dict[Need, list[tuple[int, int]]]:
    """Map each need to the clauses and keys of those that have it."""
    scopes: dict[tuple[str, str | None, str | None], dict[str, list[tuple[int, int]]]]
    scopes = defaultdict(lambda: defaultdict(list))
    for key, _, source, one in entries:
        asker = source, one.ecosystem, one.architecture
        options, alone = scopes[asker if one.ecosystem else ("", None, None)], (0, key)
        for place, clause in enumerate(one.requires, 1):
            if isinstance(clause, str):
                options[clause].append(alone)
            else:
                for option in clause:
                    options[option].append((place, key))
    holders = {}
    for asker, options in scopes.items():
        scope = orjson.dumps(asker).decode() if asker[1] else ""
        for option, group in options.items():
            name = required_name(option, asker[1])
            holders[name, option[len(name) :], scope] = group
    return holders


def required_name(option: str, ecosystem: str | None) -> str:
    """Return the name in an alternative, without its constraint and Debian's `:any`."""
    name = split(option)[0]
    return name.partition(":")[0] if ecosystem == DEBIAN else name


def _offers(entries: Sequence[Entry], services: Sequence[list[str]]) -> dict[str, list[_Offer]]:
    offers = defaultdict(list)
    for entry, closure in zip(entries, services, strict=True):
        one = entry.component
        offers[one.name].append((entry, one.version, True))
        if not closure:
            continue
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
