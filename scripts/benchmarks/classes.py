"""Times `classes scan` of a package against `ast.parse` of its files.

python -m scripts.benchmarks.classes FOLDER
"""

import argparse
import ast
import shutil
import subprocess
import sys
import warnings
from collections.abc import Callable
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import aocstore
from aocstore import classes
from scripts.benchmarks.timing import best_of

_BUDGET = 3.0  # seconds for each figure


def _parse_all(package: Path) -> None:
    with warnings.catch_warnings(action="ignore"):
        for file in package.rglob("*.py"):
            ast.parse(file.read_bytes())


def _by_call(store: Path, package: Path) -> None:
    with aocstore.open(store) as opened:
        classes.scan(opened, package)


def _by_command(store: Path, package: Path) -> None:
    command = [sys.executable, "-m", "aocstore", "classes", "scan", str(store), str(package)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def _times(scan: Callable[[Path, Path], None], package: Path) -> tuple[float, float]:
    """Time a scan into a new store, and one after an edit that adds a class."""
    numbers = count()

    def first() -> Path:
        store = package.parent / f"{scan.__name__}{next(numbers)}.db"
        scan(store, package)
        return store

    seconds, store = best_of(first, _BUDGET)
    edited = max(package.rglob("*.py"), key=lambda file: file.read_bytes().count(b"\nclass "))

    def again() -> None:
        with edited.open("a") as file:
            file.write(f"\nclass Added{next(numbers)}:\n    def f(self): return 1\n")
        scan(store, package)

    return seconds, best_of(again, _BUDGET / 3).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a package, such as Django's")
    folder = parser.parse_args().folder.resolve()
    with TemporaryDirectory() as scratch:
        package = shutil.copytree(folder, Path(scratch, folder.name))
        parsing = best_of(lambda: _parse_all(package), _BUDGET).seconds
        print(f"ast.parse   {parsing:5.2f} s")
        for title, scan in [("as a call", _by_call), ("as a command", _by_command)]:
            first, again = _times(scan, package)
            print(
                f"{title}: scan {first:.2f} s, {first / parsing:.1f}x ast.parse; "
                f"re-scan {again:.2f} s, {again / first:.2f} of the scan"
            )


if __name__ == "__main__":
    main()
