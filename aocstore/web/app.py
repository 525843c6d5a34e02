"""Puts the routes, the page and the access check together, and turns errors into statuses."""

from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse
from starlette.types import ASGIApp

from aocstore.errors import (
    AocStoreError,
    DuplicateNameError,
    InputError,
    StaleError,
    UnknownNameError,
)
from aocstore.support.validation import quoted
from aocstore.web.access import AccessCheck
from aocstore.web.exposure import Exposure
from aocstore.web.messages import Route, answer, errors, problem
from aocstore.web.routes import (
    classes,
    components,
    directory,
    editing,
    events,
    features,
    lattice,
    live,
    reading,
    registering,
    rules,
)
from aocstore.web.service import Service

_PAGE = Path(__file__).with_name("page")
# Windows looks media types up in its registry, which may give one that browsers refuse for scripts.
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_STATUSES = {UnknownNameError: 404, DuplicateNameError: 409, StaleError: 409, InputError: 422}


def create_app(service: Service, exposure: Exposure) -> ASGIApp:
    """Make the ASGI application, which answers only requests that have a token."""
    app = FastAPI(
        title="aocstore",
        version=version("aocstore"),
        # FastAPI's own route would take any parameter, and its viewers load other sites' scripts.
        openapi_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        responses=errors(400, 401, 403, 410, 422, 503),
        generate_unique_id_function=lambda route: route.name,
    )
    app.router.route_class = Route
    for routes in (
        reading,
        editing,
        events,
        lattice,
        rules,
        features,
        directory,
        components,
        registering,
        live,
        classes,
    ):
        routes.add_routes(app.router, service)
    _add_page(app)
    _add_health(app, service)
    _add_error_handlers(app)
    _add_description(app)
    return AccessCheck(app, exposure, service.read_only)


def _add_page(app: FastAPI) -> None:
    files = {f"/page/{p.relative_to(_PAGE).as_posix()}": p for p in _PAGE.rglob("*.*")}
    files["/"] = _PAGE / "index.html"

    async def send_file(request: Request) -> Response:
        if file := files.get(request.scope["path"]):
            return FileResponse(file, media_type=_TYPES.get(file.suffix))
        raise HTTPException(404)

    for path in ("/", "/page/{file:text}"):
        app.add_route(path, send_file, include_in_schema=False)


def _add_health(app: FastAPI, service: Service) -> None:
    @app.api_route("/health", methods=["GET", "HEAD"], include_in_schema=False)
    async def health() -> Response:
        try:
            await service.read(lambda: service.store.revision)
        except AocStoreError:  # This route needs no token, and the error would name the file.
            return problem(503, "the store cannot be read")
        return answer({"status": "ok"})


def _add_error_handlers(app: FastAPI) -> None:
    @app.exception_handler(AocStoreError)
    async def refused(_: Request, error: AocStoreError) -> Response:
        statuses = (status for kind, status in _STATUSES.items() if isinstance(error, kind))
        return problem(next(statuses, 503), str(error))

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        shown = "" if first["type"] == "missing" else f", not {quoted(first['input'])}"
        return problem(422, f"the parameter '{first['loc'][1]}': {first['msg']}{shown}")

    @app.exception_handler(HTTPException)
    async def unanswered(request: Request, error: HTTPException) -> Response:
        response = problem(error.status_code, error.detail)
        if error.status_code == 405:  # Starlette would name the methods of one route only.
            path = request.scope["path"]
            routes: list[Any] = app.routes
            methods = {m for r in routes if r.path_regex.match(path) for m in r.methods}
            response.headers["allow"] = ", ".join(sorted(methods))
        return response


def _add_description(app: FastAPI) -> None:
    """Serve the OpenAPI description, with what FastAPI cannot see: the token and bodies' types."""

    @cache
    def described() -> dict[str, Any]:
        description = app.openapi()
        components = description["components"]
        components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        description["security"] = [{"token": []}]
        for operations in description["paths"].values():
            for operation in operations.values():
                if body := operation.get("requestBody"):
                    schema = body["content"]["application/json"]["schema"]
                    components["schemas"].update(schema.pop("$defs", {}))
        return description

    @app.api_route("/api/openapi.json", methods=["GET", "HEAD"], include_in_schema=False)
    async def openapi() -> Response:
        return answer(described())
