"""Finds what a class hierarchy should factor out, from its stored AOC-poset."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aocstore.classes.dismissals import Dismissal, dismissed, restore
    from aocstore.classes.findings import Finding, dismiss, find, suggest
    from aocstore.classes.picture import draw
    from aocstore.classes.protocols import Interface, interfaces, protocol_module
    from aocstore.classes.records import load
    from aocstore.classes.scanning import Scan, scan

MIN_SCORE = 20
MIN_SIZE = 10  # hides the one-liners that unrelated classes share

__all__ = [
    "Dismissal",
    "Finding",
    "Interface",
    "Scan",
    "dismiss",
    "dismissed",
    "draw",
    "find",
    "interfaces",
    "load",
    "protocol_module",
    "restore",
    "scan",
    "suggest",
]

# The command line imports this package for its help, which must not wait for the store.
_MODULES = {
    "dismissals": ("Dismissal", "dismissed", "restore"),
    "findings": ("Finding", "dismiss", "find", "suggest"),
    "picture": ("draw",),
    "protocols": ("Interface", "interfaces", "protocol_module"),
    "records": ("load",),
    "scanning": ("Scan", "scan"),
}


def __getattr__(name: str) -> object:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
