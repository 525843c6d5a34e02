import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import aocstore
from tests.builders.test_hermes import tables
from tests.cases import CASES, DATA, EXPECTED, needs_data
from tests.oracle import by_definition, described, digest


@given(tables(st.integers(0, 10), st.sampled_from([0, 1, 5, 9, 63, 64, 65, 128, 129, 300])))
def test_tables_give_the_poset_of_the_definition(cells):
    context = aocstore.Context.from_array(cells)
    rows = {str(g): [str(m) for m in np.flatnonzero(row)] for g, row in enumerate(cells)}
    poset = aocstore.aoc_poset(context, "ares")
    assert described(poset) == by_definition(rows, context.attributes)


@pytest.mark.parametrize("name", CASES)
def test_known_orders(name):
    assert digest(aocstore.aoc_poset(CASES[name].context(), "ares")) == CASES[name].digest


@needs_data
@pytest.mark.parametrize("name", EXPECTED)
def test_real_data(name):
    poset = aocstore.aoc_poset(aocstore.read(DATA / name), "ares")
    assert digest(poset) == EXPECTED[name]["aoc_digest"]
