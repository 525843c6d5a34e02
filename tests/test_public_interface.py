"""What holds for the public functions and classes as a whole."""

import inspect
from importlib.metadata import version
from xml.etree import ElementTree

import pandas as pd
import pytest

import aocstore
from aocstore import Context
from scripts import api_reference
from tests.cases import rows_of
from tests.oracle import described

CONTEXT = Context(rows_of("g:ab h:ac k:a"))


def written(write, name):
    def call(source, folder):
        write(source, folder / name)
        return sorted((folder / name).read_text().split())

    return call


CALLS = {
    "aoc_poset": lambda source, _: described(aocstore.aoc_poset(source)),
    "canonical_basis": lambda source, _: set(aocstore.canonical_basis(source)),
    "association_rules": lambda source, _: set(aocstore.association_rules(source, 1, 0)),
    "clarify": lambda source, _: aocstore.clarify(source),
    "concepts": lambda source, _: set(aocstore.concepts(source)),
    "concepts_with_parents": lambda source, _: list(aocstore.concepts_with_parents(source)),
    "count_concepts": lambda source, _: aocstore.count_concepts(source),
    "draw": lambda source, folder: written(aocstore.draw, "p.svg")(source, folder).count("<text"),
    "feature_model": lambda source, _: aocstore.feature_model(source).uvl,
    "implications": lambda source, _: aocstore.implications(source),
    "lattice": lambda source, _: described(aocstore.lattice(source)),
    "neighbours": lambda source, _: aocstore.neighbours(source, ["b"]),
    "reduce": lambda source, _: aocstore.reduce(source),
    "relate": lambda source, folder: list(aocstore.relate(folder / "out", {"k": source}, {}).kinds),
    "relational_posets": lambda source, _: described(
        aocstore.relational_posets({"kind": source}, {})["kind"]
    ),
    "transpose": lambda source, _: aocstore.transpose(source),
    "write": written(aocstore.write, "c.csv"),
    "write_concepts": lambda source, folder: aocstore.write_concepts(source, folder / "parts"),
    "write_feature_model": written(aocstore.write_feature_model, "m.uvl"),
    "write_order": lambda source, folder: len(
        written(aocstore.write_order, "o.gv")(source, folder)
    ),
}


@pytest.fixture
def store(tmp_path):
    with aocstore.open(tmp_path / "s.db") as store:
        store.load(CONTEXT)
        yield store


def test_no_function_is_left_out_below():
    functions = {name for name in aocstore.__all__ if inspect.isfunction(getattr(aocstore, name))}
    assert functions - CALLS.keys() == {"open", "read", "read_family", "scale", "write_rules"}


@pytest.mark.parametrize("name", CALLS)
def test_a_store_does_for_a_context_and_a_data_frame_gets_advice(store, tmp_path_factory, name):
    folders = [tmp_path_factory.mktemp("out") for _ in range(3)]
    assert CALLS[name](store, folders[0]) == CALLS[name](CONTEXT, folders[1])
    with pytest.raises(aocstore.InputError, match=r"\A.*DataFrame; .*from_pandas.*scale.*\Z"):
        CALLS[name](pd.DataFrame({"a": [1, 2]}), folders[2])
    assert not list(folders[2].iterdir())


def test_the_classes_give_the_same_advice(store):
    for call in Context, store.load:
        with pytest.raises(aocstore.InputError, match=r"\A.*from_pandas.*scale.*\Z"):
            call(CONTEXT.to_pandas())
    with pytest.raises(aocstore.InputError, match=r"not str; use aocstore\.read"):
        aocstore.lattice("zoo.csv")


@pytest.mark.parametrize("write", [aocstore.write, aocstore.write_order])
def test_a_store_is_not_written_over_itself(store, write):
    with pytest.raises(aocstore.InputError, match="store"):
        write(store, store.path, "json")
    assert store.verify().ok


@pytest.mark.parametrize("name", ["concepts", "count_concepts", "lattice"])
def test_a_store_has_the_options_of_the_function(name):
    method, function = (inspect.signature(getattr(one, name)) for one in (aocstore.Store, aocstore))
    assert list(method.parameters.values())[1:] == list(function.parameters.values())[1:]


def test_a_store_counts_and_contains_its_objects_and_is_always_true(store):
    assert len(store) == 3 and "g" in store
    assert not any(name in store for name in ["a", "", 7, None, "\0", ["g"]])
    for name in CONTEXT.objects:
        store.remove_object(name)
    assert len(store) == 0 and store


def test_the_version_is_that_of_the_distribution():
    assert aocstore.__version__ == version("aocstore")


def test_completion_offers_only_documented_members(store):
    documented = {entry.name for entry in api_reference.sections()["aocstore"]}
    lattice = store.lattice()
    values = [CONTEXT, lattice, lattice.top, store.object_concept("g")]
    for kind, value in zip(["Context", "Poset", "Concept", "Concept"], values, strict=True):
        assert {f"{kind}.{name}" for name in dir(value) if name[0] != "_"} <= documented


def cells(context):
    page = ElementTree.fromstring(context._repr_html_())
    return [[cell.text or "" for cell in row] for row in page.iter("tr")], page.findtext("p")


def test_a_notebook_shows_a_context_as_a_table_whose_names_stay_text():
    cross, name = "\N{MULTIPLICATION SIGN}", "<script>&amp;"
    table, _ = cells(Context({name: ["b"], "two\nlines": [name]}))
    assert table == [["", "b", name], [name, cross, ""], ["two\\nlines", "", cross]]
    assert cells(Context({}))[0] == [[""]]


def test_a_large_table_is_folded():
    table, caption = cells(Context({f"g{n}": [f"m{n}"] for n in range(5000)}))
    assert [len(row) for row in table] == [22] * 22
    assert table[0][-2:] == ["m19", "…"] and set(table[-1]) == {"…"}
    assert caption == "5,000 objects, 5,000 attributes and 5,000 incidences"
