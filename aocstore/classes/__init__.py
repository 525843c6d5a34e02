"""Finds what a class hierarchy should factor out, from its stored AOC-poset."""

from typing import TYPE_CHECKING

from aocstore.lazy import export_loader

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
_HOMES = {
    "Dismissal": "dismissals",
    "Finding": "findings",
    "Interface": "protocols",
    "Scan": "scanning",
    "dismiss": "findings",
    "dismissed": "dismissals",
    "draw": "picture",
    "find": "findings",
    "interfaces": "protocols",
    "load": "records",
    "protocol_module": "protocols",
    "restore": "dismissals",
    "scan": "scanning",
    "suggest": "findings",
}

__getattr__ = export_loader(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__
