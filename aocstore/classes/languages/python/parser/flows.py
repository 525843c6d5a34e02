"""Records where the values in a file may go, so that a class can be traced to reflection.

The places are those of `facts.Module.flows`. Statements count in any order, a collection stands
for its items, and the variables of a function are replaced by what they may hold.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from aocstore.classes.languages.python import syntax
from aocstore.classes.languages.python.normalising import parameters
from aocstore.classes.model.facts import ANY_NAME

_COPYING = frozenset(
    {"list", "tuple", "set", "frozenset", "dict", "OrderedDict", "deque", "sorted", "reversed"}
    | {"enumerate", "zip", "iter", "next", "chain", "from_iterable", "filter", "cast", "min", "max"}
    | {"resolve_name", "deepcopy", "defaultdict", "fromkeys", "choice", "product", "islice", "ref"}
)
_TAKING = frozenset(
    {"get", "pop", "values", "items", "keys", "copy", "setdefault", "popitem", "popleft", "union"}
)
_PUTTING = frozenset(["append", "appendleft", "add", "extend", "insert", "update", "setdefault"])
_KEEPING_NOTHING = frozenset(
    {"isinstance", "issubclass", "hasattr", "len", "str", "repr", "int", "bool", "super", "range"}
    | {"print", "join", "format", "split", "startswith", "_"}
)
_CALLING = frozenset(["map", "filter", "partial", "submit"])
_TURNING_ATTRIBUTES = {"__class__": "type:", "__dict__": "in:"}
_OWN = ("__name__", "__qualname__", "__module__", "__doc__")
_TURNS = {"type": "type:", "__subclasses__": "heir:", "vars": "in:", "getmembers": "in:"}
_KNOWN = (
    _COPYING | _TAKING | _PUTTING | _KEEPING_NOTHING | _CALLING | {*_TURNS, "getattr", "globals"}
)
_CLASS_NAME = re.compile(r"(?:\w++[.:])*+([A-Z]\w*+)")
_SHARING = (ast.Name, ast.Attribute, ast.Subscript, ast.Call)
_AROUND_VARIABLE = re.compile(r"((?:\w+:)*+)(\w++)([()].*|)")
_MOST_REPLACED = 200  # In a longer function variables stay, as replacing them is quadratic.
_CONSTRUCTORS = ("__init__", "__new__")
_PARTS: dict[type, tuple[str, ...]] = {
    **dict.fromkeys([ast.Subscript, ast.Starred, ast.Await], ("value",)),
    **dict.fromkeys([ast.Tuple, ast.List, ast.Set], ("elts",)),
    **dict.fromkeys([ast.ListComp, ast.SetComp, ast.GeneratorExp], ("elt",)),
    ast.BoolOp: ("values",),
    ast.DictComp: ("key", "value"),
    ast.Dict: ("keys", "values"),
    ast.IfExp: ("body", "orelse"),
}
_UNKEPT_PARTS = {
    ast.Compare: ("left", "comparators"),
    ast.UnaryOp: ("operand",),
    ast.JoinedStr: ("values",),
    ast.TemplateStr: ("values",),
    ast.FormattedValue: ("value",),
}


class Flows:
    """Gathers the flows of one module, as its reader comes by each statement."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._into: dict[str, set[str]] = defaultdict(set)
        self._locals: dict[str, list[str]] = {}
        self._shared: dict[str, list[str]] = {}  # The collections that a variable may be.
        self._pending: list[tuple[str, list[str]]] = []
        self._functions: list[str] = []
        self._owner = ""

    def facts(self) -> dict[str, str]:
        self._settle()
        return {place: " ".join(sorted(found)) for place, found in self._into.items() if found}

    def define(self, node: ast.ClassDef) -> None:
        """Give a class to its decorators, and the arguments of its calls to its fields."""
        for decorator in node.decorator_list:
            self._give(self._values(decorator), "0", [f".{node.name}"])
        for each in node.body:
            if isinstance(each, ast.AnnAssign) and isinstance(each.target, ast.Name):
                self.add(f".{each.target.id}", f".{node.name}({ANY_NAME}")

    def enter(
        self, node: syntax.Function, owner: str, selves: dict[str, str], is_inner: bool
    ) -> None:
        """Start a function. It shares its variables with the functions inside it."""
        name = owner if node.name in _CONSTRUCTORS and owner else node.name
        if not self._functions:
            self._settle()
            self._owner = owner
        elif is_inner:
            name = f"{self._functions[-1]}__{name}"
            self._locals.setdefault(node.name, []).append(f".{name}")
        for default in syntax.defaults(node.args):
            self.add(f".{name}({ANY_NAME}", default)
        if node.decorator_list:
            self._pending.append((f".{name}", [f".{name})"]))  # It may be a property.
        self._functions.append(name)
        given, place = node.args, 0
        for each in parameters(given):
            if each.arg in selves:
                found = [f"{selves[each.arg]}@{owner}"]
            else:
                keys = ANY_NAME if each in (given.vararg, given.kwarg) else f"{place}|{each.arg}"
                found, place = [f".{name}({keys}"], place + 1
            self._locals.setdefault(each.arg, []).extend(found)

    def leave(self) -> None:
        self._functions.pop()
        if not self._functions:
            self._settle()

    def add(self, place: str, value: ast.expr | str) -> None:
        if found := [value] if isinstance(value, str) else self._values(value):
            self._pending.append((place, found))

    def read(self, node: Any) -> None:
        """Note the flows in a statement, without the statements inside it."""
        kind = type(node)
        if kind is ast.Expr:
            self._values(node.value)
        elif kind is ast.Assign:
            found = self._values(node.value)
            for target in node.targets:
                self._assign(target, found)
                if type(target) is ast.Name and type(node.value) in _SHARING:
                    self._shared[target.id] = found
        elif kind is ast.Return:
            self._return(node.value)
        elif kind is ast.If or kind is ast.While or kind is ast.Assert:
            self._values(node.test)
        elif kind is ast.For or kind is ast.AsyncFor:
            self._assign(node.target, self._values(node.iter))
        elif kind is ast.AnnAssign or kind is ast.AugAssign:
            self._assign(node.target, self._values(node.value))
        elif kind is ast.With or kind is ast.AsyncWith:
            for item in node.items:
                self._assign(item.optional_vars, self._values(item.context_expr))
        elif kind is ast.Match:
            self._values(node.subject)
        elif kind is ast.Raise:
            self._values(node.exc)
        elif kind is ast.Global:
            self._pending += [(f".{name}", [name]) for name in node.names]

    def _return(self, value: ast.expr | None) -> None:
        if (found := self._values(value)) and self._functions:
            self._pending.append((f".{self._functions[-1]})", found))

    def _assign(self, target: Any, found: list[str]) -> None:
        kind = type(target)
        if kind is ast.Name:
            if self._functions:
                self._locals.setdefault(target.id, []).extend(found)
            elif found:
                self._pending.append((f".{target.id}", found))
        elif kind is ast.Attribute:
            if found:
                self._pending.append((f".{target.attr}", found))
        elif kind is ast.Subscript:
            self._put(self._values(target.value), found + self._values(target.slice))
        elif kind is ast.Starred:
            self._assign(target.value, found)
        elif target:
            for each in target.elts:
                self._assign(each, found)

    def _put(self, collections: list[str], found: list[str]) -> None:
        for place in collections if found else ():
            if place in self._locals:
                self._pending += [(e, found) for e in self._shared.get(place, ()) if e[-1] != ")"]
                self._locals[place] += found
            else:
                self._pending.append((place, found))

    def _values(self, node: Any) -> list[str]:
        """List the places that the value of an expression may come from, and note its calls."""
        kind = type(node)
        if kind is ast.Name:
            return [node.id]
        if kind is ast.Constant:  # A class may be looked up by its name.
            name = type(node.value) is str and _CLASS_NAME.fullmatch(node.value)
            return [f".{name[1]}"] if name else []
        if kind is ast.Attribute:
            if turn := _TURNING_ATTRIBUTES.get(node.attr):
                return [turn + each for each in self._values(node.value)]
            if type(node.value) is not ast.Name:
                self._values(node.value)
            return [] if node.attr in _OWN else [f".{node.attr}"]
        if kind is ast.Call:
            return self._call(node)
        if kind is ast.Yield or kind is ast.YieldFrom:
            self._return(node.value)
        elif kind is ast.NamedExpr:
            self._assign(node.target, found := self._values(node.value))
            return found
        elif kind is ast.Lambda:
            return self._lambda(node)
        elif kind is ast.BinOp:
            operands, joins = [], type(node.op) in (ast.Add, ast.BitOr)
            while type(node) is ast.BinOp:  # A long sum is deeper than Python's stack.
                operands.append(node.right)
                node = node.left
            return self._all([node, *operands]) * joins
        elif kind is ast.Interpolation:  # A t-string gives its values out by these attributes.
            self.add(".value", node.value)
            self.add(".values", ".value")
        elif kind is ast.IfExp:
            self._values(node.test)
        for clause in getattr(node, "generators", ()):
            self._assign(clause.target, self._values(clause.iter))
            self._all(clause.ifs)
        found = []
        for field in _PARTS.get(kind) or _UNKEPT_PARTS.get(kind, ()):
            part = getattr(node, field)
            found += self._all(part) if type(part) is list else self._values(part)
        return found if kind in _PARTS else []

    def _lambda(self, node: ast.Lambda) -> list[str]:
        name = self._unique(node.lineno)
        for each in parameters(node.args):
            self._locals.setdefault(each.arg, [f".{each.arg}"]).append(f"{name}({ANY_NAME}")
        self.add(f"{name})", node.body)
        return [name]

    def _unique(self, number: int) -> str:
        return "." + re.sub(r"\W", "_", f"{self._module}_{number}")

    def _all(self, nodes: Sequence[ast.expr]) -> list[str]:
        found = []
        for node in nodes:
            if type(node) is ast.Name:
                found.append(node.id)
            else:
                found += self._values(node)
        return found

    def _call(self, node: ast.Call) -> list[str]:
        function, receiver = node.func, []
        if type(function) is ast.Attribute:
            name, receiver = function.attr, self._values(function.value)
            callees = [f".{self._owner if name in _CONSTRUCTORS else name}"]
        elif type(function) is ast.Name:
            callees = [name := function.id]
        else:
            name, callees = "", self._values(function)
        if name in _KNOWN:
            given = self._all([*node.args, *(each.value for each in node.keywords)])
            if name in _KEEPING_NOTHING:
                return []
            if name == "getattr":
                names = syntax.literal_strings(node.args[1]) if node.args[1:] else None
                found = [f".{e}" for e in names or ()] or [f"at:{e}" for e in given[:1]]
                return found + given[1:]
            if name == "globals":
                return [f"in:.{self._module.rpartition('.')[2]}"]
            if name in _TURNS:
                return [_TURNS[name] + each for each in given[:1] or receiver]
            if name in _CALLING:
                self._give(callees := given[:1], ANY_NAME, given[1:])
            elif name in _PUTTING:
                self._put(receiver, given)
            if name in _COPYING:
                return given
            if name in _TAKING and receiver:
                return receiver + given[1:]
            if name not in _CALLING:
                self._give(callees, ANY_NAME, given)
        else:
            values = node.args
            if values and getattr(values[0], "id", "") in ("self", "cls"):
                if name in _CONSTRUCTORS:
                    values = values[1:]
                elif receiver and receiver[0].lstrip("._")[:1].isupper():  # As in `A.f(self, x)`.
                    self._give(callees, ANY_NAME, self._all(values[1:]))
            for place, value in enumerate(values):
                key = ANY_NAME if type(value) is ast.Starred else str(place)
                self._give(callees, key, self._values(value))
            for keyword in node.keywords:
                self._give(callees, keyword.arg or ANY_NAME, self._values(keyword.value))
        return [f"{each})" for each in callees]

    def _give(self, callees: list[str], key: str, found: list[str]) -> None:
        for each in callees if found else ():
            self._pending.append((f"{each}({key}", found))

    def _settle(self) -> None:
        """Replace each variable in the pending flows by the places that it may come from."""
        known: dict[str, set[str]] = {}
        if sum(map(len, self._locals.values())) > _MOST_REPLACED:
            start = self._unique(len(self._into))
            known = {name: {f"{start}_{name}"} for name in self._locals}
            self._pending += self._locals.items()
            self._locals = {}
        for place, found in self._pending:
            for to in [place] if place[0] in ".?" else self._origins(place, known):
                into = self._into[to]
                for each in found:
                    if each[0] == ".":
                        into.add(each)
                    else:
                        into |= known.get(each) or self._origins(each, known)
        self._pending, self._locals, self._shared = [], {}, {}

    def _origins(self, place: str, known: dict[str, set[str]]) -> set[str]:
        if place not in known:
            known[place] = found = set()
            if place in self._locals:
                pending, seen = [place], {place}
                for variable in pending:
                    for each in self._locals[variable]:
                        if each not in self._locals:
                            found |= self._origins(each, known)
                        elif each not in seen:
                            seen.add(each)
                            pending.append(each)
            elif place.isidentifier():
                found.add(f".{place}")
            elif parts := _AROUND_VARIABLE.fullmatch(place):
                found.update(parts[1] + each + parts[3] for each in self._origins(parts[2], known))
            else:
                found.add(place)
        return known[place]
