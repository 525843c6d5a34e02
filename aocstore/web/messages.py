"""What all routes share: parameters, request bodies, answers and errors."""

import asyncio
from collections.abc import Callable, Coroutine
from hashlib import blake2b
from typing import Annotated, Any, TypedDict, get_origin, get_type_hints

import orjson
from anyio import from_thread
from fastapi import Header, Query, Request, Response
from fastapi.routing import APIRoute
from pydantic import Field, TypeAdapter, create_model
from starlette.convertors import PathConvertor, register_url_convertor
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from aocstore.errors import InputError, TooLargeError, UnknownNameError
from aocstore.formats.json_records import check_keys
from aocstore.store import Store
from aocstore.store.reading.paging import Page
from aocstore.support.json_text import parse_json
from aocstore.support.validation import quoted
from aocstore.web import quotas
from aocstore.web.service import Edit, Service

LARGEST = 2**53 - 1  # JavaScript reads no larger integer exactly.

Number = Annotated[int, Field(ge=0, le=LARGEST)]
Revision = Annotated[int | None, Query(ge=0, le=LARGEST)]
Limit = Annotated[int, Field(ge=0, le=quotas.PAGE)]
Terms = Annotated[list[str], Query(default_factory=list, description="Repeat it for each name.")]
IfMatch = Annotated[
    str | None,
    Header(
        pattern='^([0-9]{1,16}|"[0-9]{1,16}")$',
        description="Write only if the store is still at this revision.",
    ),
]

_MEANINGS = {
    400: "The request is malformed, or its URL is not UTF-8.",
    401: "The token is missing or wrong.",
    403: "The Host or Origin is foreign, or the service or the token is read-only.",
    404: "There is no such name or concept.",
    408: "The body did not arrive in time.",
    409: "The name is taken, the revision is gone, or the write was cancelled.",
    410: "The header Service-Id names another run of the service.",
    412: "The store is not at the revision in If-Match, or a digest does not match.",
    413: "The body is too large.",
    422: "A parameter or the body is unknown, repeated, malformed, refused or past a limit.",
    429: "There are too many listeners.",
    503: "The store is busy, or cannot be read or written.",
}


class ErrorBody(TypedDict):
    """The cause of an error, on one line."""

    detail: str


class Listed[T](Page[T]):
    """One page of a list, with the revision that it was read from."""

    revision: int


_Move = Annotated[list[int | None], Field(min_length=2, max_length=2)]
_Edge = Annotated[list[int], Field(min_length=2, max_length=2)]


class Change(TypedDict):
    """What one revision did. Names map to [concept before, after]. Edges are [child, parent].

    After a large load or a repair, `summary` has the store's totals in place of these details.
    """

    revision: int
    objects: dict[str, _Move]
    attributes: dict[str, _Move]
    concepts_added: list[int]
    concepts_removed: list[int]
    concepts_relabelled: list[int]
    edges_added: list[_Edge]
    edges_removed: list[_Edge]
    bottom: int | None
    summary: dict[str, int] | None


class Route(APIRoute):
    """Refuses what an endpoint does not take, or else a misspelt filter would match everything."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        """Put the checks before FastAPI's own handler."""
        handler, parameters = super().get_route_handler(), self.dependant.query_params
        is_list = {one.name: get_origin(one.field_info.annotation) is list for one in parameters}
        taken = ", ".join(map(repr, is_list)) or "no query parameters"
        takes_body = "requestBody" in (self.openapi_extra or {})

        async def handle(request: Request) -> Response:
            for name in request.query_params:
                if name not in is_list:
                    raise InputError(f"unknown parameter {quoted(name)}; this route takes {taken}")
                if not is_list[name] and len(request.query_params.getlist(name)) > 1:
                    raise InputError(f"the parameter '{name}' is given twice; it takes one value")
            for name in (one.alias for one in self.dependant.header_params):
                if len(request.headers.getlist(name)) > 1:
                    raise InputError(f"the header '{name}' is given twice; it takes one value")
            has_body = "content-length" in request.headers or "transfer-encoding" in request.headers
            if has_body and not takes_body and await _receive(request):
                raise InputError(f"unexpected body; this route takes {taken}")
            return await handler(request)

        return handle


class _AnyText(PathConvertor):
    regex = "(?s:.*)"  # Starlette's own convertor stops at a line break, which a name may have.


register_url_convertor("text", _AnyText())


def shape_of(record: type, **more: type) -> Any:
    """Describe the JSON object that has the fields of one of the library's records."""
    fields: dict[str, Any] = {**get_type_hints(record), **more}
    return create_model(record.__name__, **fields)


