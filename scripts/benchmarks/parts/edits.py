"""A store's durable edits and look-ups, against bare SQLite on the same disk."""

import gc
import random
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

import click
import numpy as np

import aocstore
from aocstore import Context, Store
from scripts.benchmarks.floors import bare_imports, command, commit_floor
from scripts.benchmarks.inputs import large
from scripts.benchmarks.settings import Settings
from scripts.benchmarks.targets import at_most, require, row
from scripts.benchmarks.timing import Call, each_once

SMALL_ANSWER = 20  # names or concepts

Ratios = dict[str, float]


def edits(settings: Settings) -> Iterator[str]:
    sparse = settings.inputs(["debian-depends", "retail"])
    sparse["a million"] = partial(large, settings.size(1_000_000))
    dense = settings.inputs(["mushroom", "chess", "ord6magic04", "ord10shuttle"])
    groups = [
        ("sparse data", sparse, 500, 3),
        ("dense and deep data", dense, 500, 4),
        ("py-versions", settings.inputs(["py-versions"]), 20, 60),
    ]
    others: dict[str, Ratios] = defaultdict(dict)
    for group, members, count, target in groups:
        medians, tails = Ratios(), Ratios()
        for name, make in members.items():
            context, path = make(), settings.scratch / f"{name}.db"
            click.echo(f"  {name}: {context}")
            with aocstore.open(path) as store:
                store.load(context)
            for kind, ratio in _as_new_processes(path, context, settings.size(5)).items():
                others["process"][f"{kind} on {name}"] = ratio
            with aocstore.open(path) as store:
                middle, tail = time_edits(store, context, settings.size(count))
                medians |= {f"{kind} on {name}": ratio for kind, ratio in middle.items()}
                tails |= {f"{kind} on {name}": ratio for kind, ratio in tail.items()}
                if group != "py-versions":  # An intent of 18,000 names is no small answer.
                    questions = _questions(store, context, settings.size(count))
                    for kind, ratio in against_floor(questions, settings.scratch)[0].items():
                        others[kind][name] = ratio
                require(store.context() == context, "the edits did not bring the relation back")
                require(store.verify().ok, "the store does not verify")
        checks = [at_most(target, medians, "median")]
        if members is sparse:
            checks.append(at_most(30, tails, "99th percentile"))
        yield row(f"a durable add or remove on {group}, against the commit floor", *checks)
    what = "`aocstore add` or `find` as a new process, against the bare imports"
    yield row(what, at_most(1.3, others["process"], "median"))
    for kind, target in ("find", 1), ("object_concept", 1), ("classify", 2):
        what = f"`{kind}` with a small answer, against the commit floor"
        yield row(what, at_most(target, others[kind], "median"))


def against_floor(calls: Iterator[Call], folder: Path) -> tuple[Ratios, Ratios]:
    """Return each kind's median and 99th percentile, over the lower of two commit floors."""
    before, times = commit_floor(folder), each_once(calls)
    floor, medians, tails = min(before, commit_floor(folder)), {}, {}
    for kind, seconds in times.items():
        medians[kind], tails[kind] = np.percentile(seconds, [50, 99]) / floor
        click.echo(
            f"    {kind:15}{len(seconds):4} calls: median {medians[kind]:6.2f}x, "
            f"99th percentile {tails[kind]:6.1f}x a floor of {floor * 1e3:.3f} ms"
        )
    return medians, tails


def time_edits(store: Store, context: Context, count: int) -> tuple[Ratios, Ratios]:
    gc.collect()
    gc.freeze()  # The benchmark's own copy of the data is not the store's to collect.
    ratios = against_floor(_edits(store, context, count), store.path.parent)
    gc.unfreeze()
    return ratios


def _edits(store: Store, context: Context, count: int) -> Iterator[Call]:
    """Remove random objects, and bring them back under each other's rows. Then put those right."""
    chance = random.Random(1)
    size = min(count, len(context.objects) // 3)
    for _ in range(count // size):
        names = chance.sample(context.objects, size)
        rows = {name: sorted(context.intent([name])) for name in names}
        for name in names:
            yield "remove", partial(store.remove_object, name)
        chance.shuffle(names)
        for name, lender in zip(names, [*names[1:], names[0]], strict=True):
            yield "add", partial(store.add_object, name, rows[lender])
        for name in names:
            store.set_object(name, rows[name])


def _questions(store: Store, context: Context, count: int) -> Iterator[Call]:
    """Ask about random rows. The context, not the store, tells which have small answers."""
    chance = random.Random(2)
    # Each row counts once, or else a file of few different rows would have hardly a small answer.
    names = [context.objects[position] for position in context._rows.kinds()[0].tolist()]

    def read_concept(name: str) -> object:
        concept = store.object_concept(name)
        return concept.intent, concept.extent

    for kind in ("find", "object_concept", "classify"):
        for name in chance.sample(names, min(count, len(names))):
            intent = sorted(context.intent([name]))
            if kind == "classify" and len(intent) > 1:  # so that it is seldom a stored intent
                intent.pop(chance.randrange(len(intent)))
            if len(context.extent(intent)) > SMALL_ANSWER:
                continue
            if kind == "object_concept":
                yield kind, partial(read_concept, name)
            else:
                yield kind, partial(getattr(store, kind), intent)


def _as_new_processes(path: Path, context: Context, count: int) -> Ratios:
    def calls() -> Iterator[Call]:
        for name in context.objects[:: max(1, len(context.objects) // count)][:count]:
            if intent := sorted(context.intent([name])):
                with aocstore.open(path) as store:
                    store.remove_object(name)
                yield "bare", bare_imports
                yield "add", partial(command, "add", path, "--", name, *intent)
                yield "find", partial(command, "find", path, "--", *intent)

    times = each_once(calls())
    ratios = {kind: median(times[kind]) / median(times["bare"]) for kind in ("add", "find")}
    click.echo("    as a new process: add {add:.2f}x, find {find:.2f}x".format(**ratios))
    return ratios
