"""Pages of concepts, with enough of each to draw it."""

from collections.abc import Collection
from typing import TypedDict

import orjson
import sqlalchemy as sa

from aocstore.incremental.order import Node
from aocstore.store.order.codec import to_json
from aocstore.store.order.neighbours import children_of, parents_of
from aocstore.store.order.session import Session
from aocstore.store.reading import paging
from aocstore.store.reading.paging import Page
from aocstore.store.sqlite.schema import BOTTOM, concept, json_values, object_

SHOWN_NAMES, SHOWN_PARENTS = 3, 50

_given = concept.c.key.in_(json_values("keys"))
_first_names = (
    sa.select(object_.c.name)
    .where(object_.c.concept == concept.c.key)
    .order_by(object_.c.name)
    .limit(SHOWN_NAMES)
    .correlate(concept)
    .subquery()
)
_OWN_OBJECTS = sa.select(
    concept.c.key, sa.select(sa.func.json_group_array(_first_names.c.name)).scalar_subquery()
).where(_given)
_FIRST = (
    sa.select(concept.c.key)
    .where(_given)
    .order_by(concept.c.own_count.desc(), concept.c.objects.desc(), concept.c.id)
    .limit(sa.bindparam("limit"))
    .offset(sa.bindparam("offset"))
)


class Summary(TypedDict):
    """A concept with its first own names, and its first parents by id."""

    id: int
    own_objects: Page[str]
    own_attributes: Page[str]
    intent_size: int
    parents: list[int]


class Covers(TypedDict):
    """A concept's parents among some concepts, and how many neighbours it has in the store."""

    id: int
    parents: list[int]
    parents_total: int
    children_total: int


def covers(session: Session, ids: list[int]) -> list[Covers]:
    nodes = [node for one in ids if (node := session.order.by_id(one))]
    found: list[Covers] = []
    for node in nodes:
        parents = set(parents_of(session, node))
        found.append(
            {
                "id": node.id,
                "parents": [other.id for other in nodes if other.key in parents],
                "parents_total": len(parents),
                "children_total": len(children_of(session, node)),
            }
        )
    return found


def page(session: Session, keys: Collection[int], offset: int, limit: int) -> Page[Summary]:
    """Page some concepts: those with most own attributes first, then those with most objects."""
    if not keys:
        return {"total": 0, "items": []}
    session.order.flush()
    given = {"keys": to_json(keys), "limit": int(limit), "offset": int(offset)}
    nodes = session.order.nodes(session.connection.scalars(_FIRST, given).all())
    # A few general concepts are the parents of most others, and have the most names to sort.
    names = session.first_objects
    if missing := [node.key for node in nodes if node.key not in names]:
        rows = session.connection.execute(_OWN_OBJECTS, {"keys": to_json(missing)})
        names.update((key, sorted(orjson.loads(text))) for key, text in rows)
    return {
        "total": len(keys),
        "items": [_summary(session, node, names[node.key]) for node in nodes],
    }


def _summary(session: Session, node: Node, first_objects: list[str]) -> Summary:
    parents = session.order.nodes(parents_of(session, node))
    return {
        "id": node.id,
        "own_objects": {"total": node.objects, "items": list(first_objects)},
        "own_attributes": paging.attributes(session, node.attributes, 0, SHOWN_NAMES),
        "intent_size": session.attributes.count() if node.key == BOTTOM else len(node.intent),
        "parents": sorted(parent.id for parent in parents)[:SHOWN_PARENTS],
    }
