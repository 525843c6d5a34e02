"""The names that annotations read. They do not count for equality, but a move takes them along."""

import ast
from collections.abc import Iterator
from contextlib import suppress

from aocstore.classes.languages.python import syntax
from aocstore.classes.languages.python.normalising import parameters


def of_function(function: syntax.Function) -> dict[str, ast.expr]:
    """Map each annotated parameter, and `return`, to its annotation."""
    found = {each.arg: each.annotation for each in parameters(function.args) if each.annotation}
    return found | {"return": function.returns} if function.returns else found


def type_parameters(node: ast.stmt) -> set[str]:
    """Return the `T` of `class A[T]` or of `def f[T]`."""
    return {each.name for each in getattr(node, "type_params", ())}


def in_bounds(node: syntax.Function | ast.ClassDef) -> Iterator[tuple[str, bool]]:
    """Yield the names in the bounds and defaults of type parameters, as `names_in` does."""
    return (found for each in node.type_params for found in names_in(each))


def names_in(annotation: ast.AST, quoted: bool = False) -> Iterator[tuple[str, bool]]:
    """Yield each name in an annotation, with whether it is inside quotes."""
    match annotation:
        case ast.Name(name):
            yield name, quoted
        case ast.Constant(str(text)):
            with suppress(SyntaxError, ValueError):
                yield from names_in(ast.parse(text.strip(), mode="eval"), True)
        case ast.Subscript(form, inside) if syntax.last_name(form) in ("Literal", "Annotated"):
            yield from names_in(form, quoted)
            if syntax.last_name(form) == "Annotated":
                yield from names_in(getattr(inside, "elts", [inside])[0], quoted)
            yield from ((n.id, quoted) for n in ast.walk(inside) if isinstance(n, ast.Name))
        case _:
            for part in ast.iter_child_nodes(annotation):
                yield from names_in(part, quoted)


def text_of(annotation: ast.expr) -> str:
    """Write an annotation so that quotes make no difference."""
    text = annotation.id if isinstance(annotation, ast.Name) else ast.unparse(annotation)
    return text.replace("'", "")
