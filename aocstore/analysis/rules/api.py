"""Luxenburger's basis ("Implications partielles dans un contexte", 1991), read off an iceberg."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aocstore.analysis import MIN_CONFIDENCE
from aocstore.analysis.rule_list import RuleBlock, RuleList, least_of
from aocstore.analysis.rules.edges import Iceberg, confident_edges, differences, supports_of
from aocstore.analysis.thresholds import check_share, least_support, rising_supports
from aocstore.context import Context, ContextSource, as_context
from aocstore.errors import TooLargeError
from aocstore.lattices import MAX_CONCEPTS
from aocstore.lattices.api import lattice
from aocstore.sets.sparse import Integers
from aocstore.support.validation import check_count

_QUICK_CONCEPTS = 100_000


class AssociationRule(NamedTuple):
    """Some of the objects that have all of `premise` have all of `conclusion` too."""

    premise: frozenset[str]
    conclusion: frozenset[str]
    support: int
    """The number of objects that have both."""
    confidence: float
    """Their share of the objects that have the premise. It is below 1."""
    lift: float
    """The confidence, divided by the share of all objects that have the conclusion."""


class AssociationRules(RuleList[AssociationRule]):
    """The result of `association_rules`: a sized iterable of `AssociationRule`, by falling support.

    A rule takes eight bytes until it is named. `to_pandas()` gives a data frame.
    """

    _record = AssociationRule

    def __init__(
        self, context: Context, iceberg: Iceberg, min_support: int, min_confidence: float
    ) -> None:
        self.min_support: int = min_support
        """The number of objects that was asked for, or chosen."""
        self._context, self._iceberg = context, iceberg
        self._children, self._parents = confident_edges(iceberg, min_confidence)

    def __len__(self) -> int:
        return len(self._children)

    def __repr__(self) -> str:
        return f"<{len(self):,} association rule{'s' * (len(self) != 1)}>"

    def _sizes(self, in_full: bool = True) -> Integers:
        return self._iceberg.intents.sizes()[self._children]

    def _outline(self, supports: Integers) -> tuple[Integers, NDArray[np.float64], Integers]:
        rarest = [least_of(block.conclusions, supports) for block in self._blocks("Ranking rules")]
        both, covered = (self._iceberg.supports[ends] for ends in (self._children, self._parents))
        return both, both / covered, np.concatenate([supports[:0], *rarest])

    def _block(self, chosen: Integers, in_full: bool = True) -> RuleBlock:
        iceberg, children, parents = self._iceberg, self._children[chosen], self._parents[chosen]
        premises, conclusions = differences(iceberg.intents, children, parents)
        supports, covered = iceberg.supports[children], iceberg.supports[parents]
        # Whole numbers are divided once, so that independent sides have a lift of exactly 1.
        expected = covered.astype(np.int64) * supports_of(iceberg, conclusions, children)
        lifts = supports.astype(np.int64) * len(self._context.objects) / expected
        return RuleBlock(premises, conclusions, (supports, supports / covered, lifts))


def association_rules(
    context: ContextSource,
    min_support: float | None = None,
    min_confidence: float = MIN_CONFIDENCE,
    *,
    max_concepts: int = MAX_CONCEPTS,
) -> AssociationRules:
    """Find a basis of the rules that hold for most objects, but not for all.

    `min_support` is a number of objects if it is an integer, and a share of them if it is a float.
    By default it is the first of 1%, 2%, 5%, 10%, 20% and so on with at most 100,000 concepts.

    There is a rule for each cover among the concepts with that support, if its confidence is at
    least `min_confidence`. All other rules at these thresholds follow from these and from
    `canonical_basis`. Raises `TooLargeError` as soon as more than `max_concepts` have that support.

    >>> birds = Context({"duck": ["flies", "swims"], "owl": ["flies"], "emu": []})
    >>> [(*rule.premise, *rule.conclusion, rule.lift) for rule in association_rules(birds, 1, 0.5)]
    [('flies', 1.0), ('flies', 'swims', 1.5)]
    """
    context = as_context(context)
    height = len(context.objects)
    confidence = check_share(min_confidence, "a share from 0 to 1 as min_confidence, such as 0.8")
    most = check_count(max_concepts, "concepts as max_concepts")
    if min_support is None:
        for least in rising_supports(height):
            with suppress(TooLargeError):
                iceberg = _iceberg(context, least, min(most, _QUICK_CONCEPTS))
                return AssociationRules(context, iceberg, least, confidence)
    least = max(1, least_support(1.0 if min_support is None else min_support, height))
    return AssociationRules(context, _iceberg(context, least, most), least, confidence)


def _iceberg(context: Context, least: int, most: int) -> Iceberg:
    try:
        order = lattice(context, min_support=least, max_concepts=most)._arrays
    except TooLargeError as error:
        raise TooLargeError(
            f"at a support of {least:,}, {error._cause}",
            "raise min_support (--min-support) or max_concepts (--max-concepts)",
        ) from None
    return Iceberg(order.intents, np.asarray(order.supports, np.int32), order.parent_positions)
