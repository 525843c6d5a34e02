"""Edits of a whole attribute, as replacements of the rows that gain or lose it."""

import orjson

from aocstore.context import Context
from aocstore.store import bulk
from aocstore.store.edits import require_attribute, require_object
from aocstore.store.queries import objects_with
from aocstore.store.session import Session
from aocstore.store.sql import DamagedOrderError, DamagedRelationError


def row_names(session: Session, text: str) -> list[str]:
    try:
        return session.attributes.names(orjson.loads(text))
    except (ValueError, TypeError, DamagedOrderError):
        raise DamagedRelationError("an object's row is malformed") from None


def add_attribute(session: Session, name: str, objects: list[str]) -> None:
    rows = {owner: [*_row(session, owner), name] for owner in objects}
    bulk.load(session, Context(rows, attributes=[name]))


def remove_attribute(session: Session, name: str) -> None:
    key, order = require_attribute(session, name), session.order
    alone = frozenset([key])
    rows = {
        owner: [other for other in _row(session, owner) if other != name]
        for owner in objects_with(session, alone)
    }
    bulk.load(session, Context(rows))
    if key in order.bottom.attributes:
        order.set_bottom(order.bottom.attributes - alone)
        session.attributes.delete(alone, order.journal)


def _row(session: Session, owner: str) -> list[str]:
    return row_names(session, require_object(session, owner).attributes)
