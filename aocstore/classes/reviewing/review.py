"""Keeps the findings of a store between questions, until a scan or a dismissal changes them."""

from collections.abc import Sequence
from functools import lru_cache, partial

from aocstore.classes.languages.codebase import Codebase
from aocstore.classes.model.dismissals import Dismissal
from aocstore.classes.refactoring import MIN_SCORE
from aocstore.classes.refactoring.proposing import Proposal, propose, renewed, with_id
from aocstore.classes.storage import scans
from aocstore.classes.storage.dismissals import dismissed
from aocstore.store import Store
from aocstore.support.gc_pause import no_collections

_RANKINGS = 8  # Each choice of dismissals, threshold and globs has its own.


class Analysis:
    """The classes of one scan, with the latest rankings of their findings."""

    @no_collections()
    def __init__(self, store: Store) -> None:
        self._store = store
        self.sources = scans.stored_sources(store)
        self.codebase = Codebase(self.sources.values())
        self._ranked = lru_cache(_RANKINGS)(partial(propose, self.codebase))

    def ranked(self, min_score: int = MIN_SCORE, exclude: Sequence[str] = ()) -> list[Proposal]:
        """Rank the proposals that are not dismissed."""
        return self._ranked(self._hidden(), min_score, tuple(exclude))

    def find(self, wanted: str, exclude: Sequence[str] = ()) -> Proposal:
        """Return the proposal with this id at any threshold, or raise `UnknownNameError`."""
        return self._among_ranked(wanted, exclude) or with_id(
            self.codebase, list(self._hidden(wanted)), wanted, exclude
        )

    def listed(self, wanted: str, dismissal: Dismissal | None) -> Proposal | None:
        """Return a ranked or dismissed proposal. Unlike `find`, it is quick if there is none."""
        return self._among_ranked(wanted, ()) or (
            renewed(self.codebase, self._hidden(wanted), dismissal) if dismissal else None
        )

    def _among_ranked(self, wanted: str, exclude: Sequence[str]) -> Proposal | None:
        ranked = self._ranked(self._hidden(wanted), MIN_SCORE, tuple(exclude))
        return next((each for each in ranked if each.finding.id == wanted), None)

    def _hidden(self, but: str | None = None) -> tuple[Dismissal, ...]:
        return tuple(each for each in dismissed(self._store) if each.id != but)


class Review:
    """Gives the analysis of a store as it is now. Use it from one thread at a time."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._kept: tuple[int, Analysis] | None = None

    def analysis(self) -> Analysis:
        """Return the kept analysis, or a new one if a scan has changed anything."""
        fingerprint = self._store.read_tables(scans.fingerprint)
        if not self._kept or self._kept[0] != fingerprint:
            self._kept = fingerprint, Analysis(self._store)
        return self._kept[1]
