"""Finds the places where a file looks at classes or objects other than by a plain lookup.

Walking every expression would double the time of a scan, so a search of the text comes first.
"""

import ast
import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from aocstore.classes.languages.python import syntax
from aocstore.classes.model.facts import ANY_NAME, Action, is_dunder

_SIGNS = (
    *(b"attr(", b"attr_static", b"dir(", b"getmembers", b"AttributeError", b"patch(", b"patch."),
    *(b"__dict__", b"vars(", b"__annotations__", b"__doc__", b"getdoc", b"__func__", b"cast("),
    *(b"mro(", b"mro__", b"base__", b"bases__", b"__subclasses__", b"type("),
    *(b"globals()", b"__path__", b"type_hints", b"get_annotations", b"case "),
    *(b"dataclass(", b"total_ordering(", b"except Exception", b"except:"),
    *(b"locals()", b"original_bases", b"classify_class_attrs", b"getclasstree"),
    *(b"__annotate__", b"__static_attributes__"),
)
_OF_ATTRIBUTES: dict[str, Action] = {
    **dict.fromkeys(["__bases__", "__base__", "__orig_bases__", "__mro__", "mro"], "bases"),
    **dict.fromkeys(["__dict__", "__static_attributes__"], "own"),
    **dict.fromkeys(["__annotations__", "__annotate__"], "hints"),
    "__subclasses__": "subclasses",
}
_INHERITED = ("__orig_bases__", "__annotations__")  # These are in the `__dict__` of a class.
_OF_FUNCTIONS: dict[str, Action] = {
    **dict.fromkeys(["hasattr", "getattr", "getattr_static"], "get"),
    **dict.fromkeys(["dir", "getmembers", "getmembers_static"], "list"),
    **dict.fromkeys(["vars", "delattr", "dataclass", "total_ordering"], "own"),
    **dict.fromkeys(["get_type_hints", "get_annotations"], "hints"),
    **dict.fromkeys(["getmro", "get_original_bases"], "bases"),
    **dict.fromkeys(["classify_class_attrs", "getclasstree"], "bases"),
    "setattr": "set",
}
_LISTS = ("getmembers", "getmembers_static", "dir", "vars")
THIS_MODULE = ast.Name("__name__")
THIS_SCOPE = ast.Name("__name__")  # This is the module only outside functions and classes.
_LOOKING = frozenset([ast.Attribute, ast.Call, ast.Compare, ast.Subscript, ast.MatchClass])
_CHANGES = frozenset(["update", "pop", "setdefault", "clear"])
_COMPARISONS = re.compile(rb" (?:is |is not |[!=]= )(?:[A-Z]\w*+|cls|\w++\.__class__)\.[a-z_]")
_TESTS = re.compile(rb"isinstance\([^()]*(?:\([^()]*\))?")
_CLASS_NAMES = re.compile(rb"[A-Z]\w*+(?:[(,)\]}:\n]| +(?:#|if |else ))")
_UNBOUND = re.compile(rb"[A-Z]\w*+\.[a-z_]\w*+(?!\(\s*(?:self\b|cls\b|\)))")


class Look(NamedTuple):
    """What an expression does with `owner`, and a glob of the names that it may concern."""

    action: Action
    owner: ast.expr
    names: str = ANY_NAME


def suspect_lines(text: bytes, others: Sequence[re.Pattern[bytes]]) -> list[int]:
    """Number, in order, the lines on which `looks` or another pattern may find something."""
    places = [
        each.start() for pattern in (_COMPARISONS, *others) for each in pattern.finditer(text)
    ]
    for sign in _SIGNS:
        place = text.find(sign)
        while place >= 0:
            places.append(place)
            place = text.find(sign, place + 1)
    numbers, number, start = [], 1, 0
    for place in sorted(places):
        number += text.count(b"\n", start, place)
        numbers.append(number)
        start = place
    return numbers


def mentions(lines: Sequence[bytes]) -> tuple[set[str], set[str]]:
    """Return the capitalised words that may be called, and those that may be used as values."""
    text = _TESTS.sub(b"", b"\n".join(lines)) + b"\n"
    found = [each.decode() for each in set(_CLASS_NAMES.findall(text))]
    called = {each[:-1] for each in found if each[-1] == "("}
    passed = {each[:-1].partition(" ")[0] for each in found if each[-1] != "("}
    return called, passed


def unbound(lines: Sequence[bytes]) -> set[str]:
    """Return each `A.f` that may be called with another object than `self`."""
    return {each.decode() for each in set(_UNBOUND.findall(b"\n".join(lines)))}


