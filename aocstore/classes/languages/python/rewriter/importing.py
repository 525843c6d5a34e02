"""Adds imports where isort would put them, and in the style of the file."""

import ast
import re
import sys
from collections.abc import Callable, Sequence
from itertools import takewhile

from aocstore.classes.languages.python import syntax
from aocstore.classes.languages.python.normalising import FUNCTIONS, absolute
from aocstore.classes.languages.python.rewriter.bodies import bound_name
from aocstore.classes.languages.python.rewriter.source import Source, defines, is_text, last_line
from aocstore.classes.languages.python.safety.imports import Import
from aocstore.classes.model.facts import ANY_NAME, is_dunder
from aocstore.support.sequences import shared_length

Statement = ast.Import | ast.ImportFrom

_FUTURE, _STANDARD, _THIRD_PARTY, _OWN, _RELATIVE = range(5)  # The sections, in their order.


def is_for_typing(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and syntax.last_name(statement.test) == "TYPE_CHECKING"


def module_as_written(source: Source, module: str, like: Source | None = None) -> str:
    """Name a module relatively, if that is how the file, or else `like`, names its neighbours."""
    here, there = source.package.split("."), module.split(".")
    shared = shared_length(here, there)
    dots = len(here) - shared + 1
    for model in filter(None, [None if source.is_new else source, like] if shared else []):
        statements = [each for each in model.tree.body if isinstance(each, ast.ImportFrom)]
        deepest = max((each.level for each in statements), default=0)
        has_absolute = any(
            not each.level and f"{each.module}.".startswith(f"{here[0]}.") for each in statements
        )
        if deepest >= dots or (deepest and not has_absolute):
            return "." * dots + ".".join(there[shared:])
        if has_absolute:
            break
    return module


def add_import(
    source: Source,
    wanted: Import,
    before: str,
    like: Source | None = None,
    barrier: Callable[[Source, list[Statement]], Statement | None] = lambda source, present: None,
) -> None:
    """Add an import that runs before the top-level class `before`, if there is one.

    `barrier` picks, from the imports above that class, the last that the new one must follow.
    """
    if wanted.typing_only:
        _add_for_typing(source, wanted, before, like)
        return
    source.spread(source.tree, lambda each: isinstance(each, Statement) or is_text(each))
    body = source.tree.body
    above = takewhile(lambda each: not defines(each, [before]), body)
    present = [each for each in above if isinstance(each, Statement)]
    if not any(_joins(source, each, wanted) for each in present):
        _place(source, body, _line(source, wanted, "", like), barrier(source, present))


def comment_on(source: Source, name: str) -> str:
    """Return the comment on the line that imports a name, such as a `type: ignore`."""
    _, mark, comment = source.line(_line_of(source, name)[0]).partition("#")
    # These directives are about the place of an import in its own file.
    is_local = re.fullmatch(r"\s*(noqa|isort)\b[\w\s:,]*", comment)
    return "" if is_local else mark + comment


def add_comment(source: Source, name: str, comment: str) -> None:
    """Give the import of a name a comment: on its line, or above it if it shares that."""
    line, is_alone = _line_of(source, name)
    if line and comment not in source.line(line - 1) + source.line(line):
        if is_alone and "#" not in source.line(line):
            source.change([source.edit_lines(line, line + 1, f"{source.line(line)}  {comment}\n")])
        else:
            source.insert(line, f"{source.indent(line)}{comment}\n")


def _line_of(source: Source, name: str) -> tuple[int, bool]:
    """Return the line that imports this name, or else 0, and whether it imports no other."""
    typed = syntax.for_type_checkers(source.tree.body)
    for statement in (each for each in [*source.tree.body, *typed] if isinstance(each, Statement)):
        is_single = not statement.names[1:] and statement.lineno == last_line(statement)
        for alias in statement.names:
            if bound_name_of(alias) == name:
                is_alone = is_single or has_own_line(source, alias)
                return alias.lineno if is_alone else statement.lineno, is_alone
    return 0, False


def bound_name_of(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _add_for_typing(source: Source, wanted: Import, before: str, like: Source | None) -> None:
    blocks = (each for each in source.tree.body if isinstance(each, ast.If) and is_for_typing(each))
    if not (block := next((each for each in blocks if leading_imports(each.body)), None)):
        add_import(source, Import("typing", "TYPE_CHECKING"), before)
        body = source.tree.body
        flag = next(
            each
            for each in body
            if isinstance(each, Statement) and "TYPE_CHECKING" in map(ast.unparse, each.names)
        )
        last = max(map(body.index, [flag, *leading_imports(body)]))
        line = _line(source, wanted, source.unit(), like)
        source.insert(source.span(body, last)[1], f"\nif TYPE_CHECKING:\n{line}")
    elif source.spread(block, lambda each: isinstance(each, Statement)):
        _add_for_typing(source, wanted, before, like)
    elif not any(_joins(source, each, wanted) for each in leading_imports(block.body)):
        depth = source.indent(block.body[0].lineno)
        _place(source, block.body, _line(source, wanted, depth, like), None)


def _alias(wanted: Import) -> str:
    name = wanted.name or wanted.module
    return f"{name} as {wanted.alias}" if wanted.alias else name


def _line(source: Source, wanted: Import, depth: str, like: Source | None) -> str:
    lead = depth + "lazy " * wanted.lazy
    if not wanted.name:
        return f"{lead}import {_alias(wanted)}\n"
    start = f"{lead}from {module_as_written(source, wanted.module, like)} import "
    return _from_import(source, start, [_alias(wanted)]) + "\n"


def _from_import(source: Source, start: str, names: Sequence[str]) -> str:
    if len(line := start + ", ".join(names)) <= source.width:
        return line
    depth = start.removesuffix(start.lstrip())
    inner = "".join(f"{depth}{source.unit()}{name},\n" for name in names)
    return f"{start}(\n{inner}{depth})"


def _joins(source: Source, statement: Statement, wanted: Import) -> bool:
    """Make a statement cover the import, if it is of the same module. Return whether it does."""
    names, new = list(map(ast.unparse, statement.names)), _alias(wanted)
    if syntax.is_lazy(statement) != wanted.lazy:
        return False
    if isinstance(statement, ast.Import):
        return not wanted.name and new in names
    if not wanted.name or absolute(source.package, statement) != wanted.module:
        return False
    if new in names:
        return True
    if ANY_NAME in names or " as " in new or all(" as " in name for name in names):
        return False
    at = next((at for at, name in enumerate(names) if _rank(name) > _rank(new)), len(names))
    aliases, line = statement.names, source.offset(statement.lineno)
    neighbour = aliases[min(at, len(names) - 1)]
    if last_line(statement) == statement.lineno:
        start = source.text(line, source.start(aliases[0])).rstrip("( ") + " "
        text = _from_import(source, start, [*names[:at], new, *names[at:]])
        source.change([source.edit(line, source.end(statement), text)])
    elif has_own_line(source, neighbour):
        place = neighbour.lineno + (at == len(names))
        while at < len(names) and source.is_comment(place - 1):
            place -= 1
        source.insert(place, f"{source.indent(neighbour.lineno)}{new},\n")
    else:
        gap = f"\n{' ' * neighbour.col_offset}" if source.starts_line(neighbour) else " "
        if len(source.line(neighbour.lineno)) + len(new) + 2 > source.width:
            gap = f"\n{source.indent(last_line(aliases[-1])) or source.unit()}"
        gap = gap if source.content[source.end(statement) - 1] == ord(")") else " "
        if at < len(names):
            edit = source.edit(source.start(neighbour), source.start(neighbour), f"{new},{gap}")
        else:
            edit = source.edit(source.end(neighbour), source.end(neighbour), f",{gap}{new}")
        source.change([edit])
    return True


def has_own_line(source: Source, alias: ast.alias) -> bool:
    """Tell whether an imported name and its comma are alone on their line, but for a comment."""
    return source.line(alias.lineno).partition("#")[0].strip() == f"{source.segment(alias)},"


def _rank(name: str) -> tuple[int, str]:
    """Sort constants before classes, and those before other names."""
    word = name.partition(" ")[0]
    return 0 if word.isupper() and word[1:] else 1 if word[0].isupper() else 2, word.lower()


def leading_imports(body: list[ast.stmt]) -> list[Statement]:
    """List the imports that come before any code."""
    found = []
    for statement in body:
        if isinstance(statement, Statement):
            found.append(statement)
        elif isinstance(statement, FUNCTIONS) or not (
            is_text(statement) or is_dunder(bound_name(statement))
        ):
            break
    return found


def _order(source: Source, statement: Statement) -> tuple[int, bool, bool, int, str]:
    is_from, level = isinstance(statement, ast.ImportFrom), getattr(statement, "level", 0)
    module = getattr(statement, "module", statement.names[0].name) or ""
    top = module.partition(".")[0]
    if level:
        section = _RELATIVE
    elif top == source.path.partition("/")[0]:
        section = _OWN
    elif top in sys.stdlib_module_names:
        section = _FUTURE if top == "__future__" else _STANDARD
    else:
        section = _THIRD_PARTY
    return section, syntax.is_lazy(statement), is_from, -level, module.lower()


def _place(source: Source, body: list[ast.stmt], text: str, barrier: Statement | None) -> None:
    """Put an import statement among the leading ones, in its section or in a new one."""
    [new] = leading_imports(ast.parse(text.strip()).body)
    order, present = _order(source, new), leading_imports(body)
    orders = {each: _order(source, each) for each in present}
    section = [each for each in present if orders[each][0] == order[0]]
    earlier = [each for each in section or present if orders[each] <= order]
    sorted_line = earlier[-1].lineno if earlier else section[0].lineno - 1 if section else 0
    if barrier and barrier.lineno > sorted_line:
        source.insert(source.span(body, body.index(barrier))[1], text)
    elif earlier:
        stop = source.span(body, body.index(earlier[-1]))[1]
        is_tight = not section and earlier[-1] is not present[-1] and not source.blanks(stop, 1)
        source.insert(stop, text if section or is_tight else f"\n{text}")
    elif present:
        following: ast.stmt = (section or present)[0]
        if order[0] == _FUTURE:
            following = body[is_text(body[0])]
        first = source.span(body, body.index(following))[0]
        source.insert(first, text if section else f"{text}\n")
    elif rest := body[bool(body) and is_text(body[0]) :]:
        first = source.span(body, body.index(rest[0]))[0]
        above = source.blanks(first - 1, -1)
        gap = 2 if isinstance(rest[0], (ast.ClassDef, *FUNCTIONS)) else 1
        lead = "\n" * (first - above > 1 and not text[0].isspace())
        source.change([source.edit_lines(first - above, first, lead + text + "\n" * gap)])
    else:
        source.insert(source.last_line + 1, "\n" * bool(source.content) + text)
