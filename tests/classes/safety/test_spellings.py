"""Each way to spell a look at a class or a module keeps `apply` from changing what it sees."""

import pytest

from aocstore import classes
from tests.classes.safety.running import apply_safe, output, put

HEAD = "import dataclasses, inspect, sys, typing\nT = typing.TypeVar('T')\n"
MEMBERS = " v: int = 1\n def f(self): return 1\n"
# The method of the base has the look, and only a mixin can take the copies.
FAMILY = (
    "class Base(typing.Generic[T]):\n def look(self): return {}\n"
    f"class A(Base[int]):\n{MEMBERS}class B(dict):\n{MEMBERS}print(A().look())"
)
TWINS = f"class A:\n{MEMBERS}class B:\n{MEMBERS}"
SLOTTED = "class {}:\n __slots__ = ('x',)\n def {}(self): self.__class__ = D\n"
ON_CLASSES = [
    "self.__orig_bases__",
    "getattr(self, '__orig_bases__')",
    "getattr(type(self), '__orig_bases__', ())",
    "getattr(type(self), '__annotations__', {})",
    "getattr(type(self), '__bases__')",
    "getattr(type(self), '__mro__')",
    "sorted(getattr(type(self), '__dict__'))",
    "type(self).__dict__.get('__orig_bases__')",
    "type.mro(type(self))",
    "inspect.getclasstree([type(self)])",
    "[each.defining_class for each in inspect.classify_class_attrs(type(self))]",
]
# Only with postponed annotations does a class keep them in its `__dict__`.
ON_POSTPONED = [
    "self.__annotations__ is type(self).__annotations__",
    "vars(type(self)).get('__annotations__')",
]
ON_MODULES = [
    *("globals()", "globals().keys()", "globals().copy()", "locals()", "vars()", "dir()"),
    *("(lambda table: table)(globals())", "sys.modules[__name__].__dict__"),
]
NOTICED = [
    *map(FAMILY.format, ON_CLASSES),
    *(f"{TWINS}print(sorted({each}))" for each in ON_MODULES),
    SLOTTED.format("A", "f") + SLOTTED.format("B", "f") + SLOTTED.format("D", "g") + "A().f()",
    "class A:\n __slots__ = 'x'\n def f(self): return 1\nclass D: __slots__ = 'x'\n"
    "class B:\n __slots__ = 'y'\n def f(self): return 1\nd = D()\nd.__class__ = A",
]
NOTICED = [HEAD + each for each in NOTICED]
NOTICED += [f"from __future__ import annotations\n{HEAD}{FAMILY.format(e)}" for e in ON_POSTPONED]
UNNOTICED = [
    FAMILY.format("getattr(self, '__dict__')"),
    FAMILY.format("hasattr(type(self), '__mro__'), sorted(locals()), dir()"),
    TWINS + "print(globals()['A'], 'B' in globals(), globals().get('C'), eval('1', globals()))",
    "OPTIONS = {'slots': True}\n"
    + "".join(f"@dataclasses.dataclass(**OPTIONS)\nclass {n}:\n def f(s): return 1\n" for n in "AB")
    + "print(hasattr(A(), '__dict__'))",
]


@pytest.mark.parametrize("text", NOTICED)
def test_a_move_that_would_be_noticed_is_not_safe(store, tmp_path, text):
    package = put(tmp_path, {"m": text})
    before = output(package)
    apply_safe(store, package)
    assert "failed" not in before and output(package) == before
    blocked = classes.suggest(store, 0, kinds=["extract", "pull-up"])[0]
    classes.apply(store, blocked, force=True)
    assert output(package) != before


@pytest.mark.parametrize("text", UNNOTICED)
def test_a_move_that_would_not_is_made(store, tmp_path, text):
    package = put(tmp_path, {"m": HEAD + text})
    before = output(package)
    assert apply_safe(store, package)
    assert "failed" not in before and output(package) == before
