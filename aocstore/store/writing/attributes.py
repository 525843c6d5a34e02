"""Edits of a whole attribute, as replacements of the rows that gain or lose it."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import orjson

from aocstore.context import Context
from aocstore.incremental.sets import key_set
from aocstore.sets.sparse import Family
from aocstore.store.order.codec import family_from_json
from aocstore.store.order.lookups import objects_with, require_attribute, require_object
from aocstore.store.order.session import Session
from aocstore.store.order.transfer import DamagedOrderError, DamagedRelationError


def row_names(session: Session, text: str) -> list[str]:
    with _decoding():
        return session.attributes.names(orjson.loads(text))


def with_attribute(session: Session, name: str, objects: list[str]) -> Context:
    """Return the rows of some objects with one more attribute, which is declared."""
    old = stored_rows(session, list(dict.fromkeys(objects)))
    names, height = list(dict.fromkeys([*old.attributes, name])), len(old.objects)
    owners = np.concatenate([old._rows.owners(), np.arange(height)])
    items = np.append(old._rows.items, np.full(height, names.index(name), np.int32))
    return Context._from_rows(old.objects, names, Family.from_pairs(owners, items, height), [name])


def without_attribute(session: Session, name: str) -> Context:
    """Return the rows of all objects that have an attribute, without it."""
    old = stored_rows(session, objects_with(session, frozenset([require_attribute(session, name)])))
    kept = [position for position, other in enumerate(old.attributes) if other != name]
    rows = old._rows.restricted(np.array(kept, np.int64), len(old.attributes))
    return Context._from_rows(old.objects, [old.attributes[position] for position in kept], rows)


def delete_unused(session: Session, names: list[str]) -> None:
    """Withdraw the declaration of those of some attributes that no object has."""
    if names:
        order, keys = session.order, session.attributes.keys(names)
        unused = key_set([k for k in keys if k is not None and k in order.bottom.attributes])
        if unused:
            order.set_bottom(order.bottom.attributes - unused)
            session.attributes.delete(unused, order.journal)


def stored_rows(session: Session, owners: list[str]) -> Context:
    """Return some objects with their attributes."""
    query = """
        SELECT attributes FROM json_each(?) j LEFT JOIN object ON name = j.value ORDER BY j.key"""
    texts = [text for (text,) in session.db.execute(query, (orjson.dumps(owners).decode(),))]
    if None in texts:
        require_object(session, owners[texts.index(None)])
    with _decoding():
        starts, keys = family_from_json("".join(texts).encode(), len(texts))
        used, items = np.unique(keys, return_inverse=True)
        rows = Family(starts, items.astype(np.int32))
        return Context._from_rows(owners, session.attributes.names(used.tolist()), rows)


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except ValueError, TypeError, DamagedOrderError:
        raise DamagedRelationError("an object's row is malformed") from None
