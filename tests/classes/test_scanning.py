import json
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aocstore
from aocstore import InputError, classes
from aocstore.classes.languages import generated, workers
from aocstore.classes.storage.scans import read_sources
from tests.classes.conftest import write
from tests.platforms import IS_POSIX

ONE = "class A:\n def f(self): return 1\n"
PATHS = st.sampled_from(["a.py", "b.py", "s/__init__.py", "s/a.py", "__init__.py"])
TEXTS = st.sampled_from(
    [
        "",
        ONE,
        "from .a import A",
        "from .b import *",
        "from p import A\nclass B(A):\n def f(self): return 1",
        "from p import A\nclass C:\n def g(self): return A\nclass D:\n def g(self): return A",
        "class (",
    ]
)


def state(store):
    context = store.context()
    rows = {name: (context.intent([name]), context.data[name]) for name in context.objects}
    return rows, classes.suggest(store, 0)


@settings(max_examples=settings().max_examples // 4)
@given(st.lists(st.tuples(PATHS, TEXTS | PATHS.map(Path) | st.none()), min_size=2, max_size=7))
def test_a_rescan_equals_a_fresh_scan(steps):
    with TemporaryDirectory() as name, aocstore.open(Path(name, "kept.db")) as kept:
        root = Path(name, "p")
        write(root, {"__init__.py": "", "a.py": ONE, "s/keep.py": ONE})
        for path, action in [("b.py", ONE), *steps]:
            if isinstance(action, str):
                write(root, {path: action})
            elif action and (root / path).exists():
                (root / path).replace(root / action)
            else:
                (root / path).unlink(missing_ok=True)
            classes.scan(kept, root)
        with aocstore.open(Path(name, "fresh.db")) as fresh:
            classes.scan(fresh, root)
            assert state(kept) == state(fresh)


def test_a_rescan_parses_and_edits_only_what_changed(store, tmp_path):
    write(tmp_path, {"p/__init__.py": ONE, "p/a.py": ONE + "class B: x = 1"})
    classes.scan(store, tmp_path / "p")
    write(tmp_path, {"p/a.py": "\n" + ONE + "class B: x = 2"})
    scan = classes.scan(store, tmp_path / "p")
    assert (scan.parsed, scan.change.revision) == (1, 2)
    assert "p.a.B" in scan.change.objects and "p.A" not in scan.change.objects
    assert classes.suggest(store, 0)[0].locations == ("p/__init__.py:2", "p/a.py:3")
    assert not classes.scan(store, tmp_path / "p").change
    store.remove_object("p.A")
    assert classes.scan(store, tmp_path / "p").change.objects_added == ("p.A",)


def test_packages_share_a_store_and_may_move(store, tmp_path):
    write(tmp_path, {"x/p/__init__.py": ONE, "x/p/s/a.py": ONE, "x/gone.py": ONE})
    write(tmp_path, {"y/q/__init__.py": "import p\nclass B(p.A): pass"})
    for path in ("x", "y/q", "x/p/s"):
        classes.scan(store, tmp_path / path)
    assert store.find([]) == ["gone.A", "p.A", "p.s.a.A", "q.B"]
    assert store.get_object("q.B").data == {"bases": ["p.A"]}
    shutil.move(tmp_path / "x", tmp_path / "z")
    (tmp_path / "z/gone.py").unlink()
    scan = classes.scan(store, tmp_path / "z", exclude=["s"])
    assert (scan.parsed, scan.dropped, store.find([])) == (0, 2, ["p.A", "q.B"])


def test_a_checkout_replaces_a_package_but_another_project_does_not(store, tmp_path):
    codes = {"x": ONE, "clone": ONE + "class B: pass", "other": "class C: pass"}
    write(tmp_path, {f"{folder}/p/__init__.py": code for folder, code in codes.items()})
    classes.scan(store, tmp_path / "x/p")
    assert classes.scan(store, tmp_path / "clone").replaced == [(tmp_path / "x").as_posix()]
    with pytest.raises(InputError, match=r"another p, with other classes, from .*clone; scan into"):
        classes.scan(store, tmp_path / "other/p")
    assert store.find([]) == ["p.A", "p.B"]
    shutil.rmtree(tmp_path / "clone")
    assert classes.scan(store, tmp_path / "other/p").replaced and store.find([]) == ["p.C"]


@pytest.mark.parametrize("works", [True, False])
def test_other_processes_give_the_same_facts_and_run_no_scanned_file(
    store, tmp_path, monkeypatch, works
):
    write(tmp_path, {f"p/m{n}.py": ONE + f"class B{n}(A): x = '\\ud800'" for n in range(9)})
    write(tmp_path, {"p/bad.py": "class (", "p/pickle.py": "open('ran', 'w')"})
    with aocstore.open(tmp_path / "alone.db") as alone:
        classes.scan(alone, tmp_path / "p")
        expected = alone.read_tables(read_sources)
    here = []
    monkeypatch.chdir(tmp_path / "p")
    monkeypatch.setattr(workers, "_SMALLEST_SHARE", 10)
    monkeypatch.setattr(workers, "available_cpus", lambda: 3)
    monkeypatch.setattr(generated, "says_generated", here.append)
    if not works:
        monkeypatch.setattr(workers, "_WORKER", "raise MemoryError")
    classes.scan(store, ".")
    assert store.read_tables(read_sources) == expected and not Path("ran").exists()
    assert (len(here) < 10) == works


def test_modules_of_one_name_and_namespace_packages(store, tmp_path):
    write(tmp_path, {"ns/a/m.py": ONE, "ns/b/m.py": ONE, "ns/c.py": ONE})
    write(tmp_path, {"ns/d.py": "from ns.c import A\nclass B(A): pass"})
    classes.scan(store, tmp_path / "ns")
    assert store.find([]) == ["ns.a.m.A", "ns.b.m.A", "ns.c.A", "ns.d.B"]
    assert store.get_object("ns.d.B").data == {"bases": ["ns.c.A"]}


def test_odd_files_are_skipped_and_nothing_runs(store, tmp_path):
    root = tmp_path / "p"
    good = {
        "__init__.py": f"open({str(tmp_path / 'ran')!r}, 'w')",
        "latin.py": "# coding: latin-1\nclass É: x = '\\d'".encode("latin-1"),
        "long.py": f"class A:\n x = {'1+' * 900}0x{'f' * 9000}\n y = '\\ud800'",
    }
    bad = {
        "syntax.py": "class (",
        "zero.py": b"x = 1\0",
        "bytes.py": b"x = '\xff'",
        "cookie.py": "# coding: none",
        "deep.py": f"x = {'-' * 100_000}1",
    }
    write(root, good | bad)
    special = ["loop.py", "up", "pipe.py"] if IS_POSIX else []
    if special:
        (root / "loop.py").symlink_to("loop.py")
        (root / "up").symlink_to(".")
        os.mkfifo(root / "pipe.py")
    for _ in range(2):
        skipped = {each.path for each in classes.scan(store, root).skipped}
        assert skipped == {f"p/{name}" for name in [*bad, *special]}
    assert store.find([]) == ["p.latin.É", "p.long.A"]
    assert not (tmp_path / "ran").exists()


def test_paths_and_globs_may_have_the_separator_of_the_system(store, tmp_path):
    write(tmp_path, {"x/p/__init__.py": ONE, "x/p/s/t/a.py": ONE, "x/p/s/b.py": ONE, "x/m.py": ONE})
    classes.scan(store, tmp_path / "x", exclude=[str(Path("s", "t"))])
    (tmp_path / "x/m.py").unlink()
    assert classes.scan(store, tmp_path / "x", exclude=[str(Path("s", "t"))]).dropped == 1
    assert classes.suggest(store, 0)[0].locations == ("p/__init__.py:2", "p/s/b.py:2")
    assert classes.suggest(store, 0, exclude=[str(Path("p", "s"))]) == []


def test_a_refused_scan_leaves_nothing(store, tmp_path):
    write(tmp_path, {"m.py": ONE, "empty/notes.txt": ""})
    store.add_object("m.A")
    for path, cause in [("m.py", "plain edit"), ("empty", "no Python"), ("none", "No such")]:
        with pytest.raises(InputError, match=cause):
            classes.scan(store, tmp_path / path)
    with pytest.raises(InputError, match="has no classes"):
        classes.suggest(store)


def load(store, tmp_path, *records):
    (tmp_path / "c.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in records))
    return classes.load(store, tmp_path / "c.jsonl", "c.jsonl")


def test_other_languages_get_the_same_analysis(store, tmp_path):
    members = [{"name": name, "definition": "x"} for name in ("a", "class", "b\nimport os")]
    names = ["A\nraise SystemExit", '"<B>']
    load(store, tmp_path, *({"class": name, "members": members} for name in names))
    finding = classes.suggest(store, 0)[0]
    assert (finding.kind, finding.safe, len(finding.members)) == ("extract", True, 3)
    space = {}
    exec(classes.protocol_module(classes.interfaces(store)), space)
    assert space.keys() == {"__builtins__", "Protocol", "BLike"}
    classes.draw(store, finding, tmp_path / "f.svg")
    assert "&quot;&lt;B&gt;" in (tmp_path / "f.svg").read_text()
    load(store, tmp_path, {"class": "C"})
    with pytest.raises(InputError, match="has no classes"):
        load(store, tmp_path)
    assert store.find([]) == ["C"]


@pytest.mark.parametrize(
    "record",
    [
        [],
        {"class": "A"},
        {"class": ""},
        {"class": "\ud800"},
        {"class": "B", "bases": "A"},
        {"class": "B", "members": [{"name": "f"}, {"name": "f"}]},
        {"class": "B", "members": [{"name": "f", "size": -1}]},
        {"class": "B", "members": [{"name": "f", "kind": []}]},
    ],
)
def test_a_bad_record_is_refused_with_its_line(store, tmp_path, record):
    with pytest.raises(InputError, match=r"c\.jsonl:2: "):
        load(store, tmp_path, {"class": "A"}, record)
    assert store.revision == 0


def test_records_of_another_project_do_not_replace_those_of_the_same_file_name(store, tmp_path):
    path = tmp_path / "classes.jsonl"
    path.write_text('{"class": "shop.Cart"}')
    classes.load(store, path)
    path.write_text('{"class": "blog.Post"}')
    with pytest.raises(InputError, match=r"other classes, such as 'shop\.Cart'.*--source"):
        classes.load(store, path)
    assert store.find([]) == ["shop.Cart"]
    classes.load(store, path, "classes.jsonl")
    assert store.find([]) == ["blog.Post"]
