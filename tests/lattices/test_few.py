import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aocstore import Context, count_concepts
from aocstore.lattices.few import count_if_few
from tests.builders.relations import tables
from tests.oracle import lattice_by_definition


@given(tables(st.integers(1, 7), st.sampled_from([1, 5, 63, 64, 65, 130])), st.integers(0, 8))
def test_the_count_is_that_of_the_definition(cells, support):
    context = Context.from_array(cells)
    rows = {name: context.intent([name]) for name in context.objects}
    expected = lattice_by_definition(rows, context.attributes, support)
    assert count_if_few(context, support) == len(expected)


@pytest.mark.parametrize("size", [63, 64, 65])
def test_a_chain_fills_the_word(size):
    context = Context.from_array(np.tri(size))
    assert count_if_few(context, 0) == (size if size <= 64 else None)
    assert count_concepts(context) == size


@pytest.mark.parametrize("size", [8, 9, 20])
def test_many_concepts_are_left_to_the_search(size):
    context = Context.from_array(1 - np.eye(size))
    assert count_if_few(context, 0) == (256 if size == 8 else None)
    assert count_concepts(context) == 2**size
