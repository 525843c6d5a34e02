"""The command that rewrites source."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from aocstore import classes as library
from aocstore.cli import options, output
from aocstore.cli.commands.classes.shared import exclude_option, min_score_option
from aocstore.cli.phrases import Folding, counted, plain
from aocstore.cli.status import status
from aocstore.cli.stores import for_writing, read_only
from aocstore.errors import InputError
from aocstore.formats.io.saving import STANDARD_OUTPUT, writing

if TYPE_CHECKING:
    from aocstore.classes import Outcome

_SHOWN_OUTPUT = 10  # The last lines of a test that failed.


@click.command()
@options.store
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--all-safe", is_flag=True, help="Apply safe findings until none is left.")
@click.option("--diff", is_flag=True, help="Print a patch for git apply, and write nothing.")
@click.option("--name", metavar="NAME", help="The name of the new class.")
@click.option("--test", metavar="COMMAND", help="Run this after each move; undo it if that fails.")
@click.option("--force", is_flag=True, help="Apply the given findings even if they are blocked.")
@min_score_option
@exclude_option
@options.as_json
def apply(path: str, ids: Sequence[str], as_json: bool, **choices: Any) -> None:
    """Rewrite the source as findings propose.

    All files change or none. After a kill, the next run undoes what was begun.

    \b
    aocstore classes apply code.db 5c1e09ab --diff
    aocstore classes apply code.db --all-safe --test "pytest -q"
    """
    diff = choices["diff"]
    if diff and as_json:
        raise click.UsageError("Give either --diff or --json.")
    with read_only(path) if diff else for_writing(path) as store:
        outcome = library.apply(store, ids, **choices)
    if outcome.recovery:
        output.note(outcome.recovery)
    elif not ids and not choices["all_safe"]:
        raise click.UsageError("Give the ID of a finding, or --all-safe.")
    for finding, reason, printed in outcome.rejected:
        output.note(f"left {finding.id} as it is: {reason}")
        for line in printed.splitlines()[-_SHOWN_OUTPUT:]:
            output.note(f"  {line}")
    if diff:
        status.clear()
        with writing(STANDARD_OUTPUT) as stream:
            stream.write(outcome.patch)
        if not outcome.applied:
            output.note(
                "nothing to apply; 'aocstore classes suggest' shows what is small or blocked"
            )
        elif outcome.patch_folder != Path.cwd().resolve():
            output.note(f"the paths in the patch start from {outcome.patch_folder}")
    elif as_json:
        output.json_value(_as_json(outcome))
    else:
        output.lines(_described(outcome))
    if failed := [each.finding.id for each in outcome.rejected if each.finding.id in ids]:
        raise InputError(f"undid {', '.join(failed)}, as the test failed")


def _described(outcome: "Outcome") -> Iterator[str]:
    folding = Folding(show_all=False)
    for finding, new_class, _ in outcome.applied:
        home = f"the new {plain(new_class)}" if new_class else plain(finding.target or "")
        yield f"{finding.id}  {finding.kind}: {folding.names(finding.members)}, now in {home}"
    lines = counted(abs(outcome.lines_removed), "line")
    yield (
        f"Applied {counted(len(outcome.applied), 'finding')} "
        f"to {counted(len(outcome.files), 'file')}: "
        f"{lines} {'more' if outcome.lines_removed < 0 else 'fewer'}."
    )


def _as_json(outcome: "Outcome") -> dict[str, object]:
    return {
        "applied": [e._asdict() | {"finding": e.finding.as_dict()} for e in outcome.applied],
        "rejected": [e._asdict() | {"finding": e.finding.as_dict()} for e in outcome.rejected],
        "files": [each.as_posix() for each in outcome.files],
        "lines_removed": outcome.lines_removed,
    }


COMMANDS = [apply]
