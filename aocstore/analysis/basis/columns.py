"""A context as the search sees it: equal columns as one class, and the rarest class first."""

from typing import NamedTuple, Self

import numpy as np

from aocstore.kernels import families
from aocstore.kernels.closures import BitSet
from aocstore.kernels.intrinsics import ONE, ZERO, Word
from aocstore.kernels.jit import kernel
from aocstore.sets.sparse import Family, Indices, Integers


class Columns(NamedTuple):
    """The classes leave out the attributes that all objects have, and those that are too rare."""

    rows: Family
    """Sorted so that rows which agree on the commonest classes are neighbours."""
    extents: Family
    """The rows of each attribute."""
    members: Family
    """The attributes of each class."""
    classes: Indices
    """The class of each attribute that is its first. All others have the number of classes."""
    universal: Integers

    @classmethod
    def of(cls, rows: Family, width: int, min_support: int) -> Self:
        supports = np.bincount(rows.items, minlength=width)
        is_frequent, is_universal = supports >= min_support, supports == rows.length
        kept = np.flatnonzero(is_frequent & ~is_universal)
        kept = kept[np.argsort(supports[kept], kind="stable")]
        flags, keys = np.zeros(width, np.uint64), np.empty(rows.length, np.uint64)
        flags[kept[-64:]] = ONE << np.arange(len(kept[-64:]), dtype=np.uint64)
        _join_flags(rows, flags, keys)
        rows = families.take(rows, np.argsort(keys).astype(np.int32))
        extents = families.transpose(rows, width)
        _, kinds = families.clarify(extents, largest_first=False)
        # A class ranks as its last attribute does, which keeps the order of the rows' keys.
        last_places = np.zeros(width, np.int64)
        np.maximum.at(last_places, kinds[kept], np.arange(len(kept)))
        places, ranks = np.unique(last_places[kinds[kept]], return_inverse=True)
        members = Family.from_pairs(ranks, kept, len(places))
        classes = np.full(width, members.length, np.int32)
        classes[members.firsts()] = np.arange(members.length)
        return cls(rows, extents, members, classes, np.flatnonzero(is_frequent & is_universal))


@kernel
def _join_flags(rows: Family, flags: BitSet, keys: BitSet) -> None:
    for row in range(len(keys)):
        key = ZERO
        for at in range(Word(rows.starts[row]), Word(rows.starts[row + 1])):
            key |= flags[Word(rows.items[at])]
        keys[row] = key
