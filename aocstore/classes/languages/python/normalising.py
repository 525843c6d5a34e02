"""One pass over a definition gives its normal form, its size and the names that it uses.

The normal form is a list of tokens. Stores keep its digest, so the tokens must not change.
This is the inner loop of a scan, so the common nodes come first and only scopes recurse.
"""

import ast
import marshal
from collections.abc import Iterable
from typing import Any

from aocstore.classes.model.facts import ANY_NAME, digest

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SCOPES = frozenset([*FUNCTIONS, ast.Lambda, ast.ClassDef, *_COMPREHENSIONS])
_BINDING_FIELDS: dict[type, str] = {
    ast.ExceptHandler: "name",
    ast.MatchAs: "name",
    ast.MatchStar: "name",
    ast.MatchMapping: "rest",
}
_RARE = frozenset(
    [ast.AnnAssign, ast.Import, ast.ImportFrom, ast.Global, ast.NamedExpr, *_BINDING_FIELDS]
) | {ast.JoinedStr, ast.TemplateStr, ast.match_case}
_IGNORED_FIELDS = ("ctx", "type_comment", "is_lazy")  # No import in a class can be lazy.
_LITERAL_TYPES = frozenset([str, bytes, int, float, bool])
_LONGEST_LITERAL = 40


def _shapes(base: type[ast.AST]) -> dict[type, tuple[str, bool, tuple[str, ...]]]:
    """Map each kind of node to its token, whether it counts towards the size, and its fields."""
    shapes: dict[type, tuple[str, bool, tuple[str, ...]]] = {}
    for kind in base.__subclasses__():
        fields = tuple(field for field in kind._fields if field not in _IGNORED_FIELDS)
        shapes[kind] = (f"<{kind.__name__}", issubclass(kind, ast.stmt | ast.expr), fields)
        shapes |= _shapes(kind)
    return shapes


_SHAPES = _shapes(ast.AST)


def is_filler(statement: Any) -> bool:
    """Tell whether a statement is `pass`, `...`, a docstring or a bare annotation."""
    kind = type(statement)
    if kind is ast.Expr:
        value = statement.value
        return type(value) is ast.Constant and (type(value.value) is str or value.value is ...)
    return kind is ast.Pass or (kind is ast.AnnAssign and statement.value is None)


def absolute(package: str, node: ast.ImportFrom) -> str:
    """Return the full name of the module that a `from` import in `package` names."""
    if not node.level:
        return node.module or ""
    parts = package.split(".") if package else []
    kept = parts[: max(len(parts) - node.level + 1, 0)]
    return ".".join([*kept, node.module] if node.module else kept)


def parameters(arguments: ast.arguments) -> list[ast.arg]:
    starred = [each for each in (arguments.vararg, arguments.kwarg) if each]
    return [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs, *starred]


def literals(statements: Iterable[ast.stmt]) -> list[ast.Constant]:
    """List the literals of a member that could be read from `self`, as `Move.constants` counts.

    They are those in the bodies of its methods, outside inner scopes, patterns and the text of
    f-strings and t-strings. The order is not that of the source.
    """
    definition = Definition("", "")
    for statement in statements:
        definition.add(statement)
    return [node for _, node in definition.literals()]