def errors(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """Describe the error statuses of a route, for OpenAPI."""
    return {status: {"model": ErrorBody, "description": _MEANINGS[status]} for status in statuses}


def writing(body: type | None = None) -> dict[str, Any]:
    """Describe a route that writes. `body` is only for OpenAPI; the library checks the values."""
    route = {"response_model": Change, "responses": errors(404, 408, 409, 412, 413)}
    if body is None:
        return route
    schema = TypeAdapter(body).json_schema(ref_template="#/components/schemas/{model}")
    content = {"application/json": {"schema": schema}}
    return {**route, "openapi_extra": {"requestBody": {"required": True, "content": content}}}


def body_fields(body: object, shape: type) -> dict[str, Any]:
    """Return a parsed body if it is a JSON object with no keys but those of `shape`."""
    return check_keys(body, shape.__annotations__)


def batch_edit(body: object, edit_of: Callable[[Any], Edit]) -> Edit:
    """Make one edit of the records in a body's list `edits`."""
    records = check_keys(body, ["edits"]).get("edits")
    if not isinstance(records, list):
        raise InputError('expected a JSON object with "edits", a list')
    if (count := len(records)) > quotas.EDITS:
        raise TooLargeError(f"there are {count:,} edits; the limit is {quotas.EDITS:,}")
    edits = _each(edit_of, records)
    return lambda store: _each(lambda edit: edit(store), edits)


def _each[T](step: Callable[[Any], T], edits: list[Any]) -> list[T]:
    """Apply a step to each edit. An error gets the number of the edit."""
    done: list[T] = []
    try:
        for edit in edits:
            done.append(step(edit))
    except (InputError, UnknownNameError) as error:
        raise type(error)(f"edit {len(done) + 1}: {error}") from None
    return done


def digest_of(*parts: object) -> str:
    """Sum up what an edit would replace, for its key `if_digest`."""
    return blake2b(orjson.dumps(parts), digest_size=12).hexdigest()


def conditional(edit: Edit, wanted: object, digest_in: Callable[[Store], str | None]) -> Edit:
    """Let an edit first check its `if_digest`, in the same transaction."""
    if not isinstance(wanted, str | None):
        raise InputError(f'"if_digest" must be text or null, not {quoted(wanted)}')

    def checked(store: Store) -> object:
        if (found := digest_in(store)) != wanted:
            state = "is gone" if found is None else "exists" if wanted is None else "has changed"
            raise HTTPException(412, f"what the edit would replace {state}")
        return edit(store)

    return checked


def answer(value: object, status: int = 200) -> Response:
    """Make a JSON response."""
    return Response(orjson.dumps(value), status, media_type="application/json")


def problem(status: int, detail: str) -> Response:
    """Make an error response, whose cause is on one line."""
    line = " ".join(detail.splitlines()).encode(errors="backslashreplace").decode()
    return answer({"detail": line}, status)


async def write(service: Service, if_match: str | None, request: Request, edit: Edit) -> Response:
    """Run an edit, and answer with its change."""
    return await _write(service, if_match, request, lambda: edit)


async def write_body(
    service: Service, if_match: str | None, request: Request, edit_of: Callable[[Any], Edit]
) -> Response:
    """Run the edit that `edit_of` makes of the JSON body, which is parsed off the event loop."""
    body = await _receive(request)
    return await _write(service, if_match, request, lambda: edit_of(_parse(body)))


async def _write(
    service: Service, if_match: str | None, request: Request, prepare: Callable[[], Edit]
) -> Response:
    """The last step before the commit asks whether the client still wants the write."""

    async def confirm() -> None:
        is_wanted = not await request.is_disconnected()
        if write_id := request.headers.get("write-id"):
            is_wanted = service.outcomes.settle(write_id, is_wanted)
        if not is_wanted:
            raise HTTPException(409, "the write was cancelled")

    def prepare_confirmed() -> Edit:
        edit = prepare()
        return lambda store: (edit(store), from_thread.run(confirm))

    revision = None if if_match is None else int(if_match.strip('"'))
    return answer((await service.write(prepare_confirmed, revision)).as_dict())


def _parse(body: bytearray) -> Any:
    """Parse JSON as in a file: integers stay exact, and repeated keys are refused."""
    try:
        return parse_json(body.decode())
    except UnicodeDecodeError as error:
        raise InputError(f"the body is not UTF-8, at byte {error.start + 1}") from None


async def _receive(request: Request) -> bytearray:
    too_large = HTTPException(413, f"the body is over the limit of {quotas.BODY_BYTES:,} bytes")
    if int(request.headers.get("content-length", 0)) > quotas.BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(quotas.STALLED_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > quotas.BODY_BYTES:
                    raise too_large
    except TimeoutError, ClientDisconnect:
        raise HTTPException(408, f"the body took over {quotas.STALLED_SECONDS} s") from None
    return body
