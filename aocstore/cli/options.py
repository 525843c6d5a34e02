"""The arguments and options that several commands share."""

import csv
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import wraps
from typing import Any

import click

from aocstore.builders import ALGORITHMS
from aocstore.formats import FORMATS
from aocstore.formats.read_options import CHOICES, ReadOptions
from aocstore.lattices import MAX_CONCEPTS
from aocstore.scales.scale import SCALES

Reading = dict[str, Any]
"""The keywords for `aocstore.read` that the user has given as options."""

store = click.argument("path", metavar="STORE")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
show_all = click.option("--all", "show_all", is_flag=True, help="Do not fold long lists.")
encoding = click.option("--encoding", metavar="NAME", help="The input's encoding, such as latin-1.")


class Number(click.IntRange):
    """A whole number, which the help calls INTEGER in place of INTEGER RANGE."""

    name = "integer"


max_concepts = click.option(
    "--max-concepts",
    type=Number(0),
    default=MAX_CONCEPTS,
    help="The largest lattice to hold in memory.",
)


def algorithm[Command: Callable[..., Any]](*more: str) -> Callable[[Command], Command]:
    """Declare --algorithm, whose choices are the batch builders and `more`."""
    return click.option(
        "--algorithm",
        type=click.Choice([*ALGORITHMS, *more]),
        default="auto",
        help="The batch builder to use.",
    )


def min_support[Command: Callable[..., Any]](
    default: int | None, kept: str = "concepts"
) -> Callable[[Command], Command]:
    """Declare --min-support, which chooses among the concepts or among the attributes."""
    text = f"Keep {kept} with at least this many objects."
    return click.option("--min-support", type=Number(0), default=default, help=text)


def _assignments(_: click.Context, __: click.Parameter, given: Sequence[str]) -> Reading | None:
    pairs = [text.rpartition("=") for text in given]
    result = {column: value for column, _, value in pairs if column}
    if len(result) < len(given):
        raise click.BadParameter("expected COLUMN=..., once for each column")
    return result or None


def _lists(_: click.Context, __: click.Parameter, given: Sequence[str]) -> Reading | None:
    # Split at the first "=", since a value such as "<=5" is likelier to have one than a column is.
    lists = {column: values for column, _, values in (text.partition("=") for text in given)}
    if len(lists) < len(given) or not all(lists.values()):
        raise click.BadParameter("expected COLUMN=A,B,C, once for each column")
    try:
        orders = {column: next(csv.reader([text], strict=True)) for column, text in lists.items()}
    except csv.Error:
        raise click.BadParameter("write the values like a line of CSV") from None
    return orders or None


def _separator(_: click.Context, __: click.Parameter, given: str | None) -> str | None:
    return "\t" if given in ("tab", "\\t") else given


_SCALING = [
    click.option(
        "--scale",
        type=click.Choice(SCALES),
        metavar="SCALE",
        help=f"How columns of values become attributes: {', '.join(SCALES)}.",
    ),
    click.option(
        "--column",
        "columns",
        metavar="COLUMN=SCALE",
        multiple=True,
        callback=_assignments,
        help="The scale of one column.",
    ),
    click.option(
        "--values",
        "orders",
        metavar="COLUMN=A,B,C",
        multiple=True,
        callback=_lists,
        help="A column's values, from the lowest up.",
    ),
    click.option(
        "--cuts",
        metavar="COLUMN=A,B,C",
        multiple=True,
        callback=_lists,
        help="A column's fixed thresholds.",
    ),
    click.option(
        "--missing",
        metavar="TEXT",
        multiple=True,
        callback=lambda _, __, given: given or None,
        help="A value that counts as an empty cell.",
    ),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark of numbers."),
]
_READING = [
    click.option(
        "--format",
        type=click.Choice(list(FORMATS)),
        metavar="NAME",
        help=f"A context file's format, if not by suffix: {', '.join(FORMATS)}.",
    ),
    encoding,
    click.option("--transpose", is_flag=True, default=None, help="Swap objects and attributes."),
    click.option(
        "--duplicates",
        type=click.Choice(CHOICES["duplicates"]),
        help="Refuse a name that is given twice, or take the union.",
    ),
    click.option("--context", "--sheet", metavar="NAME", help="Which context or sheet of a file."),
    click.option("--layout", type=click.Choice(CHOICES["layout"]), help="The shape of a table."),
    click.option("--header/--no-header", default=None, help="Whether a table names its columns."),
    click.option(
        "--object-names/--no-object-names",
        default=None,
        help="Whether a table's first column names the objects.",
    ),
    click.option("--object-column", metavar="NAME", help="The Parquet column of the objects."),
    click.option("--attribute-column", metavar="NAME", help="The one of their attributes."),
    click.option(
        "--separator", metavar="SIGN", callback=_separator, help="The sign between cells."
    ),
    click.option("--skip", type=Number(0), metavar="LINES", help="Lines above the table."),
    *_SCALING,
]


def scaling(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options that choose scales, named as the keywords of `aocstore.scale`."""
    for option in reversed(_SCALING):
        command = option(command)
    return command


def reading(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options for context files, gathered in its argument `reading`."""

    @wraps(command)
    def with_reading(**given: Any) -> None:
        keys = ["format", "encoding", "transpose", *(field.name for field in fields(ReadOptions))]
        chosen = {key: value for key in keys if (value := given.pop(key, None)) is not None}
        command(reading=chosen, **given)

    result: Callable[..., None] = with_reading
    for option in reversed(_READING):
        result = option(result)
    # The help shows this list in reverse. Rotate it, so that the command's own options come first.
    declared = vars(result)["__click_params__"]
    declared[:] = declared[-len(_READING) :] + declared[: -len(_READING)]
    return result
