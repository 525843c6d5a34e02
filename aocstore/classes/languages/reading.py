"""Turns listed files, or edited text, into named sources with their facts."""

import logging
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, cast

from aocstore.classes.languages import generated, listing, workers
from aocstore.classes.languages.codebase import language_of
from aocstore.classes.model.facts import Module, SourceFile, digest, empty_module
from aocstore.classes.model.language import Language, Place, Scope, ancestors
from aocstore.errors import InputError
from aocstore.formats.io.decoding import FilePath
from aocstore.support import progress
from aocstore.support.validation import check_path, listed

# This is part of each file's digest, so a new format of facts or a new Python parses it again.
_VERSION = f"16 {sys.version_info.major}.{sys.version_info.minor} ".encode()

logger = logging.getLogger(__name__)


class Skipped(NamedTuple):
    """A file or folder that a scan could not read, and the reason."""

    path: str
    reason: str


def doubts_in(sources: Iterable[SourceFile]) -> list[str]:
    """List the doubts about import roots, one for each piece of advice after the semicolon."""
    doubts = sorted({each.module["doubt"] for each in sources if "doubt" in each.module})
    return list({doubt.partition("; ")[2]: doubt for doubt in doubts}.values())


def content_digest(content: bytes) -> str:
    """Return what `SourceFile.digest` holds for a file with this content."""
    return digest(_VERSION + content)


def checked_roots(roots: Iterable[FilePath]) -> frozenset[str]:
    """Return the real paths of import roots, each of which must be a folder."""
    found = set()
    for root in listed(cast("Iterable[str]", roots), "root"):
        if not Path(check_path(root)).is_dir():
            raise InputError(f"the root {os.fspath(root)} is not a folder")
        found.add(Path(os.path.realpath(root)).as_posix().rstrip("/"))
    return frozenset(found)


def edited(
    sources: Mapping[str, SourceFile], contents: Mapping[Path, bytes]
) -> dict[str, SourceFile]:
    """Return the sources as they are once these absolute paths have these contents.

    It reads nothing from the disk. A new file gets the root of the files nearest to it.
    """
    result = dict(sources)
    known = {each.location: each for each in sources.values() if "foreign" not in each.module}
    for file, content in contents.items():
        location = file.as_posix()
        near = known.get(location) or _nearest(known, location)
        root = near.folder.rstrip("/")
        place = Place(root, near.module.get("doubt", ""), near.module.get("guess", ""))
        path = location[len(root) + 1 :]
        source = SourceFile(path, near.folder, content_digest(content), _facts(path, content))
        result[path] = with_width(_placed(source, place), near.module.get("width"))
    return result


def with_width(source: SourceFile, width: int | None) -> SourceFile:
    """Record the limit for lines, so that a rewrite needs no files but the scanned ones."""
    facts = source.module.copy()
    facts.pop("width", None)
    if width:
        facts["width"] = width
    return source._replace(module=facts)


def _nearest(known: Mapping[str, SourceFile], location: str) -> SourceFile:
    for folder in ancestors(location):
        for other in sorted(known, key=lambda other: other.count("/")):
            root = known[other].folder.rstrip("/")
            if other.startswith(f"{folder}/") and location.startswith(f"{root}/"):
                return known[other]
    raise InputError(f"{location} lies outside the scanned code")


class Reader:
    """Reads files, and parses those whose name or content differs from an earlier scan's."""

    def __init__(self, old: Mapping[str, SourceFile]) -> None:
        self._old = old
        self._parsed: set[str] = set()
        self._unparsed: dict[str, workers.Job] = {}

    @property
    def parsed(self) -> int:
        """How many files had to be parsed."""
        return len(self._parsed)

    def read(self, files: listing.Listing, scope: Scope) -> dict[str, SourceFile]:
        """Return the listed files by their names, with the skipped ones."""
        by_language: dict[Language, listing.Listing] = defaultdict(dict)
        for file, reason in files.items():
            by_language[language_of(file)][file] = reason
        sources = (self._read(language, each, scope) for language, each in by_language.items())
        ignored = generated.ignored_by_git(scope.paths)
        return {source.path: _marked(source, ignored) for each in sources for source in each}

    def _read(self, language: Language, files: listing.Listing, scope: Scope) -> list[SourceFile]:
        # Facts depend on a module's name, and names on the imports among the facts. So each file
        # is read under its last or its likeliest name, and again if that turns out to be wrong.
        known = {each.location: each for each in self._old.values()}
        roots = {file: known[file].folder.rstrip("/") for file in files if file in known}
        if len(roots) < len(files):
            facts = {f: known[f].module if f in known else empty_module("") for f in files}
            roots = {f: place.root for f, place in language.locate(facts, scope).items()} | roots
        sources = {}
        for number, (file, reason) in enumerate(files.items()):
            if not number % 50:
                progress.report(logger, "Reading files", number, len(files))
            sources[file] = self._source(file, roots[file], reason, scope)
        self._parse(sources)
        places = language.locate({file: each.module for file, each in sources.items()}, scope)
        for file, place in places.items():
            if place.root != roots[file]:
                sources[file] = self._source(file, place.root, files[file], scope)
        self._parse(sources)
        return [_placed(sources[file], place) for file, place in places.items()]

    def _parse(self, sources: dict[str, SourceFile]) -> None:
        """Give their facts to the sources that `_source` left without."""
        found = workers.parsed(_facts, list(self._unparsed.values()))
        for file, facts in zip(self._unparsed, found, strict=True):
            sources[file] = sources[file]._replace(module=facts)
        self._parsed.update(self._unparsed)
        self._unparsed.clear()

    def _source(self, file: str, root: str, reason: str | None, scope: Scope) -> SourceFile:
        path, folder = file[len(root) + 1 :], root if "/" in root else f"{root}/"
        skipped = empty_module("")
        try:
            content = listing.read(Path(file))
        except OSError as error:
            if reason == listing.LINK and _leads_inside(file, scope):
                skipped["words"] = []
            skipped["error"] = reason or error.strerror or str(error)
            return SourceFile(path, folder, skipped["error"], skipped)
        if reason:
            skipped["error"], skipped["words"] = reason, _words(content)
            return SourceFile(path, folder, reason, skipped)
        found, old = content_digest(content), self._old.get(path)
        if old and old.digest == found:
            return old._replace(folder=folder)
        self._unparsed[file] = path, content
        return SourceFile(path, folder, found, skipped)


def _leads_inside(link: str, scope: Scope) -> bool:
    return any(map(Path(os.path.realpath(link)).is_relative_to, scope.paths))


def _facts(path: str, content: bytes) -> Module:
    facts = language_of(path).parse(path, content)
    if "error" in facts:
        facts["words"] = _words(content)
    elif generated.says_generated(content):
        facts["generated"] = True
    return facts


def _marked(source: SourceFile, ignored: set[str]) -> SourceFile:
    facts = source.module.copy()
    facts.pop("ignored", None)
    if ignored and not ignored.isdisjoint([source.location, *ancestors(source.location)]):
        facts["ignored"] = True
    return source._replace(module=facts)


def _words(content: bytes) -> list[str]:
    """List the runs of ASCII letters, digits and underscores, whatever the encoding is."""
    return sorted({word.decode() for word in re.findall(rb"\w+", content.replace(b"\0", b""))})


def _placed(source: SourceFile, place: Place) -> SourceFile:
    facts = source.module.copy()
    facts.pop("doubt", None)
    facts.pop("guess", None)
    if place.doubt:
        facts["doubt"] = place.doubt
    if place.guess:
        facts["guess"] = place.guess
    return source._replace(module=facts)
