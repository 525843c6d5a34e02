"""What each component was before each revision that touched it.

The change log cannot serve watches: it has no services or tags, and only totals for a large load.
Triggers record changes and removals in the table `former`, also those through the plain store, and
empty it as the log is pruned. A component's state after a revision is that in its next row, or
else its present one, so a first import adds only names.
"""

import json
from collections.abc import Iterable
from time import perf_counter
from typing import NamedTuple

import orjson
import sqlalchemy as sa

from aocstore.directory import storage
from aocstore.directory.component import SERVICE
from aocstore.directory.live import leases
from aocstore.directory.schema import component, former, incidence
from aocstore.directory.versions import PYPI
from aocstore.errors import StaleError
from aocstore.store import Store
from aocstore.store.sqlite.schema import log, object_

_UPGRADE = ""  # The name in a row that marks the last revision of format 1, which kept no history.

_LOG_START = sa.select(sa.func.min(log.c.revision))
_ROWS = sa.select(former).where(former.c.revision > sa.bindparam("since"))
_NEWEST_FIRST = _ROWS.order_by(former.c.revision.desc(), former.c.name.desc())
_PRESENT = sa.select(
    object_.c.name,
    storage.array(incidence.c.attribute)
    .where(incidence.c.object == object_.c.name)
    .scalar_subquery(),
    object_.c.data,
).where(object_.c.name.in_(sa.select(component.c.name).where(component.c.name.in_(storage.GIVEN))))
_label = storage.GIVEN.selected_columns.value
_NEXT_REVISION = sa.select(sa.func.coalesce(sa.func.max(log.c.revision), 0) + 1).scalar_subquery()
_NEW = sa.select(_NEXT_REVISION, _label).where(~sa.exists().where(object_.c.name == _label))
_NOTE_ARRIVALS = former.insert().prefix_with("OR IGNORE").from_select(["revision", "name"], _NEW)


class State(NamedTuple):
    """A component at one revision: its attributes with its own name, and its record as JSON."""

    attributes: frozenset[str]
    record: str
    distribution: str | None
    """Its name if it is a Python distribution, which a search may spell in other ways."""


class Step(NamedTuple):
    """What one revision did to one name. None stands for no component."""

    revision: int
    name: str
    before: State | None
    after: State | None


class History(NamedTuple):
    """The steps up to `revision`, in order, and the components whose lease had ended by then."""

    revision: int
    steps: list[Step]
    moment: float
    """When it was read, by `perf_counter`."""
    lapsed: dict[str, State]


def note_arrivals(db: sa.Connection, labels: Iterable[str]) -> None:
    """Record which objects are about to be added. A trigger for that would slow down all loads."""
    storage.run(db, _NOTE_ARRIVALS, labels)


def read(store: Store, since: int) -> History:
    """Read what happened after a revision, or raise `StaleError` if that is no longer known."""

    def query(db: sa.Connection) -> History:
        revision, moment = store.revision, perf_counter()
        steps = _steps(db, since, revision) if since < revision else []
        return History(revision, steps, moment, _present(db, set(leases.lapsed(db))))

    return store.read_tables(query)


def _steps(db: sa.Connection, since: int, last: int) -> list[Step]:
    rows = db.execute(_NEWEST_FIRST, {"since": since}).all()
    upgraded = [revision for revision, name, _, _ in rows if name == _UPGRADE]
    if since < (start := max([db.scalar(_LOG_START) or 0, *upgraded])):
        raise StaleError(
            f"cannot resume after revision {since}, as the history before revision {start} is "
            "pruned; watch again without 'since'"
        )
    states: dict[str, State | None] = {**_present(db, {name for _, name, _, _ in rows})}
    steps = []
    for revision, name, attributes, record in rows:
        before, after = _state(name, attributes, record) if record else None, states.get(name)
        if before != after and revision <= last:
            steps.append(Step(revision, name, before, after))
        states[name] = before
    return steps[::-1]


def _present(db: sa.Connection, names: set[str]) -> dict[str, State]:
    rows = storage.run(db, _PRESENT, names).all() if names else []
    return {name: _state(name, attributes, record) for name, attributes, record in rows}


def _state(label: str, attributes: str, record: str) -> State:
    fields = json.loads(record) if '"name":' in record or f'"{PYPI}"' in record else {}
    name = fields.get("name", label)
    distribution = name if fields.get("ecosystem") == PYPI else None
    return State(frozenset([*orjson.loads(attributes), SERVICE + name]), record, distribution)
