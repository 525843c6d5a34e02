"""The canonical basis and the association rules, of all objects or of some, a page at a time."""

from contextlib import suppress
from functools import cached_property
from typing import Annotated, Any, NamedTuple, TypedDict

import numpy as np
from fastapi import APIRouter, Query, Response

import aocstore
from aocstore.analysis import MIN_CONFIDENCE
from aocstore.analysis.thresholds import THRESHOLD, least_support, parse_threshold, rising_supports
from aocstore.context import Context
from aocstore.errors import AocStoreError, TooLargeError
from aocstore.web import quotas
from aocstore.web.messages import Limit, Listed, Number, Revision, Terms, answer, errors
from aocstore.web.routes.lattice import Snapshots
from aocstore.web.service import Lane, Service

_MANY_INCIDENCES = 20_000  # A smaller store has only the kernels to wait for.

Support = Annotated[
    str | None, Query(pattern=THRESHOLD, description="A number of objects, or a share such as 0.1.")
]
Share = Annotated[str, Query(pattern=THRESHOLD, description="A share such as 0.8.")]


class Implication(TypedDict):
    premise: list[str]
    conclusion: list[str]
    support: int


class AssociationRule(Implication):
    confidence: float
    lift: float


class _Counts(TypedDict):
    objects: int
    min_support: int
    raised: bool
    basis: int


class ImplicationPage(Listed[Implication], _Counts):
    """`objects` counts those that were looked at, and `basis` the rules that were found."""


class RulePage(Listed[AssociationRule], _Counts):
    """`objects` counts those that were looked at, and `basis` the rules that were found."""


class _Question(NamedTuple):
    below: frozenset[str]
    min_support: str | None
    min_confidence: str | None
    """None asks for the canonical basis."""
    trivial: bool
    quick: bool
    is_for_reader: bool


class _Answer:
    """The rules that one search has found."""

    def __init__(self, whole: Context, question: _Question) -> None:
        from aocstore.analysis.rules.wording import cut_at_quartiles, objects_in_view

        context, self._scales = objects_in_view(whole, question.below)
        fewer, cut = cut_at_quartiles(context, self._scales if question.is_for_reader else None)
        self._trivial, self._objects = question.trivial, len(context.objects)
        # Implications gain from exact thresholds, unless those leave time only for common ones.
        is_basis = question.min_confidence is None
        self._rules, self._least, self._raised = _search(context if is_basis else fewer, question)
        if is_basis and cut and self._raised:
            self._rules, self._least, self._raised = _search(fewer, question)
        self._fields = self._rules._record._fields

    @cached_property
    def _ranked(self) -> list[dict[str, Any]]:
        from aocstore.analysis.rules.ranking import best
        from aocstore.analysis.rules.wording import Wording

        wording = Wording(self._rules._context, self._scales, self._trivial)
        found = best(self._rules, wording, quotas.RANKED_RULES)
        return [dict(zip(self._fields, rule, strict=False)) for rule in found]

    def page(self, ranked: bool, offset: int, limit: int) -> dict[str, Any]:
        rules = self._rules
        if ranked:
            total, items = len(self._ranked), self._ranked[offset : offset + limit]
            items = items[: _fitting([len(one["conclusion"]) for one in items])]
        else:
            total, chosen = len(rules), np.arange(offset, min(offset + limit, len(rules)))
            block = rules._block(chosen[: _fitting(rules._sizes()[chosen])])
            [columns] = rules._spelled([block])
            rows = zip(*(column.tolist() for column in columns), strict=True)
            items = [dict(zip(self._fields, row, strict=True)) for row in rows]
        return {
            "objects": self._objects,
            "min_support": self._least,
            "raised": self._raised,
            "basis": len(rules),
            "total": total,
            "items": items,
        }


