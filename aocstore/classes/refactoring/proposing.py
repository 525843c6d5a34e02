"""Turns the moves among some classes into ranked findings. It needs no store."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import orjson

from aocstore.classes.languages.codebase import Codebase
from aocstore.classes.languages.listing import matcher
from aocstore.classes.model.dismissals import Dismissal, DismissalIndex
from aocstore.classes.model.facts import digest
from aocstore.classes.model.hierarchy import ClassNode
from aocstore.classes.model.moves import Kind, Move, Verdict
from aocstore.classes.refactoring import MIN_SCORE, judging, naming, planning, ranking
from aocstore.errors import UnknownNameError
from aocstore.support.gc_pause import no_collections
from aocstore.support.validation import check_count, listed, quoted

_ID_LENGTH = 8


@dataclass(frozen=True)
class Finding:
    """Members that several classes define alike, where they belong, and whether that is safe."""

    id: str
    """A digest of the kind, members and classes. It survives edits that only move lines."""
    kind: Kind
    """`delete-override`, `pull-up`, `extract`, `parameterise` or `subclass`."""
    members: tuple[str, ...]
    """The sorted names of the members."""
    classes: tuple[str, ...]
    """The sorted names of the classes that have a copy."""
    target: str | None
    """The class that gets or keeps the members, or None for a new class."""
    name: str | None
    """The name proposed for the new class."""
    base: tuple[str, ...] | None
    """The bases of the new superclass. It is None for a mixin, and if there is a target."""
    within: str | None
    """The id of a finding whose new superclass is for more classes, and goes above this one."""
    constants: tuple[str, ...]
    """For `parameterise`, the names of the new class attributes."""
    score: int
    """The number of statements and expressions in the members, times the copies that go."""
    blockers: tuple[str, ...]
    """Each reason why the move is not safe, as `code: text`."""
    locations: tuple[str, ...]
    """`path:line` of each class's copy of each member."""
    lines_saved: int
    """The lines of all copies but one, without docstrings, less one for each new attribute."""
    home: str | None
    """The module of the target, or the best one for the new class. None asks for a new module."""
    imports: tuple[str, ...]
    """The import statements that `home` lacks."""
    checked: int
    """The number of classes whose lookups were compared."""
    gainers: tuple[str, ...]
    """The classes that would get a name which they do not have now."""
    docstrings_differ: tuple[str, ...]
    """The members whose copies have different docstrings."""
    annotations_differ: tuple[str, ...]
    """The members whose copies have different annotations."""
    caveat: str | None
    """Why the move is probably not worth making, such as `small gain`, or None."""

    @property
    def safe(self) -> bool:
        """Whether nothing blocks the move."""
        return not self.blockers

    def as_dict(self) -> dict[str, Any]:
        """Return the fields and `safe`, as `classes suggest --json` prints them."""
        fields = {**vars(self), "safe": self.safe}
        return {key: list(v) if isinstance(v, tuple) else v for key, v in fields.items()}


class Proposal(NamedTuple):
    """A finding, with the move that carries it out."""

    finding: Finding
    move: Move


@no_collections()
def propose(
    codebase: Codebase,
    dismissals: Iterable[Dismissal] = (),
    min_score: int = MIN_SCORE,
    exclude: Iterable[str] = (),
    keep: Callable[[Move], bool] = lambda move: True,
) -> list[Proposal]:
    """Rank the proposals for some classes. Moves that `keep` refuses are not even judged.

    If it refuses a move, it must also refuse those of fewer members among fewer of its classes.
    """
    planned = _planned(codebase, dismissals, min_score, exclude, keep=keep)
    return _ranked(codebase, [move for _, move in planned if keep(move)], min_score)


def safe_in_order(ranked: Iterable[Proposal]) -> list[Proposal]:
    """List the safe proposals as they are best applied: outer superclasses before inner ones."""
    safe = [each for each in ranked if each.finding.safe]
    nested = [each for each in safe if each.finding.within]
    nested.sort(key=lambda each: -len(each.move.leaving))
    return [each for each in safe if not each.finding.within] + nested


@no_collections()
def renewed(
    codebase: Codebase,
    dismissals: Iterable[Dismissal],
    finding: Finding | Dismissal,
    exclude: Iterable[str] = (),
) -> Proposal | None:
    """Plan and judge a finding again for code that has changed, unless it is gone."""
    planned = _planned(codebase, dismissals, 0, exclude, set(finding.members))
    moves = [move for _, move in planned if {n.name for n in move.copies} == {*finding.classes}]
    found = _ranked(codebase, moves, 0)
    return next((each for each in found if each.finding.id == finding.id), None)


@no_collections()
def with_id(
    codebase: Codebase, dismissals: list[Dismissal], wanted: str, exclude: Iterable[str] = ()
) -> Proposal:
    """Return the proposal that has this id at any `min_score`, or raise `UnknownNameError`."""
    exclude = listed(exclude, "glob")

    def candidates() -> Iterator[Proposal]:
        yield from propose(codebase, dismissals, MIN_SCORE, exclude)
        # At a lower threshold, small members join findings and change their ids.
        for min_score in (1, 0):
            planned = _planned(codebase, dismissals, min_score, exclude)
            yield from _ranked(codebase, [move for _, move in planned], min_score)
            alike = defaultdict(list)
            for score, move in planned:
                alike[frozenset(move.copies)].append((score, move))
            for group in alike.values():
                for least in sorted({score for score, _ in group})[1:]:
                    yield from _ranked(codebase, [m for s, m in group if s >= least], min_score)

    for proposal in candidates():
        if proposal.finding.id == wanted:
            return proposal
    raise UnknownNameError(
        f"there is no finding {quoted(wanted)}; "
        "take an id from 'classes suggest', and repeat its --exclude"
    )


