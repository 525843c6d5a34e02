"""Debian's `Packages` files and dpkg's `status` file."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import chain

from debian.deb822 import PkgRelation

from aocstore.directory.component import Component, Requirement, alternatives
from aocstore.directory.versions import DEBIAN, debian_version
from aocstore.errors import InputError
from aocstore.formats.io.decoding import Text, located
from aocstore.support.validation import quoted

_FIELD = re.compile(r"[!-9;-~]+")
_NAME = re.compile(r"[a-zA-Z0-9][a-zA-Z0-9.+_-]*")
_PLAIN = re.compile(r" ([a-z0-9][a-z0-9.+-]*(?: \([<=>]+ [a-zA-Z0-9:+~.-]+\))?)")
_TAG = re.compile(r"([^\s,{}]+)(?:\{([^{}]*)\})?")  # role::program, or works-with::{audio,video}
_LONGEST_STEM = 100  # It is repeated for each word in the braces.
_ABSENT = ("not-installed", "config-files")

# The library only warns of a relation that it cannot read, which `_requirement` then refuses.
logging.getLogger("debian.deb822").addHandler(logging.NullHandler())


def components(text: Text) -> list[Component]:
    """Read the packages that are not removed, in all their versions and architectures.

    A package for all architectures gets the native one: dpkg's own, or else the commonest.
    """
    packages = []
    for line, fields in _paragraphs(text):
        if not fields.get("status", "").endswith(_ABSENT):
            try:
                packages.append(_component(fields))
            except ValueError as error:
                raise located(text.source, line, error) from None
    known = [one for one in packages if one.architecture not in (None, "all")]
    counts = Counter(one.architecture for one in [p for p in known if p.name == "dpkg"] or known)
    native = max(counts, key=counts.__getitem__, default=None)
    copies: dict[object, list[Component]] = {}
    for one in packages:
        package = one._replace(architecture=native) if one.architecture == "all" else one
        copies.setdefault(package.identity(), []).append(package)
    return list(map(_merged, copies.values()))


def _paragraphs(text: Text) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the first line number and the fields of each paragraph, with names in lower case.

    The library's own parser is slow, and passes over malformed lines.
    """
    fields: dict[str, str] = {}
    continued: dict[str, list[str]] = {}
    first, field = 0, ""
    for number, line in enumerate(chain(text.lines, [""]), text.first):
        start, colon, value = line.partition(":")
        if colon and (name := _field_name(start)):
            field = name
            if not fields:
                first = number
            elif field in fields:
                raise located(text.source, number, f"the field {start[:120]} is given twice")
            fields[field] = value.strip()
        elif not line or line.isspace():
            if fields:
                for field, lines in continued.items():
                    fields[field] = "\n".join([fields[field], *lines]).strip()
                yield first, fields
                fields, continued = {}, {}
        elif fields and line[0] in " \t":
            continued.setdefault(field, []).append(line)
        elif line[0] != "#":
            cause = f'expected a JSON object or a field such as "Package:", not {quoted(line)}'
            raise located(text.source, number, cause)


@lru_cache
def _field_name(text: str) -> str | None:
    return text.lower() if _FIELD.fullmatch(text) and text[0] != "#" else None


def _component(fields: Mapping[str, str]) -> Component:
    if "package" not in fields:
        raise InputError("the paragraph has no field Package")
    field = fields.get
    if version := field("version"):
        debian_version(version)  # This refuses a malformed one.
    return Component.of(
        fields["package"],
        [name for one in _relations(fields, "Provides") for name in alternatives(one)],
        _relations(fields, "Pre-Depends") + _relations(fields, "Depends"),
        _tags(field("tag", "")),
        version or None,
        ecosystem=DEBIAN,
        architecture=field("architecture") or None,
        multi_arch=field("multi-arch") or None,
        essential=field("essential") == "yes",
    )


@lru_cache(maxsize=2**12)
def _tags(text: str) -> list[str]:
    tags = _TAG.findall(text)
    if any(len(start) > _LONGEST_STEM for start, ends in tags if ends):
        raise InputError(f"a tag has more than {_LONGEST_STEM} characters before its braces")
    return [start + end.strip() for start, ends in tags for end in ends.split(",")]


def _relations(fields: Mapping[str, str], field: str) -> list[Requirement]:
    if not (text := fields.get(field.lower(), "").removesuffix(",")):
        return []
    try:
        return list(map(_requirement, f" {text}".split(",")))
    except InputError as error:
        raise InputError(f"{field} has {error}") from None


@lru_cache(maxsize=2**16)  # Many packages have the same relations.
def _requirement(relation: str) -> Requirement:
    """Write each alternative in one way, as in `libc6:any (>= 2.34)`."""
    if plain := _PLAIN.fullmatch(relation):  # Nearly all are written so, and need no parser.
        return plain[1]
    names = []
    # The library's patterns take quadratic time over a run of blanks.
    for option in PkgRelation.parse_relations(" ".join(relation.split()))[0]:
        if not _NAME.fullmatch(name := option["name"]):
            raise InputError(f"the malformed relation {quoted(name)}")
        if option["archqual"] not in (None, "native"):
            name += f":{option['archqual']}"
        names.append(f"{name} ({' '.join(option['version'])})" if option["version"] else name)
    return names if len(names) > 1 else names[0]


def _merged(copies: list[Component]) -> Component:
    """Join the entries that several archives have for one version and architecture."""
    if len(copies) == 1:
        return copies[0]
    names, provides, requires, tags, *_ = zip(*copies, strict=True)
    return Component.of(names[0], chain(*provides), chain(*requires), chain(*tags), *copies[0][4:])
