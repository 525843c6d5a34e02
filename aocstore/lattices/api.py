"""The public calls: stream, count or write the concepts, build the lattice, or look around one."""

import logging
from collections.abc import Generator, Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from os import PathLike
from typing import NamedTuple

from aocstore.context import ContextSource
from aocstore.errors import InputError, TooLargeError
from aocstore.lattices import MAX_CONCEPTS, LatticeAlgorithm, cbo, covers, lindig
from aocstore.lattices.batch import ConceptBatch, Tally, joined
from aocstore.lattices.covers import climbing
from aocstore.lattices.intersections import ExtentFinder
from aocstore.lattices.lindig.covering import around
from aocstore.lattices.parallel import Elsewhere, Threads, count_subtree
from aocstore.lattices.request import LatticeRequest, positions
from aocstore.lattices.streaming import Naming, Pair, Piece, pieces
from aocstore.poset import Poset
from aocstore.sets.sparse import Family
from aocstore.support.validation import check_count, check_path

_MEAN_INTENT = 50  # `lattice` allows this many attributes for each concept of its limit.


class Neighbourhood(NamedTuple):
    """A concept of the lattice and its covers, each as (extent, intent)."""

    concept: Pair
    """The concept itself."""
    upper: list[Pair]
    """The concepts directly above it, largest extent first."""
    lower: list[Pair]
    """The concepts directly below it, largest extent first."""


def concepts(
    context: ContextSource,
    algorithm: LatticeAlgorithm = "auto",
    min_support: int = 0,
    *,
    below: Iterable[str] = (),
    after: Iterable[str] | None = None,
    workers: int | None = None,
) -> Generator[Pair]:
    """Yield (extent, intent) for each concept with `min_support` objects or more.

    `algorithm` is "auto", "cbo", "nextclosure" or "lindig". `below` keeps the concepts that have
    all these attributes. `after` resumes NextClosure's lectic order after a set of attributes, such
    as the last intent of a page. Unless `workers` is 1, a second thread searches ahead.

    >>> from aocstore import Context
    >>> context = Context({"duck": ["flies", "swims"], "owl": ["flies"]})
    >>> [sorted(intent) for extent, intent in concepts(context, "nextclosure")]
    [['flies'], ['flies', 'swims']]
    """
    request = LatticeRequest.checked(context, algorithm, min_support, below, workers, after)
    naming = Naming(request.context)
    return (pair for piece in pieces(request) for pair in naming.pairs(piece))


def concepts_with_parents(
    context: ContextSource,
    min_support: int = 0,
    *,
    below: Iterable[str] = (),
    workers: int | None = None,
) -> Generator[tuple[frozenset[str], frozenset[str], list[int]]]:
    """Yield (extent, intent, parents) from the top down, by Lindig's algorithm.

    A parent is the number of an earlier item, counted from 0. The options are those of `concepts`.
    """
    request = LatticeRequest.checked(context, "lindig", min_support, below, workers)
    naming = Naming(request.context)
    return (
        (*pair, parents)
        for piece in pieces(request, with_parents=True)
        if piece.parents
        for pair, parents in zip(naming.pairs(piece), piece.parents.lists(), strict=True)
    )


def count_concepts(
    context: ContextSource,
    algorithm: LatticeAlgorithm = "auto",
    min_support: int = 0,
    workers: int | None = None,
    executor: Executor | None = None,
    *,
    below: Iterable[str] = (),
) -> int:
    """Count the concepts that `concepts` would yield, without naming them.

    Close-by-One shares the work among `workers` threads, by default one for each CPU, or hands it
    to `executor`, which may also be a Dask client. The other algorithms run on the calling thread.

    >>> from aocstore import Context
    >>> count_concepts(Context({"duck": ["flies", "swims"], "owl": ["flies", "hunts"]}))
    4
    """
    request, tally = (
        LatticeRequest.checked(context, algorithm, min_support, below, workers),
        Tally(),
    )
    request.check_executor(executor)
    if request.algorithm != "cbo":
        for batch in request.batches():
            tally.add(len(batch.supports))
        return tally.total
    tree = cbo.for_counting(request.context, request.min_support)
    if executor is None or isinstance(executor, ThreadPoolExecutor):
        Threads(tree, request.workers, executor).run(partial(cbo.count, tree), tally.add)
    else:
        processes = Elsewhere(tree, request.workers, executor)
        calls = (partial(count_subtree, task) for task in processes.tasks)
        for found in processes.results(calls, tree):
            tally.add(found)
    return tally.total


