"""Finds the implications and exclusions that follow from neither the tree nor each other."""

import logging
from typing import Literal, NamedTuple

from aocstore.analysis.features.tree import Tree
from aocstore.analysis.features.variability import ADVICE, ROOT, Variability
from aocstore.analysis.masks import lowest, mask_of, members, union
from aocstore.errors import TooLargeError
from aocstore.support import progress

MAX_CANDIDATES = 200_000
_GUESSES = 2_000  # in the test of one candidate
_WORK = 50_000_000  # visits to nodes and groups, in the tests of all candidates together

_log = logging.getLogger(__name__)


class Link(NamedTuple):
    """A constraint between two nodes."""

    kind: Literal["requires", "excludes"]
    first: int
    second: int


def needed_links(variability: Variability, tree: Tree) -> tuple[list[Link], int]:
    """Return the constraints that complete the tree, and how many of them are undecided.

    Each candidate is taken out in turn, and put back only if a configuration then breaks it. That
    is a satisfiability problem, so a candidate whose search is cut short stays, as undecided.
    """
    formula = _Formula(tree)
    candidates = _candidates(variability, tree, formula.excludes)
    for link in candidates:
        formula.toggle(link)
    kept, undecided = [], 0
    for done, link in enumerate(candidates):
        if done % 256 == 0:
            progress.report(_log, "Checking constraints", done, len(candidates))
        formula.toggle(link)
        first, second = 1 << ROOT | 1 << link.first, 1 << link.second
        on, off = (first, second) if link.kind == "requires" else (first | second, 0)
        product = variability.rows[lowest(variability.extents[tree.concepts[link.first]])]
        is_needed = formula.allows(on, off, product)
        if is_needed is not False:
            formula.toggle(link)
            kept.append(link)
            undecided += is_needed is None
    return kept, undecided


def _candidates(variability: Variability, tree: Tree, rivals: list[int]) -> list[Link]:
    """List what the order alone does not imply. What comes first is the first to be dropped."""
    links = []
    for node, concept in enumerate(tree.concepts):
        if node != concept:
            links += [Link("requires", node, concept), Link("requires", concept, node)]
    for concept, covers in enumerate(variability.covers):
        links += [Link("requires", concept, c) for c in covers if c != tree.parents[concept]]
    # Equal values of two columns exclude the same concepts, whichever node stands for them.
    in_groups = rivals.copy()
    for branches in tree.branches.values():
        for branch in (branch for branch in branches if branch.kind == "alternative"):
            concepts = mask_of(tree.concepts[node] for node in branch.nodes)
            for concept in members(concepts):
                in_groups[concept] |= concepts
    partners = variability.partners()
    for first, some in enumerate(partners):
        earlier = some & ~in_groups[first] & ((1 << first) - 1)
        links += [Link("excludes", c, first) for c in members(earlier) if partners[c] >> first & 1]
        if len(links) > MAX_CANDIDATES:
            raise TooLargeError(
                f"more than {MAX_CANDIDATES:,} pairs of features exclude or require each other, "
                f"which is the limit for a feature model; {ADVICE}"
            )
    return links[::-1]


class _Formula:
    """The tree and some links, as masks of nodes."""

    def __init__(self, tree: Tree) -> None:
        size = len(tree.concepts)
        self.excludes = [0] * size
        self._requires, self._required_by = [0] * size, [0] * size
        self._groups: list[list[int]] = [[] for _ in range(size)]
        """For each node, the sets of children of which it needs one."""
        self._required = 0
        """The nodes that another requires, or once did."""
        self._work = 0
        for child, parent in tree.parents.items():
            self.toggle(Link("requires", child, parent))
        for parent, branches in tree.branches.items():
            for kind, nodes, _ in branches:
                group = mask_of(nodes)
                if kind != "optional":
                    self._groups[parent].append(group)
                for node in nodes if kind == "alternative" else ():
                    self.excludes[node] = group ^ 1 << node

    def toggle(self, link: Link) -> None:
        """Add a link, or take it out again."""
        kind, first, second = link
        if kind == "requires":
            self._requires[first] ^= 1 << second
            self._required_by[second] ^= 1 << first
            self._required |= 1 << second
        else:
            self.excludes[first] ^= 1 << second
            self.excludes[second] ^= 1 << first

    def allows(self, on: int, off: int, near: int) -> bool | None:
        """Tell whether a configuration has all of `on` and none of `off`, or None if undecided.

        This is the Davis-Putnam-Logemann-Loveland search. Only a group can force a node to be
        selected, so once all groups are served, the nodes that are still open can stay off.
        The first guess copies the product `near`, which often serves all groups at once.
        """
        stack: list[tuple[int, int, int, int, list[int]]] = [(0, on, 0, off, [])]
        for _ in range(_GUESSES):
            if not stack:
                return False
            if self._work > _WORK:
                break
            if state := self._propagate(*stack.pop()):
                on, off, groups = state
                if not groups:
                    return True
                guess = 1 << lowest(min(groups, key=int.bit_count))
                stack += (on, on, off, off | guess, groups), (on, on | guess, off, off, groups)
                if leap := near & union(groups):
                    stack.append((on, on | leap, off, off, groups))
                near = 0
        return None

    def _propagate(
        self, old_on: int, on: int, old_off: int, off: int, groups: list[int]
    ) -> tuple[int, int, list[int]] | None:
        """Follow up the new nodes. Unless they clash, give `on`, `off` and the unserved groups."""
        requires, excludes, required_by = self._requires, self.excludes, self._required_by
        while True:
            while new := on ^ old_on:
                old_on = on
                self._work += new.bit_count()
                for node in members(new):
                    on |= requires[node]
                    off |= excludes[node]
                    if self._groups[node]:
                        groups = groups + self._groups[node]
                if on & off:
                    return None
            self._work += len(groups)
            groups = [group for group in groups if not group & on]
            if not groups:
                return on, off, groups
            while new := (off ^ old_off) & self._required:
                old_off = off
                self._work += new.bit_count()
                for node in members(new):
                    off |= required_by[node]
            still_open = ~off
            groups = [group & still_open for group in groups]
            if not all(groups):
                return None
            for group in groups:
                if group.bit_count() == 1:
                    on |= group
            if on == old_on:
                return on, off, groups
