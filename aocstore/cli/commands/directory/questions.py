"""The commands that ask the directory a question."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from aocstore.cli import options, output
from aocstore.cli.commands.directory import shared
from aocstore.cli.phrases import Folding, counted, plain

if TYPE_CHECKING:
    from aocstore.directory import Substitute


@click.command()
@options.store
@shared.provides
@shared.tags
@click.option("--narrow", is_flag=True, help="List the terms that would narrow the search.")
@click.option("--data", "with_data", is_flag=True, help="Show each component's data too.")
@options.show_all
@options.as_json
def find(
    path: str,
    provides: Sequence[str],
    tags: Sequence[str],
    narrow: bool,
    with_data: bool,
    show_all: bool,
    as_json: bool,
) -> None:
    """List the components with all these services and tags.

    The most general come first. If there is none, standard error names the nearest matches.
    """
    with shared.asking(path) as opened:
        data = opened.find(provides, tags, data=True) if with_data else {}
        names = list(data) if with_data else opened.find(provides, tags)
        nearest = {} if names else opened.nearest(provides, tags)
        narrowings = opened.narrowings(provides, tags) if narrow else []
    folding = Folding(show_all)
    if as_json:
        terms = {"narrowings": [one._asdict() for one in narrowings]} if narrow else {}
        extra = {"data": data} if with_data else {}
        output.json_value({"components": names, "nearest": nearest, **terms, **extra})
    elif not names:
        output.note("No component matches.")
        for term, near in nearest.items():
            some = folding.joined(near, folding.name)
            output.note(f"Without {plain(term)}, {counted(len(near), 'component')}: {some}")
    elif narrow:
        lines = folding.lines(
            narrowings, lambda one: f"{one.matches:7,} with the {one.kind} {plain(one.term)}"
        )
        output.lines([f"Of {counted(len(names), 'component')}:", *lines, *folding.hint()])
    elif with_data:
        output.lines(f"{plain(name)}\t{json.dumps(value)}" for name, value in data.items())
    else:
        output.lines(map(plain, names))


@click.command()
@options.store
@click.argument("name")
@click.option(
    "--role", metavar="SERVICE", help="Ask only for this, not for all that NAME provides."
)
@options.as_json
def substitutes(path: str, name: str, role: str | None, as_json: bool) -> None:
    """List a component's substitutes, what more each needs, and what it would leave broken."""
    from aocstore.directory.component import split

    with shared.asking(path) as opened:
        found = opened.substitutes(name, role)
        originals = [opened.component(label) for label in opened.resolve(name)]
    wanted = [role] if role else sorted({split(s)[0] for one in originals for s in one.provides})

    def line(substitute: "Substitute") -> str:
        label, extra, broken = substitute
        text = f"also requires {', '.join(map(_requirement, extra))}" if extra else "strict"
        if any(isinstance(one, str) and split(one)[0] == originals[0].name for one in extra):
            text += f" ({plain(name)} itself, so it cannot replace it)"
        left = f"; would leave {counted(broken, 'dependant')} broken" * bool(broken)
        return f"{plain(label)}: {text}{left}"

    if as_json:
        output.json_value([one._asdict() for one in found])
    elif found:
        output.lines(map(line, found))
    elif wanted:
        output.note(f"No other component supplies {Folding(False).names(wanted)}.")
    else:
        output.note(f"{plain(name)} provides nothing, so it has no substitutes.")


@click.command()
@options.store
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@click.option("--why", "victim", metavar="OTHER", help="Show the chain by which OTHER breaks.")
@options.show_all
@options.as_json
def impact(
    path: str, names: Sequence[str], victim: str | None, show_all: bool, as_json: bool
) -> None:
    """Show what would break if some components or services went.

    A bare NAME means all its versions, and NAME@VERSION one of them.
    """
    from aocstore.directory.component import split

    folding = Folding(show_all)
    with shared.asking(path) as opened:
        if victim is not None:
            chain = opened.why(names, victim)
            is_removed = not chain and {*opened.resolve(victim)} <= {*opened.resolve(names)}
            value: object = [link._asdict() for link in chain]
            lines = [
                f"{plain(component)} requires {_requirement(requirement)}"
                + f", last supplied by {plain(supplier)}"
                * (not isinstance(requirement, str) or supplier != split(requirement)[0])
                for component, requirement, supplier in chain
            ] or [f"{plain(victim)} {'is itself removed' if is_removed else 'does not break'}."]
        else:
            direct, total = opened.impact(names)
            essential = opened.essential() & total.union(opened.resolve(names))
            value = {
                "direct": sorted(direct),
                "total": sorted(total),
                "essential": sorted(essential),
            }
            without = ", ".join(map(plain, names))
            lines = [f"Without {without}, {counted(len(total), 'component')} would break."]
            for heading, some in ("directly", direct), ("in turn", total - direct):
                lines += [f"  {len(some):,} {heading}: {folding.names(some)}"] * bool(some)
            if essential:
                warning = "Essential, so more may break, as dependants need not declare it"
                lines.append(f"{warning}: {folding.names(essential)}")
    output.result(as_json, value, "\n".join([*lines, *folding.hint()]))


@click.command()
@options.store
@options.as_json
def check(path: str, as_json: bool) -> None:
    """List the requirements that nothing meets, and exit with 1 if there are any."""
    with shared.asking(path) as opened:
        unmet = opened.check()
    text = "\n".join(f"{plain(name)} requires {_requirement(needed)}" for name, needed in unmet)
    output.result(as_json, [one._asdict() for one in unmet], text or "Every requirement is met.")
    if unmet:
        raise click.exceptions.Exit(1)


def _requirement(requirement: str | list[str]) -> str:
    return " | ".join(map(plain, [requirement] if isinstance(requirement, str) else requirement))


COMMANDS = [find, substitutes, impact, check]
