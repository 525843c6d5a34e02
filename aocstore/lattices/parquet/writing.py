"""Sharing the tasks of a search among writers, on threads or in other processes."""

import logging
import pickle
import socket
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing
from functools import partial
from importlib.metadata import version
from pathlib import Path
from threading import Lock
from time import monotonic
from typing import NamedTuple

from aocstore.context import Context
from aocstore.errors import AocStoreError, InputError
from aocstore.lattices import cbo
from aocstore.lattices.batch import ConceptBatch
from aocstore.lattices.intersections import ExtentFinder
from aocstore.lattices.parallel import Elsewhere, Threads
from aocstore.lattices.parquet.parts import PART, Columns, PartWriter, Rows, rows_in
from aocstore.lattices.request import LatticeRequest
from aocstore.support.atomic_folder import drafting_folder
from aocstore.support.progress import report

_REPORT_INTERVAL = 0.2  # seconds


class _Step(NamedTuple):
    """What a task has done since its last step."""

    concepts: int
    unwritten: list[Rows] | None = None
    """None until the task ends. Then these are its rows, if they were too few for a file."""


class _Job:
    """What all the tasks in one process share."""

    def __init__(self, context: Context, extents: bool, folder: Path) -> None:
        self.folder, self.extents, self.columns = folder, extents, Columns(context, extents)
        self._finder = ExtentFinder(context) if extents else None

    def steps(self, number: int, batches: Iterable[ConceptBatch]) -> Generator[_Step]:
        with PartWriter(self.folder, number, self.columns) as part:
            for batch in batches:
                for rows in self._rows(batch):
                    part.add(rows)
                    yield _Step(len(rows.supports))
                yield _Step(0)  # The caller can stop the task even while it finds nothing.
            if not part.is_tiny:
                part.flush()
        yield _Step(0, part.waiting)

    def _rows(self, batch: ConceptBatch) -> Iterator[Rows]:
        if self._finder is None:
            yield Rows(batch.supports, (batch.intents,))
        else:
            for extents, intents in self._finder.pieces(batch):
                yield Rows(extents.sizes().astype("int32"), (intents, extents))


class _Collector:
    """Takes steps from any thread, reports progress, and writes the rows of all tiny tasks."""

    def __init__(self, part: PartWriter) -> None:
        self.concepts = self._done = 0
        self._tasks: int | None = None
        self._part, self._lock, self._due = part, Lock(), monotonic()

    def expect(self, tasks: int) -> None:
        self._tasks = tasks
        self.add(_Step(0))

    def add(self, step: _Step) -> None:
        for rows in step.unwritten or ():
            self._part.add(rows)
        with self._lock:
            self.concepts += step.concepts
            self._done += step.unwritten is not None
            if monotonic() >= self._due or self._done == self._tasks:
                self._due = monotonic() + _REPORT_INTERVAL
                done = self._done if self._tasks else self.concepts
                report(logging.getLogger(__name__), "Writing concepts", done, self._tasks)


def write(request: LatticeRequest, path: str, extents: bool, executor: Executor | None) -> int:
    """Write the folder, and return the number of concepts in it."""
    with drafting_folder(path, "concepts", f"*{PART}*") as folder:
        job = _Job(request.context, extents, folder)
        with PartWriter(folder, 0, job.columns) as shared_part:
            collector = _Collector(shared_part)
            _search(request, job, executor, collector)
            shared_part.flush()
            if not collector.concepts:  # Readers need a file to learn the columns from.
                shared_part.start_file()
        if (written := rows_in(folder)) != collector.concepts:
            raise AocStoreError(
                f"{path}: {collector.concepts:,} concepts were found, but the files have "
                f"{written:,}; check that all workers share the folder"
            )
        for unfinished in folder.glob(f".{PART}*"):  # A worker that died has left these.
            unfinished.unlink(missing_ok=True)
    return written


def _search(
    request: LatticeRequest, job: _Job, executor: Executor | None, collector: _Collector
) -> None:
    if request.algorithm != "cbo":
        with closing(job.steps(1, request.batches())) as steps:
            for step in steps:
                collector.add(step)
        return
    tree, batches = cbo.for_listing(request.context, request.min_support)
    if executor is None or isinstance(executor, ThreadPoolExecutor):
        threads = Threads(tree, request.workers, executor, weight=2)
        numbers = {task: number for number, task in enumerate(threads.tasks, 1)}
        collector.expect(len(numbers))
        threads.run(lambda task: job.steps(numbers[task], batches(tree, task)), collector.add)
        return
    processes = Elsewhere(tree, request.workers, executor)
    collector.expect(len(processes.tasks))
    calls = (
        partial(_run_task, version("aocstore"), job.folder, number, task)
        for number, task in enumerate(processes.tasks, 1)
    )
    context = request.context
    bare = Context._from_rows(
        context.objects, context.attributes, context._rows, context.attributes
    )
    for step in processes.results(calls, (bare, request.min_support, job.extents)):
        collector.add(step)


def _run_task(release: str, folder: Path, number: int, task: cbo.Task, pickled: bytes) -> _Step:
    """Run a whole task in another process, which builds the same search tree for itself."""
    if version("aocstore") != release:
        raise AocStoreError(
            f"the worker on {socket.gethostname()} has aocstore {version('aocstore')}; "
            f"install {release} there too"
        )
    if not folder.is_dir():
        raise InputError(
            f"the worker on {socket.gethostname()} cannot see {folder}; "
            "write to a file system that the client and all workers mount at the same path"
        )
    context, min_support, extents = pickle.loads(pickled)
    tree, batches = cbo.for_listing(context, min_support)
    concepts = 0
    for step in _Job(context, extents, folder).steps(number, batches(tree, task)):
        concepts += step.concepts
    return _Step(concepts, step.unwritten)
