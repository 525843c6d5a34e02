"""Turns the bytes of a Python file into its facts, without running it."""

import ast
import sys
import warnings
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from aocstore.classes.languages.python import syntax
from aocstore.classes.languages.python.loading import lists_lazy_modules
from aocstore.classes.languages.python.normalising import (
    FUNCTIONS,
    Definition,
    absolute,
    parameters,
)
from aocstore.classes.languages.python.parser import annotations, effects, reflection
from aocstore.classes.languages.python.parser.flows import Flows
from aocstore.classes.languages.python.parser.members import ClassBody, may_be_metaclass
from aocstore.classes.languages.python.parser.probes import Probes
from aocstore.classes.languages.python.parser.scopes import ANY_CLASS, Scope
from aocstore.classes.model.facts import (
    ANY_NAME,
    END,
    LONGEST_NAME,
    Class,
    Load,
    Module,
    Reference,
    empty_module,
)

_WRITES = frozenset([ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Delete])
_QUIET_CALLS = frozenset(["TypeVar", "NewType", "compile", "getLogger", "namedtuple", "object"]) | {
    "frozenset",
    "set",
    "dict",
    "list",
    "tuple",
    "ParamSpec",
}
_OF_CLASSES = ("classmethod", "__new__", "__init_subclass__")
_LONGEST_DECORATOR = 60  # Lines. To prove longer functions harmless would slow a scan.


def module_name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def parse(path: str, content: bytes) -> Module:
    """Return the facts of a file, or only an error. `path` starts with its top package."""
    name = module_name(path)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(content)
        package = path.rpartition("/")[0].replace("/", ".")
        return _ModuleReader(name, package, content.splitlines()).read(tree)
    except SyntaxError as error:
        cause = f"line {error.lineno}: {error.msg}" if error.lineno else error.msg
        cause += f"; read as Python {sys.version_info.major}.{sys.version_info.minor}"
    except RecursionError, MemoryError:
        cause = "its expressions are nested too deeply"
    except ValueError as error:
        cause = str(error)
    return {**empty_module(name), "error": cause.encode(errors="replace").decode()}


