"""From the files of one import to the components of each source."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from pkgutil import resolve_name

from aocstore.directory.component import Component
from aocstore.directory.projects import Listing
from aocstore.directory.sources.detection import PROJECT, Document, detect
from aocstore.directory.sources.locks.toml_values import TomlValue
from aocstore.directory.sources.packages import Package, components_of
from aocstore.errors import InputError
from aocstore.formats.io.decoding import FilePath, label, read_text
from aocstore.formats.tools.json_values import JsonValue
from aocstore.support.validation import check_path

# A reader and its libraries are loaded only for a file that needs them.
_READERS = {
    "jsonl": "json_lines:components",
    "debian": "debian:components",
    "npm": "locks.npm:packages",
    "cargo": "locks.cargo:packages",
    "uv": "locks.uv:packages",
    "poetry": "locks.poetry:packages",
    "cyclonedx": "sboms.cyclonedx:packages",
    "spdx": "sboms.spdx:packages",
}

_log = logging.getLogger(__name__)


def by_source(
    paths: Iterable[FilePath], encoding: str | None, source: str | None
) -> dict[str, list[Component]]:
    """Read the files, and put together those of one kind, or all if `source` is given."""
    lists: list[tuple[str, list[Component]]] = []
    documents: list[Document] = []
    places: dict[str, list[Path]] = defaultdict(list)
    for path in (distinct := dict.fromkeys(map(check_path, paths))):
        _log.info("Reading %s", label(path))
        found = detect(text := read_text(path, encoding))
        kind = found.kind if isinstance(found, Document) else found
        if path != "-" and kind != PROJECT:
            places[kind if source is None else source].append(Path(path))
        if isinstance(found, Document):
            documents.append(found)
        else:
            components = resolve_name(f"{__package__}.{_READERS[found]}")(text)
            if not components and len(distinct) > 1:  # The other files would hide it.
                _log.warning("%s has no components", text.source)
            lists.append((found, components))
    projects = [root for kind, root in documents if kind == PROJECT]
    locks = [root for kind, root in documents if kind == "poetry"]
    for project in projects:
        if not _partner(project, locks, projects):
            raise InputError(f"{project.source}: a project file is read only with its poetry.lock")
    packages: dict[str, list[Package]] = {}
    for kind, root in documents:
        if kind != PROJECT:
            more = [_project(root, projects, locks, encoding)] if kind == "poetry" else []
            read = resolve_name(f"{__package__}.{_READERS[kind]}")
            packages.setdefault(kind if source is None else source, []).extend(read(root, *more))
    lists += [(name, list(components_of(group))) for name, group in packages.items()]
    sources: dict[str, list[Component]] = {}
    for kind, components in lists:
        sources.setdefault(kind if source is None else source, []).extend(components)
    if documents or len(lists) > 1:
        sources = {name: _merged(components) for name, components in sources.items()}
    return {name: Listing(components, places[name]) for name, components in sources.items()}


def _partner(
    file: JsonValue, partners: Sequence[JsonValue], peers: Sequence[JsonValue]
) -> JsonValue | None:
    """Pair a project file and a lock that share a folder, or are the only two."""
    if len(partners) == len(peers) == 1:
        return partners[0]
    folder = Path(file.source).resolve().parent
    return next((one for one in partners if Path(one.source).resolve().parent == folder), None)


def _project(
    lock: JsonValue, projects: Sequence[JsonValue], locks: Sequence[JsonValue], encoding: str | None
) -> JsonValue | None:
    if given := _partner(lock, projects, locks):
        return given
    if lock.source != label("-") and (beside := Path(lock.source).with_name(PROJECT)).is_file():
        return TomlValue.of(read_text(beside, encoding))
    _log.warning(
        "%s has no %s beside it, so the project and the extras that it requests are left out",
        lock.source,
        PROJECT,
    )
    return None


def _merged(components: list[Component]) -> list[Component]:
    """Make one component of a package that is in several folders or files."""
    same: dict[object, list[Component]] = {}
    for position, one in enumerate(components):
        same.setdefault(one.identity() if one.ecosystem else position, []).append(one)
    return [_with_all_requirements(*copies) for copies in same.values()]


def _with_all_requirements(first: Component, *others: Component) -> Component:
    if not others:
        return first
    requires = [need for one in (first, *others) for need in one.requires]
    data = next((one.data for one in (first, *others) if one.data is not None), None)
    return Component.of(*first._replace(requires=requires, data=data))
