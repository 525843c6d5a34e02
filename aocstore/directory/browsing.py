"""Pages of the directory for people: components by name, their links, and what each loss breaks."""

import json
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import Any, Literal, TypedDict

import orjson
import sqlalchemy as sa

from aocstore.directory import editing, matching, removal, storage
from aocstore.directory.component import SERVICE, TAG, Requirement, alternatives, readings
from aocstore.directory.indexing import required_name
from aocstore.directory.live import leases
from aocstore.directory.matching import Narrowing
from aocstore.directory.schema import component, lease, requirement, supply
from aocstore.directory.storage import GIVEN, Entry, array, fetch_set, run
from aocstore.store import Store
from aocstore.store.reading.paging import Page, page
from aocstore.store.sqlite.schema import attribute, object_

FEW = 6
"""The length of a list within an entry of another list."""
LONGEST_CHAIN = 30
"""The most steps given for one entry. The entry of the last supplier continues the chain."""

Reach = Literal["all", "direct", "later"]
"""Which of the broken to list: all, those that break directly, or those that break in turn."""

_LONGEST_PATTERN = 100  # SQLite limits the length of a pattern.
_IS_LEASED = component.c.key.in_(sa.select(lease.c.component))
_MET_BY = sa.select(supply.c.need).where(supply.c.component.in_(GIVEN))
_DEPENDANTS = array(component.c.name).where(
    component.c.key.in_(sa.select(requirement.c.component).where(requirement.c.need.in_(_MET_BY)))
)
_object, _attribute = object_.c, attribute.c
_rows = sa.select(sa.func.group_concat(_object.attributes)).where(_object.attributes != "[]")
_ROWS = _rows.where(_object.name == GIVEN.selected_columns.value)
_ALL_ROWS = _rows.where(
    _object.application == storage.APPLICATION, _object.name.not_in(leases.HIDDEN)
)
_NAMED = sa.select(*map(sa.func.json_group_array, (_attribute.name, _attribute.key))).where(
    _attribute.key == GIVEN.selected_columns.value
)
_COUNT = sa.select(sa.func.count()).select_from(component)


class Card(TypedDict):
    """A component in a list. `name` is its label, and `left` the seconds left of its lease."""

    name: str
    version: str | None
    source: str
    provides: Page[str]
    tags: Page[str]
    left: float | None


class Option(TypedDict):
    """One alternative of a requirement, the bare `name` that it asks for, and who meets it."""

    text: str
    name: str
    suppliers: Page[str]


class Dependant(TypedDict):
    """A component with requirements that another meets. It `breaks` if no third meets one."""

    name: str
    requirements: list[Requirement]
    breaks: bool


class Step(TypedDict):
    """`component` loses `requirement` when its last `supplier` goes."""

    component: str
    requirement: Requirement
    supplier: str


class Break(TypedDict):
    """A component that breaks, with the first `steps` of a shortest chain of `depth` steps."""

    name: str
    depth: int
    steps: list[Step]


class Breaks(Page[Break]):
    """What breaks, the nearest first. The counts `direct` and `broken` ignore the filters."""

    removed: Page[str]
    essential: Page[str]
    direct: int
    broken: int


class Facts(Card):
    """`record` is what was registered, but for the `data`, which is JSON text to stay exact.

    It is `replaceable` if registering its record anew would replace it and no namesake.
    """

    record: dict[str, Any]
    data: str | None
    ttl: float | None
    inherited: list[str]
    versions: Page[str]
    replaceable: bool


def containing(names: Sequence[str], text: str) -> list[str]:
    """Keep the names with `text` in any case: the very name, those that start so, then the rest."""
    if not (wanted := text.casefold()):
        return list(names)
    exact, starting, others = [], [], []
    for name in names:
        if wanted in (folded := name.casefold()):
            if not folded.startswith(wanted):
                others.append(name)
            elif folded[len(wanted) : len(wanted) + 1] in ("", "@"):
                exact.append(name)
            else:
                starting.append(name)
    return sorted(exact) + sorted(starting) + sorted(others)


def search(
    store: Store, db: sa.Connection, attributes: list[str], text: str, only_leased: bool
) -> list[str]:
    """Return the labels that match and contain `text`, by name or by the order of `find`."""
    if attributes:
        return _kept(db, matching.matches(store, db, attributes), text, only_leased)
    labels = _candidates(db, component.c.name, text, *[_IS_LEASED] * only_leased)
    return containing(sorted(labels), text)


