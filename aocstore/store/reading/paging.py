"""Pages of sorted names. SQLite compares UTF-8 bytes, which gives the order of `sorted`."""

from collections.abc import Sequence
from typing import TypedDict

import sqlalchemy as sa

from aocstore.incremental.order import Node
from aocstore.incremental.sets import Keys
from aocstore.store.order import lookups
from aocstore.store.order.session import Session
from aocstore.store.sqlite import schema


class Page[T](TypedDict):
    """A part of a list, and the length of the whole."""

    total: int
    items: list[T]


def page[T](items: Sequence[T], offset: int, limit: int) -> Page[T]:
    return {"total": len(items), "items": list(items[offset : offset + limit])}


def objects_with(session: Session, wanted: Keys | None, offset: int, limit: int) -> Page[str]:
    """Page the objects that have all of `wanted`. None stands for what no object has."""
    if wanted is None:
        return page([], offset, limit)
    if wanted:
        return page(sorted(lookups.objects_with(session, wanted)), offset, limit)
    return _all_names(session, schema.object_, offset, limit)


def intent(session: Session, node: Node, offset: int, limit: int) -> Page[str]:
    if node.key == schema.BOTTOM:
        return _all_names(session, schema.attribute, offset, limit)
    return attributes(session, node.intent, offset, limit)


def attributes(session: Session, keys: Keys, offset: int, limit: int) -> Page[str]:
    return page(sorted(session.attributes.names(keys)), offset, limit)


def _all_names(session: Session, table: sa.Table, offset: int, limit: int) -> Page[str]:
    names = sa.select(table.c.name).order_by(table.c.name).limit(limit).offset(offset)
    total = session.connection.execute(sa.select(sa.func.count()).select_from(table)).scalar_one()
    return {"total": total, "items": list(session.connection.scalars(names))}
