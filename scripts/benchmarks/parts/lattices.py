"""Concept lattices: counts against pyfim, covers against FCA4J, and streams."""

import hashlib
import sys
from collections import deque
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from shutil import rmtree
from typing import Any

import click
import numpy as np

from aocstore import Context, concepts, count_concepts, lattice, write_concepts
from aocstore.lattices import cbo
from aocstore.poset import Diagram
from scripts.benchmarks import fca4j
from scripts.benchmarks.floors import peak_bytes
from scripts.benchmarks.settings import Settings
from scripts.benchmarks.targets import Race, at_most, row
from scripts.benchmarks.timing import Measured, best_of, best_within, quickest, warm_best_of

_FILES = ["tic-tac-toe", "bob-ross", "jdk-collections", "jdk-base", "nom10crx", "mushroom"]
_FILES += ["msweb", "adult", "nursery", "py-versions", "debian-tags"]
_LARGER_FILES = ["ord6magic04", "ord10shuttle", "debian-depends", "retail"]
_ICEBERGS = {"mushroom": 80, "retail": 10, "chess": 1600}
_COUNTED_TABLES = [(100, 100, 0.4), (1000, 50, 0.2), (5000, 20, 0.5), (100, 2000, 0.1)]
_STREAM = """
import aocstore, itertools, sys
from scripts.benchmarks.inputs import uniform
wanted = int(sys.argv[1])
stream = itertools.islice(aocstore.concepts(uniform(100, 100, 0.5)), wanted)
assert sum(1 for _ in stream) == wanted
"""
_TABLES = [
    (100, 30, 0.4),
    (1000, 30, 0.3),
    (200, 50, 0.3),
    (60, 60, 0.4),
    (50, 100, 0.3),
    (100, 100, 0.2),
    (100, 100, 0.3),
    (300, 100, 0.2),
    (1000, 20, 0.5),
    (20, 1000, 0.5),
    (500, 50, 0.25),
    (5000, 100, 0.05),
    (100, 5000, 0.05),
    (1000, 1000, 0.02),
]


def counting(settings: Settings) -> Iterator[str]:
    race = Race("counting concepts on two workers against pyfim", 15, 3, trivial=1e-3)
    budget, whole = settings.budget(0.3), settings.inputs(_FILES + _LARGER_FILES, _COUNTED_TABLES)
    jobs = [(name, make, 0) for name, make in whole.items()]
    for name, make in settings.inputs(_ICEBERGS).items():
        jobs.append((f"{name}:{_ICEBERGS[name]}", make, _ICEBERGS[name]))
    cbo.load_kernels()
    for name, make, support in jobs:
        context = make()
        count = partial(count_concepts, context, min_support=support, workers=2)
        ours = Measured(*best_of(count, budget))
        limit = race.limit(ours.seconds, 4)
        eclat = _pyfim("eclat", context, support, budget, limit)
        # It misses a few concepts on some data. Then the other miner must finish, and decides.
        is_doubtful = eclat.fingerprint not in (None, ours.fingerprint)
        fpgrowth = _pyfim("fpgrowth", context, support, budget, limit * (10 if is_doubtful else 1))
        if is_doubtful:
            eclat = eclat._replace(fingerprint=fpgrowth.fingerprint)
        race.add(name, ours, quickest([eclat, fpgrowth]))
    yield race.row()


def _pyfim(miner: str, context: Context, support: int, budget: float, limit: float) -> Measured:
    """Time a miner on lists of integers, and add the concepts that it leaves out to its count."""
    mine, rows = getattr(import_module("fim"), miner), context._rows.lists()
    has_empty_extent = not support and not context.extent(context.attributes)

    def count(spectrum: Any) -> int:
        found = sum(n for (_, size), n in dict(spectrum).items() if size < len(rows))
        return int(found) + (len(rows) >= support) + has_empty_extent

    run = partial(mine, rows, target="c", supp=-max(support, 1), report="#")
    return best_within(run, count, budget, limit)


def covers(settings: Settings) -> Iterator[str]:
    peer, budget = fca4j.Peer(), settings.budget(0.2)
    race = Race("`lattice` against FCA4J's parallel CbO", 20, 5, trivial=0.01)
    for name, make in settings.inputs(_FILES, _TABLES).items():
        context = make()
        seconds, poset = warm_best_of(partial(lattice, context), budget)
        limit = race.limit(seconds, 4)
        with peer.holding(context) as address:
            theirs = peer.time(fca4j.LATTICE, address, budget, limit, _fingerprint)
        upward = poset._arrays.diagram._replace(covers=poset._arrays.parent_positions, upward=True)
        race.add(name, Measured(seconds, _fingerprint(upward)), theirs)
    yield race.row()


def streaming(settings: Settings) -> Iterator[str]:
    race = Race("intents and supports to Parquet against a stream of frozensets", 5, 5)
    out, budget = settings.scratch / "concepts", settings.budget(0.5)
    names = "msweb", "mushroom", "debian-depends", "retail"
    for name, make in settings.inputs(names, [(200, 60, 0.3), (5000, 300, 0.03)]).items():
        context = make()
        count = count_concepts(context)  # This loads the search's kernels.
        ours = best_of(partial(write_concepts, context, out), budget, lambda _: rmtree(out))
        rmtree(out)
        race.add(
            name, Measured(*ours), Measured(best_of(partial(_stream, context), budget)[0], count)
        )
    yield race.row()

    sizes = [settings.size(size) for size in (200_000, 2_000_000)]
    few, many = (peak_bytes(sys.executable, "-c", _STREAM, size) for size in sizes)
    click.echo(f"  peak memory: {few / 1e6:.0f} MB, then {many / 1e6:.0f} MB")
    what = f"memory while streaming {sizes[1]:,} concepts, against {sizes[0]:,}"
    yield row(what, at_most(1.1, many / few))


def _stream(context: Context) -> None:
    deque(concepts(context), maxlen=0)


def _fingerprint(diagram: Diagram) -> bytes:
    """Hash an upward diagram. Most concepts have no label, so names also draw on the parents'."""
    labels = np.concatenate([diagram.object_concepts, diagram.attribute_concepts])
    own = np.zeros(diagram.covers.length, np.uint64)
    np.add.at(own, labels, np.random.default_rng(1).integers(2**64, None, len(labels), np.uint64))
    starts, parents = diagram.covers
    names, totals = own, np.zeros(len(parents) + 1, np.uint64)
    for _ in range(len(own)):  # each round settles one more level
        stirred = (names ^ (names >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
        np.cumsum(stirred[parents], out=totals[1:])
        previous, names = names, own + np.diff(totals[starts])
        if np.array_equal(previous, names):
            break
    return hashlib.sha256(np.sort(names).tobytes()).digest()
