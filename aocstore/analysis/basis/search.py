"""Runs the walk from each first class, gives it room, and stops it at the limits."""

import logging
from math import comb
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aocstore.analysis.basis import walk
from aocstore.analysis.basis.columns import Columns
from aocstore.analysis.basis.tables import Tables, list_frequent, pack
from aocstore.analysis.basis.tree import Tree
from aocstore.errors import TooLargeError
from aocstore.sets.bits import word_count
from aocstore.sets.sparse import Family, Indices, Offsets
from aocstore.support import progress

_ONE_TABLE = 128  # Up to this many classes, a row is so short that one table serves them all.
_MOST_ENTRIES = 2**29  # in any one array, which keeps positions within 32 bits
_ADVICE = "raise min_support (--min-support)"

_log = logging.getLogger(__name__)


class PseudoIntents(NamedTuple):
    sets: Family
    """Each premise and then its conclusion, as classes. Without support, the second is empty."""
    supports: Offsets


def pseudo_intents(
    columns: Columns, min_support: int, max_implications: int, max_concepts: int | None
) -> PseudoIntents:
    """Find the basis of the context that has one attribute for each class."""
    search = _Search(columns, min_support, max_implications, max_concepts)
    count, firsts = columns.members.length, columns.members.firsts().tolist()
    every = np.arange(count, dtype=np.int32)
    if count > _ONE_TABLE and not min_support:
        search.check_exclusions()
    if 0 < count <= _ONE_TABLE:
        search.load(np.arange(columns.rows.length, dtype=np.int32), every, 0)
    for first in reversed(range(count)):
        classes = every
        if count > _ONE_TABLE:
            rows = columns.extents.at(firsts[first])
            present = search.frequent_in(rows)
            search.load(rows, present, first)
            classes = present if min_support else every
        search.run(classes[classes.searchsorted(np.int32(first)) :][::-1])
    return search.result()


class _Search:
    """The arrays of the walk. They grow as needed."""

    def __init__(self, columns: Columns, least: int, most: int, most_concepts: int | None) -> None:
        self._columns, self._count = columns, columns.members.length
        self._least, self._most, self._most_concepts = least, most, most_concepts
        self._tables, self._tree = Tables.of(self._count, columns.rows.length), Tree.of(self._count)
        self._path = walk.Path.of(self._count, len(self._tree.nodes))
        self._found = walk.Found(np.empty(0, np.int32), np.empty(0, np.int64))
        self._counts, self._listed = np.zeros((2, self._count + 1), np.int32)
        self._width = 0

    def frequent_in(self, rows: Indices) -> Indices:
        """Return the classes that enough of these rows have."""
        table, classes = self._columns.rows, self._columns.classes
        count = list_frequent(table, rows, classes, self._least, self._counts, self._listed)
        return np.sort(self._listed[:count])

    def check_exclusions(self) -> None:
        """Refuse at once if too many pairs of classes are premises that no object has.

        Such a pair is a pseudo-intent if each of its classes is closed. On wide, sparse data nearly
        all pairs are.
        """
        table, extents, members, classes, _ = self._columns
        sizes = table.sizes().astype(np.int64)
        together = int((sizes * (sizes - 1) // 2).sum())
        if comb(self._count, 2) - together > self._most:
            closed = sum(
                list_frequent(table, rows, classes, len(rows), self._counts, self._listed) == 1
                for rows in map(extents.at, members.firsts().tolist())
            )
            check_size(comb(closed, 2) - together, self._most)

    def load(self, rows: Indices, classes: Indices, first: int) -> None:
        """Make the first frame's table, for a walk that adds only classes from `first` on."""
        places = self._tables.places
        places[self._tables.classes[: self._width]] = -1
        self._width = len(classes)
        self._tables.classes[: self._width], places[classes] = classes, np.arange(self._width)
        given, words = (self._columns.rows, rows, self._columns.classes), word_count(self._width)
        while (end := pack(*given, self._tables, words, int(places[first]))) < 0:
            stack = self._tables.stack
            self._tables = self._tables._replace(stack=_roomy(stack, len(stack) + 1))
        self._path.frames[walk.BOTTOM] = end

    def run(self, candidates: Indices) -> None:
        """Walk below the last of these falling classes. The others have had their turn."""
        end = 3 * len(candidates)
        self._path.candidates[:end:3] = candidates
        self._path.frames[walk.NEXT : walk.LAST + 1] = end - 3, end
        words = word_count(self._width)
        while not walk.walk(self._path, self._tables, self._tree, self._found, words, self._least):
            self._check()
            self._make_room(words)

    def _check(self) -> None:
        found, concepts = self._path.counters[[walk.IMPLICATIONS, walk.CONCEPTS]].tolist()
        check_size(found, self._most)
        if self._most_concepts is not None and concepts >= self._most_concepts:
            raise TooLargeError(
                f"the basis takes a search through more than {self._most_concepts:,} concepts",
                f"{_ADVICE} or max_concepts (--max-concepts)",
            )
        progress.report(_log, f"Found {found:,} implications in {concepts:,} concepts", 0, None)

    def _make_room(self, words: int) -> None:
        path, tree, count = self._path, self._tree, self._count
        depth, used, items, found, _ = path.counters.tolist()
        frame = path.frames[walk.FRAME * depth :][: walk.FRAME].tolist()
        stack = _roomy(self._tables.stack, 2 * frame[walk.BOTTOM] - frame[walk.TOP] + words + 1)
        self._tables = self._tables._replace(stack=stack)
        self._path = path._replace(candidates=_roomy(path.candidates, frame[walk.LAST] + 3 * count))
        nodes = _roomy(tree.nodes, used + 2 * count + 2)
        most = len(nodes) + count  # Each entry may be queued, and may lead to `IMPOSSIBLE` too.
        cells, queue = _roomy(tree.cells, 2 * most, 1), _roomy(tree.queue, most, 1)
        self._tree = tree._replace(nodes=nodes, cells=cells, queue=queue)
        ends = _roomy(self._found.ends, 3 * found + 3)
        self._found = walk.Found(_roomy(self._found.items, items + count), ends)

    def result(self) -> PseudoIntents:
        self._check()
        items, found = self._path.counters[[walk.ITEMS, walk.IMPLICATIONS]].tolist()
        ends = self._found.ends[: 3 * found].reshape(found, 3)
        starts = np.append(np.int64(0), ends[:, :2])
        return PseudoIntents(Family(starts, self._found.items[:items]), ends[:, 2])


def check_size(implications: int, most: int) -> None:
    """Refuse a basis that has more than `most` implications."""
    if implications > most:
        raise TooLargeError(
            f"the basis has more than {most:,} implications",
            f"{_ADVICE} or max_implications (--max-implications)",
        )


def _roomy(array: NDArray[Any], wanted: int, growth: int = 2) -> NDArray[Any]:
    """Return the array, or if it is too short a longer one that starts like it."""
    if len(array) >= wanted:
        return array
    if wanted > _MOST_ENTRIES:
        raise TooLargeError("the search for the basis needs several gigabytes", _ADVICE)
    longer = np.empty(max(growth * wanted, 3 * 2**13), array.dtype)
    longer[: len(array)] = array
    return longer
