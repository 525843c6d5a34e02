"""Which attributes imply, accompany or exclude each other, as in a product line's features."""

from typing import NamedTuple

import numpy as np

from aocstore.analysis.attribute_order import attribute_covers
from aocstore.analysis.scale_groups import scale_groups
from aocstore.builders import as_poset
from aocstore.context import Context
from aocstore.errors import TooLargeError
from aocstore.poset import PosetSource
from aocstore.sets.sparse import Family, Integers
from aocstore.support.gc_pause import no_collections
from aocstore.support.validation import check_count

MAX_EXCLUSIONS = 2_000_000


class Rule(NamedTuple):
    """Each of the `support` objects that have `premise` has `conclusion` too."""

    premise: str
    conclusion: str
    support: int


class Implications(NamedTuple):
    """The result of `implications`."""

    rules: list[Rule]
    """Sorted by falling support, then by name. No rule follows from the rest of this result."""
    equivalent: list[tuple[str, ...]]
    """Sorted groups of attributes that have the same objects. Rules name the first of a group."""
    universal: list[str]
    """The attributes that all objects have."""
    unused: list[str]
    """The declared attributes that no object has."""
    exclusions: list[tuple[str, str]] | None
    """The sorted pairs of used attributes that no object has together, if they were asked for."""


@no_collections()
def implications(
    source: PosetSource, min_support: int = 1, exclusions: bool = False, trivial: bool = False
) -> Implications:
    """Find the rules "every object that has this attribute has that one too".

    `source` is a context, a store, or a poset of either. Rules, groups and exclusions name only
    attributes with at least `min_support` objects. With `exclusions`, the result also lists the
    pairs that no object has together; more than 2,000,000 raise a `TooLargeError`. Rules and
    pairs that only restate a scale, as eggs<=4 -> eggs<=7 does, are left out unless `trivial`.

    >>> found = implications(Context({"bat": ["fur", "hunts"], "owl": ["hunts"], "emu": []}))
    >>> found.rules
    [Rule(premise='fur', conclusion='hunts', support=1)]
    """
    least = max(1, check_count(min_support, "objects as min_support"))
    poset = as_poset(source)
    context = poset.context
    height = len(context.objects)
    # From here on, attributes are numbered in the order of their names.
    by_name = context._attribute_names.sorted_positions()
    names = context._attribute_names.array[by_name]
    supports = np.bincount(context._rows.items, minlength=len(names))[by_name]
    concepts = poset._arrays.diagram.attribute_concepts[by_name]  # -1 if min_support left it out.
    varying = np.flatnonzero((least <= supports) & (supports < height) & (concepts >= 0))
    groups = Family.from_pairs(concepts[varying], varying, len(poset))
    firsts = np.sort(groups.firsts())
    shared = groups.take(np.flatnonzero(groups.sizes() > 1))
    covers = attribute_covers(poset._arrays, by_name[firsts])
    order = np.argsort(-supports[firsts], kind="stable")
    covers = covers.take(order)
    premises, conclusions = firsts[order][covers.owners()], firsts[covers.items]
    scales = context._table.scales if context._table and not trivial else None
    columns = np.array(scale_groups(names, scales)[0], np.int64)
    # A rule names one attribute of each group, but restates a scale if any two of them do.
    if context._table:
        columns_of = {group[0]: set(columns[group].tolist()) for group in groups.lists() if group}
        pairs = zip(premises.tolist(), conclusions.tolist(), strict=True)
        is_kept = np.array([columns_of[a].isdisjoint(columns_of[b]) for a, b in pairs], np.bool_)
        premises, conclusions = premises[is_kept], conclusions[is_kept]
    fields = names[premises].tolist(), names[conclusions].tolist(), supports[premises].tolist()
    return Implications(
        list(map(Rule, *fields, strict=True)),
        sorted(tuple(names[group]) for group in shared.lists()),
        names[(supports == height) & (supports > 0)].tolist(),
        names[supports == 0].tolist(),
        _exclusions(context, by_name[varying], columns[varying]) if exclusions else None,
    )


def _exclusions(context: Context, order: Integers, columns: Integers) -> list[tuple[str, str]]:
    names = context._attribute_names.array
    pairs: list[tuple[str, str]] = []
    for place, attribute in enumerate(order.tolist()):
        meets = np.zeros(len(names), np.bool_)
        meets[context._rows.take(context._columns.at(attribute)).items] = True
        later = order[place + 1 :][columns[place + 1 :] != columns[place]]
        pairs += [(names[attribute], other) for other in names[later[~meets[later]]].tolist()]
        if len(pairs) > MAX_EXCLUSIONS:
            raise TooLargeError(
                f"more than {MAX_EXCLUSIONS:,} pairs of attributes exclude each other; "
                "keep the common ones with min_support (--min-support)"
            )
    return pairs
