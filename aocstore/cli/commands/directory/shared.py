"""What the commands of the directory have in common."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

import click

from aocstore.cli import change_view, output, stores
from aocstore.cli.phrases import counted

if TYPE_CHECKING:
    from aocstore.directory import Directory
    from aocstore.store import Change

provides = click.option("--provides", metavar="NAME", multiple=True, help="A service; repeatable.")
tags = click.option("--tag", "tags", metavar="TAG", multiple=True, help="A tag; repeatable.")


@contextmanager
def editing(
    path: str, as_json: bool, create: bool = True, imported: int = 0
) -> Iterator["Directory"]:
    """Give the directory in one transaction, and then print what changed.

    `imported` counts the components of an import, during which leases are paused.
    """
    from aocstore.directory import Directory
    from aocstore.directory.live import leases

    with stores.for_writing(path, create) as store, leases.arriving():
        if store.read_tables(leases.lapsed):  # They go in a revision of their own.
            Directory(store).expire()
        pause = leases.paused(store, imported) if imported else nullcontext()
        with pause, store.transaction() as change:
            yield Directory(store)
    report(change, as_json)


def report(change: "Change", as_json: bool) -> None:
    """Print what an edit changed."""
    output.result(as_json, change.as_dict(), _headline(change))


@contextmanager
def asking(path: str) -> Iterator["Directory"]:
    """Give the directory at one revision, for reading."""
    from aocstore.directory import Directory, storage

    with stores.read_only(path) as store, store.snapshot():
        yield Directory(store)
        if store.read_tables(storage.is_empty):
            output.note(f"{path} has no components; 'aocstore directory import' adds them.")


def _headline(change: "Change") -> str:
    replaced = len(change.objects) - len(change.objects_added) - len(change.objects_removed)
    if not change:
        return "No component changed."
    line = change_view.headline(change).replace("object", "component")
    return f"{line}, {counted(replaced, 'component')} replaced" if replaced else line
