"""The one timing loop: the best of several runs is the steadiest figure on a shared machine."""

import multiprocessing
import signal
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from time import perf_counter
from typing import NamedTuple

Call = tuple[str, Callable[[], object]]

_MOST_REPEATS = 200
_LEAST_RACE = 0.02  # seconds; a new process needs some time for its page faults


class Timed[Result](NamedTuple):
    seconds: float
    result: Result


class Measured(NamedTuple):
    seconds: float
    fingerprint: object
    """Of the result. Without one, the run was cut short and `seconds` is a lower bound."""

    @property
    def is_bound(self) -> bool:
        return self.fingerprint is None


def best_of[Result](
    run: Callable[[], Result],
    budget: float,
    release: Callable[[Result], object] = lambda result: None,
    *,
    least: int = 3,
    clock: Callable[[], float] = perf_counter,
) -> Timed[Result]:
    """Repeat `run` for about `budget` seconds, and return its best time and its last result.

    It runs `least` times unless that takes ten budgets, and so once if the budget is 0. Earlier
    results go to `release`, outside the timed part.
    """
    times: list[float] = []
    while True:
        start = clock()
        result = run()
        times.append(clock() - start)
        allowed = budget if len(times) >= least else 10 * budget
        if sum(times) >= allowed or len(times) == _MOST_REPEATS:
            return Timed(min(times), result)
        release(result)
        del result


def warm_best_of[Result](run: Callable[[], Result], budget: float) -> Timed[Result]:
    """Time `run` after one call that loads the kernels that it needs."""
    run()
    return best_of(run, budget)


def each_once(calls: Iterable[Call]) -> dict[str, list[float]]:
    """Return the seconds of each call, by kind."""
    times = defaultdict(list)
    for kind, call in calls:
        times[kind].append(best_of(call, 0).seconds)
    return times


def best_within[Result](
    run: Callable[[], Result],
    fingerprint: Callable[[Result], object],
    budget: float,
    limit: float,
    release: Callable[[Result], object] = lambda result: None,
) -> Measured:
    """Time `run` in a forked child, which ends when one repeat passes `limit` seconds."""
    forking = multiprocessing.get_context("fork")
    receiver, sender = forking.Pipe(duplex=False)

    def restart(result: Result) -> None:
        release(result)
        signal.setitimer(signal.ITIMER_REAL, limit)

    def measure() -> None:
        for number in (signal.SIGALRM, signal.SIGINT):
            signal.signal(number, signal.SIG_DFL)  # ends the process, even within native code
        signal.setitimer(signal.ITIMER_REAL, limit)
        first = best_of(run, 0)
        signal.setitimer(signal.ITIMER_REAL, 0)
        found = fingerprint(first.result)
        sender.send(Measured(first.seconds, found))  # A slow repeat must not cost this result.
        if first.seconds < 10 * budget:
            restart(first.result)
            sender.send(Measured(best_of(run, budget, restart, least=2).seconds, found))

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
    return quickest(results or [Measured(limit, None)])


def quickest(runs: Iterable[Measured]) -> Measured:
    return min(runs, key=lambda run: run.seconds)


def race_limit(best: float) -> float:
    """Return a limit past which a run is surely no match for the `best` time."""
    return max(3 * best, _LEAST_RACE)
