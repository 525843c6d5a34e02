"""What `apply` does to files in any language: patches, refusals, tests, and kills."""

import os
import shutil
import subprocess
import sys
import textwrap

import pytest

import aocstore
from aocstore import classes
from aocstore.classes.storage.scans import read_sources
from aocstore.errors import BusyError, InputError, StorageError, UnknownNameError
from tests.classes.applying.conftest import tree
from tests.cli.conftest import CommandLine

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs the files of POSIX")


def heir(name, *members):
    body = "return [x * 2 + 1 for x in items if x] + [len(items), sum(items), max(items)]"
    methods = "".join(f"\n    def {each}(self, items):\n        {body}\n" for each in members)
    return f"from p.base import Base\n\n\nclass {name}(Base):\n    kind = {name!r}\n{methods}"


# There are two findings: `first` goes up to `Base`, and `second` into a new module.
MODULES = {
    "base": "class Base:\n    pass\n",
    "a": heir("A", "first"),
    "b": heir("B", "first"),
    "c": heir("C", "second").replace("(Base)", "(dict)").replace("[len", "[0, len"),
    "d": heir("D", "second").replace("(Base)", "(list)").replace("[len", "[0, len"),
}


@pytest.fixture
def package(scanned):
    return scanned(**MODULES)


def finding_of(store, member):
    [found] = [each for each in classes.suggest(store) if member in each.members]
    return found


def assert_equals_a_fresh_scan(store, package):
    with aocstore.open(package.parent / "fresh.db") as fresh:
        classes.scan(fresh, package)
        assert store.read_tables(read_sources) == fresh.read_tables(read_sources)
        assert store.context() == fresh.context()


def test_all_safe_leaves_no_safe_finding_and_the_store_of_a_fresh_scan(store, package):
    before = sum(content.count(b"\n") for content in tree(package).values())
    outcome = classes.apply(store, all_safe=True)
    assert sorted(each.finding.members for each in outcome.applied) == [("first",), ("second",)]
    assert outcome.lines_removed == before - sum(t.count(b"\n") for t in tree(package).values())
    assert classes.suggest(store) == []
    assert_equals_a_fresh_scan(store, package)
    assert not list(package.parent.glob("s.db-apply*"))


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
def test_git_takes_the_patch_and_nothing_is_written(store, scanned, tmp_path, monkeypatch, newline):
    odd = {n: text.encode().replace(b"\n", newline).rstrip() for n, text in MODULES.items()}
    odd["a"] = b"# coding: latin-1 \xe9" + newline + odd["a"].replace(b"'A'", b"'\xe9'")
    odd["a"] = odd["a"].replace(b"latin-1 \xe9", b"latin-1")
    package = scanned(**odd)
    before, revision = tree(package), store.revision
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    monkeypatch.chdir(package)
    with aocstore.open(store.path, readonly=True) as reader:
        patch = classes.apply(reader, all_safe=True, diff=True).patch
    assert (tree(package), store.revision) == (before, revision)
    classes.apply(store, all_safe=True)
    applied = tree(package)
    git = ["git", "-c", "core.autocrlf=false", "apply"]
    subprocess.run([*git, "--reverse"], input=patch, check=True, capture_output=True)
    assert tree(package) == before
    subprocess.run(git, input=patch, check=True, capture_output=True)
    assert tree(package) == applied


def test_a_file_that_came_since_the_scan_is_refused(store, package):
    (package / "late.py").write_text("x = 1\n")
    with pytest.raises(InputError, match=r"late\.py is new since the scan"):
        classes.apply(store, all_safe=True)
    classes.scan(store, package, exclude=["late.py"])
    assert classes.apply(store, all_safe=True).applied
    assert not classes.apply(store, all_safe=True).applied


@pytest.mark.parametrize("name", ["a.py", "__init__.py"])
@pytest.mark.parametrize("change", [lambda path: path.write_text("x = 1\n"), os.remove])
def test_a_file_that_changed_since_the_scan_is_refused(store, package, name, change):
    change(package / name)
    before = tree(package)
    with pytest.raises(InputError, match=f"{name} has changed since the scan"):
        classes.apply(store, all_safe=True)
    assert tree(package) == before


def test_one_bad_id_keeps_the_others_from_being_applied(store, package):
    before = tree(package)
    with pytest.raises(UnknownNameError):
        classes.apply(store, [finding_of(store, "first"), "00000000"], test=lambda: True)
    assert tree(package) == before


def test_a_blocked_finding_needs_force(store, scanned):
    package = scanned(**MODULES, patch="from p.a import A\nA.first = None\n")
    finding = finding_of(store, "first")
    with pytest.raises(InputError, match=f"{finding.id} is blocked by patched: .*--force"):
        classes.apply(store, finding)
    classes.apply(store, finding, force=True)
    assert b"def first" not in tree(package)["a.py"]


@pytest.mark.parametrize("name", ["C", "class", "two words", "dict", "X:\n import os\nclass Y", ""])
def test_a_name_that_is_taken_or_no_name_is_refused(store, package, name):
    with pytest.raises(InputError, match="no name for a new class"):
        classes.apply(store, finding_of(store, "second"), name=name)


def test_the_new_class_gets_the_given_name(store, package):
    [applied] = classes.apply(store, finding_of(store, "second"), name="Doubling").applied
    assert applied.new_class == "p._doubling.Doubling"
    assert b"class C(Doubling, dict):" in tree(package)["c.py"]


