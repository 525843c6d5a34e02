"""Checks the Host, the Origin and the token before any route runs or any body is read."""

import re
from hmac import compare_digest
from secrets import token_hex
from urllib.parse import unquote_to_bytes

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from aocstore.web.exposure import Exposure
from aocstore.web.messages import problem

_NO_SNIFFING = (b"x-content-type-options", b"nosniff")
_API_HEADERS = [_NO_SNIFFING, (b"cache-control", b"no-store")]
_PAGE_HEADERS = [
    _NO_SNIFFING,
    (b"cache-control", b"no-cache"),
    (b"referrer-policy", b"same-origin"),
    (
        b"content-security-policy",
        b"default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; "
        b"frame-ancestors 'none'",
    ),
]


async def is_read_only(request: Request) -> bool:
    """Tell whether this caller's writes are refused."""
    return bool(request.scope["read_only"])


class AccessCheck:
    """Wraps an application, to refuse unauthorised requests and to add security headers."""

    def __init__(self, app: ASGIApp, exposure: Exposure, read_only: bool) -> None:
        self._app, self._read_only = app, read_only
        self._token = exposure.token.encode()
        self._read_token = exposure.read_token.encode() if exposure.read_token else None
        # Any port will do, so that a tunnel works. Checking the name stops DNS rebinding.
        names = "|".join(map(re.escape, exposure.host_names()))
        self._hosts = re.compile(f"({names})(:[0-9]{{1,5}})?".encode())
        self._scheme = b"https://" if exposure.is_encrypted else b"http://"
        self._id = token_hex(8).encode()
        self._api_headers = [*_API_HEADERS, (b"service-id", self._id)]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_api = scope["path"].startswith("/api")
        added = self._api_headers if is_api else _PAGE_HEADERS

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = message["headers"] + added
            await send(message)

        await (self._refusal(scope, is_api) or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope, is_api: bool) -> Response | None:
        headers = dict(scope["headers"])
        host = headers.get(b"host", b"").lower()
        if not self._hosts.fullmatch(host):
            return problem(403, "the Host header must be localhost, or a name in --allow-host")
        origins = (value for key, value in scope["headers"] if key == b"origin")
        if any(origin != self._scheme + host for origin in origins):
            return problem(403, "the Origin header names another site")
        if is_api:
            scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
            is_writer = compare_digest(token.strip(), self._token)
            is_reader = self._read_token and compare_digest(token.strip(), self._read_token)
            if not (is_writer or is_reader) or scheme.lower() != b"bearer":
                refusal = problem(401, "the header 'Authorization: Bearer TOKEN' needs the token")
                refusal.headers["www-authenticate"] = "Bearer"
                return refusal
            # Another store may be served at this address by now.
            if headers.get(b"service-id", self._id) != self._id:
                return problem(410, "the service was restarted since it gave that Service-Id")
            scope["read_only"] = self._read_only or not is_writer
            if scope["read_only"] and scope["method"] not in ("GET", "HEAD"):
                return problem(403, f"the {'service' if self._read_only else 'token'} is read-only")
        try:
            # The server would replace such bytes, and so turn one name into another.
            unquote_to_bytes(scope["raw_path"] + b"?" + scope["query_string"]).decode()
        except UnicodeDecodeError:
            return problem(400, "the URL is not percent-encoded UTF-8")
        return None
