"""Removes the imports that a move has left unused, unless other code takes them from there."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator

from aocstore.classes.languages.python import syntax
from aocstore.classes.languages.python.linking import PythonHierarchy
from aocstore.classes.languages.python.normalising import Definition, absolute
from aocstore.classes.languages.python.rewriter.importing import (
    Statement,
    bound_name_of,
    has_own_line,
    is_for_typing,
)
from aocstore.classes.languages.python.rewriter.source import Source, last_line
from aocstore.classes.model.edits import Contents, Edit
from aocstore.classes.model.facts import ANY_NAME, END, SourceFile

_WORD = re.compile(r"(?<![\w.])\w+")
_CODE_IN_TEXT = re.compile(r"(?:>>> |^\s*\.\.\. |# type: (?!ignore)).*", re.MULTILINE)
_FROM_IMPORT = re.compile(r"from\s+(\.*)([\w.]*)\s+import\b\s*(\([^)]*|(?:\\\s*\n|.)*)")
_TAKES_NAMES = ("cast", "TypeVar", "NewType", "extend", "append")


def used_names(nodes: Iterable[ast.AST]) -> set[str]:
    """Return the globals that some code may read, also in annotations and in `__all__`."""
    found: set[str] = set()
    for tree in nodes:
        definition = Definition("", "")
        found |= definition.add(tree)[0] | definition.later
        for node in ast.walk(tree):
            for part in (part for each in _with_names_as_text(node) for part in ast.walk(each)):
                if isinstance(part, ast.Name):
                    found.add(part.id)
                elif isinstance(part, ast.Constant) and isinstance(part.value, str):
                    found.update(_WORD.findall(part.value))
    return found


def _with_names_as_text(node: ast.AST) -> list[ast.AST]:
    """List the parts of a node that `Definition` passes over, or where a string may be a name."""
    match node:
        case ast.arg(annotation=note) | ast.AnnAssign(annotation=note) if note:
            return [node]
        case ast.FunctionDef(returns=note) | ast.AsyncFunctionDef(returns=note):
            return [*filter(None, [note]), *node.type_params]
        case ast.ClassDef():
            return [*node.bases, *node.type_params]
        case ast.Subscript() if syntax.last_name(node.value)[:1].isupper():
            return [node.slice]
        case ast.Call() if syntax.last_name(node) in _TAKES_NAMES:
            is_list = syntax.last_name(node).islower() and syntax.last_name(node) != "cast"
            return [node] if not is_list or "__all__" in syntax.reference(node.func) else []
        case ast.Assign(targets=[ast.Name("__all__")]) | ast.AugAssign(ast.Name("__all__")):
            return [node]
    return []


def prune(source: Source, names: set[str], is_shared: Callable[[str], bool]) -> None:
    """Remove the imports of those `names` that are now unused, and not shared with others."""
    bound = {bound_name_of(a) for _, each in _imports(source) for a in each.names} & names
    if not bound:
        return
    text = source.text(0, len(source.content))
    # Only the statements that mention a name can use it, and most are spared the walk.
    mention = re.compile("|".join([*bound, "globals", "eval"]).encode(errors="ignore"))
    used = used_names(
        each
        for each in source.tree.body
        if not text.isascii()
        or mention.search(source.content, source.offset(source.first_line(each)), source.end(each))
    )
    used.update(_WORD.findall(" ".join(_CODE_IN_TEXT.findall(text))))
    if used.isdisjoint(["globals", "eval"]):
        for name in sorted(bound - used):
            if not is_shared(name):
                _remove(source, name, is_shared)


def _imports(source: Source) -> Iterator[tuple[ast.Module | ast.If, Statement]]:
    blocks = [e for e in source.tree.body if isinstance(e, ast.If) and is_for_typing(e)]
    owners: list[ast.Module | ast.If] = [source.tree, *blocks]
    return ((owner, each) for owner in owners for each in owner.body if isinstance(each, Statement))


def _remove(source: Source, name: str, is_shared: Callable[[str], bool]) -> None:
    for owner, statement in _imports(source):
        for alias in statement.names:
            lines = source.line(statement.lineno) + source.line(alias.lineno)
            is_meant = alias.asname == alias.name or re.search(r"noqa(?!:)|F401|unused-imp", lines)
            # What a package takes from its own modules is its interface.
            is_export = source.path.endswith("/__init__.py") and (
                getattr(statement, "level", False)
                or f"{getattr(statement, 'module', '')}.".startswith(f"{source.package}.")
            )
            if bound_name_of(alias) != name or is_meant or is_export:
                continue
            if source.spread(owner, lambda each: isinstance(each, Statement)):
                pass
            elif statement.names[1:]:
                source.change([_without_alias(source, statement, alias)])
            elif isinstance(owner, ast.Module) or owner.body[1:]:
                source.change([_without_statement(source, owner.body, statement)])
            elif owner.orelse:
                continue
            else:
                source.change([_without_statement(source, source.tree.body, owner)])
                prune(source, used_names([owner.test]), is_shared)
            _remove(source, name, is_shared)
            return


def _without_alias(source: Source, statement: Statement, alias: ast.alias) -> Edit:
    if has_own_line(source, alias):
        return source.edit_lines(alias.lineno, alias.lineno + 1)
    at = statement.names.index(alias)
    following = statement.names[at + 1 : at + 2]
    if following and (not at or following[0].lineno == alias.lineno or source.starts_line(alias)):
        return source.edit(source.start(alias), source.start(following[0]))
    return source.edit(source.end(statement.names[at - 1]), source.end(alias))


def _without_statement(source: Source, body: list[ast.stmt], statement: ast.stmt) -> Edit:
    first, stop = statement.lineno, last_line(statement) + 1
    above, below = source.blanks(first - 1, -1), source.blanks(stop, 1)
    if first == 1 or (statement is body[0] and statement.col_offset):
        return source.edit_lines(first, stop + below)
    return source.edit_lines(first - min(above, below), stop)


def is_taken(hierarchy: PythonHierarchy, contents: Contents, module: str, name: str) -> bool:
    """Tell whether any scanned file may take `name` from `module`.

    It searches the text, because the facts lack what functions import and what strings name.
    """
    resolver, word = hierarchy.resolver, name.encode()
    offering = [module]
    for offered in offering:
        if "exports" not in resolver.modules[offered] and name[0] != "_":
            offering += [m for m in _star_importers(hierarchy, offered) if m not in offering]
    for source in hierarchy.sources:
        content, reader = contents.get(source.path, b""), source.module["name"]
        if word not in content or reader == module:
            continue
        text = content.decode(errors="replace")
        is_bare = re.search(rf"(?<![\w.]){name}\b", text)
        if reader in offering and is_bare and name not in source.module["bindings"]:
            return True
        if any(_takes(hierarchy, source, text, each, name) for each in offering):
            return True
    return False


def _star_importers(hierarchy: PythonHierarchy, module: str) -> list[str]:
    return [
        importer
        for importer, facts in hierarchy.resolver.modules.items()
        for _, _, (_, start, *_) in facts["bindings"].get(ANY_NAME, ())
        if start == module
    ]


def _takes(
    hierarchy: PythonHierarchy, reader: SourceFile, text: str, module: str, name: str
) -> bool:
    """Tell whether a text imports `name` from `module`, reads it there, or names it in a string."""
    package, last = reader.path.rpartition("/")[0].replace("/", "."), module.rpartition(".")[2]
    if last not in text and not f"{package}.".startswith(f"{module}."):
        return False
    for dots, written, names in _FROM_IMPORT.findall(text):
        statement = ast.ImportFrom(written or None, [], len(dots))
        if absolute(package, statement) == module and name in _WORD.findall(names):
            return True
    aliases = [last, *re.findall(rf"\b{re.escape(last)}\s+as\s+(\w+)", text)]
    # This finds `module.name`, and calls such as `getattr(module, "name")`.
    owners = rf"(?<![\w.])((?:\w+\.)*(?:{'|'.join(map(re.escape, aliases))}))"
    for owner in re.findall(rf"{owners}(?:\.|,\s*[\"']){name}\b", text):
        resolver, start = hierarchy.resolver, reader.module["name"]
        meant = owner
        if owner not in resolver.modules and start in resolver.modules:
            meant = resolver.reference(start, ["global", *owner.split(".")], END).name
        if meant == module or meant not in resolver.modules:
            return True
    return False
