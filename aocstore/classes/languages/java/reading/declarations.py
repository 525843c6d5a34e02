"""Reads one member closely: its header, and the names that its code takes from outside."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from aocstore.classes.languages.java import syntax
from aocstore.classes.languages.java.syntax import CLASS_KINDS, Type, child_of, text_of, type_in

if TYPE_CHECKING:
    from tree_sitter import Node

ANY_COUNT = -1
"""The number of arguments of a method reference."""

_TOKEN = re.compile(rf"{syntax.LITERAL}|[\w$]+|\+\+|--|\S", re.DOTALL)
_SCOPES = {
    *("block", "constructor_body", "switch_block", "for_statement", "catch_clause"),
    *("method_declaration", "constructor_declaration", "lambda_expression", "class_body"),
}
_DECLARING = {"variable_declarator", "formal_parameter", "catch_formal_parameter", "resource"}
_SILENT = {"break_statement", "continue_statement", "string_literal", "receiver_parameter"}
_PATTERNS = {"type_pattern", "record_pattern_component"}
_UNTYPED = {"binary_expression", "cast_expression", "instanceof_expression"}
_MAKING = {"cast", "getConstructor", "getDeclaredConstructor", "newInstance"}
_TYPED = {
    "return_statement",
    "assignment_expression",
    "array_initializer",
    "enhanced_for_statement",
}


class Header(NamedTuple):
    """The declaration of a method, constructor or field, with its types as they are written."""

    variables: dict[str, Type]
    result: Type
    parameters: list[tuple[Type, str]]
    throws: list[Type]
    annotations: list[tuple[str, ...]]  # The tokens of each.


class Call(NamedTuple):
    """A call without a receiver, or on `this` or `super`, which `through` then names."""

    through: str
    name: str
    arguments: int
    then: tuple[str, int] | None = None
    """The name and the number of arguments of a call on its result."""


class Escape(NamedTuple):
    """A use of `this` as a value whose static type matters."""

    role: str
    """`value` if only assigned or returned, `argument` or `new` if passed, and else `other`."""
    callee: str = ""
    place: int = 0
    is_chained: bool = False


@dataclass
class Uses:
    """What a member's code refers to, other than its own parameters and locals."""

    tokens: list[str] = field(default_factory=list)
    """Those of a method or field, less its modifiers, `throws` and its parameters' `final`."""
    types: list[str] = field(default_factory=list)
    variables: list[tuple[str, str]] = field(default_factory=list)
    """Each use of a name, after `this`, `super` or nothing."""
    receivers: set[str] = field(default_factory=set)
    """The names before a dot. Only these may be types or packages."""
    calls: list[Call] = field(default_factory=list)
    selected: set[str] = field(default_factory=set)
    """The fields `x` and methods `x(` that it takes from other objects and classes."""
    created: list[str] = field(default_factory=list)
    escapes: list[Escape] = field(default_factory=list)
    qualifiers: list[tuple[str, str]] = field(default_factory=list)
    """The two words of each `A.this` and `A.super`."""


class Opening(NamedTuple):
    """How a constructor starts."""

    through: str  # `this`, `super`, or `outer` for `x.super()`.
    arguments: int
    copied: dict[str, str]
    """The fields that its first statements set to a parameter, with that parameter."""


def _declaration(code: str) -> "Node":
    body = syntax.tree_of(f"class C {{{code}\n}}".encode()).root_node.children[0].children[-1]
    return body.named_children[0] if body.named_child_count else body


@lru_cache(2**16)
def header(code: str) -> Header:
    node = _declaration(code)
    parameters = []
    listed = node.child_by_field_name("parameters")
    for each in syntax.parts(type_in(text_of(listed))):
        *tokens, name = (token for token in each if token not in ("final", "[]"))
        if name.rpartition(".")[2] != "this" and tokens:
            place = len(each) - each[::-1].index(name) - 1
            parameters.append((each[each[0] == "final" : place] + each[place + 1 :], name))
    declarator = node.child_by_field_name("declarator") or node
    result = [node.child_by_field_name("type"), declarator.child_by_field_name("dimensions")]
    modifiers = child_of(node, "modifiers")
    return Header(
        syntax.variables_in(text_of(node.child_by_field_name("type_parameters"))),
        type_in("".join(map(text_of, result))),
        parameters,
        list(syntax.parts(type_in(text_of(child_of(node, "throws")))[1:])),
        [tuple(_TOKEN.findall(text_of(n))) for n in modifiers.named_children] if modifiers else [],
    )


