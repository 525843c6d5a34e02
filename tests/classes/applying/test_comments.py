"""The copy of a member that is kept gets the comments of the others."""

import pytest

from aocstore import classes
from tests.classes.conftest import write

PYTHON = """\
class Base:
    def half(self, x):
        # Rounded down.
        y = x // 2
        if y: return "#"
        return y + 1
class A(Base):
    # Only an override.
    def half(self, x):
        # rounded down
        y = x // 2  # For the
        if y: return "#"  # type: ignore
        # tax office,
        # it starts at one.
        return y + 1
"""
PYTHON_AFTER = """\
class Base:
    # Only an override.
    def half(self, x):
        # Rounded down.
        y = x // 2  # For the
        if y: return "#"  # type: ignore
        # tax office,
        # it starts at one.
        return y + 1
class A(Base):
    pass
"""
JAVA = """\
class Base {
    int size;
}
class A extends Base {
    int half(int x) {
        // Rounded down, as the tax office does.
        int y = x / 2; // Never negative.
        return y + 1;
    }
}
class B extends Base {
    // Called at night.
    int half(int x) {
        int y = x / 2; /* Small. */
        return y + 1; // NOSONAR
    }
}
"""
JAVA_AFTER = """\
class Base {
    int size;

    // Called at night.
    int half(int x) {
        // Rounded down, as the tax office does.
        /* Small. */
        int y = x / 2; // Never negative.
        return y + 1; // NOSONAR
    }
}
class A extends Base {
}
class B extends Base {
}
"""


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("name", "before", "after"),
    [("m.py", PYTHON, PYTHON_AFTER), ("Base.java", JAVA, JAVA_AFTER)],
    ids=["python", "java"],
)
def test_comments_go_to_the_same_statement(store, tmp_path, name, before, after, end):
    write(tmp_path, {f"code/{name}": before.replace("\n", end).encode()})
    classes.scan(store, tmp_path / "code")
    classes.apply(store, all_safe=True, min_score=0)
    assert (tmp_path / "code" / name).read_bytes() == after.replace("\n", end).encode()


def test_an_import_takes_its_comment_along(store, tmp_path):
    line, method = "import json  # type: ignore\n", "    def f(self): return json.X\n"
    heirs = f"{line}from .b import Base\nclass A(Base):\n{method}class B(Base):\n{method}"
    write(tmp_path, {"p/__init__.py": "", "p/a.py": heirs, "p/b.py": "class Base: pass\n"})
    classes.scan(store, tmp_path / "p")
    classes.apply(store, classes.suggest(store, 0)[0])
    assert (tmp_path / "p/b.py").read_text().startswith(line)


@pytest.mark.parametrize(
    ("present", "expected"),
    [
        ("import json\n", "import json  # For the till.\n"),
        ("import json  # Own.\n", "# For the till.\nimport json  # Own.\n"),
        ("import json, os\n", "# For the till.\nimport json, os\n"),
    ],
)
def test_a_removed_import_leaves_its_comment_to_the_home(store, tmp_path, present, expected):
    method = "    def f(self): return json.X\n"
    heir = f"import json  # For the till.\nfrom .b import Base\nclass A(Base):\n{method}"
    base = f"class Base:\n{method}"
    write(tmp_path, {"p/__init__.py": "", "p/a.py": heir, "p/b.py": present + base})
    classes.scan(store, tmp_path / "p")
    classes.apply(store, all_safe=True, min_score=0)
    assert (tmp_path / "p/b.py").read_text() == expected + base


def test_what_only_an_override_documents_becomes_a_comment(store, tmp_path):
    python = "class {}:\n    def f(self):\n        '''{}'''\n        return 1\n"
    java = "class {} {{\n  /** {} */\n  int f() {{ return new HashSet<>().size(); }}\n}}\n"
    imported = "import java.util.HashSet;"
    files = {
        "m.py": python.format("Base", "One.") + python.format("A(Base)", "One.\n\nOr so."),
        "Top.java": f"{imported}\n" + java.format("Top", "One."),
        "B.java": f"{imported} // Unordered.\n" + java.format("B extends Top", "One.\n * @since 2"),
    }
    write(tmp_path / "code", files)
    classes.scan(store, tmp_path / "code")
    classes.apply(store, all_safe=True, min_score=0)
    comment = "    # From the override in A:\n    # Or so.\n    def f"
    assert comment in (tmp_path / "code/m.py").read_text()
    comment = "One. */\n  /*\n   * From the override in B:\n   * @since 2\n   */\n  int f"
    expected = f"{imported} // Unordered.\n" + java.format("Top", "One.")
    assert (tmp_path / "code/Top.java").read_text() == expected.replace("One. */\n  int f", comment)
