"""poetry.lock, with the pyproject.toml that says what the project itself requires."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from poetry.core.constraints.version import Version, VersionConstraint, parse_constraint
from poetry.core.packages.utils.utils import create_nested_marker
from poetry.core.version.markers import BaseMarker, SingleMarker, parse_marker, union

from aocstore.directory.sources.packages import Package, faults_at, version_of, with_extras
from aocstore.formats.tools.json_values import JsonValue

_LEADING_NAME = re.compile(r"[\w.-]*")
_ONCE_NOT_LOCKED = ("distribute", "pip", "setuptools", "wheel")  # Old Poetry left these out.


class _Dependency(NamedTuple):
    name: str
    versions: VersionConstraint
    marker: BaseMarker
    extras: list[str]
    optional: bool


def packages(lock: JsonValue, project: JsonValue | None) -> list[Package]:
    """Read the packages. A range requires each locked version in it that can be installed too."""
    version = lock.field("metadata").optional("lock-version", "1")
    if version.name().partition(".")[0] not in ("1", "2"):
        raise version.unexpected("a lock version from 1.0 to 2.x")
    declared: dict[Package, list[_Dependency]] = {}
    locked: dict[str, list[tuple[Package, Version]]] = defaultdict(list)
    for entry in lock.optional("package", []).entries():
        name, number = canonicalize_name(entry.field("name").name()), entry.field("version")
        package = Package(entry, "pypi", name, number.name())
        declared[package] = list(_table(entry.optional("dependencies", {})))
        with faults_at(number):
            locked[name].append((package, Version.parse(number.name())))
    root = None
    if project is not None:
        root, declared_by_root = _project(project)
        declared[root] = declared_by_root

    def targets(owner: Package, extra: str = "") -> Iterator[tuple[Package, list[str]]]:
        for one in _active(owner, declared[owner], extra):
            matches = [match for match, number in locked[one.name] if one.versions.allows(number)]
            if len(matches) > 1:
                where = one.marker.without_extras().intersect(_installed_where(owner))
                matches = [
                    match
                    for match in matches
                    if not where.intersect(_installed_where(match)).is_empty()
                ] or matches
            if one.name == owner.name:
                matches = [owner]
            elif root and one.name == root.name:  # A plug-in of the project may require it.
                matches = [root]
            # Poetry locks nothing for a marker that cannot hold in this project.
            may_be_absent = extra or not one.marker.is_any() or one.name in _ONCE_NOT_LOCKED
            if not matches and not may_be_absent:
                owner.require_absent(one.name)
            yield from ((match, one.extras) for match in matches)

    for package in declared:
        with faults_at(package.entry):  # The library finds some faults only as it evaluates.
            for target in with_extras(targets(package), targets):
                package.require(target)
    return list(declared)


def _active(owner: Package, dependencies: list[_Dependency], extra: str) -> Iterator[_Dependency]:
    """Yield the dependencies that an extra adds, or with no extra those that always count."""
    listed = {
        _leading_name(requirement)
        for name, requirements in owner.entry.optional("extras", {}).fields()
        if canonicalize_name(name) == extra
        for requirement in requirements.names()
    }
    for one in dependencies:
        if one.marker == one.marker.without_extras():
            always, with_extra = not one.optional, one.optional and one.name in listed
        else:
            # A variable that is not given counts as true, so this asks if the marker can hold.
            always = one.marker.validate({"extra": set()})
            with_extra = one.name in listed if always else one.marker.validate({"extra": {extra}})
        if with_extra if extra else always:
            yield one


def _marker(value: JsonValue) -> BaseMarker:
    text = value.name()
    try:
        return parse_marker(text)
    except Exception:  # The library's parser has errors of its own, which are not public.
        raise value.unexpected("an environment marker") from None


def _leading_name(requirement: str) -> str:
    return canonicalize_name(_LEADING_NAME.findall(requirement)[0])


def _installed_where(package: Package) -> BaseMarker:
    markers = package.entry.optional("markers", package.entry.optional("marker", "").name())
    by_group = dict(markers.fields()) if isinstance(markers.value, dict) else {}
    groups = package.entry.optional("groups", []).names()
    if by_group and not by_group.keys() >= set(groups):
        return parse_marker("")  # One of its groups installs it everywhere.
    return union(*map(_marker, by_group.values() or [markers])).without_extras()


def _table(dependencies: JsonValue) -> Iterator[_Dependency]:
    """Read Poetry's own form, where a dependency is a range, a table or a list of tables."""
    for name, value in dependencies.fields():
        for entry in value.entries() if isinstance(value.value, list) else [value]:
            if isinstance(entry.value, str):
                entry = entry._replace(value={"version": entry.value})
            with faults_at(entry):
                python = parse_constraint(entry.optional("python", "*").name())
                marker = _marker(entry.optional("markers", ""))
                marker = marker.intersect(
                    parse_marker(create_nested_marker("python_version", python))
                )
                if platform := entry.optional("platform", "").name():
                    marker = marker.intersect(SingleMarker("sys_platform", platform))
                # Old Poetry passed over brackets in a range.
                versions = parse_constraint(re.sub("[()]", "", version_of(entry) or "*"))
            extras: list[str] = [*map(canonicalize_name, entry.optional("extras", []).names())]
            optional = bool(entry.record().get("optional"))
            yield _Dependency(canonicalize_name(name), versions, marker, extras, optional)


def _list(requirements: JsonValue, extra: str = "") -> Iterator[_Dependency]:
    """Read requirements in the form of PEP 508."""
    for entry in requirements.entries():
        if isinstance(entry.value, dict) and "include-group" in entry.value:
            continue  # Every group counts anyway.
        with faults_at(entry):
            one = Requirement(entry.name())
            versions = parse_constraint(str(one.specifier) or "*")
            marker = _marker(entry._replace(value=str(one.marker or "")))
            if extra:
                marker = marker.intersect(SingleMarker("extra", canonicalize_name(extra)))
        extras: list[str] = sorted(map(canonicalize_name, one.extras))
        yield _Dependency(canonicalize_name(one.name), versions, marker, extras, bool(extra))


def _project(document: JsonValue) -> tuple[Package, list[_Dependency]]:
    project = document.optional("project", {})
    tool = document.optional("tool", {}).optional("poetry", {})
    found = list(_list(project.optional("dependencies", [])))
    if "dependencies" not in project.record():  # Where both are given, Poetry's only add details.
        found += (one for one in _table(tool.optional("dependencies", {})) if one.name != "python")
    for extra, requirements in project.optional("optional-dependencies", {}).fields():
        found += _list(requirements, extra)
    found += _table(tool.optional("dev-dependencies", {}))
    for _, group in tool.optional("group", {}).fields():
        found += _table(group.optional("dependencies", {}))
    for _, group in document.optional("dependency-groups", {}).fields():
        found += _list(group)
    folder = Path(document.source).absolute().parent.name
    name = project.optional("name", tool.optional("name", folder).name()).name()
    version = version_of(project) or version_of(tool)
    return Package(tool, "pypi", canonicalize_name(name), version, is_project=True), found
