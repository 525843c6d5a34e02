"""Which components fit a need, and which can stand in for another."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain
from typing import Literal, NamedTuple

import orjson
import sqlalchemy as sa

from aocstore.directory import removal, storage
from aocstore.directory.component import (
    SERVICE,
    Requirement,
    alternatives,
    attributes_of,
    readings,
)
from aocstore.directory.indexing import required_name
from aocstore.directory.schema import component
from aocstore.directory.storage import GIVEN, Entry
from aocstore.directory.versions import PYPI
from aocstore.store import Store

_FEW_TERMS = 16  # Up to this many, `nearest` simply drops each term in turn.

_ALL_BY_SIZE = storage.array(component.c.name).group_by(component.c.size).order_by(component.c.size)
_BY_SIZE = _ALL_BY_SIZE.where(component.c.name.in_(GIVEN))


class Substitute(NamedTuple):
    """The component `name` supplies what another one provides. It is strict with no `extra`."""

    name: str
    extra: list[Requirement]
    """Its requirements that no requirement of the original implies."""
    broken: int
    """How many dependants of the original would break directly, with no other substitute left."""


class Narrowing(NamedTuple):
    """A further service or tag for a search, and how many `matches` would be left with it."""

    kind: Literal["service", "tag"]
    term: str
    matches: int


def matches(store: Store, db: sa.Connection, attributes: list[str]) -> list[str]:
    """Return the components that have these attributes, those with the fewest others first."""
    return _matches_of_each(store, db, [attributes])[0]


def _matches_of_each(store: Store, db: sa.Connection, searches: list[list[str]]) -> list[list[str]]:
    """Answer several searches, which share the look-up of namesakes and the ranking."""
    namesakes = _namesakes(db, {attribute for search in searches for attribute in search})
    found = [
        {*store.find(search), *(label for label, own in namesakes if own.issuperset(search))}
        if search
        else None
        for search in searches
    ]
    if None in found:
        groups = db.execute(_ALL_BY_SIZE)
    else:
        groups = storage.run(db, _BY_SIZE, set[str]().union(*filter(None, found)))
    ranked = [name for (group,) in groups.all() for name in sorted(orjson.loads(group))]
    return [[name for name in ranked if labels is None or name in labels] for labels in found]


def spellings(attributes: Iterable[str]) -> dict[str, list[str]]:
    """Group the attributes of services by the Python distribution that each would name."""
    from packaging.utils import canonicalize_name  # Edits need not load it.

    groups: dict[str, list[str]] = defaultdict(list)
    for one in attributes:
        if one.startswith(SERVICE):
            groups[canonicalize_name(one.removeprefix(SERVICE))].append(one)
    return groups


def _namesakes(db: sa.Connection, attributes: set[str]) -> list[tuple[str, set[str]]]:
    """List the components named like one of these services, with their names as attributes."""
    spelt = spellings(attributes)
    wanted = {*spelt, *(one.removeprefix(SERVICE) for one in chain(*spelt.values()))}
    found, namesakes = storage.by_name(db, wanted) if wanted else [], []
    for (_, label, _, one), services in zip(found, storage.provided(db, found), strict=True):
        others = spelt.get(one.name, ()) if one.ecosystem == PYPI else ()
        namesakes.append((label, {*attributes_of([one.name, *services], one.tags), *others}))
    return namesakes


def without_each(store: Store, db: sa.Connection, attributes: list[str]) -> Iterator[list[str]]:
    """Yield, for each term, the components that match all the other terms."""
    exact = matches(store, db, attributes) if len(attributes) > _FEW_TERMS else []

    def without(run: range) -> list[str]:
        return attributes[: run.start] + attributes[run.stop :]

    def dropping(run: range) -> Iterator[list[str]]:
        if len(run) <= _FEW_TERMS:
            yield from _matches_of_each(store, db, [without(range(at, at + 1)) for at in run])
            return
        # If dropping a whole run of terms gains no match, dropping one of them gains none.
        for half in run[: len(run) // 2], run[len(run) // 2 :]:
            gains = matches(store, db, without(half)) != exact
            yield from dropping(half) if gains else (list(exact) for _ in half)

    return dropping(range(len(attributes)))


def nearest(store: Store, db: sa.Connection, attributes: list[str]) -> dict[str, list[str]]:
    """Map each term to the components that match all the other terms, if there are any."""
    found = without_each(store, db, attributes)
    terms = [attribute.partition(":")[2] for attribute in attributes]
    uses = Counter(terms)  # A word that is both a service and a tag keeps its prefix.
    return {
        term if uses[term] == 1 else attribute: names
        for attribute, term, names in zip(attributes, terms, found, strict=True)
        if names
    }


def substitutes(db: sa.Connection, originals: list[Entry], role: str | None) -> list[Substitute]:
    """List the others that supply `role`, or else the originals' name or all that they provide."""
    name, removed = originals[0].component.name, {entry.key for entry in originals}
    wanted = {role} if role else set[str]().union(*storage.provided(db, originals))
    suppliers = storage.suppliers(db, wanted | {name})
    able = set.intersection(*(set(suppliers[service]) for service in wanted)) if wanted else set()
    keys = able.union(() if role else suppliers[name]) - removed
    ecosystems = {entry.component.ecosystem for entry in originals}
    others = [
        entry
        for entry in (storage.by_key(db, keys) if keys else ())
        if ecosystems & {None, entry.component.ecosystem} or not entry.component.ecosystem
        if entry.key in able or entry.component.name == name or ecosystems != {PYPI}
    ]
    if not others:
        return []
    extras = _extras(db, originals, others)
    broken = removal.left_broken(db, removed, {entry.key for entry in others})
    found = [Substitute(one.label, extras(one), broken[one.key]) for one in others]
    return sorted(found, key=lambda one: (len(one.extra), one.name))


