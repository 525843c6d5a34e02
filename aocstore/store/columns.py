"""Edits of a whole attribute, as replacements of the rows that gain or lose it."""

from collections.abc import Iterator
from itertools import chain, islice

import orjson

from aocstore.context import Context
from aocstore.store import bulk
from aocstore.store.edits import require_attribute, require_object
from aocstore.store.queries import objects_with
from aocstore.store.session import Session
from aocstore.store.sql import DamagedOrderError, DamagedRelationError, columns_of


def row_names(session: Session, text: str) -> list[str]:
    return _named_rows(session, [text])[0]


def _named_rows(session: Session, texts: list[str]) -> list[list[str]]:
    try:
        rows = list(map(orjson.loads, texts))
        names = iter(session.attributes.names(list(chain.from_iterable(rows))))
    except (ValueError, TypeError, DamagedOrderError):
        raise DamagedRelationError("an object's row is malformed") from None
    return [list(islice(names, len(row))) for row in rows]


def add_attribute(session: Session, name: str, objects: list[str]) -> None:
    rows = {owner: [*row, name] for owner, row in _rows(session, objects)}
    bulk.load(session, Context(rows, attributes=[name]))


def remove_attribute(session: Session, name: str) -> None:
    key, order = require_attribute(session, name), session.order
    alone = frozenset([key])
    rows = {
        owner: [other for other in row if other != name]
        for owner, row in _rows(session, objects_with(session, alone))
    }
    bulk.load(session, Context(rows))
    if key in order.bottom.attributes:
        order.set_bottom(order.bottom.attributes - alone)
        session.attributes.delete(alone, order.journal)


def _rows(session: Session, owners: list[str]) -> Iterator[tuple[str, list[str]]]:
    query = """
        SELECT attributes FROM json_each(?) j LEFT JOIN object ON name = j.value ORDER BY j.key"""
    (texts,) = columns_of(session.db, query, orjson.dumps(owners).decode())
    if None in texts:
        require_object(session, owners[texts.index(None)])
    return zip(owners, _named_rows(session, texts), strict=True)
