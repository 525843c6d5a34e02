"""The source behind a finding: its copies, and the diff of its move.

Only files that a scan recorded are read, and only text that has the recorded digest is given out.
"""

from pathlib import Path
from typing import Literal, TypedDict

from aocstore.classes.model.edits import Contents
from aocstore.classes.model.hierarchy import ClassNode
from aocstore.classes.model.moves import Move
from aocstore.classes.reviewing.review import Analysis
from aocstore.classes.rewriting.draft import Staleness, present_contents, rewritten
from aocstore.classes.rewriting.patches import FileChange, hunks
from aocstore.classes.storage import folders
from aocstore.errors import InputError
from aocstore.store import Store
from aocstore.support.gc_pause import no_collections


class Definition(TypedDict):
    """Where a class defines a member. `text` is null unless the file is as it was scanned.

    It starts at the line `start`, which is above `line` if there are decorators.
    """

    member: str
    line: int
    start: int
    text: str | None


class Copy(TypedDict):
    """The members of a finding in one class. `state` tells why its file cannot be shown."""

    name: str
    path: str
    state: Staleness | None
    definitions: list[Definition]


class StaleFile(TypedDict):
    """A file that is not as the scan saw it."""

    path: str
    state: Staleness | Literal["new"]


class FileDiff(TypedDict):
    """The hunks of a unified diff for one file."""

    path: str
    is_new: bool
    lines: list[str]


class Preview(TypedDict):
    """What `apply` would change. It would not start with `stale` files, or with a `refusal`."""

    files: list[FileDiff]
    stale: list[StaleFile]
    refusal: str | None


def copies(analysis: Analysis, move: Move) -> list[Copy]:
    """List the copies of a move's members, by the names of their classes."""
    nodes = sorted(move.copies, key=lambda node: node.name)
    # A class from records has no module, and its path is whatever the record says.
    scanned = {n.path: analysis.sources[n.path] for n in nodes if n.module}
    contents, stale = present_contents(scanned)
    lines = {path: content.splitlines() for path, content in contents.items()}

    def definition(node: ClassNode, name: str) -> Definition:
        start = line = node.members[name]["line"]
        last, text = node.members[name].get("end", line), None
        if node.module and (source := lines.get(node.path)):
            while start > 1 and source[start - 2].lstrip().startswith(b"@"):
                start -= 1
            text = _text(b"\n".join(source[start - 1 : last]))
        return Definition(member=name, line=line, start=start, text=text)

    return [
        Copy(
            name=node.name,
            path=node.path,
            state=stale.get(node.path),
            definitions=[definition(node, name) for name in move.names],
        )
        for node in nodes
    ]


@no_collections()
def preview(store: Store, analysis: Analysis, move: Move) -> Preview:
    """Make the diff of a move, if the code is as it was scanned."""
    contents, changed = present_contents(analysis.sources)
    locations = {source.location for source in analysis.sources.values()}
    added = store.read_tables(lambda db: folders.added_files(db, locations))
    stale = [StaleFile(path=analysis.sources[p].location, state=s) for p, s in changed.items()]
    stale += [StaleFile(path=path, state="new") for path in added]
    try:
        files = [] if stale else _diffs(analysis, move, contents)
    except InputError as error:
        return Preview(files=[], stale=[], refusal=str(error))
    return Preview(files=files, stale=stale, refusal=None)


def _diffs(analysis: Analysis, move: Move, contents: Contents) -> list[FileDiff]:
    return [
        FileDiff(
            path=path,
            is_new=old is None,
            lines=[_text(line).rstrip("\r\n") for line in hunks(FileChange(Path(path), old, new))],
        )
        for path, _, new in sorted(rewritten(analysis.codebase, move, contents).files)
        if new != (old := contents.get(path))
    ]


def _text(content: bytes) -> str:
    return content.decode(errors="replace")
