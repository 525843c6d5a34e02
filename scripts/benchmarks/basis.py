"""Time `aocstore.canonical_basis` beside FCA4J's LinCbO with pruning, and compare the results."""

from functools import partial
from pathlib import Path

import click

from aocstore import canonical_basis
from scripts.benchmarks import fca4j, inputs, options
from scripts.benchmarks.ratios import summary
from scripts.benchmarks.timing import best_of

_TABLES = [
    (100, 30, 0.4),
    (1000, 30, 0.2),
    (1000, 20, 0.5),
    (200, 50, 0.2),
    (50, 60, 0.3),
    (500, 100, 0.05),
    (40, 150, 0.2),
    (1000, 200, 0.02),
]
_PRUNING_MODES = 1, 2
_LEAST_TIME = 0.01  # seconds that the peer must need for an input to count


@click.command(help=f"{__doc__} FILES are contexts to measure besides some random tables.")
@options.files
@options.random
@options.only
@options.skip
@options.budget(0.3)
@options.limit(60.0)
def main(
    files: list[Path], random: bool, only: list[str], skip: list[str], budget: float, limit: float
) -> None:
    peer = fca4j.from_environment()
    tables = inputs.tables(_TABLES) if random else {}
    click.echo(f"{'input':18}{'implications':>13}{'ms':>10}{'peer':>10}{'ratio':>9}")
    ratios, bounds = {}, set()
    for name, make in inputs.selected(inputs.files(files) | tables, only, skip).items():
        context = make()
        canonical_basis(context, len(context.objects) // 2)  # This loads the kernels.
        seconds, basis = best_of(partial(canonical_basis, context), budget)
        line = f"{name:18}{len(basis):13,}{seconds * 1e3:10.2f}"
        if peer:
            with peer.holding(context) as address:
                runs = [peer.time_basis(address, mode, budget, limit) for mode in _PRUNING_MODES]
            theirs, numbers = min(runs, key=lambda run: run.seconds), context._attribute_names
            ours = ((numbers.positions(p), numbers.positions(c), n) for p, c, n in basis)
            if theirs.is_bound:
                bounds.add(name)
            elif theirs.fingerprint != fca4j.basis_fingerprint(ours):
                raise click.ClickException(f"FCA4J's basis of {name} differs from ours")
            if theirs.seconds >= _LEAST_TIME:
                ratios[name] = theirs.seconds / seconds
            sign = ">" * theirs.is_bound
            line += f"{sign}{theirs.seconds * 1e3:.2f}".rjust(10)
            line += f"{sign}{theirs.seconds / seconds:.1f}x".rjust(9)
        click.echo(line)
    click.echo(summary(ratios, bounds) if ratios else f"No ratios: is {fca4j.VARIABLE} set?")


if __name__ == "__main__":
    main()
