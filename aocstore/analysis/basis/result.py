"""A canonical basis as users see it. It keeps numbers, and makes names when they are asked for."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aocstore.analysis.basis.columns import Columns
from aocstore.analysis.basis.search import PseudoIntents
from aocstore.context import Context
from aocstore.sets.sparse import Family, Integers

_BLOCK = 256  # implications that are named at once


class Implication(NamedTuple):
    """Each of the `support` objects that have all of `premise` has all of `conclusion` too."""

    premise: frozenset[str]
    conclusion: frozenset[str]
    """What the premise adds. If no object has the premise, that is every other attribute."""
    support: int


class Basis:
    """The result of `canonical_basis`. It yields each `Implication`, by falling support."""

    def __init__(self, context: Context, columns: Columns, found: PseudoIntents) -> None:
        self._context = context
        self._universal = columns.universal
        self._groups, self._sets, self._supports = _in_full(columns, found)

    def __len__(self) -> int:
        return len(self._supports)

    def __repr__(self) -> str:
        return f"<Basis of {len(self):,} implication{'s' * (len(self) != 1)}>"

    def __iter__(self) -> Iterator[Implication]:
        for start in range(0, len(self), _BLOCK):
            yield from self._implications(self._order[start : start + _BLOCK])

    @cached_property
    def _order(self) -> Integers:
        return np.lexsort((self._sets.sizes()[::2], -self._supports))

    @cached_property
    def _every(self) -> frozenset[str]:
        return frozenset(self._context.attributes)

    def _implications(self, positions: Integers) -> Iterator[Implication]:
        names = self._context._attribute_names.array
        universal = frozenset(names[self._universal].tolist())
        sides = []
        for sets in self._sets.take(2 * positions), self._sets.take(2 * positions + 1):
            attributes = self._groups.take(sets.items)
            flat, bounds = names[attributes.items].tolist(), attributes.starts[sets.starts].tolist()
            sides.append(map(flat.__getitem__, map(slice, bounds, bounds[1:])))
        for given, implied, support in zip(*sides, self._supports[positions].tolist(), strict=True):
            premise = universal.union(given) if given else frozenset[str]()
            closure = frozenset(implied) if support else self._every
            yield Implication(premise, closure - premise, support)

    @cached_property
    def _waiting(self) -> Family:
        """For each group of attributes, the implications that have it in their premise."""
        return self._sets.take(2 * np.arange(len(self))).transposed(self._groups.length)

    def closure(self, attributes: Iterable[str]) -> frozenset[str]:
        """Return these attributes and all that follow from them by this basis.

        If at least `min_support` objects have them, that is all that those objects share.
        """
        names = self._context._attribute_names
        is_known = np.zeros(len(names.values), np.bool_)
        is_known[names.positions(attributes)] = True
        lacking, is_reached = (
            self._sets.sizes()[::2].copy(),
            np.zeros(self._groups.length, np.bool_),
        )
        fired = np.flatnonzero(lacking == 0)
        while True:
            if not self._supports[fired].all():
                return self._every
            is_known[self._groups.take(np.unique(self._sets.take(2 * fired + 1).items)).items] = (
                True
            )
            is_whole = np.logical_and.reduceat(
                is_known[self._groups.items], self._groups.starts[:-1]
            )
            if not len(new := np.flatnonzero(is_whole & ~is_reached)):
                return frozenset(names.array[is_known].tolist())
            is_reached[new] = True
            touched = self._waiting.take(new).items
            np.subtract.at(lacking, touched, 1)
            fired = np.unique(touched[lacking[touched] == 0])

    def entails(self, premise: Iterable[str], conclusion: Iterable[str]) -> bool:
        """Tell whether the implication from `premise` to `conclusion` follows from this basis."""
        names = self._context._attribute_names
        return self.closure(premise).issuperset(names.array[names.positions(conclusion)])


def _in_full(columns: Columns, found: PseudoIntents) -> tuple[Family, Family, Integers]:
    """Turn the basis of the classes into that of the attributes.

    Returns groups of attributes, each premise and conclusion as groups, and the supports. The first
    groups are the classes. Each attribute of a larger class is a premise on its own, which takes
    the place of the class. Premises leave out the universal attributes.
    """
    members, (sets, supports) = columns.members, found
    groups, is_shared = members, members.sizes() > 1
    if len(shared := np.flatnonzero(is_shared)):
        premises = sets.items[sets.starts[:-1:2]]
        is_replaced = (sets.sizes()[::2] == 1) & is_shared[premises]
        replaced, kept = np.flatnonzero(is_replaced), np.flatnonzero(~is_replaced)
        implied, singles = sets.take(2 * replaced + 1), members.take(shared)
        owners = np.concatenate([shared, premises[replaced][implied.owners()]])
        closures = Family.from_pairs(owners, np.append(shared, implied.items), members.length)
        closures = closures.take(shared[singles.owners()])
        count = np.arange(len(singles.items))
        added = Family.from_pairs(
            np.append(2 * count, 2 * closures.owners() + 1),
            np.append(members.length + count, closures.items),
            2 * len(count),
        )
        groups = members.joined(Family(np.arange(len(count) + 1), singles.items))
        sets = sets.take(np.column_stack([2 * kept, 2 * kept + 1]).ravel()).joined(added)
        supports = np.append(supports[kept], columns.extents.sizes()[singles.items])
    if len(columns.universal):
        sets = sets.joined(Family.of([[], [groups.length]]))
        groups = groups.joined(Family.of([columns.universal]))
        supports = np.append(supports, columns.rows.length)
    return groups, sets, supports
