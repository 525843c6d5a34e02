"""Keeps an import that names no source from mixing its project up with an earlier one."""

import json
import logging
import os
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import sqlalchemy as sa

from aocstore.directory import schema, storage
from aocstore.directory.component import Component, alternatives, split
from aocstore.errors import InputError
from aocstore.support.validation import quoted

PROJECT_DATA = {"project": True}
"""The data of the component that a lock file or an SBOM is about."""

_OFTEN_PARTIAL = ("debian", "jsonl")
_AROUND_ADDRESS = re.compile(r"^(\w+://)?([^/]*@)?|/?(\.git)?/?$")

_log = logging.getLogger(__name__)


class Listing(list[Component]):
    """What a reader gives: components that know the files or the environment they came from."""

    def __init__(self, components: Iterable[Component] = (), places: Iterable[Path] = ()) -> None:
        super().__init__(components)
        self.places = sorted(
            {str(one.resolve()) for one in places if one.is_file() or one.is_dir()}
        )


def places_of(components: object) -> list[str]:
    """Return where components were read from, or nothing if that is not known."""
    return components.places if isinstance(components, Listing) else []


def remember(db: sa.Connection, source: str, places: list[str]) -> None:
    """Record where the latest import of a source came from."""
    replace = schema.origin.insert().prefix_with("OR REPLACE")
    db.execute(replace, {"source": source, "places": json.dumps(places)})


def check_default(
    source: str,
    given: Sequence[Component],
    places: list[str],
    drop_missing: bool,
    db: sa.Connection,
) -> None:
    """Refuse to replace what another project put into a source, and warn of what is left over."""
    if source in _OFTEN_PARTIAL or not given or not (names := storage.names_from(db, source)):
        return
    stored = [one.component for one in storage.by_name(db, names) if one.source == source]
    recorded = db.scalar(sa.select(schema.origin.c.places).filter_by(source=source))
    earlier, held, brought = json.loads(recorded or "[]"), _projects(stored), _projects(given)
    is_whole = bool(places or drop_missing or held)
    others = [old for old in earlier if not any(_is_same_place(old, new) for new in places)]
    if held and held.keys().isdisjoint(brought):
        is_same = False
    elif earlier and not others:
        is_same = True
    elif places and any(map(os.path.exists, others)):
        is_same = _is_copy(stored, given) or _is_next_release(stored, given)
    else:
        is_same = held.keys() <= brought.keys() and _is_alike(stored, given, is_whole)
    if not is_same:
        what = f"project, {quoted(min(held.keys() - brought or held))}" if held else "list"
        where = f", from {others[0]}" if places and others else ""
        raise InputError(
            f"the source {source} has another {what}{where}; give this one its own "
            f"--source NAME, or replace that one with --source {source} --drop-missing"
        )
    if is_whole and not drop_missing and (lacking := names - {one.name for one in given}):
        _log.warning(
            "The source %s keeps components that this import lacks, such as %s (%s in all); "
            "--drop-missing drops them",
            *(source, quoted(min(lacking)), f"{len(lacking):,}"),
        )


def _projects(components: Iterable[Component]) -> dict[str, Component]:
    return {one.name: one for one in components if one.data == PROJECT_DATA}


def _chosen(components: Collection[Component]) -> set[str]:
    """Return the names that the projects require, or else all. Unrelated ones share the rest."""
    needs = [need for project in _projects(components).values() for need in project.requires]
    direct = {split(option)[0] for need in needs for option in alternatives(need)}
    return direct or {one.name for one in components}


def _is_copy(stored: Sequence[Component], given: Sequence[Component]) -> bool:
    """Tell whether the import changes nothing. Only a project shows which others are left over."""
    known, held = {one.identity(): one for one in stored}, _projects(stored)
    is_complete = held.keys() <= _projects(given).keys() if held else len(given) == len(stored)
    return is_complete and all(known.get(one.identity()) == one for one in given)


def _is_next_release(stored: Sequence[Component], given: Sequence[Component]) -> bool:
    held, brought = _projects(stored), _projects(given)
    is_new = [name in brought and brought[name].version != held[name].version for name in held]
    return bool(held) and all(is_new) and _chosen(stored) <= _chosen(given)


def _is_alike(stored: Sequence[Component], given: Sequence[Component], is_whole: bool) -> bool:
    old, new = _chosen(stored), _chosen(given)
    shared = len(old & new)
    return 2 * shared > len(old) or (not is_whole and (not shared or 2 * shared > len(new)))


def _is_same_place(old: str, new: str) -> bool:
    """Tell whether two paths are equal, or are the same one in two clones of a repository."""
    first, second = Path(old), Path(new)
    return old == new or (first.name == second.name and bool(_in_git(first) & _in_git(second)))


def _in_git(place: Path) -> set[tuple[str, str]]:
    """Return the addresses of the repository and its origin, each with the folder inside it."""
    import subprocess  # Edits need not load it.

    def ask(*words: str) -> str:
        answer = subprocess.run(["git", *words], cwd=place.parent, input=b"", capture_output=True)
        return os.fsdecode(answer.stdout).strip() if not answer.returncode else ""

    try:
        folder = ask("rev-parse", "--show-prefix")
        own = ask("rev-parse", "--path-format=absolute", "--git-common-dir")
        addresses = filter(None, [own, own and ask("remote", "get-url", "origin")])
    except OSError:
        return set()  # There is no git, or the folder is gone.
    return {(_AROUND_ADDRESS.sub("", one).replace(":", "/"), folder) for one in addresses}
