import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

import aocstore
from aocstore.kernels.allowance import Allowance
from tests.cases import ROOT

# With an empty cache, so that each kernel is interpreted for as long as the allowance lasts.
SCRIPT = """
import logging, pickle, sys
from aocstore.kernels.allowance import allowance
from tests.kernels import test_interpreter as jobs

logging.basicConfig(level=logging.INFO, format="%(name)s")
{}
sys.stdout.buffer.write(pickle.dumps(answer))
"""


def in_fresh_install(code, cache):
    """Return what some code leaves in `answer`, and whether it compiled anything."""
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT.format(code)],
        cwd=ROOT,
        env=os.environ | {"NUMBA_CACHE_DIR": str(cache)},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode()
    return pickle.loads(done.stdout), b"aocstore.kernels\n" in done.stderr


def arrays(poset):
    diagram = poset.diagram
    return [part.tolist() for part in (*diagram[:2], *diagram.covers)]


def chordal(context):
    try:
        return arrays(aocstore.aoc_poset(context, "chordal"))
    except aocstore.NotChordalError as error:
        return str(error)


def every_job(context, support=0):
    """Return the answers to one job of each kind, with their ids and in their order."""
    searches = ("cbo", "nextclosure", "lindig")
    return [
        [arrays(aocstore.aoc_poset(context, name)) for name in ("auto", "ceres", "pluton")],
        chordal(context),
        [aocstore.count_concepts(context, name, support) for name in searches],
        aocstore.count_concepts(context, min_support=support) if support else None,
        [list(aocstore.concepts(context, name, support)) for name in searches],
        [arrays(aocstore.lattice(context, name, support)) for name in searches],
        aocstore.neighbours(context, context.attributes[:1]),
    ]


def table(seed, height, width, density):
    generator = np.random.default_rng(seed)
    cells = generator.random((height, width)) < density
    if cells.size:
        cells[generator.integers(height)] = cells[0] | cells[-1]
    return aocstore.Context.from_array(cells)


def varied_jobs():
    """Reach both routes of each builder, and the tables, lines and words of Close-by-One."""
    shapes = [(0, 0, 0), (3, 0, 0), (0, 3, 0), (4, 4, 1), (5, 5, 0.1), (8, 7, 0.5), (7, 9, 0.8)]
    shapes += [(150, 7, 0.5), (5, 70, 0.7), (75, 80, 0.02)]
    answers = [every_job(table(seed, *shape), seed % 3) for seed, shape in enumerate(shapes)]
    cells = table(0, 80, 90, 0.02).to_array()
    cells[:, :2], cells[0] = table(1, 80, 2, 0.93).to_array(), np.arange(90) < 80
    context = aocstore.Context.from_array(cells)
    return [*answers, list(aocstore.concepts(context)), by_indices(context)]


def by_indices(context):
    from aocstore.builders import hermes

    diagram = hermes.by_indices(context.rows, len(context.attributes), dual=False)
    return arrays(aocstore.Poset(context, diagram))


def test_interpreted_kernels_give_the_same_ids_and_orders(tmp_path):
    code = (
        "allowance.begin('any', jobs.table(0, 0, 0, 0))\n"
        "allowance.steps, allowance.begin = 10**9, lambda *_: None\n"
        "answer = jobs.varied_jobs()"
    )
    assert in_fresh_install(code, tmp_path) == (varied_jobs(), False)


def test_the_first_tiny_job_of_each_kind_compiles_nothing(tmp_path):
    code = "answer = jobs.every_job(jobs.table(0, 8, 7, 0.5))"
    assert in_fresh_install(code, tmp_path) == (every_job(table(0, 8, 7, 0.5)), False)


def test_a_kernel_that_runs_out_of_steps_is_compiled_and_starts_afresh(tmp_path):
    code = """
import numpy as np
from aocstore.kernels.ordering import rename
allowance.begin('any', jobs.table(0, 0, 0, 0))
allowance.steps = 10
numbers = np.arange(9, dtype=np.int32)
rename(numbers, np.arange(1, 20, dtype=np.int32))
answer = numbers.tolist(), allowance.is_open
"""
    assert in_fresh_install(code, tmp_path) == ((list(range(1, 10)), False), True)


@pytest.mark.parametrize(("job", "height"), [("first", 3), ("other", 5000)])
def test_a_repeated_or_larger_job_ends_the_allowance_for_good(job, height):
    allowance, tiny = Allowance(), table(0, 3, 3, 0.5)
    allowance.begin("first", tiny)
    assert allowance.is_open
    allowance.begin(job, table(0, height, 3, 0.5))
    assert not allowance.is_open
    allowance.begin("third", tiny)
    assert not allowance.is_open