def _candidates(
    db: sa.Connection, name: sa.Column[str], text: str, *tests: sa.ColumnElement[bool]
) -> list[str]:
    """Fetch the names that may contain `text`. SQLite folds only ASCII, so all others pass."""
    names = array(name).where(*tests)
    if text:
        is_other = sa.func.length(name) != sa.func.length(sa.cast(name, sa.LargeBinary))
        start = text[:_LONGEST_PATTERN].casefold()
        names = names.where(name.contains(start, autoescape=True) | is_other)
    return list(orjson.loads(db.execute(names).scalar_one()))


def term_counts(
    store: Store,
    db: sa.Connection,
    attributes: list[str],
    text: str = "",
    only_leased: bool = False,
) -> dict[str, int]:
    """Count the attributes that some but not all of a `search` have, the commonest first."""
    # One scan reads all components more quickly than look-ups would.
    is_all = not (attributes or text or only_leased)
    labels = None if is_all else search(store, db, attributes, text, only_leased)
    rows = (db.execute(_ALL_ROWS) if labels is None else run(db, _ROWS, labels)).scalar()
    # Counting keys here is quicker than SQLite's grouping by name.
    uses = Counter(orjson.loads(rows.replace("],[", ",") if rows else "[]"))
    names, keys = map(orjson.loads, run(db, _NAMED, uses).one())
    counts = dict(zip(names, map(uses.__getitem__, keys), strict=True))
    services = [one[len(SERVICE) :] for one in names if one.startswith(SERVICE)]
    kept = None if labels is None else set(labels)
    namesakes = [one for one in storage.by_name(db, services) if kept is None or one.label in kept]
    for (*_, one), provided in zip(namesakes, storage.provided(db, namesakes), strict=True):
        counts[SERVICE + one.name] += one.name not in provided
    total = db.execute(_COUNT).scalar_one() if labels is None else len(labels)
    # Services sort before tags, as attributes and as kinds. Two plain sorts beat one of tuples.
    ranked = sorted(sorted(names), key=counts.__getitem__, reverse=True)
    return {one: count for one in ranked if (count := counts[one]) < total}


def narrowing(term: str, count: int) -> Narrowing:
    """Describe an entry of `term_counts`."""
    if term.startswith(TAG):
        return Narrowing("tag", term.removeprefix(TAG), count)
    return Narrowing("service", term.removeprefix(SERVICE), count)


def _kept(db: sa.Connection, labels: list[str], text: str, only_leased: bool) -> list[str]:
    if only_leased:
        leased = set(_candidates(db, component.c.name, text, _IS_LEASED))
        labels = [label for label in labels if label in leased]
    return containing(labels, text)


def near_misses(
    store: Store, db: sa.Connection, attributes: list[str], text: str, only_leased: bool
) -> dict[str, Page[str]]:
    """Map each attribute to what `search` gives without it. Empty answers are left out."""
    found = matching.without_each(store, db, attributes)
    kept = (_kept(db, labels, text, only_leased) for labels in found)
    return {one: page(names, 0, FEW) for one, names in zip(attributes, kept, strict=True) if names}


def terms_containing(db: sa.Connection, text: str) -> Page[str]:
    """Return the first attributes of the services and tags with `text` in their names."""
    known = set(_candidates(db, attribute.c.name, text))
    names = [one.partition(":")[2] for one in known if one.startswith((SERVICE, TAG))]
    found = containing(names, text)
    first = (kind + name for name in dict.fromkeys(found[:FEW]) for kind in (SERVICE, TAG))
    return {"total": len(found), "items": [one for one in first if one in known]}


def cards(db: sa.Connection, labels: list[str]) -> list[Card]:
    """Describe components, in the order given."""
    entries = {entry.label: entry for entry in storage.by_label(db, labels)}
    running = leases.running(db, labels)
    return [_card(entries[label], running.get(label)) for label in labels]


def _card(entry: Entry, held: leases.Lease | None) -> Card:
    _, label, source, one = entry
    return Card(
        name=label,
        version=one.version,
        source=source,
        provides=page(one.provides, 0, FEW),
        tags=page(one.tags, 0, FEW),
        left=held.left if held else None,
    )


