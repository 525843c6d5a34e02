"""Random packages, where running the code tells whether the safe findings are safe."""

import importlib
import random
from collections import Counter

from hypothesis import settings

import aocstore
from tests.classes.safety.running import apply_safe, importable, put

NAMES = ["f", "g", "h", "x", "y", "_C0__p", "_C1__p"]
MEMBERS = [
    "def f(self): return 1",
    "def f(self): return 2",
    "def f(self): return [3, super().f()]",
    "def f(self): raise NotImplementedError",
    "def f(self) -> Fraction: return Fraction(1, 2)",
    "def f(self, n=LIMIT): return n",
    "def g(self): return [4, self.f()]",
    "def g(self): return [5, super().f()]",
    "def g(self): return [6, super().g()]",
    "def g(self): return __class__.__name__",
    "def g(self): return getattr(super(), 'f')()",
    "def g(self) -> 'Late': return max(1, 2)",
    "def g(self): return hasattr(self, 'h')",
    "def h(self): return helper()",
    "def h(self): return os.path.basename('a/b')",
    "@property\n    def h(self): return type(self).__name__",
    "@classmethod\n    def h(cls): return cls.__name__",
    "@counted\n    def h(self): return 9",
    "def h(self): return [NUMBER" + ", self.__class__.__name__[:1]" * 6 + "]",
    "def g(self): return [NUMBER, super().g()" + ", type(self).__name__" * 6 + "]",
    "def __p(self): return 7",
    "def __eq__(self, other): return True",
    "def __hash__(self): return 8",
    "def __getattr__(self, name): return lambda: name",
    "x = 1",
    "x = 2",
    "x = []",
    "x = ITEMS + ITEMS",
    "y = x",
    "y = property(lambda self: x)",
]
RARE = [
    "__slots__ = ()",
    "def __init_subclass__(cls): SEEN.append(cls.__name__)",
    "def __init_subclass__(cls): SEEN.append(('f' in vars(cls), 'h' in vars(cls)))",
]
TOOLS = """
SEEN, ITEMS = [], [0]
def helper(): return 'tools'
def counted(function):
    SEEN.append(function.__name__)
    return function
def listed(cls):
    SEEN.append([name for name in vars(cls) if len(name) == 1])
    return cls
def tagged(cls):
    cls.tag = 1
    return cls
class Meta(type):
    def __init__(cls, name, bases, body): SEEN.append((name, len(bases)))
"""
IMPORTS = """
import os.path
from abc import ABC
from dataclasses import dataclass
from fractions import Fraction
from p.tools import ITEMS, SEEN, Meta, counted, helper, listed, tagged
x = 0
"""
VARIANTS = ["LIMIT = 3\n", "def helper(): return __name__\n", "max = min\n", "class Late: pass\n"]
PROBES = [
    "hasattr({0}, 'f')",
    "'g' in {0}.__dict__",
    "[each.__name__ for each in {0}.__bases__]",
    "len({0}.__subclasses__())",
    "[name for name in dir({0}) if len(name) == 1]",
    "setattr({0}, 'f', lambda self: 'set')",
]


def program(rng):
    """Make three modules that run, by dropping each statement that Python refuses."""
    members, modules, homes = rng.sample(MEMBERS, 4), {"tools": TOOLS}, {}
    space = {"__name__": "p"}
    exec(TOOLS + IMPORTS.replace("from p.tools", "#") + "LIMIT = 1", space)
    for number in range(7):
        module = f"m{number // 3}"
        if module not in modules:
            future = "from __future__ import annotations" * (rng.random() < 0.3)
            earlier = "".join(f"from p.{home} import {name}\n" for name, home in homes.items())
            modules[module] = f"{future}{IMPORTS}LIMIT = 1\n{earlier}"
        choice = [*homes, *[*homes][:1] * 3, *rng.sample(["dict", "ABC", "object"], 1)]
        bases = [*dict.fromkeys(rng.sample(choice, min(rng.randrange(3), len(choice))))]
        bases += ["metaclass=Meta"] * (rng.random() < 0.03)
        body = rng.sample(members, rng.randrange(3)) + [m for m in RARE if rng.random() < 0.04]
        head = "".join(f"@{d}\n" for d in ("dataclass", "listed", "tagged") if rng.random() < 0.04)
        name, lines = f"C{number}", "".join(f"    {each}\n" for each in body or ["pass"])
        lines = lines.replace("NUMBER", rng.choice("123"))
        text = f"{head}class {name}({', '.join(bases)}):\n{lines}"
        try:
            exec(text, space)
        except TypeError, ValueError:
            continue
        homes[name] = module
        modules[module] += text + rng.choice(VARIANTS) * (rng.random() < 0.2)
        if rng.random() < 0.1:
            modules[module] += f"SEEN.append({rng.choice(PROBES).format(rng.choice([*homes]))})\n"
    return modules, homes


def outcome(action):
    try:
        value = action()
        return value() if callable(value) else value
    except Exception as error:
        return type(error)


def behaviour(package, homes):
    seen, lists = {}, []
    with importable(package):
        made = {n: getattr(importlib.import_module(f"p.{home}"), n) for n, home in homes.items()}
        seen["tools", "seen"] = [*importlib.import_module("p.tools").SEEN]
        for name, cls in made.items():
            instance = cls()
            for member in NAMES:
                seen[name, member] = outcome(lambda i=instance, m=member: getattr(i, m))
            seen[name, "=="] = instance == 1
            seen[name, "hash"] = outcome(lambda i=instance: hash(i) == 8)
            seen[name, "layout"] = cls.__dictoffset__ != 0
            seen[name, "order"] = [c.__name__ for c in cls.__mro__ if c.__name__ in homes]
            if isinstance(value := seen[name, "x"], list):
                lists.append(value)
                seen[name, "identity"] = [each is value for each in lists]
    return seen


def check(seed, folder):
    """Apply all that is safe in one random package, and give the kinds of the moves."""
    modules, homes = program(random.Random(seed))
    package = put(folder / str(seed), modules)
    before = behaviour(package, homes)
    with aocstore.open(folder / f"{seed}.db") as store:
        applied = apply_safe(store, package)
    after = behaviour(package, homes)
    gainers = {name.rpartition(".")[2] for finding in applied for name in finding.gainers}
    for key, value in before.items():
        assert after[key] == value or (value is AttributeError and key[0] in gainers), (seed, key)
    return [finding.kind for finding in applied]


def test_safe_moves_change_no_behaviour(tmp_path):
    seeds = range(settings().max_examples * 2 // 3)
    kinds = Counter(kind for seed in seeds for kind in check(seed, tmp_path))
    assert set(kinds) == {"delete-override", "pull-up", "extract", "parameterise"}
