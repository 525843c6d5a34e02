"""Writes the bases of a class."""

import ast
import re
from collections.abc import Sequence

from aocstore.classes.languages.python.rewriter.source import Node, Source

# What may stand between the name of a class, its arguments and the colon.
_OPENING = re.compile(rb"class[\s\\]+[^\s\\(:\[]+")
_AFTER_PARAMETERS = re.compile(rb"(?:[^\]#]|#[^\r\n]*)*\]")
_CLOSING = re.compile(rb"(?:[^:#]|#[^\r\n]*)*")


def wrapped(start: str, items: Sequence[str], end: str, unit: str, width: int) -> str:
    """Put items in brackets on one line or, if that is too long, as a formatter would."""
    depth, together = start[: len(start) - len(start.lstrip())], ", ".join(items)
    if len(line := f"{start}({together}){end}") <= width:
        return line
    inner = f"{depth}{unit}{together}\n"
    if len(inner) > width + 1:
        inner = "".join(f"{depth}{unit}{item},\n" for item in items)
    return f"{start}(\n{inner}{depth}){end}"


def add_mixin(source: Source, owner: ast.ClassDef, name: str) -> None:
    """Put a base before the others."""
    first = owner.bases[0] if owner.bases else None
    if first and source.starts_line(first) and first.end_lineno != owner.bases[-1].lineno:
        source.insert(first.lineno, f"{source.indent(first.lineno)}{name},\n")
    else:
        bases = [each for each in map(source.segment, owner.bases) if each != "object"]
        set_bases(source, owner, [name, *bases])


def set_bases(source: Source, owner: ast.ClassDef, bases: Sequence[str]) -> None:
    """Replace the bases of a class. Its keywords stay, and comments go to the end of the line."""
    start = _end_of(_OPENING, source, source.start(owner))
    if owner.type_params:
        start = _end_of(_AFTER_PARAMETERS, source, source.end(owner.type_params[-1]))
    gaps, at = [], start
    arguments: list[Node] = [*owner.bases, *owner.keywords]
    for each in sorted(arguments, key=source.start):
        gaps.append(source.text(at, source.start(each)))
        at = source.end(each)
    colon = _end_of(_CLOSING, source, at)
    comments = re.findall("#.*", "\n".join([*gaps, source.text(at, colon)]))
    line = source.offset(owner.lineno)
    items = [*bases, *map(source.segment, owner.keywords)]
    header = wrapped(source.text(line, start), items, ":", source.unit(), source.width)
    source.change([source.edit(line, colon + 1, "  ".join([header, *comments]))])


def _end_of(pattern: re.Pattern[bytes], source: Source, start: int) -> int:
    found = pattern.match(source.content, start)
    assert found
    return found.end()
