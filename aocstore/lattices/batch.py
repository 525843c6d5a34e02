"""What every enumeration yields."""

from typing import NamedTuple

from aocstore.family import Family, Indices


class Batch(NamedTuple):
    """Some concepts, found in a small fraction of a second. A batch may be empty."""

    intents: Family
    """Positions in `context.attributes`, ascending in each set."""
    supports: Indices
    """The size of each extent."""
