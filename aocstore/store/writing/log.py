"""The change log: one row for each revision."""

import struct

import orjson
import sqlalchemy as sa

from aocstore.errors import InputError, StaleError, StorageError
from aocstore.store.change import Change
from aocstore.store.order.session import Session
from aocstore.store.order.transfer import DamagedOrderError
from aocstore.store.sqlite.schema import log
from aocstore.store.writing.commit import Commit
from aocstore.support.validation import is_integer

SUMMARY_ABOVE = 10_000
"""A bulk load that touches more names and concepts than this is logged by its totals."""


def close_revision(session: Session) -> Change:
    """Assign the ids, write all that is pending, and log it if anything changed."""
    order, journal = session.order, session.order.journal
    change = Change(session.revision)
    if not journal.filled:
        try:
            commit = Commit(order, session.attributes, journal)
            if not journal.summarised:
                commit.describe(change)
        except (KeyError, struct.error) as error:
            raise DamagedOrderError("a concept is missing or cannot be decoded") from error
    order.flush()
    session.attributes.release_keys()
    if journal.filled or journal.summarised:
        change.summary = session.info()._asdict()
        del change.summary["revision"]
    change.bottom = order.bottom.id if order.bottom.attributes else None
    if change:
        change.revision += 1
        fields = {name: value for name, value in vars(change).items() if value}
        text = orjson.dumps(
            fields, option=orjson.OPT_NON_STR_KEYS
        )  # A name may be a subclass of str.
        session.db.execute(
            "INSERT INTO log VALUES (?, ?, ?)", (change.revision, order.next_key, text.decode())
        )
    return change


def start(session: Session) -> int:
    return session.connection.scalar(sa.select(sa.func.min(log.c.revision))) or 0


def read_changes(session: Session, since: int, limit: int | None) -> list[Change]:
    _check_revision(session, since)
    if since < (oldest := start(session)):
        raise StaleError(
            f"the changes after revision {since} are pruned, and the log starts after {oldest}; "
            "start again from a snapshot"
        )
    query = sa.select(log.c.change).where(log.c.revision > int(since)).order_by(log.c.revision)
    texts = session.connection.scalars(query.limit(limit))
    try:
        return [Change.from_dict(orjson.loads(text)) for text in texts.all()]
    except ValueError, TypeError, AttributeError:
        raise StorageError("the change log is damaged; prune it") from None


def prune(session: Session, keep: int) -> None:
    """Drop all but the last `keep` changes. The first row that stays only marks the start."""
    oldest = session.revision - keep
    session.connection.execute(log.delete().where(log.c.revision < oldest))
    session.connection.execute(log.update().where(log.c.revision == oldest).values(change=None))


def _check_revision(session: Session, revision: int) -> None:
    if not is_integer(revision) or not 0 <= revision <= session.revision:
        raise InputError(f"expected a revision from 0 to {session.revision}, not {revision!r}")
