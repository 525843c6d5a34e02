"""Hermes: Berry, Gutierrez, Huchard, Napoli and Sigayret, 2014, section 5.

Clarify the rows, append each attribute's closure (the domination relation), merge equal lines,
and reduce their inclusion order to its covers. Both routes speak of rows, attributes and intents;
by duality they serve as well when given the columns.
"""

import numpy as np

from aocstore.builders.hermes import dense, sparse
from aocstore.context import Context
from aocstore.family import Family
from aocstore.kernels.bitsets import pack
from aocstore.kernels.duality import as_diagram
from aocstore.kernels.sparse import pair_counts, transpose
from aocstore.packed import Packed, packed_words
from aocstore.poset import Diagram

# Packing pays up to about this many words for each incidence and line, which is still linear.
_WORDS_PER_ENTRY = 2


def build(context: Context) -> Diagram:
    """Take the route and the side that suit the context's shape and density."""
    if context.packed is not None:
        return by_bits(context.packed)
    rows, width = context.rows, len(context.attributes)
    entries = len(rows.items) + max(rows.length, width)
    if packed_words(rows.length, width) <= _WORDS_PER_ENTRY * entries:
        return by_bits(pack(rows, width))
    # The sparse route looks at pairs of items within a line, so it wants the shorter lines.
    in_rows, in_columns = pair_counts(rows, width)
    return by_indices(rows, width, dual=in_columns < in_rows)


def by_bits(packed: Packed) -> Diagram:
    return as_diagram(dense.order(packed.lines, packed.width), packed.dual)


def by_indices(rows: Family, width: int, dual: bool) -> Diagram:
    if dual:
        rows, width = transpose(rows, np.arange(rows.length, dtype=np.int32), width), rows.length
    return as_diagram(sparse.order(rows, width), dual)


def load_kernels() -> None:
    """Run every kernel once, so that no later build stops to compile one."""
    rows = Family.of([[0], [0, 1]])
    by_bits(pack(rows, 2))
    pair_counts(rows, 2)
    by_indices(rows, 2, dual=True)
