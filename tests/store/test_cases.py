"""Each known order, reached in each way."""

import random

import pytest

import aocstore
from tests.cases import CASES, DATA, EXPECTED, REAL_FILES, needs_data
from tests.oracle import digest


def by_load(store, case):
    store.load(case.context())


def one_by_one(store, case, seed=1):
    items = list(case.rows.items())
    random.Random(seed).shuffle(items)
    for name in case.declared:
        store.add_attribute(name)
    for name, row in items:
        store.add_object(name, row)


def in_one_transaction(store, case):
    with store.transaction():
        one_by_one(store, case, seed=2)


def with_passing_objects(store, case):
    chance = random.Random(3)
    attributes = [*case.context().attributes, "passing"]
    spread = attributes[:: len(attributes) // 200 + 1]  # Each crossing of a long chain is costly.
    extra = {f"extra {i}": [m for m in spread if chance.random() < i / 4] for i in range(4)}
    extra["extra 4"] = attributes
    for name, row in list(extra.items())[::2]:
        store.add_object(name, row)
    store.load(case.context())
    for name, row in list(extra.items())[1::2]:
        store.add_object(name, row)
    for name in extra:
        store.remove_object(name)


WAYS = [by_load, one_by_one, in_one_transaction, with_passing_objects]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", CASES)
def test_small_cases(path, name, way):
    case = CASES[name]
    with aocstore.open(path) as store:
        way(store, case)
    with aocstore.open(path, readonly=True) as store:
        poset = store.poset()
        assert (len(poset), poset.edge_count) == (case.concepts, case.edges)
        assert digest(poset) == case.digest
        assert store.context() == case.context()
        assert store.verify().differences == ()


def test_a_long_chain_needs_no_recursion(store):
    store.load(CASES["chain"].context())
    store.remove_object("g600")
    assert len(store.find(["m600"])) == 599
    assert store.attribute_concept("m600").own_attributes == {"m600", "m601"}
    assert len(store.poset().object_concept("g1199").intent) == 1200
    assert store.verify().ok


@needs_data
@pytest.mark.parametrize("name", REAL_FILES)
def test_real_data_survives_edits(store, name):
    context, expected = aocstore.read(DATA / name), EXPECTED[name]
    store.load(context)
    chosen = random.Random(name).sample(context.objects, min(40, len(context.objects) - 2))
    for name in chosen:
        store.remove_object(name)
    assert store.verify().differences == ()
    for name in chosen:
        store.add_object(name, context.intent([name]))
    keys = "objects", "attributes", "incidences", "aoc_concepts", "aoc_edges"
    assert store.info()[:5] == tuple(expected[key] for key in keys)
    assert digest(store.poset()) == expected["aoc_digest"]
