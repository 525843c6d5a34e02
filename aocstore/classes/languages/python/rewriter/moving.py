"""Turns a move into the new content of the files that it touches."""

import ast
from collections import defaultdict
from functools import partial

from aocstore.classes.languages.python.linking import PythonHierarchy
from aocstore.classes.languages.python.normalising import is_filler
from aocstore.classes.languages.python.rewriter import (
    bodies,
    declaring,
    extracting,
    headers,
    importing,
    merging,
    parameterising,
    pruning,
)
from aocstore.classes.languages.python.rewriter.workspace import Workspace, own_name, top_name
from aocstore.classes.model.edits import Contents, Rewrite
from aocstore.classes.model.hierarchy import ClassNode
from aocstore.classes.model.moves import Move
from aocstore.errors import InputError


def rewrite(hierarchy: PythonHierarchy, move: Move, contents: Contents) -> Rewrite:
    """Carry out a move on the contents of the scanned files."""
    work = Workspace(hierarchy, move, contents)

    def is_concerned(statement: ast.stmt) -> bool:
        return is_filler(statement) or bodies.bound_name(statement) in move.names

    try:
        for node in [*move.leaving, *filter(None, [move.target])]:
            work.source(node.module).spread(work.statement(node), is_concerned)
        released = _released(work)
        _move_members(work)
        for module, names in released.items():
            _prune(work, module, names)
    except SyntaxError as error:
        raise InputError(f"the move would leave {error.filename} invalid ({error.msg})") from None
    return Rewrite(work.rewritten(), None if move.target else f"{work.module}.{move.name}")


def _prune(work: Workspace, module: str, names: set[str]) -> None:
    """Remove the imports that are now unused. Their comments go to those of the home."""
    source = work.source(module)
    comments = {name: importing.comment_on(source, name) for name in sorted(names)}
    pruning.prune(source, names, partial(work.needs_import, module))
    for name, comment in comments.items():
        if comment and comment not in source.text(0, len(source.content)):
            importing.add_comment(work.source(work.module), name, comment)


def _released(work: Workspace) -> dict[str, set[str]]:
    """Map each module that members leave to the globals that it may then no longer use."""
    found: dict[str, set[str]] = defaultdict(set)
    for node in work.move.leaving:
        moved = [each for name in work.move.names for each in work.copy(node, name).statements]
        found[node.module] |= pruning.used_names([*work.statement(node).bases, *moved])
    return found


def _move_members(work: Workspace) -> None:
    move, target = work.move, work.move.target
    values = {node: parameterising.values(work, node) for node in move.copies}
    if not target:
        extracting.extract(work)
    elif move.kind == "subclass":
        _derive(work, target)
    elif move.stays:
        merging.complete(work, target)
    else:
        _pull_up(work, target)
    for node, blocks in values.items():
        bodies.paste(work.source(node.module), own_name(node), blocks)
    for module in dict.fromkeys(node.module for node in move.leaving):
        source = work.source(module)
        owners = [work.statement(node) for node in move.leaving if node.module == module]
        source.change(edit for owner in owners for edit in bodies.cut(source, owner, move.names))
    owner = own_name(target) if target else move.name
    parameterising.break_long_lines(work.source(work.module), owner, move)


def _derive(work: Workspace, target: ClassNode) -> None:
    for node in work.move.leaving:
        if node.module == target.module and node.step < target.step:
            raise InputError(f"{node.name} stands before {target.name}; reorder them first")
        headers.set_bases(work.source(node.module), work.statement(node), [own_name(target)])
    work.import_class(top_name(target))


def _pull_up(work: Workspace, target: ClassNode) -> None:
    source = work.source(target.module)
    depth, unit = bodies.body_indent(source, work.statement(target))
    expected, members = declaring.expected(work, depth, unit), merging.merged(work, depth, unit)
    declaring.withdraw(source, work.statement(target), list(work.move.names))
    bodies.paste(source, own_name(target), members)
    bodies.paste(source, own_name(target), expected)
    work.import_needed(top_name(target), bodies.joined([*expected, *members]))
