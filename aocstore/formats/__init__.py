"""Reads and writes contexts in files. `FORMATS` lists the formats, each with its module.

A format's module has `parse(source, options)`, which returns a context. If the format can be
written, it also has `lines(context)`, which yields text with its line ends, or else
`write(context, file)`, which writes bytes.
"""

import logging
from dataclasses import fields
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

from aocstore.errors import InputError
from aocstore.formats.io.decoding import PACKED_SUFFIX, FilePath, InputFile, label
from aocstore.formats.io.saving import packing, save
from aocstore.formats.read_options import SCALING, ReadKeywords, ReadOptions, unused
from aocstore.scales.lookalikes import doubt_about
from aocstore.support.gc_pause import no_collections
from aocstore.support.validation import check_choice, check_path

if TYPE_CHECKING:
    from aocstore.context import Context, ContextSource

__all__ = ["FORMATS", "WRITABLE", "format_of", "read", "write"]


class FileFormat(NamedTuple):
    """A format's code and suffixes. `module` may be `module:object`, and loads on first use."""

    module: str
    suffixes: tuple[str, ...]
    options: frozenset[str]
    """The keywords of `read` that it uses, beside `transpose` and `scales`."""
    writable: bool = True


_TEXT = frozenset(["encoding", "duplicates"])
_GRID = frozenset(["layout", "header", "skip"])
_DELIMITED = _GRID | {"encoding", "separator"}
_COLUMNAR = frozenset(["layout", "object_column", "attribute_column"])
_ROWS = frozenset(["duplicates", "object_names", *SCALING])  # Pairs use none of these.

# The first suffix that matches wins, so .pairs.csv must come before .csv.
FORMATS = {
    "jsonl": FileFormat("jsonl", (".jsonl", ".ndjson"), _TEXT),
    "fimi": FileFormat("fimi", (".dat", ".fimi"), frozenset(["encoding", "separator"])),
    "pairs": FileFormat("tables:CSV_PAIRS", (".pairs.csv",), _DELIMITED),
    "pairs-tsv": FileFormat("tables:TSV_PAIRS", (".pairs.tsv",), _DELIMITED),
    "csv": FileFormat("tables:CSV", (".csv",), _DELIMITED | _ROWS),
    "tsv": FileFormat("tables:TSV", (".tsv", ".tab"), _DELIMITED | _ROWS),
    "pairs-parquet": FileFormat("parquet:PAIRS", (".pairs.parquet",), _COLUMNAR),
    "parquet": FileFormat("parquet:LISTS", (".parquet", ".pq"), _COLUMNAR | _ROWS),
    "xlsx": FileFormat(
        "tables.xlsx", (".xlsx", ".xlsm"), _GRID | _ROWS | {"context"}, writable=False
    ),
    "cxt": FileFormat("tools.cxt", (".cxt", ".ctx"), _TEXT),
    "cex": FileFormat("tools.cex", (".cex",), _TEXT | {"context"}),
    "slf": FileFormat("tools.slf", (".slf",), _TEXT),
    "binxml": FileFormat("tools.binxml", (".bin.xml",), _TEXT),
    "json": FileFormat("tools.json_dialects", (".json",), _TEXT),
}
WRITABLE = tuple(name for name, format in FORMATS.items() if format.writable)

_log = logging.getLogger(__name__)


def format_of(path: FilePath) -> str | None:
    """Name the format that a file's suffix stands for, if any.

    >>> format_of("Retail.DAT.gz"), format_of("zoo.db")
    ('fimi', None)
    """
    name = PACKED_SUFFIX.sub("", Path(path).name.lower())
    return next((key for key, format in FORMATS.items() if name.endswith(format.suffixes)), None)


def is_family_file(path: FilePath) -> bool:
    """Tell whether a file's suffix is that of FCA4J's families, packed or not."""
    return PACKED_SUFFIX.sub("", Path(path).name.lower()).endswith((".rcft", ".rcfgz"))


