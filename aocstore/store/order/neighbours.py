"""The neighbours of a concept or a row, as keys, since a general one has thousands."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

import orjson

from aocstore.incremental.engine import children_for, parents_for
from aocstore.incremental.order import Node
from aocstore.incremental.sets import EMPTY, key_set
from aocstore.scales.cells import CellError
from aocstore.store.order.codec import to_json
from aocstore.store.order.session import Session
from aocstore.store.sqlite.schema import BOTTOM

_CHILDREN = """
    SELECT json_group_array(c.key) FROM json_each(?) k CROSS JOIN concept c ON c.key = k.value
    WHERE instr(',' || substr(parents, 2, length(parents) - 2) || ',', ?)"""


class Position(NamedTuple):
    """The concept of a row if it has one, the keys around it, and the names that are unknown."""

    node: Node | None
    parents: Collection[int]
    children: Collection[int]
    unknown: frozenset[str]


def tops(session: Session) -> list[int]:
    top = session.order.lookup(EMPTY)
    return [top.key] if top else _under_top(session)


def _under_top(session: Session) -> list[int]:
    """Return the children of the empty intent, whether or not that is a concept."""
    return session.order.roots() or _bottom(session)


def _bottom(session: Session) -> list[int]:
    return [BOTTOM] if session.order.bottom.attributes else []


def parents_of(session: Session, node: Node) -> Collection[int]:
    return session.childless() if node.key == BOTTOM else node.parents


def children_of(session: Session, node: Node) -> list[int]:
    """Pick them from the supersets of the node's intent, as edges are stored only upwards."""
    if not node.intent:
        return [] if node.key == BOTTOM else _under_top(session)
    below = session.order.supersets(node.intent)
    if len(below) > 1:
        session.order.flush()
        (text,) = session.db.execute(_CHILDREN, (to_json(below), f",{node.key},")).fetchone()
        below = orjson.loads(text)
    return below or _bottom(session)


def _implied(session: Session, attributes: list[str]) -> Iterator[str]:
    """Yield the stored thresholds that an object gets together with these."""
    scales, bounds = session.values.scales, defaultdict(list)
    for term in filter(None, map(scales.term_of, attributes if scales else ())):
        if term.scaler.compares:
            bounds[term.scaler, term.sign].append(term.label)
    for (scaler, sign), given in bounds.items():
        prefix = scaler.scale.column + sign
        terms = filter(None, map(scales.term_of, session.attributes.starting_with(prefix)))
        labels = [term.label for term in terms if term.scaler is scaler]
        with suppress(CellError):  # A bound that is no value stays an unknown name.
            end, looser = (0, ">=") if sign == "<=" else (-1, "<=")
            for label in scaler.meeting(labels, looser, scaler.sorted(given)[end]):
                yield prefix + label


def place(session: Session, attributes: list[str]) -> Position:
    order, attributes = session.order, [*attributes, *_implied(session, attributes)]
    keys = session.attributes.keys(attributes)
    unknown = frozenset(name for name, key in zip(attributes, keys, strict=True) if key is None)
    row = key_set([key for key in keys if key is not None])
    node = order.lookup(row)
    if not node and _bottom(session) and order.bottom.attributes <= row:
        node = order.bottom if len(row) == session.attributes.count() else None
    if node and unknown:
        return Position(None, [node.key], [], unknown)
    if node:
        return Position(node, parents_of(session, node), children_of(session, node), unknown)
    if unknown:
        below = []
    elif row:
        below = [child.key for child in children_for(order, row)] or _bottom(session)
    else:
        below = _under_top(session)
    return Position(None, parents_for(order, row), below, unknown)