def test_a_move_that_fails_the_test_is_undone_and_the_others_stay(store, package):
    before = tree(package)
    text = f"open({str(package / 'c.py')!r}).read()"
    check = f"print('no'); raise SystemExit('def second' not in {text})"
    (package.parent / "check.py").write_text(check)
    command = f'"{sys.executable}" "{package.parent / "check.py"}"'
    outcome = classes.apply(store, all_safe=True, test=command)
    [(finding, _, output)], after = outcome.rejected, tree(package)
    assert (finding.members, output.strip()) == (("second",), "no")
    assert {name for name in after if after[name] != before[name]} == {"a.py", "b.py", "base.py"}
    assert_equals_a_fresh_scan(store, package)


def test_an_interrupt_during_the_test_undoes_the_move(store, package):
    def interrupt():
        raise KeyboardInterrupt

    before = tree(package)
    with pytest.raises(KeyboardInterrupt):
        classes.apply(store, all_safe=True, test=interrupt)
    assert tree(package) == before


def test_a_second_run_does_not_undo_the_first(store, package):
    def second_run():
        with aocstore.open(store.path) as other, pytest.raises(BusyError, match="another apply"):
            classes.apply(other)
        return True

    assert classes.apply(store, finding_of(store, "first"), test=second_run).applied


@posix
def test_modes_and_links_stay(store, scanned, tmp_path):
    package = scanned(**MODULES)
    (package / "a.py").chmod(0o751)
    (package / "b.py").rename(tmp_path / "b.txt")
    (package / "b.py").symlink_to(tmp_path / "b.txt")
    (tmp_path / "base.txt").hardlink_to(package / "base.py")
    classes.apply(store, all_safe=True)
    assert (package / "a.py").stat().st_mode & 0o777 == 0o751
    assert (package / "b.py").is_symlink()
    assert "first" not in (tmp_path / "b.txt").read_text()
    assert "first" in (tmp_path / "base.txt").read_text()


@posix
def test_one_file_under_two_names_is_left_alone(store, scanned):
    package = scanned(base=MODULES["base"], a=MODULES["a"])
    (package / "b.py").symlink_to("a.py")
    classes.scan(store, package)
    before = tree(package)
    [rejected] = classes.apply(store, all_safe=True).rejected
    assert "linked to another scanned file" in rejected.reason
    assert tree(package) == before


KILLED = """
    import os, signal, sys
    import aocstore
    from aocstore import classes

    steps = int(sys.argv[2])

    def count(event, arguments):
        global steps
        if event == "os.rename" or (event == "os.remove" and str(arguments[0]).endswith("-apply")):
            if not (steps := steps - 1):
                os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

    with aocstore.open(sys.argv[1]) as store:
        sys.addaudithook(count)
        classes.apply(store, all_safe=sys.argv[3] == "apply")
"""
LAST_STEP = 8  # The journal and six files are renamed into place, and then the journal goes.


def kill(store, step, job="apply"):
    command = [sys.executable, "-c", textwrap.dedent(KILLED), str(store.path), str(step), job]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode and not done.stderr


@pytest.mark.parametrize("step", [1, 4, LAST_STEP])
def test_the_run_after_a_kill_undoes_it(store, package, step):
    before = tree(package)
    kill(store, step)
    if step == LAST_STEP:
        kill(store, 2, "recover")
    assert bool(classes.apply(store).recovery) == (step > 1)
    assert tree(package) == before
    assert not list(package.parent.glob("*s.db-apply*"))
    assert_equals_a_fresh_scan(store, package)


def test_an_edit_after_a_kill_halfway_is_never_overwritten(store, package):
    before = tree(package)
    kill(store, 5)
    with pytest.raises(InputError, match="killed"):
        classes.apply(store, all_safe=True, diff=True)
    halfway = (package / "a.py").read_bytes()
    (package / "a.py").write_bytes(halfway + b"# mine\n")
    with pytest.raises(StorageError, match=r"a\.py has been edited since"):
        classes.apply(store, all_safe=True)
    assert (package / "a.py").read_bytes() == halfway + b"# mine\n"
    (package / "a.py").write_bytes(halfway)
    classes.apply(store)
    assert tree(package) == before


def test_a_whole_change_stays_if_it_was_edited_after_the_kill(store, package):
    kill(store, LAST_STEP)
    with (package / "a.py").open("a") as file:
        file.write("mine = 1\n")
    edited = tree(package)
    assert classes.apply(store).recovery.startswith("kept")
    assert tree(package) == edited
    assert_equals_a_fresh_scan(store, package)


def test_the_command_reports_and_fails_if_a_named_finding_is_undone(store, package):
    cli, first = CommandLine(package.parent), finding_of(store, "first").id
    failed = cli.run("classes", "apply", "s.db", first, "--test", "echo broken&& exit 1", status=1)
    assert failed.stderr.splitlines()[:2] == [f"left {first} as it is: the test failed", "  broken"]
    report = cli.json("classes", "apply", "s.db", first)
    assert [each["finding"]["id"] for each in report["applied"]] == [first]
    assert [path.rpartition("/")[2] for path in report["files"]] == ["a.py", "b.py", "base.py"]
