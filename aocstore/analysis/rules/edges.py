"""From the cover edges of an iceberg lattice to the parts of their rules."""

from typing import NamedTuple

import numpy as np

from aocstore.kernels.families import clarify, seek
from aocstore.kernels.intrinsics import Word
from aocstore.kernels.jit import inlined, kernel
from aocstore.kernels.ordering import sort_by
from aocstore.kernels.threads import EFFORT, run_sliced
from aocstore.sets.sparse import Family, Indices, offsets


class Iceberg(NamedTuple):
    """The concepts that have enough objects. The first is the top."""

    intents: Family
    supports: Indices
    parents: Family


def confident_edges(iceberg: Iceberg, least: float) -> tuple[Indices, Indices]:
    """Return both ends of each edge with enough confidence, by falling support of the child."""
    most = int(iceberg.supports.max(initial=0))
    order = sort_by(most - iceberg.supports, most + 1).order
    children, parents = np.empty((2, len(iceberg.parents.items) + 1), np.int32)
    count = _confident(iceberg, order, least, children, parents)
    return children[:count].copy(), parents[:count].copy()


@kernel
def _confident(
    iceberg: Iceberg, order: Indices, least: float, children: Indices, parents: Indices
) -> int:
    """Compare quotients, since 0.07 * 100 is above 7, whereas 7 / 100 is the float 0.07."""
    (starts, items), supports, count = iceberg.parents, iceberg.supports, 0
    for child in order:
        for at in range(Word(starts[child]), Word(starts[child + 1])):
            children[Word(count)], parents[Word(count)] = child, items[at]
            count += supports[child] / supports[Word(items[at])] >= least
    return count


def differences(intents: Family, children: Indices, parents: Indices) -> tuple[Family, Family]:
    """Return the intent of each parent, and what that of its child adds."""
    kept, whole = (intents.starts[ends + 1] - intents.starts[ends] for ends in (parents, children))
    premises, conclusions = (
        Family(starts, np.empty(starts[-1], np.int32))
        for starts in map(offsets, (kept, whole - kept))
    )
    _split(intents, children, parents, premises.items, conclusions.items)
    return premises, conclusions


@kernel
def _split(
    intents: Family, children: Indices, parents: Indices, shared: Indices, added: Indices
) -> None:
    starts, items = intents
    shared_count = added_count = 0
    for edge in range(len(children)):
        place, end = starts[parents[edge]], starts[parents[edge] + 1]
        for at in range(Word(starts[children[edge]]), Word(starts[children[edge] + 1])):
            if place < end and items[Word(place)] == items[at]:
                shared[Word(shared_count)] = items[at]
                shared_count += 1
                place += 1
            else:
                added[Word(added_count)] = items[at]
                added_count += 1


def supports_of(iceberg: Iceberg, sets: Family, holders: Indices) -> Indices:
    """Count the objects of each set, given a concept whose intent holds it."""
    different, numbers = clarify(sets, largest_first=False)
    reached = holders[different]
    run_sliced(
        lambda _, first, last: _climb(iceberg, sets, different, reached, first), len(reached), 1
    )
    return iceberg.supports[reached][numbers]


@kernel
def _climb(iceberg: Iceberg, sets: Family, chosen: Indices, reached: Indices, first: int) -> int:
    """Move each concept up while a parent's intent holds its set. It ends at the set's closure."""
    (starts, items), parents, effort = iceberg.intents, iceberg.parents, 0
    while first < len(chosen) and effort < EFFORT:
        wanted = sets.items[sets.starts[chosen[first]] : sets.starts[chosen[first] + 1]]
        at = parents.starts[reached[first]]
        while at < parents.starts[reached[first] + 1]:
            parent = parents.items[at]
            at += 1
            effort += 8 * len(wanted)
            if _holds(items[starts[parent] : starts[parent + 1]], wanted):
                reached[first], at = parent, parents.starts[parent]
        first += 1
    return first


@inlined
def _holds(intent: Indices, wanted: Indices) -> bool:
    at = 0
    for attribute in wanted:
        at = seek(intent, at, len(intent), attribute)
        if at == len(intent) or intent[Word(at)] != attribute:
            return False
    return True