def initial_values(code: str) -> list[str]:
    """List the value that each variable of a field declaration starts with, or `""`."""
    declarators = _declaration(code).children_by_field_name("declarator")
    return [text_of(each.child_by_field_name("value")) for each in declarators]


@lru_cache(2**12)
def opening(code: str) -> Opening:
    body = _declaration(code).child_by_field_name("body")
    statements = body.named_children if body else []
    through, count = "super", 0
    if statements and statements[0].type == "explicit_constructor_invocation":
        call = statements.pop(0)
        through = text_of(call.child_by_field_name("constructor"))
        through, count = "outer" if call.child_by_field_name("object") else through, _count(call)
        if {"=", "++", "--"} & set(_TOKEN.findall(text_of(call))):
            statements = []  # The arguments may change a parameter.
    parameters = {name for _, name in header(code).parameters}
    copied = {}
    for statement in statements:
        match _TOKEN.findall(text_of(statement)):
            case ["this", ".", name, "=", value, ";"] if value in parameters:
                copied[name] = value
            case [name, "=", value, ";"] if value in parameters and name not in parameters:
                copied[name] = value
            case _:
                break
    return Opening(through, count, copied)


@lru_cache(2**15)
def uses(code: str) -> Uses:
    node, walk = _declaration(code), _Walk()
    for child in node.children:
        if child.type not in ("modifiers", "throws"):
            tokens = _TOKEN.findall(text_of(child))
            is_list = child.type == "formal_parameters"
            walk.found.tokens += [t for t in tokens if t != "final"] if is_list else tokens
    walk.run(node)
    return walk.found


def _count(call: "Node") -> int:
    arguments = call.child_by_field_name("arguments")
    return arguments.named_child_count if arguments else 0


def _next_call(node: "Node") -> tuple[str, int] | None:
    call = node.parent
    if call and call.type == "method_invocation" and call.child_by_field_name("object") == node:
        return text_of(call.child_by_field_name("name")), _count(call)
    return None


