"""The names that a module, a class or a function has bound so far."""

import ast
from dataclasses import dataclass, field

from aocstore.classes.languages.python import syntax
from aocstore.classes.languages.python.parser.members import ClassBody
from aocstore.classes.model.facts import (
    Class,
    Reference,
)

ANY_CLASS: Reference = []  # The value of a variable that was assigned `type(x)`.


@dataclass
class Scope:
    prefix: str = ""
    outer: Scope | None = None
    """The nearest enclosing function or module. Inner scopes cannot see the names of a class."""
    names: dict[str, Reference] = field(default_factory=dict)
    owner: Class | None = None
    """The class whose body or method this is."""
    body: ClassBody | None = None
    member: tuple[ClassBody, str] | None = None
    """The outermost method that this is part of."""
    selves: dict[str, str] = field(default_factory=dict)
    """The names of the instance or the class of a method, as `self` or `cls`."""
    function: syntax.Function | None = None
    number: str = ""
    """The index of `owner` among the classes of the file."""
    local: bool = False
    conditional: bool = False

    def reference(self, node: ast.expr) -> Reference:
        """Read a dotted name. If its first part is a local name, substitute that name's value."""
        found = syntax.reference(node)
        start = found.index("global") if found else 0
        inner: Scope | None = self
        while found and inner:
            if (value := inner.names.get(found[start + 1])) is not None:
                return value and [*found[:start], *value, *found[start + 2 :]]
            inner = inner.outer
        return found
