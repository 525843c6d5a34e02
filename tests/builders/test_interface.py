import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import aocstore
from aocstore.builders import ALGORITHMS, INDEPENDENT, choose_algorithm, load_kernels
from scripts.benchmarks.fingerprint import fingerprint
from scripts.benchmarks.inputs import uniform, zipf
from tests import shapes
from tests.builders.relations import arrays
from tests.cases import CASES, DATA, EXPECTED, REAL_FILES, ROOT, needs_data
from tests.oracle import digest


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_builds_a_known_order(algorithm):
    case = CASES["top and bottom" if algorithm == "chordal" else "paper"]
    assert digest(aocstore.aoc_poset(case.context(), algorithm)) == case.digest


@pytest.mark.parametrize("algorithm", ["Hermes", "", None, ["auto"]])
def test_an_unknown_algorithm_is_refused_with_the_choices(algorithm):
    with pytest.raises(aocstore.InputError, match="choose from auto, hermes"):
        aocstore.aoc_poset(aocstore.Context({}), algorithm)


@pytest.mark.parametrize("shape", shapes.SHAPES)
def test_the_builders_agree_on_structured_relations(shape):
    for context in (shape(3000), shape(3000).transpose()):
        posets = [aocstore.aoc_poset(context, algorithm) for algorithm in INDEPENDENT]
        assert len({fingerprint(poset._arrays.diagram) for poset in posets}) == 1


def test_auto_gives_only_a_small_sparse_relation_to_ceres():
    small, skewed = shapes.blocks(4_000), zipf(20_000, 10_000)
    for context, algorithm in [
        (small, "ceres"),
        (skewed, "hermes"),
        (skewed.transpose(), "hermes"),
    ]:
        assert choose_algorithm(context) == algorithm
        expected = aocstore.aoc_poset(context, algorithm)._arrays.diagram
        assert arrays(aocstore.aoc_poset(context)._arrays.diagram) == arrays(expected)


def test_auto_gives_a_tiny_context_to_ares_whatever_is_loaded():
    tiny, larger = (aocstore.Context.from_array(1 - np.eye(size)) for size in (9, 10))
    load_kernels()
    for context, algorithm in [(tiny, "ares"), (larger, "hermes")]:
        ids = {
            name: arrays(aocstore.aoc_poset(context, name)._arrays.diagram)
            for name in ("ares", "hermes")
        }
        assert ids["ares"] != ids["hermes"]
        assert arrays(aocstore.aoc_poset(context)._arrays.diagram) == ids[algorithm]


def test_a_tiny_context_needs_no_compiler():
    script = """
import sys
import aocstore
from aocstore.builders import kernels_loaded

zoo = aocstore.read("docs/samples/zoo.jsonl")
assert [len(aocstore.aoc_poset(zoo)) for _ in range(2)] == [10, 10]
assert "numba" not in sys.modules and not kernels_loaded(zoo)
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


def test_a_mapping_is_not_a_context():
    with pytest.raises(aocstore.InputError, match="expected a Context or a Store, not dict"):
        aocstore.aoc_poset({"duck": ["swims"]})


def test_a_build_neither_reads_nor_leaves_anything_cached_in_the_context():
    for context in (uniform(40, 90, 0.5), zipf(500, 5000)):
        before = dict(vars(context))
        aocstore.aoc_poset(context)
        assert vars(context).keys() == before.keys()


def test_threads_can_build_at_the_same_time():
    contexts = [uniform(1500, 1500, 0.5), zipf(30_000, 5000)] * 4
    with ThreadPoolExecutor(4) as pool:
        posets = list(pool.map(aocstore.aoc_poset, contexts))
    for poset in posets:
        alone = aocstore.aoc_poset(poset.context)._arrays.diagram.covers
        assert (poset._arrays.diagram.covers.items == alone.items).all()


def test_load_kernels_loads_all_and_the_import_none():
    script = """
import sys
import aocstore
from aocstore.builders import aoc_poset, kernels_loaded, load_kernels

assert not {"numpy", "numba"} & sys.modules.keys()
empty = aocstore.Context({})
assert not kernels_loaded(empty)
load_kernels("hermes")
assert kernels_loaded(empty)

from scripts.benchmarks.inputs import uniform, zipf

kernels = {
    value
    for name, module in list(sys.modules.items()) if name.startswith("aocstore")
    for value in vars(module).values() if isinstance(getattr(value, "signatures", None), list)
}
assert {len(kernel.signatures) for kernel in kernels} == {1}
for context in [uniform(9, 200, 0.5), uniform(300, 100, 0.01), zipf(30_000, 5000)]:
    aoc_poset(context)
assert {len(kernel.signatures) for kernel in kernels} == {1}
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


def test_a_build_loads_only_the_route_that_it_takes():
    script = """
from aocstore.builders import aoc_poset, kernels_loaded
from aocstore.builders.hermes import on_bits, parents
from scripts.benchmarks.inputs import uniform

context = uniform(300, 30, 0.5)
aoc_poset(context)
assert kernels_loaded(context)
assert on_bits._reduce.signatures and not parents._search.signatures
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


@pytest.mark.parametrize("algorithm", INDEPENDENT)
def test_an_independent_builder_imports_no_other(algorithm):
    script = """
import sys
import aocstore

aocstore.aoc_poset(aocstore.Context({"owl": ["flies"]}), sys.argv[1])
print(*{name.split(".")[2] for name in sys.modules if name.startswith("aocstore.builders.")})
"""
    command = [sys.executable, "-c", script, algorithm]
    assert subprocess.check_output(command, cwd=ROOT, text=True).split() == [algorithm]


@needs_data
@pytest.mark.parametrize("algorithm", [*INDEPENDENT, "ares"])
@pytest.mark.parametrize("name", REAL_FILES)
def test_real_data(name, algorithm):
    poset = aocstore.aoc_poset(aocstore.read(DATA / name), algorithm)
    expected = [EXPECTED[name][key] for key in ("aoc_concepts", "aoc_edges", "aoc_digest")]
    assert [len(poset), poset.edge_count, digest(poset)] == expected