class _Walk:
    """Visits code in order, with a stack of its own, since expressions may be very deep.

    A name is taken for free unless it is surely local. So the variables of patterns, and what
    an anonymous class inherits, are looked up outside, which at worst blocks a move.
    """

    def __init__(self) -> None:
        self.found = Uses()
        self._scopes: list[set[str]] = [set()]
        self._local_types: set[str] = {"var"}

    def run(self, root: "Node") -> None:
        # A string declares a name. True opens a scope, and False closes it.
        skipped = ("modifiers", "throws")
        stack: list[Node | str | bool] = [
            child for child in self._children(root)[::-1] if child.type not in skipped
        ]
        while stack:
            item = stack.pop()
            if item is True:
                self._scopes.append(set())
            elif item is False:
                self._scopes.pop()
            elif isinstance(item, str):
                self._scopes[-1].add(item)
            elif item.type not in _SILENT:
                steps = self._visit(item)
                stack += [False, *steps[::-1], True] if item.type in _SCOPES else steps[::-1]

    def _children(self, node: "Node") -> list["Node"]:
        name = node.child_by_field_name("name")
        return [child for child in node.named_children if child != name]

    def _visit(self, node: "Node") -> "list[Node | str | bool]":
        """Note what the node itself refers to, and return the steps that follow."""
        kind, found, get = node.type, self.found, node.child_by_field_name
        if kind == "identifier":
            name = text_of(node)
            if not any(name in scope for scope in self._scopes):
                found.variables.append(("", name))
            return []
        if kind in ("type_identifier", "scoped_type_identifier"):
            self._note_type(text_of(node))
            return []
        if kind == "this":
            found.escapes += filter(None, [_escape(node)])
            return []
        if kind in ("field_access", "method_invocation", "method_reference"):
            return [*self._selection(node)]
        children = self._children(node)
        if kind in _DECLARING:
            return [text_of(get("name")), *children]
        if kind == "enhanced_for_statement":
            return [*children[:-1], True, text_of(get("name")), children[-1], False]
        if kind == "try_with_resources_statement":
            return [True, *children[:2], False, *children[2:]]
        if kind == "lambda_expression" and children[0].type != "formal_parameters":
            return [*syntax.words_in(text_of(children[0])), children[-1]]
        if kind in ("labeled_statement", "element_value_pair"):
            return [*children[1:]]
        if kind == "record_pattern":
            self._note_type(text_of(children[0]))
            return [*children[1:]]
        if kind in _PATTERNS:
            return [*children[:-1]]
        if kind in ("type_parameters", *CLASS_KINDS):
            own = syntax.variables_in(text_of(node)) if kind == "type_parameters" else ()
            self._local_types.update(own or [text_of(get("name"))])
        elif kind in ("annotation", "marker_annotation"):
            self._note_type(text_of(get("name")))
        elif kind == "object_creation_expression":
            found.created.append(type_in(text_of(get("type")))[0])
        return [*children]

    def _note_type(self, text: str) -> None:
        for token in type_in(text):
            is_name = token[0] not in "<>,?&[." and token not in ("extends", "super")
            head = token.partition(".")[0]
            if is_name and head not in self._local_types and head not in syntax.PRIMITIVES:
                self.found.types.append(token)

    def _selection(self, node: "Node") -> list["Node"]:
        """Note a field access, a call or a method reference, and return the rest of it."""
        kind, found, get = node.type, self.found, node.child_by_field_name
        last = get("name") or get("field") or node.children[-1]
        receiver = node.children[0] if kind == "method_reference" else get("object")
        name, through = text_of(last), receiver.type if receiver else ""
        rest = [child for child in node.named_children if child != last and child != receiver]
        if name in ("this", "super") or any(child.type == "super" for child in rest):
            found.qualifiers.append((text_of(receiver), "this" if name == "this" else "super"))
        elif receiver and through not in ("this", "super"):
            found.selected.add(name if kind == "field_access" else f"{name}(")
            found.receivers.update([text_of(receiver)] if through == "identifier" else ())
            found.created += type_in(text_of(receiver))[:1] if name == "new" else ()
            return [receiver, *rest]
        elif kind == "field_access":
            found.variables.append((through, name))
        else:
            count = ANY_COUNT if kind == "method_reference" else _count(node)
            found.calls.append(Call(through, name, count, then := _next_call(node)))
            # The result of `getClass()` has the static type of `this` in its own.
            if name == "getClass" and (then[0] in _MAKING if then else _escape(node)):
                found.escapes.append(Escape("value"))
        return rest


def _escape(node: "Node") -> Escape | None:
    """Classify a `this` that is a value. Comparing or locking it does not depend on its type."""
    parent = node.parent
    while parent and parent.type == "parenthesized_expression":
        node, parent = parent, parent.parent
    if not parent or parent.type in (*_UNTYPED, "synchronized_statement"):
        return None
    if parent.type == "explicit_constructor_invocation":
        return None
    above = parent.parent
    if parent.type == "argument_list" and above:
        place = parent.named_children.index(node)
        is_new = above.type == "object_creation_expression"
        callee = type_in(text_of(above.child_by_field_name("type" if is_new else "name")))
        chains = ("field_access", "method_invocation", "argument_list")
        is_chained = bool(above.parent and (above.parent.type in chains or _is_var(above.parent)))
        return Escape("new" if is_new else "argument", "".join(callee[:1]), place, is_chained)
    is_declared = parent.type == "variable_declarator" and not _is_var(parent)
    return Escape("value" if is_declared or parent.type in _TYPED else "other")


def _is_var(node: "Node") -> bool:
    """Tell whether this declares a variable that takes its type from its value."""
    above = node.parent if node.type == "variable_declarator" else node
    return above is not None and text_of(above.child_by_field_name("type")) == "var"
