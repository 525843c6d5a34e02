"""Superclasses, constants, names, the ranking and the filters."""

import ast
import json
import random
import shutil
import subprocess
from itertools import combinations

import pytest

from aocstore import InputError, classes
from aocstore.classes.languages.generated import says_generated
from aocstore.classes.languages.python.normalising import literals
from aocstore.classes.refactoring.findings import proposals
from aocstore.classes.refactoring.proposing import safe_in_order
from tests.classes.conftest import write

BASE = "class Shape: pass\nclass Dot(Shape): pass\n"


def method(name="f", terms=10, constant="1"):
    return f"def {name}(self): return [{constant}, {'self.a, ' * terms}]"


def define(header, *members):
    return f"class {header}:\n" + "".join(f"    {each}\n" for each in members or ["pass"])


def extracts(found):
    return [each for each in found if each.kind == "extract"]


@pytest.mark.parametrize(
    ("one", "other", "base", "name"),
    [
        ("RedBox(Shape)", "BlueBox(Shape)", ("p.m.Shape",), "BaseBlueOrRedBox"),
        ("Box(Shape, dict)", "TallBox(Shape, dict)", ("p.m.Shape", "builtins.dict"), "BaseBox"),
        ("Box", "Box2(object)", (), "BaseBox"),
        ("_Box", "_TallBox", (), "_BaseBox"),
        ("RedBox(Shape)", "BlueBox(Dot)", None, "DrawMixin"),
        ("RedBox(Shape, dict)", "BlueBox(dict, Shape)", None, "DrawMixin"),
    ],
)
def test_classes_with_the_same_bases_get_a_superclass(findings, one, other, base, name):
    others = "class Star(Shape): pass\n"
    source = BASE + others + define(one, method("draw")) + define(other, method("draw"))
    [finding] = findings(source + "class Spot(Dot): pass")
    assert (finding.kind, finding.base, finding.name) == ("extract", base, name)
    assert finding.safe


def test_a_new_name_is_free(findings):
    source = "BaseCrate = 1\n" + define("Crate", method()) + define("TallCrate", method())
    assert findings(source)[0].name == "CrateWithF"


def test_nested_groups_become_nested_superclasses(findings, store):
    both = [method("f"), method("g", terms=40)]
    source = define("A(Shape)", *both) + define("B(Shape)", *both) + define("C(Shape)", both[0])
    inner, outer = extracts(findings(BASE + source))
    assert (inner.members, inner.base, inner.within) == (("g",), ("p.m.Shape",), outer.id)
    assert (outer.members, outer.base, outer.within) == (("f",), ("p.m.Shape",), None)
    assert inner.name != outer.name
    assert [each.finding for each in safe_in_order(proposals(store)[1])] == [outer, inner]


def test_the_outer_group_needs_no_mixin_once_the_inner_one_has_its_superclass(findings):
    inner = define("AB(Shape)") + define("A(AB)", method()) + define("B(AB)", method())
    [finding] = findings(BASE + inner + define("C(Shape)", method()))
    assert (finding.kind, finding.target) == ("pull-up", "p.m.AB")


@pytest.mark.parametrize(
    ("one", "other", "constants"),
    [
        ("tab = '  '; return tab", "tab = '    '; return tab", ("_tab",)),
        ("return g(width=1, fill=2)", "return g(width=3, fill=4)", ("_fill", "_width")),
        ("return 'x-s3-token', 'x-s3-token'", "return 'x-token', 'x-token'", ("_x_token",)),
        ("return self.kind == 'a'", "return self.kind == 'b'", ("_kind",)),
        ("self.a['mode'] = 1; g(1)", "self.a['mode'] = 2; g(2)", ("_mode",)),
        ("g('@base <%s> .')", "g('BASE <%s>')", ("_base_template",)),
        ("g('row', 1)", "g('cell', 2)", ("_f_name", "_f_number")),
        ("g('(', ')')", "g('[', ']')", ("_first_f_symbol", "_second_f_symbol")),
        ("return 1, 2, 3", "return 4, 5, 6", None),
        ("return 1", "return '1'", None),
        ("return 1", "return True", None),
        ("return f'a{self}'", "return f'b{self}'", None),
        ("return lambda self: 1", "return lambda self: 2", None),
        ("self = g(); return 1", "self = g(); return 2", None),
        ("match self:\n            case 1: g()", "match self:\n            case 2: g()", None),
    ],
)
def test_which_copies_differ_only_in_constants(findings, one, other, constants):
    members = (f"def f(self):\n        {body}" for body in (one, other))
    found = findings("".join(map(define, "AB", members, strict=True)))
    assert [(f.kind, f.constants) for f in found] == [("parameterise", constants)] * bool(constants)


