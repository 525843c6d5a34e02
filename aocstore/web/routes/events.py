"""The change log, in pages and as a stream of server-sent events."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import TypedDict

from fastapi import APIRouter, Response

from aocstore.errors import AocStoreError
from aocstore.store import Store
from aocstore.web import quotas
from aocstore.web.messages import Change, Limit, Number, Revision, answer, errors
from aocstore.web.service import Service
from aocstore.web.streams import LastEventId, Stream, event, streaming

_POLL_SECONDS = 0.1  # Nothing tells us when another process commits.
_PING_SECONDS = 1  # The page takes a few seconds of silence for a server that hangs.
_CHANGES_AT_ONCE = 32


class Changes(TypedDict):
    revision: int
    changes: list[Change]


def add_routes(api: APIRouter, service: Service) -> None:
    """Add this module's routes to `api`."""
    store, places = service.store, asyncio.Semaphore(quotas.LISTENERS)

    @api.get("/api/changes", response_model=Changes, responses=errors(409))
    async def changes(since: Number = 0, limit: Limit = 100) -> Response:
        """The changes after a revision, oldest first."""

        def question() -> Response:
            found = [change.as_dict() for change in store.changes(since, limit)]
            return answer({"revision": store.revision, "changes": found})

        return await service.read_slowly(question)

    @api.get("/api/events", **streaming())
    async def events(since: Revision = None, last_event_id: LastEventId = None) -> Response:
        """The changes after Last-Event-ID, or else after `since`, or else from now on.

        An event `change` has a change as its data. After an event `reset`, whose data is
        `{"revision": N}`, the client must read the store anew. An event's id is its revision.
        """
        start = since if last_event_id is None else last_event_id
        if start is None:
            start = await service.read(lambda: store.revision)
        return Stream(_follow(service, start), places, f"{quotas.LISTENERS} listeners")


async def _follow(service: Service, since: int) -> AsyncIterator[bytes]:
    """Each listener reads the log at its own pace, so nothing piles up for a slow one."""
    ping_due = 0.0
    with suppress(AocStoreError):  # The client reconnects, and then gets the error as a status.
        while not service.is_stopping:
            since, text = await service.read(partial(_events_after, service.store, since))
            if text or monotonic() >= ping_due:
                ping_due = monotonic() + _PING_SECONDS
                yield text or b": ping\n\n"
                await asyncio.sleep(0)
            else:
                await service.wait_for_write(_POLL_SECONDS)


def _events_after(store: Store, since: int) -> tuple[int, bytes]:
    revision = store.revision
    if since == revision:
        return since, b""
    if not store.log_start <= since < revision:
        return revision, event("reset", revision, {"revision": revision})
    events = []
    for change in store.changes(since, _CHANGES_AT_ONCE):
        since = change.revision
        events.append(event("change", since, change.as_dict()))
        if change.summary:
            events.append(event("reset", since, {"revision": since}))
    return since, b"".join(events)
