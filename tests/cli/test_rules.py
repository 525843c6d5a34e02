import json

import pytest

from tests.cases import ROOT, rows_of

PENGUINS = ROOT.parent / "shared" / "faults" / "tables" / "penguins.csv"


def test_only_the_basis_finds_a_rule_with_two_premises(cli):
    cli.store(rows_of("g:abc h:a k:b m:c n:ac p:bc"))
    assert cli("implications", "s.db") == (
        "Only premises of one attribute were tried; --basis tries all.\n"
    )
    assert cli("implications", "s.db", "--basis") == (
        "a, b -> c  (1 object)\nThe basis has 1 implication.\n"
    )
    assert cli.json("implications", "s.db", "--basis") == {
        "premise": ["a", "b"],
        "conclusion": ["c"],
        "support": 1,
    }
    assert "b -> c  (1 object)" in cli("implications", "s.db", "--basis", "--below", "a")


def test_the_text_says_how_much_it_left_out(cli):
    cli.store({f"g{n}": [f"a{n}", f"b{n}"] for n in range(30)})
    call = "implications", "s.db", "--basis", "--min-support", "1"
    *rules, summary = cli(*call).splitlines()
    assert len(rules) == 20 and "60 implications" in summary and "40 are left out" in summary
    assert len(cli(*call, "--top", "3").splitlines()) == 4
    assert len(cli(*call, "--all").splitlines()) == 61
    assert cli(*call, "--out", "r.jsonl") == "Wrote 60 implications to r.jsonl\n"
    assert (cli.folder / "r.jsonl").read_text() == cli(*call, "--json")


@pytest.mark.parametrize("support", ["3", "0.75", "75%"])
def test_support_is_a_count_or_a_share(cli, support):
    cli.store(rows_of("g:ab h:ab k:ab m:a"))
    text = cli("rules", "s.db", "--min-support", support, "--min-confidence", "75%")
    assert text.startswith("(any object) -> b  (3 objects, 75%, lift 1.00)\n")
    assert "Lower --min-support or" in cli("rules", "s.db", "--min-support", support)


def test_what_restates_a_scale_needs_trivial_in_a_file_and_in_a_store(cli):
    (cli.folder / "t.csv").write_text("name,kg\na,1\nb,2\nc,3\n")
    cli("import", "t.db", "t.csv", "--scale", "ordinal")
    for source in ["t.db"], ["t.csv", "--scale", "ordinal"]:
        text = cli("implications", *source, "--basis")
        assert "kg<=1 ->" not in text and "--trivial" in text
        assert "kg<=1 -> kg<=2" in cli("implications", *source, "--basis", "--trivial")


def test_a_threshold_at_every_value_is_cut_at_the_quartiles_for_a_reader(cli):
    rows = "".join(f"g{n},{n},{'small' if n <= 9 else 'large'}\n" for n in range(1, 41))
    (cli.folder / "t.csv").write_text(f"name,kg,size\n{rows}")
    call = "rules", "t.csv", "--scale", "nominal", "--column", "kg=ordinal"
    text = cli(*call)
    assert "kg<=10 -> size=small  (9 objects, 90%" in text and "quartiles of kg" in text
    assert "kg<=39" in cli(*call, "--json") and "quartiles" not in cli(*call, "--trivial")


def test_no_name_reaches_the_terminal_raw(cli):
    name = "\x1b[2J\x9b\u202e"
    cli.store({"g": [name, "a"], "h": ["a"], "k": []})
    text, lines = (cli("implications", "s.db", "--basis", *more) for more in ([], ["--json"]))
    assert (text + lines).isascii() and "\x1b" not in text + lines
    assert json.loads(lines)["premise"] == [name]


@pytest.mark.parametrize(
    ("call", "status", "words"),
    [
        ("implications --out r.csv", 2, "--out needs --basis"),
        ("implications --basis --exclusions", 2, "--exclusions"),
        ("implications --basis --max-implications 0", 1, "--max-implications"),
        ("rules --min-support 1.5", 2, "a share such as"),
        ("rules --min-confidence 80", 2, "80%"),
        ("rules --min-support 1 --max-concepts 1", 1, "--min-support"),
        ("rules --out r.txt", 1, ".jsonl or .csv"),
        ("rules --json --top 3", 2, "--top"),
        ("rules --below gills2", 1, "no attribute"),
    ],
)
def test_a_refusal_names_the_way_out(cli, zoo, call, status, words):
    command, *options = call.split()
    assert words in cli.refusal(command, "zoo.db", *options, status=status)


def test_rules_are_not_written_over_their_table(cli):
    (cli.folder / "t.csv").write_text(",a\ng,X\n")
    assert "being read" in cli.refusal("rules", "t.csv", "--out", "t.csv")


@pytest.mark.skipif(not PENGUINS.exists(), reason="the table is not here")
def test_a_reader_finds_that_male_gentoos_are_heavy(cli):
    numbers = "bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"
    scales = ["--scale=nominal", *(f"--column={column}=at-least" for column in numbers)]
    text = cli("implications", PENGUINS, "--no-object-names", *scales, "--basis", "--top=10")
    assert "sex=male, species=Gentoo -> body_mass_g>=4750" in text


def test_rules_with_one_premise_are_folded_too(cli):
    cli.store({f"g{n}": [f"a{n}", f"b{n}"] for n in range(30)})
    assert "  ... and 10 more\n" in cli("implications", "s.db")
    assert cli("implications", "s.db", "--all").count(", b") == 30
