"""Questions about sequences of any kind."""

from collections.abc import Sequence


def shared_length(*sequences: Sequence[object]) -> int:
    """Return the length of the start that all these sequences have in common."""
    columns = enumerate(zip(*sequences, strict=False))
    unequal = (at for at, items in columns if items.count(items[0]) < len(items))
    return next(unequal, min(map(len, sequences)))
