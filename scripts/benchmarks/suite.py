"""Running each part in a process of its own, so that none warms, fills or ends another's."""

import multiprocessing
import sys
from collections.abc import Callable, Iterator
from multiprocessing.queues import SimpleQueue
from time import monotonic

import click

from scripts.benchmarks.parts import (
    analysis,
    builders,
    classes,
    directory,
    edits,
    lattices,
    loading,
)
from scripts.benchmarks.settings import Settings

PARTS: dict[str, Callable[[Settings], Iterator[str]]] = {
    "loading": loading.million,
    "released": loading.against_release,
    "builders": builders.against_fca4j,
    "edits": edits.edits,
    "counting": lattices.counting,
    "covers": lattices.covers,
    "streaming": lattices.streaming,
    "basis": analysis.basis,
    "rules": analysis.rules,
    "relational": analysis.relational,
    "python": classes.python,
    "java": classes.java,
    "directory": directory.directory,
    "ten-million": loading.ten_million,
}


def run(name: str, settings: Settings, table: list[str]) -> bool:
    """Add a part's rows to the table, and say whether it ran to its end."""
    click.echo(f"\n{name}")
    spawning, start = multiprocessing.get_context("spawn"), monotonic()
    rows: SimpleQueue[str] = spawning.SimpleQueue()
    child = spawning.Process(target=_run_here, args=(name, settings, rows))
    child.start()
    child.join()
    while not rows.empty():
        table.append(rows.get())
    click.echo(f"{name} {'FAILED after' if child.exitcode else 'took'} {monotonic() - start:.0f} s")
    return not child.exitcode


def _run_here(name: str, settings: Settings, rows: SimpleQueue[str]) -> None:
    try:
        for row in PARTS[name](settings):
            click.echo(row)
            rows.put(row)
    except click.ClickException as error:
        sys.exit(error.message)
