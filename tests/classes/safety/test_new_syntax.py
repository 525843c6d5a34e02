"""Moves keep the meaning of t-strings, type parameters, deferred annotations and lazy imports."""

import sys

import pytest

from aocstore.classes.languages.python.parser.parsing import parse
from tests.classes.safety.running import apply_safe, output, put

F = "def f(self): return 1"
HEIRS = "class A(Base):\n {0}\nclass B(Base):\n {0}\n"
TWINS = HEIRS.replace("(Base)", "")
PAIR = "class A:\n {}\nclass B:\n {}\n"
LONG = "def f(self, x):\n  y = [x, x, self]\n  return len(y) + len(y), {}"
BOTH = "print(A().f(1), B().f(1))"
NOISY = "print('loaded')\nX = Y = 1\n"
LATER = "print('before')\nprint({}().f())"

needs_lazy = pytest.mark.skipif(sys.version_info < (3, 15), reason="needs Python 3.15")


def below_base(head, member, tail="print(A().f())", base="class Base: pass"):
    return {"b": base, "m": f"{head}\nfrom .b import Base\n{HEIRS.format(member)}{tail}"}


def apart(head, member, tail):
    twins = {name.lower(): f"{head}\nclass {name}:\n {member}" for name in "AC"}
    return {**twins, "n": NOISY, "m": f"from . import a, c\n{tail}"}


NOTICED = {
    "the text of a t-string": PAIR.format(*(LONG.format(f"t'{e} {{x}}'") for e in "ab")) + BOTH,
    "a class in a t-string": {
        "u": "def show(t): return [each.__bases__ for each in t.values]",
        "v": "from .u import show\ndef go(t): return show(t)",
        "a": TWINS.format(F),
        "m": "from . import a, v\nprint(v.go(t'{a.A}'))",
    },
    "an alias of a later member": PAIR.format("type Y = x\n x = 1", "x = 1")
    + "print(A.Y.__value__)",
    "other bounds": PAIR.format(
        *(f"def f[T: {e}](s, x): return T.__bound__" for e in ("int", "str"))
    )
    + BOTH,
    "a parameter and a global": "T = 1\n"
    + PAIR.format("def f[T](s, x): return T", "def f(s, x): return T")
    + BOTH,
    "the parameters of an inner class": PAIR.format(
        *(f"def f(s, x):\n  class G{e}: pass\n  return G.__type_params__" for e in ("[T]", ""))
    )
    + BOTH,
    "the parameter of an outer class": "class O[T]:\n class A:\n  def f(s): return T\n"
    " class B:\n  def f(s): return T\nprint(O.A().f())",
    "an annotation with a later member": PAIR.format(
        "def f(s) -> list: return 1\n def list(s): return 2", "def f(s) -> list: return 1"
    )
    + "print(type(A.f.__annotations__['return']))",
    "the static attributes": TWINS.format("def f(s): self = s; self.x = 1")
    + "print(A.__static_attributes__)",
    "the function that annotates": TWINS.format("x: int = 1") + "print(A.__annotate__(1))",
}
MOVED = {
    "a global in a t-string": below_base("from os import sep", "def f(s): return t'{sep}'"),
    "the bound of an inner function": below_base(
        "from decimal import Decimal",
        "def f(s):\n  def g[T: Decimal](): pass\n  return g.__type_params__[0].__bound__",
    ),
    "the bound of an inner class": below_base(
        "from decimal import Decimal",
        "def f(s):\n  class G[T: Decimal]: pass\n  return G.__type_params__[0].__bound__",
    ),
    "a global that the base hides": "T = 5\nclass Base[T]: pass\n"
    + HEIRS.format("def f(s): return T")
    + "print(A().f())",
    "a global that a new class would hide": "T = 5\nclass Base[T]: pass\n"
    "class A(Base[int]):\n def f(s): return T\nclass B(Base[str]):\n def f(s): return T\n"
    "print(A().f())",
    "a name in the base's annotations": "class Base:\n def g(s) -> list: return []\n"
    + HEIRS.format("def list(s): return 1")
    + "print(Base.g.__annotations__)",
    "an annotation with a later class": below_base(
        "", "def f(s) -> C: return 1", "class C: pass\nprint(A.f.__annotations__)"
    ),
}
LAZY_BASE = "lazy from .n import X\nclass Base:\n def g(s): return X"
LAZY = {
    "a module that acts": apart("lazy from .n import X", "def f(s): return X", LATER.format("a.A")),
    "a missing module": apart("lazy import absent", "def f(s): return absent", "print(1)"),
    "a list of lazy modules": apart(
        "__lazy_modules__ = ['p.n']\nfrom p.n import X", "def f(s): return X", LATER.format("a.A")
    ),
    **{
        f"an eager {name} beside a lazy X": {
            "n": NOISY,
            **below_base(
                f"from .n import {name}", f"def f(s): return {name}", LATER.format("A"), LAZY_BASE
            ),
        }
        for name in "XY"
    },
    "a value that the base's module has lazily": {
        "n": NOISY,
        **below_base("print('first')\nfrom .n import X", "x = X", "", LAZY_BASE),
        "__init__": "from . import b",
    },
    "a twin in a lazy module": {
        "a": f"print('loaded')\nclass A:\n {F}",
        "c": f"lazy from .a import A\nclass B:\n {F}\n def g(s): return A",
        "m": "from . import c\nprint(c.B().f())",
    },
}


def moves(store, folder, modules):
    """Apply what is safe, see that the output stays, and return the moves."""
    package = put(folder, {"m": modules} if isinstance(modules, str) else modules)
    before = output(package)
    applied = apply_safe(store, package)
    assert before and "failed" not in before and output(package) == before
    return applied


@pytest.mark.parametrize("modules", NOTICED.values(), ids=NOTICED)
def test_a_move_that_would_be_noticed_is_not_made(store, tmp_path, modules):
    assert not moves(store, tmp_path, modules)


@pytest.mark.parametrize("modules", MOVED.values(), ids=MOVED)
def test_the_others_are(store, tmp_path, modules):
    assert moves(store, tmp_path, modules)


@needs_lazy
@pytest.mark.parametrize("modules", LAZY.values(), ids=LAZY)
def test_modules_load_when_they_did(store, tmp_path, modules):
    assert moves(store, tmp_path, modules)


@needs_lazy
def test_a_lazy_import_stays_lazy(store, tmp_path):
    base = "import re\nlazy from os import linesep\nclass Base:\n def g(s): return linesep, re\n"
    head, member = "lazy import json\nlazy from os import sep", "def f(s): return json.dumps(sep)"
    assert moves(store, tmp_path, below_base(head, member, base=base))
    text = (tmp_path / "p" / "b.py").read_text()
    assert text.startswith("import re\nlazy import json\nlazy from os import linesep, sep\n")


def test_the_digest_of_a_member_is_the_same_on_each_python():
    """Stores keep it. The value is that of Python 3.11."""
    text = b"class A:\n def f(self):\n  import os\n  from os import sep\n"
    [facts] = parse("m.py", text + b"  return {n: f'{os}' for n in sep}")["classes"]
    assert facts["members"]["f"]["text"] == "e6804302c966f871e6407590"
