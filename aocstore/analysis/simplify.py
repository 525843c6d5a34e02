"""Smaller contexts with the same lattice (Ganter and Wille, Formal Concept Analysis, 1.2)."""

import numpy as np
from numpy.typing import NDArray

from aocstore.analysis.attribute_order import attribute_covers
from aocstore.builders import aoc_poset
from aocstore.context import Context, ContextSource, as_context
from aocstore.poset import OrderArrays
from aocstore.sets.extents import ExtentRuns
from aocstore.sets.sparse import Family, Integers
from aocstore.support.gc_pause import no_collections


def transpose(context: ContextSource) -> Context:
    """Swap objects and attributes, which turns the order upside down. Objects' data is dropped."""
    return as_context(context).transpose()


def clarify(context: ContextSource) -> Context:
    """Keep only the first of each group of equal rows or columns. The lattice keeps its shape.

    >>> clarify(Context({"duck": ["a", "b"], "swan": ["a", "b"], "owl": []})).objects
    ('duck', 'owl')
    """
    context = as_context(context)
    return _part(context, context._rows.kinds()[0], context._columns.kinds()[0])


@no_collections()
def reduce(context: ContextSource) -> Context:
    """Clarify, and drop each row or column that is full or is the intersection of others.

    The result is the smallest context whose lattice has the same shape.

    >>> reduce(Context({"g": ["a", "b"], "h": ["a", "c"], "k": ["a"]}))
    <Context of 2 objects, 2 attributes and 2 incidences>
    """
    context = as_context(context)
    poset = aoc_poset(context)._arrays
    attributes = np.sort(poset.own_attribute_positions.firsts())
    clarified = poset.with_attributes(attributes)
    return _part(context, _needed_objects(clarified), attributes[_needed_attributes(clarified)])


def _needed_objects(poset: OrderArrays) -> Integers:
    """Find the irreducible rows. It is enough to intersect the intents of each row's children."""
    labels = poset.own_object_positions
    concepts = np.flatnonzero(labels.sizes())
    intents, width = poset.intents, len(poset.context.attributes)
    children = poset.child_positions.take(concepts)
    return np.sort(labels.firsts()[_is_irreducible(intents, width, concepts, children)])


def _needed_attributes(poset: OrderArrays) -> NDArray[np.bool_]:
    """Mark the irreducible columns. It is enough to intersect the nearest larger columns."""
    context = poset.context
    attributes = np.arange(len(context.attributes))
    covers = attribute_covers(poset, attributes)
    return _is_irreducible(context._columns, len(context.objects), attributes, covers)


def _is_irreducible(
    sets: Family, width: int, chosen: Integers, larger: Family
) -> NDArray[np.bool_]:
    """Tell whether each chosen set is smaller than the intersection of its `larger` sets."""
    sizes = sets.sizes()[chosen]
    is_needed = sizes < width
    meets = np.flatnonzero(larger.sizes() > 1)
    is_needed[meets] = ExtentRuns(sets, width, larger.take(meets)).sizes() > sizes[meets]
    return is_needed


def _part(context: Context, objects: Integers, attributes: Integers) -> Context:
    rows = context._rows.take(objects).restricted(attributes, len(context.attributes))
    object_names = context._object_names.array[objects].tolist()
    names = context._attribute_names.array[attributes]
    unused = names[np.bincount(rows.items, minlength=len(names)) == 0].tolist()
    declared = context.declared.intersection(names.tolist()).union(unused)
    data = {name: context.data[name] for name in filter(context.data.__contains__, object_names)}
    kept = context._object_names.alike(object_names)
    return Context._from_rows(kept, names.tolist(), rows, declared, data)
