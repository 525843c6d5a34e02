"""Cargo.lock, in versions 1 to 4."""

from collections import defaultdict

from aocstore.directory.sources.packages import Package, mark_projects
from aocstore.formats.tools.json_values import JsonValue
from aocstore.support.validation import quoted


def packages(lock: JsonValue) -> list[Package]:
    """Read the crates. A dependency is `name`, `name version` or `name version (source)`."""
    version = lock.optional("version", 1)
    if version.value not in (1, 2, 3, 4):
        raise version.unexpected("the lock version 1, 2, 3 or 4")
    entries = [lock.child("root")] if "root" in lock.record() else []
    entries += lock.optional("package", []).entries()
    found = [
        Package(entry, "cargo", entry.field("name").name(), entry.field("version").name())
        for entry in entries
    ]
    # One version from two sources is one component, so the source plays no part.
    known: dict[tuple[str | None, ...], dict[str | None, Package]] = defaultdict(dict)
    for package in found:
        for words in (package.name,), (package.name, package.version):
            known[words][package.version] = package
    for package in found:
        for dependency in package.entry.optional("dependencies", []).entries():
            matches = known[tuple(dependency.name().split()[:2])]
            if len(matches) != 1:
                count = "several packages" if matches else "no package"
                raise dependency.error(f"{quoted(dependency.name())} names {count} of the file")
            package.require(*matches.values())
    mark_projects([package for package in found if "source" not in package.entry.record()])
    return found
