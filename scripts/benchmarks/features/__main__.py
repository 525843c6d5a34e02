"""Time each feature beside the plain work that it must do, in CPU time, best of some repeats."""

import gc
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import aocstore
from aocstore import Context
from scripts.benchmarks import options
from scripts.benchmarks.features.plain import Work
from scripts.benchmarks.features.subject import Subject, communities
from scripts.benchmarks.features.table import FEATURES
from scripts.benchmarks.inputs import uniform
from scripts.benchmarks.timing import cpu_time

_GAP = 3
_NOTICEABLE = 0.005  # seconds
_MOST_REPEATS = 5


@click.command(help=f"{__doc__} FILE is the real input, and the large one is ten times its size.")
@click.argument("file", type=options.FILE)
@click.option("--only", multiple=True, default=["*"], help="A shell pattern, such as 'read *'.")
@click.option(
    "--input",
    "sizes",
    type=click.Choice(["tiny", "real", "large"]),
    multiple=True,
    default=["tiny", "real"],
    show_default=True,
    help="All features on the large one take about ten times as long as on the real one.",
)
@options.budget(0.2)
@options.folder
def main(file: Path, only: list[str], sizes: list[str], budget: float, folder: str) -> None:
    names = [name for name in FEATURES if any(fnmatchcase(name, pattern) for pattern in only)]
    if not names:
        raise click.UsageError(f"no feature matches; choose from {', '.join(FEATURES)}")
    real = aocstore.read(file)
    inputs: dict[str, Callable[[], Context]] = {
        "tiny": partial(uniform, 12, 8, 0.4),
        "real": lambda: real,
        "large": partial(communities, real, 10),
    }
    aocstore.aoc_poset(real)  # loads the kernels
    for size in sizes:
        with TemporaryDirectory(dir=folder) as scratch:
            subject = Subject(inputs[size](), Path(scratch))
            click.echo(f"{size}: {subject.context}")
            _report(subject, names, budget)


def _report(subject: Subject, names: list[str], budget: float) -> None:
    seconds = cache(partial(_best, subject, budget))
    click.echo(f"{'feature':<24}{'ms':>10}{'plain ms':>10}{'ratio':>7}   plain work")
    for name in names:
        feature = FEATURES[name]
        ours, plain = seconds(feature.ours), sum(map(seconds, feature.plain))
        mark = "!" if ours > max(_GAP * plain, _NOTICEABLE) else " "
        works = " + ".join(work.__name__ for work in feature.plain)
        click.echo(
            f"{name:<24}{1e3 * ours:10.2f}{1e3 * plain:10.2f}{ours / plain:7.1f} {mark} {works}"
        )


def _best(subject: Subject, budget: float, work: Work) -> float:
    """Prepare anew for each repeat, so that none gains from the one before."""
    times: list[float] = []
    while not times or (sum(times) < budget and len(times) < _MOST_REPEATS):
        with subject.repeat:
            run = work(subject)
            gc.collect()
            gc.freeze()  # or collections would walk the prepared inputs
            start = cpu_time()
            result = run()
            times.append(cpu_time() - start)
            del result
    return min(times)


if __name__ == "__main__":
    main()
