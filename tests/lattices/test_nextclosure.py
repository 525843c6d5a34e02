from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import aocstore
from aocstore.lattices import nextclosure
from tests.cases import CASES, DATA, EXPECTED, needs_data
from tests.lattices.relations import QUICK_FILES, contexts, listed, supports, true_lattice


def lectic(intent, context):
    return [attribute in intent for attribute in range(len(context.attributes))]


def in_lectic_order(context, min_support):
    lattice = true_lattice(context, min_support)
    intents = sorted(lattice, key=lambda intent: lectic(intent, context))
    return [(sorted(intent), len(lattice[intent].extent)) for intent in intents]


@given(contexts(), supports)
def test_concepts_come_in_lectic_order(context, min_support):
    found = listed(nextclosure.batches(context, min_support))
    assert found == in_lectic_order(context, min_support)


@given(contexts(), supports, st.data())
def test_it_resumes_strictly_after_any_set(context, min_support, data):
    width = len(context.attributes)
    near = data.draw(st.sampled_from([[], *(intent for intent, _ in in_lectic_order(context, 0))]))
    after = set(near) ^ data.draw(st.sets(st.integers(0, width), max_size=3)) - {width}
    found = listed(nextclosure.batches(context, min_support, np.array([*after, *after], np.int32)))
    assert found == [
        (intent, support)
        for intent, support in in_lectic_order(context, min_support)
        if lectic(set(intent), context) > lectic(after, context)
    ]


def test_a_page_deep_inside_a_billion_concepts_counts_on_in_binary():
    context = aocstore.Context.from_array(~np.eye(30, dtype=bool))
    found = listed(islice(nextclosure.batches(context, 0, np.array([0], np.int32)), 3))
    numbers = [sum(1 << 29 - attribute for attribute in intent) for intent, _ in found]
    assert len(numbers) > 10_000
    assert numbers == list(range(2**29 + 1, 2**29 + 1 + len(numbers)))


def test_a_long_chain_needs_no_recursion():
    found = listed(nextclosure.batches(CASES["chain"].context(), 0))
    assert [support for _, support in found] == list(range(1200, 0, -1))


@needs_data
@pytest.mark.parametrize("name", QUICK_FILES)
def test_real_counts(name):
    batches = nextclosure.batches(aocstore.read(DATA / name), 0)
    assert sum(len(batch.supports) for batch in batches) == EXPECTED[name]["lattice_concepts"]