class _ModuleReader:
    """Walks the statements of a module. Expressions are walked only in class bodies."""

    def __init__(self, name: str, package: str, lines: list[bytes]) -> None:
        self._module, self._package = empty_module(name), package
        self._step = 0
        self._exports: list[str] | None = None
        self._lines = lines  # Imports, bases and docstrings are blanked, as they pass no class.
        self._flows = Flows(name)
        self._probes = Probes(self._module, lines, self._flows)
        self._aliases: dict[str, str] = {}
        self._submodules: list[str] = []
        self._loads: list[Load] = []
        self._module["loads"] = self._loads

    def read(self, tree: ast.Module) -> Module:
        self._block(tree.body, Scope())
        for node in syntax.for_type_checkers(tree.body):
            self._module.setdefault("typing", {}).update(self._for_type_checkers(node))
        self._probes.finish()
        self._module["flows"] = self._flows.facts()
        called, passed = (
            " ".join(sorted(words | {self._aliases[w] for w in words & self._aliases.keys()}))
            for words in reflection.mentions(self._lines)
        )
        self._module["called"], self._module["passed"] = called, passed
        self._module["unbound"] = " ".join(sorted(reflection.unbound(self._lines)))
        if self._exports is not None:
            self._module["exports"] = self._exports
        return self._module

    def _block(self, body: list[ast.stmt], scope: Scope) -> None:
        top, suspects = scope.outer is None, self._probes.suspects
        for node, conditional in syntax.flattened(body):
            kind = type(node)
            self._step += top
            if scope.body:
                scope.body.add(node, conditional)
            self._flows.read(node)
            if suspects and (
                kind in FUNCTIONS
                or kind is ast.ClassDef
                or bisect_left(suspects, node.lineno) < bisect_left(suspects, node.end_lineno + 1)
            ):
                self._probes.read(node, scope, self._step)
            if top and _has_effects(node):
                self._module["effects"] = True
            if top and kind is ast.If and _tests_name(node.test):
                self._module["script"] = True
            if kind in _WRITES:
                self._write(node, scope, conditional)
            elif kind is ast.Expr:
                if type(node.value) is ast.Call:
                    self._call(node.value, scope)
                elif type(node.value) is ast.Constant:
                    self._blank(node.lineno + 1, node.end_lineno - 1)
            elif kind in FUNCTIONS:
                self._function(node, scope, conditional)
            elif kind is ast.ClassDef:
                self._class(node, scope, conditional)
            elif kind is ast.Import or kind is ast.ImportFrom:
                self._import(node, scope, conditional)
            elif kind is ast.Global:
                for name in node.names:
                    self._module["bindings"].setdefault(name, []).append((END - 1, True, []))
            elif top and kind in syntax.COMPOUND:
                for part in syntax.header(node):
                    for name in sorted(Definition(self._package, "").add(part)[1]):
                        self._bind(name, [], scope, conditional)
            elif top and kind is ast.TypeAlias:
                self._bind(node.name.id, [], scope, conditional)

    def _for_type_checkers(self, node: Any) -> dict[str, Reference]:
        if isinstance(node, ast.Import | ast.ImportFrom):
            return dict(self._imported(node))
        return {name: [] for name in Definition(self._package, "").add(node)[1]}

    def _bind(self, name: str, value: Reference, scope: Scope, conditional: bool) -> None:
        if scope.outer is None:
            self._module["bindings"].setdefault(name, []).append((self._step, conditional, value))
        else:
            agrees = not conditional or scope.names.get(name, value) == value
            scope.names[name] = value if agrees else []

    def _write(self, node: Any, scope: Scope, conditional: bool) -> None:
        if type(node) is ast.AnnAssign:
            if scope.member:
                names = annotations.names_in(node.annotation, quoted=not scope.body)
                scope.member[0].note(scope.member[1], names)
            if node.value is None:
                return
        outermost = set(node.targets) if type(node) is ast.Assign else set()
        for target in syntax.targets(node):
            if type(target) is ast.Attribute:
                self._probes.patch(target.value, target.attr, scope, self._step)
            elif type(target) is ast.Name:
                whole = type(node) is ast.AnnAssign or target in outermost
                value = scope.reference(node.value) if whole else []
                if whole and not value and reflection.class_of(node.value):
                    value = ANY_CLASS
                self._bind(target.id, value, scope, conditional)
                if scope.outer is None and whole and syntax.is_constant(node.value):
                    self._module.setdefault("constants", []).append(target.id)
                if target.id == "__all__" and scope.outer is None:
                    self._export(getattr(node, "value", None), extends=not whole)

    def _export(self, names: ast.expr | None, extends: bool) -> None:
        listed, before = syntax.literal_strings(names), self._exports if extends else []
        self._exports = None if listed is None or before is None else before + listed

    def _call(self, call: ast.Call, scope: Scope) -> None:
        function = call.func
        if type(function) is ast.Name:
            if function.id == "delattr" and len(call.args) > 1:
                for name in syntax.literal_strings(call.args[1]) or ():
                    self._probes.patch(call.args[0], name, scope, self._step)
        elif scope.outer is None and syntax.reference(function)[1:-1] == ["__all__"]:
            adds = call.args and syntax.last_name(function) in ("append", "extend")
            self._export(call.args[0] if adds else None, extends=True)

    def _import(self, node: ast.Import | ast.ImportFrom, scope: Scope, conditional: bool) -> None:
        self._note_roots(node)
        self._blank(node.lineno, node.end_lineno or 0)
        for name, value in self._imported(node):
            self._bind(name, value, scope, conditional)
            if syntax.is_lazy(node):
                self._module.setdefault("lazy", []).append(name)
        source = "" if isinstance(node, ast.Import) else absolute(self._package, node)
        may_wait = conditional or syntax.is_lazy(node) or lists_lazy_modules(self._module)
        when: Any = "later" if scope.local else "maybe" if may_wait else "always"
        for each in node.names:
            self._loads.append((source, each.name, when) if source else (each.name, "", when))
            if each.asname:
                self._aliases[each.asname] = each.name
                self._flows.add(f".{each.asname}", f".{each.name}")
            elif "." in each.name and not scope.local:
                self._submodules.append(each.name)
            elif (source, each.name) == ("__future__", "annotations"):
                self._module["postpones"] = True

    def _imported(self, node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, Reference]]:
        for each in node.names:
            if isinstance(node, ast.Import):
                module = each.name if each.asname else each.name.partition(".")[0]
                yield each.asname or module, ["import", module]
            else:
                taken = [] if each.name == ANY_NAME else [each.name]
                yield each.asname or each.name, ["import", absolute(self._package, node), *taken]

    def _blank(self, first: int, last: int) -> None:
        self._lines[first - 1 : last] = [b""] * (last - first + 1)

    def _note_roots(self, node: ast.Import | ast.ImportFrom) -> None:
        """Keep an import as it is written, since that shows where the import roots are."""
        names = [each.name for each in node.names]
        if isinstance(node, ast.Import):
            for name in names:
                self._module.setdefault("absolute", {}).setdefault(name, [])
        elif node.level:
            self._module["climbs"] = max(node.level, self._module.get("climbs", 0))
        else:
            self._module.setdefault("absolute", {}).setdefault(node.module or "", []).extend(names)

    def _function(self, node: syntax.Function, scope: Scope, conditional: bool) -> None:
        self._bind(node.name, [], scope, conditional)
        inner = Scope(
            f"{scope.prefix}{node.name}.<locals>.",
            scope.outer if scope.body else scope,
            {each.arg: [] for each in parameters(node.args)},
            scope.owner,
            member=scope.member or ((scope.body, node.name) if scope.body else None),
            selves=_selves(node) if scope.body else scope.selves,
            function=node,
            number=scope.number,
            local=True,
        )
        if scope.member:
            for note in annotations.of_function(node).values():
                scope.member[0].note(scope.member[1], annotations.names_in(note))
            scope.member[0].note(scope.member[1], annotations.in_bounds(node))
        elif scope.outer is None and (node.end_lineno or 0) - node.lineno < _LONGEST_DECORATOR:
            if effects.only_wraps(node):
                self._module.setdefault("wrappers", []).append(node.name)
            if (touched := effects.touched_by_decorator(node)) is not None:
                self._module.setdefault("touches", {})[node.name] = touched
        owner = scope.owner["name"].rpartition(".")[2] if scope.owner else ""
        self._flows.enter(node, owner, inner.selves, is_inner=not scope.body)
        self._block(node.body, inner)
        self._flows.leave()

    def _class(self, node: ast.ClassDef, scope: Scope, conditional: bool) -> None:
        facts: Class = {
            "name": scope.prefix + node.name,
            "line": node.lineno,
            "step": END if scope.local else self._step,
            "bases": [scope.reference(base) for base in node.bases],
            "members": {},
        }
        if scope.local:
            facts["local"] = True
        if conditional or scope.conditional:
            facts["conditional"] = True
        if node.decorator_list:
            called = [d.func if isinstance(d, ast.Call) else d for d in node.decorator_list]
            facts["decorators"] = [scope.reference(each) for each in called]
            if any(map(_makes_slots, node.decorator_list)):
                facts["slotted"] = True
        if all(facts["bases"]) and not node.keywords:
            self._blank(node.lineno, max([node.lineno, *(b.end_lineno or 0 for b in node.bases)]))
        if given := [base.slice for base in node.bases if isinstance(base, ast.Subscript)]:
            facts["subscripts"] = list(map(_subscripts, node.bases))
            facts["noted"] = sorted({n for each in given for n, _ in annotations.names_in(each)})
        for keyword in node.keywords:
            if keyword.arg == "metaclass":
                facts["metaclass"] = scope.reference(keyword.value)
            else:
                facts["keywords"] = True
        self._flows.define(node)
        classes = self._module["classes"]
        itself = ["class", str(len(classes))]
        classes.append(facts)
        if may_be_metaclass(facts):
            self._probes.metaclasses[itself[1]] = range(node.lineno, (node.end_lineno or 0) + 1)
        if scope.member:
            scope.member[0].note(scope.member[1], annotations.in_bounds(node))
        around = scope.body.type_parameters if scope.body else set()
        body = ClassBody(facts, self._package, annotations.type_parameters(node) | around)
        inner = Scope(f"{facts['name']}.", scope.outer if scope.body else scope, {}, facts, body)
        inner.local, inner.conditional = scope.local, "conditional" in facts
        inner.member, inner.number = scope.member, itself[1]
        self._block(node.body, inner)
        body.finish(self._submodules)
        if max(map(len, [facts["name"], *facts["members"]])) > LONGEST_NAME:
            raise ValueError(f"line {node.lineno}: a name has over {LONGEST_NAME:,} characters")
        if nested := {name: value for name, value in inner.names.items() if value}:
            facts["nested"] = nested
        self._bind(node.name, itself, scope, conditional)


