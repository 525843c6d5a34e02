"""A canonical basis as users see it. It keeps numbers, and makes names when they are asked for."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aocstore.analysis.basis.columns import Columns
from aocstore.analysis.basis.search import PseudoIntents
from aocstore.analysis.rule_list import RuleBlock, RuleList, least_of
from aocstore.context import Context
from aocstore.sets.sparse import Family, Integers, offsets


class Implication(NamedTuple):
    """Each of the `support` objects that have all of `premise` has all of `conclusion` too."""

    premise: frozenset[str]
    conclusion: frozenset[str]
    """What the premise adds. If no object has the premise, that is every other attribute."""
    support: int


class Basis(RuleList[Implication]):
    """The result of `canonical_basis`. It yields each `Implication`, by falling support.

    It has a `len`, and `to_pandas()` gives a data frame.
    """

    _record = Implication

    def __init__(self, context: Context, columns: Columns, found: PseudoIntents) -> None:
        self._context = context
        self._universal = columns.universal
        self._groups, self._sets, self._supports = _in_full(columns, found)

    def __len__(self) -> int:
        return len(self._supports)

    def __repr__(self) -> str:
        return f"<Basis of {len(self):,} implication{'s' * (len(self) != 1)}>"

    @cached_property
    def _order(self) -> Integers:
        return np.lexsort((self._sets.sizes()[::2], -self._supports))

    @cached_property
    def _every(self) -> frozenset[str]:
        return frozenset(self._context.attributes)

    def _sizes(self, in_full: bool = True) -> Integers:
        totals = offsets(self._groups.sizes()[self._sets.items])[self._sets.starts[::2]]
        sizes = np.diff(totals) + len(self._universal)
        if in_full:
            sizes[self._supports == 0] = len(self._context.attributes)
        return sizes[self._order]

    def _block(self, chosen: Integers, in_full: bool = True) -> RuleBlock:
        chosen, width = self._order[chosen], len(self._context.attributes)
        supports, count = self._supports[chosen], len(chosen)
        given, implied = self._attributes(2 * chosen), self._attributes(2 * chosen + 1)
        # A pair of a rule and an attribute is one number, so that sets are subtracted in bulk.
        having = np.flatnonzero(self._sets.starts[2 * chosen + 1] > self._sets.starts[2 * chosen])
        given = np.sort(np.append(given, having[:, None] << 32 | self._universal))
        implied = implied[supports[implied >> 32] > 0]
        if in_full:
            implied = np.append(
                implied, np.flatnonzero(supports == 0)[:, None] << 32 | np.arange(width)
            )
        implied = implied[np.append(given, -1)[given.searchsorted(implied)] != implied]
        premises, conclusions = (
            Family.from_pairs(pairs >> 32, pairs.astype(np.int32), count)
            for pairs in (given, implied)
        )
        return RuleBlock(premises, conclusions, (supports,))

    def _outline(self, supports: Integers) -> tuple[Integers, NDArray[np.float64], Integers]:
        rarest = least_of(self._sets, least_of(self._groups, supports))[1::2]
        return self._supports[self._order], np.ones(len(self)), rarest[self._order]

    def _attributes(self, positions: Integers) -> Integers:
        """Pair each attribute of some sets with the number of its set, in the high half."""
        sets = self._sets.take(positions)
        attributes = self._groups.take(sets.items)
        return sets.owners().astype(np.int64)[attributes.owners()] << 32 | attributes.items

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
