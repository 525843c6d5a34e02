"""A checked request for part of a lattice, and the batches that answer it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

import numpy as np

from aocstore.context import Context, ContextSource, as_context
from aocstore.errors import InputError
from aocstore.lattices import ALGORITHMS, cbo, lindig, nextclosure
from aocstore.lattices.batch import ConceptBatch
from aocstore.sets.sparse import Indices
from aocstore.support.cpus import available_cpus
from aocstore.support.validation import check_choice, check_count


class LatticeRequest(NamedTuple):
    context: Context
    algorithm: str
    min_support: int
    workers: int
    after: Indices | None

    @classmethod
    def checked(
        cls,
        context: ContextSource,
        algorithm: str = "auto",
        min_support: int = 0,
        below: Iterable[str] = (),
        workers: int | None = None,
        after: Iterable[str] | None = None,
    ) -> Self:
        context = as_context(context)
        check_choice(algorithm, ALGORITHMS, "algorithm")
        if algorithm == "auto":
            algorithm = "cbo" if after is None else "nextclosure"
        elif after is not None and algorithm != "nextclosure":
            raise InputError(f"only nextclosure can resume after an intent, not {algorithm}")
        # All supports beyond the number of objects give nothing, so cap it to fit 32 bits.
        min_support = min(
            check_count(min_support, "objects as min_support"), context._rows.length + 1
        )
        threads = available_cpus() if workers is None else check_count(workers, "workers", least=1)
        resumed = None if after is None else positions(context, after)
        if wanted := context._attribute_names.positions(below):
            context = _below(context, wanted)
        return cls(context, algorithm, min_support, threads, resumed)

    def check_executor(self, executor: object) -> None:
        if executor is not None and self.algorithm != "cbo":
            raise InputError(f"only cbo can share its work with an executor, not {self.algorithm}")

    def batches(self) -> Iterator[ConceptBatch]:
        context, min_support = self.context, self.min_support
        if self.algorithm == "nextclosure":
            yield from nextclosure.batches(context, min_support, self.after)
        elif self.algorithm == "lindig":
            yield from (batch for batch, _ in lindig.batches(context, min_support))
        else:
            tree, batches = cbo.for_listing(context, min_support)
            for task in cbo.split(tree, 1):
                yield from batches(tree, task)


def positions(context: Context, attributes: Iterable[str]) -> Indices:
    return np.array(sorted(set(context._attribute_names.positions(attributes))), np.int32)


def _below(context: Context, attributes: list[int]) -> Context:
    """Keep the objects with these attributes. Their lattice is the part below that concept."""
    kept = context._columns.intersection(set(attributes))
    objects = [context.objects[position] for position in kept.tolist()]
    return Context._from_rows(
        objects, context.attributes, context._rows.take(kept), context.attributes
    )
