import numpy as np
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


@pytest.mark.parametrize("shape", [(200, 12), (160, 140), (70, 200), (40, 3000)])
@pytest.mark.parametrize("density", [0.004, 0.05, 0.9])
def test_repeated_and_nested_rows(shape, density):
    chance = np.random.default_rng(0)
    drawn = chance.random(shape) < density
    first, second = chance.integers(len(drawn) // 3, size=(2, len(drawn)))
    cells = drawn[first] | drawn[second // 8]
    cells[::3] = drawn[: len(cells[::3])]
    poset = aocstore.aoc_poset(aocstore.Context.from_array(cells), "ares")
    assert described(poset) == true_poset(cells)


@pytest.mark.parametrize("name", CASES)
def test_known_orders(name):
    assert digest(aocstore.aoc_poset(CASES[name].context(), "ares")) == CASES[name].digest