def facts(db: sa.Connection, entry: Entry, limit: int) -> Facts:
    """Describe one component in full."""
    one, held = entry.component, leases.running(db, [entry.label]).get(entry.label)
    namesakes = storage.by_name(db, [one.name])
    replaced = editing.replaced_by(one, namesakes, is_leased=bool(held))
    stated = {required_name(service, None) for service in one.provides}
    return Facts(
        **_card(entry, held),
        record=one._replace(data=None).record(),
        data=None if one.data is None else json.dumps(one.data, ensure_ascii=False, indent=2),
        ttl=held.ttl if held else None,
        inherited=[name for name in storage.provided(db, [entry])[0] if name not in stated],
        versions=page(sorted(other.label for other in namesakes if other != entry), 0, limit),
        replaceable=replaced == entry,
    )


def requirements(db: sa.Connection, entry: Entry, offset: int, limit: int) -> Page[list[Option]]:
    """Page a component's requirements with who meets each alternative, the unmet ones first."""
    needs = removal.needs_of(db, [entry.key])[entry.key]
    suppliers = removal.suppliers_of(db, needs.values())

    def described(text: str) -> Option:
        labels = sorted(storage.labels(db, suppliers[needs[text]]))
        (name, _), *ranged = readings(required_name(text, entry.component.ecosystem))
        if ranged and not storage.suppliers(db, [name]):
            name = ranged[0][0]
        return Option(text=text, name=name, suppliers=page(labels, 0, FEW))

    clauses = sorted(
        map(alternatives, entry.component.requires),
        key=lambda clause: any(suppliers[needs[text]] for text in clause),
    )
    shown = [list(map(described, clause)) for clause in clauses[offset : offset + limit]]
    return {"total": len(clauses), "items": shown}


def dependants(db: sa.Connection, entry: Entry, offset: int, limit: int) -> Page[Dependant]:
    """Page the other components that have a requirement which this one meets, by name."""
    labels = sorted(fetch_set(db, _DEPENDANTS, [entry.key]) - {entry.label})
    shown = storage.by_label(db, labels[offset : offset + limit])
    needs = removal.needs_of(db, [other.key for other in shown])
    met = set(run(db, _MET_BY, [entry.key]).scalars())

    def described(other: Entry) -> Dependant:
        own = needs[other.key]
        clauses = [one for one in other.component.requires if met & keys_of(one, own)]
        groups = (removal.suppliers_of(db, keys_of(one, own)).values() for one in clauses)
        breaks = any(set[int]().union(*group) == {entry.key} for group in groups)
        return Dependant(name=other.label, requirements=clauses, breaks=breaks)

    def keys_of(clause: Requirement, own: dict[str, int]) -> set[int]:
        return {own[text] for text in alternatives(clause)}

    items = sorted(map(described, shown), key=lambda one: one["name"])
    return {"total": len(labels), "items": items}


def breaks(
    db: sa.Connection, removed: list[Entry], text: str, reach: Reach, offset: int, limit: int
) -> Breaks:
    """Page the components with `text` in their names that would break, each with its chain."""
    loss = removal.Removal(db, removed)
    waves = [storage.labels(db, keys) for keys in loss.waves]
    chosen = {"all": waves[1:], "direct": waves[1:2], "later": waves[2:]}[reach]
    found = containing([name for wave in chosen for name in sorted(wave)], text)
    shown = found[offset : offset + limit]
    entries = {entry.label: entry for entry in storage.by_label(db, shown)}

    def described(entry: Entry) -> Break:
        links = islice(loss.links(entry), LONGEST_CHAIN)
        steps = [Step(component=a, requirement=b, supplier=c) for a, b, c in links]
        return Break(name=entry.label, depth=loss.depths[entry.key], steps=steps)

    essential = [name for name in storage.essential(db) if any(name in wave for wave in waves)]
    return Breaks(
        total=len(found),
        items=[described(entries[label]) for label in shown],
        removed=page(sorted({entry.label for entry in removed}), 0, limit),
        essential=page(sorted(essential), 0, limit),
        direct=sum(map(len, waves[1:2])),
        broken=sum(map(len, waves[1:])),
    )
