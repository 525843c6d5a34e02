"""What the canonical basis and the association rules share: rules in arrays, named on demand."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, pairwise, repeat
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aocstore.context import Context
from aocstore.interop.parts import optional_library
from aocstore.kernels.families import clarify, take
from aocstore.sets.sparse import Family, Integers
from aocstore.support import progress
from aocstore.support.gc_pause import no_collections

_NAMES_AT_ONCE = 2**20


class RuleBlock(NamedTuple):
    """Some rules, with positions in place of names."""

    premises: Family
    conclusions: Family
    measures: tuple[NDArray[Any], ...]
    """The remaining fields of the records: the support, and then any confidence and lift."""


class RuleList[Record](ABC):
    """Rules by falling support. They have a `len`, and get their names as they are iterated."""

    _context: Context
    _record: ClassVar[Any]

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def _block(self, chosen: Integers, in_full: bool = True) -> RuleBlock:
        """Return the rules at some positions.

        A premise that no object has implies all attributes. They are left out unless `in_full`.
        """

    @abstractmethod
    def _sizes(self, in_full: bool = True) -> Integers:
        """Return how many attributes each rule has."""

    @abstractmethod
    def _outline(self, supports: Integers) -> tuple[Integers, NDArray[np.float64], Integers]:
        """Return each rule's support, confidence, and least of `supports` in its conclusion."""

    def _blocks(self, step: str | None = None, in_full: bool = True) -> Iterator[RuleBlock]:
        """Yield all rules, a bounded number of names at a time, and log the progress of `step`."""
        totals = np.cumsum(self._sizes(in_full))
        cuts = totals.searchsorted(np.arange(0, totals[-1] if len(self) else 0, _NAMES_AT_ONCE))
        for first, end in pairwise([*np.unique(cuts).tolist(), len(self)]):
            if step:
                progress.report(logging.getLogger(__name__), step, first, len(self))
            yield self._block(np.arange(first, end), in_full)

    def _named(self, block: RuleBlock) -> list[NDArray[Any]]:
        """Return the fields of some records as columns."""
        names = self._context._attribute_names.array
        sides = (
            _once_each(side, lambda sets: map(frozenset, _lists(sets, names))) for side in block[:2]
        )
        return [*sides, *block.measures]

    @no_collections()
    def _records(self, block: RuleBlock) -> list[Record]:
        fields = zip(*(column.tolist() for column in self._named(block)), strict=True)
        return list(map(tuple.__new__, repeat(self._record), fields))

    def __iter__(self) -> Iterator[Record]:
        return chain.from_iterable(map(self._records, self._blocks()))

    def _spelled(
        self,
        blocks: Iterable[RuleBlock],
        word: Callable[[str], str] = str,
        join: Callable[[Iterator[list[str]]], Iterable[object]] = iter,
    ) -> Iterator[list[NDArray[Any]]]:
        """Yield the columns of each block. `join` is given the sides as words, sorted by name."""
        names = self._context._attribute_names
        order = names.sorted_positions()
        ranks, words = np.argsort(order), np.fromiter(map(word, names.array[order]), object)

        def spell(sets: Family) -> Iterable[object]:
            return join(_lists(sets.renamed(ranks), words))

        for block in blocks:
            with no_collections():
                sides = [_once_each(side, spell) for side in block[:2]]
            yield [*sides, *block.measures]

    @no_collections()
    def to_pandas(self) -> Any:
        """Return a data frame with a row for each rule, and its two sides as frozensets."""
        pandas = optional_library("pandas")
        parts = map(self._named, chain([self._block(np.arange(0))], self._blocks("Naming rules")))
        columns = map(np.concatenate, zip(*parts, strict=True))
        frame = pandas.DataFrame(dict(zip(self._record._fields, columns, strict=True)))
        return frame.astype({"support": np.int64})


def _once_each(sets: Family, make: Callable[[Family], Iterable[object]]) -> NDArray[np.object_]:
    """Make a value for each set. Many rules have the same side, and then share its value."""
    different, numbers = clarify(sets, largest_first=False)
    return np.fromiter(make(take(sets, different)), object, len(different))[numbers]


def _lists(sets: Family, words: NDArray[np.object_]) -> Iterator[list[str]]:
    flat, starts = words[sets.items].tolist(), sets.starts.tolist()
    return map(flat.__getitem__, map(slice, starts, starts[1:], strict=False))


def least_of(sets: Family, values: Integers) -> Integers:
    """Return the least `values[m]` among the items `m` of each set, or 0 for an empty set."""
    least, has_items = np.zeros(sets.length, np.int64), sets.sizes() > 0
    least[has_items] = np.minimum.reduceat(values[sets.items], sets.starts[:-1][has_items])
    return least