def _is_static(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    return any(getattr(each, "id", "") == "staticmethod" for each in function.decorator_list)


def _notes(inner: Any) -> list[str]:
    """List the docstring and the annotations of a class or a function inside a member.

    These count, as they make the fields of a dataclass, or the schema of a route or of a tool.
    """
    notes: list[Any]
    if isinstance(inner, ast.ClassDef):
        fields = (each for each in inner.body if type(each) is ast.AnnAssign)
        notes = [part for each in fields for part in (each.target, each.annotation)]
    else:
        notes = [*(each.annotation for each in parameters(inner.args)), inner.returns]
    written = [f"{at} {ast.unparse(each)}" for at, each in enumerate(notes) if each]
    return [*written, *(ast.get_docstring(inner) or "").split()]


def _label(tokens: list[object], place: int) -> str:
    """Return the name that a literal is assigned to, passed as or compared with, if any."""
    if tokens[place - 1] in ("<Assign", "<keyword") or tokens[place - 2] == "<Compare":
        for token in tokens[place + 1 : place + 6]:
            if type(token) is tuple and type(token[0]) is str and token[0].isidentifier():
                return token[0]  # The key of a subscript.
            if type(token) is str and token[0] != "<":
                return token
    return ""


def _brief(value: object) -> str:
    text = hex(value) if type(value) is int else ascii(value)  # Decimals have a limit of digits.
    return text if len(text) <= _LONGEST_LITERAL else f"#{digest(text.encode())}"


class Definition:
    """Gathers the statements of one member of the class `owner`, and the facts about them."""

    def __init__(self, package: str, owner: str) -> None:
        self._package, self._owner = package, owner
        self._self = ""
        self._depth = 0
        self._escaping: set[str] = set()  # What `:=` binds, which outlives a comprehension.
        self.tokens: list[object] = []
        self._literals: list[tuple[int, ast.Constant]] = []  # Each with its place in `tokens`.
        self._fixed: set[ast.AST] = set()  # Literals where the syntax allows no attribute.
        self.size = 0
        self.later: set[str] = set()
        self.identifiers: set[str] = set()
        self.strings: set[str] = set()
        self.uses: set[str] = set()
        self.assigns: set[str] = set()
        self.borrows: set[str] = set()
        self._rebinds_self = False
        self.supers: set[str] = set()
        self.relative: set[str] = set()
        self.names_class = False  # Whether it uses `super` other than as `super().x`.
        self.skips = False

    def add(self, node: ast.AST) -> tuple[set[str], set[str]]:
        """Take a statement. Return the names that it reads and binds in the class body."""
        if isinstance(node, FUNCTIONS):
            first = [*node.args.posonlyargs, *node.args.args]
            self._self = first[0].arg if first else ""
        loads: set[str] = set()
        stores: set[str] = set()
        before = len(self._literals)
        self._walk([node], loads, stores)
        self.identifiers |= loads | stores
        if not isinstance(node, FUNCTIONS) or not self._self or _is_static(node):
            del self._literals[before:]
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            for part in node.value.args if isinstance(node.value, ast.Call) else [node.value]:
                self._borrow(part)
        return loads, stores

    def text(self) -> str:
        """Return the digest of the normal form."""
        # Version 2 of marshal shares no references, so equal tokens give equal bytes.
        return digest(marshal.dumps(self.tokens, 2))

    def literals(self) -> list[tuple[int, ast.Constant]]:
        """List the literals that could be read from `self`, each with its place in `tokens`."""
        if self._rebinds_self:
            return []
        return [each for each in self._literals if each[1] not in self._fixed]

    def template(self) -> tuple[str, str] | None:
        """Return the facts `shape` and `literals`, or None if there is no such literal."""
        if not (found := self.literals()):
            return None
        tokens, lines = self.tokens.copy(), []
        for place, node in found:
            # Only literals of one type may stand for each other.
            tokens[place] = (type(node.value).__name__,)
            lines.append(f"{_label(self.tokens, place)} {_brief(node.value)}")
        return digest(marshal.dumps(tokens, 2)), "\n".join(lines)

    def _walk(self, stack: list[Any], loads: set[str], stores: set[str]) -> None:
        emit, push, pop = self.tokens.append, stack.append, stack.pop
        note, me = self.identifiers.add, self._self
        size = 0
        while stack:
            node = pop()
            kind = type(node)
            if kind is ast.Name:
                size += 1
                name = node.id
                emit(name)
                if type(node.ctx) is ast.Load:
                    loads.add(name)
                    if name == "super":
                        self._bare_super()
                else:
                    stores.add(name)
                    self._rebinds_self |= name == me
            elif kind is ast.Attribute:
                size += 1
                name, value = node.attr, node.value
                emit("<.")
                emit(name)
                note(name)
                if type(value) is ast.Name:
                    if value.id == me:
                        (self.uses if type(node.ctx) is ast.Load else self.assigns).add(name)
                elif type(value) is ast.Call and getattr(value.func, "id", "") == "super":
                    size += 2
                    self._super(value, name)
                    loads.add("super")
                    push(value.args)
                    continue
                push(value)
            elif kind is list:
                if node and isinstance(node[0], ast.stmt):
                    node = [each for each in node if not is_filler(each)]
                emit(len(node))
                stack += node
            elif kind is ast.Call:
                size += 1
                emit("<(")
                emit(len(node.args))
                emit(len(node.keywords))
                if node.args and getattr(node.args[0], "id", None) == me:
                    self._borrow(node.func)
                stack += node.args
                stack += node.keywords
                push(node.func)
            elif kind is ast.Constant:
                size += 1
                value = node.value
                if self._depth == 1 and type(value) in _LITERAL_TYPES:
                    self._literals.append((len(self.tokens), node))
                emit((value,))
                if type(value) is str:
                    self.strings.add(value)
            elif kind not in _SHAPES:
                emit(node)
            elif kind in _SCOPES:
                size += 1
                self._scope(node, loads, stores)
            elif kind in _RARE and self._rare(node, stack, loads, stores):
                size += 1
            else:
                label, counts, fields = _SHAPES[kind]
                size += counts
                emit(label)
                for field in fields:
                    push(getattr(node, field))
        self.size += size

    def _borrow(self, node: ast.AST) -> None:
        match node:
            case ast.Attribute(ast.Name(owner) | ast.Attribute(attr=owner), name):
                self.borrows.add(f"{owner}.{name}")

    def _super(self, call: ast.Call, name: str) -> None:
        self.tokens.append("<super")
        self.supers.add(name)
        if call.args:
            self.names_class = True
            self.skips |= getattr(call.args[0], "id", "") not in (self._owner, "__class__")

    def _bare_super(self) -> None:
        self.supers.add(ANY_NAME)
        self.names_class = True

    def _rare(self, node: ast.AST, stack: list[Any], loads: set[str], stores: set[str]) -> bool:
        """Note what `node` binds. Return whether this has also emitted its tokens."""
        match node:
            case ast.AnnAssign():
                self.tokens.append(_SHAPES[ast.Assign][0])
                stack += [[node.target], node.value]
                return True
            case ast.Import():
                stores.update(each.asname or each.name.partition(".")[0] for each in node.names)
            case ast.ImportFrom():
                module = absolute(self._package, node)
                if node.level:
                    self.relative.add(module)
                stores.update(each.asname or each.name for each in node.names)
                self.identifiers.update(each.name for each in node.names)
                self.tokens.append("<ImportFrom")
                stack += [module, node.names]
                return True
            case ast.JoinedStr() | ast.TemplateStr():
                self._fixed.update(node.values)
            case ast.match_case():
                self._fixed.update(ast.walk(node.pattern))
            case ast.Global():
                self.later.update([*node.names, "globals"])  # This ties it to its module.
            case ast.NamedExpr():
                self._escaping.add(node.target.id)
            case _:
                if name := getattr(node, _BINDING_FIELDS[type(node)]):
                    stores.add(name)
        return False

    def _scope(self, node: Any, loads: set[str], stores: set[str]) -> None:
        """Walk the parts that the enclosing scope evaluates, and then the new scope itself."""
        self.tokens.append(_SHAPES[type(node)][0])
        inner_loads: set[str] = set()
        inner_stores: set[str] = set()
        outside: list[Any]
        inside: list[Any]
        if isinstance(node, _COMPREHENSIONS):
            first, *others = node.generators
            outside = [first.iter]
            results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
            inside = [*results, first.target, first.ifs, first.is_async, others]
        elif isinstance(node, ast.ClassDef):
            outside, inside = [node.bases, node.keywords], [node.body]
        else:
            given = node.args
            names = [each.arg for each in parameters(given)]
            inner_stores.update(names)
            layout = len(given.posonlyargs), len(given.args), not given.vararg, not given.kwarg
            self.tokens.append((names, layout))
            outside, inside = [given.defaults, given.kw_defaults], [node.body]
        if isinstance(node, ast.stmt):
            self._declaration(node, outside, stores)
        if variables := getattr(node, "type_params", None):
            self.tokens.append([ast.unparse(each) for each in variables])
            inner_stores.update(each.name for each in variables)
        self._walk(outside, loads, stores)

        escaping, self._escaping = self._escaping, set()
        self._depth += 1
        self._walk(inside, inner_loads, inner_stores)
        self._depth -= 1
        self.identifiers |= inner_loads | inner_stores
        if isinstance(node, _COMPREHENSIONS):
            stores |= self._escaping
            escaping |= self._escaping
        self._escaping = escaping
        # Functions in a class cannot see its names, so all that they read counts as free.
        free = inner_loads if isinstance(node, ast.ClassDef) else inner_loads - inner_stores
        (loads if self._depth else self.later).update(free)

    def _declaration(self, node: Any, outside: list[Any], stores: set[str]) -> None:
        stores.add(node.name)
        outside += [node.name, node.decorator_list]
        if self._depth and (notes := _notes(node)):
            self.tokens.append(notes)
        if isinstance(node, FUNCTIONS) and any(
            getattr(each, "attr", "") == "register" for each in node.decorator_list
        ):
            # Single dispatch acts on the annotations.
            outside.append([each.annotation for each in parameters(node.args)])
