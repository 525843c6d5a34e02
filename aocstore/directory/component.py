"""One component, checked where it enters."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

from aocstore import limits
from aocstore.errors import InputError
from aocstore.names import check_name, check_names, listed, quoted

Requirement = str | list[str]
"""A name, or a list of names of which any one is enough."""

SERVICE, TAG = "provides:", "tag:"
"""What goes before a service and a tag among the store's attributes, so that they never clash."""

_KEYS = ("name", "provides", "requires", "tags")


class Component(NamedTuple):
    name: str
    provides: list[str]
    requires: list[Requirement]
    tags: list[str]

    @classmethod
    def of(
        cls,
        name: str,
        provides: Iterable[str] = (),
        requires: Iterable[str | Iterable[str]] = (),
        tags: Iterable[str] = (),
    ) -> Self:
        """Check the names, sort the services and tags, and drop what is repeated."""
        check_name(name, "component")
        needs = _requirements(requires)
        return cls(name, terms(provides, "service"), needs, terms(tags, "tag"))

    @classmethod
    def from_record(cls, record: object) -> Self:
        """Check a JSON object with `name` and any of `provides`, `requires` and `tags`."""
        if isinstance(record, cls):
            return record
        if not isinstance(record, Mapping):
            raise InputError(f'expected a JSON object with a "name", not {quoted(record)}')
        for key in record:
            if key not in _KEYS:
                raise InputError(f"unknown key {quoted(key)}; the keys are {', '.join(_KEYS)}")
        if "name" not in record:
            raise InputError('the key "name" is missing')
        return cls.of(**record)

    def data(self) -> dict[str, Any]:
        return {"provides": self.provides, "requires": self.requires, "tags": self.tags}


def alternatives(requirement: Requirement) -> list[str]:
    return [requirement] if isinstance(requirement, str) else requirement


def terms(names: Iterable[str], kind: str) -> list[str]:
    given = listed(names, kind)
    if given:
        check_names(given, kind)
        if len(longest := max(given, key=len)) > limits.NAME_LENGTH - len(SERVICE):
            raise InputError(
                f"the {kind} name {quoted(longest)} is longer than the limit of "
                f"{limits.NAME_LENGTH - len(SERVICE):,} characters"
            )
    return sorted(set(given))


def _requirements(requires: Iterable[Any]) -> list[Requirement]:
    given: list[Any] = listed(requires, "required")
    if all([type(requirement) is str for requirement in given]):  # noqa: C419
        check_names(given, "required")
        return list(dict.fromkeys(given))
    distinct: dict[frozenset[str], Requirement] = {}
    for requirement in given:
        names = listed([requirement] if isinstance(requirement, str) else requirement, "required")
        if not names:
            raise InputError("a requirement needs at least one name, not an empty list")
        check_names(names, "required")
        names = list(dict.fromkeys(names))
        distinct.setdefault(frozenset(names), names if len(names) > 1 else names[0])
    return list(distinct.values())
