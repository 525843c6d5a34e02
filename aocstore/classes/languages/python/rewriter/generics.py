"""Writes the bases of a new superclass, which is generic where those of its subclasses are."""

import ast
import re
import sys
from collections.abc import Iterator, Sequence

from aocstore.classes.languages.python.resolving import Target
from aocstore.classes.languages.python.rewriter import bodies
from aocstore.classes.languages.python.rewriter.workspace import Workspace
from aocstore.classes.model.hierarchy import ClassNode
from aocstore.support.sequences import numbered

_Parameter = ast.TypeVar | ast.ParamSpec | ast.TypeVarTuple

_WORD = re.compile(r"\w+")
_DOTTED = re.compile(r"\w+(\.\w+)*")
_UNPACKED = re.compile(r"\*[\w.]+|[\w.]*Unpack\[[\w.]+\]")


class Bases:
    """The bases as the first of `nodes` writes them, with a type variable where they differ."""

    def __init__(self, work: Workspace, nodes: Sequence[ClassNode]) -> None:
        self._work, self._nodes, self._model = work, nodes, nodes[0]
        self._arguments: dict[str, list[str]] = {}  # By variable, what each class gives for it.
        self._fresh: list[str] = []
        segment, owners = work.source(self._model.module).segment, [*map(work.statement, nodes)]
        lists = [[b for b in owner.bases if ast.unparse(b) != "object"] for owner in owners]
        twins = list(zip(*lists, strict=False))
        self._own = {each.name: each for owner in reversed(owners) for each in _declared(owner)}
        heads = [base for each in twins if (base := self._scanned(each[0]))]
        is_modern = self._own or any(work.statement(each).type_params for each in heads)
        # A class may not mix type parameters with variables that `TypeVar` has made.
        self._has_brackets = bool(is_modern) and not any(_lists(each[0]) for each in twins)
        self._brackets: list[str] = []
        self._words = {word for each in twins for word in _WORD.findall(ast.unparse(each[0]))}
        self._words -= self._own.keys()
        # `Generic[...]` gives the order of a class's variables, and must list them all.
        texts = {each: self._base(each) for each in sorted(twins, key=lambda t: not _lists(t[0]))}
        for each in (each for each in twins if _lists(each[0])):
            texts[each] = _subscripted(segment(_head(each[0])), list(self._arguments))
        self.written = [texts[each] for each in twins] or [*map(segment, owners[0].bases)]

    def name(self) -> str:
        """Return the name of the new class, with its type parameters."""
        return _subscripted(self._work.move.name, self._brackets)

    def derived(self, place: int) -> str:
        """Return the base that the class at this place of `nodes` now has."""
        return _subscripted(self._work.move.name, [a[place] for a in self._arguments.values()])

    def declarations(self) -> str:
        """Return the lines that make the new variables."""
        if not self._fresh:
            return ""
        work = self._work
        text, maker = work.source(self._model.module).content, work.from_typing("TypeVar")
        quote = "'" if text.count(b"('") > text.count(b'("') else '"'
        return "".join(f"{name} = {maker}({quote}{name}{quote})\n" for name in self._fresh) + "\n\n"

    def _scanned(self, base: ast.expr) -> ClassNode | None:
        target = _meaning(self._work, self._model, _head(base))
        node = self._work.hierarchy.nodes.get(target.name)
        return node if node and node.facts else None

    def _base(self, twins: Sequence[ast.expr]) -> str:
        head, columns = _head(twins[0]), list(zip(*map(_subscript, twins), strict=False))
        base = self._scanned(twins[0])
        parameters = _parameters(self._work, base) if base and columns else []
        parts = [
            self._shared(given)
            or self._variable(
                given, base, parameters[at] if len(parameters) == len(columns) else ""
            )
            for at, given in enumerate(columns)
        ]
        return _subscripted(self._work.source(self._model.module).segment(head), parts)

    def _shared(self, given: Sequence[ast.expr]) -> str | None:
        """Keep a subscript that all classes have, if it is certain which variables are in it."""
        work, text, variables = self._work, ast.unparse(given[0]), []
        if any(ast.unparse(each) != text for each in given):
            return None
        for name in _names(given[0]):
            if ast.unparse(name) in self._own:
                return None
            target, *others = {_meaning(work, node, name) for node in self._nodes}
            if not any(map(_may_vary, [target, *others])):
                continue
            kind = "" if others or self._has_brackets else _kind(work, target)
            if not kind or (kind == "TypeVarTuple" and not _UNPACKED.fullmatch(text)):
                return None
            variables.append(text if kind == "TypeVarTuple" else ast.unparse(name))
        same = {name: [name] * len(given) for name in variables}
        if any(self._arguments.get(name, same[name]) != same[name] for name in same):
            return None
        self._arguments |= same
        return work.source(self._model.module).segment(given[0])

    def _variable(self, given: Sequence[ast.expr], base: ClassNode | None, parameter: str) -> str:
        """Return the variable for subscripts that differ. `parameter` is the base's own there."""
        sources = (self._work.source(node.module) for node in self._nodes)
        texts = [source.segment(each) for source, each in zip(sources, given, strict=True)]
        name = next((name for name, known in self._arguments.items() if known == texts), "")
        if not name:
            if self._has_brackets:
                name = self._type_parameter(given, base, parameter)
            elif base and parameter and self._takes(base, parameter, given):
                name = parameter
            else:
                name = self._new_name()
            self._arguments[name] = texts
        return name

    def _type_parameter(self, given: Sequence[ast.expr], base: ClassNode | None, own: str) -> str:
        """Declare a parameter like the base's `own`, or else like that of the first class."""
        work, reader = self._work, self._model
        like = self._own.get(ast.unparse(given[0]).lstrip("*"))
        for each in _declared(work.statement(base)) if base else ():
            if base and each.name == own:
                like, reader = each, base
        taken = self._words | {each.lstrip("*") for each in self._arguments} | _read_by(work)
        stem = like.name if like else "T"
        name = next(each for each in numbered(stem) if each not in taken)
        is_spread = any(isinstance(each, ast.Starred) for each in given)
        if is_spread and not any(each[0] == "*" for each in self._arguments):
            name = f"*{name}"
        text = f"**{name}" if isinstance(like, ast.ParamSpec) else name
        if isinstance(like, ast.TypeVar) and like.bound and not is_spread:
            tops = {ast.unparse(each).partition(".")[0] for each in _names(like.bound)}
            if all(work.take_global(each, reader) for each in sorted(tops)):
                text += f": {ast.unparse(like.bound)}"
        self._brackets.append(text)
        return name

    def _takes(self, base: ClassNode, name: str, given: Sequence[ast.expr]) -> bool:
        """Import a variable of the base, if type checkers would refuse a plain one in its place."""
        work = self._work
        target = work.hierarchy.resolver.name(base.module, name, base.step)
        kind, call = _kind(work, target), _call(work, target)
        if kind == "ParamSpec":  # A bare type may stand for a list only where it is alone.
            is_needed = all(isinstance(each, ast.List | ast.Constant) for each in given)
        else:
            is_needed = kind == "TypeVar" and (not call or len(call.args) + len(call.keywords) > 1)
        return is_needed and name not in self._arguments and work.take_global(name, base)

    def _new_name(self) -> str:
        taken = self._work.source(self._work.module).content
        for name in numbered("_T"):
            is_used = name in self._arguments or self._work.will_import(name)
            if not is_used and not re.search(rb"\b%s\b" % name.encode(), taken):
                break
        self._fresh.append(name)
        return name


