"""The routes that question the component directory."""

import json
from collections.abc import Callable, Sequence
from typing import Annotated, Any, NotRequired, TypedDict

import orjson
from fastapi import APIRouter, Query, Response

from aocstore import directory as library
from aocstore.directory import Directory
from aocstore.store.reading.paging import Page, page
from aocstore.web.messages import (
    Listed,
    Number,
    Terms,
    answer,
    errors,
    shape_of,
)
from aocstore.web.service import Service

Component: Any = shape_of(library.Component, revision=int)
Narrowing: Any = shape_of(library.Narrowing)
Substitute: Any = shape_of(library.Substitute)
Link: Any = shape_of(library.Link)
Unmet: Any = shape_of(library.Unmet)


# A question finds its whole answer anyway, and a client can get it from one revision only at once.
Limit = Number
Names = Annotated[list[str], Query(description="Repeat it for each name.")]


class Matches(Listed[str]):
    """If nothing matches, `nearest` has what dropping each term would give."""

    nearest: dict[str, Page[str]]
    data: NotRequired[dict[str, Any]]


class Nearest(TypedDict):
    revision: int
    nearest: dict[str, Page[str]]


class Impact(TypedDict):
    """`essential` has those of the removed and the broken that others may rely on unseen."""

    revision: int
    direct: Page[str]
    total: Page[str]
    essential: Page[str]


class Subtype(TypedDict):
    sub: str
    sup: str


def add_routes(api: APIRouter, service: Service) -> None:
    store, directory = service.store, Directory(service.store)
    one, unknown = "/api/directory/components/{name:text}", errors(404)

    async def ask(question: Callable[[], Any]) -> Response:
        return answer(await service.read(lambda: {"revision": store.revision, **question()}))

    @api.get(one, response_model=Component, responses=unknown)
    async def get_component(name: str) -> Response:
        """A component as it was registered."""

        def question() -> dict[str, Any]:
            found = directory.component(name)
            return {**found._asdict(), "data": _exact(found.data)}

        return await ask(question)

    @api.get("/api/directory/find", response_model=Matches)
    async def find_components(
        provides: Terms, tag: Terms, data: bool = False, offset: Number = 0, limit: Limit = 100
    ) -> Response:
        """The components with all these services and tags, the most general first."""

        def question() -> dict[str, Any]:
            found = (
                directory.find(provides, tag, data=True) if data else directory.find(provides, tag)
            )
            shown = page(list(found), offset, limit)
            more = {"nearest": {} if found else near(provides, tag, offset, limit)}
            if isinstance(found, dict):
                more["data"] = {name: _exact(found[name]) for name in shown["items"]}
            return {**shown, **more}

        return await ask(question)

    def near(provides: list[str], tags: list[str], offset: int, limit: int) -> dict[str, Any]:
        found = directory.nearest(provides, tags)
        return {term: page(names, offset, limit) for term, names in found.items()}

    @api.get("/api/directory/nearest", response_model=Nearest)
    async def nearest(
        provides: Terms, tag: Terms, offset: Number = 0, limit: Limit = 100
    ) -> Response:
        """What a search would give without each of its services and tags."""
        return await ask(lambda: {"nearest": near(provides, tag, offset, limit)})

    @api.get("/api/directory/narrowings", response_model=Listed[Narrowing])
    async def narrow_components(
        provides: Terms, tag: Terms, offset: Number = 0, limit: Limit = 100
    ) -> Response:
        """The further terms that some but not all matches have, the most common first."""
        return await ask(lambda: records(directory.narrowings(provides, tag), offset, limit))

    @api.get("/api/directory/substitutes", response_model=Listed[Substitute], responses=unknown)
    async def substitutes(
        name: str, role: str | None = None, offset: Number = 0, limit: Limit = 100
    ) -> Response:
        """What can stand in for a component, and what more each requires."""
        return await ask(lambda: records(directory.substitutes(name, role), offset, limit))

    @api.get("/api/directory/resolve", response_model=Listed[str], responses=unknown)
    async def resolve(name: Names, offset: Number = 0, limit: Limit = 100) -> Response:
        """The components that these names mean."""
        return await ask(lambda: page(directory.resolve(name), offset, limit))

    @api.get("/api/directory/essential", response_model=Listed[str])
    async def essential(offset: Number = 0, limit: Limit = 100) -> Response:
        """The components that others may rely on without saying so."""
        return await ask(lambda: page(sorted(directory.essential()), offset, limit))

    @api.get("/api/directory/impact", response_model=Impact, responses=unknown)
    async def impact(name: Names, offset: Number = 0, limit: Limit = 100) -> Response:
        """The components that would break if these went: directly, and in all."""

        def question() -> dict[str, Page[str]]:
            impact = directory.impact(name)._asdict()
            impact["essential"] = directory.essential() & impact["total"].union(
                directory.resolve(name)
            )
            return {key: page(sorted(names), offset, limit) for key, names in impact.items()}

        return await ask(question)

    @api.get("/api/directory/why", response_model=Listed[Link], responses=unknown)
    async def why(name: Names, victim: str, offset: Number = 0, limit: Limit = 100) -> Response:
        """The chain by which `victim` would break if `name` went."""
        return await ask(lambda: records(directory.why(name, victim), offset, limit))

    @api.get("/api/directory/check", response_model=Listed[Unmet])
    async def unmet_requirements(offset: Number = 0, limit: Limit = 100) -> Response:
        """The requirements that nothing supplies."""
        return await ask(lambda: records(directory.check(), offset, limit))

    @api.get("/api/directory/subtypes", response_model=Listed[Subtype])
    async def subtypes(offset: Number = 0, limit: Limit = 100) -> Response:
        """The declarations that providing `sub` provides `sup` too."""
        return await ask(
            lambda: page([Subtype(sub=a, sup=b) for a, b in directory.subtypes()], offset, limit)
        )


def _exact(data: object) -> orjson.Fragment:
    """Encode a user's data with `json`, since orjson refuses integers of over 64 bits."""
    return orjson.Fragment(json.dumps(data))


def records(tuples: Sequence[Any], offset: int, limit: int) -> Page[dict[str, Any]]:
    """Page named tuples as JSON objects."""
    shown = tuples[offset : offset + limit]
    return {"total": len(tuples), "items": [one._asdict() for one in shown]}
