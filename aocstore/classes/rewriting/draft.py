"""The scanned files in memory, as the moves so far have left them."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal

from aocstore.classes.languages import listing
from aocstore.classes.languages.codebase import Codebase
from aocstore.classes.languages.reading import content_digest, edited
from aocstore.classes.model.edits import Contents, Rewrite
from aocstore.classes.model.moves import Move
from aocstore.classes.rewriting import journal
from aocstore.classes.rewriting.patches import FileChange
from aocstore.classes.storage.scans import Sources
from aocstore.errors import InputError
from aocstore.support.gc_pause import no_collections

Staleness = Literal["changed", "gone", "unreadable"]


def present_contents(sources: Sources) -> tuple[Contents, dict[str, Staleness]]:
    """Read the scanned files that are as the scan saw them, and tell what became of the others."""
    contents: Contents = {}
    stale: dict[str, Staleness] = {}
    for path, source in sources.items():
        if source.module.keys() & {"foreign", "error"}:
            continue
        try:
            content = listing.read(Path(source.location))
        except FileNotFoundError, NotADirectoryError:
            stale[path] = "gone"
        except OSError:
            stale[path] = "unreadable"
        else:
            if content_digest(content) == source.digest:
                contents[path] = content
            else:
                stale[path] = "changed"
    return contents, stale


def rewritten(codebase: Codebase, move: Move, contents: Contents) -> Rewrite:
    """Work out the new content of the files that a move touches."""
    first = move.leaving[0]
    if first.path not in contents or not first.module:
        raise InputError(f"{first.name} was imported from records, so it has no source")
    return codebase.rules(first).rewrite(move, contents)


class Draft:
    """A state of the code. Each move gives a new one, and nothing here writes to the disk."""

    def __init__(self, sources: Sources, contents: Contents, aliased: frozenset[Path]) -> None:
        self.sources, self._contents, self._aliased = sources, contents, aliased

    @classmethod
    def read(cls, sources: Sources) -> Draft:
        """Read the scanned files. None may have changed, since any can make a move unsafe."""
        contents, stale = present_contents(sources)
        if stale:
            path, state = next(iter(stale.items()))
            file = Path(sources[path].location)
            if state == "unreadable":
                raise InputError(f"{file} has changed since the scan, or cannot be read")
            raise journal.changed_error(file)
        identities = {}
        for path in contents:
            status = (file := Path(sources[path].location)).stat()
            identities[file] = status.st_dev, status.st_ino or path
        uses = Counter(identities.values())
        return cls(sources, contents, frozenset(f for f in identities if uses[identities[f]] > 1))

    @cached_property
    @no_collections()
    def codebase(self) -> Codebase:
        return Codebase(self.sources.values())

    def moved(self, move: Move) -> tuple[Draft, list[FileChange], str | None]:
        """Return the state after a move, the changes that lead there, and any new class."""
        rewrite = rewritten(self.codebase, move, self._contents)
        changes = [
            FileChange(Path(folder, path), self._contents.get(path), content)
            for path, folder, content in rewrite.files
            if content != self._contents.get(path)
        ]
        for path, _, _ in changes:
            if path in self._aliased:
                raise InputError(f"{path} is linked to another scanned file; move this by hand")
            for needed in (path, path.resolve().parent):
                if needed.exists() and not os.access(needed, os.W_OK):
                    raise InputError(f"{needed} is read-only")
        after = self.with_files({change.path: change.new for change in changes})
        for file in rewrite.files:
            if error := after.sources[file.path].module.get("error"):
                raise InputError(f"the move would leave {file.path} unreadable ({error})")
        return after, changes, rewrite.new_class

    def with_files(self, files: Mapping[Path, bytes]) -> Draft:
        """Return the state in which these files have these contents."""
        sources = edited(self.sources, files)
        new = {p: s for p, s in sources.items() if s is not self.sources.get(p)}
        contents = self._contents | {path: files[Path(s.location)] for path, s in new.items()}
        return Draft(sources, contents, self._aliased)


def combined(changes: Sequence[FileChange]) -> list[FileChange]:
    """Join the successive changes to each file into one."""
    first = {change.path: change.old for change in reversed(changes)}
    last = {change.path: change.new for change in changes}
    return [FileChange(path, first[path], last[path]) for path in sorted(last)]
