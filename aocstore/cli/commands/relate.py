"""The command that classifies several kinds of objects by their links."""

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import aocstore
from aocstore.analysis.relational import MAX_INCIDENCES, QUANTIFIERS
from aocstore.cli import options, output
from aocstore.cli.phrases import counted, escaped

if TYPE_CHECKING:
    from aocstore.store.relating import SavedFamily


def _quantifiers(_: click.Context, __: click.Parameter, given: Sequence[str]) -> dict[str, Any]:
    """Map each relation's name to its word. The empty name stands for all the others."""
    words = {name: word for name, _, word in (text.rpartition("=") for text in given)}
    if len(words) < len(given) or not set(words.values()) <= set(QUANTIFIERS):
        raise click.BadParameter(
            f"expected one of {', '.join(QUANTIFIERS)}, or NAME=only once for each relation."
        )
    return words


@click.command()
@click.argument("family")
@click.argument("folder", metavar="OUT_FOLDER")
@click.option(
    "--quantifier",
    "words",
    metavar="[NAME=]WORD",
    multiple=True,
    callback=_quantifiers,
    help=f"For all relations or for one, whatever the file says: {', '.join(QUANTIFIERS)}.",
)
@click.option("--max-rounds", type=options.Number(0), help="Stop after this many rounds.")
@click.option(
    "--max-incidences",
    type=options.Number(0),
    default=MAX_INCIDENCES,
    help="Refuse a family whose kinds together grow past this.",
)
@options.encoding
@options.as_json
def relate(
    family: str,
    folder: str,
    words: dict[str, Any],
    encoding: str | None,
    as_json: bool,
    **limits: Any,
) -> None:
    """Classify several kinds of objects by their attributes and links.

    FAMILY is an .rcft file, or a folder of context files named KIND.csv and SOURCE.NAME.TARGET.csv,
    with any suffix. OUT_FOLDER must be new or empty, and gets a store KIND.db for each kind.

    \b
    aocstore relate kitchen out --quantifier uses=only
    """
    for_all = words.pop("", None)
    kinds, relations, stated = aocstore.read_family(family, encoding, quantifier=for_all or words)
    chosen = {key: word for key, word in stated.items() if key[1] not in words} | words
    saved = aocstore.relate(folder, kinds, relations, chosen, **limits)
    if as_json:
        records = {
            name: {"store": str(path), **info._asdict()}
            | {"plain_attributes": attributes, "plain_concepts": concepts}
            for name, (path, info, attributes, concepts) in saved.kinds.items()
        }
        output.json_value(saved._asdict() | {"kinds": records})
    else:
        output.lines(map(escaped, _summary(saved)))


def _summary(saved: "SavedFamily") -> list[str]:
    rounds = counted(saved.rounds, "round")
    lines = [
        f"No concept is new after {rounds}."
        if saved.is_complete
        else f"Stopped after {rounds}, while concepts were still new."
    ]
    for path, info, attributes, concepts in saved.kinds.values():
        lines.append(
            f"{path}: {counted(info.objects, 'object')}, {counted(info.attributes, 'attribute')} "
            f"({info.attributes - attributes:,} from links), "
            f"{counted(info.concepts, 'concept')} ({concepts:,} without links)"
        )
    if saved.kinds:
        best = max(saved.kinds.values(), key=lambda one: one.info.concepts - one.plain_concepts)
        lines.append(f"Next: aocstore show {shlex.quote(str(best.path))}")
    return lines


COMMANDS = [relate]
