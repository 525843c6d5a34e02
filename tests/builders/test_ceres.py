import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import aocstore
from aocstore.builders import ceres
from aocstore.kernels import threads
from aocstore.packed import Packed
from scripts.benchmarks.inputs import uniform, zipf
from tests.builders.test_hermes import tables
from tests.cases import CASES, DATA, EXPECTED, ROOT, needs_data
from tests.oracle import by_definition, described, digest


def every_route(context):
    """Yield the poset as built from bits, from the rows' indices and from the columns'."""
    relation = context.rows, len(context.attributes)
    yield aocstore.Poset(context, ceres.from_bits(Packed.of(*relation)))
    for dual in (False, True):
        yield aocstore.Poset(context, ceres.from_indices(*relation, dual))


def assert_defined_poset(cells):
    context = aocstore.Context.from_array(cells)
    rows = {name: context.intent([name]) for name in context.objects}
    expected = by_definition(rows, context.attributes)
    for poset in every_route(context):
        assert described(poset) == expected
        assert all(parent < child for child, parent in poset.edges())


def assert_agrees_with_hermes(context):
    assert set(map(digest, every_route(context))) == {digest(aocstore.aoc_poset(context, "hermes"))}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_every_route_gives_the_known_orders(case):
    assert set(map(digest, every_route(case.context()))) == {case.digest}


@given(tables(st.integers(0, 9), st.integers(0, 9)))
def test_small_tables_match_the_oracle(cells):
    assert_defined_poset(cells)


@given(tables(st.integers(1, 12), st.sampled_from([63, 64, 65, 127, 128, 129])))
def test_lines_that_end_near_a_word_match_the_oracle(cells):
    assert_defined_poset(cells)


@pytest.mark.parametrize("density", [0.03, 0.97])
@pytest.mark.parametrize("width", [63, 64, 65, 127, 128, 129])
def test_signatures_that_end_near_a_word_match_the_oracle(width, density):
    drawn = np.random.default_rng(width).random((40, width)) < density
    assert_defined_poset(np.vstack([np.eye(width, dtype=bool), drawn]))


@pytest.mark.parametrize(
    "shape", [(1025, 1023, 0.003), (70, 1100, 0.1), (2000, 12, 0.5), (300, 200, 0.995)], ids=str
)
def test_long_turns_and_deep_orders_agree_with_hermes(shape):
    assert_agrees_with_hermes(uniform(*shape))


def test_skewed_supports_agree_with_hermes():
    assert_agrees_with_hermes(zipf(3000, 300))


def test_there_is_room_for_many_more_edges_than_crosses():
    lacks_one = ~np.eye(40, dtype=bool)
    pairs = np.array([np.isin(range(40), [a, b]) for a in range(40) for b in range(a)])
    context = aocstore.Context.from_array(np.vstack([pairs, lacks_one]))
    assert aocstore.aoc_poset(context, "ceres").edge_count > 5 * context.incidence_count
    assert_agrees_with_hermes(context)


def test_the_intents_of_groups_resume_where_their_output_was_full(monkeypatch):
    monkeypatch.setattr(threads, "EFFORT", 0)
    assert_defined_poset(np.tri(30, dtype=bool))


def test_memory_stays_linear_on_sparse_data():
    context = zipf(100_000, 20_000)
    ceres.load_kernels()
    tracemalloc.start()
    ceres.build(context)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 100 * context.incidence_count


def test_it_imports_no_other_builder():
    script = """
import sys
import aocstore

aocstore.aoc_poset(aocstore.Context({"owl": ["flies"]}), "ceres")
print(*{name.split(".")[2] for name in sys.modules if name.startswith("aocstore.builders.")})
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT).split() == [b"ceres"]


@needs_data
@pytest.mark.parametrize("name", EXPECTED)
def test_real_data_gives_the_recorded_digest(name):
    poset = aocstore.aoc_poset(aocstore.read(DATA / name), "ceres")
    assert digest(poset) == EXPECTED[name]["aoc_digest"]
