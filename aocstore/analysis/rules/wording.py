"""Shortens a rule for a reader, without changing the objects that it speaks of."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache, reduce
from itertools import accumulate
from operator import and_
from typing import Any, NamedTuple

import numpy as np

from aocstore.analysis.masks import packed_mask
from aocstore.analysis.rule_list import RuleBlock
from aocstore.analysis.scale_groups import scale_groups
from aocstore.context import Context
from aocstore.kernels.families import transpose
from aocstore.lattices.request import LatticeRequest
from aocstore.scales.scales import Scales

_CACHED_BITS = 2**31
_FEW_THRESHOLDS = 10


class ShortRule(NamedTuple):
    """A rule whose premise has no attribute to spare."""

    premise: list[str]
    conclusion: list[str]
    """The rarest attribute comes first. It is empty if no object has the premise."""
    support: int
    confidence: float
    lift: float


class Draft(NamedTuple):
    """A short rule in positions. Its sets of objects are integers, with a bit for each object."""

    premise: list[int]
    conclusion: list[int]
    covered: int
    """The objects that have the premise."""
    supporting: int
    """Those that have the conclusion too."""


def objects_in_view(context: Context, below: Iterable[str]) -> tuple[Context, Scales | None]:
    """Keep the objects with all these attributes. Also return the scales of the whole table."""
    scales = context._table.scales if context._table else None
    return LatticeRequest.checked(context, below=below).context, scales


def cut_at_quartiles(context: Context, scales: Scales | None) -> tuple[Context, list[str]]:
    """Keep three thresholds of each long run that the user did not choose. Also name its column.

    With a threshold at every value, nearly each cover only steps to the next one, and says nothing.
    """
    names, runs = context.attributes, defaultdict(list)
    for position, term in enumerate(map(scales.term_of, names) if scales else ()):
        if term and term.scaler.compares and term.scaler.is_open:
            runs[term.scaler.scale.column, term.sign].append(position)
    long = {key: run for key, run in runs.items() if len(run) > _FEW_THRESHOLDS}
    if not long:
        return context, []
    supports = np.bincount(context._rows.items, minlength=len(names))
    is_kept = np.ones(len(names), np.bool_)
    for run in long.values():
        run.sort(key=names.__getitem__)  # Ties must not depend on the order of a store's edits.
        distances = abs(4 * supports[run] - supports[run].max() * np.array([[1], [2], [3]]))
        is_kept[run] = False
        is_kept[np.take(run, distances.argmin(axis=1))] = True
    kept = np.flatnonzero(is_kept)
    rows = context._rows.restricted(kept, len(names))
    fewer = Context._from_rows(context.objects, [names[m] for m in kept], rows, (), None)
    return fewer, sorted({column for column, _ in long})


class Wording:
    """Words the rules of one context. Unless `trivial`, it drops what restates one of `scales`."""

    def __init__(self, context: Context, scales: Scales | None, trivial: bool) -> None:
        self.names, self.height = context.attributes, len(context.objects)
        self._lists = transpose(context._rows, len(self.names))
        self.supports: list[int] = self._lists.sizes().tolist()
        self.columns, self.topics = scale_groups(self.names, scales)
        self.is_threshold = (
            (np.bincount(self.topics)[self.topics] > 1).tolist() if self.names else []
        )
        self._trivial, self._everyone = trivial or not scales, (1 << self.height) - 1
        self._objects = lru_cache(_CACHED_BITS // (self.height + 1))(self._column)
        # A premise sheds thresholds before other attributes, and common ones before rare ones.
        order = sorted(
            range(len(self.names)),
            key=lambda m: (self.is_threshold[m], self.supports[m], self.names[m]),
            reverse=True,
        )
        self._ranks = np.argsort(order).tolist()

    def _column(self, attribute: int) -> int:
        return packed_mask(self._lists.at(attribute), self.height)

    def _extent(self, attributes: list[int]) -> int:
        return reduce(and_, map(self._objects, attributes), self._everyone)

    def drafts(self, block: RuleBlock) -> Iterator[Draft]:
        """Shorten some rules, and leave out those that then say nothing."""
        return self._drafts(
            block.premises.lists(), block.conclusions.lists(), block.measures[0].tolist()
        )

    def plainer_drafts(self, block: RuleBlock) -> Iterator[Draft]:
        """Find what follows from the premises of some implications without their thresholds.

        A basis often reaches a plain rule, such as "Gentoo and male, so heavy", only in steps.
        """
        closures: dict[tuple[int, ...], list[int]] = {}
        sides = block.premises.lists(), block.conclusions.lists(), block.measures[0].tolist()
        for given, implied, support in zip(*sides, strict=True):
            plain = tuple(m for m in given if not self.is_threshold[m])
            if support and len(plain) < len(given):
                closures.setdefault(plain, given + implied)
        for plain, closure in closures.items():
            objects = self._extent(list(plain))
            implied = [m for m in closure if objects & self._objects(m) == objects]
            yield from self._drafts([list(plain)], [implied], [objects.bit_count()])

    def _drafts(self, *sides: list[Any]) -> Iterator[Draft]:
        for given, implied, support in zip(*sides, strict=True):
            premise, covered = self._minimal(given)
            if not support:
                if self._trivial or len({self.columns[m] for m in premise}) > 1 or len(premise) < 2:
                    yield Draft(premise, [], 0, 0)
                continue
            if support == covered.bit_count():
                implied = self._new(premise, self._tightest(given + implied))
                supporting = covered
            else:
                implied = self._tightest(implied)
                supporting = covered & self._objects(implied[0])
            if not self._trivial:
                used = {self.columns[m] for m in premise}
                implied = [m for m in implied if self.columns[m] not in used]
            if implied:
                yield Draft(premise, implied, covered, supporting)

    def _minimal(self, attributes: list[int]) -> tuple[list[int], int]:
        """Drop each attribute that the rest make needless. Return those left, and their objects."""
        attributes = sorted(self._tightest(attributes), key=self._ranks.__getitem__)
        columns = list(map(self._objects, attributes))
        later = list(accumulate(reversed(columns), and_, initial=self._everyone))
        wanted, kept, objects = later.pop(), [], self._everyone
        for attribute, column in zip(attributes, columns, strict=True):
            if objects & later.pop() != wanted:
                kept.append(attribute)
                objects &= column
        return kept, wanted

    def _tightest(self, attributes: list[int]) -> list[int]:
        """Of the thresholds on one side of a column, keep the one that implies the others."""
        if self._trivial:
            return attributes
        ordered = sorted(attributes, key=self._ranks.__getitem__)
        return list(dict(zip(map(self.topics.__getitem__, ordered), ordered, strict=True)).values())

    def _new(self, premise: list[int], closure: list[int]) -> list[int]:
        """Keep the attributes that need the whole premise. Shorter rules give the others."""
        closure = [m for m in closure if m not in premise]
        for place in range(len(premise)):
            more = self._extent(premise[:place] + premise[place + 1 :])
            closure = [m for m in closure if more & self._objects(m) != more]
        return closure

    def named(self, draft: Draft) -> ShortRule:
        """Name both sides, and measure the rule as it now reads."""
        given = sorted((self.is_threshold[m], self.names[m]) for m in draft.premise)
        implied = sorted((self.supports[m], self.names[m]) for m in draft.conclusion)
        premise, conclusion = ([name for _, name in side] for side in (given, implied))
        support, covered = draft.supporting.bit_count(), draft.covered.bit_count()
        if not support:
            return ShortRule(premise, conclusion, 0, 1.0, 1.0)
        lift = support * self.height / (covered * self._extent(draft.conclusion).bit_count())
        return ShortRule(premise, conclusion, support, support / covered, lift)
