"""The routes that change the component directory."""

import json
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import Annotated, Any, Literal, NotRequired, TypedDict

import sqlalchemy as sa
from fastapi import APIRouter, Request, Response
from pydantic import Field, with_config

from aocstore.directory import Component, Directory, editing, storage
from aocstore.directory.component import Requirement
from aocstore.directory.directory import checked_components, checked_names
from aocstore.directory.live.leases import LONGEST_TTL, check_ttl, paused, running
from aocstore.errors import AocStoreError, InputError
from aocstore.formats.json_records import check_record
from aocstore.store import Store
from aocstore.support.validation import check_choice, check_name, quoted
from aocstore.web import quotas
from aocstore.web.messages import (
    IfMatch,
    batch_edit,
    body_fields,
    conditional,
    digest_of,
    write,
    write_body,
    writing,
)
from aocstore.web.service import Edit, Service


@with_config(extra="forbid")
class Details(TypedDict, total=False):
    provides: list[str]
    requires: list[Requirement]
    tags: list[str]
    version: str | None
    data: Any
    ecosystem: str | None
    architecture: str | None
    multi_arch: Literal["no", "same", "foreign", "allowed"] | None
    essential: bool


class Registration(Details):
    """With a `ttl`, the component goes unless it is renewed within that many seconds."""

    ttl: NotRequired[Annotated[float, Field(gt=0, le=LONGEST_TTL)] | None]


class NamedComponent(Details):
    name: str


@with_config(extra="forbid")
class ComponentList(TypedDict):
    components: list[NamedComponent]
    drop_missing: NotRequired[bool]
    source: NotRequired[str | None]


class Register(Registration):
    """With `if_digest`, what it replaces must have that digest or, for null, there must be none."""

    if_digest: NotRequired[str | None]
    op: Literal["register"]
    name: str


@with_config(extra="forbid")
class Unregister(TypedDict):
    op: Literal["unregister"]
    name: str | list[str]


@with_config(extra="forbid")
class Renew(TypedDict):
    op: Literal["renew"]
    name: str


@with_config(extra="forbid")
class SubtypeEdit(TypedDict):
    op: Literal["declare_subtype", "withdraw_subtype"]
    sub: str
    sup: str


@with_config(extra="forbid")
class Expire(TypedDict):
    op: Literal["expire"]


@with_config(extra="forbid")
class DirectoryEdits(TypedDict):
    edits: Annotated[
        list[Register | Unregister | Renew | SubtypeEdit | Expire], Field(max_length=quotas.EDITS)
    ]


_service = partial(check_name, kind="service")
# Each call with a check for each of its arguments, which runs before the transaction.
_CALLS: dict[str, tuple[Callable[..., object], dict[str, Callable[[Any], object]]]] = {
    "unregister": (Directory.unregister, {"name": checked_names}),
    "renew": (Directory.renew, {"name": partial(check_name, kind="component")}),
    "declare_subtype": (Directory.declare_subtype, {"sub": _service, "sup": _service}),
    "withdraw_subtype": (Directory.withdraw_subtype, {"sub": _service, "sup": _service}),
    "expire": (Directory.expire, {}),
}


def add_routes(api: APIRouter, service: Service) -> None:
    """Add this module's routes to `api`."""
    one = "/api/directory/components/{name:text}"

    async def write_after_expiry(
        if_match: str | None, request: Request, edit_of: Callable[[Any], Edit]
    ) -> Response:
        def prepare(body: object) -> Edit:
            edit = edit_of(body)
            # Otherwise one revision would hide an expiry behind the component's return.
            Directory(service.writer).expire()
            return edit

        return await write_body(service, if_match, request, prepare)

    @api.put(one, **writing(Registration))
    async def register(name: str, request: Request, if_match: IfMatch = None) -> Response:
        """Add or replace a component. A requirement is a name, or a list of alternatives."""

        def edit_of(body: object) -> Edit:
            return _registration({"name": name, **body_fields(body, Registration)})

        return await write_after_expiry(if_match, request, edit_of)

    @api.delete(one, **writing())
    async def unregister(name: str, request: Request, if_match: IfMatch = None) -> Response:
        """Remove a component."""
        return await write(
            service, if_match, request, lambda store: Directory(store).unregister(name)
        )

    @api.post("/api/directory/renew", **writing())
    async def renew(name: str, request: Request, if_match: IfMatch = None) -> Response:
        """Start a component's lease anew, which makes no revision. One that has ended gets 404."""
        return await write(service, if_match, request, lambda store: Directory(store).renew(name))

    @api.post("/api/directory/components", **writing(ComponentList))
    async def load_components(request: Request, if_match: IfMatch = None) -> Response:
        """Import a list of components: only the difference, and all of it or none."""
        pause = ExitStack()

        def edit_of(body: object) -> Edit:
            components, drop_missing, source = _import(body)
            pause.enter_context(paused(service.writer, len(components)))
            return lambda store: Directory(store).load(components, drop_missing, source)

        try:
            return await write_after_expiry(if_match, request, edit_of)
        finally:
            with suppress(AocStoreError):
                await service.write(lambda: lambda _: pause.close(), None)

    @api.post("/api/directory/edits", **writing(DirectoryEdits))
    async def edit_directory(request: Request, if_match: IfMatch = None) -> Response:
        """Apply edits of components and subtypes in order: all of them or none."""
        return await write_after_expiry(if_match, request, lambda body: batch_edit(body, _edit))


def component_digest(db: sa.Connection, entry: storage.Entry) -> str:
    """Sum up all that a registration in a component's place would replace."""
    held = running(db, [entry.label]).get(entry.label)
    return digest_of(json.dumps(entry.component.record()), entry.source, held and held.ttl)


def _registration(fields: dict[str, Any]) -> Edit:
    ttl, has_condition = check_ttl(fields.pop("ttl", None)), "if_digest" in fields
    wanted = fields.pop("if_digest", None)
    component = Component.from_record(fields)

    def register(store: Store) -> object:
        return Directory(store).register(*component, ttl=ttl)

    def digest(db: sa.Connection) -> str | None:
        entry = editing.replaced_by(component, storage.by_name(db, [component.name]), bool(ttl))
        return entry and component_digest(db, entry)

    if has_condition:
        return conditional(register, wanted, lambda store: store.read_tables(digest))
    return register


def _import(body: object) -> tuple[list[Component], bool, str | None]:
    fields = check_record(body, ["components"], ["drop_missing", "source"])
    components, drop_missing = (
        checked_components(fields["components"]),
        fields.get("drop_missing", False),
    )
    if not isinstance(drop_missing, bool):
        raise InputError(f'"drop_missing" must be true or false, not {quoted(drop_missing)}')
    if (source := fields.get("source")) is not None:
        check_name(source, "source")
    return components, drop_missing, source


def _edit(record: object) -> Edit:
    if not isinstance(record, dict):
        raise InputError(f'expected a JSON object with "op", not {quoted(record)}')
    op = record.pop("op", None)
    check_choice(op, ["register", *_CALLS], "op")
    if op == "register":
        return _registration(record)
    call, checks = _CALLS[op]
    fields = check_record({"op": op, **record}, ["op", *checks], [])
    arguments = [check(fields[key]) for key, check in checks.items()]
    return lambda store: call(Directory(store), *arguments)