@pytest.mark.parametrize(
    "member", ["def f(s, a={}): return a", "@staticmethod\n    def f(a): {}+a"]
)
def test_a_constant_must_be_within_reach_of_self(findings, member):
    assert findings(define("A", member.format(1)) + define("B", member.format(2))) == []


def test_the_positions_are_those_of_all_the_literals_that_differ(findings, store):
    rng, seen = random.Random(5), 0
    for _ in range(25):
        rows = {name: [rng.choice("001") for _ in range(4)] for name in "ABC"}
        source = "".join(define(n, method(constant=", ".join(row))) for n, row in rows.items())
        findings(source)
        bodies = {node.name: literals(node.body) for node in ast.parse(source).body}
        moves = [m for f, m in proposals(store, 0)[1] if f.kind == "parameterise"]
        for move in moves:
            copies = [bodies[node.name[-1]] for node in move.copies]
            columns = [tuple(each.value for each in column) for column in zip(*copies, strict=True)]
            differing = [place for place, column in enumerate(columns) if len(set(column)) > 1]
            assert move.constants == {"f": differing}
            named = {
                (columns[p], n) for p, n in zip(differing, move.constant_names["f"], strict=True)
            }
            assert len(named) == len(dict(named)) == len({n for _, n in named}) <= 2
            seen += 1
        pairs = (
            {(a, b) for a, b in zip(*two, strict=True) if a != b}
            for two in combinations(rows.values(), 2)
        )
        assert bool(moves) == any(pairs)
    assert seen > 15


@pytest.mark.parametrize(
    ("extra", "safe"),
    [
        ("pass", True),
        ("def g(self): return super().f()", False),
        ("def g(self): return A.f(self)", False),
        ("g = A.f", False),
        ("def __getattribute__(self, name): return 0", False),
    ],
)
def test_a_copy_must_not_run_with_the_constants_of_another(findings, extra, safe):
    [finding] = findings(define("A", method()) + define("B(A)", method(constant="2"), extra))
    assert (finding.kind, finding.target, finding.safe) == ("parameterise", "p.m.A", safe)


def test_near_copies_are_new_only_once(findings, store):
    two = define("A", method()) + define("B", method(constant="2"))
    findings(two)
    assert len(classes.suggest(store, since=0)) == 1 and classes.suggest(store, since=1) == []
    findings(two + define("C", method(constant="3")))
    assert len(classes.suggest(store, since=1)) == 1


def test_a_method_that_is_little_more_than_its_constant_is_hidden(findings, store):
    assert findings("".join(define(f"C{n}", method(terms=4, constant=n)) for n in range(9)))
    assert classes.suggest(store) == []


@pytest.fixture
def mixed(findings):
    """Each finding is larger than those that rank above it."""

    def two(name, terms, base="", constant="1"):
        member = method(name, terms, constant)
        return define(f"{name}A({base})", member) + define(f"{name}B({base})", member)

    blocked = two("blocked", 80, "Shape", "self.__hidden")
    source = BASE + two("related", 10, "Shape") + two("strangers", 20) + blocked
    return findings(source, test_m="from p.m import Shape\n" + two("tested", 40, "Shape"))


def members(found):
    return [each.members[0] for each in found]


def test_the_ranking(mixed):
    assert members(mixed) == ["related", "strangers", "tested", "blocked"]


LONG = "def f(self):" + "\n        self.a = print(self.b, self.c)" * 12


