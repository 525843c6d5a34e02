"""One SQLite file with a context and its AOC-poset, always in step."""

from aocstore.store.change import Change
from aocstore.store.store import Store, open

__all__ = ["Change", "Store", "open"]
