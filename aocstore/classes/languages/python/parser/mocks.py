"""Finds the names that tests may replace with mocks.

A name often reaches `patch` through a helper, a constant or a list of cases. So in a file that
may mock, whatever is written like the arguments of `patch` counts, wherever it stands.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from aocstore.classes.languages.python import syntax
from aocstore.classes.model.facts import ANY_NAME

SIGNS = (re.compile(rb"\.[\w%{}]++['\"]"), re.compile(rb",\s*+(?:\w++=)?['\"]\w++['\"]"))
"""The end of a dotted name in a string, and a plain name as a later argument."""

_PATCHERS = ("patch", "multiple", "setattr", "delattr")
_STRINGS = (ast.Constant, ast.JoinedStr, ast.BinOp)


def may_mock(module: str, text: bytes) -> bool:
    return "test" in module or b"mock" in text or b"monkeypatch" in text


def patched(call: ast.Call) -> list[list[str]]:
    """Split each dotted name that `mock.patch` or `monkeypatch.setattr` replaces."""
    function = syntax.last_name(call)
    if not call.args or function not in _PATCHERS:
        return []
    target = syntax.template(call.args[0])
    if function == "multiple":
        names = (each.arg or ANY_NAME for each in call.keywords if target != ANY_NAME or each.arg)
        return [parts for name in names for parts in _split(f"{target}.{name}")]
    return _split(target)


def in_strings(nodes: Sequence[ast.AST]) -> Iterator[list[str]]:
    """Split each string that is a dotted name, unless both its module and its end are computed."""
    strings: dict[ast.expr, str] = {}
    for node in reversed(nodes):  # Terms come before their sums, so a long sum needs no recursion.
        if isinstance(node, _STRINGS):
            strings[node] = syntax.template(node, strings)
    for parts in (each for text in strings.values() for each in _split(text)):
        if parts[0] != ANY_NAME or ANY_NAME not in parts[-1]:
            yield parts


def in_arguments(call: ast.Call) -> Iterator[tuple[ast.expr, str]]:
    """Yield each argument that is named like a module, with the name in the next argument."""
    if not syntax.last_name(call).startswith(("getattr", "hasattr", "assert")):
        given = [*call.args, *(each.value for each in call.keywords)]
        for owner, after in pairwise(given):
            if ".".join(syntax.reference(owner)[1:]).islower():
                yield from ((owner, name) for name in syntax.literal_strings(after) or ())


def _split(target: str) -> list[list[str]]:
    """Where the module is computed, as in `f"{MODULE}.x"`, each later name may be in any module."""
    *owner, name = parts = target.split(".")
    if not owner or not all(each.replace(ANY_NAME, "_").isidentifier() for each in parts):
        return []
    if any(ANY_NAME in each for each in owner):
        known = [each for each in parts[1:] if each != ANY_NAME]
        return [[ANY_NAME, each] for each in known or [name]]
    return [parts]
