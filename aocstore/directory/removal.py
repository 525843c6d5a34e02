"""What breaks when components are removed, and what is broken already."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import orjson
import sqlalchemy as sa

from aocstore.directory import storage
from aocstore.directory.component import Requirement, alternatives
from aocstore.directory.schema import need, requirement, supply
from aocstore.directory.storage import GIVEN, Entry, grouped, run

_asks, _other = requirement.c, supply.alias()


def _two_arrays(column: sa.Column[int], test: sa.ColumnElement[bool]) -> sa.Select[str, str]:
    return sa.select(*(sa.func.json_group_array(column).filter(side) for side in (test, ~test)))


_is_shared = sa.exists().where(
    _other.c.need == supply.c.need, _other.c.component != supply.c.component
)
# The needs that the given components meet along with others, and alone.
_MET = _two_arrays(supply.c.need, _is_shared).where(supply.c.component.in_(GIVEN))
_SUPPLIERS = sa.select(supply).where(supply.c.need.in_(GIVEN))
# The components that have a given need on its own, and as an alternative.
_DEPENDENTS = _two_arrays(_asks.component, _asks.clause == 0).where(_asks.need.in_(GIVEN))
_ASKERS = sa.select(requirement).where(_asks.need.in_(GIVEN))
_MET_CHOICES = sa.select(requirement).where(
    _asks.component.in_(GIVEN), _asks.clause > 0, sa.exists().where(supply.c.need == _asks.need)
)
_NEEDS_OF = (
    sa.select(_asks.component, need.c.name + need.c.condition, need.c.key)
    .join(need, need.c.key == _asks.need)
    .where(_asks.component.in_(GIVEN))
)
# With the order, SQLite merges the two tables and sorts nothing.
_NEVER_MET = sa.except_(sa.select(need.c.key), sa.select(supply.c.need)).order_by("key")


class Impact(NamedTuple):
    """The components that would break if one were removed."""

    direct: set[str]
    """The components with a requirement that only the removed one supplies."""
    total: set[str]
    """The direct ones, and all that would break in turn."""


class Link(NamedTuple):
    """One step of a chain: `component` loses `requirement` when its last `supplier` breaks."""

    component: str
    requirement: Requirement
    supplier: str


class Unmet(NamedTuple):
    """A `requirement` of `component` that nothing in the directory supplies."""

    component: str
    requirement: Requirement


class Removal:
    """Follows a removal in waves. A wave has the components that the earlier waves break."""

    def __init__(self, db: sa.Connection, removed: Iterable[Entry]) -> None:
        self._db = db
        self._broken: set[int] = set()
        self._lost: set[int] = set()  # The needs that nothing meets any more.
        self._suppliers: dict[int, list[int]] = {}
        self._read: set[int] = set()  # The components whose alternatives have been read.
        # A requirement with alternatives is filed, with its component, under one alternative that
        # is still met. It is looked at again only when that one is lost.
        self._waiting: dict[int, list[tuple[int, list[int]]]] = defaultdict(list)
        self._last: dict[int, tuple[int, int]] = {}  # Each need's last supplier: wave and key.
        self.waves: list[set[int]] = []
        """The keys of the removed components, and then of each wave."""
        wave = {entry.key for entry in removed}
        while wave:
            self.waves.append(wave)
            self._broken |= wave
            shared, alone = _two_sets(db, _MET, wave)
            lost = alone | self._unsupplied(shared)
            wave = self._broken_by(lost) - self._broken if lost else set()

    def impact(self) -> Impact:
        """Return all that breaks, without the removed components themselves."""
        parts = set[int]().union(*self.waves[1:2]), set[int]().union(*self.waves[2:])
        direct, later = (storage.labels(self._db, keys) for keys in parts)
        return Impact(direct, direct | later)

    @cached_property
    def depths(self) -> dict[int, int]:
        """The wave of each component that goes or breaks."""
        return {key: depth for depth, wave in enumerate(self.waves) for key in wave}

    def chain(self, victims: Iterable[Entry]) -> list[Link]:
        """Return a shortest chain to a removed component from one of `victims` that breaks."""
        depths = self.depths
        victim = min(victims, key=lambda one: (depths.get(one.key) or len(depths), one.label))
        return list(self.links(victim))

    def links(self, victim: Entry) -> Iterator[Link]:
        """Yield a shortest chain from `victim` to a removed component."""
        depths, last = self.depths, self._last
        while depth := depths.get(victim.key):
            needs = needs_of(self._db, [victim.key])[victim.key]
            unread = [key for key in needs.values() if key not in last]
            for key, keys in suppliers_of(self._db, unread).items():
                last[key] = max((depths.get(one, len(self.waves)), one) for one in keys)
            for clause in victim.component.requires:
                order = [last[needs[one]] for one in alternatives(clause) if needs[one] in last]
                if order and max(order)[0] < depth:
                    [supplier] = storage.by_key(self._db, [max(order)[1]])
                    yield Link(victim.label, clause, supplier.label)
                    victim = supplier
                    break

    def _unsupplied(self, needs: set[int]) -> set[int]:
        """Return the needs that have no unbroken supplier."""
        if unknown := needs.difference(self._suppliers):
            self._suppliers.update(suppliers_of(self._db, unknown))
        return {key for key in needs if _all_gone(self._suppliers[key], self._broken)}

    def _broken_by(self, lost: set[int]) -> set[int]:
        """Return the components that break now that these needs are lost."""
        self._lost |= lost
        broken, choosers = _two_sets(self._db, _DEPENDENTS, lost)
        choices = [choice for key in lost for choice in self._waiting.pop(key, ())]
        if unread := choosers - broken - self._broken - self._read:
            self._read |= unread
            choices += [(owner, left) for (owner, _), left in _choices(self._db, unread).items()]
        for owner, left in choices:
            if _all_gone(left, self._lost):
                broken.add(owner)
            else:
                self._waiting[left[-1]].append((owner, left))
        return broken


def _two_sets(db: sa.Connection, statement: sa.Executable, given: set[int]) -> list[set[int]]:
    return [set(orjson.loads(keys)) for keys in run(db, statement, given).one()]


def _choices(db: sa.Connection, owners: Iterable[int]) -> dict[tuple[int, int], list[int]]:
    """Map each component and clause with alternatives to those of its needs that are met."""
    choices = defaultdict(list)
    for key, clause, owner in run(db, _MET_CHOICES, owners).all():
        choices[owner, clause].append(key)
    return choices


def _all_gone(keys: list[int], gone: set[int]) -> bool:
    """Tell whether all `keys` are in `gone`. Pops those it passes, so each is tested once."""
    while keys and keys[-1] in gone:
        keys.pop()
    return not keys


def needs_of(db: sa.Connection, owners: Iterable[int]) -> dict[int, dict[str, int]]:
    """Map each component to the key of the need for each of its alternatives."""
    needs: dict[int, dict[str, int]] = defaultdict(dict)
    for owner, option, key in run(db, _NEEDS_OF, owners).all():
        needs[owner][option] = key
    return needs


def suppliers_of(db: sa.Connection, needs: Iterable[int]) -> defaultdict[int, list[int]]:
    """Map each need to the components that meet it."""
    return grouped(run(db, _SUPPLIERS, needs))


def left_broken(db: sa.Connection, removed: set[int], substitutes: set[int]) -> dict[int, int]:
    """Count the dependants of `removed` that break directly if one substitute alone is left."""
    needs = set[int]().union(*_two_sets(db, _MET, removed))
    asks = [row for row in run(db, _ASKERS, needs).all() if row[2] not in removed]
    askers: dict[Any, set[int]] = defaultdict(set)  # By the needs of which any one is enough.
    for key, clause, owner in asks:
        if not clause:
            askers[key,].add(owner)
    if places := {(owner, clause) for _, clause, owner in asks if clause}:
        choices = _choices(db, {owner for owner, _ in places})
        for place in places:
            askers[tuple(choices[place])].add(place[0])
    suppliers = suppliers_of(db, {key for keys in askers for key in keys}) if askers else {}
    at_risk: dict[frozenset[int], set[int]] = defaultdict(set)  # By the substitutes that help.
    for keys, owners in askers.items():
        left = frozenset(one for key in keys for one in suppliers[key]) - removed
        if left <= substitutes:
            at_risk[left] |= owners
    lost = at_risk.pop(frozenset(), set())
    at_risk = {left: owners - lost for left, owners in at_risk.items()}
    return {
        one: len(lost) + len(set().union(*(v for left, v in at_risk.items() if one not in left)))
        for one in substitutes
    }


def unmet(db: sa.Connection) -> list[Unmet]:
    """List the requirements that nothing meets, sorted by component."""
    missing = set(db.scalars(_NEVER_MET).all())
    owners = set[int]().union(*_two_sets(db, _DEPENDENTS, missing))
    needs = needs_of(db, owners)
    found = [
        Unmet(label, clause)
        for key, label, _, one in storage.by_key(db, owners)
        for clause in one.requires
        if all(needs[key][option] in missing for option in alternatives(clause))
    ]
    return sorted(found, key=lambda one: (one.component, _text(one.requirement)))


def _text(requirement: Requirement) -> str:
    return requirement if isinstance(requirement, str) else orjson.dumps(requirement).decode()
