"""The routes that change objects and attributes."""

from typing import Annotated, Any, Literal, NotRequired

from fastapi import APIRouter, Request, Response
from pydantic import Field, with_config
from typing_extensions import TypedDict

from aocstore.edits import Edit
from aocstore.errors import InputError, TooLargeError, UnknownNameError
from aocstore.formats.records import check_record
from aocstore.store import Store
from aocstore.web import limits
from aocstore.web.messages import IfMatch, read_body, write, writing
from aocstore.web.service import Service


@with_config(extra="forbid")
class Row(TypedDict):
    """An object that exists keeps its data unless `data` is given."""

    attributes: list[str]
    data: NotRequired[Any]


class SetObject(Row):
    op: NotRequired[Literal["set_object", "add_object"]]
    object: str


@with_config(extra="forbid")
class RemoveObject(TypedDict):
    op: Literal["remove_object"]
    object: str


@with_config(extra="forbid")
class AddAttribute(TypedDict):
    op: Literal["add_attribute"]
    attribute: str
    objects: NotRequired[list[str]]


@with_config(extra="forbid")
class RemoveAttribute(TypedDict):
    op: Literal["remove_attribute"]
    attribute: str


@with_config(extra="forbid")
class Batch(TypedDict):
    edits: Annotated[
        list[SetObject | RemoveObject | AddAttribute | RemoveAttribute],
        Field(max_length=limits.EDITS),
    ]


def add_routes(api: APIRouter, service: Service) -> None:
    @api.put("/api/objects/{name:text}", **writing(Row))
    async def set_object(name: str, request: Request, if_match: IfMatch = None) -> Response:
        """Add or replace an object."""
        row = await read_body(request)
        if not isinstance(row, dict) or "object" in row:
            raise InputError('expected a JSON object with "attributes" and, if wanted, "data"')
        record = check_record({"object": name, **row}, ("object", "attributes"), ("data",))
        return await write(service, if_match, Edit("set_object", record).apply)

    @api.delete("/api/objects/{name:text}", **writing())
    async def remove_object(name: str, if_match: IfMatch = None) -> Response:
        """Remove an object."""
        return await write(service, if_match, lambda store: store.remove_object(name))

    @api.post("/api/edits", **writing(Batch))
    async def apply_edits(request: Request, if_match: IfMatch = None) -> Response:
        """Apply edits in order, as one transaction: all of them or none."""
        records = check_record(await read_body(request), ("edits",), ())["edits"]
        if not isinstance(records, list):
            raise InputError('"edits" must be a list')
        if len(records) > limits.EDITS:
            raise TooLargeError(f"there are {len(records):,} edits; the limit is {limits.EDITS:,}")
        return await write(service, if_match, lambda store: _apply(store, records))


def _apply(store: Store, records: list[object]) -> None:
    for number, record in enumerate(records, 1):
        try:
            Edit.from_record(record).apply(store)
        except (InputError, UnknownNameError) as error:
            raise type(error)(f"edit {number}: {error}") from None
