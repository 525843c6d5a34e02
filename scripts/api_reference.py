"""Write docs/api.md from the docstrings: python -m scripts.api_reference"""

import ast
import inspect
import re
import sys
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from aocstore.builders import Algorithm
from aocstore.lattices import LatticeAlgorithm

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
PACKAGES = ["aocstore", "aocstore.classes", "aocstore.directory", "aocstore.client"]
# The docs name these too, although no package exports them.
EXTRAS = ["aocstore.builders.load_kernels", "aocstore.edits.Edit", "aocstore.scales.scale.Scale"]
_OPAQUE = {"Scales"}  # Users need only what the class's docstring says.

# A member with one of these types serves the package's own modules, and may change in any release.
_INTERNAL = re.compile(r"\b(Database|Diagram|Family|Indices|Integers|Names|Packed|PosetHolder)\b")
_ALIASES = {
    "Algorithm": str(Algorithm).removeprefix("typing."),
    "ContextSource": "Context | Store",
    "FilePath": "str | PathLike",
    "LatticeAlgorithm": str(LatticeAlgorithm).removeprefix("typing."),
    "PosetSource": "Poset | Context | Store",
}
_INTRODUCTION = """# API reference

This page is made from the docstrings by `python -m scripts.api_reference`. [Library](library.md)
introduces the calls with examples. Names that are not listed here may change in any release.
"""


class Entry(NamedTuple):
    """A public name. An entry with no text lacks a docstring, which only a field may."""

    name: str
    signature: str
    text: str | None
    level: int
    is_field: bool = False


def sections() -> dict[str, list[Entry]]:
    """Describe each package's exports, and then the classes that those return or hold."""
    names = {package: [f"{package}.{name}" for name in _all(package)] for package in PACKAGES}
    names["Other modules"] = EXTRAS
    known = [resolve_name(name) for some in names.values() for name in some]
    results: list[type] = []
    found = {
        heading: [entry for name in some for entry in _entries(name, resolve_name(name), results)]
        for heading, some in names.items()
    }
    found["Results"] = []
    for kind in results:  # The list grows while it is read.
        if kind not in known:
            known.append(kind)
            described = _entries(kind.__name__, kind, [] if kind.__name__ in _OPAQUE else results)
            found["Results"] += islice(described, 1 if kind.__name__ in _OPAQUE else None)
    return found


def page() -> str:
    """Return the text of the page."""
    blocks = [_INTRODUCTION]
    for heading, entries in sections().items():
        blocks.append(f"## {heading}\n")
        for entry in entries:
            # Examples run as doctests of their modules, whose imports they rely on, and not here.
            text = re.sub(r"(?m)^>>> .*(\n.+)*", r"```text\n\g<0>\n```", entry.text or "")
            if entry.is_field:
                blocks.append(f"- `{entry.signature}`{': ' * bool(text)}{' '.join(text.split())}\n")
            else:
                title = f"{'#' * entry.level} {entry.name}"
                blocks.append(f"{title}\n\n```py\n{entry.signature}\n```\n\n{text}\n")
    return re.sub(r"(?m)^(- `.*\n)\n(?=- `)", r"\1", "\n".join(blocks))


def _all(package: str) -> list[str]:
    return sorted(resolve_name(package).__all__, key=str.lower)


