"""Debian's `Packages` files and dpkg's `status` file. Versions in relations are not compared."""

import logging
import re
from collections.abc import Iterator, Mapping
from itertools import groupby

from debian.deb822 import Deb822, PkgRelation
from debian.debian_support import Version

from aocstore.directory.component import Component
from aocstore.errors import InputError
from aocstore.formats.text import Text, located
from aocstore.names import quoted

_FIELDS = {"package", "version", "status", "provides", "depends", "pre-depends", "tag"}
_FIELD = re.compile(r"([!-9;-~]+):")
_NAME = re.compile(r"[a-zA-Z0-9][a-zA-Z0-9.+_-]*")
_TAG = re.compile(r"([^\s,{}]+)(?:\{([^{}]*)\})?")  # role::program, or works-with::{audio,video}
_ABSENT = ("not-installed", "config-files")

# The parser only warns of a relation that it cannot read; `_relations` refuses it.
logging.getLogger("debian.deb822").addHandler(logging.NullHandler())


def packages(text: Text) -> list[Component]:
    """Keep the highest version of each package that is not removed, merging its architectures."""
    best: dict[str, tuple[str, Component]] = {}
    for line, fields in _paragraphs(text):
        try:
            if fields.get("Status", "").endswith(_ABSENT):
                continue
            version, component = fields.get("Version", "0"), _component(fields)
            if component.name in best:
                version, component = _preferred(best[component.name], (version, component))
            best[component.name] = version, component
        except ValueError as error:
            raise located(text.source, line, error) from None
    return [component for _, component in best.values()]


def _paragraphs(text: Text) -> Iterator[tuple[int, Mapping[str, str]]]:
    """Hand the parser only the fields in use. It is slow, and passes over malformed lines."""
    numbered = enumerate(text.lines, text.first)
    for is_filled, group in groupby(numbered, lambda entry: bool(entry[1].strip())):
        lines = [entry for entry in group if is_filled and not entry[1].startswith("#")]
        kept, seen, field = [], set(), None
        for number, line in lines:
            if match := _FIELD.match(line):
                if (field := match[1].lower()) in seen:
                    raise located(text.source, number, f"the field {match[1]} is given twice")
                seen.add(field)
            elif field is None or line[0] not in " \t":
                cause = f'expected a JSON object or a field such as "Package:", not {quoted(line)}'
                raise located(text.source, number, cause)
            if field in _FIELDS:
                kept.append(line)
        if lines:
            yield lines[0][0], Deb822(kept)


def _component(fields: Mapping[str, str]) -> Component:
    if "Package" not in fields:
        raise InputError("the paragraph has no field Package")
    tags = [
        start + end.strip()
        for start, ends in _TAG.findall(fields.get("Tag", ""))
        for end in ends.split(",")
    ]
    provides = [name for names in _relations(fields, "Provides") for name in names]
    requires = _relations(fields, "Pre-Depends") + _relations(fields, "Depends")
    return Component.of(fields["Package"], provides, requires, tags)


def _relations(fields: Mapping[str, str], field: str) -> list[list[str]]:
    text = fields.get(field, "").strip().removesuffix(",")
    groups = PkgRelation.parse_relations(text) if text else []
    relations = [[option["name"] for option in group] for group in groups]
    for name in (name for names in relations for name in names):
        if not _NAME.fullmatch(name):
            raise InputError(f"{field} has the malformed relation {quoted(name)}")
    return relations


def _preferred(*both: tuple[str, Component]) -> tuple[str, Component]:
    (first_version, first), (second_version, second) = both
    if Version(first_version) != Version(second_version):
        return max(both, key=lambda entry: Version(entry[0]))
    requires = first.requires + second.requires
    merged = Component.of(
        first.name, first.provides + second.provides, requires, first.tags + second.tags
    )
    return first_version, merged
