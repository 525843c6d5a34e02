"""Measure how a build's time and memory grow from 100,000 to 1,000,000 sparse objects."""

import resource
import sys
from functools import partial

import click

from aocstore import aoc_poset
from aocstore.builders import load_kernels
from scripts.benchmarks import inputs, options
from scripts.benchmarks.timing import best_of


@click.command(help=__doc__)
@click.option("--attributes", default=50_000, show_default=True, help="How many to draw from.")
@click.option("--exponent", default=1.0, show_default=True, help="Of the Zipf distribution.")
@options.budget(2.0)
def main(attributes: int, exponent: float, budget: float) -> None:
    load_kernels()
    times = []
    for objects in (100_000, 1_000_000):
        context = inputs.zipf(objects, attributes, exponent)
        seconds, poset = best_of(partial(aoc_poset, context), budget)
        times.append(seconds)
        click.echo(f"{context} gives {poset} in {seconds * 1e3:,.1f} ms")
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    click.echo(f"time grows {times[1] / times[0]:.1f}x; the process peaked at {peak / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
