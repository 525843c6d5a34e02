"""`classes check`: projects, the cache, the baseline, settings and the output formats."""

import json
import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote

import pytest

from aocstore import InputError, UnknownNameError, classes
from tests.cases import DATA
from tests.classes.conftest import write
from tests.cli.conftest import CommandLine
from tests.platforms import IS_POSIX

SCHEMA = DATA.parent / "sarif" / "sarif-schema-2.1.0.json"
BASELINE = Path("aocstore-baseline.txt")
ODD = "src/p/a,b:%0A\n::error [x](y) {0} #é.py" if IS_POSIX else "src/p/a,b%0A [x](y) {0} #é.py"


def holder(name, member="cost"):
    body = "x = self.rate * n + self.fee * (n - 1)\n  return x + self.tax * 2 + 7"
    return f"from p import Base\nclass {name}(Base):\n def {member}(self, n):\n  {body}\n"


def members(*paths, **options):
    return [each.members for each in classes.check(paths, **options).findings]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    files = {"__init__": "class Base: pass", "a": holder("A"), "b": holder("B"), "c": ""}
    write(tmp_path, {"pyproject.toml": "", **{f"src/p/{n}.py": t for n, t in files.items()}})
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(project):
    return CommandLine(project)


def test_one_file_is_compared_with_its_project(project, store, monkeypatch):
    classes.scan(store, project)
    monkeypatch.chdir("src/p")
    result = classes.check(["b.py"])
    assert [each.id for each in result.findings] == [each.id for each in classes.suggest(store)]
    spans = [("b.py", 3, 5, "p.b.B", "cost"), ("a.py", 3, 5, "p.a.A", "cost")]
    assert list(result.spans.values()) == [spans]
    assert members("c.py") == []
    assert members("a.py", "b.py", ".") == [("cost",)]


def test_paths_outside_any_project_are_compared_with_each_other(project):
    (project / "pyproject.toml").unlink()
    write(project, {"q/__init__.py": holder("Q", "price"), "src/p/c.py": holder("C", "price")})
    assert members("src/p/a.py") == [("cost",)]
    assert members("src/p/c.py", "q") == [("price",)]


def test_a_path_that_the_project_leaves_out_is_named(project):
    write(project, {".hidden/m.py": ""})
    assert classes.check([".hidden/m.py"]).notes[0].startswith(".hidden/m.py was not checked")
    for paths, cause in [([], "at least one"), ("src", "collection"), (["none.py"], "No such")]:
        with pytest.raises(InputError, match=cause):
            classes.check(paths)


@pytest.mark.parametrize(
    "damage", [lambda old: b"", lambda old: old[:99], lambda old: old.replace(b"cost", b"cast")]
)
def test_the_cache_spares_parsing_and_is_rebuilt_if_damaged(project, damage):
    assert classes.check(["."]).parsed == 4
    write(project, {"src/p/c.py": "x = 1"})
    assert [classes.check(["."]).parsed for _ in range(2)] == [1, 0]
    [file] = project.glob(".aocstore_cache/facts*")
    file.write_bytes(damage(file.read_bytes()))
    assert [classes.check(["."]).parsed for _ in range(2)] == [4, 0]
    assert members(".") == [("cost",)]


def test_a_check_does_not_wait_for_the_libraries_of_a_store(cli):
    traced = {"PYTHONPROFILEIMPORTTIME": "1"}
    imports = cli.run("classes", "check", ".", status=3, environment=traced).stderr
    assert "orjson" in imports and "sqlalchemy" not in imports and "numba" not in imports


def test_a_cache_that_cannot_be_written_is_done_without(project):
    (project / ".aocstore_cache").touch()
    assert members(".") == [("cost",)]


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_checks_may_run_at_once_and_git_ignores_their_cache(cli):
    subprocess.run(["git", "init", "-q"], check=True)
    runs = [cli.start("classes", "check", "src/p/a.py") for _ in range(3)]
    [(out, err)] = {run.communicate() for run in runs}
    assert [run.returncode for run in runs] == [3, 3, 3]
    assert out.startswith("src/p/a.py:3-5: pull-up ") and not err
    assert b"aocstore" not in subprocess.check_output(["git", "status", "--porcelain", "-uall"])


def test_the_baseline_accepts_only_what_it_lists(project):
    write(project, {"src/p/c.py": holder("C", "add") + holder("D", "add")})
    assert len(classes.write_baseline(["."])) == 2
    assert BASELINE.read_text().splitlines()[1:] == ["add: p.c.C p.c.D", "cost: p.a.A p.b.B"]
    write(project, {"src/p/a.py": "\n\n" + holder("A")})
    assert members(".") == []
    write(project, {"src/p/e.py": holder("E")})
    assert members(".") == [("cost",)]


