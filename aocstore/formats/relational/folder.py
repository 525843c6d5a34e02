"""A folder with a context file for each kind and for each relation."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from aocstore.analysis.relational.quantifiers import Relation
from aocstore.context import Context
from aocstore.errors import InputError
from aocstore.formats import FORMATS, format_of, is_family_file, module_of, warn_of_names
from aocstore.formats.io.decoding import PACKED_SUFFIX, InputFile
from aocstore.formats.read_options import ReadOptions
from aocstore.formats.relational import tables
from aocstore.formats.relational.ends import Ends, check_context_count, unknown_kind
from aocstore.support.validation import check_name, quoted

# These are hidden files, what Office and file managers leave behind, and notes for readers.
_LITTER = re.compile(r"\.|~\$|(__MACOSX|Thumbs\.db|desktop\.ini)\Z", re.IGNORECASE)
_NOTES = re.compile(r"(readme|licen[cs]e|copying)\b|.*\.(md|rst)\Z", re.IGNORECASE)
_ABOUT_OPTION = re.compile(r";[^;']* --(?!encoding)[a-z][^']*\Z")
_NAMING = "KIND.suffix or SOURCE.NAME.TARGET.suffix"

_log = logging.getLogger(__name__)


def parse(folder: Path, encoding: str | None) -> tuple[dict[str, Context], dict[Relation, Context]]:
    """Read the kinds and the relations, once the names of all files are known to fit."""
    files = _files_in(folder)
    kinds, relations, doubts = {}, {}, list[tables.Doubt]()
    for (kind, *rest), path in files.items():
        if not rest:
            with _without_options():
                kinds[kind] = _kind(InputFile(path, encoding), kind, doubts)
    for (source, *rest), path in files.items():
        if rest:
            ends = Ends(key=(source, rest[0], rest[1]), kinds=kinds)
            with _without_options():
                relations[ends.key] = _relation(InputFile(path, encoding), ends)
            if not relations[ends.key].incidence_count:
                _log.warning("%s has no links", path)
    for kind, name, warning in doubts:
        if not any(
            (source == kind and name in links.objects)
            or (target == kind and name in links.attributes)
            for (source, _, target), links in relations.items()
        ):
            _log.warning("%s", warning)
    return kinds, relations


def _files_in(folder: Path) -> dict[tuple[str, ...], Path]:
    """Map the parts of each context file's name to the file."""
    try:
        paths = sorted(path for path in folder.iterdir() if not _LITTER.match(path.name))
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    check_context_count(str(folder), sum(map(bool, map(format_of, paths))))
    files: dict[tuple[str, ...], Path] = {}
    for path in filter(format_of, paths):
        if (other := files.setdefault(_parts_of(path), path)) != path:
            raise InputError(f"{path}: {other.name} has the same name; keep only one of them")
    kinds = {parts[0]: path for parts, path in files.items() if len(parts) == 1}
    for path in paths:
        if not format_of(path):
            _pass_over(path, kinds)
    for parts, path in files.items():
        for kind in parts[::2]:
            if kind not in kinds:
                raise unknown_kind(str(path), kind, kinds)
    if not kinds:
        raise InputError(f"{folder}: the folder has no context files, named {_NAMING}")
    return files


def _parts_of(path: Path) -> tuple[str, ...]:
    name, suffixes = PACKED_SUFFIX.sub("", path.name), FORMATS[str(format_of(path))].suffixes
    suffix = next(filter(name.lower().endswith, suffixes))
    parts = tuple(name[: -len(suffix)].split("."))
    if len(parts) not in (1, 3) or not all(parts):
        raise InputError(f"{path}: expected a name like {_NAMING}; rename the file, or move it")
    for part in parts:
        check_name(part, "file")
    return parts


def _pass_over(path: Path, kinds: dict[str, Path]) -> None:
    """Warn of a file that has no known suffix. Refuse it if it is named like a relation."""
    parts = PACKED_SUFFIX.sub("", path.name).removesuffix("~").split(".")
    stem = tuple(parts[:3])
    if len(parts) in (3, 4) and {stem[0], stem[2]} <= kinds.keys() and path.name[-1] != "~":
        cause = f"the relation {quoted(stem[1])} needs a suffix such as .csv or .cxt"
        raise InputError(f"{path}: {cause}; rename the file, save it as CSV, or move it")
    if is_family_file(path):
        _log.warning("%s is skipped; it is a family of its own, so name it to read it", path)
    elif not _NOTES.match(path.name):
        _log.warning("%s is skipped, as it is no file with a suffix such as .csv or .cxt", path)


def _kind(file: InputFile, kind: str, doubts: list[tables.Doubt]) -> Context:
    format = str(format_of(file.path))
    if "header" in FORMATS[format].options:
        context = tables.kind(file, format, kind, doubts)
    else:
        context = module_of(format).parse(file, ReadOptions())
    warn_of_names(file.name, context)
    return context


def _relation(file: InputFile, ends: Ends) -> Context:
    format = str(format_of(file.path))
    if "header" in FORMATS[format].options:
        return tables.relation(file, format, ends)
    if format.endswith("parquet"):
        names = module_of(format).column_names(file)
        columns = [names[at] for at in tables.named_columns(names, tables.link_words(ends)) or ()]
        if columns and not ends.has("attribute", columns[1]):  # Targets head a cross table.
            ends = replace(ends, object_column=columns[0], attribute_column=columns[1])
    links: Context = module_of(format).parse(file, ends)
    # A name that a Parquet file only declares, or that heads one of its columns, has no row.
    if found := ends.stranger("attribute", links.attributes):
        raise InputError(f"{file.name}: {found[1]}")
    return links


@contextmanager
def _without_options() -> Iterator[None]:
    """Replace advice on an option of `read`, which a family has no way to give to one file."""
    try:
        yield
    except InputError as error:
        advice = "; name pairs *.pairs.SUFFIX, or give a file its options with `aocstore export`"
        if "--scale" in str(error):
            advice = (
                "; name pairs *.pairs.SUFFIX, or replace a table of values with the result of "
                "`aocstore export TABLE NAME.jsonl --scale nominal`"
            )
        raise type(error)(_ABOUT_OPTION.sub(advice, str(error))) from None
