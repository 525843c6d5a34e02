"""Small questions about Python's syntax trees."""

import ast
import keyword
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

from aocstore.classes.languages.python.normalising import is_filler
from aocstore.classes.model.facts import ANY_NAME, Reference

Function = ast.FunctionDef | ast.AsyncFunctionDef

COMPOUND = frozenset(
    [ast.If, ast.Try, ast.TryStar, ast.With, ast.AsyncWith, ast.For, ast.AsyncFor, ast.While]
) | {ast.Match}
_PLACEHOLDERS = re.compile(r"%(?:\(\w+\))?\w|\{[^{}]*\}")


def is_identifier(name: str) -> bool:
    """Tell whether a name can be written in Python source as it is."""
    same = unicodedata.normalize("NFKC", name) == name  # The parser normalises names.
    return same and name.isidentifier() and not keyword.iskeyword(name) and name != "__debug__"


def reference(node: ast.expr) -> Reference:
    """Read a dotted name, or a subscript of one."""
    start = ["global"]
    if isinstance(node, ast.Subscript):
        start, node = ["generic", "global"], node.value
    path = []
    while isinstance(node, ast.Attribute):
        path.append(node.attr)
        node = node.value
    return [*start, node.id, *reversed(path)] if isinstance(node, ast.Name) else []


def callee(node: ast.expr) -> Reference:
    """Read the `a.b` of `a.b` or of `a.b()`."""
    return reference(node.func if isinstance(node, ast.Call) else node)


def last_name(node: ast.expr | None) -> str:
    """Return the `c` of `a.b.c` or of `a.b.c()`."""
    node = node.func if isinstance(node, ast.Call) else node
    return getattr(node, "attr", "") or getattr(node, "id", "")


def flattened(body: list[ast.stmt]) -> Iterator[tuple[Any, bool]]:
    """Yield the statements of one scope in order, each with whether it is conditional.

    A compound statement comes before those inside it. `if TYPE_CHECKING` blocks are left out.
    """
    stack: list[tuple[Iterator[Any], bool]] = [(iter(body), False)]
    while stack:
        statements, conditional = stack[-1]
        for node in statements:
            if type(node) not in COMPOUND:
                yield node, conditional
            elif (branch := _at_run_time(node)) is not None:
                stack.append((iter(branch), conditional))
                break
            else:
                yield node, True
                stack.append((iter(_inner(node)), True))
                break
        else:
            stack.pop()


def _at_run_time(node: ast.stmt) -> list[ast.stmt] | None:
    if isinstance(node, ast.If):
        test = node.test
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            return node.body if last_name(test.operand) == "TYPE_CHECKING" else None
        if last_name(test) == "TYPE_CHECKING":
            return node.orelse
    return None


def _inner(node: Any) -> list[ast.stmt]:
    clauses = [*getattr(node, "handlers", ()), *getattr(node, "cases", ())]
    blocks = [getattr(node, "body", ()), *(clause.body for clause in clauses)]
    blocks += [getattr(node, "orelse", ()), getattr(node, "finalbody", ())]
    return [statement for block in blocks for statement in block]


def header(node: Any) -> list[ast.AST]:
    """List the parts of a compound statement that are not statements."""
    parts = [getattr(node, field, None) for field in ("test", "target", "iter", "subject")]
    parts += getattr(node, "items", ())
    for clause in getattr(node, "handlers", ()):
        parts.append(ast.ExceptHandler(clause.type, clause.name, []))
    for case in getattr(node, "cases", ()):
        parts += [case.pattern, case.guard]
    return [part for part in parts if part]


def targets(node: Any) -> list[ast.expr]:
    """List what an assignment or a `del` writes to, with tuples unpacked."""
    pending = list(node.targets) if hasattr(node, "targets") else [node.target]
    found = []
    for target in pending:
        if isinstance(target, ast.Tuple | ast.List):
            pending += target.elts
        else:
            found.append(target.value if isinstance(target, ast.Starred) else target)
    return found


def is_stub(function: Function) -> bool:
    """Tell whether a function is abstract, empty, or only raises `NotImplementedError`."""
    if any(last_name(each).startswith("abstract") for each in function.decorator_list):
        return True
    body = [statement for statement in function.body if not is_filler(statement)]
    return not body or (
        len(body) == 1
        and isinstance(body[0], ast.Raise)
        and last_name(body[0].exc) == "NotImplementedError"
    )


def only_forwards(function: Function) -> bool:
    """Tell whether the whole body is `return super().same_name(arguments)`."""
    match [statement for statement in function.body if not is_filler(statement)]:
        case [ast.Return(ast.Call(ast.Attribute(ast.Call(ast.Name("super")), name)) as call)]:
            given = [*call.args, *(each.value for each in call.keywords)]
            return name == function.name and all(type(n) in (ast.Name, ast.Starred) for n in given)
    return False


