"""Time `aocstore.relational_posets` beside a plain Python program, and compare the extents."""

import runpy
from functools import partial
from pathlib import Path

import click

from aocstore import Context, read_family, relational_posets
from aocstore.analysis.relational import Quantifier
from scripts.benchmarks import options
from scripts.benchmarks.ratios import summary
from scripts.benchmarks.timing import best_of


@click.command(
    help=f"{__doc__} PEER defines analyse(kinds, relations, quantifier) on dictionaries."
)
@click.argument("peer", type=options.FILE)
@click.argument("families", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--quantifier", default="some", show_default=True)
@options.budget(0.5)
def main(peer: Path, families: list[Path], quantifier: Quantifier, budget: float) -> None:
    analyse, ratios = runpy.run_path(str(peer))["analyse"], {}
    for path in families:
        kinds, relations, _ = read_family(path)
        plain = [{key: _rows(one) for key, one in part.items()} for part in (kinds, relations)]
        ours = partial(relational_posets, kinds, relations, quantifier)
        ours()  # This loads the kernels.
        seconds, posets = best_of(ours, budget)
        theirs, extents = best_of(partial(analyse, *plain, quantifier), budget)
        if extents != {k: sorted(sorted(c.extent) for c in poset) for k, poset in posets.items()}:
            raise click.ClickException(f"the peer's concepts of {path} differ from ours")
        ratios[path.name] = theirs / seconds
        click.echo(f"{path.name:18}{seconds * 1e3:10.1f} ms{theirs / seconds:8.1f}x")
    click.echo(summary(ratios))


def _rows(context: Context) -> dict[str, frozenset[str]]:
    return {name: context.intent([name]) for name in context.objects}


if __name__ == "__main__":
    main()
