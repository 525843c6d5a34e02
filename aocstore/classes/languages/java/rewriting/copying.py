"""Gives the text of a member as it will stand in another class."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from aocstore.classes.languages.java.homes import Home
from aocstore.classes.languages.java.names.scopes import Declared
from aocstore.classes.languages.java.rewriting import bodies, javadoc
from aocstore.classes.languages.java.rewriting.links import Links
from aocstore.classes.languages.java.rewriting.source import (
    Source,
    is_comment,
    modifiers,
    starts_name,
    walk,
)
from aocstore.classes.model import comments
from aocstore.classes.model.edits import Edit

_OVERRIDE = ("@Override", "@java.lang.Override")


class Copy(NamedTuple):
    """A method or field in one of the classes that declare it."""

    owner: Declared
    source: Source
    node: Node

    @property
    def documentation(self) -> str:
        comment = bodies.javadoc(self.source, self.node)
        return self.source.segment(comment) if comment else ""

    def documentation_for(self, name: str) -> str:
        """Return its documentation with another name for "this `Class`"."""
        own = rf"(\b[Tt]his[\s*]+(?:\{{@code\s+|<code>)?){re.escape(self.owner.simple_name)}\b"
        return re.sub(own, lambda found: found[1] + name, self.documentation)

    @property
    def remarks(self) -> int:
        """The length of its comments, other than the documentation."""
        start, end = bodies.span(self.source, self.node)
        around = self.source.text(start, self.node.start_byte)
        around += self.source.text(self.node.end_byte, end)
        inside = [self.source.segment(each) for each in walk(self.node) if is_comment(each)]
        return len("".join([around.replace(self.documentation, ""), *inside]).split())

    @property
    def overrides(self) -> Node | None:
        """Its `@Override`."""
        return next((n for n in modifiers(self.node) if self.source.segment(n) in _OVERRIDE), None)


def best_documented(copies: Sequence[Copy]) -> Copy:
    return max(copies, key=lambda copy: javadoc.own_words(copy.documentation))


def documented(copy: Copy, like: Copy, links: Links) -> Iterator[Edit]:
    """Give a member the documentation of `like`, which may be itself, with links that hold."""
    if not (old := bodies.javadoc(like.source, like.node)):
        return
    source, start = copy.source, copy.node.start_byte
    text, depth = (
        links.carried(like.documentation_for(links.title), like.owner),
        source.indent(start),
    )
    if like is not copy:
        unit = like.source.unit
        text = bodies.reindented(text, (like.source.indent(old.start_byte), unit), (depth, unit))
    if own := bodies.javadoc(source, copy.node):
        yield source.edit(own.start_byte, own.end_byte, text.lstrip())
    else:
        yield source.edit(start, start, f"{text.lstrip()}\n{depth}")


def commented(copy: Copy, copies: Sequence[Copy]) -> Iterator[Edit]:
    """Give a member the plain comments that only its other copies have."""
    others = (_comments(each) for each in copies if each is not copy)
    for at, text in comments.carried(_comments(copy), others):
        yield copy.source.edit(at, at, text)


def annotated(copy: Copy, shown: Copy, overrides: Sequence[Copy]) -> Iterator[Edit]:
    """Keep, as a plain comment, what the Javadoc of deleted overrides adds to that of `shown`."""
    texts = {each.owner.simple_name: javadoc.prose(each.documentation) for each in overrides}
    if lines := comments.unsaid(f"{copy.owner.simple_name} {shown.documentation}", texts):
        start = copy.node.start_byte
        lines = ["/*", *(f" * {line}" for line in lines), " */", ""]
        yield copy.source.edit(start, start, f"\n{copy.source.indent(start)}".join(lines))


def _comments(copy: Copy) -> comments.Commented:
    source, node = copy.source, copy.node
    (start, end), documentation = bodies.span(source, node), bodies.javadoc(source, node)
    assert node.parent
    within = (each for each in node.parent.children if start <= each.start_byte < end)
    nodes = [each for top in within for each in walk(top) if each != documentation]
    starts = [n.start_byte for n in nodes if n.type.endswith(("_statement", "_declaration"))]
    found = [(each.start_byte, source.segment(each).rstrip()) for each in nodes if is_comment(each)]
    return comments.Commented(source.content, starts, found)


def adapted(copy: Copy, name: str, home: Home) -> Iterator[Edit]:
    """Change the access, the type variables and the `@Override` of a member as its home needs."""
    source = copy.source
    if name in home.not_overriding and (mark := copy.overrides):
        yield Edit(mark.start_byte, source.space_after(mark.end_byte))
    for access in (field.access for field in home.fields if field.name == name):
        word = next(each for each in modifiers(copy.node) if each.type == "private")
        end = word.end_byte if access else source.space_after(word.end_byte)
        yield source.edit(word.start_byte, end, access)
    for node in walk(copy.node) if home.renames else ():
        is_first = node.type == "type_identifier" and starts_name(node)
        if is_first and (new := home.renames.get(source.segment(node))):
            yield source.edit(node.start_byte, node.end_byte, new)


def marked(copy: Copy) -> Iterator[Edit]:
    """Add `@Override` to a method that lacks it, if its file uses that annotation."""
    source, start = copy.source, copy.node.start_byte
    if b"@Override" in source.content and not copy.overrides:
        gap = f"\n{source.indent(start)}" if source.starts_line(start) else " "
        yield source.edit(start, start, f"@Override{gap}")


def text_of(copy: Copy, edits: Sequence[Edit], depth: str, unit: str) -> str:
    """Return a member with its comments, edited and indented anew."""
    source = copy.source
    text = source.text(*bodies.span(source, copy.node), edits)
    return bodies.reindented(
        text, (source.indent(copy.node.start_byte), source.unit), (depth, unit)
    )
