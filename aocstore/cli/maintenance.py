"""The commands that check and repair the stored order."""

from typing import TYPE_CHECKING

import click

from aocstore.cli import change_view, options, output, stores
from aocstore.cli.phrases import Folding, counted, escaped
from aocstore.errors import StorageError

if TYPE_CHECKING:
    from aocstore.store import Store


@click.command()
@stores.reads_store
@options.algorithm("all")
@options.show_all
@options.as_json
def verify(store: "Store", algorithm: str, show_all: bool, as_json: bool) -> None:
    """Compare the stored order with a batch build.

    Each difference gets a line, and the exit status is 1 if there is any. With --algorithm all,
    the store is checked against Hermes, Ceres and Pluton.

    \b
    aocstore verify zoo.db
    """
    result = store.verify(algorithm)
    if as_json:
        keys = ("ok", "differences", "revision", "concepts", "edges")
        output.json_value({key: getattr(result, key) for key in keys})
    elif result.ok:
        sizes = f"{counted(result.concepts, 'concept')} and {counted(result.edges, 'edge')}"
        source = "Hermes, Ceres and Pluton" if algorithm == "all" else "a batch build"
        output.lines([f"Revision {result.revision} is correct: {sizes} match {source}."])
    else:
        folding = Folding(show_all)
        output.lines([*folding.lines(result.differences, escaped), *folding.hint()])
    if not result.ok:
        raise StorageError("the stored order differs from a batch build; 'rebuild' repairs it")


@click.command()
@options.store
@options.algorithm()
@options.show_all
@options.as_json
def rebuild(path: str, algorithm: str, show_all: bool, as_json: bool) -> None:
    """Build the order anew from the objects' attributes.

    \b
    aocstore rebuild zoo.db
    """
    with stores.for_writing(path) as store:
        change = store.rebuild(algorithm)
    if as_json:
        output.json_value(change.as_dict())
    else:
        folding = Folding(show_all)
        output.lines([*change_view.described(change, folding), *folding.hint()])


COMMANDS = [verify, rebuild]