def looks(nodes: Sequence[ast.AST]) -> list[Look]:
    """List the reflection among all the nodes of one statement, which has parents first."""
    keys: dict[ast.AST, str | None] = {}
    found = []
    for written in (each for each in nodes if type(each) in _LOOKING):
        node = _as_attribute(written)
        found += _about_places(node)
        match node:
            case ast.Subscript(table, key, ast.Load()) | ast.Compare(key, [_], [table]):
                keys[table] = _glob(key)
            case ast.Call(ast.Attribute(table, "get"), [key, *_]):
                keys[table] = _glob(key)
            case ast.Subscript(table):
                keys[table] = None  # Only an instance has a `__dict__` that can be changed.
            case ast.Attribute(table, method) if method in _CHANGES:
                keys[table] = None
            case ast.Attribute(owner, name, ast.Load()) if name in _OF_ATTRIBUTES:
                found += _reading(owner, name, keys.get(written, ANY_NAME))
            case ast.Call(ast.Name("eval" | "exec" | "__import__"), arguments):
                keys |= {each: None for each in arguments if not getattr(each, "args", True)}
            case ast.Call(ast.Name("globals" | "locals" | "vars" | "dir" as name), []):
                if node not in keys:
                    found.append(Look("classes", THIS_MODULE if name == "globals" else THIS_SCOPE))
            case ast.Call(ast.Name("vars"), [owner]):
                found += _reading(owner, "__dict__", keys.get(node, ANY_NAME))
            case ast.MatchClass(owner, _, names_asked):
                found += [Look("get", owner, name) for name in names_asked]
            case ast.Call(ast.Attribute(_, "multiple"), [owner], keywords):
                found += [Look("set", owner, each.arg or ANY_NAME) for each in keywords]
            case ast.Call(function, [owner, *others]):
                name = syntax.last_name(function)
                if name == "object" or name in _OF_FUNCTIONS:  # The first is `patch.object`.
                    names = _glob(others[0]) if others else keys.get(node, ANY_NAME)
                    if names:
                        found.append(Look(_OF_FUNCTIONS.get(name, "set"), owner, names))
    return found


def _as_attribute(node: ast.AST) -> ast.AST:
    """Turn `getattr(x, "__mro__")`, `type.mro(x)` and the like into a plain lookup on `x`."""
    match node:
        case ast.Call(function, [owner, ast.Constant(str(name)), *_]):
            is_lookup = syntax.last_name(function) in ("getattr", "getattr_static")
        case ast.Call(ast.Attribute(ast.Name("type"), name), [owner]):
            is_lookup = True
        case _:
            return node
    return ast.Attribute(owner, name, ast.Load()) if is_lookup and name in _OF_ATTRIBUTES else node


def _reading(owner: ast.expr, name: str, keys: str | None) -> list[Look]:
    """Tell what reading a special attribute looks at. Of a `__dict__`, only `keys` are read."""
    if name == "__dict__":
        if keys in _INHERITED:
            return [Look(_OF_ATTRIBUTES[keys], owner)]
        return [Look("own", owner, keys)] if keys else []
    owners = [owner]
    if name in _INHERITED and not _is_named_as_class(owner):
        owners.append(ast.Attribute(owner, "__class__", ast.Load()))
    return [Look(_OF_ATTRIBUTES[name], each) for each in owners]


def _is_named_as_class(node: ast.expr) -> bool:
    return bool(class_of(node) or re.match("[A-Z]|cls$", syntax.last_name(node)))


def _about_places(node: ast.AST) -> list[Look]:
    """Find what can tell copies of a function apart, or can notice a new class or module."""
    match node:
        case ast.Compare(left, [operator], [ast.Attribute(owner, name)]):
            is_test = isinstance(operator, ast.Is | ast.IsNot) or (
                _is_named_as_class(owner) and isinstance(operator, ast.Eq | ast.NotEq)
            )
            is_same = any(getattr(each, "attr", "") == name for each in ast.walk(left))
            return [Look("own", owner, name)] if is_test and is_same else []
        case ast.Attribute(member, "__doc__", ast.Load()) | ast.Call(
            ast.Name("getdoc") | ast.Attribute(_, "getdoc"), [member]
        ):
            if isinstance(member, ast.Attribute):
                return [Look("doc", member.value, member.attr)]
            is_class = class_of(member) or syntax.last_name(member) in ("self", "cls")
            return [] if is_class else [Look("doc", ast.Name("self"))]
        case ast.Call(function, [owner, *_]) if syntax.last_name(function) in _LISTS:
            return [_listing(owner)]
        case ast.Attribute(owner, "__dict__"):
            return [_listing(owner)]
        case ast.Call(_, [ast.Attribute(package, "__path__"), *_]):
            return [Look("modules", package)]
        case ast.Call(_, [ast.Name("__path__"), *_]):
            return [Look("modules", THIS_MODULE)]
    return []


