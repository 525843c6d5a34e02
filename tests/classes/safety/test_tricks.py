"""Packages in which a plausible move would change what the program does."""

import subprocess
import sys
from pathlib import Path
from shutil import copytree

import orjson
import pytest

from aocstore import classes
from aocstore.classes.storage import scans, schema
from tests.classes.safety.running import apply_safe, output, put

CASES = Path(__file__).parents[4] / "shared" / "refactorings"  # Beside the checkout, if anywhere.
REPR = "def __repr__(self): return 'own'"
F = "def f(self): return 1"
HEIRS = "class A(Base):\n {0}\nclass B(Base):\n {0}\n"
TWINS = HEIRS.replace("(Base)", "")
FAMILY = "class Base: pass\n" + HEIRS.format(F)
DECORATED = "@{0}\nclass A:\n {1}\n@{0}\nclass B:\n {1}\n"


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
    "an annotation from after the base": {
        "m": "class Base: pass\nclass Money: pass\n"
        + HEIRS.format("def f(self) -> Money: return 1")
        + "print(A().f())"
    },
    "an annotation that only its own module postpones": {
        "b": "class Base: pass",
        "m": "from __future__ import annotations\nfrom os import stat\nfrom .b import Base\n"
        + HEIRS.format("def f(self) -> stat[int]: return 1")
        + "print(A().f())",
    },
    "a cached property under attrs": {
        "m": "import attrs, functools\n"
        + DECORATED.format("attrs.define", "@functools.cached_property\n " + F)
        + "print(A().f, A.__slots__)"
    },
    "a decorator that lists the methods": {
        "m": "def listed(cls):\n print([n for n in vars(cls) if n == 'f'])\n return cls\n"
        + DECORATED.format("listed", F)
    },
    "a hook that lists the methods": {
        "m": "class Base:\n def __init_subclass__(c): print([n for n in vars(c) if n == 'f'])\n"
        + HEIRS.format(F)
    },
    "a registry of subclasses": {
        "m": "ALL = []\nclass Base:\n def __init_subclass__(cls): ALL.append(cls)\n"
        + HEIRS.format(F)
        + "class C(Base): pass\nprint(len(ALL))"
    },
    "a metaclass that tests the bases": {
        "m": "class Meta(type):\n def __init__(cls, name, bases, body):\n  if bases: print(name)\n"
        f"class A(metaclass=Meta):\n {F}\nclass B:\n {F}\nclass C(A): pass"
    },
    "a probe of the base": {"m": FAMILY + "print(hasattr(Base(), 'f'))"},
    "a probe by a computed name": {
        "m": FAMILY
        + "def has(o, name): return getattr(o, name, 0)\nprint(has(Base(), 'F'.lower()))"
    },
    "a caught AttributeError": {
        "m": FAMILY + "try:\n print(Base().f())\nexcept AttributeError:\n print('none')"
    },
    "a protocol": {
        "m": "import typing\n@typing.runtime_checkable\nclass P(typing.Protocol):\n"
        " def f(self): ...\n" + FAMILY + "print(isinstance(Base(), P))"
    },
    "an assignment to an instance of the base": {
        "m": "class Base: pass\n"
        + HEIRS.format("@property\n " + F)
        + "def use(o):\n o.f = 2\n return o.f\nprint(use(Base()))"
    },
    "tests that a new class would run": {
        "m": "import unittest\nBase = unittest.TestCase\n"
        + HEIRS.format("def test_f(self): return 1")
        + "print(sum(hasattr(each, 'test_f') for each in [*globals().values()]))"
    },
    "an import that hides a builtin": {
        "b": "class Base:\n def g(self): return TimeoutError.__module__",
        "e": "class TimeoutError(Exception): pass",
        "m": "from .b import Base\nfrom .e import TimeoutError\n"
        + HEIRS.format("def f(self): return TimeoutError")
        + "print(A().g(), A().f())",
    },
    "an import that a star passes on": {
        "b": "class Base: pass",
        "u": "from os import sep as pi\nfrom .b import *",
        "m": "from math import pi\nfrom . import u\nfrom .b import Base\n"
        + HEIRS.format("def f(self): return pi")
        + "print(u.pi)",
    },
    "an import with side effects": {
        "b": "class Base: pass",
        "u": "print('loaded')\nN = 1",
        "m": "from .b import Base\nprint('first')\nfrom .u import N\n"
        + HEIRS.format("def f(self): return N"),
    },
    "a mocked global": {
        "b": "class Base: pass",
        "u": "from time import time\nfrom .b import Base\n"
        + HEIRS.format("def f(self): return time()"),
        "m": "from unittest import mock\nfrom .u import A\n"
        "with mock.patch('p.u.time', int):\n print(A().f())",
    },
    "a subclass behind a variable": {
        "m": f"class Base:\n {F}\nclass A(Base):\n {F}\nclass C(Base):\n def f(self): return self\n"
        "def make(base):\n class K(base, C): pass\n return K\nprint(make(A)().f() == 1)"
    },
    "a class made by type": {
        "m": TWINS.format(F) + "class C:\n f = str\nprint(type('K', (A, C, B), {})().f())"
    },
    "a read of the class's own dict": {
        "u": "def own(thing): return 'f' in list(vars(thing))",
        "m": "from .u import own\n" + FAMILY + "print(own(A))",
    },
    "a read of it through a registry": {
        "u": FAMILY + "ALL = [A, B]",
        "m": "from .u import ALL\ndef show():\n for each in ALL: print(len(each.__dict__))\nshow()",
    },
    "a read of the bases": {"m": TWINS.format(F) + "print(A.__bases__)"},
    "a list of the subclasses": {"m": FAMILY + "class C(Base): 0\nprint(Base.__subclasses__())"},
    "an assignment through a variable": {
        "m": f"class Base:\n {F}\nclass A(Base):\n {F}\n"
        "def change(k): k.f = lambda self: 2\nchange(Base)\nprint(A().f())"
    },
    "a decorator that registers": {
        "m": "ALL = []\ndef add(f):\n ALL.append(f)\n return f\n"
        + TWINS.format("@add\n " + F)
        + "print(len(ALL))"
    },
    "an instance kept for each class": {
        "m": "class Base:\n one = None\n def __new__(k):\n  k.one = k.one or object.__new__(k)\n"
        "  return k.one\nclass A(Base):\n one = None\nprint(type(Base()), type(A()))"
    },
    "a cache whose keys are equal": {
        "m": "import functools\nBase = str\n"
        + HEIRS.format("@functools.cache\n def f(self): return type(self)")
        + "print(A().f(), B().f())"
    },
    "a test for an override": {
        "m": f"class Base:\n {F}\nclass A(Base):\n {F}\nprint(A.f is Base.f)"
    },
    "the annotations of the class": {"m": TWINS.format("x: int = 1") + "print(A.__annotations__)"},
    "a docstring that is shown": {
        "m": "class A:\n def f(s):\n  'a'\n  return 1\nclass B:\n def f(s):\n  'bb'\n  return 1\n"
        "print(A().f.__doc__)"
    },
    "a search of the globals": {"m": TWINS.format(F) + "print(len(globals().items()))"},
    "a search for plug-ins": {
        "u": FAMILY + "class C(Base): pass",
        "m": "import inspect\nfrom . import u\ndef found(module):\n"
        " members = inspect.getmembers(module, inspect.isclass)\n"
        " return [name for name, each in members if issubclass(each, u.Base)]\nprint(found(u))",
    },
    "a list of the names in the base's module": {
        "b": "class Base: pass",
        "m": "from os import sep\nfrom . import b\nBase = b.Base\n"
        + HEIRS.format("def f(self): return sep")
        + "print('sep' in [*dir(b)])",
    },
    "a list of the modules": {
        "a": f"class A:\n {F}",
        "b": f"class B:\n {F}",
        "m": "import p, pkgutil\nprint(len([*pkgutil.iter_modules(p.__path__)]))",
    },
    "a name that dict looks for": {
        "m": "class Base:\n def __iter__(self): return iter([(1, 2)])\n"
        + HEIRS.format("def keys(self): return [1]")
        + "print(dict(Base()))"
    },
    "a sum of lists": {"m": "L = [1]\n" + TWINS.format("x = L + L") + "print(A.x is B.x)"},
    "a type parameter": {
        "m": "class A[T]:\n def f(self): return T\nclass B[T]:\n def f(self): return T\n"
        "print(A().f())"
    },
}