def _extras(
    db: sa.Connection, originals: list[Entry], others: list[Entry]
) -> Callable[[Entry], list[Requirement]]:
    """Return a function that lists the requirements that none of the originals' implies.

    One requirement implies another if each of its alternatives implies one of the other's. Of two
    on the same name, the first implies the second if that is bare, or is met by all that meets it.
    """
    clauses = [alternatives(one) for entry in originals for one in entry.component.requires]
    uses = Counter(option for clause in clauses for option in clause)
    # Each is filed under its rarest alternative, so a test compares only a few of them.
    filed = defaultdict(list)
    for clause in clauses:
        filed[min(clause, key=uses.__getitem__)].append(frozenset(clause))
    on_name, ecosystems = defaultdict(list), {one.key: one.component.ecosystem for one in originals}
    for entry in originals:
        for option in {one for clause in entry.component.requires for one in alternatives(clause)}:
            for name in _names(option, entry):
                on_name[name].append((entry.key, option))

    @cache
    def suppliers() -> dict[tuple[int, str], set[int]]:
        needs = removal.needs_of(db, [entry.key for entry in originals + others])
        found = removal.suppliers_of(db, {key for own in needs.values() for key in own.values()})
        sets = {key: set(keys) for key, keys in found.items()}
        return {
            (owner, option): sets.get(key, set())
            for owner, own in needs.items()
            for option, key in own.items()
        }

    def implying(entry: Entry, options: Iterable[str]) -> Iterator[str]:
        for option in options:
            for key, given in chain(*(on_name.get(name, ()) for name in _names(option, entry))):
                if option in (given, required_name(given, ecosystems[key])) or (
                    set() < suppliers()[key, given] <= suppliers()[entry.key, option]
                ):
                    yield given

    def is_extra(entry: Entry, requirement: Requirement) -> bool:
        given = set(implying(entry, alternatives(requirement)))
        return not any(clause <= given for option in given for clause in filed.get(option, ()))

    return lambda entry: [one for one in entry.component.requires if is_extra(entry, one)]


def _names(option: str, owner: Entry) -> list[str]:
    return [name for name, _ in readings(required_name(option, owner.component.ecosystem))]