def _listing(owner: ast.expr) -> Look:
    return Look("classes", THIS_MODULE if "__name__" in _names(owner) else owner)


def searched_by_hand(nodes: Sequence[ast.AST]) -> set[ast.AST]:
    """Return the parts of each `for c in order` that only seeks given names, or `c` in a table.

    One more class in the order makes no difference to such a loop.
    """
    found: set[ast.AST] = set()
    for loop in nodes:
        for clause in [loop] if type(loop) is ast.For else getattr(loop, "generators", ()):
            parts = list(ast.walk(loop))
            uses = {n for n in parts if getattr(n, "id", 0) == getattr(clause.target, "id", 1)}
            if uses and not uses - {clause.target} - set(map(_sought_in, parts)):
                found.update(ast.walk(clause.iter))
    return found


def _sought_in(node: ast.AST) -> ast.AST | None:
    match node:
        case ast.Call(ast.Attribute(_, "update"), [ast.Call(ast.Name("getattr"), [owner, *_])]):
            return owner
        case ast.Call(ast.Attribute(table, "get"), [key, *_]):
            pass
        case ast.Subscript(table, key) | ast.Compare(key, [ast.In() | ast.NotIn()], [table]):
            pass
        case _:
            return None
    match table, key:
        case ast.Attribute(owner, "__dict__") | ast.Call(ast.Name("vars"), [owner]), ast.Constant():
            return owner
    return key


def tried(node: ast.stmt) -> Iterator[Look]:
    """Yield the lookups in a `try` or a `with suppress` that catches `AttributeError`.

    Where any exception is caught, only a lookup that is a whole step is meant as a test.
    """
    parts = (each for part in syntax.header(node) for each in ast.walk(part))
    if any(getattr(each, "id", "") == "AttributeError" for each in parts):
        for statement in getattr(node, "body", ()):
            for each in ast.walk(statement):
                if isinstance(each, ast.Attribute):
                    yield Look("get", each.value, each.attr)
    elif any(
        syntax.last_name(each.type) in ("", "Exception") for each in getattr(node, "handlers", ())
    ):
        for statement in getattr(node, "body", ()):
            if isinstance(value := getattr(statement, "value", None), ast.Attribute):
                yield Look("get", value.value, value.attr)


def class_of(node: ast.expr) -> ast.expr | None:
    """Return the `x` of `type(x)` or of `x.__class__`."""
    match node:
        case ast.Call(ast.Name("type"), [instance]) | ast.Attribute(instance, "__class__"):
            return instance
    return None


def is_instance(node: ast.expr, function: syntax.Function | None) -> bool:
    """Tell whether a value is `super()`, or the instance that a descriptor is given."""
    if function and function.name in ("__get__", "__set__", "__delete__"):
        return getattr(node, "id", "") in [each.arg for each in function.args.args[1:2]]
    return isinstance(node, ast.Call) and syntax.last_name(node) == "super"


def may_be_module(node: ast.expr, variables: Container[str]) -> bool:
    """Tell whether a value is a global or an attribute of one, or is named as a module would be."""
    dotted = syntax.reference(node)
    is_global = dotted[:1] == ["global"] and dotted[1] not in variables
    return is_global or bool(re.search(r"(mod|module)$", syntax.last_name(node)))


def sure_attributes(variable: str, function: syntax.Function) -> list[str]:
    """List the attributes that a function reads on a variable, outside all conditions."""
    plain = (each for each in function.body if type(each) in (ast.Expr, ast.Assign, ast.Assert))
    nodes = (each for part in plain for each in ast.walk(part) if type(each) is ast.Attribute)
    own = (each for each in nodes if getattr(each.value, "id", "") == variable)
    return sorted({e.attr for e in own if type(e.ctx) is ast.Load and not is_dunder(e.attr)})


def looped_over(variable: str, function: syntax.Function) -> set[str] | None:
    """Return the names in what a loop takes the variable from, or None if no loop does."""
    for loop in ast.walk(function):
        if isinstance(loop, ast.For | ast.comprehension) and variable in _names(loop.target):
            return _names(loop.iter)
    return None


def _names(node: ast.expr) -> set[str]:
    return {each.id for each in ast.walk(node) if type(each) is ast.Name}


def _glob(name: ast.expr) -> str:
    """Describe the names that an expression may give."""
    return re.sub(r"[^\w*]", "_", re.sub(r"\*+", ANY_NAME, syntax.template(name)))
