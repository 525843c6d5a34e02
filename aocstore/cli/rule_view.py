"""Prints implications and association rules: a ranked few for people, or all for programs."""

from itertools import batched
from math import floor
from typing import TYPE_CHECKING, Any, NamedTuple

import aocstore
from aocstore.analysis import SHOWN_RULES
from aocstore.cli import output
from aocstore.cli.phrases import Folding, counted, escaped, plain
from aocstore.formats.io.saving import STANDARD_OUTPUT

if TYPE_CHECKING:
    from aocstore.analysis.rule_list import RuleList
    from aocstore.analysis.rules.wording import ShortRule
    from aocstore.scales.scales import Scales

_LINES_AT_ONCE = 1000


class View(NamedTuple):
    """The options that say what to print."""

    top: int | None
    trivial: bool
    out: str | None
    show_all: bool
    as_json: bool


def show(
    rules: "RuleList[Any]", scales: "Scales | None", view: View, noun: str, scope: str, *advice: str
) -> None:
    """Print or write the rules. `noun` and `scope` describe them, and `advice` ends a text."""
    from aocstore.analysis.rules import ranking
    from aocstore.analysis.rules.wording import Wording
    from aocstore.formats.rules import json_lines

    total = counted(len(rules), noun)
    if view.out not in (None, STANDARD_OUTPUT):
        aocstore.write_rules(rules, view.out)
        output.result(view.as_json, {f"{noun}s": len(rules)}, f"Wrote {total} to {plain(view.out)}")
        return
    if view.as_json or view.out:
        for text in json_lines(rules, escaped):
            output.lines([text[:-1]])
        return
    wording, folding = Wording(rules._context, scales, view.trivial), Folding(view.show_all)
    count, shown = view.top or SHOWN_RULES, 0
    found = ranking.every(rules, wording) if view.show_all else ranking.best(rules, wording, count)
    lines = (_line(rule, folding) for rule in found)
    for some in batched(lines, _LINES_AT_ONCE, strict=False):
        output.lines(some)
        shown += len(some)
    summary = f"The basis has {total}{scope}"
    if shown == len(rules):
        summary += "."
    elif view.show_all or len(rules) <= count:
        hidden = " or restate a scale (see --trivial)" if scales and not view.trivial else ""
        summary += f"; {len(rules) - shown:,} left out would repeat these{hidden}."
    else:
        summary += f"; {len(rules) - shown:,} are left out. See --top, --all and --out."
    output.lines([summary, *advice, *folding.hint()])


def _line(rule: "ShortRule", folding: Folding) -> str:
    # Half a premise would make a false rule, so only conclusions are folded.
    premise = ", ".join(map(folding.name, rule.premise)) or "(any object)"
    if not rule.support:
        return f"{premise} -> (no object)"
    measures = counted(rule.support, "object")
    if rule.confidence < 1:
        percent = min(floor(1000 * rule.confidence + 0.5), 999) / 10  # It must not read as 100%.
        measures += f", {percent:g}%, lift {rule.lift:.2f}"
    return f"{premise} -> {folding.joined(rule.conclusion, folding.name)}  ({measures})"