@pytest.mark.parametrize(
    ("module", "other", "member", "caveat"),
    [
        ("n", "B(dict)", LONG, None),
        ("n", "B(dict)", "def f(self): return self.a", "small gain"),
        ("n", "B(dict)", "\n    ".join(f"a{n} = 1" for n in range(30)), "small gain"),
        ("n", "B(list)", LONG, "unrelated classes"),
        ("aio/m", "AsyncPool(dict)", LONG, "sync and async twins"),
        ("n", "B(dict)", LONG.replace("(self)", "(self, a=[])"), "copies with a purpose"),
        ("test_n", "B(dict)", LONG, "tests"),
        ("_vendor/n", "B(dict)", LONG, "examples or vendored code"),
    ],
)
def test_the_caveats(findings, module, other, member, caveat):
    found = findings(define("Pool(dict)", member), **{module: define(other, member)})
    assert [each.caveat for each in found if each.kind == "extract"] == [caveat]


def test_the_filters(mixed, store, tmp_path):
    assert classes.suggest(store, safe=True) == mixed[:3]
    assert classes.suggest(store, kinds=["extract", "subclass"]) == mixed
    assert classes.suggest(store, kinds=["pull-up"]) == []
    for place in ("test_*.py", "p/test_m.py", str(tmp_path.resolve() / "p" / "test_m.py")):
        assert members(classes.suggest(store, files=[place])) == ["tested"]
    assert classes.suggest(store, files=[str(tmp_path.resolve())]) == mixed
    with pytest.raises(InputError, match="expected a kind among delete-override"):
        classes.suggest(store, kinds=["pullup"])


@pytest.mark.parametrize(
    ("head", "generated"),
    [
        ("# Generated by Django 5.2 on 2025-01-01", True),
        ("# -*- coding: utf-8 -*-\n# Made by the compiler.  DO NOT EDIT!", True),
        ('"""This file was automatically generated."""', True),
        ("# @generated", True),
        ("# Autogenerated", True),
        ('"""Helpers for auto-generated keys."""', False),
        ('import os\nHEAD = "# Generated by us. Do not edit."', False),
    ],
)
def test_which_files_say_that_they_are_generated(head, generated):
    assert says_generated(f"{head}\nclass A: pass".encode()) == generated


def test_generated_classes_are_no_copies_and_no_target_but_count_for_safety(findings):
    tool = "# @generated\nclass Shape: pass\n" + define("C", method())
    source = "from p.g import Shape\n" + define("A(Shape)", method()) + define("B(Shape)", method())
    [finding] = findings(source, g=tool)
    assert (finding.kind, finding.classes, finding.safe) == ("extract", ("p.m.A", "p.m.B"), True)
    heir = "# @generated\nfrom p.m import *\nclass M:\n f = 0\nclass K(A, M, B): pass"
    assert not findings(source, g=tool, h=heir)[0].safe


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_what_git_ignores_is_left_out_unless_it_is_asked_for(findings, store, tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    modules = {"m": define("A", method()), "n": define("B", method()), "o/x": define("C", method())}
    for rule, count in [("n.py", 2), ("o/", 2), ("", 3), ("p/", 3)]:
        write(tmp_path, {".gitignore": rule})
        assert len(findings(**modules)[0].classes) == count


@pytest.mark.parametrize(("single", "groups"), [(False, {"ABCD": None}), (True, {"AB": ("X",)})])
def test_a_language_with_one_superclass_gets_no_mixins(store, tmp_path, single, groups):
    shared = [{"name": "f()", "definition": "same", "size": 30}]
    records = [{"class": "X"}, {"class": "Y"}, {"class": "Other", "bases": ["X"]}]
    for name, bases in {"A": ["X"], "B": ["X"], "C": ["Y"], "D": []}.items():
        records += [
            {"class": name, "bases": bases, "members": shared, "single_inheritance": single}
        ]
    write(tmp_path, {"c.jsonl": "\n".join(map(json.dumps, records))})
    classes.load(store, tmp_path / "c.jsonl")
    assert {"".join(f.classes): f.base for f in classes.suggest(store) if f.safe} == groups
