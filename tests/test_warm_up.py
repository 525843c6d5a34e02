import json
import os
import pkgutil
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import aocstore
from aocstore import builders, lattices
from aocstore.analysis.rules.ranking import best
from aocstore.analysis.rules.wording import Wording
from aocstore.sets.sparse import Family
from scripts.benchmarks.inputs import uniform, zipf
from tests.cases import ROOT


def print_signatures():
    """Import each module that has kernels, and print the signatures that each one is loaded for."""
    signatures = {}
    for found in pkgutil.walk_packages(aocstore.__path__, "aocstore."):
        source = Path(found.module_finder.find_spec(found.name).origin).read_text("utf-8")
        if "kernels.jit" in source:
            for value in vars(import_module(found.name)).values():
                if isinstance(getattr(value, "signatures", None), list):
                    name = f"{value.__module__}.{value.__name__}"
                    signatures[name] = sorted(map(str, value.signatures))
    print(json.dumps(signatures))


def contexts():
    """Reach both routes and both sides of each algorithm, with arrays of any kind."""
    shapes = [(0, 0, 0), (3, 0, 0), (0, 3, 0), (4, 4, 1), (8, 7, 0.5), (150, 7, 0.5), (5, 70, 0.7)]
    shapes += [(75, 80, 0.02), (90, 70, 0.1), (11, 2000, 0.6)]
    yield from (uniform(*shape) for shape in shapes)
    yield from (zipf(300, 2000), zipf(300, 2000).transpose())
    yield aocstore.Context({f"g{n}": [f"m{n}", f"m{n + 1}"] for n in range(1000)})
    starts, items = np.array([0, 1, 3], np.int32), np.array([0, 9, 0, 9, 1])[::2]
    yield aocstore.Context._from_rows(["g", "h"], ["a", "b"], Family(starts, items))
    frozen = (np.frombuffer(part.tobytes(), part.dtype) for part in Family.of([[0], [0, 1]]))
    yield aocstore.Context._from_rows(["g", "h"], ["a", "b"], Family(*frozen))


def use_everything(context):
    for algorithm in builders.ALGORITHMS:
        with suppress(aocstore.NotChordalError):
            aocstore.aoc_poset(context, algorithm)
    some = context.attributes[:1]
    for algorithm in lattices.ALGORITHMS:
        for options in ({}, {"min_support": np.int32(2), "below": some}):
            aocstore.count_concepts(context, algorithm, **options)
            aocstore.lattice(context, algorithm, **options)
            next(aocstore.concepts(context, algorithm, **options), None)
    next(aocstore.concepts(context, after=some), None)
    links = aocstore.Context(dict.fromkeys(context.objects[1:3], context.objects[:1]))
    aocstore.relational_posets({"kind": context}, {("kind", "knows", "kind"): links}, "some", 2)
    aocstore.neighbours(context, some)
    half = max(1, len(context.objects) // 2)
    rules = aocstore.association_rules(context, half, 0)
    best(rules, Wording(context, None, False), 1)
    next(iter(aocstore.canonical_basis(context, half)), None)
    with ThreadPoolExecutor(2) as pool:
        aocstore.count_concepts(context, executor=pool)
    with TemporaryDirectory() as folder, aocstore.open(Path(folder, "s.db")) as store:
        store.load(context)
        assert store.verify().ok


def python(*arguments, **variables):
    command = [sys.executable, *arguments]
    done = subprocess.run(
        command, cwd=ROOT, env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def signatures_after(code):
    script = f"from {__name__} import *\n{code}\nprint_signatures()"
    return json.loads(python("-c", script))


def test_the_jobs_load_every_kernel_with_the_signature_that_calls_need():
    warmed = signatures_after("from aocstore.cli.warm_up import *\nfor job in JOBS.values(): job()")
    assert len(warmed) > 40
    assert [name for name, signatures in warmed.items() if len(signatures) != 1] == []
    assert signatures_after("for context in contexts(): use_everything(context)") == warmed


def test_the_command_compiles_what_the_cache_lacks(tmp_path):
    python("-m", "aocstore", "warm-up")
    usual = os.environ.get("NUMBA_CACHE_DIR") or ROOT / "aocstore/kernels/__pycache__"
    entries = shutil.copytree(Path(usual, "aocstore-kernels"), tmp_path / "aocstore-kernels")
    lacking = ["seed", "_log_sizes", "_list_parents", "_find_all", "_relabel", "_assign_turns"]
    for name in lacking:
        for entry in entries.glob(f"{name}-*"):
            shutil.rmtree(entry)
    kept = set(entries.iterdir())
    output = python("-m", "aocstore", "warm-up", NUMBA_CACHE_DIR=str(tmp_path))
    assert output == "All kernels are compiled.\n"
    assert sorted(entry.name.split("-")[0] for entry in set(entries.iterdir()) - kept) == sorted(
        lacking
    )
