import json

import pytest

import aocstore
from aocstore import InputError
from aocstore.directory import Directory, read_components
from tests.cases import DATA, needs_data


@pytest.fixture
def directory(tmp_path):
    with aocstore.open(tmp_path / "s.db") as store:
        opened = Directory(store)
        opened.register("gawk", ["awk"], ["libc", ["a", "b"]], ["tool"])
        yield opened


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ("gawk", "expected a JSON object"),
        ({"provides": []}, '"name" is missing'),
        ({"name": "x", "require": []}, "unknown key 'require'"),
        ({"name": "x", "provides": "awk"}, "collection of service names"),
        ({"name": "x", "requires": [[]]}, "at least one name"),
        ({"name": "x", "requires": [["a", ["b"]]]}, "must be text"),
        ({"name": "x", "requires": [7]}, "collection of required names"),
        ({"name": "x", "tags": None}, "collection of tag names"),
        ({"name": "x", "tags": ["t" * 10_000]}, "limit"),
        ({"name": "x", "version": 1.1}, "version must be text"),
        ({"name": "x", "requires": ["a (>= one)"]}, "constraint '>= one' is malformed"),
        ({"name": "x", "requires": ["a (^1)"], "ecosystem": "debian"}, "is malformed"),
        ({"name": "x", "requires": [f"a (>{'=' * 500})"]}, "limit of 500"),
        ({"name": "x", "provides": ["a (>= 1)"]}, "one version"),
        ({"name": "x", "data": {1, 2}}, "cannot be kept as JSON"),
        ({"name": "first"}, "given twice"),
    ],
)
def test_a_malformed_component_applies_nothing(directory, record, cause):
    with pytest.raises(InputError, match=f"component 2: .*{cause}"):
        directory.load([{"name": "first"}, record])
    assert directory.find() == ["gawk"] and directory.store.revision == 1


def test_only_a_difference_makes_a_revision(directory):
    same = {"name": "gawk", "provides": ["awk"], "requires": ["libc", ["a", "b"]], "tags": ["tool"]}
    assert not directory.load([same])
    change = directory.load([same | {"requires": []}, {"name": "mawk"}])
    assert (change.revision, set(change.objects)) == (2, {"gawk", "mawk"})


def test_plain_edits_are_followed_or_refused(directory):
    store = directory.store
    store.add_object("note", ["provides:awk"])
    assert directory.find(["awk"]) == ["gawk"]
    for edit in (lambda: store.set_object("gawk"), lambda: directory.register("note")):
        with pytest.raises(InputError, match="change it that way"):
            edit()
    with pytest.raises(aocstore.UnknownNameError, match="no component 'note'"):
        directory.unregister("note")
    store.remove_object("gawk")
    assert directory.find() == directory.check() == []


def test_the_tables_roll_back_with_the_store(directory):
    with pytest.raises(ZeroDivisionError), directory.store.transaction():
        directory.register("libc", requires=["kernel"])
        directory.declare_subtype("awk", "filter")
        assert directory.impact("libc").total == {"gawk"}
        raise ZeroDivisionError
    assert directory.check() == [("gawk", ["a", "b"]), ("gawk", "libc")]
    assert directory.subtypes() == directory.find(["filter"]) == []


@needs_data
def test_the_components_of_debian(tmp_path):
    with aocstore.open(tmp_path / "s.db") as store:
        debian = Directory(store)
        debian.load(read_components(DATA / "debian-components.jsonl.gz"))
        assert debian.substitutes("gawk") == [("mawk", [], 52), ("original-awk", [], 58)]
        strict, near = debian.substitutes("mawk")
        assert (strict[:2], near.name, len(near.extra)) == (("original-awk", []), "gawk", 4)
        assert debian.substitutes("exim4-daemon-heavy") == [("exim4-daemon-light", [], 0)]
        assert debian.substitutes("exim4-daemon-light") == []
        agents = debian.substitutes("exim4-daemon-light", "mail-transport-agent")
        others = debian.substitutes("postfix")
        assert len(agents) == len(others) == 10 and all(one.extra for one in agents + others)
        assert [one[:2] for one in others[:3]] == [
            ("dma", ["ucf"]),
            ("esmtp-run", ["esmtp"]),
            ("ssmtp", ["libgnutls-openssl27"]),
        ]
        java = "openjdk-17-jre-headless"
        assert debian.substitutes(java) == [("default-jre-headless", [java], 10)]
        sizes = [tuple(map(len, debian.impact(name))) for name in ("postfix", "gawk", "libssl3")]
        assert sizes == [(13, 14), (52, 232), (840, 28_838)]
        tags = ["mail::imap", "interface::daemon"]
        assert sorted(debian.find(tags=tags)) == (
            [
                "courier-imap",
                "couriergraph",
                "fetchmail",
                "imapproxy",
                "mailutils-imap4d",
                "perdition",
            ]
        )
        tags.append("implemented-in::python")
        nearest = debian.nearest(tags=tags)
        assert not debian.find(tags=tags) and [len(nearest[tag]) for tag in tags] == [25, 1, 6]
        assert nearest["interface::daemon"] == ["offlineimap"]
        assert len({name for name, _ in debian.check()}) == 3
        assert store.verify().ok


