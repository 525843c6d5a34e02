"""What the order of the attribute concepts says about a product line."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from aocstore.builders import aoc_poset
from aocstore.collector import no_collections
from aocstore.context import Context
from aocstore.errors import TooLargeError
from aocstore.names import check_count
from aocstore.poset import Poset

MAX_EXCLUSIONS = 2_000_000


class Rule(NamedTuple):
    """Each of the `support` objects that have `premise` has `conclusion` too."""

    premise: str
    conclusion: str
    support: int


class Implications(NamedTuple):
    rules: list[Rule]
    """By falling support, then by name. None follows from the others and the lists below."""
    equivalent: list[tuple[str, ...]]
    """Sorted groups that always go together. The rules name only the first of each."""
    universal: list[str]
    """The attributes that all objects have."""
    unused: list[str]
    """The declared attributes that no object has."""
    exclusions: list[tuple[str, str]] | None
    """On request, all sorted pairs of attributes in use that no object has together."""


@no_collections()
def implications(
    source: Context | Poset, min_support: int = 1, exclusions: bool = False
) -> Implications:
    """Read off the rules with one attribute as premise, among those with `min_support` objects.

    >>> found = implications(Context({"bat": ["fur", "hunts"], "owl": ["hunts"], "emu": []}))
    >>> found.rules
    [Rule(premise='fur', conclusion='hunts', support=1)]
    """
    least = max(1, check_count(min_support, "objects as min_support"))
    poset = source if isinstance(source, Poset) else aoc_poset(source)
    context = poset.context
    names, height = context.attributes, len(context.objects)
    supports = np.bincount(context.rows.items, minlength=len(names)).tolist()
    groups = {
        position: sorted(own, key=names.__getitem__)
        for position, own in enumerate(poset.own_attribute_positions.lists())
        if own and least <= supports[own[0]] < height
    }
    firsts = {position: names[own[0]] for position, own in groups.items()}
    premises = sorted(
        (-supports[groups[child][0]], firsts[child], parents)
        for child, parents in _covers_among(poset, set(groups))
    )
    rules = [
        Rule(premise, conclusion, -negated)
        for negated, premise, parents in premises
        for conclusion in sorted(map(firsts.__getitem__, parents))
    ]
    varying = chain.from_iterable(groups.values())
    return Implications(
        rules,
        sorted(tuple(names[one] for one in own) for own in groups.values() if len(own) > 1),
        sorted(name for name, n in zip(names, supports, strict=True) if n == height > 0),
        sorted(name for name, n in zip(names, supports, strict=True) if not n),
        _exclusions(context, sorted(varying, key=names.__getitem__)) if exclusions else None,
    )


def _covers_among(poset: Poset, concepts: set[int]) -> Iterator[tuple[int, set[int]]]:
    """Yield each of some attribute concepts with its parents, if any, in their own order."""
    above: dict[int, set[int]] = {}
    children = sorted(concepts)  # Parents come first.
    intents = poset.intents.take(np.array(children, np.int64))
    owners = intents.renamed(poset.diagram.attribute_concepts).lists()
    for child, ancestors in zip(children, owners, strict=True):
        above[child] = concepts.intersection(ancestors[:-1])  # The last one is the child itself.
        parents = above[child].copy()
        for ancestor in reversed(ancestors[:-1]):
            if ancestor in parents:
                parents -= above[ancestor]
        if parents:
            yield child, parents


def _exclusions(context: Context, attributes: list[int]) -> list[tuple[str, str]]:
    order = np.array(attributes, np.int64)
    names = np.array(context.attributes, object)
    pairs: list[tuple[str, str]] = []
    for place, attribute in enumerate(attributes):
        meets = np.zeros(len(names), np.bool_)
        meets[context.rows.take(context.columns.at(attribute)).items] = True
        later = order[place + 1 :]
        pairs += [(names[attribute], other) for other in names[later[~meets[later]]].tolist()]
        if len(pairs) > MAX_EXCLUSIONS:
            raise TooLargeError(
                f"more than {MAX_EXCLUSIONS:,} pairs of attributes exclude each other; "
                "keep the common ones with min_support (--min-support)"
            )
    return pairs
