"""Load many rows at once, by edits or by a batch build."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import orjson

from aocstore.builders import kernels_loaded
from aocstore.context import Context
from aocstore.incremental.order import WORK_PER_MICROSECOND
from aocstore.incremental.sets import key_set
from aocstore.sets.sparse import Family, Integers
from aocstore.store.order.codec import family_to_json
from aocstore.store.order.journal import ObjectState
from aocstore.store.order.session import Session
from aocstore.store.order.snapshot import read_relation
from aocstore.store.order.transfer import Columns, insert_parts, roomy_cache, spans
from aocstore.store.sqlite import schema
from aocstore.store.writing import batch
from aocstore.store.writing.log import SUMMARY_ABOVE
from aocstore.store.writing.objects import RowEdits, check_replaceable
from aocstore.support.validation import encode_data

# Microseconds, measured: an edit for each changed row and incidence, against a batch build for
# each object and incidence of the whole store.
_EDIT_ROW, _EDIT_INCIDENCE = 120, 8
_BATCH_START, _BATCH_ROW, _BATCH_INCIDENCE = 3_000, 6, 0.4
# Without kernels, a batch build first loads or even compiles them, or else runs the engine in
# memory over the whole store, which is only a few times as fast for each row as an edit.
_KERNELS_START, _ENGINE_SPEEDUP = 500_000, 4
_NO_KEY = 2**31 - 1  # No stored row has it.


class _ChangedObjects(NamedTuple):
    """Objects to write, with their attributes as keys."""

    names: Sequence[str]
    rows: Family
    data: dict[int, str | None]
    """By position, for those that have any."""
    cells: Sequence[str | None]
    """The values of each object, or nothing if none has any."""
    old: dict[int, ObjectState]
    """By position, for those that replace a stored object."""

    def only(self, positions: Integers) -> _ChangedObjects:
        listed = positions.tolist()
        return _ChangedObjects(
            [self.names[position] for position in listed],
            self.rows.take(positions),
            {i: self.data[at] for i, at in enumerate(listed) if at in self.data},
            [self.cells[position] for position in listed] if self.cells else (),
            {i: self.old[at] for i, at in enumerate(listed) if at in self.old},
        )

    def cells_at(self, position: int) -> str | None:
        return self.cells[position] if self.cells else None


def load(
    session: Session, context: Context, cells: Sequence[str | None] = (), edited: int | None = None
) -> None:
    """Add or replace the objects of `context` with their `cells`, and declare what it declares.

    Objects after the first `edited` only follow a scale, so they may be another application's.
    """
    data = _data_texts(context)
    attributes, journal = session.attributes, session.order.journal
    touched_before = journal.size()
    has_objects = session.db.execute("SELECT 1 FROM object LIMIT 1").fetchone() is not None
    if has_objects:
        check_replaceable(session, context.objects[:edited])
    was_empty = not has_objects and not session.order.bottom.attributes
    large = len(context.objects) + len(context.attributes) > SUMMARY_ABOVE
    journal.filled |= large and was_empty and not journal.has_touched_concepts()
    keys, created = attributes.ensure(context.attributes, journal)
    attributes.declare(
        list(compress(keys, map(context.declared.__contains__, context.attributes))), journal
    )
    rows = (
        context._rows if keys == list(range(len(keys))) else context._rows.renamed(np.array(keys))
    )
    changed = _ChangedObjects(context.objects, rows, data, cells, {})
    if has_objects:
        changed = _changed(session, changed)
    left: _ChangedObjects | None = changed
    if _edits_are_cheaper(session, changed, kernels_loaded(context)):
        left = _load_by_edits(session, changed, created)
    if left is not None:
        _load_by_batch(session, left)
    journal.summarised |= journal.size() - touched_before > SUMMARY_ABOVE


def would_replace(session: Session, context: Context) -> bool:
    """Tell whether `load` would change an object that the store has."""
    keys = session.attributes.keys(context.attributes)
    rows = context._rows.renamed(np.array([_NO_KEY if key is None else key for key in keys], int))
    given = _ChangedObjects(context.objects, rows, _data_texts(context), (), {})
    return bool(_changed(session, given).old)


def _data_texts(context: Context) -> dict[int, str | None]:
    texts = [encode_data(value, name) for name, value in context.data.items()]
    return dict(zip(context._object_names.positions(list(context.data)), texts, strict=True))


def _load_by_edits(
    session: Session, changed: _ChangedObjects, created: list[int]
) -> _ChangedObjects | None:
    """Edit row by row until that has cost as much as a batch build. Return any rows left."""
    order, edits = session.order, RowEdits(session, created)
    limit, is_counted = order.work + _KERNELS_START * WORK_PER_MICROSECOND, False
    for i, row in enumerate(changed.rows.lists()):
        if order.work > limit and not is_counted:  # Most loads end before it pays to count.
            info, is_counted = session.info(), True
            by_batch = _BATCH_ROW * info.objects + _BATCH_INCIDENCE * info.incidences
            limit += int(by_batch * WORK_PER_MICROSECOND)
        if order.work > limit:
            return changed.only(np.arange(i, len(changed.names)))
        session.trim()
        data, cells = changed.data.get(i), changed.cells_at(i)
        edits.put(changed.names[i], key_set(row), data, cells, changed.old.get(i))
    edits.finish()
    return None


def _changed(session: Session, given: _ChangedObjects) -> _ChangedObjects:
    """Leave out the objects that are stored just so. One with no data given keeps its own."""
    query = """
        SELECT j.key, concept, attributes, data, cells
        FROM json_each(?) j CROSS JOIN object ON name = j.value"""
    differs = np.ones(len(given.names), np.bool_)
    for part in spans(len(given.names)):
        texts, names = family_to_json(given.rows.part(part)), orjson.dumps(given.names[part])
        found = session.db.execute(query, (names.decode(),)).fetchall()
        for i, concept, text, stored, cells in found:
            position = part.start + i
            data = given.data.setdefault(position, stored) if stored else given.data.get(position)
            if text == texts[i] and data == stored and cells == given.cells_at(position):
                differs[position] = False
            else:
                given.old[position] = ObjectState(concept, text, stored, cells)
    return given.only(np.flatnonzero(differs))


def _edits_are_cheaper(session: Session, changed: _ChangedObjects, has_kernels: bool) -> bool:
    rows, incidences = len(changed.names), len(changed.rows.items)
    replaced = len(changed.old)
    by_edits = (_EDIT_ROW * rows + _EDIT_INCIDENCE * incidences) * (1 + replaced / max(rows, 1))
    each = _BATCH_ROW + _BATCH_INCIDENCE * incidences / max(rows, 1)
    # The number of stored objects at which both cost the same; counting stops there.
    even = int((by_edits - _BATCH_START) / each) - (rows - replaced)
    if not has_kernels and by_edits < _KERNELS_START:
        even = min(even, _ENGINE_SPEEDUP * rows)
    query = "SELECT 1 FROM object INDEXED BY object_by_concept LIMIT 1 OFFSET ?"
    return even < 0 or session.db.execute(query, (even,)).fetchone() is not None


def _load_by_batch(session: Session, changed: _ChangedObjects) -> None:
    journal, stored = session.order.journal, read_relation(session)
    rows = stored.in_positions(changed.rows)
    before = np.full(len(changed.names), -1, np.int64)
    before[list(changed.old)] = [old.concept for old in changed.old.values()]
    if changed.old:
        stored = stored.without_objects({changed.names[position] for position in changed.old})
    relation = stored._replace(objects=changed.names, rows=rows)
    if stored.objects:
        objects = [*stored.objects, *changed.names]
        relation = stored._replace(objects=objects, rows=stored.rows.joined(rows))
    del stored  # The build needs its memory.
    # The log will have only totals, so the journal can skip objects that keep their concept.
    known = len(journal.objects.keys() & changed.names) if journal.objects else 0
    is_large = len(changed.names) - known > SUMMARY_ABOVE
    journal.summarised |= is_large
    places = np.append(relation.concepts, before) if is_large else None
    with roomy_cache(session.db, len(relation.objects)):
        diff = batch.write_order(session, relation, places=places)
        after = diff.object_concepts[len(relation.concepts) :]
        _write_objects(session, changed, before, after, is_large)
    batch.touch_concepts_of_objects(session)
    poset, context = diff.poset, diff.poset.context
    sizes = len(context.objects), len(context.attributes), context.incidence_count
    session.note_counts(*sizes, len(poset), poset.edge_count)


def _write_objects(
    session: Session, changed: _ChangedObjects, before: Integers, after: Integers, is_large: bool
) -> None:
    """`before` and `after` have the key of each object's concept, or -1 for a new object."""

    def columns(positions: Integers) -> Columns:
        listed = positions.tolist()
        return [
            after[positions].tolist(),
            family_to_json(changed.rows.take(positions)),
            list(map(changed.data.get, listed)) if changed.data else [None] * len(listed),
            list(map(changed.cells.__getitem__, listed)) if changed.cells else [None] * len(listed),
            list(map(changed.names.__getitem__, listed)),
        ]

    db, journal = session.db, session.order.journal
    if not journal.filled:
        noted = np.flatnonzero((before != after) | (not is_large))
        for position, *new, name in zip(noted.tolist(), *columns(noted), strict=True):
            journal.note_object(name, changed.old.get(position), ObjectState(*new))
    # Setting a column rewrites its index even if the value is the same.
    update = "UPDATE object SET {}attributes = ?, data = ?, cells = ? WHERE name = ?"
    staying, moving = before == after, (before >= 0) & (before != after)
    db.executemany(update.format(""), zip(*columns(np.flatnonzero(staying))[1:], strict=True))
    db.executemany(
        update.format("concept = ?, "), zip(*columns(np.flatnonzero(moving)), strict=True)
    )
    # A column that is empty throughout is left out, as `sqlite3` is slow to take None.
    added = np.flatnonzero(before < 0)
    names = ["concept", "attributes", "data", "cells", "name", "application"]
    is_filled = True, True, changed.data, changed.cells, True, session.application is not None

    def new_rows(part: slice) -> Columns:
        owners = [session.application] * len(added[part])
        return list(compress([*columns(added[part]), owners], is_filled))

    filled = list(compress(names, is_filled))
    insert_parts(db, schema.object_, filled, len(added), new_rows, len(changed.rows.items))