def _declared(owner: ast.ClassDef) -> list[_Parameter]:
    return [each for each in owner.type_params if isinstance(each, _Parameter)]


def _read_by(work: Workspace) -> set[str]:
    """Return the words in the moved members, which a type parameter would hide."""
    copies = (copy for name in work.move.names for copy in work.copies(name))
    return {
        word for c in copies for each in c.statements for word in _WORD.findall(ast.unparse(each))
    }


def _parameters(work: Workspace, node: ClassNode) -> list[str]:
    """List the type variables of a class in their order, or none if that is not certain."""
    owner = work.statement(node)
    if owner.type_params:
        return [each.name for each in _declared(owner)]
    bases = owner.bases
    parts = (part for base in [*filter(_lists, bases)] or bases for part in _subscript(base))
    meanings = {ast.unparse(n): _meaning(work, node, n) for part in parts for n in _names(part)}
    found = [name for name, target in meanings.items() if _may_vary(target)]
    return found if all(_kind(work, meanings[name]) for name in found) else []


def _meaning(work: Workspace, node: ClassNode, name: ast.expr) -> Target:
    reference = ["global", *ast.unparse(name).split(".")]
    return work.hierarchy.resolver.reference(node.module, reference, node.step)


def _may_vary(target: Target) -> bool:
    """Tell whether a name may be a type variable, or an alias that has one."""
    if target.kind != "external":
        return target.kind != "class"
    return target.name.endswith(".AnyStr") or (
        target.name.partition(".")[0] not in {*sys.stdlib_module_names, "typing_extensions"}
    )


def _kind(work: Workspace, target: Target) -> str:
    """Return what made a type variable, such as `ParamSpec`, or "" if it may be none."""
    if target.name == "typing.AnyStr":
        return "TypeVar"
    call = _call(work, target)
    # One with a default is left alone, since no variable without a default may follow it.
    if not call or any(each.arg == "default" for each in call.keywords):
        return ""
    kind = ast.unparse(call.func).rpartition(".")[2]
    return kind if kind in ("TypeVar", "ParamSpec", "TypeVarTuple") else ""


def _call(work: Workspace, target: Target) -> ast.Call | None:
    """Return the call whose result a module has assigned to a global."""
    body = work.source(target.home).tree.body if target.kind == "value" else []
    name = target.name.rpartition(":")[2]
    values = [getattr(each, "value", None) for each in body if bodies.bound_name(each) == name]
    return values[0] if len(values) == 1 and isinstance(values[0], ast.Call) else None


def _names(node: ast.AST) -> Iterator[ast.expr]:
    """Yield the dotted names in an expression, from left to right."""
    if isinstance(node, ast.Name | ast.Attribute) and _DOTTED.fullmatch(ast.unparse(node)):
        yield node
    else:
        for child in ast.iter_child_nodes(node):
            yield from _names(child)


def _lists(base: ast.expr) -> bool:
    """Tell whether a base only lists the variables of its class."""
    return ast.unparse(_head(base)).rpartition(".")[2] in ("Generic", "Protocol")


def _head(base: ast.expr) -> ast.expr:
    return base.value if isinstance(base, ast.Subscript) else base


def _subscript(base: ast.expr) -> list[ast.expr]:
    if not isinstance(base, ast.Subscript):
        return []
    return (isinstance(base.slice, ast.Tuple) and base.slice.elts) or [base.slice]


def _subscripted(name: str, arguments: Sequence[str]) -> str:
    return f"{name}[{', '.join(arguments)}]" if arguments else name
