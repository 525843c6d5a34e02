"""Moves that dataclasses, mocks, doctests and their kin would notice."""

import subprocess
import sys

import pytest

from aocstore import classes
from tests.classes.safety.running import apply_safe, output, put

TWINS = "class A:\n {0}\nclass B:\n {1}\n"
HEIRS = TWINS.replace(":", "(Base):")
SHOW = "def f(self): return '{}' + ','.join(sorted([str(1), str(2), str(3)][:1])).upper().strip()"
SHOWS = SHOW.format("a:"), SHOW.format("b:")
FIELDS = TWINS.format("n: int = 1", "n: int = 1")
PID = "def f(self): return getpid()"


def inner(template, one, other, probe):
    methods = (f"def f(self):\n  {template.format(each)}\n  return g" for each in (one, other))
    return {"m": TWINS.format(*methods) + f"print(A().f().{probe}, B().f().{probe})"}


def mocking(patcher, helpers=""):
    return {
        "b": "class Base: pass",
        "a": "from os import getpid\nfrom .b import Base\n" + HEIRS.format(PID, PID),
        "m": "from unittest.mock import patch\nfrom . import a\nM = 'p.a'\n"
        f"{helpers}\nwith {patcher}:\n print(a.A().f())",
    }


CASES = {
    "constants above a dataclass": {
        "m": "from dataclasses import dataclass\n@dataclass\nclass Base:\n n: int\n"
        + HEIRS.format(*SHOWS)
        + "print(A(1).f(), B(2))"
    },
    "constants among type hints": {
        "m": "import typing\n" + TWINS.format(*SHOWS) + "print(typing.get_type_hints(A))"
    },
    "the annotations of a class": {
        "m": f"import inspect\n{FIELDS}print(inspect.get_annotations(A))"
    },
    "a decorator that is called": {
        "m": f"from dataclasses import dataclass\n{FIELDS}dataclass(A)\nprint(A())"
    },
    "the fields of an inner class": inner("class g: {}: int", "x", "y", "__annotations__"),
    "an inner annotation": inner("def g(x: {}): return x", "int", "str", "__annotations__"),
    "an inner docstring": inner("def g(x): '{}'", "Apples.", "Pears.", "__doc__"),
    "the options of a model": {
        "m": "import sys, types\nsys.modules['p.orm'] = orm = types.ModuleType('orm')\n"
        "exec('class Base:\\n def __init_subclass__(c): print(list(vars(c.Meta)))', orm.__dict__)\n"
        "from .orm import Base\n" + HEIRS.format(*["class Meta:\n  order = 'id'"] * 2)
    },
    "a descriptor that learns its class": {
        "m": "class Field:\n def __set_name__(self, owner, name): print(owner)\nID = Field()\n"
        + TWINS.format("id = ID", "id = ID")
    },
    "a pattern that asks for a name": {
        "m": "class Base: pass\n"
        + HEIRS.format("n = 1", "n = 1")
        + "match Base():\n case Base(n=_): print('has')\n case _: print('lacks')"
    },
    "a test for an override": {
        "m": "class Base:\n def f(self): return 1\nclass A(Base):\n def f(self): return 1\n"
        "print(A.f != Base.f)"
    },
    "a lookup that may fail in any way": {
        "m": "class Base:\n def g(self):\n  try: return self.n\n  except Exception: return 0\n"
        + HEIRS.format("n = 1", "n = 1")
        + "print(Base().g())"
    },
    "a mock in an f-string": mocking("patch(f'{M}.getpid', int)"),
    "a mock in a sum": mocking("patch(M + '.getpid', int)"),
    "several mocks by name": mocking("patch.multiple('p.a', getpid=int)"),
    "several mocks in a module": mocking("patch.multiple(a, getpid=int)"),
    "a mock in a format": mocking("patch('%s.%s%s' % (M, 'get', 'pid'), int)"),
    "a mock by a helper": mocking("fake('p.a.getpid')", "def fake(at): return patch(at, int)"),
    "a mock by a constant": mocking("patch(AT, int)", "AT = f'{M}.getpid'"),
    "a mock among cases": mocking("patch(*ALL[0])", "ALL = [\n ('p.a.getpid', int),\n]"),
    "a mock by a keyword": mocking("patch(target='p.a.getpid', new=int)"),
    "a mock by an alias": mocking("fake('p.a.getpid', int)", "fake = patch"),
    "a mock of a computed name": mocking("patch(f'p.a.{N}', int)", "N = 'getpid'"),
    "a mock of a computed module and name": mocking("patch(f'{M}.{N}', int)", "N = 'getpid'"),
    "a mock of a partly computed name": mocking("patch(f'p.a.get{N}', int)", "N = 'pid'"),
    "a computed mock in a module": mocking("patch.object(a, N, int)", "N = 'getpid'"),
    "computed mocks by name": mocking("patch.multiple('p.a', **ALL)", "ALL = {'getpid': int}"),
    "a helper's mock in a module": mocking(
        "fake(\n a,\n 'getpid',\n)", "def fake(owner, name): return patch.object(owner, name, int)"
    ),
    "a method called on another class's object": {
        "m": TWINS.format(*SHOWS) + "print(A.f(B()), *map(B.f, [A()]))"
    },
    "a doctest": {
        "b": "class Base: pass",
        "a": "from .b import Base\n"
        + HEIRS.format("def f(self):\n  '>>> assert A'\n  return 1", "def f(self): return 1"),
        "m": "import doctest\nfrom . import a, b\n"
        "print(doctest.testmod(a, verbose=False).failed, doctest.testmod(b, verbose=False).failed)",
    },
}


@pytest.mark.parametrize("modules", CASES.values(), ids=CASES)
def test_what_is_safe_keeps_the_output(store, tmp_path, modules):
    package = put(tmp_path, modules)
    before = output(package)
    assert before and "failed" not in before
    apply_safe(store, package)
    assert output(package) == before


@pytest.mark.parametrize(
    "other",
    [
        "fake('p.a.getcwd')",
        "fake('p.c.getpid')",
        "fake(a, 'getcwd')",
        "getattr(a, 'getpid')",
        "patch('%s.%s' % (M, 'getcwd'))",
        "fake(f'{M}.{M}', '*.*')",
    ],
)
def test_a_mock_of_something_else_blocks_nothing(store, tmp_path, other):
    package = put(tmp_path, mocking("patch('os.sep', '/')", f"def unused(fake): {other}"))
    assert [finding.kind for finding in apply_safe(store, package)] == ["pull-up"]


def test_a_long_sum_of_strings_in_a_test_is_read(store, tmp_path):
    total = " + ".join(["'see a.txt'"] * 1500)
    package = put(tmp_path, {"test_m": f"def test_text(): return {total}"})
    assert classes.scan(store, package).skipped == []


def test_a_script_in_a_package_still_runs_by_its_path(store, tmp_path):
    script = "class {0}:\n def f(self): return 1\nif __name__ == '__main__':\n print({0}().f())"
    package = put(tmp_path, {"a": script.format("A"), "b": script.format("B")})
    assert apply_safe(store, package) == []
    assert "may run as a script" in classes.suggest(store, 0)[0].blockers[0]
    assert subprocess.check_output([sys.executable, "-I", package / "a.py"]).strip() == b"1"