def _search(context: Context, question: _Question) -> tuple[Any, int, bool]:
    """Return the rules, their least support as a number of objects, and whether that was raised."""
    given = None if question.min_support is None else parse_threshold(question.min_support)
    confidence, height = question.min_confidence, len(context.objects)

    def at(support: float | None, most: int) -> tuple[Any, int]:
        if confidence is None:
            least, size = least_support(support, height), quotas.RULE_IMPLICATIONS
            basis = aocstore.canonical_basis(
                context, least, max_implications=size, max_concepts=most
            )
            return basis, least
        share = parse_threshold(confidence)
        rules = aocstore.association_rules(context, support, share, max_concepts=most)
        return rules, rules.min_support

    if question.quick:
        higher = [*rising_supports(height), height]
        asked = higher[0] if given is None else least_support(given, height)
        for least in asked, *(step for step in higher if step > asked):
            with suppress(TooLargeError):
                return *at(least, quotas.QUICK_RULE_CONCEPTS), least > asked
    try:
        return *at(given, quotas.RULE_CONCEPTS), False
    except TooLargeError as error:
        raise TooLargeError(error._cause, "raise min_support, or narrow with below") from None


def _fitting(sizes: Any) -> int:
    """Count the rules up to the first one past the limit on names."""
    return int(np.cumsum(sizes).searchsorted(quotas.LATTICE_NAMES, "right")) + 1


def add_routes(api: APIRouter, service: Service) -> None:
    """Add this module's routes to `api`."""
    snapshots, lane = Snapshots(service.store, "rules"), Lane("searches for rules", 1)
    # The last answer of each route is kept, so that its further pages need no search.
    kept: dict[bool, tuple[int, _Question, _Answer]] = {}

    async def respond(
        question: _Question, revision: int | None, ranked: bool, offset: int, limit: int
    ) -> Response:
        def job() -> Response:
            number, context = snapshots.at(revision)
            route = question.min_confidence is None
            if route not in kept or kept[route][:2] != (number, question):
                kept[route] = number, question, _Answer(context, question)
            return answer({"revision": number, **kept[route][2].page(ranked, offset, limit)})

        return await lane.run(job)

    async def prepare() -> None:
        """Load the context and the kernels, by two searches that find next to nothing."""
        with suppress(AocStoreError):  # A request will report it.
            if (await service.info()).incidences >= _MANY_INCIDENCES:
                for confidence in None, "100%":
                    question = _Question(frozenset(), "100%", confidence, False, False, True)
                    await respond(question, None, True, 0, 0)

    if service.expects_reader:
        service.preparations.append(prepare)

    @api.get("/api/implications", response_model=ImplicationPage, responses=errors(404, 409))
    async def implications(
        below: Terms,
        min_support: Support = "1",
        ranked: bool = False,
        trivial: bool = False,
        quick: bool = False,
        revision: Revision = None,
        offset: Number = 0,
        limit: Limit = 100,
    ) -> Response:
        """The canonical basis of the objects that have all of `below`, by falling support.

        With `ranked`, only the most telling rules, shortened for a reader, and unless `trivial`
        none that restates a scale. With `quick`, `min_support` is `raised` until the search is
        short; if ranked, long runs of thresholds are first cut at their quartiles. A page may be
        shorter than `limit`.
        """
        question = _Question(
            frozenset(below), min_support, None, trivial, quick, ranked and not trivial
        )
        return await respond(question, revision, ranked, offset, limit)

    @api.get("/api/rules", response_model=RulePage, responses=errors(404, 409))
    async def association_rules(
        below: Terms,
        min_support: Support = None,
        min_confidence: Share = str(MIN_CONFIDENCE),
        ranked: bool = False,
        trivial: bool = False,
        quick: bool = False,
        revision: Revision = None,
        offset: Number = 0,
        limit: Limit = 100,
    ) -> Response:
        """Luxenburger's basis of association rules, with the options of `/api/implications`.

        With `ranked` and without `trivial`, a column with a threshold at each of many values is
        cut at its quartiles.
        """
        question = _Question(
            frozenset(below), min_support, min_confidence, trivial, quick, ranked and not trivial
        )
        return await respond(question, revision, ranked, offset, limit)
