"""Makes a component of each distribution that pip would list."""

import csv
import logging
import re
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from email.parser import HeaderParser
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier
from packaging.utils import canonicalize_name

from aocstore.directory.component import Component
from aocstore.directory.projects import Listing
from aocstore.directory.sources.packages import with_extras
from aocstore.directory.sources.python.layout import Layout, entries, layout_of
from aocstore.directory.sources.python.modules import import_packages
from aocstore.errors import InputError
from aocstore.formats.io.decoding import FilePath
from aocstore.support.open_stores import refuse_open_store
from aocstore.support.validation import quoted

_LEGACY = re.compile(r"\s*([\w.-]+\s*(?:\[[^\]]*\])?)([^;]*)(;.*)?", re.DOTALL)
_NOT_LISTED = ("argparse", "python", "wsgiref")  # Some Pythons have metadata for these parts.

_log = logging.getLogger(__name__)


class _Installed(NamedTuple):
    name: str
    version: str | None
    services: list[str]
    tags: list[str]
    requirements: list[Requirement]


def components(environment: FilePath | None) -> list[Component]:
    """Take import packages and entry-point groups as services, and classifiers as tags."""
    running = Layout(list(map(Path, sys.path)), {})
    folders, markers = running if environment is None else layout_of(Path(environment))
    found: dict[str, _Installed] = {}
    for folder in folders:
        found = _distributions(folder) | found  # The first on the path is the one in use.
    if not found:
        raise InputError(f"{environment} has no installed Python distributions")

    def needs(name: str, extra: str = "") -> Iterator[tuple[tuple[str, str], list[str]]]:
        for one in found[name].requirements if name in found else ():
            # What a distribution needs in any case is not a requirement of its dependants.
            if _holds(one, markers, extra) and not (extra and _holds(one, markers, "")):
                yield (canonicalize_name(one.name), str(one.specifier)), sorted(one.extras)

    def component(one: _Installed) -> Component:
        needed = with_extras(needs(one.name), lambda target, extra: needs(target[0], extra))
        requires = [f"{name} ({versions})" if versions else name for name, versions in needed]
        return Component.of(
            one.name, one.services, requires, one.tags, one.version, ecosystem="pypi"
        )

    site = Path(sysconfig.get_path("purelib")) if environment is None else folders[0]
    return Listing([component(found[name]) for name in sorted(found)], [site])


def _holds(requirement: Requirement, markers: dict[str, str], extra: str) -> bool:
    try:
        return not requirement.marker or requirement.marker.evaluate(markers | {"extra": extra})
    except ValueError, KeyError:
        _log.warning("The marker of %s cannot be evaluated", quoted(str(requirement)))
        return False


def _distributions(folder: Path) -> dict[str, _Installed]:
    """Read one folder of the path, and pass over what pip passes over."""
    found: dict[str, _Installed] = {}
    for place, distribution in _listed(folder):
        try:
            one = _read(distribution, place)
        except (ValueError, OSError) as error:
            _log.warning("%s is left out: %s", place, error)
            continue
        first = found.setdefault(one.name, one)
        if first.version != one.version:
            message = "%s has %s twice, as %s and %s; like pip, the import takes %s"
            _log.warning(message, folder, one.name, first.version, one.version, first.version)
    return {name: one for name, one in found.items() if name not in _NOT_LISTED}


def _listed(folder: Path) -> Iterator[tuple[Path, metadata.Distribution]]:
    """Yield each distribution with its place, in the file system's order, which pip follows."""
    refuse_open_store(folder)
    if not folder.is_dir():  # It may be a zip file.
        yield from ((folder, one) for one in metadata.distributions(path=[str(folder)]))
    for entry in entries(folder):
        if entry.name.lower().endswith(("dist-info", "egg-info")):
            for path in entry, *entries(entry):
                refuse_open_store(path)
            yield entry, metadata.Distribution.at(entry)


def _read(distribution: metadata.Distribution, place: Path) -> _Installed:
    if place.name.startswith("~"):
        raise InputError("an interrupted pip left it behind")
    text = next(filter(None, map(distribution.read_text, ("METADATA", "PKG-INFO", ""))), None)
    if not text:
        raise InputError("it has no metadata")
    # `distribution.metadata` would also parse the description, which is most of the text.
    fields = HeaderParser().parsestr(text.partition("\n\n")[0])
    if "Name" not in fields:
        raise InputError("its metadata has no name")
    services = []
    try:
        services += [f"import:{name}" for name in import_packages(distribution)]
        services += [f"entry-point:{group}" for group in distribution.entry_points.groups]
    except ValueError, TypeError, csv.Error:
        _log.warning("%s has a malformed RECORD or entry_points.txt, so it lacks services", place)
    texts = fields.get_all("Requires-Dist") or []
    if not texts and distribution.read_text("requires.txt"):  # An egg lists them there.
        texts = distribution.requires or []
    return _Installed(
        canonicalize_name(fields["Name"].strip()),
        (fields.get_all("Version") or [""])[0].strip() or None,
        services,
        [tag for tag in fields.get_all("Classifier") or () if tag],
        [one for line in texts if (one := _requirement(line, place))],
    )


def _requirement(text: str, place: Path) -> Requirement | None:
    """Parse a requirement. Of one from before PEP 440, keep the bounds that still make sense."""
    with suppress(InvalidRequirement):
        return Requirement(text)
    found = None
    if parts := _LEGACY.fullmatch(text):
        with suppress(InvalidRequirement):
            found = Requirement(parts[1] + (parts[3] or ""))
            for bound in parts[2].strip("() ").split(","):
                with suppress(InvalidSpecifier):
                    found.specifier &= (
                        bound if "==" in bound or "!=" in bound else bound.replace(".*", "")
                    )
    reading = f"read as {quoted(str(found))}" if found else "left out"
    _log.warning("%s: the requirement %s is malformed, and is %s", place, quoted(text), reading)
    return found