def constant_calls(values: list[ast.expr]) -> list[Reference] | None:
    """List the calls in these expressions, or return None if they are not otherwise constant."""
    calls, pending = [], list(values)
    for node in pending:
        match node:
            case ast.Constant() | ast.Name():
                pass
            case ast.Attribute():
                pending.append(node.value)
            case ast.Lambda():
                pending += defaults(node.args)
            case ast.Tuple():
                pending += node.elts
            case ast.BinOp():
                pending += [node.left, node.right]
            case ast.UnaryOp():
                pending.append(node.operand)
            case ast.Call():
                calls.append(reference(node.func))
                if last_name(node) not in ("frozenset", "compile"):  # These keep no argument.
                    pending += [*node.args, *(each.value for each in node.keywords)]
            case _:
                return None
    return calls


def dotted_names(values: list[ast.expr]) -> list[Reference]:
    """List each `a.b` in some expressions, also where it starts a longer name."""
    parts = (part for value in values for part in ast.walk(value))
    found = (reference(part) for part in parts if type(part) is ast.Attribute)
    return [each for each in found if each]


def operands(values: list[ast.expr]) -> list[Reference]:
    """List the names in arithmetic, whose result is a new list or set if they are one."""
    sums = (part for value in values for part in ast.walk(value) if type(part) is ast.BinOp)
    sides = (side for each in sums if not _formats(each) for side in (each.left, each.right))
    return [reference(side) for side in sides if isinstance(side, ast.Name | ast.Attribute)]


def _formats(node: ast.BinOp) -> bool:
    return isinstance(node.op, ast.Mod) and isinstance(node.left, ast.Constant)


def is_constant(value: ast.expr | None) -> bool:
    """Tell whether arithmetic on this value can only give a value that cannot change."""
    if isinstance(value, ast.BinOp):
        return is_constant(value.left) and is_constant(value.right)
    if isinstance(value, ast.UnaryOp):
        return is_constant(value.operand)
    return isinstance(value, ast.Constant | ast.Tuple | ast.JoinedStr)


def for_type_checkers(body: list[ast.stmt]) -> Iterator[Any]:
    """Yield the statements of a module that stand under `if TYPE_CHECKING`."""
    for node in body:
        if type(node) is ast.If and last_name(node.test) == "TYPE_CHECKING":
            yield from node.body


def is_lazy(statement: ast.stmt) -> bool:
    """Tell whether this is a `lazy` import. Only the trees of Python 3.15 have the field."""
    return bool(getattr(statement, "is_lazy", False))


def defaults(arguments: ast.arguments) -> list[ast.expr]:
    return [*arguments.defaults, *filter(None, arguments.kw_defaults)]


def literal_strings(node: ast.expr | None) -> list[str] | None:
    """Read a literal identifier, or a collection of them. Return None for anything else."""
    items = node.elts if isinstance(node, ast.List | ast.Tuple | ast.Set) else [node]
    values = [item.value if isinstance(item, ast.Constant) else None for item in items]
    strings = [value for value in values if isinstance(value, str) and value.isidentifier()]
    return strings if len(strings) == len(values) else None


def template(text: ast.expr, known: Mapping[ast.expr, str] | None = None) -> str:
    """Write a string that is joined from parts, with `ANY_NAME` for those that are computed.

    The terms of a sum that are `known` are not read again.
    """
    if known and text in known:
        return known[text]
    match text:
        case ast.Constant(str(constant)):
            return _PLACEHOLDERS.sub(ANY_NAME, constant)
        case ast.JoinedStr(parts):
            return "".join(map(template, parts))
        case ast.BinOp(left, ast.Add(), right):
            return template(left, known) + template(right, known)
        case ast.BinOp(ast.Constant(str(constant)), ast.Mod(), ast.Tuple(values)):
            given = map(template, values)
            return _PLACEHOLDERS.sub(lambda _: next(given, ANY_NAME), constant)
        case ast.BinOp(form, ast.Mod()) | ast.Call(ast.Attribute(form, "format")):
            return template(form)
    return ANY_NAME


def signature(function: Function) -> str:
    """Write the parameters as in a stub, with annotations quoted so that none of them can run."""

    def parameter(each: ast.arg, optional: object = False) -> str:
        if each.annotation is None:
            return f"{each.arg}=..." if optional else each.arg
        return f"{each.arg}: {_quoted(each.annotation)}{' = ...' if optional else ''}"

    given = function.args
    positional = [*given.posonlyargs, *given.args]
    required = len(positional) - len(given.defaults)
    words = [parameter(each, place >= required) for place, each in enumerate(positional)]
    if given.posonlyargs:
        words.insert(len(given.posonlyargs), "/")
    if given.vararg or given.kwonlyargs:
        words.append(f"*{parameter(given.vararg) if given.vararg else ''}")
        words += map(parameter, given.kwonlyargs, given.kw_defaults, strict=True)
    if given.kwarg:
        words.append(f"**{parameter(given.kwarg)}")
    result = f" -> {_quoted(function.returns)}" if function.returns else ""
    return f"({', '.join(words)}){result}"


def _quoted(annotation: ast.expr) -> str:
    if isinstance(annotation, ast.Constant) and isinstance(annotation.value, str | None):
        return repr(annotation.value)
    return repr(annotation.id if isinstance(annotation, ast.Name) else ast.unparse(annotation))
