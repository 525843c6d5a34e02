"""The routes that read the context and its order."""

import json
from collections.abc import Callable, Mapping
from typing import Annotated, Any, NotRequired, TypedDict

import orjson
import sqlalchemy as sa
from fastapi import APIRouter, Depends, Query, Response

from aocstore.classes.storage.schema import source
from aocstore.directory.schema import component
from aocstore.scales.scale import Scale
from aocstore.store import Store
from aocstore.store.reading.browser import Classification, Details
from aocstore.store.reading.search import Count, Hit
from aocstore.store.reading.summaries import Covers, Summary
from aocstore.store.reading.targets import Link
from aocstore.store.results import Info
from aocstore.web import quotas
from aocstore.web.access import is_read_only
from aocstore.web.messages import Limit, Listed, Number, Terms, answer, digest_of, errors, shape_of
from aocstore.web.service import Service


class About(TypedDict):
    name: str
    read_only: bool


class Contents(TypedDict):
    revision: int
    classes: bool
    components: bool


class Placed(TypedDict):
    name: str
    concept: int
    revision: int


class Attribute(Placed):
    target: NotRequired[Link]


class Object(Placed):
    attributes: list[str]
    data: Any
    digest: str
    values: NotRequired[dict[str, str]]
    plain: NotRequired[list[str]]


class Counted(TypedDict):
    revision: int
    total: int


class FoundObjects(Counted):
    objects: list[str]


class Narrowings(Counted):
    attributes: list[Count]


class Columns(TypedDict):
    revision: int
    scales: list[Scale]


class Hits(TypedDict):
    total: int
    results: list[Hit]


class Edges(TypedDict):
    revision: int
    concepts: list[Covers]


ConceptIds = Annotated[
    list[Number],
    Query(default_factory=list, max_length=quotas.PAGE, description="Repeat it for each id."),
]


def add_routes(api: APIRouter, service: Service) -> None:
    """Add this module's routes to `api`."""
    store, browser = service.store, service.store.browser

    async def ask(question: Callable[[], Mapping[str, Any]]) -> Response:
        return answer(await service.read(lambda: {"revision": store.revision, **question()}))

    @api.get("/api/info", response_model=shape_of(Info))
    async def info() -> Response:
        """The sizes of the context and of its order."""
        return answer((await service.info())._asdict())

    @api.get("/api/concepts/{id}", response_model=Details, responses=errors(404))
    async def concept(
        id: Number,
        offset: Number = 0,
        limit: Limit = 100,
        neighbours: Limit = 20,
        parents_offset: Number = 0,
        children_offset: Number = 0,
    ) -> Response:
        """A concept, with a page of each list of names and of each kind of neighbour."""
        pages = offset, limit, neighbours, parents_offset, children_offset
        return answer(await service.read(lambda: browser.concept(id, *pages)))

    @api.get("/api/find", response_model=FoundObjects)
    async def find(attribute: Terms, offset: Number = 0, limit: Limit = 100) -> Response:
        """The objects that have each `attribute`, sorted."""
        return await ask(lambda: _renamed(browser.find(attribute, offset, limit), "objects"))

    # Browsers resolve the names "." and ".." in a path, however they are escaped.
    @api.get("/api/object", name="query_object", response_model=Object, responses=errors(404))
    @api.get("/api/objects/{name:text}", response_model=Object, responses=errors(404))
    async def get_object(name: str, as_text: bool = False) -> Response:
        """An object with its sorted attributes, its data, its concept's id and any values.

        With `as_text`, the data is indented JSON in a string, whose numbers no parser will round.
        """

        def question() -> Object:
            found = describe_object(store, name)
            if (data := found["data"]) is not None:
                text = json.dumps(data, ensure_ascii=False, indent=2 if as_text else None)
                # orjson refuses integers past 64 bits.
                found["data"] = text if as_text else orjson.Fragment(text)
            return found

        return answer(await service.read(question))

    @api.get(
        "/api/attribute", name="query_attribute", response_model=Attribute, responses=errors(404)
    )
    @api.get("/api/attributes/{name:text}", response_model=Attribute, responses=errors(404))
    async def get_attribute(name: str) -> Response:
        """The id of the concept that introduces an attribute, and where a relational one leads."""

        def question() -> dict[str, Any]:
            found = {"name": name, "concept": browser.attribute_concept_id(name)}
            return found | {"target": link} if (link := browser.link(name)) else found

        return await ask(question)

    @api.get("/api/scales", response_model=Columns)
    async def scales() -> Response:
        """How each column of values is scaled."""
        return await ask(lambda: {"scales": list(store.scales.values())})

    @api.get("/api/concepts", response_model=Listed[Summary])
    async def top_concepts(offset: Number = 0, limit: Limit = 100) -> Response:
        """The concepts with no parent."""
        return await ask(lambda: browser.tops(offset, limit))

    @api.get("/api/covers", response_model=Edges)
    async def covers(concept: ConceptIds) -> Response:
        """The edges among some concepts, and how many parents and children each has in all."""
        return await ask(lambda: {"concepts": browser.covers(concept)})

    @api.get("/api/classify", response_model=Classification)
    async def classify(attribute: Terms, limit: Limit = 100) -> Response:
        """Where a row with these attributes would sit. Writes nothing."""
        return answer(await service.read(lambda: browser.classify(attribute, limit)))

    @api.get("/api/search", response_model=Hits)
    async def search(q: str, offset: Number = 0, limit: Limit = 20) -> Response:
        """Names with every word of `q` in any letter case: equal ones, prefixes, then the rest."""
        return answer(
            _renamed(await service.read(lambda: browser.matches(q, offset, limit)), "results")
        )

    @api.get("/api/narrowings", response_model=Narrowings)
    async def narrowings(attribute: Terms, limit: Limit = 100) -> Response:
        """The attributes that some but not all of the matches have, the most common first."""
        return await ask(lambda: _renamed(browser.narrowings(attribute, limit), "attributes"))

    @api.get("/api/service", response_model=About)
    async def about(read_only: Annotated[bool, Depends(is_read_only)]) -> Response:
        """The name of the store's file, and whether this caller's writes are refused."""
        name = store.path.name.encode(errors="replace").decode()
        return answer({"name": name, "read_only": read_only})

    @api.get("/api/contents", response_model=Contents)
    async def contents() -> Response:
        """Whether the store has scanned classes, and whether it has components."""
        return await ask(lambda: store.read_tables(_contents))


def describe_object(store: Store, name: str) -> Object:
    """The digest leaves out scaled attributes, which come and go with other objects' values."""
    _, attributes, data = store.get_object(name)
    names, scales = sorted(attributes), store.scales
    values = store.get_row(name) if scales else {}
    plain = [one for one in names if not scales.term_of(one)] if scales else names
    found: Object = {
        "name": name,
        "attributes": names,
        "data": data,
        "digest": digest_of(plain, values, json.dumps(data)),
        "concept": store.browser.object_concept_id(name),
        "revision": store.revision,
    }
    if scales:
        found["values"], found["plain"] = values, plain
    return found


def _contents(db: sa.Connection) -> dict[str, bool]:
    tables = {"classes": source, "components": component}
    return {name: bool(db.scalar(sa.exists(table).select())) for name, table in tables.items()}


def _renamed(page: Mapping[str, Any], items_key: str) -> dict[str, Any]:
    return {"total": page["total"], items_key: page["items"]}
