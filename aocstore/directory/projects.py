"""Keeps an import that names no source from mixing its project up with an earlier one."""

import logging
from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from aocstore.directory import storage
from aocstore.directory.component import Component
from aocstore.errors import InputError
from aocstore.support.validation import quoted

PROJECT_DATA = {"project": True}
"""The data of the component that a lock file or an SBOM is about."""

_OFTEN_PARTIAL = ("debian", "jsonl")

_log = logging.getLogger(__name__)


def check_default(
    source: str, given: Sequence[Component], drop_missing: bool, db: sa.Connection
) -> None:
    """Refuse a source that has only other projects, and warn of what else may be another's."""
    if source in _OFTEN_PARTIAL or not (names := storage.names_from(db, source)):
        return
    held = _projects(one.component for one in storage.by_name(db, names) if one.source == source)
    if held and held.isdisjoint(_projects(given)):
        raise InputError(
            f"the source {source} has another project, {quoted(min(held))}; give this one its own "
            f"--source NAME, or replace that one with --source {source} --drop-missing"
        )
    if lacking := (held if drop_missing else names) - {one.name for one in given}:
        _log.warning(
            "The source %s has components that this import lacks, such as %s (%s in all). %s",
            *(source, quoted(min(lacking & held or lacking)), f"{len(lacking):,}"),
            "They are dropped; give each project its own --source"
            if drop_missing
            else "Drop them with --drop-missing, or give each project its own --source",
        )


def _projects(components: Iterable[Component]) -> set[str]:
    return {one.name for one in components if one.data == PROJECT_DATA}
