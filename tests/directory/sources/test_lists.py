import pytest

from aocstore import InputError
from aocstore.directory import Component, read_components

STATUS = """\
Package: gawk
Status: install ok installed
Version: 1:5.2-2
Provides: awk (= 1), gnu-awk
Pre-Depends: libc6 (>= 2.34)
depends: debconf | debconf-2.0,
 python3:any (>= 3.9)
Description: text
 Depends: only a line of the description
 .
Tag: role::program, works-with::{text,
 file}

# Package: commented
Package: gone
Status: deinstall ok config-files

Package: libc6
Version: 2.36-9
Depends: libgcc-s1

Package: libc6
Version: 2.36-10
Depends: libgcc-s2

Package: libc6
Version: 2.36-10
Provides: libc6-i686
"""


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8"):
        (tmp_path / "list").write_text(text, encoding, newline="")
        return read_components(tmp_path / "list")

    return read_text


@pytest.mark.parametrize(("ending", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-16")])
def test_a_status_file(read, ending, encoding):
    gawk, *libraries = read(STATUS.replace("\n", ending), encoding)
    assert gawk == Component(
        "gawk",
        ["awk (= 1)", "gnu-awk"],
        ["libc6 (>= 2.34)", ["debconf", "debconf-2.0"], "python3:any (>= 3.9)"],
        ["role::program", "works-with::file", "works-with::text"],
        "1:5.2-2",
        ecosystem="debian",
    )
    assert [one[:5] for one in libraries] == [
        ("libc6", [], ["libgcc-s1"], [], "2.36-9"),
        ("libc6", ["libc6-i686"], ["libgcc-s2"], [], "2.36-10"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"name": "a"}\n\n{"name": "b", "tags": "t"}', "list:3: expected a collection of tag"),
        ('{"name": "a"}\n{"name": "a"}', "list:2: .* already on line 1"),
        ('{"name": "a"}\n{"name": ', "list:2: malformed JSON"),
        ('{"name": "a", "name": "b"}', "list:1: the key 'name' is given twice"),
        ('{"tags": [], "tags": [], "name": "\\u0022\\u0022"}', "list:1: the key 'tags' is given"),
        ("".join(f'{{"name": "{n}"}}\n\n' for n in range(700)) + "{}", "list:1401: .* missing"),
        ("Package: a\n\nPackage:\n", "list:3: .* cannot be empty"),
        ("Package: a\n\n more", "list:3: expected a JSON object or a field"),
        ("name,tags\na,t", "list:1: expected a JSON object or a field"),
        ("Package: a\n\nVersion: 1", "list:3: .* no field Package"),
        ("Package: a\nPackage: b", "list:2: the field Package is given twice"),
        ("Package: a\n\nPackage: b\nDepends: c (>= ", "list:3: .* malformed relation"),
        ("Package: a\nVersion: ?\n\nPackage: a", "list:1: the version .* is malformed"),
    ],
)
def test_a_malformed_list_is_refused_with_its_line(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    "field",
    ["Version: 1\n 2", "Depends: b" + " " * 10**6 + "c", "Tag: " + "a" * 101 + "{b,c}"],
    ids=["version", "blanks", "tag"],
)
def test_an_odd_field_is_refused_promptly_in_one_line(graph, field):
    with pytest.raises(InputError, match=r"\A.*list:1: .{1,200}\Z"):
        graph({"list": f"Package: a\n{field}\n"})


def test_a_relation_is_read_alike_with_any_spacing(tmp_path):
    relations = ["a+b (>= 1:2.0~rc1-1)", "c.d", "e (<< 2)"]
    for text in ", ".join(relations), ",".join(relations).replace(" ", ""):
        (tmp_path / "Packages").write_text(f"Package: p\nDepends: {text}\n")
        assert read_components(tmp_path / "Packages")[0].requires == relations
