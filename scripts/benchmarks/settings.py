"""What a run of the suite was given: where its inputs are, and whether it is only a trial."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click

import aocstore
from scripts.benchmarks.inputs import Inputs, Shape, uniform


class Settings(NamedTuple):
    scratch: Path
    """An empty folder of the part's own."""
    quick: bool
    paths: dict[str, tuple[Path, ...]]
    """By the name of the option."""

    def all(self, option: str) -> tuple[Path, ...]:
        if not self.paths[option]:
            raise click.ClickException(f"this part needs --{option}")
        return self.paths[option]

    def path(self, option: str) -> Path:
        return self.all(option)[-1]

    def file(self, name: str) -> Path:
        for file in self.path("data").glob(f"{name}.*"):
            return file
        raise click.ClickException(f"{self.path('data')} has no file {name}.*")

    def inputs(self, names: Iterable[str], shapes: Iterable[Shape] = ()) -> Inputs:
        """Give these files and random tables, or in a trial the first two of each."""
        kept = slice(2 if self.quick else None)
        files: Inputs = {n: partial(aocstore.read, self.file(n)) for n in list(names)[kept]}
        return files | {"{}x{}@{}".format(*s): partial(uniform, *s) for s in list(shapes)[kept]}

    def size(self, full: int) -> int:
        return max(1, full // 50) if self.quick else full

    def budget(self, seconds: float) -> float:
        return seconds / 100 if self.quick else seconds
