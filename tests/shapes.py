"""Structured relations, which random tables never give."""

from collections.abc import Callable

import numpy as np

from aocstore import Context
from aocstore.sets.sparse import Family, Integers, offsets, ranges
from scripts.benchmarks import inputs


def _context(owners: Integers, items: Integers) -> Context:
    """Shuffle both sides, so that no builder gains from the order of construction."""
    generator = np.random.default_rng(1)
    objects, attributes = (generator.permutation(side.max() + 1) for side in (owners, items))
    rows = Family.from_pairs(objects[owners], attributes[items], len(objects))
    return Context._from_rows(list(map(str, objects)), list(map(str, attributes)), rows)


def _runs(firsts: Integers, sizes: Integers) -> tuple[Integers, Integers]:
    return np.repeat(np.arange(len(sizes)), sizes), ranges(firsts, offsets(sizes))


def blocks(size: int) -> Context:
    """Half-full blocks of 40 x 20 along the diagonal."""
    owners, items = _runs(np.arange(size) // 40 * 20, np.full(size, 20))
    kept = np.random.default_rng(1).random(len(items)) < 0.5
    return _context(owners[kept], items[kept])


def chains(size: int) -> Context:
    """Separate chains of 100 nested rows."""
    return _context(*_runs(np.arange(size) // 100 * 100, np.arange(size) % 100 + 1))


def chain(size: int) -> Context:
    """One chain, over a tenth as many attributes as objects but at most 500."""
    return _context(*_runs(np.zeros(size, np.int64), np.arange(size) % min(size // 10, 500) + 1))


def tree(size: int) -> Context:
    """Each node of a random tree has itself and its ancestors."""
    parents = (np.random.default_rng(1).random(size) * np.arange(size)).astype(np.int64)
    levels = [(np.arange(size), np.arange(size))]
    while (nodes := levels[-1][1]).any():
        levels.append((levels[-1][0][nodes > 0], parents[nodes[nodes > 0]]))
    return _context(*map(np.concatenate, zip(*levels, strict=True)))


def intervals(size: int) -> Context:
    generator = np.random.default_rng(1)
    return _context(*_runs(generator.integers(0, size // 4, size), generator.integers(1, 30, size)))


def near_duplicates(size: int) -> Context:
    """Copies of 20 rows of 40 attributes, each with a few of them missing."""
    generator = np.random.default_rng(1)
    items = generator.integers(0, 2000, (20, 40))[generator.integers(0, 20, size)].ravel()
    kept = generator.random(len(items)) > 0.05
    return _context(np.repeat(np.arange(size), 40)[kept], items[kept])


def long_rows(size: int) -> Context:
    """Zipf rows, and five that have most attributes."""
    rows = inputs.zipf(size, size // 2)._rows
    owners, items = np.nonzero(np.random.default_rng(1).random((5, rows.items.max() + 1)) < 0.8)
    return _context(np.append(rows.owners(), size + owners), np.append(rows.items, items))


SHAPES: list[Callable[[int], Context]] = [
    blocks,
    chains,
    chain,
    tree,
    intervals,
    near_duplicates,
    long_rows,
]