HARMLESS = {
    "an imported annotation": {
        "b": "class Base: pass",
        "m": "from decimal import Decimal\nfrom .b import Base\n"
        + HEIRS.format("def f(self) -> Decimal: return 1")
        + "print(A.f.__annotations__)",
    },
    "an annotation for type checkers": {
        "b": "class Base: pass",
        "m": "from typing import TYPE_CHECKING\nfrom .b import Base\n"
        "if TYPE_CHECKING:\n from absent import X\n"
        + HEIRS.format("def f(self) -> 'X': return 1")
        + "print(A().f())",
    },
    "a submodule": {
        "b": "class Base: pass",
        "t/__init__": "",
        "t/u": "N = 1",
        "m": "import p.t.u\nfrom .b import Base\n"
        + HEIRS.format("def f(self): return p.t.u.N")
        + "print(A().f())",
    },
    "an optional import": {
        "b": "class Base: pass",
        "m": "try:\n import absent\nexcept ImportError:\n absent = None\nfrom .b import Base\n"
        + HEIRS.format("def f(self): return absent")
        + "print(A().f())",
    },
    "a cycle that works from one end": {
        "u": "def one(): return 1\nfrom .c import B",
        "c": "from .u import one\nclass B:\n def f(self): return one()",
        "m": "from .u import one\nclass A:\n def f(self): return one()\nprint(A().f())",
    },
    "a decorator that only registers the class": {
        "m": "ALL = {}\ndef add(cls):\n ALL[cls.__name__] = cls\n return cls\n"
        + DECORATED.format("add", F)
        + "print(ALL, A().f())"
    },
    "a decorator that only wraps": {
        "m": "def twice(f):\n def inner(self): return 2 * f(self)\n return inner\n"
        + TWINS.format("@twice\n " + F)
        + "print(A().f())"
    },
    "a sum of constants": {"m": "N = 1\n" + TWINS.format("x = N + N") + "print(A.x)"},
    **{
        decorator: {
            "m": "import attr, attrs, dataclasses, functools, typing\n"
            + DECORATED.format(decorator, F).replace(":\n", ":\n def __lt__(s, o): pass\n")
            + "print(A().f(), hasattr(A(), '__dict__'), A() == A())"
        }
        for decorator in [
            *("dataclasses.dataclass", "dataclasses.dataclass(slots=True)", "typing.final"),
            *("attrs.define", "attrs.frozen", "attrs.mutable", "attr.s", "attr.dataclass"),
            "functools.total_ordering",
        ]
    },
}


