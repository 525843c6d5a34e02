"""What the readers of lock files and SBOMs share: a graph of packages at exact versions."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import starmap
from textwrap import shorten

from aocstore.directory.component import Component, pinned
from aocstore.directory.projects import PROJECT_DATA
from aocstore.directory.versions import with_ecosystem
from aocstore.errors import InputError
from aocstore.formats.tools.json_values import JsonValue

_SECRETS = re.compile(r"(?<=://)[^/]*@|\?[^#]*")  # A URL's user, password and query.

Identity = tuple[str, str | None, str]
"""The name, version and ecosystem of a package."""


@contextmanager
def faults_at(place: JsonValue) -> Iterator[None]:
    """Give a place to the errors of a check or a library that knows none."""
    try:
        yield
    except AssertionError:
        raise place.error("a marker or a range of versions cannot be evaluated") from None
    except (ValueError, RecursionError) as error:
        if isinstance(error, InputError) and str(error).startswith(f"{place.source}:"):
            raise
        raise place.error(shorten(str(error).partition("\n")[0], 400, placeholder=" ...")) from None


@dataclass(eq=False)
class Package:
    """An entry of a file, with the requirements that have been found for it so far."""

    entry: JsonValue
    ecosystem: str
    name: str
    version: str | None
    requires: list[Identity] = field(default_factory=list)
    is_project: bool = False

    def __post_init__(self) -> None:
        if self.version and "://" in self.version:
            self.version = _SECRETS.sub("", self.version)

    @property
    def identity(self) -> Identity:
        return self.name, self.version, self.ecosystem

    def require(self, other: Package) -> None:
        """Add a requirement that only the other package, at its version, meets."""
        if other.identity != self.identity:
            self.requires.append(other.identity)

    def require_absent(self, name: str) -> None:
        """Add a requirement that the file does not meet, whatever other versions it has."""
        self.requires.append((name, "missing", self.ecosystem))


def components_of(packages: Collection[Package]) -> Iterator[Component]:
    """Make the components of one source. A pin that would be ambiguous names the ecosystem."""
    identities = {one.identity for one in packages}
    names = Counter(name for name, _, _ in identities)
    releases = Counter((name, version) for name, version, _ in identities)

    def pin(name: str, version: str | None, ecosystem: str) -> str:
        alike = releases[name, version] if version else names[name]
        return pinned(name, with_ecosystem(version, ecosystem) if alike > 1 else version)

    for one in packages:
        requires, data = (
            sorted(starmap(pin, one.requires)),
            PROJECT_DATA if one.is_project else None,
        )
        with faults_at(one.entry):
            yield Component.of(one.name, (), requires, (), one.version, data, one.ecosystem)


def mark_projects(local: Collection[Package]) -> None:
    """Mark those of the local packages that no other requires, as projects may share the rest."""
    required = {need for package in local for need in package.requires}
    tops = [one for one in local if one.identity not in required]
    for package in tops or local:
        package.is_project = True


def version_of(entry: JsonValue, key: str = "version") -> str | None:
    """Return an entry's version, if it has one."""
    return entry.optional(key, "").name() or None


def with_extras[Target: Hashable](
    direct: Iterable[tuple[Target, Iterable[str]]],
    added_by: Callable[[Target, str], Iterable[tuple[Target, Iterable[str]]]],
) -> list[Target]:
    """List what a dependant requires, given each of its targets with the extras that it requests.

    `added_by` gives the same for one extra of a target, so an extra may request further ones.
    """
    waiting = list(direct)
    seen: set[tuple[Target, str]] = set()
    for target, extras in waiting:
        for extra in extras:
            if (target, extra) not in seen:
                seen.add((target, extra))
                waiting += added_by(target, extra)
    return list(dict.fromkeys(target for target, _ in waiting))
