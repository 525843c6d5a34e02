"""Tells type checkers of the attributes that moved methods expect from subclasses."""

import ast
from collections.abc import Iterator

from aocstore.classes.languages.python.normalising import FUNCTIONS
from aocstore.classes.languages.python.rewriter import bodies, merging
from aocstore.classes.languages.python.rewriter.bodies import Block
from aocstore.classes.languages.python.rewriter.importing import is_for_typing
from aocstore.classes.languages.python.rewriter.source import Source, defines
from aocstore.classes.languages.python.rewriter.workspace import Workspace, top_name
from aocstore.classes.model.hierarchy import ClassNode


def _checked_attributes(work: Workspace) -> Iterator[ast.Attribute]:
    """Yield each `self.x` in the moved methods with annotations. Checkers skip the others."""
    if all(_is_hidden(work, node) for node in work.move.leaving):
        return
    for name in work.move.names:
        for function in work.copy(work.home.sources[name], name).definitions:
            if any(merging.annotations(function)):
                yield from _own_attributes(function)


def _own_attributes(function: ast.stmt) -> Iterator[ast.Attribute]:
    if isinstance(function, FUNCTIONS):
        me = [each.arg for each in [*function.args.posonlyargs, *function.args.args][:1]]
        for node in ast.walk(function):
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in me:
                yield node


def _is_hidden(work: Workspace, node: ClassNode) -> bool:
    body = work.source(node.module).tree.body
    return any(is_for_typing(each) and defines(each, [top_name(node)]) for each in body)


def empty_slots(work: Workspace, depth: str, unit: str) -> Block:
    """Return `__slots__ = ()`, hidden from checkers if they would refuse an assignment for it."""
    text = f"{depth}__slots__ = ()\n"
    if any(isinstance(each.ctx, ast.Store) for each in _checked_attributes(work)):
        text = f"{depth}if not {work.from_typing('TYPE_CHECKING')}:\n{unit}{text}"
    return Block("__slots__", text)


def expected(work: Workspace, depth: str, unit: str) -> list[Block]:
    """Declare what the methods read but their new class lacks, with no effect at run time."""
    move, hierarchy, attributes = work.move, work.hierarchy, list(_checked_attributes(work))
    stored = {each.attr for each in attributes if isinstance(each.ctx, ast.Store)}
    known = (stored - _typed_elsewhere(work)) | {*move.names}
    if move.target:
        known |= _annotations(work.source(work.module), work.statement(move.target)).keys()
    bases = [move.target] if move.target else move.base or ()
    above = {each for base in bases for each in hierarchy.order(base)}
    below = [each for each in hierarchy.order(work.model) if each.facts and each not in above]
    own = [_annotations(work.source(n.module), work.statement(n)) for n in move.leaving]
    lines = []
    for name in sorted({each.attr for each in attributes} - known):
        if any(_has(each, name) for each in above):
            continue
        if any(_has(each, name) for each in below) or name in own[0]:
            written = {each.get(name) for each in own}
            # An annotation from another module might name what the home lacks.
            is_usable = len(written) == 1 and work.module in (n.module for n in move.leaving)
            note = (written.pop() if is_usable else None) or work.from_typing("Any")
            lines.append(f"{depth}{unit}{name}: {note}\n")
    if not lines:
        return []
    head = f"{depth}if {work.from_typing('TYPE_CHECKING')}:\n"
    return [Block("", head + "".join(lines), is_field=True)]


def _typed_elsewhere(work: Workspace) -> set[str]:
    """Name the attributes whose first assignment stays in a class. Checkers infer from that."""
    found = set()
    for node in work.move.leaving:
        first: dict[str, str] = {}
        for statement in work.statement(node).body:
            member = bodies.bound_name(statement)
            first.setdefault(member, member)
            for each in _own_attributes(statement):
                if isinstance(each.ctx, ast.Store):
                    first.setdefault(each.attr, member)
        found |= {name for name, member in first.items() if member not in work.move.names}
    return found


def _has(node: ClassNode, name: str) -> bool:
    return name in node.members or name in node.listed("assigns")


def _annotations(source: Source, owner: ast.ClassDef) -> dict[str, str]:
    """Map the attributes that a class annotates, in its body or on `self`, to their types."""
    blocks = [owner.body, *(each.body for each in _typing_blocks(owner))]
    found = {}
    for node in ast.walk(owner):
        if isinstance(node, ast.AnnAssign) and (
            isinstance(node.target, ast.Attribute) or any(node in block for block in blocks)
        ):
            name = getattr(node.target, "attr", "") or getattr(node.target, "id", "")
            text = source.segment(node.annotation)
            # A final attribute could not be set again in the subclasses.
            found[name] = "" if "\n" in text or "Final" in text else text
    return found


def _typing_blocks(owner: ast.ClassDef) -> list[ast.If]:
    return [each for each in owner.body if isinstance(each, ast.If) and is_for_typing(each)]


def withdraw(source: Source, owner: ast.ClassDef, names: list[str]) -> None:
    """Remove the declarations of names that a class is about to define."""
    edits = []
    for block in _typing_blocks(owner):
        gone = [
            each
            for each in block.body
            if bodies.bound_name(each) in names and getattr(each, "value", True) is None
        ]
        if gone == block.body and not block.orelse and owner.body[-1] is not block:
            first, stop = source.span(owner.body, owner.body.index(block))
            edits.append(source.edit_lines(first, stop + source.blanks(stop, 1)))
        elif gone != block.body:
            edits += [source.edit_lines(*source.span([each], 0)) for each in gone]
    source.change(edits)
