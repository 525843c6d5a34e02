"""Write the order that a batch build gives: all of it, or what differs from the stored one."""

from functools import partial

import numpy as np
import orjson

from aocstore.builders import Algorithm
from aocstore.incremental.sets import EMPTY
from aocstore.sets.sparse import Integers
from aocstore.store.order.cache import WRITE_CONCEPT
from aocstore.store.order.codec import from_blob, to_json
from aocstore.store.order.journal import ConceptState, ObjectState
from aocstore.store.order.session import Session
from aocstore.store.order.snapshot import Relation
from aocstore.store.order.transfer import Columns, insert_parts
from aocstore.store.order.whole_index import Blocks, write_index
from aocstore.store.sqlite import schema
from aocstore.store.writing.diff import ConceptRow, Diff, build, note_builder
from aocstore.support.prefetch import in_background


def write_order(
    session: Session,
    relation: Relation,
    algorithm: Algorithm | None = None,
    places: Integers | None = None,
) -> Diff:
    """Bring all tables but `object` in line with a relation.

    The objects that `relation.concepts` covers are stored, and are mended if they point elsewhere.
    """
    db, journal, used = session.db, session.order.journal, relation.without_unused()
    algorithm, poset = build(used, algorithm)
    note_builder(session, algorithm)
    diff = Diff(session, used, poset, places)
    intents = diff.intents()
    with in_background(lambda: (Blocks.of(intents), intents.weights())) as index:
        _repoint(session, relation, diff)
        if journal.filled and not diff.stored:  # Each id is the key, but the bottom has the last.
            names = [name for name in ConceptRow._fields if name != "id"]
            rows, items = partial(_without_ids, diff), len(intents.sets.items)
            insert_parts(db, schema.concept, names, len(diff.keys), rows, items)
            db.execute("UPDATE concept SET other_id = ? WHERE key = 0", (diff.next_key - 1,))
        else:
            _write_differences(session, diff)
        blocks, weights = index()
    write_index(session, blocks, intents)
    db.executemany(
        "UPDATE attribute SET weight = ?, concept = ? WHERE key = ?",
        zip(weights.tolist(), diff.attribute_pointers(), used.attribute_keys.tolist(), strict=True),
    )
    unused = np.setdiff1d(relation.attribute_keys, used.attribute_keys, assume_unique=True)
    session.attributes.delete(unused.tolist(), journal)
    session.order.next_key = diff.next_key
    session.forget()
    return diff


def _without_ids(diff: Diff, part: slice) -> Columns:
    keys, _, *others = diff.columns(part)
    return [keys, *others]


def touch_concepts_of_objects(session: Session) -> None:
    """Note concepts that swapped own objects. Their rows are the same, but their ids may not be."""
    order, journal = session.order, session.order.journal
    states = (*journal.objects.values(), *journal.objects_now.values())
    keys = {state.concept for state in states if state} - journal.concepts.keys()
    for node in order.present(keys).values():
        order.touch(node)


def _repoint(session: Session, relation: Relation, diff: Diff) -> None:
    """Mend the stored objects that point at another concept than that of their row."""
    wanted = diff.object_concepts[: len(relation.concepts)]
    for position in np.flatnonzero(wanted != relation.concepts).tolist():
        name, concept = relation.objects[position], int(wanted[position])
        session.db.execute("UPDATE object SET concept = ? WHERE name = ?", (concept, name))
        old = ObjectState(int(relation.concepts[position]), "", None)
        session.order.journal.note_object(name, old, old._replace(concept=concept))
        session.order.journal.summarised = True


def _write_differences(session: Session, diff: Diff) -> None:
    db, journal, next_key = session.db, session.order.journal, session.order.next_key
    gone, written = [], []
    for stored, wanted in diff.differences():
        if stored and wanted and stored.key in diff.kept:
            journal.former_intents.setdefault(stored.key, stored.intent)
        elif row := wanted or stored:
            journal.concepts.setdefault(row.key, _state(stored, next_key, row.id))
        if wanted:
            written.append(
                (wanted.key, None if wanted.id == wanted.key else wanted.id, *wanted[2:])
            )
        elif stored:
            gone.append(stored.key)
    db.execute(
        "DELETE FROM concept WHERE key IN (SELECT value FROM json_each(?))", (to_json(gone),)
    )
    db.executemany(WRITE_CONCEPT, written)


def _state(row: ConceptRow | None, next_key: int, concept_id: int) -> ConceptState | None:
    """Decode a stored row. One that damage has left with no usable id counts as absent."""
    if row is None or row.id != concept_id or not 0 < row.id < next_key:
        return None
    try:
        parents = frozenset(orjson.loads(row.parents))
        return ConceptState(
            row.id, from_blob(row.intent), from_blob(row.attributes), row.objects, parents
        )
    except ValueError, TypeError, IndexError:
        return ConceptState(row.id, EMPTY, EMPTY, 0, frozenset())
