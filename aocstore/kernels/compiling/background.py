"""Numba's work on a thread of its own, so that Ctrl-C neither waits for it nor tears it apart.

Python cannot raise `KeyboardInterrupt` while LLVM runs, and one that it raises in the middle of
Numba's bookkeeping can be swallowed or leave a lock held. The caller therefore only waits.
"""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar

from aocstore.support.gc_pause import no_collections

_THREAD_NAME = "aocstore-compiler"

_turn = threading.RLock()
_is_unwanted: ContextVar[Callable[[], bool]] = ContextVar("is_unwanted", default=lambda: False)

if hasattr(os, "register_at_fork"):
    # A child forked in the middle of a job would find Numba's locks held for ever.
    os.register_at_fork(
        before=_turn.acquire, after_in_parent=_turn.release, after_in_child=_turn.release
    )


class _Abandoned(BaseException):
    """Ends a job that nobody waits for. Numba would catch an ordinary exception and go on."""


def run[Result](job: Callable[[], Result]) -> Result:
    """Return what `job` returns. Jobs run one at a time, and end early if the caller gives up."""
    outcome: Future[Result] = Future()
    has_left, is_unwanted = False, _is_unwanted.get()

    def work() -> None:
        _is_unwanted.set(lambda: has_left or is_unwanted())
        try:
            with _turn, no_collections():
                stop_if_abandoned()
                outcome.set_result(job())
        except BaseException as error:
            outcome.set_exception(error)

    # The exit of Python waits for this thread, as LLVM can crash if it is unloaded while it runs.
    worker = threading.Thread(target=work, name=_THREAD_NAME, daemon=False)
    try:
        try:
            worker.start()
        except RuntimeError:  # Python is exiting, or can start no more threads.
            with _turn:
                return job()
        result = wait_for(outcome)
    finally:
        has_left = True
    worker.join()
    return result


def assist(work: Callable[[], None], is_unwanted: Callable[[], bool]) -> None:
    """Run `work` on behalf of another thread, and stop compiling once that thread has given up."""
    token = _is_unwanted.set(is_unwanted)
    try:
        with suppress(_Abandoned):
            work()
    finally:
        _is_unwanted.reset(token)


def stop_if_abandoned() -> None:
    """End the job on this thread if nobody waits for it. Call it only where that is safe."""
    if _is_unwanted.get()():
        raise _Abandoned


def wait_for[Result](future: Future[Result]) -> Result:
    """Return a future's result. It waits in short spells, as on Windows Ctrl-C ends no wait."""
    while not future.done():
        with suppress(TimeoutError):
            future.exception(timeout=0.05)
    return future.result()


def is_busy() -> bool:
    """Tell whether a job is under way, which the exit of Python would wait for."""
    return any(thread.name == _THREAD_NAME for thread in threading.enumerate())
