"""Counts the configurations that a feature model allows."""

import logging
from collections.abc import Iterator
from math import prod

from aocstore.analysis.features.tree import Tree
from aocstore.analysis.features.variability import ROOT, Variability
from aocstore.analysis.masks import lowest, mask_of, members, union

_WORK = 2_000_000  # visits to concepts and clauses, which take a second or two
_DEPTH = 200

_log = logging.getLogger(__name__)

Clause = tuple[int, int]
"""A parent's bit, or 0 once it is selected, and the children of which it needs one."""


class _TooHardError(Exception):
    pass


def exact_count(variability: Variability, tree: Tree) -> int | None:
    """Count the configurations, or give None after a fixed amount of work."""
    _log.info("Counting configurations")
    clauses = [
        (1 << parent, mask_of(tree.concepts[node] for node in branch.nodes))
        for parent, branches in tree.branches.items()
        for branch in branches
        if branch.kind != "optional"
    ]
    try:
        return _Counter(variability).count(variability.below[ROOT], clauses, 1 << ROOT, 0, 0)
    except _TooHardError:
        return None


def upper_bound(tree: Tree) -> int:
    """Count the configurations of the tree without its constraints."""
    counts = [1] * len(tree.concepts)
    for node in sorted(tree.branches, reverse=True):
        for kind, nodes, _ in tree.branches[node]:
            if kind == "alternative":
                counts[node] *= sum(counts[child] for child in nodes)
            else:
                counts[node] *= prod(counts[child] + 1 for child in nodes) - (kind == "or")
    return counts[ROOT]


class _Counter:
    """Splits the open concepts into independent parts, and remembers the count of each part.

    The model implies every implication and exclusion of the data, so the closed relations of
    `Variability` can stand for the constraints, and one step settles all that a choice entails.
    """

    def __init__(self, variability: Variability) -> None:
        self._above, self._below = variability.above, variability.below
        self._apart = variability.apart
        self._related = list(map(union, zip(self._above, self._below, self._apart, strict=True)))
        self._known: dict[tuple[int, frozenset[Clause]], int] = {}
        self._work = 0

    def count(self, free: int, clauses: list[Clause], on: int, off: int, depth: int) -> int:
        """Count the ways to settle `free`, given the concepts that go on and off."""
        while on or off:
            self._work += len(clauses) + on.bit_count()
            for concept in members(on):
                on |= self._above[concept]
                off |= self._apart[concept]
            if on & off:
                return 0
            free &= ~(on | off)
            clauses = [
                (parent & free, children & free)
                for parent, children in clauses
                if not (parent & off or children & on)
            ]
            on = off = 0
            for parent, children in clauses:
                if not parent and not children:
                    return 0
                if not children:
                    off |= self._below[lowest(parent)] & free
                elif not parent and children.bit_count() == 1:
                    on |= children
        total = 1
        for part, own in self._parts(free, clauses):
            if (key := (part, frozenset(own))) not in self._known:
                self._known[key] = self._branch(part, own, depth + 1)
            if not (total := total * self._known[key]):
                break
        return total

    def _parts(self, free: int, clauses: list[Clause]) -> Iterator[tuple[int, list[Clause]]]:
        while free:
            part, new = 0, free & -free
            while new:
                part |= new
                self._work += new.bit_count() + len(clauses)
                reached = union(map(self._related.__getitem__, members(new)))
                reached |= union(p | c for p, c in clauses if (p | c) & new)
                new = reached & free & ~part
            yield part, [clause for clause in clauses if clause[1] & part]
            free ^= part

    def _branch(self, part: int, clauses: list[Clause], depth: int) -> int:
        """Take some concepts that exclude each other, and select each in turn, or none."""
        if part.bit_count() == 1 and not clauses:
            return 2
        self._work += part.bit_count()
        if self._work > _WORK or depth > _DEPTH:
            raise _TooHardError

        def effect(concept: int) -> int:
            """Weigh what selecting the concept settles with what leaving it out does."""
            selected = (self._above[concept] | self._apart[concept]) & part
            return selected.bit_count() * (self._below[concept] & part).bit_count()

        total, off, rivals = 0, 0, part
        for concept in sorted(members(part), key=effect, reverse=True):
            if rivals >> concept & 1:
                total += self.count(part, clauses, 1 << concept, 0, depth)
                off |= self._below[concept] & part
                rivals &= self._apart[concept]
        return total + self.count(part, clauses, 0, off, depth)
