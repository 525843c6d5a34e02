"""The whole concept lattice, a page at a time."""

import heapq
from collections.abc import Iterator
from contextlib import closing
from time import monotonic
from typing import Annotated, TypedDict

from fastapi import APIRouter, Query, Response

import aocstore
from aocstore.context import Context
from aocstore.errors import StaleError, TooLargeError
from aocstore.store import Store
from aocstore.store.reading.paging import Page
from aocstore.web import quotas
from aocstore.web.messages import Limit, Number, Revision, Terms, answer, errors
from aocstore.web.service import Lane, Service


class LatticeConcept(TypedDict):
    extent: Page[str]
    intent: list[str]


class Cursor(TypedDict):
    """The parameters that lead to the next page."""

    after: list[str]
    revision: int


class LatticePage(TypedDict):
    revision: int
    concepts: list[LatticeConcept]
    next: Cursor | None


class Snapshots:
    """Keeps the context that was read last, so that paging can go on after the store changes."""

    def __init__(self, store: Store, command: str) -> None:
        self._store, self._command = store, command
        self._kept: tuple[int, Context] | None = None

    def at(self, revision: int | None) -> tuple[int, Context]:
        with self._store.snapshot():
            now = self._store.revision
            wanted = now if revision is None else revision
            if self._kept and self._kept[0] == wanted:
                return self._kept
            if wanted != now:
                raise StaleError(f"the store is at revision {now}, not {wanted}; start again")
            if (size := self._store.info().incidences) > quotas.LATTICE_INCIDENCES:
                raise TooLargeError(
                    f"the store has {size:,} incidences, and the limit for its lattice is "
                    f"{quotas.LATTICE_INCIDENCES:,}; use 'aocstore {self._command}'"
                )
            self._kept = now, self._store.context()
            return self._kept


def add_routes(api: APIRouter, service: Service) -> None:
    """Add this module's routes to `api`."""
    snapshots, lane = Snapshots(service.store, "concepts"), Lane("lattice searches", 1)

    @api.get("/api/lattice", response_model=LatticePage, responses=errors(404, 409))
    async def lattice_concepts(
        after: Terms,
        below: Terms,
        revision: Revision = None,
        min_support: Number = 0,
        limit: Annotated[int, Query(ge=1, le=quotas.PAGE)] = 100,
        objects: Limit = 20,
    ) -> Response:
        """Concepts of the whole lattice in lectic order, each with its first `objects` objects.

        A page may be shorter than `limit`. Until `next` is null, add its fields to the same
        parameters. One empty `after` stands for the empty intent.
        """

        def job() -> Response:
            number, context = snapshots.at(revision)
            last = list(filter(None, after)) if after else None
            stream = aocstore.concepts(
                context, "nextclosure", min_support, below=below, after=last, workers=1
            )
            with closing(stream):
                return answer(_page(stream, number, limit, objects))

        return await lane.run(job)


def _page(
    stream: Iterator[tuple[frozenset[str], frozenset[str]]], revision: int, limit: int, objects: int
) -> LatticePage:
    found: list[LatticeConcept] = []
    names, deadline = 0, 0.0
    for extent, intent in stream:
        if not found:
            deadline = monotonic() + quotas.LATTICE_SECONDS  # Loading kernels does not count.
        elif len(found) == limit or names > quotas.LATTICE_NAMES or monotonic() > deadline:
            cursor = Cursor(after=found[-1]["intent"] or [""], revision=revision)
            return {"revision": revision, "concepts": found, "next": cursor}
        first = heapq.nsmallest(objects, extent)
        found.append({"extent": {"total": len(extent), "items": first}, "intent": sorted(intent)})
        names += len(first) + len(intent)
    return {"revision": revision, "concepts": found, "next": None}
