"""All that the commands print goes through here, flushed and clear of the status line."""

import json
from collections.abc import Iterable

import click

from aocstore.cli.phrases import escaped
from aocstore.cli.progress import status


def lines(texts: Iterable[str]) -> None:
    text = "\n".join([*texts, ""])
    status.clear()
    click.echo(text, nl=False)


def json_value(value: object) -> None:
    lines([json.dumps(value)])


def note(message: str) -> None:
    """Put one line on standard error."""
    status.clear()
    click.echo(escaped(message), err=True)
