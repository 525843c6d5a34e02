"""Read the whole relation, or the whole order, into arrays."""

import json
from collections.abc import Callable, Container, Sequence
from functools import partial
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np
import orjson
import sqlalchemy as sa
from numpy.typing import NDArray

from aocstore.context import Context
from aocstore.incremental.sets import NARROW
from aocstore.poset import Diagram, Poset, with_bottom
from aocstore.scales.cells import NumberText, looks_numeric
from aocstore.scales.choice import Choice
from aocstore.scales.scales import Scales
from aocstore.scales.table import Column, Table, columns_of, join_columns
from aocstore.sets.sparse import Family, Indices, Integers
from aocstore.store.order.codec import family_from_blobs, family_from_json, integers
from aocstore.store.order.session import Session
from aocstore.store.order.transfer import (
    DamagedOrderError,
    DamagedRelationError,
    joined,
    scan,
    spans,
)
from aocstore.store.order.values import decoded
from aocstore.store.sqlite import schema
from aocstore.support.gc_pause import no_collections
from aocstore.support.prefetch import map_ahead


class Relation(NamedTuple):
    """The object and attribute tables. `rows` has positions among the attributes."""

    objects: Sequence[str]
    concepts: NDArray[np.int64]
    """The key of the concept that each object points at."""
    rows: Family
    attributes: list[str]
    attribute_keys: Indices
    declared: NDArray[np.bool_]

    def is_used(self) -> NDArray[np.bool_]:
        """Tell for each attribute whether it is declared or in some row."""
        used = self.declared.copy()
        used[self.rows.items] = True
        return used

    def without_unused(self) -> Relation:
        """Drop the attributes that are neither declared nor in any row."""
        used = self.is_used()
        if used.all():
            return self
        return self._replace(
            rows=self.rows.restricted(np.flatnonzero(used), len(used)),
            attributes=list(compress(self.attributes, used.tolist())),
            attribute_keys=self.attribute_keys[used],
            declared=self.declared[used],
        )

    def without_objects(self, names: Container[str]) -> Relation:
        kept = np.flatnonzero([name not in names for name in self.objects])
        return self._replace(
            objects=[self.objects[position] for position in kept.tolist()],
            concepts=self.concepts[kept],
            rows=self.rows.take(kept),
        )

    def in_positions(self, sets: Family) -> Family:
        """Translate sets of attribute keys. Raises ValueError if one is not there."""
        return Family(sets.starts, positions_in(self.attribute_keys, sets.items))

    def context(self, data: dict[str, object] | None = None) -> Context:
        declared = compress(self.attributes, self.declared.tolist())
        return Context._from_rows(self.objects, self.attributes, self.rows, declared, data)


def positions_in(keys: Integers, wanted: Integers) -> Indices:
    """Find each of `wanted` among distinct `keys`. Raises ValueError if one is not there."""
    size = int(keys.max(initial=-1)) + 1
    if wanted.min(initial=0) < 0 or wanted.max(initial=-1) >= size:
        raise ValueError("a key leads nowhere")
    if size <= 8 * (len(keys) + len(wanted)) and keys.min(initial=0) >= 0:
        table = np.full(size, -1, np.int32)
        table[keys] = np.arange(len(keys))
        positions = table[wanted]
    else:
        order = np.argsort(keys).astype(np.int32)
        positions = order.take(np.searchsorted(keys[order], wanted), mode="clip")
        positions[keys[positions] != wanted] = -1
    if positions.min(initial=0) < 0:
        raise ValueError("a key leads nowhere")
    return positions


class _Reader(NamedTuple):
    """How to fetch a column of some rows, to decode it given their number, and to join parts."""

    aggregates: Callable[[str], list[str]]
    decode: Callable[..., Any]
    join: Callable[[list[Any]], Any]


NAMES = _Reader(
    lambda column: [f"CAST(json_group_array({column}) AS BLOB)"],
    lambda _, text: orjson.loads(text),
    lambda parts: list(chain.from_iterable(parts)),
)
NUMBERS = _Reader(lambda column: [joined(column)], lambda _, text: integers(text), np.concatenate)
LISTS = _Reader(
    lambda column: [joined(column, "")],
    lambda count, text: family_from_json(text, count),
    Family.concatenated,
)
BLOBS = _Reader(
    lambda column: [joined(column, ""), joined(f"length({column})")],
    lambda _, blobs, lengths: family_from_blobs(blobs, integers(lengths)),
    Family.concatenated,
)


def read_columns(session: Session, table: sa.Table, **readers: _Reader) -> list[Any]:
    """Read whole columns by key. Raises ValueError if one cannot be decoded."""
    queries = [reader.aggregates(column) for column, reader in readers.items()]

    def decode(part: tuple[Any, ...]) -> list[Any]:
        values = iter(part[1:])
        return [
            reader.decode(part[0], *(next(values) for _ in aggregates))
            for reader, aggregates in zip(readers.values(), queries, strict=True)
        ]

    parts = list(map_ahead(decode, scan(session.db, table, *chain.from_iterable(queries))))
    return [reader.join([part[i] for part in parts]) for i, reader in enumerate(readers.values())]


