"""`classes scan` against a parse, and `classes check` and `apply` against a scan."""

import ast
import shutil
import subprocess
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

import click

import aocstore
from aocstore import classes
from aocstore.classes.languages.java.reading import declarations
from aocstore.classes.languages.java.syntax import tree_of
from aocstore.classes.storage.scans import read_sources
from scripts.benchmarks.floors import AOCSTORE, command
from scripts.benchmarks.settings import Settings
from scripts.benchmarks.targets import at_most, require, row
from scripts.benchmarks.timing import best_of

_BUDGET = 1  # seconds for each figure


def python(settings: Settings) -> Iterator[str]:
    source, budget = settings.path("python"), settings.budget(_BUDGET)
    package = shutil.copytree(source, settings.scratch / source.name)
    with warnings.catch_warnings(action="ignore"):
        parsing, scans = _parse_and_scan(package, "*.py", ast.parse, settings)
    ratios = {way: seconds / parsing for way, seconds in scans.items()}
    yield row("`classes scan` of Python, against `ast.parse`", at_most(3, ratios))

    (settings.scratch / "pyproject.toml").write_text(f"[tool.aocstore]\npaths = ['{source.name}']")
    edited = max(package.rglob("*.py"), key=lambda file: file.read_bytes().count(b"\nclass "))
    numbers = count()

    def edit_and_check(path: Path) -> None:
        with edited.open("a") as stream:
            stream.write(f"\nclass Added{next(numbers)}:\n    def f(self): return 1\n")
        check = [*AOCSTORE, "classes", "check", str(path)]
        status = subprocess.run(check, stdout=subprocess.DEVNULL).returncode
        require(status in (0, 3), f"classes check ended with status {status}")

    edit_and_check(package)  # This fills its cache.
    ratios = {
        name: best_of(partial(edit_and_check, path), budget).seconds / scans["command"]
        for name, path in [("that file", edited), ("all files", package)]
    }
    yield row("`classes check` after one edit, against a first scan", at_most(0.3, ratios))

    seconds = _apply_all(shutil.copytree(source, settings.scratch / "moved" / source.name))
    what = "`classes apply --all-safe`, against a first scan"
    yield row(what, at_most(10, seconds / scans["call"]))


def java(settings: Settings) -> Iterator[str]:
    for folder in settings.all("java"):
        parsing, scans = _parse_and_scan(folder, "*.java", tree_of, settings)
        ratios = {way: seconds / parsing for way, seconds in scans.items()}
        what = f"`classes scan` of Java ({folder.name}), against tree-sitter's parse"
        yield row(what, at_most(3, ratios))


def _parse_and_scan(
    folder: Path, pattern: str, parse: Callable[[bytes], object], settings: Settings
) -> tuple[float, dict[str, float]]:
    """Time a bare parse of the files, and a first scan as a call and as a command."""
    files, path = list(folder.rglob(pattern)), settings.scratch / "store.db"

    def parse_all() -> None:
        for file in files:
            parse(file.read_bytes())

    def call() -> None:
        declarations.uses.cache_clear()  # An earlier run must not help this one.
        declarations.header.cache_clear()
        with aocstore.open(path) as store:
            classes.scan(store, folder)

    budget = settings.budget(_BUDGET)
    parsing, scans = best_of(parse_all, budget).seconds, {}
    for way, scan in ("call", call), ("command", partial(command, "classes", "scan", path, folder)):
        scans[way] = best_of(scan, budget, lambda _: path.unlink()).seconds
        path.unlink()
        click.echo(f"  {len(files):,} files: parse {parsing:.2f} s, {way} {scans[way]:.2f} s")
    return parsing, scans


def _apply_all(package: Path) -> float:
    """Time all safe moves, and compare the store with a fresh scan."""
    with aocstore.open(package.parent / "a.db") as store:
        classes.scan(store, package)
        seconds, outcome = best_of(partial(classes.apply, store, all_safe=True), 0)
        click.echo(f"  {len(outcome.applied)} moves: {seconds:.2f} s")
        with aocstore.open(package.parent / "b.db") as fresh:
            classes.scan(fresh, package)
            same = store.read_tables(read_sources) == fresh.read_tables(read_sources)
            require(same and store.context() == fresh.context(), "a fresh scan gives another store")
    return seconds
