"""Decides which components an edit replaces, and keeps labels, objects and rows in step."""

import logging
from collections.abc import Collection, Iterable, Sequence

import sqlalchemy as sa

from aocstore.context import Context
from aocstore.directory import indexing, naming, storage
from aocstore.directory.component import Component, attributes_of
from aocstore.directory.live import history
from aocstore.directory.storage import EARLIER, MANUAL, Entry
from aocstore.errors import DuplicateNameError
from aocstore.store import Store
from aocstore.support.validation import first_repeat, quoted

_log = logging.getLogger(__name__)


def load(
    store: Store, db: sa.Connection, given: Sequence[Component], source: str, drop_missing: bool
) -> None:
    """Replace what `source` has under the given names, or with `drop_missing` all that it has."""
    names = {one.name for one in given}
    before = storage.by_name(db, names | storage.names_from(db, source) if drop_missing else names)
    adopted = _adopted(before, given, names) if source != EARLIER else set()
    keys = {entry.component.identity(): entry.key for entry in before if entry.source == source}
    after = [entry for entry in before if entry.source != source and entry.key not in adopted]
    after += [Entry(keys.get(one.identity(), 0), one.name, source, one) for one in given]
    _replace(store, db, before, after)
    is_doubled = any(entry.source == EARLIER for entry in after)
    if (
        source != EARLIER
        and (drop_missing or is_doubled)
        and (left := storage.names_from(db, EARLIER))
    ):
        _log.warning(
            "Components from before the store had sources are kept, such as %s (%s in all); "
            "an import with the source %s replaces and drops them",
            *(quoted(min(left)), f"{len(left):,}", EARLIER),
        )


def _adopted(before: list[Entry], given: Sequence[Component], names: set[str]) -> set[int]:
    """Return the components of format 1 that this list replaces, as their source is not known.

    A list of packages that shares only a few names with them is taken to be of another ecosystem.
    """
    earlier = {
        key
        for key, _, source, one in before
        if source == EARLIER and one.name in names and not one.ecosystem
    }
    is_same_list = 2 * len(earlier) > len(names) or not any(one.ecosystem for one in given)
    return earlier if is_same_list else set()


def register(store: Store, db: sa.Connection, one: Component, is_leased: bool) -> int:
    """Add a component, or replace its like."""
    before = storage.by_name(db, [one.name])
    key, _, source, _ = replaced_by(one, before, is_leased) or (0, "", MANUAL, one)
    entry = Entry(key, one.name, MANUAL if source == EARLIER else source, one)
    keys = _replace(store, db, before, [*(other for other in before if other.key != key), entry])
    return key or max(keys)


def replaced_by(one: Component, namesakes: list[Entry], is_leased: bool) -> Entry | None:
    """Return the like that a registration replaces: the one registered by hand, or the only one.

    One with a lease never replaces an imported one, which would be lost when the lease ends.
    """
    alike = [entry for entry in namesakes if entry.component.identity() == one.identity()]
    if is_leased:
        alike = [entry for entry in alike if entry.source in (MANUAL, EARLIER)]
    alike = [entry for entry in alike if entry.source == MANUAL] or alike
    return alike[0] if len(alike) == 1 else None


def remove(store: Store, db: sa.Connection, entries: Collection[Entry]) -> None:
    """Remove components, and shorten the labels of those that shared their names."""
    keys = {entry.key for entry in entries}
    before = storage.by_name(db, {entry.component.name for entry in entries})
    _replace(store, db, before, [entry for entry in before if entry.key not in keys])


def _replace(store: Store, db: sa.Connection, before: list[Entry], after: list[Entry]) -> list[int]:
    """Turn all the components of some names into others, and return the keys that were written."""
    after = naming.labelled(after)
    old, labels = {entry.key: entry for entry in before}, {entry.label for entry in before}
    wanted = [entry.label for entry in after]
    # A name such as ms@2 can be the label of another component too.
    doubtful = [one for one in wanted if one not in labels and naming.is_qualified(one)]
    taken = [entry.label for entry in storage.by_label(db, doubtful)] if doubtful else []
    if twice := first_repeat(wanted + taken):
        raise DuplicateNameError(
            f"two components would be called {quoted(wanted[twice[0]])}; "
            "give a version apart from the name"
        )
    unused = labels.difference(wanted)
    # Rows go with their object, unless another component succeeds to its label.
    gone = old.keys() - {entry.key for entry in after}
    if succeeded := [key for key in gone if old[key].label not in unused]:
        indexing.delete(db, succeeded)
    changed = [entry for entry in after if _differs(entry, old.get(entry.key))]
    return write(store, db, changed, unused)


def _differs(entry: Entry, other: Entry | None) -> bool:
    # Python takes 1, 1.0 and True to be equal, which JSON does not.
    if not other or entry != other:
        return True
    data = entry.component.data
    return data is not None and repr(data) != repr(other.component.data)


def write(
    store: Store, db: sa.Connection, entries: Iterable[Entry], unused: Iterable[str] = ()
) -> list[int]:
    """Write the objects and rows of components, remove the `unused` objects, and return keys."""
    # In the order of their labels, new rows go to the ends of most indexes.
    entries = sorted(entries, key=lambda entry: (not entry.key, entry.label))
    services = storage.provided(db, entries)
    pairs = zip(entries, services, strict=True)
    rows = {entry.label: attributes_of(own, entry.component.tags) for entry, own in pairs}
    data = {entry.label: storage.record_of(entry) for entry in entries}
    if rows:
        history.note_arrivals(db, rows)
    if len(rows) > 1:
        store.load(Context(rows, data=data))
    else:
        for label, row in rows.items():
            store.set_object(label, row, data[label])
    keys = indexing.index(db, entries, services) if entries else []
    for label in sorted(unused):
        store.remove_object(label)
    return keys
