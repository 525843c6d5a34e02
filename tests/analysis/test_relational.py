"""Relational concept analysis against its definition, and on real families."""

import hashlib
import json
import logging
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import aocstore
from aocstore import Context, relational_posets
from aocstore.analysis.relational import QUANTIFIERS, api
from tests.cases import DATA, needs_data, rows_of
from tests.oracle import by_definition, described, related_by_definition

FAMILIES = DATA.parent / "families"


def contexts(tables):
    return {key: Context(rows) for key, rows in tables.items()}


def subsets(items):
    return st.frozensets(st.sampled_from(sorted(items))) if items else st.just(frozenset())


@st.composite
def families(draw):
    """Few names make cycles, self-links, objects without links and empty kinds common."""
    tables = st.dictionaries(st.sampled_from("12345"), subsets("abc"))
    kinds = draw(st.fixed_dictionaries({"x": tables, "y": tables}))
    ends = st.sampled_from("xy")
    keys = sorted(draw(st.sets(st.tuples(ends, st.sampled_from("rs"), ends), max_size=3)))
    relations = {
        key: {g: draw(subsets(kinds[key[2]])) for g in sorted(draw(subsets(kinds[key[0]])))}
        for key in keys
    }
    return kinds, relations, {key: draw(st.sampled_from(QUANTIFIERS)) for key in keys}


def assert_as_defined(kinds, relations, quantifiers, max_rounds=None):
    found = relational_posets(contexts(kinds), contexts(relations), quantifiers, max_rounds)
    expected = related_by_definition(kinds, relations, quantifiers, max_rounds)
    for kind, (rows, added) in expected.items():
        context, meanings = found[kind].context, {}
        for name, (target, attributes) in found.targets[kind].items():
            key = kind, name.split()[1].rstrip(":"), target
            assert name.startswith(quantifiers[key])
            meanings[name] = key, found[target].context.extent(attributes)
        assert set(meanings.values()) == added and len(meanings) == len(added)
        names = {meaning: name for name, meaning in meanings.items()}
        named = {g: {names.get(one, one) for one in row} for g, row in rows.items()}
        assert {g: context.intent([g]) for g in context.objects} == named
        assert described(found[kind]) == by_definition(named, meanings)
    return found


@given(families(), st.none() | st.integers(0, 2))
def test_attributes_targets_and_orders_are_those_of_the_definition(family, max_rounds):
    found = assert_as_defined(*family, max_rounds)
    whole = relational_posets(contexts(family[0]), contexts(family[1]), family[2])
    assert found.is_complete == (found.rounds == whole.rounds)


def random_family(seed, size):
    chance, names = random.Random(seed), [f"g{n}" for n in range(size)]
    rows = {g: chance.sample("abcd", chance.randint(0, 2)) for g in names}
    links = {
        g: chance.sample(names[:at], min(at, chance.randint(0, 2))) for at, g in enumerate(names)
    }
    return {"k": rows}, {("k", "uses", "k"): links}


@pytest.mark.parametrize("quantifier", QUANTIFIERS)
def test_more_objects_than_a_word_has_bits(quantifier):
    kinds, relations = random_family(1, 70)
    assert_as_defined(kinds, relations, dict.fromkeys(relations, quantifier), 3)


def test_names_do_not_depend_on_the_order_of_the_input():
    family = random_family(2, 150)
    backwards = (
        {key: {g: rows[g][::-1] for g in reversed(rows)} for key, rows in part.items()}
        for part in family
    )
    one, other = (relational_posets(*map(contexts, parts)) for parts in (family, backwards))
    assert one["k"].context == other["k"].context and one.targets == other.targets


def test_names_stay_short_and_apart():
    chain = {f"g{n}": [f"g{n - 1}"] for n in range(1, 40)}
    rows = {g: [] for g in chain} | {"g0": ["root", "some uses: (root)"], "odd": ["x" * 10_000]}
    found = relational_posets({"k": Context(rows)}, {("k", "uses", "k"): Context(chain)})
    context = found["k"].context
    assert context.extent(["some uses: (root) #2"]) == {"g1"}
    assert context.extent(["some uses: (some uses: (root) #2)"]) == {"g2"}
    assert context.extent(["some uses: (38 links to root)"]) == {"g39"}
    assert max(map(len, found.targets["k"])) < 160


def test_a_quantifier_by_the_relations_name_and_the_data_of_objects():
    kinds = {"k": Context(rows_of("g:a h:b k:"), data={"g": 1})}
    links = Context(rows_of("k:gh"))
    found = relational_posets(
        kinds, {("k", "r", "k"): links, ("k", "s", "k"): links}, {"r": "only"}
    )
    intent = found["k"].context.intent(["k"])
    assert "some s: (a)" in intent and "only r: (a)" not in intent and "only r: (any k)" in intent
    assert found["k"].context.data == {"g": 1}


@pytest.mark.parametrize(
    ("key", "links", "quantifier", "message"),
    [
        (("k", "r", "k"), "g:z", "some", "names 'z', which is no object of the kind 'k'"),
        (("k", "r", "k"), "z:g", "some", "names 'z'"),
        (("k", "r", "q"), "g:g", "some", "unknown kind, 'q'"),
        ("r", "g:g", "some", r"expected \(source kind, name, target kind\)"),
        (("k", "r", "k"), "g:g", "all", "only"),
        (("k", "r", "k"), "g:g", {"s": "only"}, "unknown relation, 's'"),
    ],
)
def test_a_wrong_family_is_refused(key, links, quantifier, message):
    with pytest.raises(aocstore.AocStoreError, match=message):
        relational_posets(contexts({"k": {"g": []}}), contexts({key: rows_of(links)}), quantifier)


def test_a_limit_names_the_round_and_a_way_out_that_works(monkeypatch):
    family = [contexts(part) for part in random_family(3, 100)]
    most = relational_posets(*family, max_rounds=2)["k"].context.incidence_count
    with pytest.raises(aocstore.TooLargeError, match=r"in round 3, .*--max-rounds 2"):
        relational_posets(*family, max_incidences=most)
    assert relational_posets(*family, max_rounds=2, max_incidences=most).rounds == 2
    monkeypatch.setattr(api, "_MOST_BITS", 100)
    with pytest.raises(aocstore.TooLargeError, match=r"in round 1, .*of extents; take fewer"):
        relational_posets(*family)


def test_rounds_show_progress(caplog):
    with caplog.at_level(logging.INFO, "aocstore"):
        found = relational_posets(*map(contexts, random_family(4, 20)))
    last = [record for record in caplog.records if record.message.startswith("Round")][-1]
    assert last.message.startswith(f"Round {found.rounds}:") and last.done == last.total


@needs_data
@pytest.mark.parametrize("quantifier", QUANTIFIERS)
@pytest.mark.parametrize("name", ["debian-mail", "debian-shells", "jdk-time", "jdk-util"])
def test_real_families(name, quantifier):
    files = {
        (*path.name.split(".")[:-2],): aocstore.read(path) for path in (FAMILIES / name).iterdir()
    }
    kinds = {key[0]: context for key, context in files.items() if len(key) == 1}
    relations = {key: context for key, context in files.items() if len(key) == 3}
    found = relational_posets(kinds, relations, quantifier)
    expected = json.loads((FAMILIES / "expected.json").read_text())[name][quantifier]
    for kind, poset in found.items():
        listed = json.dumps(sorted(sorted(concept.extent) for concept in poset))
        assert hashlib.sha256(listed.encode()).hexdigest()[:16] == expected[kind]["digest"]
        assert poset.edge_count == expected[kind].get("edges", poset.edge_count)
