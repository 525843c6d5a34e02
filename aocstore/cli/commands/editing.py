"""The commands that change a store's objects and attributes."""

import json
import os
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

import click

import aocstore
from aocstore import edits
from aocstore.cli import change_view, options, output, stores
from aocstore.cli.phrases import Folding, counted, totals
from aocstore.edits import Edit, Receipt
from aocstore.errors import DuplicateNameError, InputError, UnknownNameError
from aocstore.formats.io.decoding import label, read_text
from aocstore.formats.io.streams import arriving_text
from aocstore.formats.json_records import Record
from aocstore.support.json_text import parse_json
from aocstore.support.validation import quoted

if TYPE_CHECKING:
    from aocstore.context import Context
    from aocstore.store import Change, Store

_data = click.option("--data", metavar="JSON", help="A JSON value to keep with the object.")


@click.command("import")
@options.store
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@options.reading
@click.option("--rescale", is_flag=True, help="Apply these scales to the earlier rows too.")
@options.as_json
def import_(
    path: str, files: Sequence[str], reading: options.Reading, rescale: bool, as_json: bool
) -> None:
    """Add or replace the objects of context files.

    A FILE is in any format below, gzipped or not; - is standard input. A missing STORE is created.
    The store remembers how a table of values is scaled, so a later table needs no options.

    \b
    aocstore import zoo.db zoo.csv
    aocstore import birds.db birds.xlsx --scale nominal --column eggs=ordinal
    """
    stores.check_store_name(path)
    if os.path.lexists(path) and not reading.get("transpose"):
        with stores.for_writing(path, create=True) as store:
            reading = {**reading, "scales": store.scales or None}
    contexts = [aocstore.read(file, **reading) for file in files]
    with stores.for_writing(path, create=True) as store:
        with store.transaction() as change:
            for context in contexts:
                store.load(context, rescale)
        _note_overlaps(files, contexts)
        output.result(as_json, change.as_dict(), change_view.headline(change))
        if change.summary is None and not as_json:
            output.lines([f"The store has {totals(store.info()._asdict())}"])


def _note_overlaps(files: Sequence[str], contexts: Sequence["Context"]) -> None:
    """Say when a file has replaced objects of an earlier file of the same import."""
    earlier: set[str] = set()
    for file, previous, context in zip(files[1:], contexts, contexts[1:], strict=False):
        earlier.update(previous.objects)
        is_named = not context._object_names.are_numbers
        if is_named and (shared := earlier.intersection(context.objects)):
            objects = counted(len(shared), "object")
            output.note(f"{label(file)} replaced {objects} of earlier files: {quoted(min(shared))}")


@click.command()
@options.store
@click.argument("name", metavar="OBJECT")
@click.argument("attributes", metavar="[ATTR]...", nargs=-1)
@_data
@click.option("--replace", is_flag=True, help="Replace the object's attributes if it exists.")
@options.show_all
@options.as_json
def add(
    path: str,
    name: str,
    attributes: Sequence[str],
    data: str | None,
    replace: bool,
    show_all: bool,
    as_json: bool,
) -> None:
    """Add an object, and print what changed in the order.

    A missing STORE is created.

    \b
    aocstore add zoo.db swan feathers flies swims --data '{"legs": 2}'
    """
    operation = "set_object" if replace else "add_object"
    record: Record = {"op": operation, "object": name, "attributes": list(attributes)}
    try:
        _edit(path, [record | _data_field(data)], show_all, as_json, create=True)
    except DuplicateNameError:
        raise DuplicateNameError(
            f"{path} already has an object {quoted(name)}; use --replace to replace its attributes"
        ) from None


@click.command("set")
@options.store
@click.argument("name", metavar="OBJECT")
@click.argument("cells", metavar="[COLUMN=VALUE]...", nargs=-1)
@_data
@options.show_all
@options.as_json
def set_row(
    path: str, name: str, cells: Sequence[str], data: str | None, show_all: bool, as_json: bool
) -> None:
    """Add or replace one row of values, which the store scales.

    A column that is left out is empty.

    \b
    aocstore set birds.db swan diet=plants eggs=6
    """
    with stores.for_writing(path) as store:
        values = dict(_column_and_value(cell, store.scales) for cell in cells if "=" in cell)
    if len(values) < len(cells):
        raise click.UsageError("Expected COLUMN=VALUE, once for each column.")
    _edit(path, [{"object": name, "values": values, **_data_field(data)}], show_all, as_json)


