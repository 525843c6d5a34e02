"""uv.lock, in version 1."""

from collections import defaultdict
from collections.abc import Iterator

from packaging.utils import canonicalize_name

from aocstore.directory.sources.packages import Package, mark_projects, version_of, with_extras
from aocstore.formats.tools.json_values import JsonValue
from aocstore.support.validation import quoted


def packages(lock: JsonValue) -> list[Package]:
    """Read the packages, with their dependencies under any marker, and their dependency groups."""
    if lock.field("version").value != 1:
        raise lock.child("version").unexpected("the lock version 1")
    found = [
        Package(entry, "pypi", canonicalize_name(entry.field("name").name()), version_of(entry))
        for entry in lock.field("package").entries()
    ]
    known: dict[tuple[str, str | None], list[Package]] = defaultdict(list)
    for package in found:
        for version in {None, package.version}:
            known[package.name, version].append(package)

    def targets(dependencies: JsonValue) -> Iterator[tuple[Package, list[str]]]:
        for dependency in dependencies.entries():
            name = canonicalize_name(dependency.field("name").name())
            matches = known[name, version_of(dependency)]
            if len(matches) > 1 and (source := dependency.record().get("source")):
                matches = [one for one in matches if one.entry.record().get("source") == source]
            if len(matches) != 1:
                count = "several packages" if matches else "no package"
                raise dependency.error(f"{quoted(name)} names {count} of the file")
            yield matches[0], dependency.optional("extra", []).names()

    def added_by(package: Package, extra: str) -> Iterator[tuple[Package, list[str]]]:
        return targets(package.entry.optional("optional-dependencies", {}).optional(extra, []))

    for package in found:
        direct = list(targets(package.entry.optional("dependencies", [])))
        for _, group in package.entry.optional("dev-dependencies", {}).fields():
            direct += targets(group)
        for target in with_extras(direct, added_by):
            package.require(target)
    mark_projects([package for package in found if _is_local(package)])
    return found


def _is_local(package: Package) -> bool:
    return bool(package.entry.optional("source", {}).record().keys() & {"editable", "virtual"})
