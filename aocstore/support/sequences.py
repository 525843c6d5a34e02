"""Small helpers for sequences."""

from collections.abc import Iterator, Sequence
from itertools import chain, count


def numbered(name: str, gap: str = "") -> Iterator[str]:
    """Yield a name, and then that name with 2, 3 and so on, for finding one that is free."""
    return chain([name], (f"{name}{gap}{number}" for number in count(2)))


def shared_length(*sequences: Sequence[object]) -> int:
    """Return the length of the start that all these sequences have in common."""
    columns = enumerate(zip(*sequences, strict=False))
    unequal = (at for at, items in columns if items.count(items[0]) < len(items))
    return next(unequal, min(map(len, sequences)))
