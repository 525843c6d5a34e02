"""Contexts to measure: the Hermes paper's random grid, and large sparse ones."""

from collections.abc import Callable

import numpy as np

from aocstore import Context
from aocstore.sets.sparse import Family

Inputs = dict[str, Callable[[], Context]]
"""Contexts by name, each made only when it is wanted."""
Shape = tuple[int, int, float]
"""Objects, attributes and density."""

_TALL = [(height, width) for height in (500, 2000, 5000) for width in (10, 20, 100)]
_SHAPES = [*_TALL, *((width, height) for height, width in _TALL), (1000, 1000), (2000, 2000)]
DENSITIES = (0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999)
GRID = [(*shape, density) for shape in _SHAPES for density in DENSITIES]


def uniform(height: int, width: int, density: float) -> Context:
    return Context.from_array(np.random.default_rng(1).random((height, width)) < density)


def zipf(height: int, width: int, exponent: float = 1) -> Context:
    """Give each object about 8 attributes, the nth with a chance proportional to 1/n**exponent."""
    generator = np.random.default_rng(1)
    owners = np.repeat(np.arange(height), 1 + generator.poisson(7.3, height))
    weights = 1 / np.arange(1, width + 1) ** exponent
    drawn = generator.choice(width, len(owners), p=weights / weights.sum())
    used, items = np.unique(generator.permutation(width)[drawn], return_inverse=True)
    rows = Family.from_pairs(owners, items, height)
    return Context._from_rows([f"g{n}" for n in range(height)], [f"m{n}" for n in used], rows)


def large(height: int) -> Context:
    """Make the sparse context on which the store's growth is measured."""
    return zipf(height, 200_000)
