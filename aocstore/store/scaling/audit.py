"""Check that the scaled attributes are those which the stored values give."""

from collections.abc import Iterator

import numpy as np

from aocstore.errors import InputError
from aocstore.scales import table
from aocstore.store.order.session import Session
from aocstore.store.order.snapshot import Relation, read_table
from aocstore.store.order.transfer import DamagedRelationError
from aocstore.store.scaling.levels import counted, tally_of_columns
from aocstore.support.validation import quoted


def scale_faults(session: Session, relation: Relation) -> Iterator[str]:
    """Name each attribute, object and count that disagrees with the values."""
    if not (source := read_table(session)):
        return
    scales, objects = source.scales, relation.objects
    try:
        counts = counted(tally_of_columns(source.columns), scales)
        wanted, rows = table.scaled(source.columns, scales, len(objects), table.row_place(objects))
    except InputError, KeyError, TypeError, ValueError:
        raise DamagedRelationError("an object's values do not fit the scales") from None
    places = {name: at for at, name in enumerate(relation.attributes) if scales.term_of(name)}
    if wrong := sorted(places.keys() ^ set(wanted)):
        for name in wrong:
            state = "is stored, but no value gives it" if name in places else "is missing"
            yield f"the attribute {quoted(name)} {state}"
        return
    positions = np.array([places[name] for name in wanted], np.int64)
    stored = relation.rows.restricted(positions, len(relation.attributes))
    is_right = stored.renamed(np.arange(len(wanted))).equal_sets(rows)
    for position in np.flatnonzero(~is_right).tolist():
        yield f"the attributes of {quoted(objects[position])} are not those of its values"
    stored_counts = session.values.all_counts()
    for column in sorted(stored_counts.keys() | counts.keys()):
        if stored_counts.get(column, {}) != counts.get(column, {}):
            yield f"the values of the column {quoted(column)} are counted wrongly"
