"""Best-of-N timing, which is the steadiest figure on a shared machine."""

import resource
from collections.abc import Callable
from time import perf_counter, process_time
from typing import Generic, NamedTuple, TypeVar

Result = TypeVar("Result")

_MOST_REPEATS = 200


class Timed(NamedTuple, Generic[Result]):
    seconds: float
    result: Result


def cpu_time() -> float:
    """Count this process and its children that have ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return process_time() + children.ru_utime + children.ru_stime


def best_of(
    run: Callable[[], Result],
    budget: float,
    release: Callable[[Result], object] = lambda result: None,
) -> Timed[Result]:
    """Repeat `run` for about `budget` seconds, and return its best time and its last result.

    It runs at least three times unless that takes ten budgets. Earlier results go to `release`,
    outside the timed part.
    """
    times: list[float] = []
    while True:
        start = perf_counter()
        result = run()
        times.append(perf_counter() - start)
        if (
            sum(times) >= (budget if len(times) >= 3 else 10 * budget)
            or len(times) == _MOST_REPEATS
        ):
            return Timed(min(times), result)
        release(result)
        del result
