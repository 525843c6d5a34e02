"""Builds for callers that number the concepts themselves, so that any builder will do."""

import numpy as np

from aocstore.builders import aoc_poset, kernels_loaded
from aocstore.context import Context
from aocstore.family import Integers
from aocstore.poset import Diagram, Poset

# Up to this many objects and incidences, the engine is done before Numba has loaded.
_ENGINE_OBJECTS, _ENGINE_INCIDENCES = 5_000, 200_000


def soonest_poset(context: Context) -> Poset:
    """Build by the algorithm that ends first in this process, its loading included."""
    is_small = (
        len(context.objects) <= _ENGINE_OBJECTS and context.incidence_count <= _ENGINE_INCIDENCES
    )
    return aoc_poset(context, "ares" if is_small and not kernels_loaded(context) else "auto")


def canonical_order(poset: Poset) -> Integers:
    """Order an AOC-poset's positions by the sizes of their intents, then by their first labels."""
    objects, attributes = poset.own_object_positions, poset.own_attribute_positions
    first_labels = np.zeros(len(poset), np.int64)
    first_labels[attributes.sizes() > 0] = attributes.firsts() + len(poset.context.objects)
    first_labels[objects.sizes() > 0] = objects.firsts()
    return np.lexsort([first_labels, poset.intents.sizes()])


def numbered(poset: Poset) -> Poset:
    """Give an AOC-poset the positions and ids that it has in a store after one batch load."""
    order = canonical_order(poset)
    places = np.argsort(order).astype(np.int32)
    objects, attributes, covers, upward = poset.diagram
    diagram = Diagram(
        places[objects], places[attributes], covers.take(order).renamed(places), upward
    )
    return Poset(poset.context, diagram, np.arange(1, len(poset) + 1))
