"""The commands that bring classes into a store."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from aocstore import classes as library
from aocstore.cli import options, output
from aocstore.cli.commands.classes.shared import counted_classes, exclude_option, root_option
from aocstore.cli.phrases import counted
from aocstore.cli.stores import for_writing

if TYPE_CHECKING:
    from aocstore.classes import Scan


@click.command()
@options.store
@click.argument("source", metavar="PATH")
@exclude_option
@root_option
@options.as_json
def scan(
    path: str, source: str, exclude: Sequence[str], roots: Sequence[str], as_json: bool
) -> None:
    """Store the classes of Python or Java code, without running it.

    A later scan parses only the files that changed.

    \b
    aocstore classes scan code.db src/shop --exclude migrations
    """
    with for_writing(path, create=True) as store:
        _report(library.scan(store, source, exclude, roots), as_json)


@click.command("import")
@options.store
@click.argument("file")
@click.option("--source", metavar="NAME", help="Replace the classes last imported by this name.")
@options.encoding
@options.as_json
def import_(path: str, file: str, source: str | None, encoding: str | None, as_json: bool) -> None:
    """Store the classes of another language, from JSON Lines.

    \b
    aocstore classes import code.db shapes.jsonl
    """
    with for_writing(path, create=True) as store:
        _report(library.load(store, file, source, encoding), as_json)


def _report(scan: "Scan", as_json: bool) -> None:
    for skipped in scan.skipped:
        output.note(f"skipped {skipped.path}: {skipped.reason}")
    for doubt in scan.doubts:
        output.note(doubt)
    for folder in scan.replaced:
        output.note(f"replaced what was scanned in {folder}")
    counts = {key: getattr(scan, key) for key in ("files", "parsed", "dropped", "classes")}
    state = {"revision": scan.change.revision, "changed": bool(scan.change)}
    gaps = {"skipped": [each._asdict() for each in scan.skipped], "doubts": scan.doubts}
    value = {**state, **counts, **gaps}
    losses = {"dropped": scan.dropped, "skipped": len(scan.skipped)}
    parts = [f"{scan.parsed:,} parsed", *(f"{n:,} {word}" for word, n in losses.items() if n)]
    revision = f"{'Revision' if scan.change else 'Still revision'} {scan.change.revision}"
    summary = f"{counted(scan.files, 'file')} ({', '.join(parts)}), {counted_classes(scan.classes)}"
    output.result(as_json, value, f"{revision}: {summary}")


COMMANDS = [scan, import_]
