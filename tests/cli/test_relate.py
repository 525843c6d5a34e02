"""From a family's files to its stores, and from a relational attribute to its concept."""

import logging
import os
import random

import pytest

import aocstore
from aocstore import Context
from tests.cases import ROOT
from tests.oracle import by_definition, described

KITCHEN = ROOT / "docs" / "samples" / "kitchen"
DAIRY = "some uses: (dairy)"


def random_family(seed):
    draw = random.Random(seed)
    names = list("1234567")
    kinds = {kind: Context({g: draw.sample("abcd", 2) for g in names}) for kind in "xy"}
    keys = [("x", "r", "y"), ("y", "s", "x"), ("x", "t", "x")]
    links = {k: Context({g: draw.sample(names, draw.randrange(3)) for g in names}) for k in keys}
    return kinds, links


def test_stores_hold_the_posets_and_each_attribute_leads_to_its_objects(cli):
    kinds, relations = random_family(1)
    posets = aocstore.relational_posets(kinds, relations)
    saved = aocstore.relate(cli.folder / "first", kinds, relations)
    assert (saved.rounds, saved.is_complete) == (posets.rounds, True)
    (cli.folder / "first").rename(cli.folder / "out")
    assert sorted(path.name for path in (cli.folder / "out").iterdir()) == ["x.db", "y.db"]
    for kind, poset in posets.items():
        assert saved.kinds[kind].plain_concepts == len(aocstore.aoc_poset(kinds[kind]))
        with aocstore.open(cli.folder / "out" / f"{kind}.db") as store:
            assert store.verify().ok
            assert described(store.poset()) == described(poset)
            assert store.target("a") is None
            for name, target in posets.targets[kind].items():
                assert store.target(name) == (*target, cli.folder / "out" / f"{target.kind}.db")
    cases = {}
    for name, (kind, attributes) in posets.targets["x"].items():
        extent = posets[kind].context.extent(attributes)
        is_kept = any(concept.extent == extent for concept in posets[kind])
        cases[kind, is_kept, len(attributes) > 1] = name, sorted(extent)
    assert {is_kept for _, is_kept, _ in cases} == {True, False}
    for (_, is_kept, _), (name, extent) in cases.items():
        found = cli.json("show", "out/x.db", name, "--follow")
        assert found["objects"] == extent
        assert (found["concept"] and found["concept"]["extent"]) == (extent if is_kept else None)
        assert ("concepts below" in cli("show", "out/x.db", name, "--follow")) != is_kept


def test_a_target_survives_a_backup_and_goes_with_its_attribute(tmp_path):
    aocstore.relate(tmp_path / "out", *random_family(1))
    with aocstore.open(tmp_path / "out" / "x.db") as store:
        store.backup(tmp_path / "copy.db")
    with aocstore.open(tmp_path / "copy.db") as copy:
        copy.rebuild()
        assert copy.target("some t: (a)") == ("x", ("a",), copy.path)
        assert copy.target("some r: (a)") == ("y", ("a",), tmp_path / "y.db")
        copy.remove_attribute("some r: (a)")
        copy.add_attribute("some r: (a)", ["1"])
        assert copy.target("some r: (a)") is None


def test_following_says_what_is_missing(cli):
    cli("relate", KITCHEN, "out")
    assert "no relational attribute" in cli.refusal("show", "out/dish.db", "warm", "--follow")
    assert "needs the NAME" in cli.refusal("show", "out/dish.db", "--follow", status=2)
    cli("attribute", "remove", "out/ingredient.db", "dairy")
    assert "no longer has 'dairy'" in cli.refusal("show", "out/dish.db", DAIRY, "--follow")
    (cli.folder / "out" / "ingredient.db").unlink()
    assert "ingredient.db: there is no" in cli.refusal("show", "out/dish.db", DAIRY, "--follow")


@pytest.mark.parametrize("words", [["only"], ["uses=only"], ["uses=only", "every"]])
def test_quantifiers(cli, words):
    found = cli.json("relate", KITCHEN, "out", *(f"--quantifier={word}" for word in words))
    assert found["kinds"]["dish"]["store"] == os.path.join("out", "dish.db")  # noqa: PTH118
    assert cli.json("find", "out/dish.db", "only uses: (dairy)") == ["panna cotta"]


def test_a_refusal_leaves_the_folder_as_it_was(cli):
    assert "round 1" in cli.refusal("relate", KITCHEN, "out", "--max-incidences", "12")
    assert "'eats'" in cli.refusal("relate", KITCHEN, "out", "--quantifier", "eats=only")
    assert "NAME=only" in cli.refusal("relate", KITCHEN, "out", "--quantifier", "all", status=2)
    assert not list(cli.folder.iterdir())
    assert "Stopped after 0 rounds" in cli("relate", KITCHEN, "out", "--max-rounds", "0")
    assert "out is not empty" in cli.refusal("relate", KITCHEN, "out")
    assert cli.json("info", "out/dish.db")["attributes"] == 2


@pytest.mark.parametrize("names", [["../x"], ["a\\b"], ["c:x"], ["Aux"], ["é" * 101], ["a", "A"]])
def test_a_kind_must_have_a_file_of_its_own(tmp_path, names):
    with pytest.raises(aocstore.InputError, match="rename"):
        aocstore.relate(tmp_path / "out", dict.fromkeys(names, Context({})), {})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_stop_after_the_first_store_leaves_none(tmp_path, caplog, monkeypatch, fault):
    def stop(record):
        if record.getMessage() == "Saving 'y'":
            raise fault

    caplog.set_level(logging.INFO, "aocstore")
    monkeypatch.setattr(caplog.handler, "emit", stop)
    (tmp_path / "out").mkdir()
    with pytest.raises((KeyboardInterrupt, aocstore.InputError)):
        aocstore.relate(tmp_path / "out", *random_family(1))
    assert list(tmp_path.rglob("*")) == [tmp_path / "out"]


def rows_of(context):
    return {name: context.intent([name]) for name in context.objects}


def test_long_rows_are_saved_whole(tmp_path):
    draw, names = random.Random(1), [f"m{number}" for number in range(900)]
    kinds = {
        "x": Context({g: [g] for g in "abcdefgh"}),
        "y": Context({name: [name] for name in names}),
    }
    relations = {("x", "r", "y"): Context({g: draw.sample(names, 500) for g in "abcdefg"})}
    rows = rows_of(aocstore.relational_posets(kinds, relations)["x"].context)
    with aocstore.open(aocstore.relate(tmp_path / "out", kinds, relations).kinds["x"].path) as x:
        assert described(x.poset()) == by_definition(rows_of(x.context()), x.context().declared)
        assert rows_of(x.context()) == rows
        assert x.verify().ok
        for name in draw.sample(sorted(rows["a"]), 30):
            assert x.find([name]) == [g for g in sorted(rows) if name in rows[g]]
        x.remove_object("a")
        assert x.verify().ok
