"""What the products say about features in pairs: which are equal, imply or exclude each other."""

from typing import NamedTuple

import numpy as np

from aocstore.analysis.attribute_order import attribute_covers
from aocstore.analysis.features.columns import nominal_columns
from aocstore.analysis.masks import packed_mask, union
from aocstore.builders import aoc_poset
from aocstore.context import Context
from aocstore.errors import TooLargeError
from aocstore.sets.sparse import Family
from aocstore.support.sequences import numbered

MAX_CONCEPTS = 5_000
ADVICE = "keep the common features with min_support (--min-support)"
ROOT = 0


class Choice(NamedTuple):
    """A nominal column: each product of the concept `parent` has exactly one of `values`."""

    parent: int
    holder: str | None
    """The abstract feature that stands for the column, if that has a name."""
    values: list[tuple[str, int]]
    """Each feature with its concept."""


class Variability:
    """The attribute concepts, numbered by falling support and then by name. `ROOT` is the top.

    The root and the named columns take part as abstract features. Products are numbered by their
    rows, the shortest first, so that nothing depends on the order of the input.
    """

    def __init__(self, context: Context, min_support: int, root: str) -> None:
        sizes = context._columns.sizes()
        kept = [a for a in context._attribute_names.sorted_positions() if sizes[a] >= min_support]
        live = [int(attribute) for attribute in kept if sizes[attribute]]
        self.dead = [context.attributes[attribute] for attribute in kept if not sizes[attribute]]
        self.feature_count = len(kept)
        columns = nominal_columns(context, live)
        named = [column for column in columns if column.name]
        taken = set(context.attributes)
        self.root, *holders = (_unused(n, taken) for n in [root, *(str(c.name) for c in named)])
        self.abstract = {self.root, *holders}
        names = [self.root, *(context.attributes[attribute] for attribute in live), *holders]
        extents = Family.concatenated(
            [
                Family.of([range(len(context.objects))]),
                context._columns.take(np.array(live, np.intp)),
                *(Family(np.array([0, len(c.objects)]), c.objects) for c in named),
            ]
        )
        firsts, kinds = extents.kinds()
        if len(firsts) - 1 > MAX_CONCEPTS:
            raise TooLargeError(
                f"{len(firsts) - 1:,} features vary in different ways, and the limit for a "
                f"feature model is {MAX_CONCEPTS:,}; {ADVICE}"
            )
        order = np.argsort(-extents.sizes()[firsts], kind="stable")
        concepts = np.argsort(order)[kinds]
        extents = extents.take(firsts[order])
        self.supports: list[int] = extents.sizes().tolist()
        self.features = [
            [names[at] for at in some] for some in Family.grouped(concepts, len(order)).lists()
        ]
        """The features of each concept, which are all in the same products."""
        concept_of = dict(zip(names, concepts.tolist(), strict=True))
        self.choices = []
        for column, holder in zip(columns, [*holders, *[None] * len(columns)], strict=False):
            values = [context.attributes[value] for value in column.values]
            pairs = [(value, concept_of[value]) for value in values]
            self.choices.append(Choice(concept_of[holder or self.root], holder, pairs))
        rows = extents.transposed(len(context.objects))
        self._relate(rows.take(rows.kinds()[0]))

    def _relate(self, distinct: Family) -> None:
        width = len(self.supports)
        lists = distinct.lists()
        rows = distinct.take(
            np.array(sorted(range(len(lists)), key=lambda g: (len(lists[g]), lists[g])), np.intp)
        )
        extents = rows.transposed(width)
        self.rows = _masks(rows, width)
        """The concepts of each distinct product."""
        self.extents = _masks(extents, rows.length)
        """The distinct products of each concept."""
        names = list(map(str, range(max(width, rows.length))))
        poset = aoc_poset(Context._from_rows(names[: rows.length], names[:width], rows))
        self.covers = attribute_covers(poset._arrays, np.arange(width)).lists()
        """The nearest concepts that each implies."""
        everything = (1 << width) - 2  # The root excludes nothing, even if there is no product.
        self.apart = [
            everything & ~union(map(self.rows.__getitem__, extents.at(concept).tolist()))
            for concept in range(width)
        ]
        """The concepts that share no product with each."""
        self.above = [1 << concept for concept in range(width)]
        """The concepts that each implies, itself included."""
        self.below = self.above.copy()
        """The concepts that imply each, itself included."""
        for concept in range(width):
            self.above[concept] |= union(self.above[cover] for cover in self.covers[concept])
        for concept in reversed(range(width)):
            for cover in self.covers[concept]:
                self.below[cover] |= self.below[concept]

    def partners(self) -> list[int]:
        """For each concept, give those that it excludes and that no cover of it excludes."""
        return [
            apart & ~union(self.apart[cover] for cover in covers)
            for apart, covers in zip(self.apart, self.covers, strict=True)
        ]


def _masks(family: Family, width: int) -> list[int]:
    return [packed_mask(family.at(position), width) for position in range(family.length)]


def _unused(name: str, taken: set[str]) -> str:
    """Number a name if it is taken, and add the result to `taken`."""
    taken.add(
        free := next(candidate for candidate in numbered(name, " ") if candidate not in taken)
    )
    return free
