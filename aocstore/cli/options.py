"""The arguments and options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from aocstore.builders import ALGORITHMS
from aocstore.formats import FORMATS

Command = TypeVar("Command", bound=Callable[..., Any])

store = click.argument("path", metavar="STORE")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
show_all = click.option("--all", "show_all", is_flag=True, help="Do not fold long lists.")
format = click.option(
    "--format", type=click.Choice(list(FORMATS)), help="A context file's format, if not by suffix."
)
encoding = click.option("--encoding", metavar="NAME", help="The input's encoding, such as latin-1.")


def algorithm(*more: str) -> Callable[[Command], Command]:
    return click.option(
        "--algorithm",
        type=click.Choice([*ALGORITHMS, *more]),
        default="auto",
        help="The batch builder to use.",
    )
