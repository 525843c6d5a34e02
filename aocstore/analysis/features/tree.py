"""Chooses a parent for each attribute concept, and the groups among the children."""

from collections import defaultdict
from typing import Literal, NamedTuple

from aocstore.analysis.features.variability import ROOT, Variability
from aocstore.analysis.masks import lowest, mask_of, members, union

Kind = Literal["optional", "alternative", "or"]

# Parsers of UVL recurse, and the indentation of a chain of thresholds would be quadratic.
MAX_DEPTH = 40
# Among many children, some cover the parent by chance. Such groups only slow down every solver.
_COVERS = 5
_STEPS = 20  # for each candidate, in one search for an alternative group


class Branch(NamedTuple):
    """A group of nodes, below the feature `holder` or else below the parent's own feature."""

    kind: Kind
    nodes: list[int]
    holder: str | None = None


class Tree:
    """A tree in which each node has fewer products than its parent.

    The first nodes are the concepts. If several columns have a value with the same products, each
    further value is a twin of that concept: a node of its own, so that every column stays whole.
    """

    def __init__(self, variability: Variability) -> None:
        self._variability = variability
        self.concepts = list(range(len(variability.features)))
        """The concept of each node."""
        self.names = [features[0] for features in variability.features]
        """The feature that stands for each node in constraints."""
        self.parents: dict[int, int] = {}
        self.branches: dict[int, list[Branch]] = defaultdict(list)
        self._place(self._column_branches())

    def _column_branches(self) -> dict[int, list[Branch]]:
        branches, seen = defaultdict(list), set()
        for parent, holder, values in self._variability.choices:
            nodes = []
            for name, concept in values:
                if concept in seen:
                    nodes.append(len(self.concepts))
                    self.concepts.append(concept)
                    self.names.append(name)
                else:
                    nodes.append(concept)
                    seen.add(concept)
                    self.names[concept] = name
            branches[parent].append(Branch("alternative", nodes, holder))
        return branches

    def _place(self, columns: dict[int, list[Branch]]) -> None:
        """Go down the order, so that alternatives are found before their members are placed."""
        variability = self._variability
        in_columns = (node for some in columns.values() for branch in some for node in branch.nodes)
        free = ~mask_of([ROOT, *in_columns])
        depths, loose = {ROOT: 0}, defaultdict(list)
        for node, concept in enumerate(self.concepts):
            free &= ~(1 << node)
            if node not in depths:
                shallow = (c for c in variability.covers[concept] if depths[c] < MAX_DEPTH)
                parent = self.parents[node] = max(shallow, default=ROOT)
                depths[node] = depths[parent] + 1
                loose[parent].append(node)
            # Columns get further levels, so that only those nested in many others fall apart.
            if node != concept or depths[node] >= 2 * MAX_DEPTH:
                continue
            branches = self.branches[node] = columns.get(node, [])
            below = variability.below[node] if depths[node] < MAX_DEPTH else 0
            while found := _partition(variability, node, below & free):
                branches.append(Branch("alternative", found))
                free &= ~mask_of(found)
            for child in (child for branch in branches for child in branch.nodes):
                self.parents[child], depths[child] = node, depths[node] + 1
        for parent, children in loose.items():
            self.branches[parent] += self._other_branches(parent, children)

    def _other_branches(self, parent: int, children: list[int]) -> list[Branch]:
        extents = {child: self._variability.extents[self.concepts[child]] for child in children}
        whole = self._variability.extents[parent]
        branches: list[Branch] = []
        while len(branches) < _COVERS and (found := _cover(whole, extents)):
            size = sum(extents.pop(child).bit_count() for child in found)
            branches.append(Branch("alternative" if size == whole.bit_count() else "or", found))
        return [*branches, Branch("optional", list(extents))] if extents else branches


def _partition(variability: Variability, parent: int, candidates: int) -> list[int]:
    """Search for candidates of which each product of `parent` has exactly one, the common first.

    This is the exact cover problem, so the search is cut short. A group that it misses still has
    its exclusions among the constraints.
    """
    rows, extents = variability.rows, variability.extents
    stack: list[tuple[int, int, int]] = [(extents[parent], candidates, 0)] if candidates else []
    for _ in range(_STEPS * candidates.bit_count()):
        if not stack:
            break
        uncovered, allowed, chosen = stack.pop()
        if not uncovered:
            return list(members(chosen))
        if options := rows[lowest(uncovered)] & allowed:
            first = lowest(options)
            stack.append((uncovered, allowed ^ 1 << first, chosen))
            rest = uncovered ^ extents[first]
            stack.append((rest, allowed & variability.apart[first], chosen | 1 << first))
    return []


def _cover(whole: int, extents: dict[int, int]) -> list[int]:
    """Choose nodes whose extents make up `whole`, with none to spare. The rare ones go first."""
    if union(extents.values()) != whole:
        return []
    before = [0]
    for extent in extents.values():
        before.append(before[-1] | extent)
    chosen, covered = [], 0
    for place, node in reversed(list(enumerate(extents))):
        if before[place] | covered != whole:
            chosen.append(node)
            covered |= extents[node]
    return chosen[::-1]
