"""A Python file's bytes, addressed by the positions in its syntax tree."""

import ast
import re
import tokenize
import warnings
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from itertools import accumulate, pairwise

from aocstore.classes.languages.python import syntax
from aocstore.classes.model.edits import Edit, edited
from aocstore.errors import InputError

Node = ast.stmt | ast.expr | ast.alias | ast.keyword | ast.type_param

_LINE_END = re.compile(rb"\r\n?|\n")
_BANNER = re.compile(r"###|---|===|\*\*\*")  # It heads a section, not one statement.
_WIDTHS = (79, 88, 100, 120)  # The usual limits for the length of a line.


class Source:
    """The file `path`, which the edits change in place. Lines count from 1, as in `ast`.

    Text goes in and out as `str` with line feeds, whatever the file's encoding and line ends.
    """

    def __init__(
        self, path: str, content: bytes, width: int | None, newline: bytes = b"\n"
    ) -> None:
        self.path, self.is_new = path, not content
        self.package = path.rpartition("/")[0].replace("/", ".")
        self._mark = BOM_UTF8 if content.startswith(BOM_UTF8) else b""
        content = content.removeprefix(self._mark)
        self.newline = found[0] if (found := _LINE_END.search(content)) else newline
        # While it is edited, each line has an end.
        self._is_open = bool(content) and not content.endswith((b"\n", b"\r"))
        self._load(content + self.newline * self._is_open)
        head = (line.decode("ascii", "replace").encode() for line in self._lines)
        self._encoding = tokenize.detect_encoding(lambda: next(head, b""))[0]
        self.width = width or self._guessed_width()

    def _load(self, content: bytes) -> None:
        self.content, self._lines = content, content.splitlines(keepends=True)
        self._starts = [0, 0, *accumulate(map(len, self._lines))]
        self.last_line = len(self._lines)
        vars(self).pop("tree", None)

    def _guessed_width(self) -> int:
        """Guess the limit that the lines keep to. A few, such as those with links, may break it."""
        lengths = sorted(len(line.rstrip()) for line in self._lines)
        longest = lengths[-1 - len(lengths) // 200] if len(lengths) > 100 else _WIDTHS[1]
        return next((width for width in _WIDTHS if longest <= width), _WIDTHS[-1])

    @cached_property
    def tree(self) -> ast.Module:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(self.content, self.path)

    def change(self, edits: Iterable[Edit]) -> None:
        """Make these edits. The nodes of the earlier tree then no longer fit."""
        if edits := list(edits):
            self._load(edited(self.content, edits))

    def saved(self) -> bytes:
        """Return the content to write."""
        content = self.content.removesuffix(self.newline) if self._is_open else self.content
        return self._mark + content

    def edit(self, start: int, end: int, text: str = "") -> Edit:
        try:
            return Edit(start, end, text.encode(self._encoding).replace(b"\n", self.newline))
        except UnicodeEncodeError as error:
            lacking = f"{error.object[error.start]!a}, which {self._encoding} lacks"
            raise InputError(f"{self.path} would need {lacking}; save it as UTF-8") from None

    def edit_lines(self, first: int, stop: int, text: str = "") -> Edit:
        """Replace the lines from `first` up to `stop`."""
        return self.edit(self._starts[first], self._starts[stop], text)

    def insert(self, line: int, text: str) -> None:
        """Put whole lines before this one."""
        self.change([self.edit_lines(line, line, text)])

    def offset(self, line: int, column: int = 0) -> int:
        if column and self._encoding != "utf-8":  # The parser counts the bytes of UTF-8.
            column = len(self.line(line).encode()[:column].decode().encode(self._encoding))
        return self._starts[line] + column

    def start(self, node: Node) -> int:
        return self.offset(node.lineno, node.col_offset)

    def end(self, node: Node) -> int:
        return self.offset(last_line(node), node.end_col_offset or 0)

    def text(self, start: int, end: int) -> str:
        return _LINE_END.sub(b"\n", self.content[start:end]).decode(self._encoding)

    def segment(self, node: Node) -> str:
        return self.text(self.start(node), self.end(node))

    def line(self, number: int) -> str:
        """Return a line without its end. Outside the file, lines are empty."""
        if not 0 < number <= self.last_line:
            return ""
        return self._lines[number - 1].rstrip(b"\r\n").decode(self._encoding)

    def indent(self, number: int) -> str:
        line = self.line(number)
        return line[: len(line) - len(line.lstrip(" \t"))]

    def is_comment(self, number: int) -> bool:
        return self.line(number).lstrip().startswith("#")

    def blanks(self, number: int, step: int) -> int:
        """Count the blank lines in a row from this one, downwards for 1 and upwards for -1."""
        count = 0
        while 0 < number <= self.last_line and not self._lines[number - 1].strip(b" \t\r\n"):
            count, number = count + 1, number + step
        return count

    def starts_line(self, node: Node) -> bool:
        return not self.text(self.offset(node.lineno), self.start(node)).strip()

    def first_line(self, statement: ast.stmt) -> int:
        """Return the line on which a statement starts, with its decorators."""
        if not (decorators := getattr(statement, "decorator_list", None)):
            return statement.lineno
        line: int = decorators[0].lineno
        while not self.line(line).lstrip().startswith("@"):
            line -= 1
        return line

    def span(self, block: list[ast.stmt], index: int) -> tuple[int, int]:
        """Return the first line of a statement with its comments, and the line after them."""
        statement = block[index]
        first = self.first_line(statement)
        depth, floor = self.indent(first), last_line(block[index - 1]) if index else 0
        top = first
        while top - 1 > floor and self.is_comment(top - 1) and self.indent(top - 1) == depth:
            if _BANNER.search(self.line(top - 1)):
                break
            top -= 1
        stop = line = last_line(statement) + 1
        while self.is_comment(line := line + self.blanks(line, 1)):
            if len(self.indent(line)) <= len(depth):
                break
            stop = line = line + 1
        # The comments that open a file are about the file.
        return first if top == 1 else top, stop

    def find_class(self, name: str) -> ast.ClassDef:
        """Return the last class with this qualified name."""
        body = self.tree.body
        for part in name.split("."):
            classes = (each for each, _ in syntax.flattened(body) if type(each) is ast.ClassDef)
            found: ast.ClassDef = [each for each in classes if each.name == part][-1]
            body = found.body
        return found

    def spread(
        self, owner: ast.ClassDef | ast.Module | ast.If, needs_line: Callable[[ast.stmt], bool]
    ) -> bool:
        """Give some statements of a body their own lines. Return whether that changed anything."""
        body, edits = owner.body, []
        depth = self.indent(self.first_line(body[0])) if body else ""
        if not isinstance(owner, ast.Module) and not self.starts_line(body[0]):
            depth, start = self.indent(owner.lineno) + self.unit(), self.start(body[0])
            edits.append(self.edit(len(self.content[:start].rstrip(b" \t")), start, f"\n{depth}"))
        for before, after in pairwise(body):
            if (needs_line(before) or needs_line(after)) and not self.starts_line(after):
                edits.append(self.edit(self.end(before), self.start(after), f"\n{depth}"))
        self.change(edits)
        return bool(edits)

    def unit(self) -> str:
        """Return one level of the file's indentation."""
        for statement in self.tree.body:
            for inner in getattr(statement, "body", ())[:1]:
                if self.starts_line(inner):
                    return self.indent(self.first_line(inner))
        return "    "


def defines(statement: ast.stmt, names: Collection[str]) -> bool:
    """Tell whether a statement is one of these classes, or has one in a branch."""
    inner = (each for each, _ in syntax.flattened([statement]))
    return any(isinstance(each, ast.ClassDef) and each.name in names for each in inner)


def last_line(node: Node) -> int:
    return node.end_lineno or node.lineno


def is_text(statement: ast.stmt) -> bool:
    """Tell whether a statement is a bare string, as a docstring is."""
    return isinstance(statement, ast.Expr) and type(getattr(statement.value, "value", 0)) is str
