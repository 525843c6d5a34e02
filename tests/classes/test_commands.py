from tests.cases import ROOT
from tests.classes.conftest import write
from tests.cli.conftest import CommandLine

SHOP = str(ROOT / "docs" / "samples" / "shop")


def test_a_check_fails_until_its_findings_are_dismissed_and_loads_no_compiler(tmp_path):
    cli, traced = CommandLine(tmp_path), {"PYTHONPROFILEIMPORTTIME": "1"}
    assert "No such file" in cli.refusal("classes", "scan", "s.db", "missing")
    assert not (tmp_path / "s.db").exists()
    for call in (["scan", "s.db", SHOP], ["suggest", "s.db"]):
        imports = cli.run("classes", *call, environment=traced).stderr
        assert "sqlalchemy" in imports and "numba" not in imports and " networkx" not in imports
    found = cli.json("classes", "suggest", "s.db", "--since", "0", status=1)
    assert [each["safe"] for each in found] == [True, False]
    cli("classes", "dismiss", "s.db", *(each["id"] for each in found))
    assert cli.json("classes", "suggest", "s.db", "--since", "0") == []


def test_suggest_filters_and_folds(tmp_path):
    body = "    def f(self): return [" + "self.a, " * 9 + "]\n"
    write(tmp_path, {"src/p/m.py": "".join(f"class Tab{n}(dict):\n{body}" for n in "ABCDEFGH")})
    write(tmp_path, {"src/p/__init__.py": ""})
    cli = CommandLine(tmp_path)
    cli("classes", "scan", "s.db", "src/p")
    text = cli("classes", "suggest", "s.db", "--safe", "--kind", "extract", "--file", "src/p/m.py")
    assert "f: move to a new superclass BaseTab(builtins.dict) in p.m" in text
    assert "and 3 more classes" in text and "TabH" not in text
    assert "TabH" in cli("classes", "suggest", "s.db", "--all")
    assert cli.json("classes", "suggest", "s.db", "--file", "src/p/__init__.py") == []


def test_a_long_report_leaves_out_what_is_seldom_worth_it_and_says_so(tmp_path):
    def pair(number, lines):
        body = f"    def f{number}(self):\n" + "        self.a = [self.b, self.c, self.d]\n" * lines
        return "".join(f"class {name}{number}(dict):\n{body}" for name in "AB")

    small = "".join(pair(number, 2) for number in range(1, 11))
    write(tmp_path, {"p/__init__.py": pair(0, 12) + small})
    cli = CommandLine(tmp_path)
    cli("classes", "scan", "s.db", "p")
    text = cli("classes", "suggest", "s.db")
    assert "f0: move" in text and "f1: move" not in text
    assert text.splitlines()[-2:] == [
        "11 findings, 11 safe",
        "Left out 10 as seldom worth it (small gain 10); --all shows them.",
    ]
    assert cli("classes", "suggest", "s.db", "--all").count("seldom worth it: small gain") == 10


def test_an_empty_answer_says_where_the_small_findings_are(tmp_path):
    write(tmp_path, {"m.py": "class A:\n def f(s): return 1\nclass B(A):\n def f(s): return 1\n"})
    cli = CommandLine(tmp_path)
    cli("classes", "scan", "s.db", "m.py")
    assert "0 findings; --min-score 0 shows 1 smaller one" in cli("classes", "suggest", "s.db")
    assert "nothing to apply" in cli.run("classes", "apply", "s.db", "--all-safe", "--diff").stderr
