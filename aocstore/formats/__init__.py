"""Contexts in files: one module a format, and one table that names them."""

import logging
import os
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from aocstore.errors import InputError
from aocstore.formats.text import FilePath, label, read_text
from aocstore.names import quoted

if TYPE_CHECKING:
    from aocstore.context import Context

__all__ = ["FORMATS", "format_of", "read"]

# A format's name is also that of its module, which is imported only to read such a file.
FORMATS = {
    "jsonl": (".jsonl", ".ndjson"),
    "fimi": (".dat", ".fimi"),
}

_log = logging.getLogger(__name__)


def format_of(path: FilePath) -> str | None:
    """Name the format that a file's suffix stands for, if any.

    >>> format_of("Retail.DAT.gz"), format_of("zoo.db")
    ('fimi', None)
    """
    name = Path(path).name.lower().removesuffix(".gz")
    return next((format for format, suffixes in FORMATS.items() if name.endswith(suffixes)), None)


def read(path: FilePath, format: str | None = None, encoding: str | None = None) -> "Context":
    """Read a context from a file, gzipped or not, or from standard input if `path` is "-".

    The suffix gives the format unless `format` does. The text may be UTF-8, UTF-16 with a
    byte-order mark or Windows-1252, unless `encoding` names another. A file that cannot be read
    exactly raises an `InputError` with its name, the line and the cause.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected the path of a file, not {type(path).__name__} {quoted(path)}")
    format = format_of(path) if format is None else format
    if format is None:
        suffixes = ", ".join(suffix for known in FORMATS.values() for suffix in known)
        raise InputError(
            f"{label(path)}: the format is unknown without one of the suffixes {suffixes}; "
            f"name it with --format (format= in Python): {', '.join(FORMATS)}"
        )
    if format not in FORMATS:
        raise InputError(f"there is no format {quoted(format)}; choose from {', '.join(FORMATS)}")
    _log.info("Reading %s", label(path))
    context: Context = import_module(f"{__name__}.{format}").parse(read_text(path, encoding))
    if not context.objects and not context.attributes:
        _log.warning("%s has no objects", label(path))
    return context