@pytest.mark.parametrize("modules", TRICKS.values(), ids=TRICKS)
def test_what_is_safe_keeps_the_output(store, tmp_path, modules):
    package = put(tmp_path, modules)
    before = output(package)
    classes.scan(store, package)
    assert before and "failed" not in before and classes.suggest(store, 0)
    apply_safe(store, package)
    assert output(package) == before


@pytest.mark.parametrize("modules", HARMLESS.values(), ids=HARMLESS)
def test_what_is_harmless_is_applied(store, tmp_path, modules):
    package = put(tmp_path, modules)
    before = output(package)
    assert apply_safe(store, package) and "failed" not in before
    assert output(package) == before


def test_conflicting_annotations_block(findings):
    [finding] = findings(TWINS.replace("{0}", "def f(s) -> {}: return s").format("int", "str"))
    assert finding.blockers == ("annotations: p.m.B and p.m.A annotate f differently",)


def test_a_record_that_uses_a_private_member_is_blocked(store, tmp_path):
    members = [{"name": "f", "definition": "g()", "uses": ["g"]}, {"name": "g", "private": True}]
    lines = (orjson.dumps({"class": name, "members": members}) for name in "AB")
    (tmp_path / "r.jsonl").write_bytes(b"\n".join(lines))
    classes.load(store, tmp_path / "r.jsonl")
    [finding] = classes.suggest(store, 0)
    assert finding.blockers[0] == "private-name: A.f uses g, which is private"


def test_the_facts_of_format_1_make_nothing_safe_until_the_next_scan(store, findings):
    def age(db):
        for path, source in scans.read_sources(db).items():
            facts = {key: source.module[key] for key in ("name", "classes", "bindings", "patches")}
            change = schema.source.update().filter_by(path=path)
            db.execute(change.values(facts=orjson.dumps(facts), digest="old"))

    findings(FAMILY)
    store.write_tables(scans.APPLICATION, age)
    [finding] = classes.suggest(store, 0)
    assert finding.blockers[0].startswith("stale: ")
    assert findings(FAMILY)[0].safe


@pytest.mark.parametrize("case", sorted(CASES.glob("*/check.py")), ids=lambda at: at.parent.name)
def test_outside_cases_print_the_same(store, tmp_path, case):
    folder = copytree(case.parent, tmp_path / "case")

    def printed():
        return subprocess.check_output([sys.executable, "-B", "check.py"], cwd=folder)

    before = printed()
    applied = apply_safe(store, folder / "pkg")
    assert printed() == before
    must = ("dataclass_method", "mixin_cycle", "optional_import", "submodule_import")
    assert applied or case.parent.name not in must
