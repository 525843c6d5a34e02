"""Plain records that a store returns."""

from pathlib import Path
from typing import Any, NamedTuple


class Info(NamedTuple):
    """The counts of one revision."""

    objects: int
    attributes: int
    incidences: int
    concepts: int
    edges: int
    revision: int


class StoredObject(NamedTuple):
    """An object with its attributes, and its JSON value or None."""

    name: str
    attributes: frozenset[str]
    data: Any


class StoredTarget(NamedTuple):
    """The concept of `kind` whose objects are those with all of `attributes`."""

    kind: str
    attributes: tuple[str, ...]
    path: Path
    """The store of that kind: the one that was asked, or else KIND.db beside it."""
