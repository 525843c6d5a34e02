"""Brings a store in step with the source files under a path, or with a file of records."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import sqlalchemy as sa

from aocstore.classes.languages import listing
from aocstore.classes.languages.codebase import language_of
from aocstore.classes.languages.projects import line_widths, settings_at
from aocstore.classes.languages.reading import Reader, Skipped, checked_roots, doubts_in, with_width
from aocstore.classes.languages.records import read_classes
from aocstore.classes.model.facts import SourceFile
from aocstore.classes.model.language import Scope, ancestors, parent
from aocstore.classes.storage import folders, scans
from aocstore.classes.storage.scans import Sources
from aocstore.errors import InputError
from aocstore.formats.io.decoding import FilePath
from aocstore.store import Change, Store
from aocstore.support.gc_pause import no_collections
from aocstore.support.validation import listed, quoted


@dataclass
class Scan:
    """What `scan` or `load` did."""

    change: Change = field(default_factory=lambda: Change(0))
    """The change to the store's objects and order."""
    files: int = 0
    """How many files were found."""
    parsed: int = 0
    """How many of them were new or had changed."""
    dropped: int = 0
    """How many stored files are now gone or excluded."""
    replaced: list[str] = field(default_factory=list)
    """The other folders whose stored files gave way to those of the same names."""
    classes: int = 0
    """How many classes the whole store now has."""
    skipped: list[Skipped] = field(default_factory=list)
    """The `path` of each file or folder that could not be read, and the `reason`."""
    doubts: list[str] = field(default_factory=list)
    """Where import roots are ambiguous, and what to pass. No finding there is safe."""


def scan(
    store: Store, path: FilePath, exclude: Iterable[str] = (), roots: Iterable[FilePath] = ()
) -> Scan:
    """Store the classes of a package, a folder of packages or a file, in one transaction.

    It parses only the files that changed, and never runs any. Other packages in the store stay.
    `exclude` has globs of the files and folders to leave unread. `roots` are the folders on
    Python's path; by default they follow from the code's imports and from pyproject.toml.
    """
    real = listing.checked_path(path)
    given = checked_roots(roots) or checked_roots(settings_at(real).roots)
    exclude = listed(exclude, "glob")
    files, start = listing.listing(real, exclude), real.as_posix().rstrip("/")
    report = Scan(files=sum(reason is None for reason in files.values()))

    def revised(old: Sources) -> Sources:
        outside = {
            name: source
            for name, source in old.items()
            if "foreign" in source.module or not f"{source.location}/".startswith(f"{start}/")
        }
        tops = {
            f"{source.folder.rstrip('/')}/{name.partition('/')[0]}"
            for name, source in outside.items()
            if not source.module.keys() & {"foreign", "doubt", "guess"}
        }
        reader = Reader(old)
        found = reader.read(files, Scope([start], given, frozenset(tops)))
        width = line_widths()
        found = {name: with_width(s, width(parent(s.location))) for name, s in found.items()}
        kept = _not_replaced(outside, found, start)
        replaced = [source for name, source in outside.items() if name not in kept]
        _refuse_other_project(replaced, found, store)
        new, report.replaced = kept | found, sorted({source.folder for source in replaced})
        if not report.files and len(outside) == len(old):
            refusals = filter(None, (language_of(file).refusal() for file in files))
            raise InputError(
                next(refusals, f"{os.fspath(path)} has no Python or Java files to scan")
            )
        report.parsed, report.dropped = reader.parsed, len(old.keys() - new.keys())
        facts = {name: source.module for name, source in sorted(found.items())}
        report.skipped = [Skipped(n, each["error"]) for n, each in facts.items() if "error" in each]
        report.doubts = doubts_in(found.values())
        return new

    scans.check_store(store)
    with store.transaction():
        _revise(store, report, revised)
        store.write_tables(
            scans.APPLICATION, lambda db: folders.remember(db, start, exclude, files)
        )
    return report


def save(store: Store, sources: Sources) -> Scan:
    """Make these the store's files, in one transaction."""
    return _revise(store, Scan(files=len(sources)), lambda old: sources)


def load(
    store: Store, path: FilePath, source: str | None = None, encoding: str | None = None
) -> Scan:
    """Store the classes of another language from a JSON Lines file, in one transaction.

    They replace the classes last loaded under the name `source`, by default the file's name.
    Without `source`, a file that has none of those classes is refused as another project's.
    """
    records = read_classes(path, source, encoding)

    def revised(old: Sources) -> Sources:
        if source is None and records.path in old:
            held = {facts["name"] for facts in old[records.path].module["classes"]}
            if held.isdisjoint(facts["name"] for facts in records.module["classes"]):
                name = quoted(records.path[1:-1])
                raise InputError(
                    f"the source {name} has only other classes, such as {quoted(min(held))}; give "
                    f"this file its own --source NAME, or replace them with --source {name}"
                )
        return old | {records.path: records}

    return _revise(store, Scan(files=1, parsed=1), revised)


@no_collections()
def _revise(store: Store, report: Scan, revised: Callable[[Sources], Sources]) -> Scan:
    """Replace the stored files by what `revised` makes of them, and complete `report`."""

    def edit(db: sa.Connection) -> None:
        old = scans.read_sources(db)
        report.classes = scans.replace(store, db, old, revised(old))

    scans.check_store(store)
    report.change = store.write_tables(scans.APPLICATION, edit)
    return report


def _part(source: SourceFile, start: str) -> str:
    """Name the largest package around a file that lies wholly in a scan, or else the file.

    A namespace package is never whole, since other folders may add to it.
    """
    is_package = language_of(source.path).is_package
    above = ancestors(source.path)[::-1]
    top = next((each for each in above if is_package(f"{source.folder}/{each}")), source.path)
    return max(top, start[len(source.location) - len(source.path) :], key=len)


def _refuse_other_project(replaced: list[SourceFile], found: Sources, store: Store) -> None:
    """Refuse to replace files that still exist, unless by a checkout with much the same classes."""

    def names(sources: Iterable[SourceFile]) -> set[tuple[str, str]]:
        return {(s.path.partition("/")[0], c["name"]) for s in sources for c in s.module["classes"]}

    present = [source for source in replaced if os.path.lexists(source.location)]
    old = names(present)
    tops = {top for top, _ in old}
    new = {each for each in names(found.values()) if each[0] in tops}
    if old and 2 * len(old & new) < max(min(len(old), len(new)), 1):
        top = min(old - new)[0]
        folder = next(each.folder for each in present if each.path.partition("/")[0] == top)
        raise InputError(
            f"{store.path.name} has another {top}, with other classes, from {folder}; "
            f"scan into another store, or --exclude {top}"
        )


def _not_replaced(outside: Sources, found: Sources, start: str) -> Sources:
    """Drop the stored files of the packages that this scan has found in another folder."""
    parts = {_part(source, start) for source in found.values()} if outside else set()
    replaced = {name for name in outside if not parts.isdisjoint([name, *ancestors(name)])}
    # When a whole project has moved, files that are still stored under its old folder are gone.
    is_project = any(f"{source.folder}/".startswith(f"{start}/") for source in found.values())
    former = {outside[name].folder for name in replaced} if is_project else set()
    moved = {folder for folder in former if not os.path.lexists(folder)}
    return {
        name: source
        for name, source in outside.items()
        if "foreign" in source.module or not (name in replaced or source.folder in moved)
    }
