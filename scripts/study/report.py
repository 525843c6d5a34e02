"""Panels as text and as figures."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scripts.study.experiments import Panel
from scripts.study.routes import BITS, INDICES
from scripts.study.runs import REPRESENTATIONS

_LOOKS = dict(zip(REPRESENTATIONS, ["C0o-", "C1s-", "C2^-", "C4D-", "C3v-"], strict=True))
_LOOKS |= {BITS: _LOOKS["bit array"], INDICES: _LOOKS["sorted array"]}
_STYLE = {"font.size": 9, "axes.titlesize": 9, "svg.fonttype": "none", "svg.hashsalt": "study"}
_COLUMNS = 3


def as_text(panel: Panel) -> str:
    rows = {panel.axis: [f"{position:g}" for position in panel.positions]}
    rows |= {name: [f"{value:.3f}" for value in values] for name, values in panel.series.items()}
    if panel.races:
        rows["taken"] = [race.taken for race in panel.races]
        rows["taken / best"] = [f"{race.loss:.2f}" for race in panel.races]
    lines = [f"{name:15}" + "".join(f"{cell:>11}" for cell in row) for name, row in rows.items()]
    return "\n".join([f"{panel.title} ({panel.unit})", *lines, ""])


def draw(panels: Sequence[Panel], path: Path) -> None:
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        height = -(-len(panels) // _COLUMNS)
        figure = Figure(figsize=(9, 0.3 + 2.5 * height), layout="constrained")
        for number, panel in enumerate(panels):
            axes = figure.add_subplot(height, _COLUMNS, number + 1)
            _draw_panel(axes, panel)
            if number % _COLUMNS == 0:
                axes.set_ylabel(panel.unit)
        lines = figure.axes[0].lines
        figure.legend(handles=lines, loc="outside upper center", ncols=len(lines), frameon=False)
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def _draw_panel(axes: Axes, panel: Panel) -> None:
    for name, values in panel.series.items():
        axes.loglog(panel.positions, values, _LOOKS[name], label=name, markersize=4, linewidth=1.2)
    if panel.races:
        taken = [panel.series[race.taken][at] for at, race in enumerate(panel.races)]
        axes.plot(panel.positions, taken, "ko", fillstyle="none", markersize=9, label="route taken")
    axes.set(title=panel.title, xlabel=panel.axis)
    axes.set_xticks(panel.positions, [f"{position:,g}" for position in panel.positions])
    axes.tick_params(labelsize=7)
    low, high = axes.get_ylim()
    axes.locator_params("y", subs=(1, 2, 5) if high < 100 * low else (1,))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    axes.grid(axis="y", alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
