"""Measured figures beside their targets, as rows of a Markdown table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import geometric_mean
from typing import NamedTuple

import click

from scripts.benchmarks.timing import Measured

HEADING = "| what | target | measured | met |\n| --- | --- | --- | --- |"


class Check(NamedTuple):
    target: str
    measured: str
    met: bool


def row(what: str, *checks: Check) -> str:
    targets, figures, verdicts = zip(*checks, strict=True)
    columns = [what], targets, figures, ["yes" if met else "**no**" for met in verdicts]
    return f"| {' | '.join('; '.join(column) for column in columns)} |"


def at_most(
    target: float, figures: float | Mapping[str, float], label: str = "", unit: str = "x"
) -> Check:
    """Judge a figure. Of several, the worst counts and is named."""
    if isinstance(figures, Mapping):
        name = max(figures, key=figures.__getitem__)
        worst = figures[name]
        shown = f"{_round(min(figures.values()))} to " * (len(figures) > 1)
        shown += f"{_round(worst)}{unit} ({name})"
    else:
        worst, shown = figures, f"{_round(figures)}{unit}"
    return Check(f"{label} ≤ {target:g}{unit}".strip(), shown, worst <= target)


def require(condition: object, complaint: str) -> None:
    """End the part, since the time of a wrong result means nothing."""
    if not condition:
        raise RuntimeError(complaint)


@dataclass
class Race:
    """How many times as fast as a peer we are, on each of some inputs."""

    what: str
    mean: float | None
    lowest: float | None
    trivial: float = 0
    """Where the peer needs fewer seconds, a ratio only measures Python's overhead."""
    _runs: dict[str, tuple[float, Measured]] = field(default_factory=dict)

    def limit(self, ours: float, seconds: float) -> float:
        """Give the peer `seconds`, or more if a stop would not prove twice the target."""
        return max(seconds, 2 * (self.mean or 0) * ours)

    def add(self, name: str, ours: Measured, theirs: Measured) -> None:
        require(
            theirs.fingerprint in (None, ours.fingerprint),
            f"{self.what}: the results on {name} differ",
        )
        self._runs[name] = theirs.seconds / ours.seconds, theirs
        peer = f"{'>' * theirs.is_bound}{theirs.seconds * 1e3:.2f}"
        figures = f"{ours.seconds * 1e3:9.3f} ms against {peer:>9}: {self._ratio(name):>11}"
        click.echo(f"  {name:18}{figures}  {self.what}")

    def row(self) -> str:
        names = [name for name, (_, run) in self._runs.items() if run.seconds >= self.trivial]
        what, checks = f"{self.what}, on {len(names)} inputs", []
        if self.mean:
            mean, shown = self._mean(names)
            if len(names) < len(self._runs):
                what += f" where the peer needs {self.trivial * 1e3:g} ms"
                shown += f" ({self._mean(list(self._runs))[1]} on all {len(self._runs)})"
            checks.append(Check(f"mean ≥ {self.mean:g}x", shown, mean >= self.mean))
        if self.lowest:
            ratio, name = min((self._runs[name][0], name) for name in names)
            shown = f"{self._ratio(name)} ({name})"
            checks.append(Check(f"lowest ≥ {self.lowest:g}x", shown, ratio >= self.lowest))
        return row(what, *checks)

    def _ratio(self, name: str) -> str:
        return self._mean([name])[1]

    def _mean(self, names: list[str]) -> tuple[float, str]:
        ratios, runs = zip(*map(self._runs.__getitem__, names), strict=True)
        mean = geometric_mean(ratios)
        return mean, f"{'over ' * any(run.is_bound for run in runs)}{_round(mean)}x"


def _round(number: float) -> str:
    return f"{number:,.{sum(1 for bound in (1, 10, 100) if number < bound)}f}"
