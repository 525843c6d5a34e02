"""The command line. Commands parse, call the library and print. Errors are reported here."""

import gc
import os
import sys
from typing import NoReturn

import click

from aocstore.cli import output
from aocstore.cli.commands import (
    analysis,
    classes,
    directory,
    editing,
    exporting,
    lattices,
    maintenance,
    reading,
    relate,
    scales,
    serve,
)
from aocstore.cli.status import reporting
from aocstore.errors import AocStoreError

# The last two are what a shell reports for a program that SIGINT or SIGPIPE ended.
_REFUSED, _WRONG_CALL, _INTERRUPTED, _CLOSED_PIPE = 1, 2, 130, 141


@click.group(
    commands=[
        *editing.COMMANDS,
        *reading.COMMANDS,
        *scales.COMMANDS,
        *lattices.COMMANDS,
        *analysis.COMMANDS,
        *relate.COMMANDS,
        *directory.COMMANDS,
        *exporting.COMMANDS,
        *maintenance.COMMANDS,
        *classes.COMMANDS,
        *serve.COMMANDS,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="aocstore", message="%(package)s %(version)s")
def commands() -> None:
    """Keep objects, attributes and their AOC-poset in one SQLite file.

    \b
    aocstore import zoo.db zoo.jsonl
    aocstore add zoo.db swan feathers flies swims
    aocstore show zoo.db swan

    The store comes first in every command. To look at a context file without importing it, give it
    in place of the store: aocstore show zoo.jsonl
    """


def main() -> NoReturn:
    """Run the command in `sys.argv`, and exit with its status."""
    # Imports and loads make many objects and little garbage, so collecting often only costs time.
    gc.set_threshold(100_000)
    output.set_up_streams()
    try:
        status = _run(sys.argv[1:])
    except KeyboardInterrupt:
        status = _INTERRUPTED
        _leave_any_compilation()
    except BrokenPipeError:
        status = _CLOSED_PIPE
    if status and sys.stdout:
        # Python flushes once more as it exits, and would report a failed write again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    gc.freeze()  # All files are closed by now, so the collection at exit can be skipped.
    sys.exit(status)


def _leave_any_compilation() -> None:
    """Exit at once if the compiler is running. The command has already closed its files."""
    from aocstore.kernels.compiling import background

    if background.is_busy():
        os._exit(_INTERRUPTED)


def _run(arguments: list[str]) -> int:
    # click's own `main` would print usage errors on several lines, and "Aborted!" on Ctrl-C.
    try:
        with reporting(), commands.make_context("aocstore", arguments) as context:
            commands.invoke(context)
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return _WRONG_CALL
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "aocstore"
        output.note(f"{error.format_message()} See '{command} --help'.")
        return _WRONG_CALL
    except BrokenPipeError:
        raise
    except (AocStoreError, OSError) as error:
        output.note(str(error))
        return _REFUSED
    except MemoryError:
        output.note("there is not enough memory for this command")
        return _REFUSED
    return 0
