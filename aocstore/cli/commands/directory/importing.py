"""The command that reads lists of components."""

from collections.abc import Sequence
from functools import partial

import click

from aocstore.cli import options, output, stores
from aocstore.cli.commands.directory import shared
from aocstore.errors import InputError
from aocstore.support.gc_pause import no_collections


@click.command("import")
@options.store
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option("--python", is_flag=True, help="FILE is a Python environment; this one if left out.")
@click.option("--source", metavar="NAME", help="Who owns the components; by default, FILE's kind.")
@click.option("--drop-missing", is_flag=True, help="Unregister what the source no longer has.")
@options.encoding
@options.as_json
@no_collections()
def import_(
    path: str,
    files: Sequence[str],
    python: bool,
    source: str | None,
    drop_missing: bool,
    encoding: str | None,
    as_json: bool,
) -> None:
    """Register the components that are new or differ.

    Each FILE is a package-lock.json, uv.lock, poetry.lock or Cargo.lock, CycloneDX or SPDX in
    JSON, a Debian Packages or dpkg status file, or JSON Lines. It may be packed; - is standard
    input.

    \b
    aocstore directory import system.db /var/lib/dpkg/status
    aocstore directory import apps.db shop/package-lock.json --source shop
    aocstore directory import env.db --python .venv
    """
    from aocstore.directory import installed_components, read_sources
    from aocstore.directory.projects import check_default, places_of

    stores.check_store_name(path)
    if python and len(files) > 1:
        raise click.UsageError("--python takes one environment; give each its own --source.")
    if python:
        sources = {"pypi" if source is None else source: installed_components(*files)}
    elif not files:
        raise click.UsageError("Give a FILE, or --python.")
    else:
        sources = read_sources(*files, encoding=encoding, source=source)
    for name, components in sources.items():
        if drop_missing and not components:
            raise InputError(
                f"the source {name} is given no components, so --drop-missing would drop them all"
            )
    if not any(sources.values()):  # A tool that failed leaves an empty file behind.
        output.note("There are no components to import.")
    with shared.editing(path, as_json, imported=sum(map(len, sources.values()))) as opened:
        for name, components in sources.items():
            if source is None:
                given = components, places_of(components), drop_missing
                opened.store.read_tables(partial(check_default, name, *given))
            opened.load(components, drop_missing, name)


COMMANDS = [import_]
