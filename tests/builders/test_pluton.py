import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import aocstore
from aocstore.builders import pluton
from aocstore.builders.pluton import order
from aocstore.builders.pluton.tom_thumb import tom_thumb
from aocstore.family import Family
from aocstore.packed import Packed
from scripts.benchmarks.inputs import uniform, zipf
from tests.builders.test_hermes import arrays, tables
from tests.cases import CASES, DATA, EXPECTED, ROOT, needs_data
from tests.oracle import by_definition, described, digest

ROUTES = {
    "bits": lambda rows, width: pluton.from_bits(Packed.of(rows, width)),
    "rows": lambda rows, width: pluton.from_indices(rows, width, dual=False),
    "columns": lambda rows, width: pluton.from_indices(rows, width, dual=True),
}
every_route = pytest.mark.parametrize("route", ROUTES)
small_tables = tables(st.integers(0, 9), st.integers(0, 9))


def build(route, context):
    return aocstore.Poset(context, ROUTES[route](context.rows, len(context.attributes)))


def check_against_the_oracle(context):
    rows = {name: context.intent([name]) for name in context.objects}
    definition = by_definition(rows, context.attributes)
    for route in ROUTES:
        poset = build(route, context)
        assert described(poset) == definition, route
        assert not [edge for edge in poset.edges() if edge[0] <= edge[1]], route


@every_route
@pytest.mark.parametrize("name", CASES)
def test_known_orders(route, name):
    assert digest(build(route, CASES[name].context())) == CASES[name].digest


@given(small_tables)
def test_small_tables(cells):
    check_against_the_oracle(aocstore.Context.from_array(cells))


@given(tables(st.integers(1, 12), st.sampled_from([63, 64, 65, 127, 128, 129])))
def test_widths_around_a_word(cells):
    check_against_the_oracle(aocstore.Context.from_array(cells))


@pytest.mark.parametrize("words_per_object", [1, 8])
@pytest.mark.parametrize("labels", [63, 64, 65, 127, 128, 129])
def test_extents_that_end_around_a_word(monkeypatch, labels, words_per_object):
    monkeypatch.setattr(order, "WORDS_PER_OBJECT", words_per_object)
    # Counting in binary gives exactly so many different rows, the empty one among them.
    cells = np.arange(labels)[:, None] >> np.arange(8) & 1
    rare = np.random.default_rng(labels).random((labels, 30)) < 0.02
    rare[0] = False
    check_against_the_oracle(aocstore.Context.from_array(np.hstack([cells, rare])))


@given(small_tables)
def test_tom_thumb_groups_equal_lines_and_puts_lower_labels_first(cells):
    context = aocstore.Context.from_array(cells)
    labels = tom_thumb(context.rows, context.columns)
    # A lower object has more attributes, and a lower attribute has fewer objects.
    for lines, numbers in ((~cells, labels.of_objects), (cells.T, labels.of_attributes)):
        within = (lines[:, None] <= lines[None]).all(axis=2)
        assert ((numbers[:, None] == numbers) == (within & within.T)).all()
        assert (numbers[:, None] <= numbers)[within].all()


@every_route
@pytest.mark.parametrize(
    "make",
    [
        lambda: uniform(1500, 1400, 0.002),
        lambda: uniform(3000, 14, 0.5),
        lambda: uniform(300, 200, 0.99),
        lambda: zipf(12_000, 3000),
    ],
    ids=["sparse", "deep", "nearly full", "skewed"],
)
def test_larger_relations_agree_with_hermes(route, make):
    context = make()
    assert digest(build(route, context)) == digest(aocstore.aoc_poset(context, "hermes"))


@pytest.mark.parametrize("effort", [0, 50])
def test_short_slices_and_a_growing_edge_array_change_nothing(monkeypatch, effort):
    context = uniform(400, 90, 0.05)
    whole = arrays(pluton.build(context))
    monkeypatch.setattr(order, "EFFORT", effort)
    assert arrays(pluton.build(context)) == whole


def test_a_long_path_takes_linear_memory():
    length = 100_000
    rows = Family.of([[n, n + 1] for n in range(length)])
    pluton.load_kernels()
    tracemalloc.start()
    try:
        covers = pluton.from_indices(rows, length + 1, dual=False).covers
        assert tracemalloc.get_traced_memory()[1] < 400 * length
    finally:
        tracemalloc.stop()
    assert (covers.length, len(covers.items)) == (2 * length - 1, 2 * length - 2)


def test_pluton_loads_nothing_of_hermes():
    script = """
import sys, aocstore
aocstore.aoc_poset(aocstore.Context({"duck": ["swims"]}), "pluton")
assert "aocstore.builders.hermes" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


@needs_data
@pytest.mark.parametrize("name", EXPECTED)
def test_real_data(name):
    assert (
        digest(aocstore.aoc_poset(aocstore.read(DATA / name), "pluton"))
        == (EXPECTED[name]["aoc_digest"])
    )
