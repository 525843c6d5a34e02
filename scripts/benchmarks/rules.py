"""Time `association_rules` beside pyfim's `arules` and mlxtend, at equal thresholds.

The peers list all rules, and we a basis. pyfim's have one attribute as conclusion. Each program
starts from its own form of the data, and all of them compute support, confidence and lift.
"""

import warnings
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import click
import numpy as np

from aocstore import Context, association_rules, count_concepts
from scripts.benchmarks import inputs, options
from scripts.benchmarks.limited import best_within
from scripts.benchmarks.ratios import summary
from scripts.benchmarks.timing import best_of

_TABLES = [(1000, 30, 0.3), (5000, 100, 0.1), (200, 20, 0.7)]
_SAMPLE = 200  # of our rules are looked up among each peer's


@click.command(help=f"{__doc__} FILES are contexts to measure besides some random tables.")
@options.files
@options.random
@options.only
@options.skip
@options.budget(0.2)
@options.limit(10.0)
@click.option("--concepts", default=10_000, show_default=True, help="The size of each iceberg.")
@click.option("--confidence", default=0.5, show_default=True)
def main(
    files: list[Path],
    random: bool,
    only: list[str],
    skip: list[str],
    budget: float,
    limit: float,
    concepts: int,
    confidence: float,
) -> None:
    tables = inputs.tables(_TABLES) if random else {}
    peers = {"pyfim": _pyfim, "mlxtend": _mlxtend}
    click.echo(
        f"{'input':16}{'support':>8}{'rules':>9}{'arrays ms':>11}{'records ms':>11}", nl=False
    )
    click.echo("".join(f"{peer + ' ms':>12}{'arrays':>9}{'records':>9}" for peer in peers))
    ratios: dict[tuple[str, str], dict[str, float]] = {}
    bounds: dict[str, set[str]] = {peer: set() for peer in peers}
    for name, make in inputs.selected(inputs.files(files) | tables, only, skip).items():
        context = make()
        least = _support_for(context, concepts)
        find = partial(association_rules, context, least, confidence)
        records = list(find())
        ours = {
            "arrays": best_of(lambda: list(find()._blocks()), budget).seconds,  # noqa: B023
            "records": best_of(lambda: list(find()), budget).seconds,  # noqa: B023
        }
        line = f"{name:16}{least:8,}{len(records):9,}"
        line += "".join(f"{seconds * 1e3:11.2f}" for seconds in ours.values())
        sample = [rule for rule in records if rule.premise]
        sample = sample[:: len(sample) // _SAMPLE + 1]
        for peer, prepare in peers.items():
            run, has = prepare(context, least, confidence)
            theirs = best_within(run, partial(has, sample), budget, limit)
            if theirs.is_bound:
                bounds[peer].add(name)
            elif theirs.fingerprint != b"\1":
                raise click.ClickException(f"{peer} lacks some of our rules of {name}")
            sign = ">" * theirs.is_bound
            line += f"{sign}{theirs.seconds * 1e3:.1f}".rjust(12)
            for form, seconds in ours.items():
                ratios.setdefault((peer, form), {})[name] = theirs.seconds / seconds
                line += f"{sign}{theirs.seconds / seconds:.1f}x".rjust(9)
        click.echo(line)
    for (peer, form), some in ratios.items():
        click.echo(f"{form} against {peer}: {summary(some, bounds[peer])}")


def _support_for(context: Context, concepts: int) -> int:
    """Lower the support in steps of a tenth, until the iceberg has about this many concepts."""
    least = len(context.objects)
    while least > 1 and count_concepts(context, min_support=least) < concepts:
        least = least * 9 // 10
    return least


Peer = tuple[Callable[[], Any], Callable[[list[Any], Any], bytes]]


def _pyfim(context: Context, least: int, confidence: float) -> Peer:
    rows = [[context.attributes[m] for m in row] for row in context._rows.lists()]
    arules = import_module("fim").arules

    def has(sample: list[Any], found: Any) -> bytes:
        supports = {(frozenset(body), head): support for head, body, support, *_ in found}
        return bytes(
            [all(supports.get((r.premise, min(r.conclusion))) == r.support for r in sample)]
        )

    # Mode "o" counts the objects of both sides as support, as we do.
    return partial(arules, rows, supp=-least, conf=100 * confidence, report="acl", mode="o"), has


def _mlxtend(context: Context, least: int, confidence: float) -> Peer:
    mlxtend, frame = import_module("mlxtend.frequent_patterns"), context.to_pandas(sparse=False)
    wanted = ["support", "confidence", "lift"]

    def run() -> Any:
        with warnings.catch_warnings(action="ignore"):
            frequent = mlxtend.fpgrowth(frame, (least - 0.5) / len(frame), use_colnames=True)
            # Its quotient of two shares can fall just short of an exact confidence.
            return mlxtend.association_rules(
                frequent, len(frame), min_threshold=confidence - 1e-12, return_metrics=wanted
            )

    def has(sample: list[Any], found: Any) -> bytes:
        lifts = dict(
            zip(zip(found.antecedents, found.consequents, strict=True), found.lift, strict=True)
        )
        return bytes([all(np.isclose(lifts.get(rule[:2], 0), rule.lift) for rule in sample)])

    return run, has


if __name__ == "__main__":
    main()
