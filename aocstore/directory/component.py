"""One component, and the checks on what users give as one."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, Self

from aocstore.directory import versions
from aocstore.errors import InputError
from aocstore.formats.json_records import check_record
from aocstore.support import limits
from aocstore.support.validation import (
    check_choice,
    check_name,
    check_names,
    checked,
    encode_data,
    listed,
    quoted,
)

Requirement = str | list[str]
"""A name, as `api` or `api (^1.2)`, or a list of names of which any one is enough."""

SERVICE, TAG = "provides:", "tag:"
"""The prefixes that keep services and tags apart among the store's attributes."""

_LONGEST_TERM = limits.NAME_LENGTH - len(SERVICE)
_PIN_START = re.compile(rf" \((?={versions.PIN})")
_RANGE_START = re.compile(rf" \((?=[{versions.SIGNS}])")
_UNSIGNED_START = re.compile(r" \((?=v?[0-9]|[*xX][.)])")


class Component(NamedTuple):
    """A named part of a system, with the services it provides, its requirements and its tags."""

    name: str
    provides: list[str]
    """Each is a name, or a name with a version of its own, as `api (= 2.1)`."""
    requires: list[Requirement]
    """Each is a name, as `api` or `api (^1.2)`, or a list of names of which any one is enough."""
    tags: list[str]
    version: str | None = None
    data: Any = None
    """Any JSON value, such as an address."""
    ecosystem: str | None = None
    """Whose rules its requirements follow: "debian", "pypi", or else semantic versions."""
    architecture: str | None = None
    multi_arch: str | None = None
    """Debian's field Multi-Arch, which says which other architectures it serves."""
    essential: bool = False
    """Whether others may rely on it without saying so."""

    @classmethod
    def of(
        cls,
        name: str,
        provides: Iterable[str] = (),
        requires: Iterable[str | Iterable[str]] = (),
        tags: Iterable[str] = (),
        version: str | None = None,
        data: Any = None,
        ecosystem: str | None = None,
        architecture: str | None = None,
        multi_arch: str | None = None,
        essential: bool = False,
    ) -> Self:
        """Make a component: check the names, sort the services and tags, and drop repeats."""
        check_name(name, "component")
        if version is not None and not isinstance(version, str):
            raise InputError(f'a version must be text, as "1.10", not {quoted(version)}')
        for word, kind in (
            (version, "version"),
            (ecosystem, "ecosystem"),
            (architecture, "architecture"),
        ):
            if word is not None:
                check_name(word, kind)
        if multi_arch is not None:
            check_choice(multi_arch, ("no", "same", "foreign", "allowed"), "Multi-Arch value")
        if not isinstance(essential, bool):
            raise InputError(f'"essential" must be true or false, not {quoted(essential)}')
        if data is not None:  # It is kept one level down, and the copy is as it will come back.
            data = json.loads(encode_data([data], name) or "")[0]
        needs = _requirements(requires, ecosystem)
        lists = _services(provides), needs, terms(tags, "tag")
        return cls(name, *lists, version, data, ecosystem, architecture, multi_arch, essential)

    @classmethod
    def from_record(cls, record: object) -> Self:
        """Make a component from a mapping with `name` and any of the other fields."""
        if isinstance(record, cls):
            return record
        fields = dict(record) if isinstance(record, Mapping) else record
        data = fields.pop("data", None) if isinstance(fields, dict) else None
        return cls.of(**check_record(fields, cls._fields[:1], cls._fields[1:]), data=data)

    def identity(self) -> tuple[str | None, ...]:
        """Return what tells it from the other components of its source."""
        return self.name, self.version, self.ecosystem, self.architecture

    def record(self) -> dict[str, Any]:
        """Return the fields as a mapping, without those that have their default."""
        defaults = self._field_defaults
        fields = zip(self._fields, self, strict=True)
        return {key: value for key, value in fields if value is not defaults.get(key, defaults)}


def alternatives(requirement: Requirement) -> list[str]:
    """List the names that would each meet a requirement, with their constraints."""
    return [requirement] if isinstance(requirement, str) else requirement


def attributes_of(services: list[str], tags: list[str]) -> list[str]:
    """Return the store's attributes for these services and tags."""
    return [SERVICE + service for service in services] + [TAG + tag for tag in tags]


def search_terms(provides: Iterable[str], tags: Iterable[str]) -> list[str]:
    """Check what a search asks for, and return it as the store's attributes."""
    services = terms(provides, "service")
    for name, constraint in map(split, services):
        if constraint:
            raise InputError(f"a search takes no version; ask for the service {quoted(name)}")
    return attributes_of(services, terms(tags, "tag"))


def pinned(name: str, version: str | None) -> str:
    """Write a requirement that only this very version meets."""
    return name if version is None else f"{name} ({versions.PIN}{version})"


def split(text: str) -> tuple[str, str]:
    """Split `api (^1.2)` into its name and its constraint, which may be empty."""
    if text[-1] == ")" and (start := _PIN_START.search(text, 1) or _RANGE_START.search(text, 1)):
        return text[: start.start()], text[start.end() : -1]
    return text, ""


def readings(text: str) -> list[tuple[str, str]]:
    """List each name and constraint that meets a requirement.

    A range without a sign may also be part of a name, so `Python (3.11)` has two readings.
    """
    name, constraint = split(text)
    if not constraint and text[-1] == ")" and (start := _UNSIGNED_START.search(text, 1)):
        return [(text, ""), (text[: start.start()], text[start.end() : -1])]
    return [(name, constraint)]


def terms(names: Iterable[str], kind: str) -> list[str]:
    """Check the names of services or tags, and return them sorted and without repeats."""
    if not (given := listed(names, kind)):
        return []
    check_names(given, kind)
    if len(longest := max(given, key=len)) > _LONGEST_TERM:
        raise InputError(
            f"the {kind} name {quoted(longest)} is longer than the limit of "
            f"{_LONGEST_TERM:,} characters"
        )
    return sorted(set(given))


def _services(provides: Iterable[str]) -> list[str]:
    services = terms(provides, "service")
    for service in services:
        if (constraint := split(service)[1]) and not constraint.startswith("= "):
            raise InputError(f"a service has one version, as 'api (= 2.1)', not {quoted(service)}")
    return services


def _requirements(requires: Iterable[Any], ecosystem: str | None) -> list[Requirement]:
    options: list[str] = []
    distinct: dict[str | frozenset[str], Requirement] = {}
    for given in listed(requires, "required"):
        if isinstance(given, str):
            options.append(given)
            distinct[given] = given
        elif names := [*dict.fromkeys(checked(given, "required"))]:
            options += names
            key, need = (frozenset(names), names) if len(names) > 1 else (names[0], names[0])
            distinct.setdefault(key, need)
        else:
            raise InputError("a requirement needs at least one name, not an empty list")
    check_names(options, "required")
    for option in options:
        _check_constraint(option, ecosystem)
    return list(distinct.values())


@lru_cache(maxsize=2**12)  # Many components have the same requirements.
def _check_constraint(option: str, ecosystem: str | None) -> None:
    if constraint := split(option)[1]:
        versions.rule(constraint, ecosystem)
