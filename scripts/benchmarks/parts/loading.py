"""The way from a file to a stored, verified order, against the load floor."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import click

import aocstore
from aocstore import Context
from scripts.benchmarks import timing
from scripts.benchmarks.floors import AOCSTORE, bare_insert, bare_read, peak_bytes
from scripts.benchmarks.inputs import large
from scripts.benchmarks.parts.edits import time_edits
from scripts.benchmarks.settings import Settings
from scripts.benchmarks.targets import at_most, require, row
from scripts.benchmarks.timing import Timed, best_of, warm_best_of

_FORMATS = {"JSON Lines": "jsonl", "pairs": "pairs.csv", "FIMI": "dat", "Parquet": "parquet"}
# This runs in either version's folder, and so takes the timing loop by its path.
_READ_AND_LOAD = """
import aocstore, pathlib, runpy, sys
timing, file, path, budget = sys.argv[1:]
assert pathlib.Path(aocstore.__file__).resolve().parents[1] == pathlib.Path.cwd()
def load():
    with aocstore.open(path) as store:
        store.load(aocstore.read(file))
    pathlib.Path(path).unlink()
print(runpy.run_path(timing)["warm_best_of"](load, float(budget)).seconds)
"""


def million(settings: Settings) -> Iterator[str]:
    context, budget = large(settings.size(1_000_000)), settings.budget(2)
    bare, ratios = {}, {}
    for name, suffix in _FORMATS.items():
        file = _written(context, settings.scratch / f"zipf.{suffix}")
        bare[name] = _shown(f"pyarrow on {name}", partial(bare_read, file), budget)
        ratios[name] = _shown(f"read {name}", partial(aocstore.read, file), budget) / bare[name]
        same = aocstore.read(file).incidence_count == context.incidence_count
        require(same, f"the {name} file was read with other crosses")
    what = "`read` of a million objects in four formats, against pyarrow's part of the load floor"
    yield row(what, at_most(1.5, ratios))

    path = settings.scratch / "store.db"
    floor = bare["JSON Lines"] + _shown("bare SQLite", partial(bare_insert, context, path), budget)
    importing = _import(path, settings.scratch / "zipf.jsonl", budget).seconds
    yield row("`aocstore import` of them, against the load floor", at_most(2.5, importing / floor))
    checking = _command(budget, "verify", path).seconds
    yield row("`aocstore verify`, against the load floor", at_most(2.5, checking / floor))
    with aocstore.open(path) as store:
        seconds = _shown("store.poset()", store.poset, budget)
    yield row("`store.poset()`, against the load floor", at_most(0.5, seconds / floor))
    size = path.stat().st_size / context.incidence_count
    yield row("the store's file, for each incidence", at_most(30, size, unit=" bytes"))


def against_release(settings: Settings) -> Iterator[str]:
    ratios, path = {}, settings.scratch / "store.db"
    for name in ("debian-depends", "retail"):
        words = timing.__file__, settings.file(name), path, settings.budget(0.5)
        program = [sys.executable, "-c", _READ_AND_LOAD, *map(str, words)]
        folders = Path(aocstore.__file__).parents[1], settings.path("released")
        ours, theirs = (float(subprocess.check_output(program, cwd=one)) for one in folders)
        click.echo(f"  {name}: {ours:.2f} s against {theirs:.2f} s")
        ratios[name] = ours / theirs
    yield row("`read` and `load` of real files, against the previous release", at_most(0.5, ratios))


def ten_million(settings: Settings) -> Iterator[str]:
    runs = []
    for height, budget in (1_000_000, settings.budget(1)), (10_000_000, 0):
        context, path = large(settings.size(height)), settings.scratch / f"{height}.db"
        click.echo(f"  {context}")
        importing = _import(path, _written(context, path.with_suffix(".jsonl")), budget)
        with aocstore.open(path) as store:
            medians, tails = time_edits(store, context, settings.size(500))
        del context
        runs.append({"import": importing, "verify": _command(budget, "verify", path)})
    small, big = runs
    peaks = {name: run.result / 1e9 for name, run in big.items()}
    yield row("ten million objects: peak memory", at_most(10, peaks, unit=" GB"))
    growth = (at_most(13, big[name].seconds / small[name].seconds, name) for name in big)
    yield row("their time, against that for one million", *growth)
    checks = at_most(3, medians, "median"), at_most(30, tails, "99th percentile")
    yield row("a durable add or remove among them, against the commit floor", *checks)


def _written(context: Context, path: Path) -> Path:
    if path.suffix == ".dat":  # FIMI has no names for the objects.
        numbers = list(map(str, range(len(context.objects))))
        context = Context._from_rows(numbers, context.attributes, context._rows)
    aocstore.write(context, path)
    return path


def _shown(what: str, run: Callable[[], object], budget: float) -> float:
    seconds = warm_best_of(run, budget).seconds
    click.echo(f"  {what}: {seconds:.2f} s")
    return seconds


def _import(path: Path, file: Path, budget: float) -> Timed[int]:
    return _command(budget, "import", path, file, release=lambda _: path.unlink())


def _command(
    budget: float, *words: object, release: Callable[[int], object] = lambda _: None
) -> Timed[int]:
    """Return the seconds and the peak memory of a command."""
    timed = best_of(partial(peak_bytes, *AOCSTORE, *words), budget, release)
    click.echo(f"  aocstore {words[0]}: {timed.seconds:.2f} s, {timed.result / 1e9:.2f} GB")
    return timed
