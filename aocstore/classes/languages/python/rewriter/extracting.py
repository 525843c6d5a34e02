"""Writes a new superclass or mixin, and derives the leaving classes from it."""

import ast
from textwrap import indent

from aocstore.classes.languages.python.rewriter import bodies, declaring, generics, headers, merging
from aocstore.classes.languages.python.rewriter.bodies import Block
from aocstore.classes.languages.python.rewriter.importing import add_import, is_for_typing
from aocstore.classes.languages.python.rewriter.source import defines, is_text
from aocstore.classes.languages.python.rewriter.workspace import Workspace, own_name, top_name
from aocstore.classes.languages.python.safety.imports import Import


def extract(work: Workspace) -> None:
    """Put the new class before the first leaving class of its module, or else at the end."""
    move, source = work.move, work.source(work.module)
    unit = (source if source.tree.body else work.source(work.model.module)).unit()
    body, index = _place(work)
    outer = source.indent(source.first_line(body[index])) if body[index:] else ""
    depth = outer + unit
    members = merging.merged(work, depth, unit)
    blocks = [
        *_docstring(work, depth),
        *([declaring.empty_slots(work, depth, unit)] if work.home.slots else []),
        *declaring.expected(work, depth, unit),
        members[0]._replace(joins=False),
        *members[1:],
    ]
    name, bases, variables = _rebase(work)
    start = f"{outer}class {name}"
    header = headers.wrapped(start, bases, ":", unit, source.width) if bases else f"{start}:"
    text = f"{indent(variables, outer)}{header}\n{bodies.joined(blocks)}"
    body, index = _place(work)
    if body[index:]:
        first = source.span(body, index)[0]
        # Classes are parted as the first of them is from the code above it.
        above = source.blanks(first - 1, -1)
        gap = above if above and isinstance(body[index], ast.ClassDef) else 1 if outer else 2
        source.insert(first, "\n" * (above and max(gap - above, 0)) + text + "\n" * gap)
    else:
        source.insert(source.last_line + 1, "\n\n" * bool(source.content) + text)
    if work.home.postpones:
        add_import(source, Import("__future__", "annotations"), move.name)
    work.import_needed(move.name, text)
    work.import_class(move.name)


def _place(work: Workspace) -> tuple[list[ast.stmt], int]:
    """Return the block for the new class, and its position there."""
    leaving, body = work.move.leaving, work.source(work.module).tree.body
    tops = {top_name(node) for node in leaving if node.module == work.module}
    holders = [each for each in body if defines(each, tops)]
    hidden = [each for each in holders if isinstance(each, ast.If) and is_for_typing(each)]
    # What type checkers do not see today stays out of their sight.
    if hidden and hidden == holders and all(node.module == work.module for node in leaving):
        holders = [each for each in hidden[0].orelse if defines(each, tops)]
        if isinstance(holders[0], ast.ClassDef):
            return hidden[0].orelse, hidden[0].orelse.index(holders[0])
        holders = [hidden[0]]
    return body, body.index(holders[0]) if holders else len(body)


def _docstring(work: Workspace, depth: str) -> list[Block]:
    """Write a docstring if the classes all have one, since their linter may insist on that."""
    leaving, width = work.move.leaving, work.source(work.module).width
    if not all(is_text(work.statement(node).body[0]) for node in leaving):
        return []
    *names, last = dict.fromkeys(map(own_name, leaving))
    heirs = f"{', '.join(names)} and {last}" if names else f"the {last} classes"
    text = f'{depth}"""Members shared by {heirs}."""'
    if len(text) > width:
        text = f'{depth}"""Members shared by its subclasses."""'
    return [Block("__doc__", f"{text}\n")]


def _rebase(work: Workspace) -> tuple[str, list[str], str]:
    """Derive the classes from the new one. Return its head, its bases and their variables."""
    move = work.move
    nodes = sorted(move.leaving, key=lambda node: node is not work.model)
    if move.base is None:
        for node in nodes:
            headers.add_mixin(work.source(node.module), work.statement(node), move.name)
        return move.name, [], ""
    bases = generics.Bases(work, nodes)
    for place, node in enumerate(nodes):
        headers.set_bases(work.source(node.module), work.statement(node), [bases.derived(place)])
    return bases.name(), bases.written, bases.declarations()
