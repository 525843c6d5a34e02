"""Requests to the service, whose errors become the library's own."""

import json
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

import httpx2

from aocstore.errors import (
    AocStoreError,
    DuplicateNameError,
    InputError,
    StaleError,
    TooLargeError,
    UnknownNameError,
)
from aocstore.support.validation import quoted

_LOOPBACK = re.compile(r"localhost|127(\.[0-9]+){3}|::1")
_REFUSALS: dict[int, type[AocStoreError]] = {
    404: UnknownNameError,
    413: TooLargeError,
    422: InputError,
}
_SILENT_SECONDS = 45  # The service sends something on a stream every 15 s.


class ServiceError(AocStoreError):
    """The service cannot be reached, is busy, or does not let this client in."""

    status: int | None = None
    """The HTTP status, or None if no answer came."""

    @property
    def is_passing(self) -> bool:
        """Whether the same request may succeed later."""
        return self.status is None or self.status in (408, 429) or self.status >= 500


class Connection:
    """The routes under /api/directory of one service. Threads may share it."""

    def __init__(self, url: str, token: str, tls: ssl.SSLContext | None, timeout: float) -> None:
        try:
            address = httpx2.URL(url)
        except httpx2.InvalidURL, TypeError:
            address = httpx2.URL()
        is_local = bool(_LOOPBACK.fullmatch(address.host))
        if address.scheme != "https" and not (address.scheme == "http" and is_local):
            raise InputError(
                f"expected an https URL, or an http URL on loopback, not {quoted(url)}"
            )
        if not isinstance(token, str) or not re.fullmatch("[!-~]+", token):
            raise InputError("the token must be printable ASCII without spaces")
        self._place = address.netloc.decode()
        self._http = httpx2.Client(
            base_url=address.copy_with(
                path=f"{address.path.rstrip('/')}/api/directory/", fragment=None
            ),
            headers={"Authorization": f"Bearer {token}"},
            verify=tls or True,
            timeout=timeout,
            limits=httpx2.Limits(max_connections=None),  # Each watch keeps one.
            trust_env=not is_local,  # A proxy would see the token, and reach its own loopback.
        )
        self.close = self._http.close

    def call(self, method: str, route: str, body: object = None, **query: Any) -> Any:
        """Send one request, and return its JSON answer. Parameters that are None are left out."""
        content = None if body is None else json.dumps(body)
        with self._sending(method, route, query, content=content) as response:
            response.read()
            return response.json()

    def edit(self, op: str, **fields: object) -> Any:
        """Send one edit. Unlike a path, a body can hold any name."""
        return self.call("POST", "edits", {"edits": [{"op": op, **fields}]})

    @contextmanager
    def stream(self, route: str, **query: Any) -> Iterator[httpx2.Response]:
        """Open a stream of events."""
        timeout = httpx2.Timeout(self._http.timeout.connect, read=_SILENT_SECONDS)
        with self._sending("GET", route, query, timeout=timeout) as response:
            yield response

    @contextmanager
    def _sending(
        self, method: str, route: str, query: dict[str, Any], **options: Any
    ) -> Iterator[httpx2.Response]:
        if self._http.is_closed:
            raise ServiceError("the client is closed")
        given = {name: value for name, value in query.items() if value is not None}
        try:
            with self._http.stream(method, route, params=given, **options) as response:
                if not response.is_success:
                    response.read()
                    raise self._error(response)
                yield response
        except httpx2.InvalidURL as error:
            raise InputError(f"cannot send these names: {error}") from None
        except (httpx2.HTTPError, json.JSONDecodeError) as error:
            raise ServiceError(f"no answer from the service at {self._place}: {error}") from error

    def _error(self, response: httpx2.Response) -> AocStoreError:
        status, detail = response.status_code, response.reason_phrase
        if response.headers.get("content-type") == "application/json":  # A proxy's page is not.
            detail = response.json().get("detail", detail)
            if status == 409:
                return (StaleError if response.request.method == "GET" else DuplicateNameError)(
                    detail
                )
            if status == 404 and detail == HTTPStatus.NOT_FOUND.phrase:  # It has no such route.
                detail = f"there is no {response.request.url.path}; check the URL"
            elif status in _REFUSALS:
                return _REFUSALS[status](detail)
        error = ServiceError(f"the service at {self._place} answers {status}: {detail}")
        error.status = status
        return error
