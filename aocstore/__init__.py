"""Objects, their attributes and their AOC-poset in one SQLite file."""

from typing import TYPE_CHECKING

from aocstore.errors import (
    AocStoreError,
    BusyError,
    DuplicateNameError,
    InputError,
    NotChordalError,
    StaleError,
    StorageError,
    TooLargeError,
    UnknownNameError,
)
from aocstore.support import notebook
from aocstore.support.lazy import export_loader

if TYPE_CHECKING:
    from aocstore.analysis.basis import canonical_basis
    from aocstore.analysis.features.model import feature_model
    from aocstore.analysis.implications import implications
    from aocstore.analysis.relational.api import relational_posets
    from aocstore.analysis.rules.api import association_rules
    from aocstore.analysis.scaling import scale
    from aocstore.analysis.simplify import clarify, reduce, transpose
    from aocstore.builders import aoc_poset
    from aocstore.context import Context
    from aocstore.drawing.pictures import draw
    from aocstore.formats import read, write
    from aocstore.formats.orders import write_order
    from aocstore.formats.relational.api import read_family
    from aocstore.formats.rules import write_rules
    from aocstore.formats.uvl import write_feature_model
    from aocstore.lattices.api import (
        concepts,
        concepts_with_parents,
        count_concepts,
        lattice,
        neighbours,
        write_concepts,
    )
    from aocstore.poset import Concept, Poset
    from aocstore.store import Change, Store, open
    from aocstore.store.relating import relate

__version__ = "0.2.0.dev0"

__all__ = [
    "AocStoreError",
    "BusyError",
    "Change",
    "Concept",
    "Context",
    "DuplicateNameError",
    "InputError",
    "NotChordalError",
    "Poset",
    "StaleError",
    "StorageError",
    "Store",
    "TooLargeError",
    "UnknownNameError",
    "aoc_poset",
    "association_rules",
    "canonical_basis",
    "clarify",
    "concepts",
    "concepts_with_parents",
    "count_concepts",
    "draw",
    "feature_model",
    "implications",
    "lattice",
    "neighbours",
    "open",
    "read",
    "read_family",
    "reduce",
    "relate",
    "relational_posets",
    "scale",
    "transpose",
    "write",
    "write_concepts",
    "write_feature_model",
    "write_order",
    "write_rules",
]

# NumPy, Numba and SQLAlchemy are slow to import, so each name loads its module on first use.
_HOMES = {
    "Change": "store",
    "Concept": "poset",
    "Context": "context",
    "Poset": "poset",
    "Store": "store",
    "aoc_poset": "builders",
    "association_rules": "analysis.rules.api",
    "concepts": "lattices.api",
    "concepts_with_parents": "lattices.api",
    "count_concepts": "lattices.api",
    "draw": "drawing.pictures",
    "feature_model": "analysis.features.model",
    "lattice": "lattices.api",
    "neighbours": "lattices.api",
    "canonical_basis": "analysis.basis",
    "clarify": "analysis.simplify",
    "implications": "analysis.implications",
    "reduce": "analysis.simplify",
    "transpose": "analysis.simplify",
    "open": "store",
    "read": "formats",
    "read_family": "formats.relational.api",
    "relate": "store.relating",
    "relational_posets": "analysis.relational.api",
    "scale": "analysis.scaling",
    "write": "formats",
    "write_concepts": "lattices.api",
    "write_feature_model": "formats.uvl",
    "write_order": "formats.orders",
    "write_rules": "formats.rules",
}

if not TYPE_CHECKING:  # A type checker would otherwise accept any name, however misspelt.
    __getattr__ = export_loader(__name__, _HOMES)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def _notebook_svg(poset: "Poset") -> str | None:
    from aocstore.drawing.pictures import notebook_svg

    return notebook_svg(poset)


notebook.svg_of = _notebook_svg
