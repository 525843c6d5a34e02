"""The commands that print the implications and the association rules among attributes."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

import aocstore
from aocstore.analysis import MIN_CONFIDENCE, SHOWN_RULES
from aocstore.analysis.thresholds import least_support, parse_threshold
from aocstore.cli import options, output, rule_view
from aocstore.cli.phrases import Folding, counted
from aocstore.cli.stores import read_context, snapshot
from aocstore.formats.io.saving import check_apart

if TYPE_CHECKING:
    from aocstore.context import Context
    from aocstore.poset import Poset
    from aocstore.scales.scales import Scales

_SEARCHED_CONCEPTS = 20_000_000
_LIMITS = ("max_implications", "max_concepts")
_BASIS_ONLY = ("below", "top", "out", *_LIMITS)


def _rule_options(command: Callable[..., None]) -> Callable[..., None]:
    """Declare what both commands take."""
    for option in (
        options.as_json,
        options.show_all,
        click.option("--out", metavar="FILE", help="Write all rules to a .jsonl or .csv file."),
        click.option("--trivial", is_flag=True, help="Keep what only restates a scale."),
        click.option(
            "--top", type=options.Number(1), help=f"Print this many rules, not {SHOWN_RULES}."
        ),
        click.option(
            "--below", metavar="ATTR", multiple=True, help="Keep objects with this attribute."
        ),
    ):
        command = option(command)
    return command


_min_support = click.option(
    "--min-support",
    type=parse_threshold,
    metavar="N|SHARE",
    help="Keep rules with this many objects, or with a share of them such as 0.1 or 10%.",
)


@click.command()
@options.store
@options.reading
@click.option("--basis", is_flag=True, help="Find the rules with premises of any length.")
@_min_support
@click.option("--exclusions", is_flag=True, help="Add the pairs that no object has together.")
@_rule_options
@click.option("--max-implications", type=options.Number(0), help="The largest basis to hold.")
@click.option("--max-concepts", type=options.Number(0), help="The most concepts to search.")
def implications(
    path: str,
    reading: options.Reading,
    basis: bool,
    min_support: float | None,
    exclusions: bool,
    **given: Any,
) -> None:
    """Print which attributes imply, accompany or exclude others.

    \b
    aocstore implications zoo.db --exclusions
    aocstore implications zoo.db --basis
    """
    only = {name: given.pop(name) for name in _BASIS_ONLY}
    if not basis:
        if name := next((name for name in only if only[name] not in (None, ())), None):
            raise click.UsageError(f"--{name.replace('_', '-')} needs --basis.")
        with snapshot(path, reading) as store:
            poset = store.poset()
        least = least_support(min_support or 0, len(poset.context.objects))
        _single_premises(poset, least, exclusions, **given)
        return
    if exclusions:
        raise click.UsageError("--exclusions cannot go with --basis, which has them at support 0.")
    view = rule_view.View(top=only["top"], out=only["out"], **given)
    context, scales = _context(path, reading, only["below"], view)
    least = least_support(min_support or 0, len(context.objects))
    limits = {"max_concepts": _SEARCHED_CONCEPTS}
    limits |= {name: only[name] for name in _LIMITS if only[name] is not None}
    found = aocstore.canonical_basis(context, least, **limits)
    scope = f" with at least {counted(least, 'object')}" if least else ""
    rule_view.show(found, scales, view, "implication", scope)


@click.command()
@options.store
@options.reading
@_min_support
@click.option(
    "--min-confidence",
    type=parse_threshold,
    metavar="SHARE",
    default=f"{MIN_CONFIDENCE:.0%}",
    show_default=True,
    help="Keep rules that hold for this share of their premise's objects.",
)
@_rule_options
@options.max_concepts
def rules(
    path: str,
    reading: options.Reading,
    min_support: float | None,
    min_confidence: float,
    below: Sequence[str],
    max_concepts: int,
    **given: Any,
) -> None:
    """Print the association rules: those that hold for most objects, but not for all.

    \b
    aocstore rules zoo.db --min-support 2 --min-confidence 60%
    """
    from aocstore.analysis.rules.wording import cut_at_quartiles

    if min_confidence > 1:
        raise click.UsageError("--min-confidence is a share, such as 0.8 or 80%.")
    view = rule_view.View(**given)
    context, scales = _context(path, reading, below, view)
    is_whole = view.trivial or view.as_json or view.out is not None
    context, cut = cut_at_quartiles(context, None if is_whole else scales)
    found = aocstore.association_rules(
        context, min_support, min_confidence, max_concepts=max_concepts
    )
    least = found.min_support
    scope = f" with at least {counted(least, 'object')} and {100 * min_confidence:g}% confidence"
    advice = ["Rules without exceptions come from 'implications --basis'."]
    if not found:
        advice[0] = f"Lower --min-support or --min-confidence. {advice[0]}"
    if cut:
        advice.insert(
            0,
            f"Only the quartiles of {Folding(view.show_all).names(cut)} were tried. Choose others "
            "with --cuts; --trivial, --json and --out take every value.",
        )
    rule_view.show(found, scales, view, "rule", scope, *advice)


def _context(
    path: str, reading: options.Reading, below: Sequence[str], view: rule_view.View
) -> tuple["Context", "Scales | None"]:
    """Read the objects to look at. Options that cannot work are refused before the long part."""
    from aocstore.analysis.rules.wording import objects_in_view
    from aocstore.formats.rules import rule_format

    if (view.as_json or view.out is not None) and view.top:
        raise click.UsageError("--top cannot go with --json or --out, which give all rules.")
    if view.show_all and view.top:
        raise click.UsageError("--top cannot go with --all.")
    if view.out is not None:
        rule_format(view.out)
        check_apart(path, view.out)
    return objects_in_view(read_context(path, reading), below)


def _single_premises(
    poset: "Poset", min_support: int, exclusions: bool, trivial: bool, show_all: bool, as_json: bool
) -> None:
    found = aocstore.implications(poset, min_support, exclusions, trivial)
    if as_json:
        output.json_value(found._asdict() | {"rules": [rule._asdict() for rule in found.rules]})
        return
    folding = Folding(show_all)
    name = folding.name

    def listed(items: Sequence[Any], line: Callable[[Any], str]) -> list[str]:
        return folding.lines(items, line, SHOWN_RULES)

    sections = {
        "In all objects": [folding.names(found.universal)] if found.universal else [],
        "In no object": [folding.names(found.unused)] if found.unused else [],
        "Always together": listed(found.equivalent, folding.names),
        "Rules": listed(
            found.rules,
            lambda rule: f"{name(rule[0])} -> {name(rule[1])}  ({counted(rule[2], 'object')})",
        ),
        "Never together": listed(found.exclusions or [], lambda pair: ", ".join(map(name, pair))),
    }
    lines = [
        line
        for heading, items in sections.items()
        if items
        for line in (f"{heading}:", *(f"  {item}" for item in items))
    ]
    lines.append("Only premises of one attribute were tried; --basis tries all.")
    output.lines([*lines, *folding.hint()])


COMMANDS = [implications, rules]
