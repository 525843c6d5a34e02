"""The public call, which checks a family and runs its rounds."""

import logging
from collections.abc import Mapping
from itertools import count
from typing import Any

from aocstore.analysis.relational import MAX_INCIDENCES, Quantifier
from aocstore.analysis.relational.kinds import Kind
from aocstore.analysis.relational.links import Links
from aocstore.analysis.relational.naming import Target
from aocstore.analysis.relational.quantifiers import Relation, chosen_quantifiers
from aocstore.builders import aoc_poset
from aocstore.context import ContextSource, as_context, wrong_kind
from aocstore.errors import InputError, TooLargeError, UnknownNameError
from aocstore.poset import Poset
from aocstore.support import progress
from aocstore.support.gc_pause import no_collections
from aocstore.support.validation import check_count, check_name, quoted

_MOST_BITS = 2**33  # in all extents together

_log = logging.getLogger(__name__)


class RelationalPosets(dict[str, Poset]):
    """The result of `relational_posets`: a dictionary from each kind to its AOC-poset."""

    rounds: int
    """How many rounds added attributes."""
    is_complete: bool
    """False if `max_rounds` stopped the analysis while concepts were still new."""
    targets: dict[str, dict[str, Target]]
    """For each kind, the concept that each of its relational attributes names."""


@no_collections()
def relational_posets(
    kinds: Mapping[str, ContextSource],
    relations: Mapping[Relation, ContextSource],
    quantifier: Quantifier | Mapping[Any, Quantifier] = "some",
    max_rounds: int | None = None,
    *,
    max_incidences: int = MAX_INCIDENCES,
) -> RelationalPosets:
    """Classify several kinds of objects by their attributes and by their links.

    `relations` maps (source kind, name, target kind) to a context whose objects are sources and
    whose attributes are targets. Each round gives the sources an attribute for each new concept of
    the targets, until no concept is new. An object has it if "some" of its links lead into the
    concept, if it has links and they lead "only" there, or if it links to "every" object there.
    `quantifier` may also map relations, or their names, to these words; the others get "some".
    Raises `TooLargeError` as soon as all kinds together have more than `max_incidences`.

    >>> from aocstore import Context
    >>> kinds = {"bird": Context({"owl": [], "hen": []}), "food": Context({"vole": ["meat"]})}
    >>> posets = relational_posets(kinds, {("bird", "eats", "food"): Context({"owl": ["vole"]})})
    >>> posets["bird"].context.intent(["owl"])
    frozenset({'some eats: (meat)'})
    """
    states, rounds, is_complete = grown(kinds, relations, quantifier, max_rounds, max_incidences)
    result = RelationalPosets()
    result.rounds, result.is_complete = rounds, is_complete
    result.targets = {name: kind.targets for name, kind in states.items()}
    for name, kind in states.items():
        progress.report(_log, f"Ordering the concepts of {quoted(name)}", 0, None)
        result[name] = aoc_poset(kind.finish())
    return result


def grown(
    kinds: Mapping[str, ContextSource],
    relations: Mapping[Relation, ContextSource],
    quantifier: object,
    max_rounds: int | None,
    max_incidences: int,
) -> tuple[dict[str, Kind], int, bool]:
    """Check a family and run its rounds. Return its kinds, `rounds` and `is_complete`."""
    if max_rounds is not None:
        max_rounds = check_count(max_rounds, "rounds as max_rounds")
    most = check_count(max_incidences, "incidences as max_incidences")
    for given, meaning in (kinds, "kinds"), (relations, "relations"):
        if not isinstance(given, Mapping):
            raise wrong_kind(f"a mapping from {meaning} to their contexts", given)
    states = {check_name(name, "kind"): Kind(name, as_context(one)) for name, one in kinds.items()}
    links = _checked_links(states, relations, quantifier)
    return states, *_run(states, links, max_rounds, most)


def _checked_links(
    kinds: dict[str, Kind], relations: Mapping[Relation, ContextSource], quantifier: object
) -> list[Links]:
    for key in relations:
        if not (isinstance(key, tuple) and len(key) == 3):
            raise InputError(f"expected (source kind, name, target kind), not {quoted(key)}")
        check_name(key[1], "relation")
        for kind in key[::2]:
            if kind not in kinds:
                raise UnknownNameError(f"the relation {key!r} has an unknown kind, {quoted(kind)}")
    chosen = chosen_quantifiers(quantifier, relations)
    links = []
    for key in sorted(relations):
        source, name, target = key
        word = chosen.get(key, "some")
        is_ambiguous = sum(other[:2] == key[:2] for other in relations) > 1
        label = f"{word} {name} {target}" if is_ambiguous else f"{word} {name}"
        pairs = as_context(relations[key])
        links.append(Links(key, word, label, pairs, kinds[source], kinds[target]))
    return links


def _run(
    kinds: dict[str, Kind], links: list[Links], max_rounds: int | None, most: int
) -> tuple[int, bool]:
    """Return the number of rounds, and whether they came to their end."""

    def check(more_bits: int = 0) -> None:
        if sum(kind.incidences for kind in kinds.values()) > most:
            excess = f"{most:,} incidences (max_incidences, --max-incidences)"
        elif sum(kind.bits for kind in kinds.values()) + more_bits > _MOST_BITS:
            excess = f"{_MOST_BITS // 2**33} GiB of extents"
        else:
            return
        earlier = f"stop sooner with max_rounds={done} (--max-rounds {done}), or " * bool(done)
        raise TooLargeError(
            f"in round {done + 1}, the family outgrew the limit of {excess}; "
            f"{earlier}take fewer objects or relations"
        )

    targets = {one.target.name: one.target for one in links}
    for done in count():
        new = {name: kind.new_concepts(done, check) for name, kind in targets.items()}
        if not any(new.values()) or done == max_rounds:
            break
        step, total = f"Round {done + 1}: linking to new concepts", 0
        wanted = sum(len(new[one.target.name]) for one in links)
        for one in links:
            for concepts, columns in one.columns(new[one.target.name]):
                one.source.add(one.label, concepts, columns)
                check()
                progress.report(_log, step, total := total + len(concepts), wanted)
    return done, not any(new.values())
