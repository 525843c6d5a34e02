import pytest

import aocstore
from tests.cases import DATA, EXPECTED, needs_data
from tests.oracle import digest


def test_import_takes_files_and_standard_input_in_one_revision(cli):
    (cli.folder / "a.csv").write_text("object,attribute\n0,a\n0,b\n1,c\n")
    later = "object,attribute\n0,a\n"
    result = cli.run("import", "s.db", "a.csv", "-", "--format", "pairs", input=later)
    assert result.stderr == "<stdin> replaced 1 object of earlier files: '0'\n"
    assert cli.json("info", "s.db") == {
        "objects": 2,
        "attributes": 2,
        "incidences": 2,
        "concepts": 2,
        "edges": 0,
        "revision": 1,
    }


@needs_data
def test_import_of_real_data(cli):
    name = "debian-tags.jsonl.gz"
    assert f"{EXPECTED[name]['aoc_edges']:,} edges" in cli("import", "s.db", DATA / name)
    with aocstore.open(cli.folder / "s.db") as store:
        assert digest(store.poset()) == EXPECTED[name]["aoc_digest"]


def test_add_and_remove_give_back_the_order(cli, zoo):
    before = digest(zoo.poset())
    added = cli("add", "zoo.db", "seal", "fur", "swims", "--data", f"[{2**70}]")
    seal, otter = zoo.object_concept("seal").id, zoo.object_concept("otter").id
    assert f"+ object seal at #{seal}\n" in added
    assert f"+ edge #{otter} (otter) under #{seal} (seal)\n" in added
    assert zoo.get_object("seal").data == [2**70]
    assert f"- concept #{seal}\n" in cli("remove", "zoo.db", "seal", "seal")
    assert digest(zoo.poset()) == before


def test_replace_keeps_the_data_unless_it_is_given(cli, zoo):
    cli("add", "zoo.db", "ostrich", "runs", "--replace")
    assert zoo.find(["runs"]) == ["ostrich"]
    assert zoo.get_object("ostrich").data == {"height_cm": 250}
    cli("add", "zoo.db", "ostrich", "runs", "--replace", "--data", "null")
    assert zoo.get_object("ostrich").data is None
    assert "Nothing changed" in cli("add", "zoo.db", "ostrich", "runs", "--replace")


def test_attributes_are_added_and_removed(cli, zoo):
    assert cli.json("attribute", "add", "zoo.db", "nocturnal", "bat", "owl")["revision"] == 2
    assert zoo.find(["nocturnal"]) == ["bat", "owl"]
    cli("attribute", "remove", "zoo.db", "nocturnal", "fur")
    assert sorted(zoo.context().attributes) == ["feathers", "flies", "hunts", "swims"]


def test_a_large_change_is_folded(cli):
    attributes = [f"m{j}" for j in range(200)]
    folded = cli("add", "a.db", "g", *attributes)
    assert "... and 190 more" in folded and "--all" in folded
    assert cli("add", "b.db", "g", *attributes, "--all").count("+ attribute") == 200


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add", "zoo.db", "owl"], "already has an object 'owl'; use --replace"),
        (["remove", "zoo.db", "owl", "yeti"], "'yeti'"),
        (["attribute", "add", "zoo.db", "big", "owl", "yeti"], "'yeti'"),
        (["attribute", "remove", "zoo.db", "fur", "fins"], "'fins'"),
        (["import", "zoo.db", "good.dat", "bad.jsonl"], "bad.jsonl:1: malformed JSON"),
        (["import", "new.db", "good.dat", "bad.jsonl"], "bad.jsonl:1: malformed JSON"),
        (["import", "new.db", "-"], "<stdin>: the format is unknown"),
        (["import", "good.dat", "zoo.db"], "good.dat names a context file"),
        (["add", "new.JSONL.gz", "g"], "names a context file"),
        (["add", "new.db", "g", ""], "cannot be empty"),
        (["add", "new.db", "\udcff"], "lone surrogate"),
        (["add", "new.db", "g", "--data", "{legs: 2}"], "--data: malformed JSON"),
        (["add", "notes.txt", "g"], "notes.txt"),
        (["apply", "new.db", "absent.jsonl"], "absent.jsonl: No such file"),
        (["apply", "new.db", "bad.jsonl"], "bad.jsonl:1: malformed JSON"),
        (["apply", "new.db", "bad.jsonl", "--atomic"], "bad.jsonl:1: malformed JSON"),
        (["classes", "scan", "new.db", "."], "no Python or Java files"),
        (["directory", "subtype", "new.db", "a", "a"], "cycle"),
        (["directory", "check", "good.dat"], "good.dat names a context file"),
        (["backup", "good.dat", "new.db"], "good.dat names a context file"),
        (["apply", "new.db", "zoo.db"], "zoo.db: the file is a store"),
        (["export", "zoo.db", "-", "--format", "csv"], "zoo.db: the file is a store"),
        (["remove", "new.db", "g"], "new.db"),
        (["attribute", "add", "new.db", "m"], "new.db"),
        (["rebuild", "new.db"], "new.db"),
        (["info", "new.db"], "new.db"),
    ],
)
def test_a_refusal_is_one_line_and_changes_nothing(cli, zoo, arguments, cause):
    files = {"good.dat": "a\n", "bad.jsonl": "{]\n", "notes.txt": "Not a store.\n" * 50}
    for name, text in files.items():
        (cli.folder / name).write_text(text)
    assert cause in cli.refusal(*arguments)
    assert zoo.revision == 1
    others = [path for path in cli.folder.iterdir() if not path.name.startswith("zoo.db")]
    assert {path.name: path.read_text() for path in others} == files


def test_a_new_store_without_a_suffix_gets_a_note(cli):
    assert "Created the store 'swan'" in cli.run("add", "swan", "flies", "swims").stderr
    assert not cli.run("add", "swan", "owl").stderr
    assert not cli.run("add", "new.db", "owl").stderr


def test_undecodable_bytes_get_one_line(cli):
    (cli.folder / "binary.csv").write_bytes(bytes(range(256)) * 8)
    assert "is not UTF-8" in cli.refusal("import", "new.db", "binary.csv")
