"""Long work in slices: shared among threads, and short enough to let Ctrl-C through."""

import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from threading import Lock
from typing import NamedTuple

import numpy as np

from aocstore.kernels.compiling import background
from aocstore.sets.sparse import Family, Indices, Offsets, offsets
from aocstore.support.cpus import available_cpus

EFFORT = 2**24
"""How many steps, each of a few nanoseconds, a kernel takes before it returns to Python."""
THREAD_EFFORT = 2**20
"""How many steps make it worth waking one more thread."""

_MOST_THREADS = 8  # Each needs its own scratch arrays, and the serial passes soon dominate.
_SLICES_PER_THREAD = 8  # With several slices each, the threads end at about the same time.


def thread_count(effort: int) -> int:
    """Return how many threads should share a job of about `effort` steps."""
    wanted = effort // THREAD_EFFORT
    return 1 if wanted < 2 else min(wanted, available_cpus(), _MOST_THREADS)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_MOST_THREADS - 1, thread_name_prefix="aocstore")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # A child inherits no threads.


def run_sliced(step: Callable[[int, int, int], int], count: int, threads: int) -> None:
    """Cover `range(count)` with calls of `step(thread, first, last)`.

    A step handles at least one position and returns the first that it left undone. Calls that
    overlap in time have different `thread` numbers, below `threads`, so each may use its own
    scratch arrays. Slices start at multiples of 64, so no two threads write one word of a bit set.
    """
    if threads == 1:
        first = 0
        while first < count:
            first = step(0, first, count)
        return
    size = 64 * (count // (64 * threads * _SLICES_PER_THREAD) + 1)
    pending = deque(range(0, count, size))
    stopped = False

    def work(thread: int) -> None:
        nonlocal stopped
        try:
            while pending:
                try:
                    first = pending.popleft()
                except IndexError:  # Another thread took the last slice.
                    return
                last = min(first + size, count)
                while first < last and not stopped:
                    first = step(thread, first, last)
        except BaseException:
            stopped = True
            raise

    def assist(thread: int) -> None:
        # A `submit` that raises may still have queued this call, and then nobody waits for it.
        with enlisting:
            is_awaited = thread <= len(others)
        if is_awaited:
            background.assist(lambda: work(thread), is_unwanted=lambda: stopped)

    enlisting = Lock()
    others: list[Future[None]] = []
    try:
        # The pool refuses when the interpreter is exiting, or can start no more threads.
        with enlisting, suppress(RuntimeError):
            for thread in range(1, threads):
                others.append(_pool().submit(assist, thread))
        work(0)
        for other in others:
            if not other.cancel():
                background.wait_for(other)
    finally:
        stopped = True


class Chunk(NamedTuple):
    """The sets from `first` to before `last`, which one step of `collect` is asked to produce."""

    thread: int
    first: int
    last: int
    sizes: Offsets
    """Receives the size of each set, at the set's position among all sets."""
    out: Indices
    """Receives the items of the sets, one set after another."""


def collect(
    step: Callable[[Chunk], tuple[int, int]], count: int, threads: int, largest: int, expected: int
) -> Family:
    """Gather `count` sets of at most `largest` items each, and about `expected` in all.

    A step must stop once its output has no room for the largest set. It returns the first set that
    it left undone and the number of items written. The result does not depend on `threads`.
    """
    sizes = np.empty(count, np.int64)
    capacity = largest + min(expected // threads, EFFORT)
    spare = [np.empty(capacity, np.int32) for _ in range(threads)]
    pieces: dict[int, Indices] = {}

    def fill(thread: int, first: int, last: int) -> int:
        out = spare[thread] if len(spare[thread]) >= largest else np.empty(capacity, np.int32)
        reached, used = step(Chunk(thread, first, last, sizes, out))
        pieces[first], spare[thread] = out[:used], out[used:]
        return reached

    run_sliced(fill, count, threads)
    if len(pieces) == 1 and 2 * len(pieces[0]) >= capacity:
        return Family(offsets(sizes), pieces[0])
    ordered = [pieces[first] for first in sorted(pieces)] or [np.empty(0, np.int32)]
    return Family(offsets(sizes), np.concatenate(ordered))