def _selves(method: syntax.Function) -> dict[str, str]:
    first = [*method.args.posonlyargs, *method.args.args][:1]
    words = {method.name, *map(syntax.last_name, method.decorator_list)}
    if not first or "staticmethod" in words:
        return {"__class__": "cls"}
    is_class = first[0].arg == "cls" or not words.isdisjoint(_OF_CLASSES)
    return {"__class__": "cls", first[0].arg: "cls" if is_class else "self"}


def _has_effects(node: Any) -> bool:
    """Tell whether a statement at a module's top level may do more than to bind names."""
    if type(node) in FUNCTIONS:
        return any(syntax.last_name(each) != "overload" for each in node.decorator_list)
    if type(node) in _WRITES and any(type(each) is not ast.Name for each in syntax.targets(node)):
        return True
    value = getattr(node, "value", None)
    is_call = type(value) is ast.Call and syntax.last_name(value) not in _QUIET_CALLS
    return is_call or type(node) is ast.Raise


def _tests_name(test: ast.expr) -> bool:
    return any(getattr(each, "id", "") == "__name__" for each in ast.walk(test))


def _subscripts(base: ast.expr) -> int:
    return len(getattr(base.slice, "elts", [0])) if isinstance(base, ast.Subscript) else 0


def _makes_slots(decorator: ast.expr) -> bool:
    by_default = syntax.last_name(decorator) in ("define", "frozen", "mutable")
    keywords = {each.arg for each in getattr(decorator, "keywords", ())}
    return by_default or not keywords.isdisjoint(["slots", None])  # None is that of `**options`.
