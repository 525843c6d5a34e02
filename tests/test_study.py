"""The study's code runs here as plain Python; the study checks the compiled code as it goes."""

from itertools import combinations, product

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from aocstore import Context
from scripts.benchmarks.inputs import uniform
from scripts.study import __main__ as command
from scripts.study import experiments, routes, runs
from scripts.study import red_black_tree as tree
from scripts.study.arena import PEAK, TOP, allocate, new_arena, release
from scripts.study.runs import ALGORITHMS, REPRESENTATIONS, Trial

UNIVERSE = 130
item_sets = st.sets(st.integers(0, UNIVERSE - 1) | st.sampled_from([0, 63, 64, 127, 128]))
COMBINATIONS = list(product(ALGORITHMS, REPRESENTATIONS))


def dirty_arena():
    arena = new_arena(2**12)
    arena[PEAK + 1 :] = -1
    return arena


def made_of(sets, arena, items):
    made = sets.empty(arena, len(items), UNIVERSE)
    for item in items:
        sets.append(arena, made, item)
    return made


def listed(sets, arena, source):
    items, cursor = [], sets.first(arena, source)
    while cursor:
        items.append(sets.item_at(arena, cursor))
        cursor = sets.following(arena, source, cursor)
    return items


@pytest.mark.parametrize("name", REPRESENTATIONS)
@settings(max_examples=60)
@given(item_sets, item_sets, st.integers(0, UNIVERSE))
def test_a_representation_acts_as_python_sets(name, left, right, end):
    sets, arena = REPRESENTATIONS[name], dirty_arena()
    first, second = (made_of(sets, arena, sorted(items)) for items in (left, right))
    shared = sets.intersection(arena, first, second)
    pairs = [(first, left), (second, right), (shared, left & right)]
    for made, items in pairs:
        walked = listed(sets, arena, made)
        assert (sorted(walked) if name == "hash table" else walked) == sorted(items)
        assert {item for item in range(UNIVERSE) if sets.contains(arena, made, item)} == items
    for (inner, inner_items), (outer, outer_items) in product(pairs, pairs):
        expected = {item for item in inner_items if item < end} <= outer_items
        assert sets.within(arena, inner, outer, end) == expected


def black_height(arena, node, parent):
    if not node:
        return 0
    left, right = arena[node + tree.LEFT], arena[node + tree.RIGHT]
    assert arena[node + tree.PARENT] == parent
    if arena[node + tree.RED]:
        assert parent and arena[parent + tree.LEFT] == node and not arena[parent + tree.RED]
    height = black_height(arena, left, node)
    assert height == black_height(arena, right, node)
    return height + 1 - arena[node + tree.RED]


@pytest.mark.parametrize("order", [range(100), range(100)[::-1], *range(5)])
def test_the_tree_is_left_leaning_and_balanced_after_each_insertion(order):
    items = order if isinstance(order, range) else np.random.default_rng(order).permutation(100)
    arena = dirty_arena()
    made = tree.empty(arena, 0, 0)
    for count, item in enumerate(items, 1):
        tree.append(arena, made, item)
        assert 2 ** black_height(arena, arena[made + tree.ROOT], 0) <= count + 1
        assert listed(tree, arena, made) == sorted(items[:count])


def test_the_arena_remembers_its_peak_and_refuses_to_overflow():
    arena = new_arena(20)
    mark = allocate(arena, 10)
    release(arena, mark)
    assert (arena[TOP], arena[PEAK]) == (mark, mark + 10)
    with pytest.raises(MemoryError):
        allocate(arena, 20)


def count_by_definition(context):
    subsets = (s for size in range(6) for s in combinations(context.attributes, size))
    return len(set(map(context.extent, subsets)))


def assert_all_find_the_concepts(trial):
    for algorithm, representation in COMBINATIONS:
        search, _ = trial.prepare(algorithm, representation, compiled=False)
        for _ in range(2):  # a timed repeat starts from what the last one left
            assert sorted(search()) == list(trial.digests), (algorithm, representation)


@settings(max_examples=30)
@given(st.lists(st.sets(st.sampled_from("abcde")), max_size=7), st.sets(st.sampled_from("ae")))
def test_every_combination_finds_the_concepts(rows, declared):
    context = Context({f"g{n}": sorted(row) for n, row in enumerate(rows)}, sorted(declared))
    trial = Trial(context)
    assert len(set(trial.digests)) == count_by_definition(context)
    assert_all_find_the_concepts(trial)


@pytest.mark.parametrize("table", [(70, 4, 0.5), (2, 66, 0.8), (9, 9, 0.5), (3, 0, 0), (3, 3, 1)])
def test_every_combination_on_sets_of_two_words_and_extreme_tables(table):
    assert_all_find_the_concepts(Trial(uniform(*table)))


@pytest.fixture
def uncompiled(monkeypatch):
    plain = runs._functions
    monkeypatch.setattr(runs, "_functions", lambda name, compiled: plain(name, False))
    monkeypatch.setattr(runs, "least_cpu_time", lambda run: (1.0, run()))


def test_a_wrong_concept_stops_the_study(uncompiled):
    trial = Trial(uniform(5, 5, 0.5))
    trial.digests[0] ^= 1
    with pytest.raises(RuntimeError, match="cbo on a bit array is wrong"):
        trial.measure("cbo", "bit array")


@pytest.mark.parametrize(("per_row", "route"), [(1, routes.INDICES), (100, routes.BITS)])
def test_a_race_sees_the_route_that_hermes_takes(per_row, route):
    assert routes.race(routes.scattered(1000, 1000, per_row)).taken == route


def test_the_command_prints_and_draws_every_experiment(uncompiled, monkeypatch, tmp_path):
    trial = Trial(uniform(3, 2, 0.5))
    monkeypatch.setattr(experiments, "_trial", lambda table: trial)
    monkeypatch.setattr(experiments, "_RACES", {(20, 20): 2})
    result = CliRunner().invoke(command.main, ["--figures", str(tmp_path)], catch_exceptions=False)
    assert "Lindig, 50 attributes, 15% (CPU time, ms)" in result.output
    assert "red-black tree" in (tmp_path / "study-times.svg").read_text()
    assert "peak memory" in (tmp_path / "study-memory.svg").read_text()
    assert "route taken" in (tmp_path / "study-routes.svg").read_text()
