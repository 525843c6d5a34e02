"""Running one algorithm over one representation, and checking its concepts against aocstore's."""

from collections.abc import Callable
from functools import cache, reduce
from operator import xor
from time import process_time
from typing import Any, NamedTuple

import numpy as np

import aocstore
from aocstore import Context
from aocstore.kernels.jit import kernel
from aocstore.sets.sparse import Family
from scripts.benchmarks.timing import best_of
from scripts.study import bit_array, hash_table, linked_list, red_black_tree, sorted_array
from scripts.study.algorithms import Side, Work, specialise
from scripts.study.arena import PEAK, TOP, Cells, Representation, new_arena, release

REPRESENTATIONS: dict[str, Representation] = {
    "bit array": bit_array,
    "linked list": linked_list,
    "sorted array": sorted_array,
    "red-black tree": red_black_tree,
    "hash table": hash_table,
}
ALGORITHMS = {"cbo": "CbO", "nextclosure": "NextClosure", "lindig": "Lindig"}

_ARENA_CELLS = 2**25
_BUDGET = 0.1  # seconds of repeats for each time


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def least_cpu_time[Result](run: Callable[[], Result]) -> tuple[float, Result]:
    """Return the best CPU time of two or more runs, as the first may have to compile."""
    first = best_of(run, 0, clock=process_time).seconds
    seconds, result = best_of(run, _BUDGET, least=1, clock=process_time)
    return min(first, seconds), result


@cache
def _functions(representation: str, compiled: bool) -> dict[str, Any]:
    sets = REPRESENTATIONS[representation]
    return specialise(sets, kernel if compiled else lambda function: function)


class Trial:
    """A context, with the sorted digests of the concepts that aocstore finds in it."""

    def __init__(self, context: Context) -> None:
        self._context = context
        generator = np.random.default_rng(1)
        sides = context.objects, context.attributes
        self._keys = [generator.integers(2**63, size=len(names)) for names in sides]
        objects, attributes = (
            dict(zip(names, keys.tolist(), strict=True))
            for names, keys in zip(sides, self._keys, strict=True)
        )
        self.digests = np.sort(
            [
                reduce(xor, [*map(objects.__getitem__, a), *map(attributes.__getitem__, b)], 0)
                for a, b in aocstore.concepts(context, workers=1)
            ]
        )

    def measure(self, algorithm: str, representation: str) -> Cost:
        """Time the search alone: not compiling, loading the context or checking the result."""
        search, arena = self.prepare(algorithm, representation, compiled=True)
        seconds, found = least_cpu_time(search)
        if not np.array_equal(np.sort(found), self.digests):
            raise RuntimeError(f"{algorithm} on a {representation} is wrong for {self._context}")
        return Cost(seconds, int(arena[PEAK]) * arena.itemsize)

    def prepare(
        self, algorithm: str, representation: str, compiled: bool
    ) -> tuple[Callable[[], Cells], Cells]:
        """Load the context into an arena. Return a search that gives digests, and the arena."""
        functions, arena = _functions(representation, compiled), new_arena(_ARENA_CELLS)
        rows, columns = self._context._rows, self._context._columns
        sides = []
        for lines, universe, keys in zip(
            (rows, columns), (columns.length, rows.length), self._keys, strict=True
        ):
            sides.append(Side(np.empty(lines.length + 1, np.int64), keys))
            family = lines.joined(Family.of([range(universe)]))
            functions["load"](arena, *family, universe, sides[-1].lines)
        room = max(len(self.digests), columns.length) + 1
        lengths = room, room, columns.length + 1, columns.length + 1, 2 << room.bit_length()
        work = Work(*(np.empty(length, np.int64) for length in lengths))
        found, mark = np.empty(room, np.int64), int(arena[TOP])

        def search() -> Cells:
            count = functions[algorithm](arena, *sides, work, found)
            release(arena, mark)
            return found[:count]

        return search, arena
