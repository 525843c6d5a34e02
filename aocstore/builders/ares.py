"""Ares: the store's incremental engine, fed one object at a time in memory. Needs no kernels."""

from itertools import pairwise
from zlib import crc32

import numpy as np

from aocstore.context import Context
from aocstore.family import Family
from aocstore.incremental.engine import add_row
from aocstore.incremental.memory import MemoryOrder
from aocstore.incremental.sets import key_set
from aocstore.poset import Diagram, with_bottom


def build(context: Context) -> Diagram:
    """Feed the rows or, if a few dense rows would each move most closures, the columns."""
    width = len(context.attributes)
    if context.packed is None or not context.packed.dual:
        return _feed(context.rows, width)
    attributes, objects, covers, _ = _feed(context.rows.transposed(width), context.rows.length)
    last = covers.length - 1
    children = Family(covers.starts[-1] - covers.starts[::-1], last - covers.items[::-1])
    return Diagram(last - objects, last - attributes, children, upward=False)


def _feed(lines: Family, width: int) -> Diagram:
    order = MemoryOrder()
    flat = lines.items.tobytes()
    rows = [flat[start:end] for start, end in pairwise((4 * lines.starts).tolist())]
    # An equal row changes nothing. Short rows go first, so that no row has a child to rewire, and
    # rows of one size by checksum, so that closures settle while they still have few children.
    distinct = sorted(sorted(dict.fromkeys(rows), key=crc32), key=len)
    row_keys = {row: add_row(order, key_set(memoryview(row).cast("i")))[0].key for row in distinct}
    nodes = sorted(order.by_intent.values(), key=lambda node: len(node.intent))
    keys = [node.key for node in nodes]
    positions = np.zeros(max(keys, default=0) + 1, np.int32)
    positions[keys] = np.arange(len(keys))
    attribute_concepts = np.full(width, len(nodes), np.int32)
    attribute_concepts[list(order.owners)] = positions[[n.key for n in order.owners.values()]]
    parents = Family.of([node.parents for node in nodes])
    covers = Family(parents.starts, positions[parents.items])
    if len(order.owners) < width:
        covers = with_bottom(covers)
    object_concepts = positions[list(map(row_keys.__getitem__, rows))]
    return Diagram(object_concepts, attribute_concepts, covers, upward=True)


def load_kernels() -> None:
    """There are none."""
