"""Turns the literals in which copies differ into attributes of their classes."""

import ast
import re
from collections.abc import Iterator

from aocstore.classes.languages.python.normalising import FUNCTIONS, literals
from aocstore.classes.languages.python.rewriter import bodies
from aocstore.classes.languages.python.rewriter.bodies import Block, Copy, Replacement
from aocstore.classes.languages.python.rewriter.source import Node, Source, last_line
from aocstore.classes.languages.python.rewriter.workspace import Workspace
from aocstore.classes.languages.python.safety.probes import Probes
from aocstore.classes.model.edits import Edit
from aocstore.classes.model.hierarchy import ClassNode
from aocstore.classes.model.moves import Move

_MOST_BREAKS = 3  # For one literal.


def _differing(copy: Copy, move: Move) -> list[tuple[str, ast.Constant]]:
    """List the literals of a copy that become attributes, with the names of those."""
    if copy.name not in move.constants:
        return []
    found = literals(copy.definitions)
    chosen = [found[position] for position in move.constants[copy.name]]
    return list(zip(move.constant_names[copy.name], chosen, strict=True))


def _constants(work: Workspace, node: ClassNode) -> dict[str, ast.Constant]:
    copies = [work.copy(node, name) for name in work.move.constants]
    found = [each for copy in copies for each in _differing(copy, work.move)]
    return dict(sorted(found, key=lambda each: (each[1].lineno, each[1].col_offset)))


def values(work: Workspace, node: ClassNode) -> list[Block]:
    """Return the assignments that keep the literals of one class."""
    source = work.source(node.module)
    depth, unit = bodies.body_indent(source, work.statement(node))
    blocks = []
    for name, literal in _constants(work, node).items():
        parts = _parts(source, literal)
        text = f"{depth}{name} = {parts[0]}"
        if parts[1:] or len(text) > source.width >= len(depth + unit + parts[0]):
            inner = "".join(f"{depth}{unit}{part}\n" for part in parts)
            text = f"{depth}{name} = (\n{inner}{depth})"
        blocks.append(Block(name, f"{text}\n", is_field=True, joins=True))
    return blocks


def _parts(source: Source, literal: ast.Constant) -> list[str]:
    """Return a literal as it is written, with a part for each line if it is joined from several."""
    text = source.segment(literal)
    for parts in ([text], [part.strip(" \t\\") for part in text.split("\n")]):
        try:
            inner = "\n".join(parts)
            if ast.literal_eval(f"({inner}\n)" if parts[1:] else inner) == literal.value:
                return parts
        except SyntaxError, ValueError:
            continue
    return [repr(literal.value)]


def declarations(work: Workspace, depth: str, unit: str) -> list[Block]:
    """Return the annotations by which the members' new class announces the attributes."""
    move, constants = work.move, _constants(work, work.model)
    lines = {name: f"{name}: {type(each.value).__name__}\n" for name, each in constants.items()}
    heirs = work.hierarchy.descendants([move.target] if move.target else move.leaving)
    if lines and any(map(Probes(work.hierarchy).sees_annotations, heirs)):
        head = f"{depth}if {work.from_typing('TYPE_CHECKING')}:\n"
        text = head + "".join(depth + unit + line for line in lines.values())
        return [Block("", text, is_field=True)]
    return [Block(name, depth + line, is_field=True, joins=True) for name, line in lines.items()]


def read_from_self(copy: Copy, move: Move) -> Iterator[Replacement]:
    """Replace the literals by the attributes."""
    source = copy.source
    for name, node in _differing(copy, move):
        function = next(each for each in copy.definitions if node in ast.walk(each))
        assert isinstance(function, FUNCTIONS)
        start, end = source.start(node), source.end(node)
        me = [*function.args.posonlyargs, *function.args.args][0].arg
        before, after = source.content[start - 1 : start], source.content[end : end + 1]
        yield start, end, f"{' ' * before.isalnum()}{me}.{name}{' ' * after.isalnum()}"


def break_long_lines(source: Source, owner: str, move: Move) -> None:
    """Break the lines that the attributes, being longer than the literals, have made too long."""
    names = [name for each in move.constant_names.values() for name in each]
    for _ in range(_MOST_BREAKS * len(names)):
        paths = _paths(source.find_class(owner), set(names))
        if not (edits := next(filter(None, (_break(source, path, names) for path in paths)), None)):
            return
        source.change(edits)


def _paths(node: ast.AST, names: set[str]) -> Iterator[list[ast.AST]]:
    """Yield the nodes from `node` down to each read of these attributes, outside f-strings."""
    if isinstance(node, ast.Attribute) and node.attr in names:
        yield [node]
    elif not isinstance(node, ast.JoinedStr):
        for child in ast.iter_child_nodes(node):
            yield from ([node, *path] for path in _paths(child, names))


def _break(source: Source, path: list[ast.AST], names: list[str]) -> list[Edit]:
    *above, attribute = path
    assert isinstance(attribute, ast.Attribute)
    number = attribute.lineno
    line = source.line(number)
    gained = sum(len(each) for each in re.findall(r"\w+\.(\w+)", line) if each in names)
    if not 0 < len(line) - source.width <= 2 * gained:
        return []
    depth = source.indent(number)
    inner = f"\n{depth}{source.unit()}"
    within = [
        each
        for each in above
        if isinstance(each, ast.expr | ast.stmt) and each.lineno == last_line(each) == number
    ]
    for node in within:
        given: list[Node]
        if isinstance(node, ast.Call) and node.func not in path:
            start = source.content.index(b"(", source.end(node.func)) + 1
            given = [*node.args, *node.keywords]
            is_long = len(inner + source.text(start, source.end(node) - 1)) - 1 > source.width
        elif isinstance(node, ast.List | ast.Set) and node.elts[1:]:
            start, given, is_long = source.start(node) + 1, [*node.elts], True
        else:
            continue
        end = source.end(node) - 1
        text = source.text(start, end)
        if is_long and given[1:]:
            text = inner.join(f"{source.segment(e)}," for e in sorted(given, key=source.start))
        return [source.edit(start, end, f"{inner}{text}\n{depth}")]
    statement = next(each for each in reversed(above) if isinstance(each, ast.stmt))
    part = path[path.index(statement) + 1]
    is_bare = part in within and source.starts_line(statement) and statement.lineno == number
    if is_bare and part in (getattr(statement, "value", None), getattr(statement, "test", None)):
        assert isinstance(part, ast.expr)
        text = f"({inner}{source.segment(part)}\n{depth})"
        return [source.edit(source.start(part), source.end(part), text)]
    return []