@no_collections()
def read(
    path: FilePath,
    format: str | None = None,
    encoding: str | None = None,
    *,
    transpose: bool = False,
    **options: Unpack[ReadKeywords],
) -> "Context":
    """Read a context from a file, packed or not, or from standard input if `path` is "-".

    The suffix of `path` chooses the format, unless `format` names one. The text may be UTF-8,
    UTF-16 with a byte-order mark or Windows-1252, unless `encoding` names another. `transpose`
    swaps objects and attributes after reading.

    `options` say what a file cannot: `duplicates`, `context`, `layout`, `header`, `object_names`,
    `object_column`, `attribute_column`, `separator`, `skip`, and the keywords of
    `aocstore.scale` (see docs/formats.md). A file that cannot be read exactly raises an
    `InputError` that names the file, the line and the cause. So does an option that the format
    does not use.
    """
    format = _chosen(path, format)
    known = [field.name for field in fields(ReadOptions)]
    for option in options:
        check_choice(option, known, "option")
    source, settings = InputFile(path, encoding), ReadOptions(**options)
    _check_used(source.name, format, settings.given() + ["encoding"] * bool(encoding), options)
    _log.info("Reading %s", source.name)
    context: Context = module_of(format).parse(source, settings)
    warn_of_names(source.name, context)
    return context.transpose() if transpose else context


def write(context: "ContextSource", path: FilePath, format: str | None = None) -> None:
    """Write a context, gzipped if `path` ends in .gz, or to standard output for "-".

    The suffix of `path` chooses the format, unless `format` names one. The file is replaced whole
    or not at all. Text is UTF-8. If the format cannot hold some name, an `InputError` says which.
    """
    from aocstore.context import as_context

    context = as_context(context)
    format = _chosen(path, format)
    if format not in WRITABLE:
        raise InputError(f"{format} can only be read; choose from {', '.join(WRITABLE)}")
    if format == "pairs" and format_of(path) in ("tsv", "pairs-tsv"):
        format = "pairs-tsv"
    if format == "pairs" and format_of(path) in ("parquet", "pairs-parquet"):
        format = "pairs-parquet"
    if hasattr(module := module_of(format), "lines"):
        save(module.lines(context), path)
    else:
        with packing(path) as file:
            module.write(context, file)


def _chosen(path: FilePath, format: str | None) -> str:
    check_path(path)
    format = format_of(path) if format is None else format
    if format is None and is_family_file(path):
        raise InputError(
            f"{label(path)}: the file is a family of contexts, not one; "
            "read it with `aocstore relate` (read_family in Python)"
        )
    if format is None:
        raise InputError(
            f"{label(path)}: the format is unknown without a suffix such as .csv or .cxt; "
            f"name it with --format (format= in Python): {', '.join(FORMATS)}"
        )
    check_choice(format, FORMATS, "format")
    return format


def _check_used(source: str, format: str, given: list[str], options: ReadKeywords) -> None:
    """Refuse an option that would have no effect, as the user has then misjudged the file."""
    if format.startswith("pairs") and options.get("layout") == "cross":
        raise InputError(f"{source}: the format {format} has no layout cross; use --format")
    for option in given:
        if option not in FORMATS[format].options:
            users = ", ".join(name for name, other in FORMATS.items() if option in other.options)
            raise unused(source, f"the format {format}", option, f"it is for {users}")
        if option in _ROWS and options.get("layout") == "pairs":
            raise unused(source, "a list of pairs", option, "leave it out")


def warn_of_names(source: str, context: "Context") -> None:
    """Warn if a file has no objects, or has names that look like spellings of one."""
    if not context.objects:
        _log.warning("%s has no objects", source)
    attributes = context.attributes
    if table := context._table:  # Scaling has already compared the values of nominal columns.
        nominal = tuple(f"{name}=" for name, one in table.scales.items() if one.kind == "nominal")
        attributes = tuple(name for name in attributes if not name.startswith(nominal))
    for doubt in filter(None, map(doubt_about, (context.objects, attributes))):
        _log.warning("%s: %s", source, doubt)


def module_of(format: str) -> Any:
    """Load the module of a format."""
    return resolve_name(f"{__name__}.{FORMATS[format].module}")
