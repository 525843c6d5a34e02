"""Packages in which a plausible move would change what the program does."""

import ast
import subprocess
import sys

import pytest

from tests.classes.conftest import write
from tests.classes.rewriting import apply

REPR = "def __repr__(self): return 'own'"
F = "def f(self): return 1"
HEIRS = "class A(Base):\n {0}\nclass B(Base):\n {0}\n"
TWINS = HEIRS.replace("(Base)", "")


def sandwich(member, middle):
    return f"class Base:\n {member}\n{middle}\nclass A(Mid):\n {member}\n"


TRICKS = {
    "the name of the class": {"m": TWINS.format("x = __qualname__") + "print(A.x, B.x)"},
    "the docstring of the class": {
        "m": "class A:\n 'a'\n x = __doc__\nclass B:\n 'b'\n x = __doc__\nprint(A.x, B.x)"
    },
    "a dataclass in between": {
        "m": "from dataclasses import dataclass\n"
        + sandwich(REPR, "@dataclass\nclass Mid(Base): pass")
        + "print(A())"
    },
    "a dataclass in a diamond": {
        "m": "from dataclasses import dataclass\n"
        + TWINS.format(REPR)
        + "@dataclass\nclass D: pass\nclass K(A, D, B): pass\nprint(K())"
    },
    "a slot that a decorator makes": {
        "m": "from dataclasses import dataclass\n"
        + sandwich("x = 1", "@dataclass(slots=True)\nclass Mid(Base):\n x: int")
        + "print(A.x)"
    },
    "a decorator that assigns on the target": {
        "d": "def marked(cls):\n cls.f = lambda self: 2\n return cls",
        "m": f"from .d import marked\n@marked\nclass Base:\n {F}\n"
        f"class A(Base):\n {F}\nprint(A().f())",
    },
    "a decorator that assigns in between": {
        "m": "def marked(c):\n setattr(c, 'f', lambda self: 2)\n return c\n"
        + sandwich(F, "@marked\nclass Mid(Base): pass")
        + "print(A().f())"
    },
    "a label on each function": {
        "m": TWINS.format(F) + "A.f.label = 'a'\nB.f.label = 'b'\nprint(A.f.label)"
    },
    "a table of single dispatch": {
        "m": "from functools import singledispatchmethod\n"
        + TWINS.format("@singledispatchmethod\n def f(self, x): return 1")
        + "A.f.register(int, lambda self, x: 2)\nprint(B().f(0))"
    },
    "a cache with no self in its key": {
        "m": "import functools\n"
        + TWINS.format("@staticmethod\n @functools.lru_cache()\n def f(): return []")
        + "print(A.f() is B.f())"
    },
    "a reflected operator": {
        "m": "class Base:\n def __add__(self, o): return 1\n def __radd__(self, o): return 2\n"
        "class A(Base):\n def __radd__(self, o): return 2\nprint(Base() + A())"
    },
    "a hook of Generic": {
        "m": "from typing import Generic, TypeVar\nT = TypeVar('T')\n"
        "class Base:\n def __class_getitem__(cls, x): return 1\n"
        "class A(Generic[T], Base):\n def __class_getitem__(cls, x): return 1\nprint(A[int])"
    },
    "an import that leads back to the base": {
        "b": "class Base: pass",
        "t": "from .b import Base\nTOOL = Base()",
        "u": "from .t import TOOL\ndef tool(): return 1",
        "m": "from .b import Base\nfrom .u import tool\n"
        + HEIRS.format("def f(self): return tool()")
        + "print(A().f())",
    },
    "a module that derives from the base": {
        "b": "class Base: pass",
        "u": "from .b import Base\nN = 1",
        "m": "from .b import Base\nfrom . import u\n"
        + HEIRS.format("def f(self): return u.N")
        + "print(A().f())",
    },
    "an import after the base": {
        "c": "N = 1",
        "m": "class Base: pass\nfrom .c import N\n" + HEIRS.format("x = N") + "print(A.x)",
    },
    "another name for a global of the base": {
        "b": "N = 1\nclass Base: pass",
        "m": "from .b import Base, N as M\n"
        + HEIRS.format("def f(self): return M")
        + "print(A().f())",
    },
    "a setting that changes between the classes": {
        "m": "class S:\n v = 1\nclass A:\n x = S.v\nS.v = 2\nclass B:\n x = S.v\nprint(A.x, B.x)"
    },
}


def output(folder, modules):
    write(folder, {"p/__init__.py": ""})
    write(folder, {f"{name.replace('.', '/')}.py": ast.unparse(t) for name, t in modules.items()})
    command = [sys.executable, "-S", "-B", "-c", "import p.m"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


@pytest.mark.parametrize("modules", TRICKS.values(), ids=TRICKS)
def test_a_move_is_blocked_or_keeps_the_output(findings, tmp_path, modules):
    def parsed():
        return {f"p.{name}": ast.parse(source) for name, source in modules.items()}

    found = [each for each in findings(**modules) if each.kind != "subclass"]
    before = output(tmp_path / "before", parsed())
    assert found and before
    for finding in found:
        trees = parsed()
        apply(finding, trees)
        assert finding.safe == (output(tmp_path / finding.id, trees) == before), finding
