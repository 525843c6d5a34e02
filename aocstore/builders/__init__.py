"""Batch builders of the AOC-poset. NumPy and Numba load with the first build, not before."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from aocstore.names import check_choice

if TYPE_CHECKING:
    from aocstore.context import Context
    from aocstore.poset import Diagram, Poset

# Each names a module with `build(context)`, and `load_kernels()` to compile all that it may need.
_MODULES = ("hermes", "ceres", "pluton", "ares", "chordal")
_loaded: dict[str, Callable[["Context"], "Diagram"]] = {}

# Ceres leads on small, very sparse relations with two long sides, as it does in the Hermes paper.
_CERES_SHORTER_SIDE, _CERES_DENSITY, _CERES_INCIDENCES = 500, 0.01, 120_000

ALGORITHMS = ("auto", *_MODULES)
INDEPENDENT = ("hermes", "ceres", "pluton")
"""The builders that take any relation, each deriving concepts and covers in its own way."""


def aoc_poset(context: "Context", algorithm: str = "auto") -> "Poset":
    """Return the object concepts and attribute concepts of `context`, with their cover edges.

    The same context and algorithm always give the same ids. The first call in a process loads
    the compiled kernels, and the first on a machine compiles them.

    >>> from aocstore import Context
    >>> aoc_poset(Context({"duck": ["flies", "swims"], "owl": ["flies"]}))
    <Poset of 2 concepts and 1 edges>
    """
    from aocstore.context import check_context
    from aocstore.poset import Poset

    check_context(context)
    check_choice(algorithm, ALGORITHMS, "algorithm")
    name = _choose(context) if algorithm == "auto" else algorithm
    if name not in _loaded:
        module = import_module(f"{__name__}.{name}")
        module.load_kernels()
        _loaded[name] = module.build
    return Poset(context, _loaded[name](context))


def kernels_loaded(context: "Context") -> bool:
    """Tell whether `aoc_poset(context)` would start at once, with nothing to load or compile."""
    return _choose(context) in _loaded


def _choose(context: "Context") -> str:
    """Pick the algorithm, which then picks its side, its kind of sets and its threads."""
    height, width = len(context.objects), len(context.attributes)
    most = min(_CERES_INCIDENCES, _CERES_DENSITY * height * width)
    is_for_ceres = min(height, width) >= _CERES_SHORTER_SIDE and context.incidence_count <= most
    return "ceres" if is_for_ceres else "hermes"
