"""Find names by a part of their text, and the attributes that would narrow a search."""

import heapq
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Literal, TypedDict

import numpy as np
import orjson
import sqlalchemy as sa

from aocstore.store.order import lookups
from aocstore.store.order.codec import family_from_json, to_json
from aocstore.store.order.session import Session
from aocstore.store.reading import queries
from aocstore.store.reading.paging import Page
from aocstore.store.sqlite.schema import attribute, json_values, object_

Kind = Literal["object", "attribute"]


def _candidates(table: sa.Table) -> sa.Select[str]:
    """LIKE folds only ASCII, so other names need match only where no folding makes the letters."""
    name = table.c.name
    is_beyond_ascii = sa.func.length(name) < sa.func.length(sa.cast(name, sa.LargeBinary))
    return sa.select(sa.func.json_group_array(name)).where(
        name.like(sa.bindparam("loose")), name.like(sa.bindparam("exact")) | is_beyond_ascii
    )


_CANDIDATES: dict[Kind, sa.Select[str]] = {
    "object": _candidates(object_),
    "attribute": _candidates(attribute),
}
_ALL_ROWS = sa.select(object_.c.attributes)
_ROWS = _ALL_ROWS.where(object_.c.concept.in_(json_values("keys")))
_NAMED_ROWS = _ALL_ROWS.where(object_.c.name.in_(json_values("names")))


class Hit(TypedDict):
    """A name that a search has found, and the id of its concept."""

    kind: Kind
    name: str
    concept: int


class Count(TypedDict):
    """An attribute, and how many of the matching objects have it."""

    name: str
    count: int


def names_like(
    session: Session, text: str, offset: int, limit: int, labels: Mapping[str, str]
) -> Page[Hit]:
    """Page the names that hold every word of `text`. A text of blanks alone is one word."""
    if not text:
        return {"total": 0, "items": []}
    folded = text.casefold().strip() or text
    words = set(folded.split()) or {text}
    # SQL need only find a superset of the matches, so wildcards in the text need no escape.
    start = max(words, key=len)[:100]
    patterns = {"loose": f"%{start.translate(_wildcards())}%", "exact": f"%{start}%"}
    names = [
        (name.casefold(), name, kind)
        for kind, query in _CANDIDATES.items()
        for name in orjson.loads(session.connection.execute(query, patterns).scalar_one())
        if kind == "object" or name not in labels
    ]
    names += [(label.casefold(), name, "attribute") for name, label in labels.items()]
    for word in words:
        names = [each for each in names if word in each[0]]
    ranked = (
        (
            name != text,
            plain != folded,
            not plain.startswith(folded),
            start not in name.casefold(),
            len(labels.get(name, name)),
            name,
            kind,
        )
        for plain, name, kind in names
    )
    concept_of = {"object": lookups.object_node, "attribute": lookups.attribute_node}
    hits: list[Hit] = [
        {"kind": kind, "name": name, "concept": concept_of[kind](session, name).id}
        for *_, name, kind in heapq.nsmallest(offset + limit, ranked)[offset:]
    ]
    return {"total": len(names), "items": hits}


@cache
def _wildcards() -> dict[int, str]:
    """Map to `%` each character that folding makes from one beyond ASCII, as `s` from `ß`."""
    letters = map(chr, range(128, 2**17))  # No later plane has letter case.
    made = "".join([folded for one in letters if (folded := one.casefold()) != one])
    return dict.fromkeys(map(ord, made), "%")


def _matching_rows(session: Session, attributes: list[str]) -> Sequence[str]:
    select, intent = session.connection.scalars, queries.intent_of(session, attributes)
    if intent is None:
        return select(_NAMED_ROWS, {"names": to_json(queries.find(session, attributes))}).all()
    if intent:
        return select(_ROWS, {"keys": to_json(lookups.keys_with(session, intent))}).all()
    return select(_ALL_ROWS).all()


def narrowings(session: Session, attributes: list[str], limit: int) -> Page[Count]:
    rows = _matching_rows(session, attributes)
    keys, counts = np.unique(
        family_from_json("".join(rows).encode(), len(rows)).items, return_counts=True
    )
    keys, counts = keys[counts < len(rows)], counts[counts < len(rows)]
    # Names break ties, so look up those that are at least as common as the last on the page.
    chosen = counts >= (np.sort(counts)[-limit] if 0 < limit < len(counts) else 0)
    names = session.attributes.names(keys[chosen].tolist())
    ranked = heapq.nsmallest(limit, zip((-counts[chosen]).tolist(), names, strict=True))
    return {"total": len(keys), "items": [{"name": name, "count": -n} for n, name in ranked]}