def included(hierarchy: Codebase, exclude: Iterable[str]) -> dict[str, ClassNode]:
    """Return the classes that people write, if their paths and names match none of the globs."""
    excluded = matcher(exclude)
    return {
        name: node
        for name, node in hierarchy.objects.items()
        if not (hierarchy.is_derived(node) or excluded(node.path) or excluded(name))
    }


def _planned(
    codebase: Codebase,
    dismissals: Iterable[Dismissal],
    min_score: int,
    exclude: Iterable[str],
    members: set[str] | None = None,
    keep: Callable[[Move], bool] = lambda move: True,
) -> list[tuple[int, Move]]:
    check_count(min_score, "points as min_score")
    hidden, classes = DismissalIndex(dismissals), included(codebase, exclude)
    return [
        (score, move)
        for score, move in planning.moves(codebase, classes, min_score, members, keep)
        if not (min_score and ranking.is_noise(move))
        and not hidden.covers(move.kind, move.names, frozenset(node.name for node in move.copies))
    ]


def _overhead(codebase: Codebase, move: Move) -> int:
    return codebase.rules(move.leaving[0]).overhead(move)


def _ranked(codebase: Codebase, moves: list[Move], min_score: int) -> list[Proposal]:
    """Merge and judge moves, and give each new class its name and its place among the others."""
    judged = [
        (move, verdict)
        for move, verdict in judging.judged(codebase, moves)
        if ranking.matters(
            len(move.copies), ranking.total_size(move.leaving[0], move.names), min_score
        )
        and (not min_score or ranking.lines_saved(move) >= _overhead(codebase, move))
    ]
    judged.sort(key=lambda each: (-len(each[0].leaving), _id(each[0])))
    taken = {name.rpartition(".")[2] for name in codebase.nodes} if judged else set()
    above: dict[ClassNode, list[Move]] = defaultdict(list)  # New classes, the outer ones first.
    found = []
    for move, verdict in judged:
        outer = None
        if not move.target:
            # Moves of the same member exclude each other, and so may share a name.
            near, names = {each for node in move.leaving for each in above[node]}, set(move.names)
            others = {other.name for other in near if names.isdisjoint(other.names)}
            move.name = _name(codebase, move, taken, others)
            outer = next(filter(partial(_encloses, move), above[move.leaving[0]][::-1]), None)
            for node in move.leaving:
                above[node].append(move)
        found.append(Proposal(_finding(codebase, move, verdict, outer), move))

    def rank(proposal: Proposal) -> tuple[object, ...]:
        finding, move = proposal
        place = ranking.rank(codebase, move, finding.safe, bool(finding.caveat))
        return *place, finding.classes, finding.members, finding.kind

    return sorted(found, key=rank)


def _name(codebase: Codebase, move: Move, taken: set[str], others: set[str]) -> str:
    rules = codebase.rules(move.leaving[0])
    return naming.class_name(
        move, lambda name: name not in taken and name not in others and rules.is_free(name, move)
    )


def _encloses(inner: Move, outer: Move) -> bool:
    """Tell whether the concept of one new superclass lies above that of another."""
    return None not in (inner.base, outer.base) and set(inner.leaving) < set(outer.leaving)


def _id(move: Move) -> str:
    classes = sorted(node.name for node in move.copies)
    return digest(orjson.dumps([move.kind, move.names, classes]))[:_ID_LENGTH]


def _finding(codebase: Codebase, move: Move, verdict: Verdict, outer: Move | None) -> Finding:
    names, copies = move.names, sorted(move.copies, key=lambda node: node.name)
    home, imports = codebase.rules(copies[0]).home(move)
    return Finding(
        id=_id(move),
        kind=move.kind,
        members=tuple(names),
        classes=tuple(node.name for node in copies),
        target=move.target.name if move.target else None,
        name=move.name or None,
        base=None if move.base is None else tuple(node.name for node in move.base),
        within=_id(outer) if outer else None,
        constants=tuple(sorted({name for each in move.constant_names.values() for name in each})),
        score=ranking.score(move),
        blockers=tuple(dict.fromkeys(map(": ".join, verdict.blockers))),
        locations=tuple(f"{n.path}:{n.members[name]['line']}" for n in copies for name in names),
        lines_saved=ranking.lines_saved(move),
        home=home,
        imports=() if move.stays else tuple(imports),
        checked=verdict.checked,
        gainers=tuple(sorted({node.name for node in verdict.gainers})),
        docstrings_differ=tuple(
            name for name in names if ranking.differ(copies, name, "docstring")
        ),
        annotations_differ=tuple(
            name for name in names if ranking.differ(copies, name, "signature")
        ),
        caveat=ranking.caveat(codebase, move, verdict.blockers),
    )
