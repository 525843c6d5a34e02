"""The routes of the class analysis. None scans, and none reads a file that no scan recorded."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Annotated, Any, NotRequired, TypedDict

from fastapi import APIRouter, Query, Request, Response
from pydantic import with_config

from aocstore import classes
from aocstore.classes.model.moves import Kind
from aocstore.classes.refactoring.findings import selected
from aocstore.classes.refactoring.picture import Box, comparison
from aocstore.classes.refactoring.proposing import Proposal
from aocstore.classes.reviewing.commands import Commands, commands
from aocstore.classes.reviewing.labels import member_labels
from aocstore.classes.reviewing.preview import Copy, Preview, copies, preview
from aocstore.classes.reviewing.review import Analysis, Review
from aocstore.classes.storage.scans import class_names
from aocstore.errors import AocStoreError, UnknownNameError
from aocstore.store.reading.paging import page
from aocstore.support.validation import quoted
from aocstore.web import quotas
from aocstore.web.messages import (
    IfMatch,
    Limit,
    Listed,
    Number,
    Revision,
    answer,
    body_fields,
    errors,
    shape_of,
    write,
    write_body,
    writing,
)
from aocstore.web.routes.reading import Hits
from aocstore.web.service import Edit, Lane, Service

Text = Annotated[
    str, Query(description="Text that a class, its file or a member must contain, in any case.")
]
Globs = Annotated[
    list[str],
    Query(
        default_factory=list,
        max_length=quotas.PAGE,
        description="A glob of the paths or class names to leave out; repeat it for each.",
    ),
]
Files = Annotated[
    list[str],
    Query(
        default_factory=list,
        max_length=quotas.PAGE,
        description="A glob of the files in which a finding must have a copy; repeat it for each.",
    ),
]
Kinds = Annotated[
    list[Kind],
    Query(
        default_factory=list,
        max_length=quotas.PAGE,
        description="A kind of finding to keep; repeat it for each.",
    ),
]

Finding: Any = shape_of(classes.Finding, safe=bool)
Interface: Any = shape_of(classes.Interface)
Dismissal: Any = shape_of(classes.Dismissal)
Drawn: Any = shape_of(Box)


class Details(TypedDict):
    """All about a finding but its diff. `reason` is null unless it is dismissed."""

    finding: Finding
    reason: str | None
    copies: list[Copy]
    before: list[Drawn]
    after: list[Drawn]
    left_out: int
    commands: Commands


@with_config(extra="forbid")
class DismissalBody(TypedDict):
    """Why the copies stay."""

    reason: NotRequired[str]


def add_routes(api: APIRouter, service: Service) -> None:
    store, lane, review = service.store, Lane("class analyses", 1), Review(service.store)
    labels_at = lru_cache(1)(lambda revision: member_labels(store))

    async def prepare() -> None:
        with suppress(AocStoreError):  # A request will report it.
            if await service.read(lambda: store.read_tables(class_names)):
                await service.read_slowly(lambda: labels_at(store.revision))
                await service.read_slowly(lambda: review.analysis().ranked(), lane)

    service.preparations.append(prepare)

    async def ask(question: Callable[[], object]) -> Response:
        return await service.read_slowly(lambda: answer(question()), lane)

    async def listed(
        question: Callable[[], list[Mapping[str, Any]]], offset: int, limit: int
    ) -> Response:
        return await ask(lambda: {"revision": store.revision, **page(question(), offset, limit)})

    def reviewed(id: str) -> tuple[Analysis, Proposal, classes.Dismissal | None]:
        analysis = review.analysis()
        dismissal = next((each for each in classes.dismissed(store) if each.id == id), None)
        if proposal := analysis.listed(id, dismissal):
            return analysis, proposal, dismissal
        raise UnknownNameError(f"the scanned code has no finding {quoted(id)}")

    @api.get("/api/classes/findings", response_model=Listed[Finding])
    async def findings(
        exclude: Globs,
        kind: Kinds,
        file: Files,
        q: Text = "",
        min_score: Number = classes.MIN_SCORE,
        since: Revision = None,
        safe: bool = False,
        offset: Number = 0,
        limit: Limit = 100,
    ) -> Response:
        """Refactorings by rank; with `since`, only what is new after that revision."""

        def question() -> list[Mapping[str, Any]]:
            analysis = review.analysis()
            ranked, codebase = analysis.ranked(min_score, exclude), analysis.codebase
            found = selected(store, codebase, ranked, since, safe=safe, kinds=kind, files=file)
            return [one.as_dict() for one in found if _mentions(one, q, one.locations)]

        return await listed(question, offset, limit)

    @api.get("/api/classes/findings/{id}", response_model=Finding, responses=errors(404))
    async def finding(id: str, exclude: Globs) -> Response:
        """One refactoring, dismissed or not."""
        return await ask(lambda: review.analysis().find(id, exclude).finding.as_dict())

    @api.get("/api/classes/findings/{id}/details", response_model=Details, responses=errors(404))
    async def finding_details(id: str) -> Response:
        """The copies, hierarchy and commands of a finding that is dismissed or in the list."""

        def question() -> Details:
            analysis, (found, move), dismissal = reviewed(id)
            before, after, left_out = comparison(analysis.codebase, found)
            return Details(
                finding=found.as_dict(),
                reason=dismissal.reason if dismissal else None,
                copies=copies(analysis, move),
                before=[box._asdict() for box in before],
                after=[box._asdict() for box in after],
                left_out=left_out,
                commands=commands(store, found),
            )

        return await ask(question)

    @api.get("/api/classes/findings/{id}/diff", response_model=Preview, responses=errors(404))
    async def finding_diff(id: str) -> Response:
        """What applying such a finding would change, or the files that differ from the scan."""

        def question() -> Preview:
            analysis, proposal, _ = reviewed(id)
            return preview(store, analysis, proposal.move)

        return await ask(question)

    @api.get("/api/classes/interfaces", response_model=Listed[Interface])
    async def interfaces(exclude: Globs, offset: Number = 0, limit: Limit = 100) -> Response:
        """The protocols that classes share without declaring them."""
        return await listed(
            lambda: [one.as_dict() for one in classes.interfaces(store, exclude)], offset, limit
        )

    @api.get("/api/classes/members", response_model=dict[str, str])
    async def members() -> Response:
        """A readable label for each attribute that is a member of a class. No two are equal."""
        return await service.read_slowly(lambda: answer(labels_at(store.revision)))

    @api.get("/api/classes/search", response_model=Hits)
    async def search_members(q: str, offset: Number = 0, limit: Limit = 20) -> Response:
        """The same as `search`, but members are found by their labels and not by their digests."""
        found = await service.read_slowly(
            lambda: store.browser.matches(q, offset, limit, labels_at(store.revision))
        )
        return answer({"total": found["total"], "results": found["items"]})

    @api.get("/api/classes/dismissals", response_model=Listed[Dismissal])
    async def dismissals(
        kind: Kinds, q: Text = "", offset: Number = 0, limit: Limit = 100
    ) -> Response:
        """The findings that are hidden."""

        def question() -> list[Mapping[str, Any]]:
            kept = [one for one in classes.dismissed(store) if not kind or one.kind in kind]
            nodes = review.analysis().codebase.objects if q and kept else {}
            return [
                one._asdict()
                for one in kept
                if _mentions(one, q, (nodes[name].path for name in one.classes if name in nodes))
            ]

        return await listed(question, offset, limit)

    @api.put("/api/classes/dismissals/{id}", **writing(DismissalBody))
    async def dismiss(
        id: str, exclude: Globs, request: Request, if_match: IfMatch = None
    ) -> Response:
        """Hide a finding, or change the reason why it is hidden."""
        found, _ = await service.read_slowly(lambda: review.analysis().find(id, exclude), lane)

        def edit_of(body: object) -> Edit:
            reason = body_fields(body, DismissalBody).get("reason", "")
            return lambda writer: classes.dismiss(writer, found, reason)

        return await write_body(service, if_match, request, edit_of)

    @api.delete("/api/classes/dismissals/{id}", **writing())
    async def restore(id: str, request: Request, if_match: IfMatch = None) -> Response:
        """Report a dismissed finding again."""
        return await write(service, if_match, request, lambda writer: classes.restore(writer, id))


def _mentions(found: classes.Finding | classes.Dismissal, text: str, places: Iterable[str]) -> bool:
    wanted = text.strip().casefold()
    names = (found.id, *found.classes, *found.members, *places)
    return any(wanted in name.casefold() for name in names)
