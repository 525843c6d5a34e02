"""A Java file's bytes, addressed by the positions in its syntax tree."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from tree_sitter import Node

from aocstore.classes.languages.java.syntax import tree_of
from aocstore.classes.model.edits import Edit, edited

TYPES = frozenset(
    f"{kind}_declaration" for kind in ("class", "interface", "enum", "record", "annotation_type")
)

_LINE_END = re.compile(rb"\r\n?|\n")
_SPACE = b" \t\f\r\n"


class Source:
    """One file. Text goes in and out with line feeds, and keeps its bytes in any encoding."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self.newline = found[0] if (found := _LINE_END.search(content)) else b"\n"

    @cached_property
    def root(self) -> Node:
        return tree_of(self.content).root_node

    def declaration(self, start: int) -> Node:
        """Return the class or member that starts here."""
        node = self.root.descendant_for_byte_range(start, start + 1)
        while node and not node.type.endswith("_declaration"):
            node = node.parent
        assert node
        return node

    def changed(self, edits: Iterable[Edit]) -> Source:
        content = edited(self.content, edits)
        return self if content == self.content else Source(content)

    def edit(self, start: int, end: int, text: str = "") -> Edit:
        return Edit(start, end, text.encode(errors="surrogateescape").replace(b"\n", self.newline))

    def text(self, start: int, end: int, edits: Iterable[Edit] = ()) -> str:
        """Return a stretch of the file as these edits inside it would leave it."""
        shifted = (Edit(edit.start - start, edit.end - start, edit.text) for edit in edits)
        content = edited(self.content[start:end], shifted)
        return _LINE_END.sub(b"\n", content).decode(errors="surrogateescape")

    def segment(self, node: Node, edits: Iterable[Edit] = ()) -> str:
        return self.text(node.start_byte, node.end_byte, edits)

    def end(self, node: Node) -> int:
        """Return where a node ends. The parser takes a carriage return for part of a comment."""
        return node.end_byte - self.content.endswith(b"\r", 0, node.end_byte)

    def breaks(self, start: int, end: int) -> int:
        """Count the line ends between two positions."""
        return len(_LINE_END.findall(self.content, start, end))

    def line_start(self, at: int) -> int:
        return self.content.rfind(self.newline[-1:], 0, at) + 1

    def starts_line(self, at: int) -> bool:
        return not self.content[self.line_start(at) : at].strip()

    def indent(self, at: int) -> str:
        line = self.text(self.line_start(at), at)
        return line[: len(line) - len(line.lstrip(" \t"))]

    def space_before(self, at: int) -> int:
        """Return where the white space starts that ends here."""
        while at and self.content[at - 1] in _SPACE:
            at -= 1
        return at

    def space_after(self, at: int) -> int:
        """Return where the white space ends that starts here."""
        while at < len(self.content) and self.content[at] in _SPACE:
            at += 1
        return at

    @cached_property
    def unit(self) -> str:
        """One level of the file's indentation."""
        bodies = (child(each, "body") for each in self.root.children if each.type in TYPES)
        members = (each for body in bodies for each in body.named_children if not is_comment(each))
        depths = (self.indent(each.start_byte) for each in members)
        return next(filter(None, depths), "    ")


def child(node: Node, field: str) -> Node:
    """Return a part that the grammar requires."""
    found = node.child_by_field_name(field)
    assert found, field
    return found


def walk(node: Node) -> Iterator[Node]:
    """Yield a node and all named nodes inside it."""
    stack = [node]
    while stack:
        yield (node := stack.pop())
        stack += reversed(node.named_children)


def modifiers(node: Node) -> list[Node]:
    """List the modifiers and annotations of a declaration."""
    return node.children[0].children if node.children[0].type == "modifiers" else []


def starts_name(identifier: Node) -> bool:
    """Tell whether a name is looked up in its scope, and not in what stands before it."""
    return not identifier.prev_sibling or identifier.prev_sibling.type not in (".", "::")


def is_comment(node: Node) -> bool:
    return node.type in ("line_comment", "block_comment")