@needs_data
def test_the_versions_of_debian(tmp_path):
    folder = DATA.parent / "components"
    expected = json.loads((folder / "expected.json").read_text())["Packages.xz"]
    with aocstore.open(tmp_path / "s.db") as store:
        debian = Directory(store)
        debian.load(read_components(folder / "Packages.xz"))
        assert (len(store), len(debian.check())) == (expected["components"], expected["unmet"])
        for name, sizes in expected["impact"].items():
            assert [*map(len, debian.impact(name))] == [sizes["direct"], sizes["total"]]
        assert len(debian.impact("libuhd4.3.0").direct) == 10 and "bash" in debian.essential()
        assert debian.find(["sudo"]) == ["sudo", "sudo-ldap"]
        assert [one.name for one in debian.substitutes("sudo")] == ["sudo-ldap"]


@pytest.mark.parametrize(
    ("ecosystem", "version", "met", "unmet"),
    [
        (
            "debian",
            "1:1.0~rc1-1",
            [">> 9", "<< 1:1.0", "< 1:1.0~rc1-1", "= 01:1.0~rc1-1"],
            ["<= 9"],
        ),
        ("pypi", "2.0rc1", [">=1,!=1.5", "~=2.0a1", "===2.0rc1"], [">=2", "==1.*"]),
        ("pypi", "unknown", ["=== unknown"], [">=0"]),
        (None, "1.4", ["^1.2", "~1.4", ">=1, <2", "^0.1 || ^1"], ["^2", "~1.3", "=== 1.4.0"]),
        (None, "2.0.0-rc.1", [">=2.0.0-rc.0"], [">=1", "^2"]),
        (None, "latest", ["=== latest"], [">=0"]),
        (None, None, [], [">=0"]),
    ],
)
def test_each_ecosystem_has_its_rules(directory, ecosystem, version, met, unmet):
    directory.register("lib", version=version, ecosystem=ecosystem)
    directory.register("app", requires=[f"lib ({one})" for one in met + unmet], ecosystem=ecosystem)
    found = {needed for name, needed in directory.check() if name == "app"}
    assert found == {f"lib ({one})" for one in unmet}


def test_a_name_without_a_version_and_the_nearest_versions(directory):
    for version in None, "1.0", "2.0", "3.0", "9.1.0":
        directory.register("api", version=version)
    directory.load([{"name": "api"}], source="list")
    assert directory.resolve("api@") == ["api", "api#list"]
    assert directory.unregister("api@") and directory.resolve("api@") == ["api"]
    with pytest.raises(aocstore.UnknownNameError, match=r"did you mean .*'api@9\.1\.0'"):
        directory.resolve("api@9.1")


def test_names_in_questions(directory):
    directory.load([{"name": "pyyaml", "version": v, "ecosystem": "pypi"} for v in "56"])
    directory.register("app", requires=["pyyaml", "awk"])
    assert directory.resolve("PyYAML") == ["pyyaml@5", "pyyaml@6"]
    assert directory.resolve(["PyYAML@5", "awk"]) == ["gawk", "pyyaml@5"]
    assert not directory.impact("pyyaml@5").total
    assert directory.why(["pyyaml@5", "pyyaml@6"], "app")[0].requirement == "pyyaml"
    for name, hint in ("GAWK", "gawk"), ("pyaml", "pyyaml"), ("pyyaml@7", "pyyaml@5"):
        with pytest.raises(aocstore.UnknownNameError, match=f"did you mean '{hint}'"):
            directory.impact(name)
    with pytest.raises(InputError, match="means 2 components"):
        directory.unregister("pyyaml")
    with pytest.raises(aocstore.DuplicateNameError, match="would be called 'pyyaml@5'"):
        directory.register("pyyaml@5")


def test_a_stricter_range_is_an_extra(directory):
    directory.load([{"name": "lib", "version": version} for version in "12"])
    for name, least in ("old", 1), ("new", 2):
        directory.register(name, ["s"], [f"lib (>={least})"])
    assert directory.substitutes("new") == [("old", [], 0)]
    assert directory.substitutes("old") == [("new", ["lib (>=2)"], 0)]


def test_data_comes_back_as_it_was_given(directory):
    for data in [1], [True], [1.0], {"id": 2**70}, 0, None:
        assert directory.register("api", ["http"], data=data)
        assert repr(directory.find(["http"], data=True)) == repr({"api": data})