def _entries(name: str, value: Any, results: list[type]) -> Iterator[Entry]:
    """Describe a value, and add the package's own classes that it gives out to `results`."""
    if not callable(value):
        written = repr(value).replace("'", '"')  # The formatter checks the code in the docs too.
        yield Entry(name, f"{name} = {written}", _constant_text(name), 3)
        return
    [node] = ast.parse(inspect.getsource(value)).body
    scope = vars(sys.modules[value.__module__])
    if isinstance(node, ast.FunctionDef):
        results += _classes_in(node.returns, scope)
        yield Entry(name, _signature(node.name, node, scope), ast.get_docstring(node), 3)
        return
    assert isinstance(node, ast.ClassDef)
    # A method comes after its overloads, and so takes their place.
    methods = {one.name: one for one in node.body if isinstance(one, ast.FunctionDef)}.values()
    bases = ", ".join(base for base in map(ast.unparse, node.bases) if not _INTERNAL.search(base))
    variables = f"[{', '.join(map(ast.unparse, node.type_params))}]".removesuffix("[]")
    signature = f"class {node.name}{variables}({bases})".removesuffix("()")
    fields = list(_fields(node.body))
    for method in methods:
        fields += [field for field in _fields(method.body) if field[2]]
        if method.name == "__init__":
            call = _signature(node.name, method, scope).removesuffix(" -> None")
            signature += "" if _INTERNAL.search(call) else f"\n{call}"
    yield Entry(name, signature, ast.get_docstring(node), 3)
    for field, kind, text in fields:
        shown = f"{field}: {_annotation(kind)}" if kind else field
        if not field.startswith("_") and not _INTERNAL.search(shown):
            results += _classes_in(kind, scope)
            yield Entry(f"{node.name}.{field}", shown, text, 4, is_field=True)
    for method in methods:
        call = _signature(method.name, method, scope)
        if not method.name.startswith("_") and not _INTERNAL.search(call):
            results += _classes_in(method.returns, scope)
            yield Entry(f"{node.name}.{method.name}", call, ast.get_docstring(method), 4)


def _fields(body: list[ast.stmt]) -> Iterator[tuple[str, ast.expr | None, str | None]]:
    """Yield the name, the type (declared, or else called) and the docstring of each assignment."""
    for one, following in pairwise([*body, ast.Pass()]):
        text = ast.get_docstring(ast.Module([following], []))
        if isinstance(one, ast.AnnAssign):
            yield ast.unparse(one.target).removeprefix("self."), one.annotation, text
        elif isinstance(one, ast.Assign):
            kind = one.value.func if isinstance(one.value, ast.Call) else None
            yield ast.unparse(one.targets[0]).removeprefix("self."), kind, text


def _constant_text(name: str) -> str | None:
    """Find a constant's docstring, in whichever module of its package assigns it."""
    package, _, constant = name.rpartition(".")
    files = sorted(Path(resolve_name(package).__file__).parent.rglob("*.py"))
    fields = (field for file in files for field in _fields(ast.parse(file.read_bytes()).body))
    return next((text for field, _, text in fields if field == constant), None)


def _signature(name: str, function: ast.FunctionDef, scope: dict[str, Any]) -> str:
    """Write a signature without `self`, and with the values of the constants that are defaults."""
    if any(ast.unparse(one).endswith("property") for one in function.decorator_list):
        return f"{name}: {_annotation(function.returns)}"
    arguments = function.args
    arguments.args = [one for one in arguments.args if one.arg not in ("self", "cls")]
    for one in ast.walk(arguments):
        if isinstance(one, ast.arg) and one.annotation:
            one.annotation = ast.Name(_annotation(one.annotation))
    for default in (*arguments.defaults, *arguments.kw_defaults):
        if isinstance(default, ast.Name) and default.id in scope:
            value = scope[default.id]
            default.id = repr(value) if isinstance(value, int | float | str) else "..."
    call = f"{name}({ast.unparse(arguments).replace('=', ' = ')})"
    return f"{call} -> {_annotation(function.returns)}"


def _annotation(node: ast.expr | None) -> str:
    text = (
        str(node.value)
        if isinstance(node, ast.Constant)
        else ast.unparse(node or ast.Constant(None))
    )
    text = re.sub(r"'([A-Z]\w+)'", r"\1", text)
    return re.sub(r"\w+", lambda name: _ALIASES.get(name[0], name[0]), text)


def _classes_in(annotation: ast.expr | None, scope: dict[str, Any]) -> Iterator[type]:
    for first, second in re.findall(r"(\w+)(?:\.(\w+))?", _annotation(annotation)):
        value = getattr(scope.get(first), second, None) if second else scope.get(first)
        if inspect.isclass(value) and value.__module__.startswith("aocstore"):
            yield value


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
