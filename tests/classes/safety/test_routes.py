"""Classes that get to reflection in a third module, by way of a second."""

import pytest

from aocstore import classes
from aocstore.classes.languages.python.parser.parsing import parse
from tests.classes.safety.running import apply_safe, output, put

FAMILY = """
class Base:
 @classmethod
 def kind(cls): return cls
 def same(self): return type(self)
class A(Base):
 def f(self): return 1
class B(Base):
 def f(self): return 1
"""
LOOK = "def look(thing): print('f' in list(vars(thing)))\n"
# The module in between, which imports `look`, and the one that imports all from it and the classes.
ROUTES = {
    "a parameter": ("def go(x): look(x)", "go(A)"),
    "a variable": ("def go(x):\n y = x\n look(y)", "one = A\ngo(one)"),
    "a long function": ("def go(x):\n" + " x = x or x\n" * 150 + " look(x)", "go(A)"),
    "a keyword": ("def go(n=0, x=None): look(thing=x)", "go(x=A)"),
    "a default": ("def go(x): look(x)", "def run(x=A): go(x)\nrun()"),
    "stars": ("def go(*a, **k): look(*a, **k)", "go(A)"),
    "a list": ("def go(xs):\n for x in sorted(xs, key=str): look(x)", "go([A, B])"),
    "a table": ("def go(t): [look(v) for k, v in t.items()]", "go(dict(a=A))"),
    "a registry": ("R = []\ndef add(x): R.append(x)\ndef go(): look(R[0])", "add(A)\ngo()"),
    "a part of one": (
        "R = {}\ndef add(x):\n xs = R.setdefault(0, [])\n xs.append(x)\ndef go(): look(R[0][0])",
        "add(A)\ngo()",
    ),
    "a global": ("def put(x):\n global G\n G = x\ndef go(): look(G)", "put(A)\ngo()"),
    "a result": ("def go(get): look(get())", "def one(): return A\ngo(one)"),
    "a generator": ("def go(x): look(next(x))", "def some(): yield A\ngo(some())"),
    "a lambda": ("go = lambda x: look(x)", "go(A)"),
    "a callback": ("def each(f, x): f(x)\ndef go(x): each(look, x)", "go(A)"),
    "map": ("def go(xs): list(map(look, xs))", "go((A,))"),
    "a closure": ("def go(n):\n def inner(x): look(x)\n return inner", "go(1)(A)"),
    "a method": ("class V:\n def see(self, x): look(x)", "V().see(A)"),
    "an unbound call": (
        "class V:\n def see(self, x): look(x)",
        "class W(V):\n def go(self): V.see(self, A)\nW().go()",
    ),
    "a class attribute": (
        "class V:\n def go(self): look(self.model)",
        "class W(V):\n model = A\nW().go()",
    ),
    "an inherited constructor": (
        "class V:\n def __init__(self, x): self.x = x\n def go(self): look(self.x)",
        "class W(V): pass\nW(A).go()",
    ),
    "a field": (
        "import typing\nclass V(typing.NamedTuple):\n x: type\ndef go(v): look(v.x)",
        "go(V(A))",
    ),
    "a property": (
        "def go(v): look(v.model)",
        "class W:\n @property\n def model(self): return A\ngo(W())",
    ),
    "getattr": ("def go(v): look(getattr(v, 'model'))", "class W:\n model = A\ngo(W)"),
    "a class method": ("def go(x): look(x)", "go(A.kind())"),
    "the class of self": ("def go(x): look(x)", "go(A().same())"),
    "the class of an object": ("def go(x): look(x.__class__)", "go(A())"),
    "a subclass": ("def go(x): look(x.__subclasses__()[0])", "go(Base)"),
    "another name": ("def go(x): look(x)", "from .c import A as Z\ngo(Z)"),
    "a module": ("def go(x): look(x)", "from . import c\ngo(c.A)"),
    "a computed name": ("def go(m, n): look(getattr(m, n))", "from . import c\ngo(c, 'A')"),
    "the members of a module": (
        "import inspect\ndef go(m): look(inspect.getmembers(m, inspect.isclass)[0][1])",
        "from . import c\ngo(c)",
    ),
    "a module that is loaded by name": (
        "import importlib\ndef go(): look(vars(importlib.import_module('p.c'))['a'.upper()])",
        "go()",
    ),
    "a dotted string": (
        "import pkgutil\ndef go(path): look(pkgutil.resolve_name(path))",
        "go('p.c.A')",
    ),
}


def package_with(folder, between, main):
    main = f"from .c import A, B, Base\nfrom .b import *\n{main}"
    return put(folder, {"c": FAMILY, "r": LOOK, "b": f"from .r import look\n{between}", "m": main})


@pytest.mark.parametrize("route", ROUTES.values(), ids=ROUTES)
def test_a_class_is_traced_to_reflection(store, tmp_path, route):
    package = package_with(tmp_path, *route)
    assert output(package).startswith("True\n")
    classes.scan(store, package)
    [finding] = classes.suggest(store, 0)
    assert "reflection: p.r may read the __dict__ of p.c.A" in finding.blockers


def test_a_class_that_goes_elsewhere_may_change(store, tmp_path):
    package = package_with(tmp_path, "def go(x, y): look(x), print(y.f)", "go(int, A)")
    assert apply_safe(store, package)


def test_the_flows_of_a_long_function_grow_with_its_length():
    def size(lines):
        code = "def f(x):\n" + "".join(f" x = g{n}(x)\n" for n in range(lines))
        return len(str(parse("m.py", code.encode())["flows"]))

    assert size(600) < 2.5 * size(300)
