"""Chooses the few rules that tell a reader most.

A rule tells, of each object that supports it, that it has the attributes of the conclusion. That is
worth more bits the rarer they are, and nothing where an earlier rule has told as much. The next
rule is always the one with the most new bits for the length of its premise.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from math import log2
from typing import Any

import numpy as np

from aocstore.analysis.rule_list import RuleList
from aocstore.analysis.rules.wording import Draft, ShortRule, Wording
from aocstore.sets.sparse import Integers

# Only the most promising rules are shortened and compared, within each of these bounds.
_CANDIDATES = 5000
_CANDIDATE_NAMES = 2**21
_CANDIDATE_BITS = 2**30
_SUPPORT_BITS = 0.25  # This favours common rules, whose premises tend to be short.
_NEGLIGIBLE = 0.001  # of the worth of the first rule


def every(rules: RuleList[Any], wording: Wording) -> Iterator[ShortRule]:
    """Yield all rules by falling support, and only once those that shorten to the same."""
    seen: set[tuple[frozenset[int], ...]] = set()
    support = None
    for block in rules._blocks("Shortening rules", in_full=False):
        for draft in wording.drafts(block):
            rule, sides = wording.named(draft), tuple(map(frozenset, draft[:2]))
            if rule.support != support:
                seen, support = set(), rule.support
            if sides not in seen:
                seen.add(sides)
                yield rule


def best(rules: RuleList[Any], wording: Wording, count: int) -> list[ShortRule]:
    """Return at most `count` rules, the most telling first."""
    block = rules._block(_promising(rules, wording), in_full=False)
    found = list(wording.drafts(block))
    if len(block.measures) == 1 and len(rules) > count:
        found += wording.plainer_drafts(block)
    drafts = {(*map(frozenset, draft[:2]),): draft for draft in found}.values()
    told = _Told(wording)
    # A rule's worth only falls as others are chosen, so only the first in line is weighed again.
    waiting = [(-told.worth(draft), wording.named(draft), draft) for draft in drafts]
    heapq.heapify(waiting)
    chosen: list[ShortRule] = []
    # If some rules must be left out anyway, none is shown that only repeats the others.
    enough = _NEGLIGIBLE * waiting[0][0] if waiting and len(rules) > count else 0
    while waiting and waiting[0][0] <= enough and len(chosen) < count:
        before, rule, draft = heapq.heappop(waiting)
        if (now := -told.worth(draft)) > before:
            heapq.heappush(waiting, (now, rule, draft))
        else:
            chosen.append(rule)
            told.add(draft)
    return chosen


def _promising(rules: RuleList[Any], wording: Wording) -> Integers:
    """Find the rules with the most bits in the rarest attribute of their conclusion."""
    most = max(1, min(_CANDIDATES, _CANDIDATE_BITS // (wording.height + 1)))
    supports, confidences, rarest = rules._outline(np.array(wording.supports, np.int64))
    lifts = confidences * max(wording.height, 1) / np.maximum(rarest, 1)
    scores = supports * (_SUPPORT_BITS + np.log2(lifts))
    order = np.argsort(-scores, kind="stable")
    # Rules with one score often differ only in attributes that always go together, so each
    # score's first rule has precedence.
    order = order[np.argsort(np.diff(scores[order], prepend=np.inf) == 0, kind="stable")[:most]]
    names = np.cumsum(rules._sizes(in_full=False)[order])
    return order[: names.searchsorted(_CANDIDATE_NAMES) + 1]


class _Told:
    """For each attribute or run of thresholds, how many bits are known of which objects."""

    def __init__(self, wording: Wording) -> None:
        self._wording = wording
        self._levels: defaultdict[int, list[tuple[float, int]]] = defaultdict(list)

    def _bits(self, draft: Draft) -> Iterator[tuple[int, float]]:
        wording = self._wording
        expected = draft.supporting.bit_count() * wording.height / (draft.covered.bit_count() or 1)
        for attribute in draft.conclusion if expected else ():
            yield wording.topics[attribute], max(0, log2(expected / wording.supports[attribute]))

    def worth(self, draft: Draft) -> float:
        gains = [0.0]
        for topic, bits in self._bits(draft):
            objects, gain = draft.supporting, 0.0
            for known, some in self._levels.get(topic, ()):
                gain += (objects & some).bit_count() * max(0, bits - known)
                objects ^= objects & some
            gains.append(gain + objects.bit_count() * bits)
        # A threshold is harder to read than a name, and one of many is likelier to fit by chance.
        length = sum(1 + 2 * self._wording.is_threshold[m] for m in draft.premise)
        return max(gains) / max(length, 1)

    def add(self, draft: Draft) -> None:
        """Note what a rule tells. Its premise counts too, so that its converse is not chosen."""
        for topic, bits in self._bits(draft._replace(conclusion=draft.conclusion + draft.premise)):
            self._levels[topic].append((bits, draft.supporting))
            self._levels[topic].sort(reverse=True)
