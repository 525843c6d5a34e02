"""Streams of edits and questions made from a context, timed one call at a time."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter

import click
import numpy as np

from aocstore import Context, Store

Call = tuple[str, Callable[[], object]]

SMALL_ANSWER = 20  # names or concepts


def edits(store: Store, context: Context, count: int) -> Iterator[Call]:
    """Remove random objects, bring them back under other objects' rows, and put those right.

    The store ends with the relation that it began with.
    """
    chance = random.Random(1)
    size = min(count, max(1, len(context.objects) // 3))
    for _ in range(count // size):
        names = chance.sample(context.objects, size)
        rows = {name: sorted(context.intent([name])) for name in names}
        for name in names:
            yield "remove", partial(store.remove_object, name)
        chance.shuffle(names)
        borrowed = dict(zip(names, [*names[1:], names[0]], strict=True))
        for name in names:
            yield "add", partial(store.add_object, name, rows[borrowed[name]])
        chance.shuffle(names)
        for name in names:
            yield "replace", partial(store.set_object, name, rows[name])


def awkward_edits(store: Store, context: Context, count: int) -> Iterator[Call]:
    """Edit with a declared attribute that none has, then with one that nearly all have too."""
    store.add_attribute("(unused)")
    for kind, call in edits(store, context, count):
        yield f"{kind}, unused attribute", call
    for _ in range(10):
        yield "add, no attributes", partial(store.add_object, "(bare)", [])
        yield "remove, no attributes", partial(store.remove_object, "(bare)")
    store.add_attribute("(common)", context.objects[10:])
    for kind, call in edits(store, store.context(), count):
        yield f"{kind}, common attribute", call


def questions(store: Store, context: Context, count: int) -> Iterator[Call]:
    """Ask about random rows. The context, not the store, tells which have small answers."""
    chance = random.Random(2)

    def read_concept(name: str) -> object:
        concept = store.object_concept(name)
        return concept.intent, concept.extent

    def walk(name: str) -> object:
        concept = store.object_concept(name)
        return concept.parents, concept.children

    for kind in ("find", "object_concept", "classify", "parents and children"):
        for name in chance.choices(context.objects, k=count):
            row = sorted(context.intent([name]))
            if kind == "classify" and len(row) > 1:  # so that it is seldom a stored intent
                row.pop(chance.randrange(len(row)))
            if len(context.extent(row)) <= SMALL_ANSWER:
                calls: dict[str, Callable[[], object]] = {
                    "find": partial(store.find, row),
                    "object_concept": partial(read_concept, name),
                    "classify": partial(store.classify, row),
                    "parents and children": partial(walk, name),
                }
                yield kind, calls[kind]


def timed(calls: Iterator[Call]) -> dict[str, list[float]]:
    """Return the seconds of each call by kind."""
    times = defaultdict(list)
    for kind, call in calls:
        start = perf_counter()
        call()
        times[kind].append(perf_counter() - start)
    return times


def report(times: dict[str, list[float]], floor: float) -> None:
    heading = f"floor {floor * 1e3:.3f} ms"
    click.echo(f"  {heading:28}{'calls':>6}{'median':>19}{'99th percentile':>20}{'worst':>20}")
    for kind, seconds in times.items():
        figures = np.percentile(seconds, [50, 99, 100])
        cells = (f"{one * 1e3:9.3f} ms{one / floor:7.1f}x" for one in figures)
        click.echo(f"  {kind:27}{len(seconds):6}{''.join(cells)}")
