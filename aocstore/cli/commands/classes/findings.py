"""The commands that list, hide and draw findings."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import click

from aocstore import classes as library
from aocstore.cli import options, output
from aocstore.cli.commands.classes.shared import counted_classes, exclude_option, min_score_option
from aocstore.cli.phrases import Folding, counted, escaped, plain
from aocstore.cli.stores import for_writing, read_only
from aocstore.drawing import graphviz
from aocstore.errors import InputError
from aocstore.formats.io.saving import STANDARD_OUTPUT

if TYPE_CHECKING:
    from aocstore.classes import Dismissal, Finding

_SHOWN_FINDINGS, _SHOWN_CLASSES, _SHOWN_BLOCKERS = 20, 6, 3
_SHORT_REPORT = 10  # So few findings are quickly read, whatever their worth.


@click.command()
@options.store
@min_score_option
@exclude_option
@click.option(
    "--since",
    type=options.Number(0),
    metavar="REVISION",
    help="Report only duplication that is new since then, and fail if there is any.",
)
@click.option("--safe", is_flag=True, help="Report only the safe findings.")
@click.option(
    "--kind",
    "kinds",
    type=click.Choice(library.KINDS),
    multiple=True,
    help="Report only this kind; may be repeated.",
)
@click.option(
    "--file",
    "files",
    metavar="GLOB",
    multiple=True,
    help="Report only findings with a copy in the matching files or folders; may be repeated.",
)
@options.show_all
@options.as_json
def suggest(
    path: str,
    min_score: int,
    exclude: Sequence[str],
    since: int | None,
    safe: bool,
    kinds: Sequence[str],
    files: Sequence[str],
    show_all: bool,
    as_json: bool,
) -> None:
    """Rank refactorings, and tell whether each is safe.

    \b
    aocstore classes suggest code.db --exclude tests
    aocstore classes suggest code.db --safe --kind extract --file src/shop/orders.py
    aocstore classes suggest code.db --since 1
    """
    globs = [*files, *(os.path.realpath(each) for each in files if os.path.lexists(each))]
    with read_only(path) as store:
        ask = partial(library.suggest, store, exclude=exclude, since=since, safe=safe, kinds=kinds)
        findings = ask(min_score, files=globs)
        is_lost = not (findings or as_json) and min_score and since is None
        smaller = len(ask(0, files=globs)) if is_lost else 0
    news = "" if since is None else f" new or grown since revision {since}"
    if as_json:
        output.json_value([finding.as_dict() for finding in findings])
    else:
        folding = Folding(show_all)
        # Whoever asks about a file, a change or small copies wants the doubtful findings too.
        is_asked = show_all or files or since is not None or min_score < library.MIN_SCORE
        is_whole = is_asked or len(findings) <= _SHORT_REPORT
        kept = [finding for finding in findings if is_whole or not finding.caveat]
        shown = kept if show_all else kept[:_SHOWN_FINDINGS]
        folding.folded = len(shown) < len(kept)
        lines = [line for finding in shown for line in _described(finding, folding)]
        verdicts = f", {sum(finding.safe for finding in findings):,} safe" if findings else ""
        total = f"{counted(len(findings), 'finding')}{news}{verdicts}"
        if smaller:
            total += f"; --min-score 0 shows {counted(smaller, 'smaller one')}"
        output.lines([*lines, total, *([] if is_whole else _left_out(findings)), *folding.hint()])
    if since is not None and findings:
        raise InputError(f"there is new duplication since revision {since}")


def _left_out(findings: Sequence["Finding"]) -> Iterator[str]:
    if caveats := Counter(finding.caveat for finding in findings if finding.caveat):
        reasons = ", ".join(f"{caveat} {count:,}" for caveat, count in caveats.most_common())
        yield f"Left out {caveats.total():,} as seldom worth it ({reasons}); --all shows them."


def action(finding: "Finding") -> str:
    target = plain(finding.target or "")
    if finding.kind == "subclass":
        return f"derive the others from {target}"
    if finding.target in finding.classes:
        return f"delete the overrides and inherit from {target}"
    if finding.target:
        return f"move to {target}"
    bases = f"({', '.join(map(plain, finding.base))})" if finding.base else ""
    home = f" in {plain(finding.home)}" if finding.home else ""
    role = "mixin" if finding.base is None else "superclass"
    return f"move to a new {role} {plain(finding.name or '')}{bases}{home}"


def _described(finding: "Finding", folding: Folding) -> Iterator[str]:
    saved = counted(finding.lines_saved, "line")
    yield f"{finding.id}  {finding.kind}, score {finding.score:,}, saves {saved}"
    yield f"  {folding.names(finding.members)}: {action(finding)}"
    each = len(finding.members)
    folds = not folding.show_all and len(finding.classes) > _SHOWN_CLASSES
    shown = finding.classes[: _SHOWN_CLASSES - 1] if folds else finding.classes
    for place, name in enumerate(shown):
        locations = finding.locations[place * each : (place + 1) * each]
        places = [text.rpartition(":") for text in locations]
        numbers = folding.joined([line for _, _, line in places], str)
        yield f"    {plain(places[0][0])}:{numbers}  {plain(name)}"
    if folds:
        folding.folded = True
        yield f"    and {len(finding.classes) - len(shown):,} more classes"
    if finding.constants:
        yield f"  each class sets: {folding.names(finding.constants)}"
    if finding.within:
        yield f"  nested: it goes below the new superclass of {finding.within}"
    yield from (f"  needs: {escaped(line)}" for line in finding.imports)
    for what, names in [
        ("docstrings", finding.docstrings_differ),
        ("annotations", finding.annotations_differ),
    ]:
        if names:
            yield f"  note: the {what} differ for {folding.names(names)}"
    if finding.caveat:
        yield f"  seldom worth it: {finding.caveat}"
    if finding.safe:
        gain = f"; new in {folding.names(finding.gainers)}" if finding.gainers else ""
        yield f"  safe: no lookup changes in the {counted_classes(finding.checked)} affected{gain}"
    blockers = _most_telling(finding.blockers, folding)
    yield from (f"  blocked by {escaped(blocker)}" for blocker in blockers)
    if more := len(finding.blockers) - len(blockers):
        yield f"  and {counted(more, 'more blocker')}"
    yield ""


def _most_telling(blockers: Sequence[str], folding: Folding) -> Sequence[str]:
    """Shorten a long list of blockers to the first one of each code."""
    if folding.show_all or len(blockers) <= _SHOWN_BLOCKERS:
        return blockers
    first: dict[str, str] = {}
    for blocker in blockers:
        first.setdefault(blocker.partition(":")[0], blocker)
    folding.folded |= len(first) < len(blockers)
    return list(first.values())


@click.command()
@options.store
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--reason", default="", help="Why the duplication stays.")
@click.option("--undo", is_flag=True, help="Report these findings again.")
@exclude_option
@options.as_json
def dismiss(
    path: str, ids: Sequence[str], reason: str, undo: bool, exclude: Sequence[str], as_json: bool
) -> None:
    """Hide findings for good or, with no ID, list the hidden ones.

    \b
    aocstore classes dismiss code.db 5c1e09ab --reason "they will diverge"
    aocstore classes dismiss code.db
    """
    if not ids and (undo or reason):
        raise click.UsageError("Give the ID of a finding.")
    if not ids:
        with read_only(path) as store:
            done, verb = library.dismissed(store), ""
    else:
        with for_writing(path) as store, store.transaction():
            if undo:
                done, verb = [library.restore(store, id) for id in dict.fromkeys(ids)], "Restored "
            else:
                findings = [library.find(store, id, exclude) for id in dict.fromkeys(ids)]
                done, verb = [library.dismiss(store, f, reason) for f in findings], "Dismissed "
    text = "\n".join(verb + _dismissal(each) for each in done) or "No finding is dismissed."
    output.result(as_json, [each._asdict() for each in done], text)


def _dismissal(dismissal: "Dismissal") -> str:
    whole = Folding(show_all=True)
    what = f"{whole.names(dismissal.members)} in {whole.names(dismissal.classes)}"
    return f"{dismissal.id}: {what}" + (f" ({plain(dismissal.reason)})" if dismissal.reason else "")


@click.command()
@options.store
@exclude_option
@options.as_json
def interfaces(path: str, exclude: Sequence[str], as_json: bool) -> None:
    """Print the undeclared interfaces of classes, as Python or Java.

    \b
    aocstore classes interfaces code.db --exclude tests > protocols.py
    """
    with read_only(path) as store:
        found = library.interfaces(store, exclude)
    none = "# No classes share an undeclared interface."
    text = library.protocol_module(found).rstrip() if found else none
    output.result(as_json, [each.as_dict() for each in found], text)


@click.command()
@options.store
@click.argument("finding_id", metavar="ID")
@click.argument("out")
@click.option("--to", type=click.Choice(graphviz.FORMATS), help="The format, if not by suffix.")
@exclude_option
@options.as_json
def draw(
    path: str, finding_id: str, out: str, to: str | None, exclude: Sequence[str], as_json: bool
) -> None:
    """Draw a finding's classes, before and after the move.

    \b
    aocstore classes draw code.db 5c1e09ab finding.svg
    """
    with read_only(path) as store:
        library.draw(store, finding_id, out, to, exclude)
    if out != STANDARD_OUTPUT:
        line = f"Drew finding {finding_id} in {plain(out)}."
        output.result(as_json, {"id": finding_id, "path": out}, line)


COMMANDS = [suggest, dismiss, interfaces, draw]
