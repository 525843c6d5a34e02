import pytest
from hypothesis import given
from hypothesis import strategies as st

import aocstore
from tests.builders.relations import tables, true_poset
from tests.cases import CASES
from tests.oracle import described, digest


@given(tables(st.integers(0, 10), st.sampled_from([0, 1, 5, 9, 63, 64, 65, 128, 129, 300])))
def test_tables_give_the_poset_of_the_definition(cells):
    context = aocstore.Context.from_array(cells)
    poset = aocstore.aoc_poset(context, "ares")
    assert described(poset) == true_poset(cells)


@pytest.mark.parametrize("name", CASES)
def test_known_orders(name):
    assert digest(aocstore.aoc_poset(CASES[name].context(), "ares")) == CASES[name].digest
