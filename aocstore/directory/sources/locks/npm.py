"""npm's package-lock.json and npm-shrinkwrap.json, in versions 1 to 3."""

import re
from collections.abc import Iterator, Mapping

from aocstore.directory.sources.packages import Package, version_of
from aocstore.formats.tools.json_values import JsonValue

_MODULES = "node_modules"
_DEEPEST = 300  # Each dependency is sought in all the folders above its dependant.
_UNNAMED, _OUTSIDE = ".", ".."


def packages(lock: JsonValue) -> list[Package]:
    """Read a package for each folder, and resolve its dependencies as Node does."""
    version = lock.field("lockfileVersion")
    if version.value not in (1, 2, 3):
        raise version.unexpected("the lockfile version 1, 2 or 3")
    if version.value == 1:
        return _version_1(lock)
    entries = dict(lock.field("packages").fields())
    links = {folder: entry for folder, entry in entries.items() if entry.record().get("link")}
    found = {
        folder: Package(entry, "npm", _name(lock, folder, entry), version_of(entry))
        for folder, entry in entries.items()
        if folder not in links
    }
    # A link whose folder is gone supplies nothing.
    targets = {folder: entry.optional("resolved", folder).name() for folder, entry in links.items()}
    installed = found | {folder: found[to] for folder, to in targets.items() if to in found}
    for folder, package in found.items():
        _check_depth(folder, package.entry)
        steps = folder.split("/")
        for name in _hard_dependencies(package.entry, _MODULES not in steps):
            if target := _look_up(installed, folder, name):
                package.require(target)
            elif steps[0] != _OUTSIDE:  # npm installs nothing for a link out of the project.
                package.require_absent(name)
    if root := found.get(""):
        root.is_project = True
        for folder in _workspaces(root.entry, found.keys() & targets.values()):
            root.require(found[folder])
    return list(found.values())


def _workspaces(root: JsonValue, linked: set[str]) -> list[str]:
    patterns = root.optional("workspaces", [])
    if isinstance(patterns.value, dict):
        patterns = patterns.optional("packages", [])
    if not patterns.value:
        return []
    from wcmatch import glob  # Most projects need not wait for it.

    plain = [re.sub(r"^(!?)\./|/+$", r"\1", one.replace("\\", "/")) for one in patterns.names()]
    flags = glob.BRACE | glob.EXTGLOB | glob.GLOBSTAR | glob.NEGATE | glob.FORCEUNIX
    try:
        return glob.globfilter(sorted(linked), plain, flags=flags)
    except Exception:  # The library's error for too many patterns is not public.
        raise patterns.unexpected("at most 1,000 patterns of folders") from None


def _name(lock: JsonValue, folder: str, entry: JsonValue) -> str:
    """Return the name, which npm leaves out where the folder gives it."""
    *_, parent, last = "", *folder.split("/")
    implied = f"{parent}/{last}" if parent.startswith("@") else last
    return entry.optional("name", implied or lock.optional("name", _UNNAMED).name()).name()


def _hard_dependencies(entry: JsonValue, is_project: bool) -> Iterator[str]:
    """Yield the names. Of one in several lists, npm takes dev, then optional, plain and peer."""
    optional = entry.optional("optionalDependencies", {}).record()
    meta = entry.optional("peerDependenciesMeta", {})
    yield from entry.optional("dependencies", {}).record().keys() - optional.keys()
    for name in entry.optional("peerDependencies", {}).record().keys() - optional.keys():
        if not meta.optional(name, {}).record().get("optional"):
            yield name
    if is_project:
        yield from entry.optional("devDependencies", {}).record()


def _check_depth(folder: str, entry: JsonValue) -> None:
    if folder.count("/") > _DEEPEST:
        raise entry.error(f"the package's folder is more than {_DEEPEST} levels deep")


def _look_up(installed: Mapping[str, Package], folder: str, name: str) -> Package | None:
    while not (found := installed.get(f"{folder}/{_MODULES}/{name}".removeprefix("/"))) and folder:
        folder, _, left = folder.rpartition("/")
        if left == _OUTSIDE:  # The project's own folder is not above this one.
            break
    return found


def _version_1(lock: JsonValue) -> list[Package]:
    """Read the nested form, which lists neither peers nor what the project itself requires.

    The project is taken to require each package at the top that nothing else does.
    """
    root = Package(lock, "npm", lock.optional("name", _UNNAMED).name(), version_of(lock))
    root.is_project = True
    installed: dict[str, Package] = {}
    waiting = [("", lock)]
    for parent, holder in waiting:
        for name, entry in holder.optional("dependencies", {}).fields():
            folder, version = f"{parent}/{_MODULES}/{name}".removeprefix("/"), version_of(entry)
            if version and version.startswith("npm:"):  # An alias, such as npm:debug@3.2.7.
                name, _, version = version.removeprefix("npm:").rpartition("@")
            _check_depth(folder, entry)
            installed[folder] = Package(entry, "npm", name, version)
            waiting.append((folder, entry))
    unused = {
        installed[f"{_MODULES}/{name}"] for name in lock.optional("dependencies", {}).record()
    }
    for folder, package in installed.items():
        for name in package.entry.optional("requires", {}).record():
            if not (target := _look_up(installed, folder, name)):
                package.require_absent(name)
                continue
            unused.discard(target)
            if _is_optional(package) or not _is_optional(target):
                package.require(target)
    for package in unused:
        if not _is_optional(package):
            root.require(package)
    return [root, *installed.values()]


def _is_optional(package: Package) -> bool:
    return bool(package.entry.record().get("optional"))
