from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import numpy as np
from hypothesis import given

import aocstore
from aocstore import Context
from aocstore.lattices.cbo import transposing
from tests import shapes
from tests.builders.relations import arrays, small_tables
from tests.oracle import described, lattice_by_definition


@given(small_tables)
def test_the_columns_give_the_lattice_of_the_definition(cells):
    context = Context.from_array(cells)
    rows = {name: context.intent([name]) for name in context.objects}
    expected = lattice_by_definition(rows, context.attributes, 0)
    with patch.object(transposing, "_dual_if_quicker", return_value=context.transpose()):
        found = list(aocstore.concepts(context))
        assert aocstore.count_concepts(context, "cbo") == len(found) == len(expected)
        assert described(aocstore.lattice(context)) == expected
    assert set(found) == {(concept.extent, intent) for intent, concept in expected.items()}


def test_long_rows_are_searched_from_the_other_side_with_the_same_ids():
    context = shapes.tree(4000).transpose()
    assert transposing.for_listing(context, 0)[0].longest_row < 100
    assert transposing.for_listing(context, 2)[0].longest_row == 4000
    turned = aocstore.lattice(context)
    with patch.object(transposing, "_dual_if_quicker", return_value=None):
        assert arrays(aocstore.lattice(context)._arrays.diagram) == arrays(turned._arrays.diagram)
    with ThreadPoolExecutor(2) as pool:
        assert aocstore.count_concepts(context, executor=pool) == len(turned)


def test_covers_are_right_beside_rows_far_longer_than_the_intents():
    cells = np.random.default_rng(0).random((700, 400)) < 0.006
    cells[:3] = np.random.default_rng(1).random((3, 400)) < 0.8
    context = Context.from_array(cells)
    assert aocstore.lattice(context).edges() == aocstore.lattice(context, "lindig").edges()