def test_writing_keeps_reasons_comments_and_the_lines_of_other_paths(project):
    lines = ["# Ours.", "zip: p.a.A p.b.B", "old: p.c.C p.d.D", "kept: p.a.A p.b.B # by design"]
    BASELINE.write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    classes.write_baseline(["src/p/a.py"])
    left = ["# Ours.", "cost: p.a.A p.b.B", "kept: p.a.A p.b.B  # by design", "old: p.c.C p.d.D"]
    assert BASELINE.read_text().splitlines()[1:] == left
    classes.write_baseline(["."])
    assert BASELINE.read_text().splitlines()[1:] == left[:-1]


def test_a_dismissal_keeps_odd_names_and_reasons_on_one_line(project):
    write(project, {ODD: holder("C")})
    [finding] = classes.check(["."]).findings
    with pytest.raises(UnknownNameError):
        classes.write_baseline(["."], dismiss=["nothing"], reason="x")
    classes.write_baseline(["."], dismiss=[finding.id], reason="they\nwill # differ")
    [line] = BASELINE.read_text("utf-8").splitlines()[1:]
    assert line.endswith(" p.b.B  # they will # differ")
    assert members(".") == []


def test_a_bad_or_missing_baseline_is_refused_and_left_alone():
    with pytest.raises(InputError, match="is missing"):
        classes.check(["."], "none.txt")
    BASELINE.write_text("a: b c\n<<<<<<< HEAD\n")
    with pytest.raises(InputError, match=r"baseline\.txt:2: expected"):
        classes.write_baseline(["."])
    assert "HEAD" in BASELINE.read_text()


@pytest.mark.parametrize(
    "line", ["min-score = 999", "exclude = ['b.py']", "baseline = 'ok.txt'", "paths = ['other']"]
)
def test_settings_come_from_pyproject(project, line):
    files = {"ok.txt": "cost: p.a.A p.b.B", "other/m.py": ""}
    write(project, {"pyproject.toml": f"[tool.aocstore]\n{line}", **files})
    assert members("src/p/a.py") == []


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("min_score = 1", "has no key 'min_score'"),
        ("min-score = true", "whole number"),
        ("exclude = 'tests'", "list of strings"),
        ("roots = ['none']", "not a folder"),
        ("baseline =", "not TOML.*line 2"),
    ],
)
def test_bad_settings_are_refused(project, line, cause):
    write(project, {"pyproject.toml": f"[tool.aocstore]\n{line}\n"})
    with pytest.raises(InputError, match=cause):
        classes.check(["."])


def test_a_skipped_file_is_a_failure_and_not_a_finding(project, cli):
    write(project, {"src/p/bad.py": "class Z(A"})
    out = cli("classes", "check", "src/p/a.py", "--output-format", "json", status=1)
    assert json.loads(out)["skipped"][0]["path"] == "src/p/bad.py"
    assert json.loads(out)["findings"][0]["safe"] is False
    with pytest.raises(InputError, match=r"bad\.py was skipped"):
        classes.write_baseline(["."])
    classes.write_baseline(["."], exclude=["bad.py"])
    assert cli("classes", "check", ".", "--exclude", "bad.py") == "0 findings, 4 files compared\n"


def test_annotations_keep_names_as_text(project, cli):
    write(project, {ODD: holder("C")})
    [line] = cli("classes", "check", ODD, "--output-format", "github", status=3).splitlines()
    _, command, message = line.split("::", 2)
    properties = dict(pair.split("=") for pair in command.removeprefix("warning ").split(","))
    assert (unquote(properties["file"]), properties["endLine"]) == (ODD, "5")
    assert unquote(message).splitlines()[1] == "src/p/a.py:3-5: p.a.A.cost"


@pytest.mark.skipif(not SCHEMA.exists(), reason="the schema of SARIF is absent")
def test_sarif_follows_the_schema(project, cli):
    write(project, {ODD: holder("C"), "src/p/bad.py": "class ("})
    log = json.loads(cli("classes", "check", ODD, "--output-format", "sarif", status=1))
    pytest.importorskip("jsonschema_rs").validate(
        json.loads(SCHEMA.read_bytes()), log, validate_formats=True
    )
    [run] = log["runs"]
    [location] = run["results"][0]["locations"]
    assert unquote(location["physicalLocation"]["artifactLocation"]["uri"]) == ODD
    assert r"\[x\](y) {{0}}" in location["message"]["text"]
    assert not run["invocations"][0]["executionSuccessful"]
    assert {rule["id"] for rule in run["tool"]["driver"]["rules"]} == set(classes.KINDS)
