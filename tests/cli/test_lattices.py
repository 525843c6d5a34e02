import json

import pytest

import aocstore
from tests.cases import CASES


def records(cli, *arguments):
    return [json.loads(line) for line in cli("concepts", *arguments, "--json").splitlines()]


def test_names_come_through_as_they_are(cli):
    case = CASES["awkward names"]
    cli.store(case.rows)
    found = [(frozenset(r["extent"]), frozenset(r["intent"])) for r in records(cli, "s.db")]
    assert found == list(aocstore.concepts(case.context()))
    text = cli("concepts", "s.db", "--algorithm", "nextclosure").splitlines()
    assert len(text) == 8 and any(
        '"{u|v}"' in line and '"two\\nlines"' not in line for line in text
    )


@pytest.mark.parametrize("algorithm", ["auto", "cbo"])
def test_edges_refer_to_earlier_lines(cli, zoo, algorithm):
    found = records(cli, "zoo.db", "--edges", "--no-extents", "--algorithm", algorithm)
    assert [record["id"] for record in found] == list(range(len(found)))
    edges = {
        (frozenset(record["intent"]), frozenset(found[parent]["intent"]))
        for record in found
        for parent in record["parents"]
    }
    lattice = zoo.lattice()
    assert edges == {(child.intent, parent.intent) for child in lattice for parent in child.parents}
    assert found[0]["support"] == 6
    counts = cli.json("concepts", "zoo.db", "--count", "--edges", "--algorithm", algorithm)
    assert counts == {"concepts": len(lattice), "edges": len(edges)}


def test_a_limit_pages_through_the_lectic_order(cli, zoo):
    whole = records(cli, "zoo.db", "--algorithm", "nextclosure")
    assert records(cli, "zoo.db", "--after", "", "--limit", "2") == whole[1:3]
    after = [word for name in whole[5]["intent"] for word in ("--after", name)]
    assert records(cli, "zoo.db", *after) == whole[6:]
    assert cli("concepts", "zoo.db", "--limit", "0") == ""


def test_a_huge_lattice_starts_at_once_and_ends_with_its_reader(cli):
    cli.store(CASES["contranominal 30"].rows)
    assert len(records(cli, "s.db", "--limit", "5")) == 5
    assert cli("concepts", "s.db", "--count", "--min-support", "29", "--below", "m3") == "1\n"
    assert "--min-support" in cli.refusal(
        "concepts", "s.db", "--count", "--edges", "--max-concepts", "99"
    )
    with cli.start("concepts", "s.db") as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 141)


def test_options_that_cannot_go_together(cli, zoo):
    assert "--count" in cli.refusal("concepts", "zoo.db", "--scheduler", "x", status=2)
    assert "--limit" in cli.refusal("concepts", "zoo.db", "--count", "--limit", "3", status=2)