def _column_and_value(cell: str, columns: Iterable[str]) -> tuple[str, str]:
    """Split at the first equals sign that is not in the name of one of the columns."""
    fitting = [column for column in columns if cell.startswith(f"{column}=")]
    column = max(fitting, key=len, default=cell.partition("=")[0])
    return column, cell[len(column) + 1 :]


def _data_field(text: str | None) -> Record:
    try:
        return {} if text is None else {"data": parse_json(text)}
    except InputError as error:
        raise InputError(f"--data: {error}") from None


@click.command()
@options.store
@click.argument("names", metavar="OBJECT...", nargs=-1, required=True)
@options.show_all
@options.as_json
def remove(path: str, names: Sequence[str], show_all: bool, as_json: bool) -> None:
    """Remove objects, and print what changed in the order.

    \b
    aocstore remove zoo.db duck owl
    """
    records = [{"op": "remove_object", "object": name} for name in dict.fromkeys(names)]
    _edit(path, records, show_all, as_json)


@click.group()
def attribute() -> None:
    """Add or remove attributes."""


@attribute.command("add")
@options.store
@click.argument("name", metavar="ATTR")
@click.argument("objects", metavar="[OBJECT]...", nargs=-1)
@options.show_all
@options.as_json
def add_attribute(
    path: str, name: str, objects: Sequence[str], show_all: bool, as_json: bool
) -> None:
    """Declare an attribute, new or not, and give it to objects.

    A declared attribute stays when no object has it.

    \b
    aocstore attribute add zoo.db nocturnal bat owl
    """
    record = {"op": "add_attribute", "attribute": name, "objects": list(objects)}
    _edit(path, [record], show_all, as_json)


@attribute.command("remove")
@options.store
@click.argument("names", metavar="ATTR...", nargs=-1, required=True)
@options.show_all
@options.as_json
def remove_attribute(path: str, names: Sequence[str], show_all: bool, as_json: bool) -> None:
    """Remove attributes from the store and all its objects.

    \b
    aocstore attribute remove zoo.db nocturnal
    """
    records = [{"op": "remove_attribute", "attribute": name} for name in dict.fromkeys(names)]
    _edit(path, records, show_all, as_json)


def _edit(
    path: str, records: Iterable[Record], show_all: bool, as_json: bool, create: bool = False
) -> None:
    checked = [Edit.from_record(record) for record in records]
    with stores.for_writing(path, create) as store:
        with store.transaction() as change:
            for edit in checked:
                edit.apply(store)
        if as_json:
            output.json_value(change.as_dict())
        else:
            output.lines(_described(store, change, Folding(show_all)))


def _described(store: "Store", change: "Change", folding: Folding) -> list[str]:
    @cache
    def refer(concept_id: int) -> str:
        try:
            return folding.concept(store.concept(concept_id))
        except UnknownNameError:
            return f"#{concept_id}"

    with store.snapshot():
        return [*change_view.described(change, folding, refer), *folding.hint()]


@click.command()
@options.store
@click.argument("file", metavar="EDITS")
@click.option("--atomic", is_flag=True, help="Read to the end, then apply all edits or none.")
@options.encoding
@options.as_json
def apply(path: str, file: str, atomic: bool, encoding: str | None, as_json: bool) -> None:
    """Apply a stream of edits, and acknowledge each.

    EDITS is a file, or - for standard input, with one edit a line. An edit is acknowledged once it
    is durable. A bad line stops the stream and keeps the edits before it. A missing STORE is
    created.

    \b
    {"object": "owl", "attributes": ["flies"], "data": {"legs": 2}}
    {"op": "add_object", "object": "swan", "attributes": ["swims"]}
    {"object": "hen", "values": {"diet": "seeds", "eggs": 12}}
    {"op": "remove_object", "object": "duck"}
    {"op": "add_attribute", "attribute": "white", "objects": ["swan"]}
    {"op": "remove_attribute", "attribute": "flies"}
    """
    stores.check_store_name(path)
    pieces = [read_text(file, encoding)] if atomic else arriving_text(file, encoding)
    with stores.for_writing(path, create=True) as store:
        if atomic:
            _acknowledge(edits.apply_atomically(store, *pieces), as_json)
        else:
            for receipt in edits.apply_stream(store, pieces):
                _acknowledge(receipt, as_json)


def _acknowledge(receipt: Receipt, as_json: bool) -> None:
    output.lines(
        json.dumps({"line": line, "revision": receipt.revision})
        if as_json
        else f"line {line}: revision {receipt.revision}"
        for line in receipt.lines
    )


COMMANDS = [import_, add, set_row, remove, attribute, apply]
