"""Relational concept analysis, saved as a folder with one store for each kind."""

import logging
import os
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

from aocstore.analysis.relational import MAX_INCIDENCES, Quantifier
from aocstore.analysis.relational.api import grown
from aocstore.analysis.relational.kinds import Kind
from aocstore.analysis.relational.quantifiers import Relation
from aocstore.builders.canonical import soonest_poset
from aocstore.context import Context, ContextSource
from aocstore.errors import InputError, StorageError
from aocstore.incremental.sets import NARROW
from aocstore.sets.sparse import Family
from aocstore.store.order.session import Session
from aocstore.store.order.transfer import insert_columns
from aocstore.store.reading.targets import file_name
from aocstore.store.results import Info
from aocstore.store.sqlite import schema
from aocstore.store.store import open
from aocstore.support import progress
from aocstore.support.atomic_folder import drafting_folder
from aocstore.support.gc_pause import no_collections
from aocstore.support.validation import check_name, check_path, quoted

_ITEMS_AT_ONCE = 2**20

_log = logging.getLogger(__name__)


class SavedKind(NamedTuple):
    """The store of one kind, with its sizes and what it would have had without the links."""

    path: Path
    info: Info
    plain_attributes: int
    plain_concepts: int


class SavedFamily(NamedTuple):
    """The result of `relate`. The last two fields are those of `RelationalPosets`."""

    kinds: dict[str, SavedKind]
    rounds: int
    is_complete: bool


@no_collections()
def relate(
    folder: str | os.PathLike[str],
    kinds: Mapping[str, ContextSource],
    relations: Mapping[Relation, ContextSource],
    quantifier: Quantifier | Mapping[Any, Quantifier] = "some",
    max_rounds: int | None = None,
    *,
    max_incidences: int = MAX_INCIDENCES,
) -> SavedFamily:
    """Save what `relational_posets` finds, as a store KIND.db for each kind.

    `folder` must be new or empty, and gets all stores or none. `Store.target` tells where their
    relational attributes lead.
    """
    name, saved = check_path(folder), {}
    files = _file_names(kinds if isinstance(kinds, Mapping) else ())
    with drafting_folder(name, "stores", "*.db*") as draft:
        states, rounds, ended = grown(kinds, relations, quantifier, max_rounds, max_incidences)
        for kind, file in files.items():
            progress.report(_log, f"Saving {quoted(kind)}", 0, None)
            plain = states[kind].context
            sizes = len(plain.attributes), len(soonest_poset(plain)[1])
            try:
                info = _save(states.pop(kind), draft / file)
            except StorageError as error:  # The draft is gone by the time that the user reads this.
                raise StorageError(str(error).replace(str(draft), name)) from error
            saved[kind] = SavedKind(Path(name, file), info, *sizes)
    return SavedFamily(saved, rounds, ended)


def _file_names(kinds: Iterable[str]) -> dict[str, str]:
    files, seen = {}, dict[str, str]()
    for kind in kinds:
        files[kind] = file_name(check_name(kind, "kind"))
        other = seen.setdefault(unicodedata.normalize("NFD", kind.upper().casefold()), kind)
        if other != kind:
            raise InputError(
                f"the kinds {quoted(other)} and {quoted(kind)} would share a file on Windows and "
                "macOS; rename one"
            )
    return files


def _save(kind: Kind, path: Path) -> Info:
    def write_targets(session: Session) -> None:
        targets = kind.targets.values()
        insert_columns(
            session.db,
            schema.target,
            attribute=session.attributes.keys(list(kind.targets)),
            kind=[target.kind for target in targets],
            is_here=[int(target.kind == kind.name) for target in targets],
            attributes=[orjson.dumps(target.attributes).decode() for target in targets],
        )

    with open(path) as store:
        with store.transaction():
            store.load(_clustered(kind.finish(), len(kind.context.attributes)))
            store._write(write_targets)
        return store.info()


def _clustered(context: Context, plain: int) -> Context:
    """Put relational attributes side by side if they tend to come together.

    A wide intent is indexed by runs of 64 attributes, and on Debian this leaves a third as many.
    """
    rows, width = context._rows, len(context.attributes)
    if rows.sizes().max(initial=0) <= NARROW:
        return context
    supports, shortest_rows = np.zeros((2, width), np.int64)
    for rank, position in enumerate(np.argsort(-rows.sizes(), kind="stable").tolist()):
        supports[rows.at(position)] += 1
        shortest_rows[rows.at(position)] = rank
    keys = -np.array([supports, shortest_rows, np.frexp(supports + 1)[1]])
    order = np.append(np.arange(plain), plain + np.lexsort(keys[:, plain:]))
    places = np.argsort(order)
    moved = Family.concatenated(block.renamed(places) for block in rows.blocks(_ITEMS_AT_ONCE))
    names = [context.attributes[position] for position in order.tolist()]
    return Context._from_rows(context.objects, names, moved, context.declared, context.data)
