"""The routes for browsing the directory. Each gives a screen of it, from one revision."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypedDict

import sqlalchemy as sa
from fastapi import APIRouter, Query, Response

from aocstore.directory import browsing, editing, matching, naming, storage
from aocstore.directory.browsing import FEW
from aocstore.directory.component import SERVICE, TAG, Component, search_terms
from aocstore.directory.live import leases
from aocstore.directory.live.following import Follower
from aocstore.store.reading.paging import Page, page
from aocstore.support.gc_pause import no_collections
from aocstore.support.validation import check_name, checked
from aocstore.web.messages import Limit, Listed, Number, Revision, Terms, answer, errors
from aocstore.web.routes.directory import Narrowing, Substitute, records
from aocstore.web.routes.registering import component_digest
from aocstore.web.service import Service

Text = Annotated[str, Query(description="Keep the names that contain this, in any case.")]


class Found(Listed[browsing.Card]):
    """`terms` has the services and tags named like `q`, as attributes.

    If nothing matches, `nearest` has what dropping each attribute would give, and `alike` has names
    that are spelt much like `q`.
    """

    terms: Page[str]
    nearest: dict[str, Page[str]]
    alike: list[str]


class Facets(TypedDict):
    revision: int
    service: Page[Narrowing]
    tag: Page[Narrowing]


class Profile(browsing.Facts):
    revision: int
    digest: str
    requirements: Page[list[browsing.Option]]
    dependants: Page[browsing.Dependant]
    substitutes: Page[Substitute]


class Like(TypedDict):
    revision: int
    name: str | None


class Breaks(browsing.Breaks):
    revision: int


class Movement(TypedDict):
    revision: int
    came: Page[str]
    went: Page[str]
    changed: Page[str]


class Pulse(Listed[Movement]):
    """`leases` counts all that run, and `left` has the seconds left for the names asked for."""

    leases: int
    left: dict[str, float]


def add_routes(api: APIRouter, service: Service) -> None:
    """Add this module's routes to `api`."""
    store, unknown = service.store, errors(404)

    async def ask(query: Callable[[sa.Connection], Mapping[str, Any]]) -> Response:
        @no_collections()
        def question() -> dict[str, Any]:
            return {"revision": store.revision, **leases.read(store, query)}

        return answer(await service.read_slowly(question))

    @api.get("/api/directory/search", response_model=Found)
    async def search_components(
        provides: Terms,
        tag: Terms,
        q: Text = "",
        leased: bool = False,
        offset: Number = 0,
        limit: Limit = 100,
    ) -> Response:
        """The components with these services and tags and with `q` in their names."""

        def query(db: sa.Connection) -> dict[str, Any]:
            wanted = search_terms(provides, tag), q, leased
            labels = browsing.search(store, db, *wanted)
            return {
                "total": len(labels),
                "items": browsing.cards(db, labels[offset : offset + limit]),
                "terms": browsing.terms_containing(db, q) if q else page([], 0, 0),
                "nearest": {} if labels else browsing.near_misses(store, db, *wanted),
                "alike": naming.near(db, q) if q and not labels else [],
            }

        return await ask(query)

    @api.get("/api/directory/facets", response_model=Facets)
    async def facets(
        provides: Terms,
        tag: Terms,
        q: Text = "",
        leased: bool = False,
        term: Text = "",
        service_offset: Number = 0,
        tag_offset: Number = 0,
        limit: Limit = 100,
    ) -> Response:
        """The services and the tags, named like `term`, that would narrow a `search`."""

        def query(db: sa.Connection) -> dict[str, Any]:
            counts = browsing.term_counts(store, db, search_terms(provides, tag), q, leased)

            def listed(prefix: str, offset: int) -> dict[str, Any]:
                found = [one for one in counts if one.startswith(prefix)]
                if wanted := term.casefold():
                    found = [one for one in found if wanted in one[len(prefix) :].casefold()]
                shown = (browsing.narrowing(one, counts[one]) for one in found[offset:][:limit])
                return {"total": len(found), "items": [one._asdict() for one in shown]}

            return {"service": listed(SERVICE, service_offset), "tag": listed(TAG, tag_offset)}

        return await ask(query)

    @api.get("/api/directory/profile", response_model=Profile, responses=unknown)
    async def profile(
        name: str,
        role: str | None = None,
        requirements_offset: Number = 0,
        dependants_offset: Number = 0,
        substitutes_offset: Number = 0,
        limit: Limit = 100,
    ) -> Response:
        """One component, who meets its requirements, who requires it, and what can stand in."""

        def query(db: sa.Connection) -> dict[str, Any]:
            entry = naming.one(db, check_name(name, "component"))
            if role is not None:
                check_name(role, "service")
            others = matching.substitutes(db, [entry], role)
            return {
                **browsing.facts(db, entry, limit),
                "digest": component_digest(db, entry),
                "requirements": browsing.requirements(db, entry, requirements_offset, limit),
                "dependants": browsing.dependants(db, entry, dependants_offset, limit),
                "substitutes": records(others, substitutes_offset, limit),
            }

        return await ask(query)

    @api.get("/api/directory/like", response_model=Like)
    async def like(
        name: str,
        version: str | None = None,
        ecosystem: str | None = None,
        architecture: str | None = None,
        leased: bool = False,
    ) -> Response:
        """The component that such a registration would replace, if any."""

        def query(db: sa.Connection) -> dict[str, Any]:
            entry = editing.replaced_by(one, storage.by_name(db, [name]), leased)
            return {"name": entry and entry.label}

        one = Component.of(name, version=version, ecosystem=ecosystem, architecture=architecture)
        return await ask(query)

    @api.get("/api/directory/breaks", response_model=Breaks, responses=unknown)
    async def breaks(
        component: Terms,
        name: Terms,
        q: Text = "",
        reach: browsing.Reach = "all",
        offset: Number = 0,
        limit: Limit = 100,
    ) -> Response:
        """What would break, and why, without each `component` and all that each `name` means."""

        def query(db: sa.Connection) -> browsing.Breaks:
            removed = [naming.one(db, one) for one in checked(component, "component")]
            removed += naming.meant(db, checked(name, "component"))
            return browsing.breaks(db, removed, q, reach, offset, limit)

        return await ask(query)

    @api.get("/api/directory/pulse", response_model=Pulse, responses=errors(409))
    async def pulse(name: Terms, since: Revision = None, limit: Limit = 100) -> Response:
        """The latest updates that a watch would give after `since`, and the state of the leases."""

        def held(db: sa.Connection) -> dict[str, Any]:
            running = leases.running(db, checked(name, "component"))
            return {"leases": leases.count(db), "left": {k: v.left for k, v in running.items()}}

        def few(names: list[str]) -> Page[str]:
            return page(names, 0, FEW)

        def question() -> dict[str, Any]:
            start = store.revision if since is None else since
            updates = Follower(store, [], [], start, service.read_only).read()
            items = [
                Movement(revision=revision, came=few(came), went=few(went), changed=few(changed))
                for revision, came, went, changed in updates[::-1][:limit]
            ]
            listed = {"revision": store.revision, "total": len(updates), "items": items}
            return listed | leases.read(store, held)

        return answer(await service.read_slowly(question))
