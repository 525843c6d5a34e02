"""Draw the figures of the Hermes paper for our builders: times.svg and winners.svg."""

from functools import partial
from itertools import product
from math import nan
from pathlib import Path
from typing import NamedTuple

import click
import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from aocstore import Context, aoc_poset
from aocstore.builders import INDEPENDENT, load_kernels
from scripts.benchmarks.fingerprint import fingerprint
from scripts.benchmarks.inputs import DENSITIES, uniform
from scripts.benchmarks.parts.builders import time_ours
from scripts.benchmarks.timing import Measured, best_within, quickest, race_limit

_COLOURS = {
    "hermes": "#0072b2",
    "ceres": "#e69f00",
    "pluton": "#009e73",
    "ares": "#cc79a7",
}
_MARKERS = dict(zip(_COLOURS, "os^D", strict=True))
_BUDGET = 0.04  # seconds of repeats for each time
_ARES_LIMIT = 0.5  # seconds; it is pure Python, and far slower on large dense inputs
_SIZES = (500, 1000, 2000, 3500, 5000)
_TALL = [(5000, 10), (5000, 100), (500, 100)]
_MAP_SHAPES = [*_TALL, (1000, 1000), (2000, 2000), *(shape[::-1] for shape in _TALL[::-1])]
_STYLE = {"font.size": 9, "axes.titlesize": 9, "svg.fonttype": "none", "svg.hashsalt": "aocstore"}


class _Panel(NamedTuple):
    title: str
    axis: str
    points: dict[float, tuple[int, int, float]]
    """The objects, attributes and density at each value of the axis."""


def _panels() -> list[_Panel]:
    densities = (0.01, 0.5, 0.999)
    by_objects = [
        _Panel(f"100 attributes, density {d}", "objects", {n: (n, 100, d) for n in _SIZES})
        for d in densities
    ]
    by_attributes = [
        _Panel(f"100 objects, density {d}", "attributes", {n: (100, n, d) for n in _SIZES})
        for d in densities
    ]
    by_density = [
        _Panel(f"{h} objects, {w} attributes", "density", {d: (h, w, d) for d in DENSITIES})
        for h, w in [(5000, 100), (1000, 1000), (100, 5000)]
    ]
    return by_objects + by_attributes + by_density


@click.command(help=__doc__)
@click.argument("out_dir", type=click.Path(file_okay=False, path_type=Path))
@click.option("--format", "suffix", type=click.Choice(["svg", "png"]), default="svg")
def main(out_dir: Path, suffix: str) -> None:
    out_dir.mkdir(parents=True, exist_ok=True)
    for algorithm in INDEPENDENT:
        load_kernels(algorithm)
    for name, draw in [("times", _draw_times), ("winners", _draw_winners)]:
        path = out_dir / f"{name}.{suffix}"
        with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
            draw().savefig(path, metadata={"Date": None, "Creator": None})
        click.echo(path)


def _measure(context: Context, racing: bool) -> dict[str, Measured]:
    """Time every algorithm. If `racing`, Ares stops as soon as it has lost."""
    times = {algorithm: time_ours(context, algorithm, _BUDGET) for algorithm in INDEPENDENT}
    limit = race_limit(quickest(times.values()).seconds) if racing else _ARES_LIMIT
    ares = partial(aoc_poset, context, "ares")
    return times | {
        "ares": best_within(ares, lambda p: fingerprint(p._arrays.diagram), _BUDGET, limit)
    }


def _draw_times() -> Figure:
    figure = Figure(figsize=(9, 7), layout="constrained")
    grid = figure.subplots(3, 3, sharey=True)
    for axes, panel in zip(grid.flat, _panels(), strict=True):
        _draw_panel(axes, panel)
    for axes in grid[:, 0]:
        axes.set_ylabel("time, ms")
    lines = [Line2D([], [], color=c, marker=_MARKERS[a], label=a) for a, c in _COLOURS.items()]
    label = f"stopped at {_ARES_LIMIT * 1e3:g} ms"
    lines.append(Line2D([], [], color=_COLOURS["ares"], marker="x", linestyle="", label=label))
    figure.legend(handles=lines, loc="outside upper center", ncols=len(lines), frameon=False)
    return figure


def _draw_panel(axes: Axes, panel: _Panel) -> None:
    times = {x: _measure(uniform(*point), racing=False) for x, point in panel.points.items()}
    for algorithm, colour in _COLOURS.items():
        runs = [row[algorithm] for row in times.values()]
        for is_bound, style in [(False, f"{_MARKERS[algorithm]}-"), (True, "x")]:
            values = [run.seconds * 1e3 if run.is_bound == is_bound else nan for run in runs]
            axes.plot(list(times), values, style, color=colour, markersize=4)
    axes.set(title=panel.title, xlabel=panel.axis, yscale="log")
    axes.yaxis.set_major_formatter("{x:g}")
    if panel.axis == "density":
        axes.set_xscale("logit")
        axes.set_xticks(DENSITIES, map(str, DENSITIES), fontsize=8)
    axes.minorticks_off()
    axes.grid(axis="y", alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)


def _draw_winners() -> Figure:
    figure = Figure(figsize=(9, 4.2), layout="constrained")
    axes = figure.subplots()
    for (y, shape), (x, density) in product(enumerate(_MAP_SHAPES), enumerate(DENSITIES)):
        times = _measure(uniform(*shape, density), racing=True)
        winner, second = sorted(times, key=lambda algorithm: times[algorithm].seconds)[:2]
        lead = times[second].seconds / times[winner].seconds
        colour = _COLOURS[winner], min(0.15 * lead, 0.7)
        axes.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, facecolor=colour, edgecolor="white"))
        text = f"{winner}\n{'>' * times[second].is_bound}{lead:.1f}x"
        axes.text(x, y, text, ha="center", va="center")
    axes.set_xticks(range(len(DENSITIES)), map(str, DENSITIES))
    axes.set_yticks(range(len(_MAP_SHAPES)), (f"{h} x {w}" for h, w in _MAP_SHAPES))
    axes.set(xlim=(-0.5, len(DENSITIES) - 0.5), ylim=(len(_MAP_SHAPES) - 0.5, -0.5))
    axes.set(xlabel="density", ylabel="objects x attributes")
    axes.set_title("The fastest algorithm, and its lead over the second")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    patches = [Patch(color=colour, alpha=0.5, label=name) for name, colour in _COLOURS.items()]
    figure.legend(handles=patches, loc="outside right center", frameon=False)
    return figure


if __name__ == "__main__":
    main()