def read_relation(session: Session) -> Relation:
    keys, names, declared = read_columns(
        session, schema.attribute, key=NUMBERS, name=NAMES, declared=NUMBERS
    )
    try:
        objects, concepts, rows = read_columns(
            session, schema.object_, name=NAMES, concept=NUMBERS, attributes=LISTS
        )
        if not rows.is_ascending():
            raise ValueError("a row is not ascending")
        rows = Family(rows.starts, positions_in(keys, rows.items))
    except ValueError:
        raise DamagedRelationError("an object's row is malformed") from None
    return Relation(objects, concepts, rows, names, keys.astype(np.int32), declared != 0)


def read_data(session: Session) -> dict[str, object]:
    stored = session.db.execute("SELECT name, data FROM object WHERE data IS NOT NULL").fetchall()
    return decoded_data([name for name, _ in stored], [text for _, text in stored])


def decoded_data(names: list[str], texts: list[str]) -> dict[str, object]:
    try:
        return dict(zip(names, json.loads(f"[{','.join(texts)}]"), strict=True))
    except ValueError:
        raise DamagedRelationError("an object's data is not JSON") from None


def read_context(session: Session) -> Context:
    return _whole_context(session, read_relation(session))


def _whole_context(session: Session, relation: Relation) -> Context:
    context = relation.context(read_data(session))
    context._table = read_table(session)
    return context


def read_table(session: Session) -> Table | None:
    """Read the scales and all objects' values, if there are scales."""
    if not (scales := session.values.scales):
        return None
    (texts,) = read_columns(session, schema.object_, cells=NAMES)
    return Table(Choice(scales=scales), scales, partial(_columns, texts, scales))


@no_collections()
def _columns(texts: list[str | None], scales: Scales) -> list[Column]:
    parts = (columns_of(decoded(texts[part]), part.start) for part in spans(len(texts)))
    return [_checked(column, scales) for column in join_columns(chain.from_iterable(parts))]


def _checked(column: Column, scales: Scales) -> Column:
    """Mark the points that the store has taken as decimal points, so that no load doubts them."""
    scaler = scales.scalers.get(column.name)  # `verify` reports a column that has none.
    if not scaler or not scaler.compares or scaler.scale.decimal or scaler.scale.order:
        return column
    values = [NumberText(one) if looks_numeric(one) else one for one in column.values]
    return column._replace(values=values)


def read_poset(session: Session) -> Poset:
    """Return the stored order, its concepts by the size of their intents and then by id."""
    session.order.flush()
    relation = read_relation(session)
    try:
        keys, sizes, parents = read_columns(
            session, schema.concept, key=NUMBERS, size=NUMBERS, parents=LISTS
        )
        ids = concept_ids(session, keys)
        order = np.argsort(np.where(keys == schema.BOTTOM, 2**30, sizes) << 32 | ids, kind="stable")
        keys = keys[order]
        parents = parents.take(order[keys != schema.BOTTOM])
        covers = Family(parents.starts, positions_in(keys, parents.items))
        attribute_concepts = positions_in(keys, attribute_owners(session, relation))
        object_concepts = positions_in(keys, relation.concepts)
        if (covers.items >= covers.owners()).any():
            raise ValueError("an edge leads down")
    except ValueError as error:
        raise DamagedOrderError(str(error)) from None
    if covers.length < len(keys):
        covers = with_bottom(covers)
    diagram = Diagram(object_concepts, attribute_concepts, covers, upward=True)
    return Poset(_whole_context(session, relation), diagram, ids[order])


def concept_ids(session: Session, keys: Integers) -> NDArray[np.int64]:
    """Return the id for each of all keys, which ascend. Most ids are the key itself."""
    query = f"SELECT {joined('key')}, {joined('other_id')} FROM concept WHERE other_id IS NOT NULL"
    renamed, others = map(integers, session.db.execute(query).fetchone())
    ids = keys.astype(np.int64)
    ids[keys.searchsorted(renamed)] = others
    return ids


def attribute_pointers(session: Session) -> Integers:
    """Return the concept that each attribute's row points at, or -1."""
    column = {"coalesce(concept, -1)": NUMBERS}
    pointers: Integers = read_columns(session, schema.attribute, **column)[0]
    return pointers


def attribute_owners(session: Session, relation: Relation) -> Integers:
    """Return the key of each attribute's concept. Only a narrow one is in the attribute's row."""
    owners = attribute_pointers(session)
    if (owners < 0).any():
        query = "SELECT key, attributes FROM concept WHERE own_count AND (size > ? OR NOT key)"
        rows = session.db.execute(query, (NARROW,)).fetchall()
        keys = np.array([key for key, _ in rows], np.int64)
        lengths = np.array([len(blob) for _, blob in rows], np.int64)
        own = family_from_blobs(b"".join(blob for _, blob in rows), lengths)
        owners[positions_in(relation.attribute_keys, own.items)] = keys[own.owners()]
    return owners
