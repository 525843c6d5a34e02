"""One kind of objects, whose context grows with each round."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from aocstore.analysis.relational import naming
from aocstore.analysis.relational.closures import Closures
from aocstore.analysis.relational.naming import Named, Phrase, Target
from aocstore.context import Context
from aocstore.kernels.bitsets import DistinctLines, append_members, pack_lines, transpose
from aocstore.kernels.jit import kernel
from aocstore.sets.bits import Words, word_count
from aocstore.sets.sparse import Family, Indices, Integers, offsets

Check = Callable[[int], None]
"""Raises an error if so many more bits would be too much."""


class Kind:
    """Nothing here depends on the order of the given objects or attributes, so names are stable."""

    def __init__(self, name: str, context: Context) -> None:
        self.name, self.context, self.height = name, context, len(context.objects)
        self.incidences = context.incidence_count
        self.extents = DistinctLines(0, self.height)
        """Each column, and for a relation's target each concept that it has had."""
        self.targets: dict[str, Target] = {}
        """The relational attributes, in the order of their arrival."""
        self._columns: list[int] = []
        self._taken = dict.fromkeys(context.attributes, 1)
        self._closures: Closures | None = None
        self._known = 0
        self._attributes: dict[int, tuple[str, Phrase]] = {}
        """The attribute with the shortest name for each extent that came as a column."""

    @property
    def bits(self) -> int:
        classes = int(self._closures.counts[0]) if self._closures else 0
        return (self.extents.count + classes) * self.height

    def add(self, label: str, concepts: list[Named], columns: Words) -> None:
        """Add the attributes of one relation for some concepts of its target."""
        extents = self._numbered(columns)
        self.incidences += int(self.extents.sizes[extents].sum())
        self._columns += extents
        for extent, (_, phrase, target) in zip(extents, concepts, strict=True):
            name = naming.attribute_name(label, phrase, self._taken)
            self.targets[name] = target
            if extent >= self._known:
                self._propose(extent, name, naming.of_relational(name, phrase))

    def _numbered(self, lines: Words) -> list[int]:
        self.extents.reserve(len(lines))
        return list(self.extents.add(lines).tolist())

    def _propose(self, extent: int, name: str, phrase: Phrase) -> None:
        other = self._attributes.get(extent)
        if not other or (len(name), name) < (len(other[0]), other[0]):
            self._attributes[extent] = name, phrase

    def new_concepts(self, rounds: int, check: Check) -> list[Named]:
        """Return the concepts that earlier calls did not, by their phrases."""
        closures = self._closures or self._start(check)
        first_step = closures.counts[1] if self._closures else -1
        # With the narrowest columns first, few columns describe a closure.
        attributes, new = self._attributes, range(self._known, self.extents.count)
        by_name = np.array(sorted(new, key=attributes.__getitem__), np.int32)
        pending = by_name[np.argsort(self.extents.sizes[by_name], kind="stable")]
        while len(pending):
            closures, done = closures.narrowed(self.extents.lines, pending)
            self._closures, pending = closures, pending[done:]
            check(0)
        self._closures = closures
        concepts = [
            Named(extent, attributes[extent][1], Target(self.name, attributes[extent][:1]))
            for extent in new
        ]
        changed = np.flatnonzero(closures.last_steps[: closures.counts[0]] >= first_step)
        concepts += self._object_concepts(closures, changed, rounds)
        self._known = self.extents.count
        return sorted(concepts, key=lambda concept: (concept.phrase, concept.target))

    def _start(self, check: Check) -> Closures:
        """Take in the given columns. Only the target of a relation needs them as bits."""
        columns = self.context._columns
        firsts, numbers = columns.kinds()
        check(len(firsts) * self.height)
        lines = np.zeros((len(firsts), word_count(self.height)), np.uint64)
        pack_lines(*columns.take(firsts), False, lines)
        extents = np.array(self._numbered(lines), np.int64)[numbers].tolist()
        for extent, name in zip(extents, self.context.attributes, strict=True):
            self._propose(extent, name, naming.of_plain(name))
        return Closures.of(self.height)

    def _object_concepts(self, closures: Closures, classes: Integers, rounds: int) -> list[Named]:
        known, concepts = self.extents.count, []
        examples = np.full(self.height, self.height)
        np.minimum.at(examples, closures.classes[self._by_name], np.arange(self.height))
        for extent, one in zip(self._numbered(closures.lines[classes]), classes, strict=True):
            if extent >= known:
                columns = closures.generator(self.extents.lines, one)
                attributes = tuple(sorted(self._attributes[column][0] for column in columns))
                example = self.context.objects[self._by_name[examples[one]]]
                phrase = naming.of_object(self.name, attributes, example, rounds)
                concepts.append(Named(extent, phrase, Target(self.name, attributes)))
        return concepts

    @cached_property
    def _by_name(self) -> Indices:
        return self.context._object_names.sorted_positions()

    def finish(self) -> Context:
        """Return the context with all its relational attributes, and free the bits."""
        context, added = self.context, np.array(self._columns, np.int32)
        if not len(added):
            return context
        sizes = self.extents.sizes[added].tolist()
        empty = [name for name, size in zip(self.targets, sizes, strict=True) if not size]
        rows = transpose(self.extents.lines, added, self.height)
        self.extents, self._closures = DistinctLines(0, self.height), None
        lengths = context._rows.sizes() + np.bitwise_count(rows).sum(axis=1, dtype=np.int64)
        joined = Family(offsets(lengths), np.empty(self.incidences, np.int32))
        _join(context._rows, len(context.attributes), rows, joined.items)
        names, declared = [*context.attributes, *self.targets], [*context.declared, *empty]
        return Context._from_rows(context.objects, names, joined, declared, context.data)


@kernel
def _join(given: Family, width: int, added: Words, out: Indices) -> None:
    """List each row's given attributes, and then the added ones, numbered from `width`."""
    used = 0
    for row in range(len(added)):
        for at in range(given.starts[row], given.starts[row + 1]):
            out[used] = given.items[at]
            used += 1
        for word in range(added.shape[1]):
            used = append_members(added[row, word], width + (word << 6), out, used)
