"""Timing in a child process, which ends when one run passes a limit. Needs `fork`."""

import multiprocessing
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from scripts.benchmarks.timing import Result, best_of

_LEAST_RACE = 0.02  # seconds; a new process needs some time for its page faults


class Measured(NamedTuple):
    seconds: float
    fingerprint: bytes | None
    """Of the result. Without one, the run was cut short and `seconds` is a lower bound."""

    @property
    def is_bound(self) -> bool:
        return self.fingerprint is None


def race_limit(best: float) -> float:
    """Return a limit past which a run is surely no match for the `best` time."""
    return max(3 * best, _LEAST_RACE)


def best_within(
    run: Callable[[], Result],
    fingerprint: Callable[[Result], bytes],
    budget: float,
    limit: float,
    release: Callable[[Result], object] = lambda result: None,
) -> Measured:
    """Time `run` as `best_of` does, giving each repeat at most `limit` seconds."""
    forking = multiprocessing.get_context("fork")
    receiver, sender = forking.Pipe(duplex=False)

    def restart(result: Result) -> None:
        release(result)
        signal.setitimer(signal.ITIMER_REAL, limit)

    def measure() -> None:
        for number in (signal.SIGALRM, signal.SIGINT):
            signal.signal(number, signal.SIG_DFL)  # ends the process, even within native code
        signal.setitimer(signal.ITIMER_REAL, limit)
        # One slow repeat must not cost the result of those before it.
        for seconds in (0, budget):
            timed = best_of(run, seconds, restart)
            signal.setitimer(signal.ITIMER_REAL, 0)
            sender.send(Measured(timed.seconds, fingerprint(timed.result)))
            if timed.seconds > 10 * budget:
                return
            restart(timed.result)

    child = forking.Process(target=measure, daemon=True)
    results: list[Measured] = []
    with receiver, suppress(EOFError):
        with sender:
            child.start()
        while True:
            results.append(receiver.recv())
    child.join()
    if child.exitcode not in (0, -signal.SIGALRM):
        raise ChildProcessError(f"the timed process ended with status {child.exitcode}")
    return min(results, default=Measured(limit, None))
