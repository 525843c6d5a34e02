"""Moved code stays generic at run time, and a type checker finds no new fault in it."""

import subprocess
import sys

import pytest

from aocstore import classes
from tests.classes.conftest import write

VARIABLES = """\
import typing
from typing import AnyStr, ParamSpec, TypeVar, TypeVarTuple
K = TypeVar("K")
V = TypeVar("V")
N = TypeVar("N", bound=int)
P = ParamSpec("P")
Ts = TypeVarTuple("Ts")
Row = list[K]
"""
HEAD = """\
import typing
from collections.abc import Callable
from typing import AnyStr, Generic, Unpack
from outside import X
from p import variables
from p.variables import {}
"""
SHOW = """
    def show(self) -> str:
        return ", ".join([str(self), str(id(self)), str(len(str(self)) + 1), "x"])
"""
# The variables of Box, and the bases of two classes with the same method.
CASES = [
    ("K", "Box[X]", "Box[X]"),
    ("K", "Box[typing.AnyStr]", "Box[typing.AnyStr]"),
    ("K", "Box[variables.V]", "Box[variables.V]"),
    ("K", "Box[V], Generic[K, V]", "Box[V], Generic[K, V]"),
    ("K", "Box[int], Generic[K, V]", "Box[str], Generic[V, K]"),
    ("K", "Box[dict[K, V]]", "Box[dict[V, K]]"),
    ("K", "Box[Callable[P, K]]", "Box[Callable[P, K]]"),
    ("K", "Box[Row]", "Box[Row]"),
    ("K", "Alias[V]", "Alias[V]"),
    ("K", "Alias", "Alias"),
    ("K, V", "Box[V, K]", "Box[V, K]"),
    ("K, V", "Box[K, V]", "Box[V, K]"),
    ("K, V", "Box[int, K]", "Box[V, K]"),
    ("K, V", "Box[V, K]", "Box[int, K]"),
    ("N", "Box[N]", "Box[N]"),
    ("N", "Box[int]", "Box[bool]"),
    ("K, N", "Box[str, int]", "Box[bytes, bool]"),
    ("AnyStr", "Box[str]", "Box[bytes]"),
    ("P", "Box[P]", "Box[P]"),
    ("P, K", "Box[..., int]", "Box[[int], int]"),
    ("*Ts", "Box[*Ts]", "Box[*Ts]"),
    ("*Ts", "Box[Unpack[Ts]]", "Box[Unpack[Ts]]"),
]
REPORT = """
import importlib, sys
for name in sys.argv[1:]:
    for each in vars(importlib.import_module(name)).values():
        if isinstance(each, type) and each.__name__ in "AB":
            print(name, each.__name__, each.__parameters__, each().show().count(","))
"""


def faults(package):
    pytest.importorskip("mypy")
    command = [sys.executable, "-m", "mypy", "--no-error-summary", package.name]
    result = subprocess.run(command, cwd=package.parent, capture_output=True, text=True)
    return (result.stdout + result.stderr).splitlines()


def generic_modules(number, variables, first, second, is_split):
    """Return the modules of one case. The method has its own text, so that cases share nothing."""
    words = "".join([first, second])
    used = [name for name in ("K", "V", "N", "P", "Ts", "Row") if name in words] or ["K"]
    head = HEAD.format(", ".join(used)) + f"from p.box{number} import Alias, Box\n"
    box = HEAD.format("K, V, N, P, Ts") + f"class Box(Generic[{variables}]):\n"
    box += "    def show(self) -> str: return ''\n"
    box += "Alias = Box[list[K]]\n" if variables == "K" else "Alias = int\n"
    show = SHOW.replace('"x"', f"self.show.__name__, 'x'.title{'().title' * number}()")
    a, b = f"class A({first}):{show}", f"class B({second}):{show}"
    texts = {f"a{number}": head + a, f"b{number}": head + b} if is_split else {}
    return {f"box{number}": box, **(texts or {f"a{number}": head + a + b})}


@pytest.mark.parametrize("is_split", [False, True])
def test_classes_keep_their_type_variables_below_a_new_class(store, scanned, tmp_path, is_split):
    write(tmp_path, {"outside.py": "import typing\nX = typing.TypeVar('X')\n"})
    modules = {}
    for number, case in enumerate(CASES):
        modules |= generic_modules(number, *case, is_split)
    package = scanned(variables=VARIABLES, **modules)
    report = [sys.executable, "-B", "-c", REPORT, *(f"p.{name}" for name in modules)]
    before = subprocess.check_output(report, cwd=tmp_path, text=True)
    assert len(before.splitlines()) == 2 * len(CASES) and faults(package) == []
    applied = classes.apply(store, all_safe=True).applied
    assert len(applied) == len(CASES)
    assert subprocess.check_output(report, cwd=tmp_path, text=True) == before
    assert faults(package) == []


def test_an_attribute_is_declared_if_its_first_assignment_stays_behind(store, scanned):
    text = """
class {}:
    def __init__(self) -> None:
        self.lines: list[str] = {}
        self.port = int() or None

    def flush(self) -> str:
        text, self.lines = "".join(self.lines) + str(self.port), []
        self.port, self.size = None, len(text)
        return text
"""
    package = scanned(m=text.format("A", "[]") + text.format("B", "list('b')"))
    assert len(classes.apply(store, all_safe=True).applied) == 1
    declared = "    if TYPE_CHECKING:\n        lines: list[str]\n        port: Any\n\n    def flush"
    assert declared in (package / "m.py").read_text()
    assert faults(package) == []


# The parameters of Box, the heads of two classes with the same method, and that of the new class.
BRACKETS = [
    ("T", "[U](Box[U])", "[V](Box[V])", "[T](Box[T])"),
    ("T: Decimal", "[U: Decimal](Box[U])", "(Box[Decimal])", "[T: Decimal](Box[T])"),
    ("T: (str, bytes)", "(Box[str])", "(Box[bytes])", "[T: (str, bytes)](Box[T])"),
    ("K, V", "[V](Box[int, V])", "[V](Box[int, list[V]])", "[V](Box[int, V])"),
    ("T", "(Box[K])", "(Box[K])", "[T](Box[T])"),
    ("**P, R", "[**P](Box[P, int])", "(Box[[int], int])", "[**P](Box[P, int])"),
    ("*Ts", "[*Us](Box[*Us])", "[*Us](Box[*Us])", "[*Ts](Box[*Ts])"),
]


def test_a_new_class_has_type_parameters_where_its_family_has(store, scanned):
    head, modules = "from decimal import Decimal\nfrom p.variables import K\n", {}
    for number, (variables, first, second, _) in enumerate(BRACKETS):
        box = f"class Box[{variables}]:\n    def show(self) -> str: return ''\n"
        show = SHOW.replace('"x"', f"self.show.__name__, 'x'.title{'().title' * number}()")
        modules[f"m{number}"] = f"{head}{box}class A{first}:{show}class B{second}:{show}"
    package = scanned(variables=VARIABLES, **modules)
    report = [sys.executable, "-B", "-c", REPORT, *(f"p.{name}" for name in modules)]
    before = subprocess.check_output(report, cwd=package.parent)
    applied = classes.apply(store, all_safe=True).applied
    assert len(applied) == len(BRACKETS)
    for name, (*_, written) in zip(modules, BRACKETS, strict=True):
        assert (
            f"{written}:\n    def show" in (package / f"{name}.py").read_text().split("class A")[0]
        )
    assert subprocess.check_output(report, cwd=package.parent) == before
    assert faults(package) == []
