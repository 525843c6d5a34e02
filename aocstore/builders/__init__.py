"""Batch builders of the AOC-poset. NumPy and Numba load with the first build, not before."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from aocstore.errors import InputError
from aocstore.names import quoted

if TYPE_CHECKING:
    from aocstore.context import Context
    from aocstore.poset import Diagram, Poset

# Each module has `build(context)`, and `load_kernels()` to compile all that it may ever need.
_MODULES = {"auto": "hermes"} | {
    name: name for name in ("hermes", "ceres", "pluton", "ares", "chordal")
}
_loaded: dict[str, Callable[["Context"], "Diagram"]] = {}

ALGORITHMS = tuple(_MODULES)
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
    from aocstore.context import Context
    from aocstore.poset import Poset

    if not isinstance(context, Context):
        raise InputError(f"expected a Context, not {type(context).__name__} {quoted(context)}")
    if algorithm not in ALGORITHMS:
        raise InputError(
            f"there is no algorithm {quoted(algorithm)}; choose from {', '.join(ALGORITHMS)}"
        )
    name = _MODULES[algorithm]
    if name not in _loaded:
        module = import_module(f"{__name__}.{name}")
        module.load_kernels()
        _loaded[name] = module.build
    return Poset(context, _loaded[name](context))


def kernels_loaded() -> bool:
    """Tell whether `aoc_poset` would start at once, with nothing left to load or compile."""
    return _MODULES["auto"] in _loaded
