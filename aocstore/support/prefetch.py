"""Let two cores share a job that has one stage in Python and one that frees the GIL."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial


@contextmanager
def threads_of_generator(count: int) -> Iterator[ThreadPoolExecutor]:
    """Give a pool whose threads are not waited for at the end.

    The garbage collector may close an abandoned generator while a lock of `threading` is held, and
    waiting for a thread would then never end.
    """
    workers = ThreadPoolExecutor(count, thread_name_prefix="aocstore")
    try:
        yield workers
    finally:
        workers.shutdown(wait=False, cancel_futures=True)


def map_ahead[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], threads: int = 1
) -> Iterator[Result]:
    """Like `map`, with `function` on other threads, each of them one item ahead of the caller.

    The caller's thread takes the items, so they may come from a database connection.
    """
    with threads_of_generator(threads) as workers:
        pending = deque[Callable[[], Result]]()
        for item in items:
            pending.append(_started(workers, partial(function, item)))
            if len(pending) > threads:
                yield pending.popleft()()
        while pending:
            yield pending.popleft()()


@contextmanager
def in_background[Result](job: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Start a job on another thread, and give a call that waits for its result."""
    with ThreadPoolExecutor(1, thread_name_prefix="aocstore") as worker:
        yield _started(worker, job)


def _started[Result](worker: ThreadPoolExecutor, job: Callable[[], Result]) -> Callable[[], Result]:
    try:
        return worker.submit(job).result
    except RuntimeError:  # Python is exiting, or can start no more threads.
        return job
