"""Time NextClosure beside odis, on one thread, and compare the results. Also times Lindig.

"count" walks the concepts without naming them. "named" makes each a pair of frozensets of names
and folds it into a hash, which checks the concepts and their order.
"""

from collections.abc import Callable, Iterable
from copy import copy
from functools import partial, reduce
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

import aocstore
from aocstore import Context
from scripts.benchmarks import inputs, options
from scripts.benchmarks.limited import Measured, best_within
from scripts.benchmarks.ratios import summary

Runs = dict[str, Callable[[], int]]

_RANDOM = [(100, 100, 0.25), (1000, 30, 0.3), (30, 1000, 0.2), (200, 20, 0.7), (1000, 500, 0.01)]


@click.command(help=f"{__doc__}\nFILES are contexts to measure besides some random ones.")
@options.files
@options.random
@options.budget(0.2)
@options.limit(20.0, "a run")
def main(files: list[Path], random: bool, budget: float, limit: float) -> None:
    has_peer = find_spec("odis") is not None
    if not has_peer:
        click.echo("odis is missing, so only our times follow; pip install odis-python adds it")
    shapes = inputs.tables(_RANDOM)
    for warm_up in _ours(inputs.uniform(900, 9, 0.5)).values():
        warm_up()
    ratios: dict[str, dict[str, float]] = {"count": {}, "named": {}}
    bounds: dict[str, set[str]] = {task: set() for task in ratios}
    heads = "count", "odis", "ratio", "named", "odis", "ratio", "lindig"
    click.echo(_line("times in ms", "concepts", *heads))
    measure = partial(best_within, fingerprint=lambda n: b"%d" % n, budget=budget, limit=limit)
    for name, make in (inputs.files(files) | (shapes if random else {})).items():
        context = make()
        ours = {task: measure(run) for task, run in _ours(context).items()}
        theirs = {task: measure(run) for task, run in _odis(context).items()} if has_peer else {}
        _compare(name, "lindig", ours["lindig"], ours["count"])
        cells = []
        for task in ratios:
            if rival := theirs.get(task):
                _compare(name, "odis", rival, ours[task])
            ratio = ""
            if rival and not ours[task].is_bound:
                ratios[task][name] = rival.seconds / ours[task].seconds
                if rival.is_bound:
                    bounds[task].add(name)
                ratio = f"{'>' * rival.is_bound}{ratios[task][name]:.1f}x"
            cells += [_time(ours[task]), _time(rival) if rival else "", ratio]
        count = (ours["count"].fingerprint or b"?").decode()
        click.echo(_line(name, count, *cells, _time(ours["lindig"])))
    for task, found in ratios.items():
        if found:
            click.echo(f"{task}: {summary(found, bounds[task])}")


def _ours(context: Context) -> Runs:
    def fresh() -> Context:
        """Leave behind what an earlier repeat cached on the context."""
        return copy(context)

    return {
        "count": lambda: aocstore.count_concepts(fresh(), "nextclosure"),
        "named": lambda: _folded(aocstore.concepts(fresh(), "nextclosure", workers=1)),
        "lindig": lambda: aocstore.count_concepts(fresh(), "lindig"),
    }


def _odis(context: Context) -> Runs:
    peer: Any = import_module("odis").FormalContext()
    for attribute in context.attributes:
        peer.add_attribute(attribute)
    for name in context.objects:
        peer.add_object(name, context.intent([name]))
    return {
        "count": lambda: sum(1 for _ in peer.concepts(lazy=True)),
        "named": lambda: _folded(concept.to_python() for concept in peer.concepts(lazy=True)),
    }


def _folded(pairs: Iterable[object]) -> int:
    return reduce(lambda digest, pair: hash((digest, pair)), pairs, 0)


def _compare(name: str, rival: str, theirs: Measured, ours: Measured) -> None:
    if not (theirs.is_bound or ours.is_bound) and theirs.fingerprint != ours.fingerprint:
        raise click.ClickException(f"{rival} and nextclosure disagree on {name}")


def _time(run: Measured) -> str:
    return f"{'>' * run.is_bound}{run.seconds * 1e3:,.1f}"


def _line(name: str, *cells: str) -> str:
    return f"{name:16}" + "".join(f"{cell:>11}" for cell in cells)


if __name__ == "__main__":
    main()
