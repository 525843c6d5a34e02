"""The routes that change objects and attributes."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from fastapi import APIRouter, Request, Response
from pydantic import Field, with_config

from aocstore.edits import Edit
from aocstore.store import Store
from aocstore.web import quotas
from aocstore.web.messages import (
    IfMatch,
    answer,
    batch_edit,
    body_fields,
    conditional,
    write,
    write_body,
    writing,
)
from aocstore.web.routes.reading import describe_object
from aocstore.web.service import Service

Value = str | float | bool | None


@with_config(extra="forbid")
class ObjectBody(TypedDict):
    """An object that exists keeps its data unless `data` is given."""

    attributes: list[str]
    data: NotRequired[Any]


class OnObject(TypedDict):
    """With `if_digest`, the object must have that digest or, for null, be absent."""

    object: str
    if_digest: NotRequired[str | None]


class SetObject(ObjectBody, OnObject):
    op: NotRequired[Literal["set_object", "add_object"]]


@with_config(extra="forbid")
class RowBody(TypedDict):
    """A value for each column, which the store scales. A column that is left out is empty."""

    values: dict[str, Value | list[Value]]
    attributes: NotRequired[list[str]]
    data: NotRequired[Any]


class SetRow(RowBody, OnObject):
    op: NotRequired[Literal["set_row"]]


@with_config(extra="forbid")
class RemoveObject(OnObject):
    op: Literal["remove_object"]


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
class EditList(TypedDict):
    edits: Annotated[
        list[SetObject | SetRow | RemoveObject | AddAttribute | RemoveAttribute],
        Field(max_length=quotas.EDITS),
    ]


class Cancellation(TypedDict):
    cancelled: bool


def add_routes(api: APIRouter, service: Service) -> None:
    """Add this module's routes to `api`."""

    @api.put("/api/objects/{name:text}", **writing(ObjectBody))
    async def set_object(name: str, request: Request, if_match: IfMatch = None) -> Response:
        """Add or replace an object."""

        def edit_of(body: object) -> Callable[[Store], object]:
            return Edit.from_record({"object": name, **body_fields(body, ObjectBody)}).apply

        return await write_body(service, if_match, request, edit_of)

    @api.put("/api/rows/{name:text}", **writing(RowBody))
    async def set_row(name: str, request: Request, if_match: IfMatch = None) -> Response:
        """Add or replace an object by its values."""

        def edit_of(body: object) -> Callable[[Store], object]:
            fields = body_fields(body, RowBody)
            return Edit.from_record({"op": "set_row", "object": name, **fields}).apply

        return await write_body(service, if_match, request, edit_of)

    @api.delete("/api/objects/{name:text}", **writing())
    async def remove_object(name: str, request: Request, if_match: IfMatch = None) -> Response:
        """Remove an object."""
        return await write(service, if_match, request, lambda store: store.remove_object(name))

    @api.post("/api/edits", **writing(EditList))
    async def apply_edits(request: Request, if_match: IfMatch = None) -> Response:
        """Apply edits in order, as one transaction: all of them or none."""
        return await write_body(service, if_match, request, lambda body: batch_edit(body, _edit))

    @api.post("/api/cancel", response_model=Cancellation)
    async def cancel(id: str) -> Response:
        """Drop the write with this id in its header Write-Id, unless its commit has begun."""
        return answer({"cancelled": not service.outcomes.settle(id, keep=False)})


def _edit(record: Any) -> Callable[[Store], object]:
    def digest_in(store: Store) -> str | None:
        name = record["object"]
        return describe_object(store, name)["digest"] if store.has_object(name) else None

    if isinstance(record, dict) and "object" in record and "if_digest" in record:
        wanted = record.pop("if_digest")
        return conditional(Edit.from_record(record).apply, wanted, digest_in)
    return Edit.from_record(record).apply
