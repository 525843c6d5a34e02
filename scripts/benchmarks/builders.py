"""Time `aocstore.aoc_poset` beside the best of FCA4J's algorithms, and compare the results."""

from functools import partial
from pathlib import Path
from statistics import geometric_mean

import click

from aocstore import Context, Poset, aoc_poset
from aocstore.builders import ALGORITHMS
from scripts.benchmarks import fca4j, inputs
from scripts.benchmarks.timing import best_of

_TRIVIAL = 1e-3  # seconds; where the peer needs less, a ratio only measures Python's overhead


@click.command(help=f"{__doc__} FILES are contexts to measure besides the paper's random grid.")
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--grid/--no-grid", default=True, help="Include the random grid.")
@click.option("--only", multiple=True, metavar="PATTERN", help="Keep inputs such as '5000x*@0.5'.")
@click.option("--skip", multiple=True, metavar="PATTERN", help="Leave out inputs such as retail.")
@click.option("--algorithm", type=click.Choice(ALGORITHMS), default="auto", show_default=True)
@click.option(
    "--against",
    type=click.Choice(fca4j.ALGORITHMS),
    multiple=True,
    default=fca4j.ALGORITHMS,
    help="The peer's algorithms to try; all by default.",
)
@click.option("--budget", default=0.1, show_default=True, help="Seconds of repeats for each time.")
def main(
    files: list[Path],
    grid: bool,
    only: list[str],
    skip: list[str],
    algorithm: str,
    against: list[str],
    budget: float,
) -> None:
    peer = fca4j.from_environment()
    if peer is None:
        click.echo(f"No peer: set {fca4j.VARIABLE} to FCA4J's native library to compare with it.")
    groups = {"files": inputs.files(files), "grid": inputs.grid() if grid else {}}
    times: dict[str, dict[str, tuple[float, float]]] = {}
    aoc_poset(Context({}), algorithm)  # loads the kernels
    header = f"{'input':20}{'concepts':>10}{'edges':>11}{'ours, ms':>11}"
    click.echo(header + (f"{'peer, ms':>11} {'its best':8}{'ratio':>8}" if peer else ""))
    for group, members in groups.items():
        for name, make in inputs.selected(members, only, skip).items():
            context = make()
            ours, poset = best_of(partial(aoc_poset, context, algorithm), budget)
            line = f"{name:20}{len(poset):10,}{poset.edge_count:11,}{ours * 1e3:11.3f}"
            if peer:
                theirs, winner = _time_peer(peer, against, name, poset, budget)
                times.setdefault(group, {})[name] = ours, theirs
                line += f"{theirs * 1e3:11.3f} {winner:8}{theirs / ours:8.1f}"
            click.echo(line)
    if len(times) > 1:
        times["all"] = times["files"] | times["grid"]
    for group, pairs in times.items():
        _summarise(group, pairs)


def _time_peer(
    peer: fca4j.Peer, algorithms: list[str], name: str, poset: Poset, budget: float
) -> tuple[float, str]:
    """Return the peer's best time and its algorithm. Every result must equal ours."""
    times = []
    with peer.holding(poset.context) as address:
        for algorithm in algorithms:
            seconds, flat = peer.time(algorithm, address, budget)
            if not fca4j.agrees(flat, poset):
                raise click.ClickException(f"FCA4J's {algorithm} gives another poset on {name}")
            times.append((seconds, algorithm))
    return min(times)


def _summarise(group: str, times: dict[str, tuple[float, float]]) -> None:
    ratios = {name: theirs / ours for name, (ours, theirs) in times.items() if theirs >= _TRIVIAL}
    trivial = [ours for ours, theirs in times.values() if theirs < _TRIVIAL]
    if ratios:
        worst = min(ratios, key=ratios.__getitem__)
        click.echo(
            f"{group}: geometric mean {geometric_mean(ratios.values()):.1f}x on {len(ratios)} "
            f"inputs, lowest {ratios[worst]:.1f}x on {worst}"
        )
    if trivial:
        click.echo(
            f"{group}: at most {max(trivial) * 1e3:.3f} ms on the {len(trivial)} inputs "
            f"where the peer needs under {_TRIVIAL * 1e3:g} ms"
        )


if __name__ == "__main__":
    main()
