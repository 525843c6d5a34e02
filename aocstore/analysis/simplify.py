"""Smaller contexts with the same lattice (Ganter and Wille, Formal Concept Analysis, 1.2)."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import numpy as np

from aocstore.builders import aoc_poset
from aocstore.collector import no_collections
from aocstore.context import Context, check_context
from aocstore.family import Family
from aocstore.poset import Poset


def transpose(context: Context) -> Context:
    """Swap objects and attributes."""
    return check_context(context).transpose()


def clarify(context: Context) -> Context:
    """Keep the first of each group of equal rows, and of equal columns.

    >>> clarify(Context({"duck": ["a", "b"], "swan": ["a", "b"], "owl": []})).objects
    ('duck', 'owl')
    """
    return _part(context, _firsts(check_context(context).rows), _firsts(context.columns))


@no_collections()
def reduce(context: Context) -> Context:
    """Clarify, and drop each row or column that is the intersection of others, or is full.

    >>> reduce(Context({"g": ["a", "b"], "h": ["a", "c"], "k": ["a"]}))
    <Context of 2 objects, 2 attributes and 2 incidences>
    """
    poset = aoc_poset(context)
    return _part(context, sorted(_needed_objects(poset)), sorted(_needed_attributes(poset)))


def _firsts(lines: Family) -> list[int]:
    flat, firsts = lines.items.tobytes(), dict[bytes, int]()
    for position, (start, end) in enumerate(pairwise((4 * lines.starts).tolist())):
        firsts.setdefault(flat[start:end], position)
    return list(firsts.values())


def _needed_objects(poset: Poset) -> Iterator[int]:
    """The rows that strictly contain a row intersect as the intents of its children do."""
    intents, width = poset.intents.lists(), len(poset.context.attributes)
    labels, below = poset.own_object_positions.lists(), poset.child_positions.lists()
    for intent, objects, children in zip(intents, labels, below, strict=True):
        if objects and len(intent) < width:
            shared = set(intents[children[0]]) if children else None
            for child in children[1:]:
                if shared is None or len(shared) == len(intent):
                    break
                shared.intersection_update(intents[child])
            if shared is None or len(shared) > len(intent):
                yield objects[0]


def _needed_attributes(poset: Poset) -> Iterator[int]:
    """The columns that strictly contain a column are those that its concept inherits."""
    columns, height = poset.context.columns, len(poset.context.objects)

    @cache
    def support(attributes: frozenset[int]) -> int:
        return len(columns.intersection(attributes)) if attributes else height

    for position, own in enumerate(poset.own_attribute_positions.lists()):
        if own:
            inherited = frozenset(poset.intents.at(position).tolist()).difference(own)
            if support(inherited) > len(columns.at(own[0])):
                yield own[0]


def _part(context: Context, objects: list[int], attributes: list[int]) -> Context:
    kept = context.columns.take(np.array(attributes, np.int64)).transposed(len(context.objects))
    rows = kept.take(np.array(objects, np.int64))
    object_names = [context.objects[position] for position in objects]
    names = [context.attributes[position] for position in attributes]
    supports = np.bincount(rows.items, minlength=len(names)).tolist()
    declared = [
        m for m, used in zip(names, supports, strict=True) if m in context.declared or not used
    ]
    data = {name: context.data[name] for name in object_names if name in context.data}
    return Context.from_rows(object_names, names, rows, declared, data)
