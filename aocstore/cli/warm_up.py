"""Compile all kernels ahead of their first use.

Numba compiles one function at a time in a process, so each core gets a process of its own. It runs
this module, and takes the next job from its standard input whenever it is done with one.
"""

import logging
import os
import sys
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from subprocess import PIPE, STDOUT, Popen

from aocstore.builders import load_kernels
from aocstore.context import Context
from aocstore.errors import AocStoreError
from aocstore.kernels.compiling import background
from aocstore.lattices import LatticeAlgorithm
from aocstore.support.cpus import available_cpus

_DONE = "done"


def _search(algorithm: LatticeAlgorithm) -> None:
    from aocstore.lattices import api

    chain = Context({"g": ["a"], "h": ["a", "b"]})
    list(api.concepts(chain, algorithm))
    if algorithm == "nextclosure":  # One job is enough to compile the search for covers.
        api.lattice(chain, algorithm)


def _climb() -> None:
    from aocstore.lattices import api

    api.lattice(Context({"g": ["a"], "h": ["b"]}))
    api.lattice(Context({"g": ["a", "b"]}))  # With more attributes than objects, it goes down.


def _imply() -> None:
    from aocstore.analysis.basis import canonical_basis

    canonical_basis(Context({str(n): [str(n)] for n in range(200)}), 1)


def _associate() -> None:
    from aocstore.analysis.rules.api import association_rules

    list(association_rules(Context({"g": ["a"], "h": ["a", "b"]}), 1, 0))


def _relate() -> None:
    from aocstore.analysis.relational.api import relational_posets

    kinds = {"kind": Context({"g": ["a"], "h": []})}
    relational_posets(kinds, {("kind", "knows", "kind"): Context({"h": ["g"]})})


JOBS: dict[str, Callable[[], None]] = {
    **{name: partial(_search, name) for name in ("cbo", "nextclosure", "lindig")},
    "climbing": _climb,
    "basis": _imply,
    "relational": _relate,
    **{name: partial(load_kernels, name) for name in ("hermes", "pluton", "chordal", "ceres")},
    "rules": _associate,
}
"""Small calls that together run every kernel. The longest come first, to even out the cores."""


def warm_up() -> None:
    """Fill the kernel cache, so that no later call on this machine waits for the compiler."""
    logging.getLogger("aocstore.kernels").info("Compiling the kernels that are not yet cached")
    pending, count = deque(JOBS), min(available_cpus(), len(JOBS))
    command = [sys.executable, "-P", "-m", __name__]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with ExitStack() as stack:
        pool = stack.enter_context(ThreadPoolExecutor(count))
        feeders = []
        for _ in range(count):
            worker = Popen(
                command, stdin=PIPE, stdout=PIPE, stderr=STDOUT, bufsize=0, env=environment
            )
            feeders.append(pool.submit(_feed, worker, pending))
            stack.callback(worker.kill)
        for feeder in feeders:
            background.wait_for(feeder)


def _feed(worker: Popen[bytes], pending: deque[str]) -> None:
    """Hand out jobs until none is left. A worker that ends early says why in its last line."""
    assert worker.stdin and worker.stdout
    with worker, suppress(IndexError):
        while job := pending.popleft():
            with suppress(OSError):  # The worker has ended, and its output says why.
                worker.stdin.write(f"{job}\n".encode())
            last = "its process was stopped"
            for line in worker.stdout:
                last = line.decode(errors="replace").strip()
                if last == _DONE:
                    break
            else:
                pending.clear()
                raise AocStoreError(f"the warm-up failed: {last}")


def _work() -> None:
    from aocstore.kernels.compiling import code_cache

    advice = "the kernels cannot be saved; set NUMBA_CACHE_DIR to a writable folder that has room"
    code_cache.when_unsaved.append(lambda: sys.exit(advice))
    for line in sys.stdin:
        JOBS[line.strip()]()
        print(_DONE, flush=True)


if __name__ == "__main__":
    _work()
