"""One relation, and the column that it gives for a concept of its target."""

from collections.abc import Iterator

import numpy as np

from aocstore.analysis.relational.kinds import Kind
from aocstore.analysis.relational.naming import Named
from aocstore.context import Context
from aocstore.errors import UnknownNameError
from aocstore.kernels.intrinsics import ONE, ZERO, Word, bit, lowest
from aocstore.kernels.jit import kernel
from aocstore.kernels.threads import EFFORT
from aocstore.sets.bits import Words, word_count
from aocstore.sets.sparse import Family, Indices
from aocstore.support.validation import quoted


class Links:
    def __init__(
        self,
        key: tuple[str, str, str],
        quantifier: str,
        label: str,
        pairs: Context,
        source: Kind,
        target: Kind,
    ) -> None:
        self.label, self.source, self.target = label, source, target
        sources = _positions(key, source, pairs.objects)[pairs._rows.owners()]
        targets = _positions(key, target, pairs.attributes)[pairs._rows.items]
        self._sources = Family.from_pairs(targets, sources, target.height)
        degrees = np.bincount(sources, minlength=source.height).astype(np.int32)
        self._needed = degrees if quantifier == "only" else np.ones_like(degrees)
        self._is_every = quantifier == "every"

    def columns(self, concepts: list[Named]) -> Iterator[tuple[list[Named], Words]]:
        """Yield these concepts of the target, some at a time, with their columns."""
        height, counts = self.source.height, np.empty_like(self._needed)
        size = EFFORT // (len(self._sources.items) + height + self.target.height + 1) + 1
        for start in range(0, len(concepts), size):
            part = concepts[start : start + size]
            chosen = np.array([concept.extent for concept in part], np.int32)
            columns, extents = (
                np.zeros((len(part), word_count(height)), np.uint64),
                self.target.extents,
            )
            factors = extents.sizes[chosen] if self._is_every else np.ones_like(chosen)
            _quantify(extents.lines, chosen, factors, self._sources, self._needed, counts, columns)
            yield part, columns


def _positions(key: tuple[str, str, str], kind: Kind, names: tuple[str, ...]) -> Indices:
    positions = kind.context._object_names.found(names)
    for unknown in np.flatnonzero(positions < 0).tolist():
        raise UnknownNameError(
            f"the relation {key!r} names {quoted(names[unknown])}, "
            f"which is no object of the kind {quoted(kind.name)}"
        )
    return positions


@kernel
def _quantify(
    extents: Words,
    chosen: Indices,
    factors: Indices,
    sources: Family,
    needed: Indices,
    counts: Indices,
    columns: Words,
) -> None:
    """Put a source in a column once `needed` times `factors` of its links lead into the extent."""
    for column in range(len(chosen)):
        for source in range(len(counts)):
            counts[source] = needed[source] * factors[column]
        for word in range(extents.shape[1]):
            members = extents[chosen[column], word]
            while members:
                target = (word << 6) + lowest(members)
                members &= members - ONE
                for at in range(Word(sources.starts[target]), Word(sources.starts[target + 1])):
                    linked = sources.items[at]
                    counts[Word(linked)] -= 1
                    flag = ZERO if counts[Word(linked)] else bit(linked)
                    columns[column, Word(linked >> 6)] |= flag
