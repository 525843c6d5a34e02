"""Opens what a command is given as STORE."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import aocstore
from aocstore.cli import options, output
from aocstore.errors import InputError
from aocstore.formats import format_of
from aocstore.formats.text import STANDARD_INPUT, label
from aocstore.names import quoted

if TYPE_CHECKING:
    from aocstore.store import Store


def check_store_name(path: str) -> None:
    if _is_context_file(path):
        raise InputError(
            f"{label(path)} names a context file, but this command needs a store; "
            "give the store first, with a name such as store.db"
        )


def read_only(path: str) -> "Store":
    check_store_name(path)
    return aocstore.open(path, readonly=True)


@contextmanager
def for_writing(path: str, create: bool = False) -> Iterator["Store"]:
    """Open a store. One that this creates goes again if the command fails before a commit."""
    check_store_name(path)
    is_new = create and not os.path.lexists(path)
    try:
        with aocstore.open(path, create=create) as store:
            yield store
    except BaseException:
        if is_new:
            from aocstore.store.file import discard_if_unused

            discard_if_unused(Path(path).absolute())
        raise
    if is_new and not Path(path).suffix:
        # Most likely STORE was forgotten, as in `add swan flies swims`.
        output.note(f"Created the store {quoted(path)}, as STORE is the first argument.")


def reads_store(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the argument STORE, and call it with one revision of that store or file."""

    @options.store
    @options.reading
    @wraps(command)
    def with_store(path: str, reading: options.Reading, **others: Any) -> None:
        with _for_reading(path, reading) as store, store.snapshot():
            command(store, **others)

    return with_store


def reads_context(command: Callable[..., None]) -> Callable[..., None]:
    """Like `reads_store`, for a command that needs only the relation. It holds no lock."""

    @options.store
    @options.reading
    @wraps(command)
    def with_context(path: str, reading: options.Reading, **others: Any) -> None:
        if _is_store(path, reading):
            with aocstore.open(path, readonly=True) as store:
                context = store.context()
        else:
            context = aocstore.read(path, **reading)
        command(context, **others)

    return with_context


@contextmanager
def _for_reading(path: str, reading: options.Reading) -> Iterator["Store"]:
    if _is_store(path, reading):
        with aocstore.open(path, readonly=True) as store:
            yield store
    else:
        context = aocstore.read(path, **reading)
        with TemporaryDirectory() as folder, aocstore.open(Path(folder, "context.db")) as store:
            store.load(context)
            yield store


def _is_store(path: str, reading: options.Reading) -> bool:
    if "format" in reading or _is_context_file(path):
        return False
    if reading:
        raise InputError(
            f"{path} is taken for a store, but the options are for a context file; "
            "if it is one, name its format with --format"
        )
    return True


def _is_context_file(path: str) -> bool:
    return path == STANDARD_INPUT or format_of(path) is not None
