"""The study's experiments. Each gives a panel: some series of numbers along one axis."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from scripts.benchmarks.inputs import uniform
from scripts.study import routes
from scripts.study.runs import ALGORITHMS, REPRESENTATIONS, Trial

Table = tuple[int, int, float]
"""Objects, attributes and density."""

TIME, MEMORY = "CPU time, ms", "peak memory, MB"

# The most crosses in a row, for each shape on which Hermes's routes race.
_RACES = {
    (1_000, 1_000): 64,
    (5_000, 5_000): 256,
    (20_000, 20_000): 512,
    (5_000, 200): 64,
    (30_000, 1_000): 64,
    (100_000, 200): 32,
}


class Panel(NamedTuple):
    title: str
    axis: str
    unit: str
    positions: Sequence[float]
    series: dict[str, list[float]]
    races: Sequence[routes.Race] = ()


@cache
def _trial(table: Table) -> Trial:
    return Trial(uniform(*table))


def _compare(
    algorithm: str, title: str, axis: str, tables: dict[float, Table], unit: str = TIME
) -> Panel:
    series: dict[str, list[float]] = {name: [] for name in REPRESENTATIONS}
    for table in tables.values():
        for name, values in series.items():
            cost = _trial(table).measure(algorithm, name)
            values.append(cost.seconds * 1e3 if unit == TIME else cost.peak_bytes / 1e6)
    return Panel(f"{ALGORITHMS[algorithm]}, {title}", axis, unit, list(tables), series)


def _by_density(algorithm: str, height: int, width: int, percentages: Sequence[float]) -> Panel:
    tables = {percent: (height, width, percent / 100) for percent in percentages}
    return _compare(algorithm, f"{height:,} x {width}", "density, %", tables)


def _times() -> Iterator[Panel]:
    """The paper's figures 2 to 5, then larger and sparser tables."""
    tables: dict[float, Table] = {n: (n, 50, 0.15) for n in (100, 250, 500, 1000, 2000)}
    for algorithm in ALGORITHMS:
        yield _compare(algorithm, "50 attributes, 15%", "objects", tables)
    yield _by_density("cbo", 100, 100, (1, 2, 5, 10, 20, 30))
    yield _by_density("cbo", 500, 100, (1, 2, 5, 10, 20))
    tables = {n: (100, n, 0.15) for n in (25, 50, 100, 200)}
    yield _compare("nextclosure", "100 objects, 15%", "attributes", tables)
    yield _by_density("cbo", 5_000, 100, (0.2, 0.5, 1, 2, 5))
    yield _by_density("lindig", 5_000, 100, (0.2, 0.5, 1, 2, 5))
    yield _by_density("cbo", 20_000, 200, (0.05, 0.1, 0.2, 0.5, 1))


def _memory() -> Iterator[Panel]:
    """The paper's figure 6, which has only Lindig."""
    shapes = [(height, 100, 0.1) for height in (100, 250, 500, 1000)]
    tables: dict[float, Table] = {len(_trial(table).digests): table for table in shapes}
    for algorithm in ALGORITHMS:
        yield _compare(algorithm, "100 attributes, 10%", "concepts", tables, MEMORY)


def _routes() -> Iterator[Panel]:
    for (height, width), most in _RACES.items():
        sizes = [2**power for power in range(most.bit_length())]
        races = [routes.race(routes.scattered(height, width, size)) for size in sizes]
        series = {name: [race.seconds[name] * 1e3 for race in races] for name in races[0].seconds}
        yield Panel(f"Hermes, {height:,} x {width:,}", "crosses a row", TIME, sizes, series, races)


EXPERIMENTS: dict[str, Callable[[], Iterator[Panel]]] = {
    "times": _times,
    "memory": _memory,
    "routes": _routes,
}
