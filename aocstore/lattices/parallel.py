"""Run CbO's independent subtrees on threads, on any executor, or on a Dask cluster."""

import logging
import pickle
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    CancelledError,
    Executor,
    Future,
    ThreadPoolExecutor,
    as_completed,
    wait,
)
from contextlib import contextmanager
from threading import Event
from typing import Any
from uuid import uuid4

from aocstore.errors import AocStoreError, InputError, MissingExtraError
from aocstore.kernels.threads import THREAD_EFFORT
from aocstore.lattices import cbo
from aocstore.support.validation import quoted

_TASKS_PER_WORKER = 16  # With many tasks each, the workers end at about the same time.
_LONG_SEARCH = 2**28  # steps
_MOST_THREADS = 256
_CONNECT_SECONDS = 10


class Threads:
    """The tasks of a search, to be run in this process.

    Work that takes `weight` times as long as the search alone repays more threads and tasks.
    """

    def __init__(
        self,
        tree: cbo.SearchTree,
        workers: int,
        executor: ThreadPoolExecutor | None = None,
        weight: int = 1,
    ) -> None:
        effort = weight * cbo.likely_effort(tree)
        self._executor = executor
        self._count = min(workers, _MOST_THREADS, max(1, effort // THREAD_EFFORT))
        if effort > _LONG_SEARCH:
            each = _TASKS_PER_WORKER  # Even on one thread, these give a measure of progress.
        else:  # Each task costs 0.1 ms under the GIL, so a short search gets fewer of them.
            each = weight * _TASKS_PER_WORKER // 4 if executor or self._count > 1 else 1
        self.tasks = cbo.split(tree, each * (workers if executor else self._count))

    def run[T](self, slices: Callable[[cbo.Task], Iterable[T]], use: Callable[[T], object]) -> None:
        """Call `use` on all that `slices` yields for each task. If one fails, all stop soon."""
        stopped = Event()

        def run(task: cbo.Task) -> None:
            for part in slices(task):
                use(part)
                if stopped.is_set():
                    return

        if self._executor is None and self._count == 1:
            for task in self.tasks:
                run(task)
            return
        pool = self._executor or ThreadPoolExecutor(self._count, thread_name_prefix="aocstore")
        futures: list[Future[None]] = []
        try:
            futures.extend(pool.submit(run, task) for task in self.tasks)
            for future in as_completed(futures):
                future.result()
        finally:
            stopped.set()
            wait([future for future in futures if not future.cancel()])
            if self._executor is None:
                pool.shutdown()


class Elsewhere:
    """The tasks of a search, to be run in other processes. A Dask client will do as executor."""

    def __init__(self, tree: cbo.SearchTree, workers: int, executor: Any) -> None:
        self._client: Any = None
        # A caller with a client has already imported Dask, so this test need not import it.
        if isinstance(executor, getattr(sys.modules.get("distributed"), "Client", ())):
            self._client = executor
            workers = max(workers, sum(self._client.nthreads().values()))
            executor = self._client.get_executor(pure=False)
        if not isinstance(executor, Executor):
            raise InputError(f"expected a concurrent.futures executor, not {quoted(executor)}")
        self._executor = executor
        self.tasks = cbo.split(tree, _TASKS_PER_WORKER * workers)

    def results[T](self, calls: Iterable[Callable[[bytes], T]], common: object) -> Iterator[T]:
        """Give each call the pickle of `common`, and yield each result once, as it comes."""
        shared = pickle.dumps(common)
        if self._client:
            # As the result of a task, it is sent to each worker once and survives their loss.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                shared = self._client.submit(bytes, shared, key=f"aocstore-context-{uuid4().hex}")
        futures: set[Future[T]] = set()
        try:
            futures.update(self._executor.submit(call, shared) for call in calls)
            for future in as_completed(futures):
                futures.remove(future)  # Its result may be large.
                yield future.result()
        finally:
            for future in futures:
                future.cancel()


def count_subtree(task: cbo.Task, pickled_tree: bytes) -> int:
    return sum(cbo.count(pickle.loads(pickled_tree), task))


@contextmanager
def dask_client(address: str) -> Iterator[Any]:
    """Connect to a Dask scheduler, and report what goes wrong there in one line."""
    try:
        import distributed
    except ImportError:
        raise MissingExtraError("a Dask scheduler", "dask") from None
    dask: Any = distributed
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # It logs whole tracebacks.
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {quoted(address)}: {error}") from None
    try:
        with client:
            yield client
    except (dask.KilledWorker, CancelledError, ImportError) as error:
        raise AocStoreError(f"the cluster could not finish: {quoted(error)}") from error
