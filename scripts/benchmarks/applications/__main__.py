"""Time the service, the directory and the class analysis beside their plain work, in CPU time.

A command's plain work includes Python with the bare imports, and a request's includes an empty
route and `json.dumps` of the answer.
"""

from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import wraps
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

import aocstore
from aocstore.directory import read_components
from scripts.benchmarks import options
from scripts.benchmarks.applications import components, packages, routes
from scripts.benchmarks.applications.bench import Bench, Job
from scripts.benchmarks.features.subject import communities

_SAMPLES = Path(__file__).parents[3] / "docs" / "samples"
_SIZES, _WAYS = ["tiny", "real", "large"], ["call", "command", "http"]


@click.group(help=__doc__)
def main() -> None:
    pass


def _benchmark(jobs: Callable[[Bench, Path, str], Iterator[Job]]) -> click.Command:
    @main.command()
    @click.argument("real", type=click.Path(exists=True, path_type=Path))
    @click.option("--input", "sizes", type=click.Choice(_SIZES), multiple=True, default=_SIZES[:2])
    @click.option("--way", "ways", type=click.Choice(_WAYS), multiple=True, default=_WAYS)
    @click.option("--only", multiple=True, default=["*"], help="A shell pattern, such as 'find*'.")
    @click.option("--keep", is_flag=True, help="Leave the inputs in --folder for the next run.")
    @options.budget(0.1)
    @options.folder
    @wraps(jobs)
    def command(real: Path, sizes: list[str], budget: float, folder: str, **chosen: Any) -> None:
        for size in sizes:
            click.echo(f"{f'{size} ({real.name})':<42}{'ms':>11}{'plain ms':>11}{'ratio':>7}")
            with TemporaryDirectory(dir=folder) as scratch:
                place = Path(folder if chosen["keep"] else scratch, f"{real.name}-{size}")
                place.mkdir(exist_ok=True)
                with Bench(place / "store.db", budget) as bench:
                    for job in jobs(bench, real, size):
                        if any(fnmatchcase(job.name, pattern) for pattern in chosen["only"]):
                            bench.report(job, chosen["ways"])

    return command


@_benchmark
def service(bench: Bench, real: Path, size: str) -> Iterator[Job]:
    """The routes on a plain store. REAL is a context file."""
    context = aocstore.read(_SAMPLES / "zoo.jsonl" if size == "tiny" else real)
    return routes.jobs(bench, communities(context, 10) if size == "large" else context)


@_benchmark
def directory(bench: Bench, real: Path, size: str) -> Iterator[Job]:
    """The directory. REAL is a list of components."""
    given = read_components(_SAMPLES / "mail.jsonl" if size == "tiny" else real)
    large = size == "large"
    return components.jobs(bench, components.ecosystem(10 * len(given)) if large else given)


@_benchmark
def classes(bench: Bench, real: Path, size: str) -> Iterator[Job]:
    """The class analysis. REAL is a package, and the large input comes from this environment."""
    folder, length = bench.path.with_name("code"), sum(f.stat().st_size for f in real.rglob("*.py"))
    if not folder.exists():
        chosen = {"tiny": [_SAMPLES / "shop"], "real": [real.resolve()]}
        for package in chosen.get(size) or packages.installed(10 * length):
            packages.copy_sources(package, folder)
    return packages.jobs(bench, folder)


if __name__ == "__main__":
    main()
