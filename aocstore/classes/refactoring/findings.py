"""The ranked findings of a store, and the calls that look one up or dismiss it."""

from collections.abc import Callable, Iterable
from pathlib import Path

from aocstore.classes.languages.codebase import Codebase
from aocstore.classes.languages.listing import matcher
from aocstore.classes.model.dismissals import Dismissal
from aocstore.classes.model.hierarchy import Hierarchy
from aocstore.classes.model.moves import Move
from aocstore.classes.refactoring import KINDS, MIN_SCORE
from aocstore.classes.refactoring.proposing import Finding, Proposal, propose, with_id
from aocstore.classes.storage.dismissals import dismissed, write_dismissal
from aocstore.classes.storage.history import Baseline
from aocstore.classes.storage.scans import check_store, stored_hierarchy
from aocstore.errors import InputError
from aocstore.store import Store
from aocstore.support.gc_pause import no_collections
from aocstore.support.validation import check_count, listed, quoted


@no_collections()
def proposals(
    store: Store,
    min_score: int = MIN_SCORE,
    exclude: Iterable[str] = (),
    wanted: str | None = None,
) -> tuple[Codebase, list[Proposal]]:
    """Return the stored classes, and the ranked proposals that are not dismissed.

    With `wanted`, return only the one with that id, as `find` does.
    """
    with stored_hierarchy(store) as codebase:
        hidden = [each for each in dismissed(store) if each.id != wanted]
    if wanted is None:
        return codebase, propose(codebase, hidden, min_score, exclude)
    return codebase, [with_id(codebase, hidden, wanted, exclude)]


@no_collections()
def suggest(
    store: Store,
    min_score: int = MIN_SCORE,
    exclude: Iterable[str] = (),
    since: int | None = None,
    *,
    safe: bool = False,
    kinds: Iterable[str] = (),
    files: Iterable[str] = (),
) -> list[Finding]:
    """List the findings that are not dismissed, the most useful first.

    `min_score=0` also shows the smallest members. `exclude` has globs of paths or class names
    whose copies do not count. With `since`, only the findings with more or larger copies than
    at that revision remain. `safe` keeps only the safe ones, `kinds` those of these kinds, and
    `files` those with a copy in a file that matches one of these globs or absolute paths.
    """
    check_store(store)
    with store.snapshot():
        hierarchy, proposed = proposals(store, min_score, exclude)
        return selected(store, hierarchy, proposed, since, safe=safe, kinds=kinds, files=files)


def selected(
    store: Store,
    hierarchy: Codebase,
    proposed: Iterable[Proposal],
    since: int | None,
    *,
    safe: bool,
    kinds: Iterable[str],
    files: Iterable[str],
) -> list[Finding]:
    """Keep the findings that pass the filters of `suggest`."""
    kinds = listed(kinds, "kind") or KINDS
    if unknown := [kind for kind in kinds if kind not in KINDS]:
        raise InputError(f"expected a kind among {', '.join(KINDS)}, not {quoted(unknown[0])}")
    baseline = None if since is None else _baseline(store, since, hierarchy)
    touches = _touches(hierarchy, listed(files, "glob"))
    found = [
        finding
        for finding, move in proposed
        if (finding.safe or not safe) and finding.kind in kinds and touches(move)
    ]
    if baseline is None:
        return found

    def is_new(finding: Finding) -> bool:
        members = hierarchy.objects[finding.classes[0]].members
        return not all(
            baseline.had(n, members[n]["size"], finding.classes, bool(finding.constants))
            for n in finding.members
        )

    return list(filter(is_new, found))


def dismiss(
    store: Store, finding: Finding | str, reason: str = "", exclude: Iterable[str] = ()
) -> Dismissal:
    """Hide a finding, or the one with this id, until another class gets a copy of its members.

    To find an id, `exclude` must be what `suggest` was given.
    """
    check_store(store)
    with store.transaction():
        chosen = finding if isinstance(finding, Finding) else find(store, finding, exclude)
        dismissal = Dismissal(chosen.id, chosen.kind, chosen.members, chosen.classes, reason)
        write_dismissal(store, dismissal)
    return dismissal


def find(store: Store, finding_id: str, exclude: Iterable[str] = ()) -> Finding:
    """Return the finding with this id, dismissed or not, or raise `UnknownNameError`.

    `exclude` must be what `suggest` was given.
    """
    return proposals(store, exclude=exclude, wanted=finding_id)[1][0].finding


def _baseline(store: Store, since: int, hierarchy: Hierarchy) -> Baseline:
    first, last = store.log_start, store.revision
    if not first <= check_count(since, "revisions as since") <= last:
        raise InputError(f"expected a revision from {first} to {last}, not {since}")
    return store.read_tables(lambda db: Baseline(db, int(since), hierarchy))


def _touches(codebase: Codebase, globs: list[str]) -> Callable[[Move], bool]:
    """Return a test of whether a move has a copy in a matching file. No globs match all."""
    if not globs:
        return lambda move: True
    matches = matcher(globs)
    places = [Path(glob) for glob in globs if Path(glob).is_absolute()]
    inside = {
        source.path
        for source in codebase.sources
        if any(map(Path(source.location).is_relative_to, places))
    }
    return lambda move: any(node.path in inside or matches(node.path) for node in move.copies)
