"""Turns the history into the updates of one watcher."""

from collections.abc import Iterable
from itertools import groupby
from time import sleep

import sqlalchemy as sa

from aocstore.directory import matching
from aocstore.directory.component import search_terms
from aocstore.directory.live import history, leases
from aocstore.directory.live.history import History, State, Step
from aocstore.directory.live.watch import Update
from aocstore.errors import InputError
from aocstore.store import Store
from aocstore.support.validation import is_integer, quoted


class Follower:
    """One watcher's search, and how far it has been told.

    A lease ends before a revision records that. An `eager` follower tells of it at once, and passes
    over the revision when it comes. Any other waits for the revision.
    """

    def __init__(
        self,
        store: Store,
        provides: Iterable[str],
        tags: Iterable[str],
        since: int | None,
        eager: bool,
    ) -> None:
        self._store, self._eager = store, eager
        self._wanted = frozenset(search_terms(provides, tags))
        self._spellings = matching.spellings(self._wanted)
        self._hidden: set[str] = set()  # Matches at `revision` that the watcher takes to be gone.
        self._moment = 0.0
        with store.snapshot(), leases.one_moment():
            last = store.revision
            if since is not None and not (is_integer(since) and 0 <= since <= last):
                raise InputError(f"expected a revision from 0 to {last}, not {quoted(since)}")
            self.revision = last if since is None else int(since)
            self.first = store.read_tables(self._matches_now) if since is None else None
            """The matches at the start, unless the watcher resumes."""

    def _matches_now(self, db: sa.Connection) -> Update:
        now = history.read(self._store, self.revision)
        self._hidden, self._moment = self._lapsed(now), now.moment
        with leases.hiding_lapsed(db):
            names = matching.matches(self._store, db, sorted(self._wanted))
        return Update(self.revision, sorted(names), [], [])

    def read(self) -> list[Update]:
        """Read the history, and return the updates that it brings."""
        return self.updates(history.read(self._store, self.revision))

    def fetch(self, timeout: float) -> list[Update]:
        """Serve a `Watch`. Nothing tells us when another process commits, so this polls."""
        if not (updates := self.read()) and timeout:
            sleep(timeout)
            updates = self.read()
        return [*updates, Update(self.revision, [], [], [])]

    def updates(self, past: History) -> list[Update]:
        """Advance through a history, which must start at or before `revision`."""
        if past.revision < self.revision:
            return []
        unseen = (step for step in past.steps if step.revision > self.revision)
        found = [self._update(*group) for group in groupby(unseen, lambda step: step.revision)]
        self.revision = past.revision
        if past.moment > self._moment:  # A shared history may be older than our own last read.
            self._moment = past.moment
            lapsed = self._lapsed(past) if self._eager else self._lapsed(past) & self._hidden
            # A renewal that was under way as the lease ended brings a component back.
            back, gone = sorted(self._hidden - lapsed), sorted(lapsed - self._hidden)
            found.append(Update(past.revision, back, gone, []))
            self._hidden = lapsed
        return [one for one in found if one.came or one.went or one.changed]

    def _update(self, revision: int, steps: Iterable[Step]) -> Update:
        update = Update(revision, [], [], [])
        for _, name, before, after in steps:
            was_match = self._matches(before) and name not in self._hidden
            self._hidden.discard(name)
            if self._matches(after):
                (update.changed if was_match else update.came).append(name)
            elif was_match:
                update.went.append(name)
        return update

    def _lapsed(self, past: History) -> set[str]:
        return {name for name, state in past.lapsed.items() if self._matches(state)}

    def _matches(self, state: State | None) -> bool:
        if state is None:
            return False
        spellings = self._spellings.get(state.distribution or "", ())
        return (self._wanted - state.attributes).issubset(spellings)