def write_concepts(
    context: ContextSource,
    folder: str | PathLike[str],
    algorithm: LatticeAlgorithm = "auto",
    min_support: int = 0,
    *,
    below: Iterable[str] = (),
    after: Iterable[str] | None = None,
    extents: bool = False,
    workers: int | None = None,
    executor: Executor | None = None,
) -> int:
    """Write the concepts that `concepts` would yield as Parquet files, and return their number.

    The columns are `intent` and `support`, and with `extents` also `extent`. `folder` must be new
    or empty, and appears only once it has each concept exactly once. `workers` and `executor` are
    those of `count_concepts`; other processes must see the folder under the same path.
    """
    from aocstore.lattices.parquet.writing import write  # The other calls need no pyarrow.

    request = LatticeRequest.checked(context, algorithm, min_support, below, workers, after)
    request.check_executor(executor)
    if (path := check_path(folder)) == "-":
        raise InputError("Parquet files cannot go to standard output; name a folder")
    return write(request, path, bool(extents), executor)


def lattice(
    context: ContextSource,
    algorithm: LatticeAlgorithm = "auto",
    min_support: int = 0,
    *,
    below: Iterable[str] = (),
    workers: int | None = None,
    max_concepts: int = MAX_CONCEPTS,
) -> Poset:
    """Return the concepts that `concepts` would yield, as a poset with their cover edges.

    The ids depend neither on `algorithm` nor on `workers`, the number of threads. Raises
    `TooLargeError` as soon as there are more than `max_concepts`.

    >>> from aocstore import Context
    >>> lattice(Context({"duck": ["flies", "swims"], "owl": ["flies", "hunts"]}))
    <Poset of 4 concepts and 4 edges>
    """
    request = LatticeRequest.checked(context, algorithm, min_support, below, workers)
    context, min_support = request.context, request.min_support
    found = _LimitedBatches(check_count(max_concepts, "concepts as max_concepts"))
    if algorithm == "auto" and not min_support:
        poset = climbing.lattice(context, request.workers, found.count)
        if poset is not None:
            return poset
    if request.algorithm == "lindig":
        edges = []
        for batch, parents in lindig.batches(context, min_support):
            found.add(batch)
            edges.append(parents)
        return covers.build(context, found.take(), request.workers, Family.concatenated(edges))
    if request.algorithm == "cbo":
        tree, batches = cbo.for_listing(context, min_support)
        Threads(tree, request.workers).run(partial(batches, tree), found.add)
    else:
        for batch in request.batches():
            found.add(batch)
    logging.getLogger(__name__).info("Finding the covers of %s concepts", f"{found.tally.total:,}")
    return covers.build(context, found.take(), request.workers)


def neighbours(
    context: ContextSource, attributes: Iterable[str], min_support: int = 0
) -> Neighbourhood:
    """Return the concept of the objects with all `attributes`, and its covers in the lattice.

    The rest of the lattice is not computed. `min_support` applies to the lower covers.
    """
    request = LatticeRequest.checked(context, "lindig", min_support)
    context = request.context
    extents, naming = ExtentFinder(context), Naming(context)
    (concept,), upper, lower = (
        [pair for piece in extents.pieces(batch) for pair in naming.pairs(Piece(*piece))]
        for batch in around(context, positions(context, attributes), request.min_support)
    )
    return Neighbourhood(concept, upper, lower)


class _LimitedBatches:
    """Collects batches from any number of threads, and raises once they grow too large."""

    def __init__(self, limit: int) -> None:
        self.tally = Tally()
        self._limit, self._entries = limit, 0
        self._batches: list[ConceptBatch] = []

    def add(self, batch: ConceptBatch) -> None:
        self._batches.append(batch)
        self.count(len(batch.supports), len(batch.intents.items))

    def count(self, concepts: int, entries: int) -> None:
        self.tally.add(concepts)
        self._entries += entries
        if self.tally.total > self._limit:
            excess = f"more than {self._limit:,} concepts"
        elif self._entries > (most := _MEAN_INTENT * max(self._limit, MAX_CONCEPTS)):
            excess = f"more than {most:,} attributes in its intents"
        else:
            return
        raise TooLargeError(
            f"the lattice has {excess}",
            "set min_support (--min-support), stream it with concepts, or raise max_concepts "
            "(--max-concepts)",
        )

    def take(self) -> ConceptBatch:
        """Join the batches and forget them, so that they are freed before the covers are found."""
        batches, self._batches = self._batches, []
        return joined(batches)
