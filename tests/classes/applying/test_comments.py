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
