"""Ctrl-C during a compilation. Each test holds the compiler up, so waiting for it would hang."""

import os
import subprocess
import sys

import pytest

from tests.cases import ROOT

PRELUDE = """
import os, signal, sys, threading
import aocstore

signal.signal(signal.SIGINT, signal.default_int_handler)
pressed, resume = threading.Event(), threading.Event()

def press_ctrl_c():
    if not pressed.is_set():
        pressed.set()
        signal.raise_signal(signal.SIGINT)
        resume.wait()

def press_while_loading(name):
    from aocstore.kernels.compiling import code_cache

    def load(function, *arguments, load=code_cache.load, **options):
        if function.__name__ == name:
            press_ctrl_c()
        return load(function, *arguments, **options)

    code_cache.load = load

def press_while_compiling():
    from numba.core import event

    class Listener(event.Listener):
        def on_start(self, event):
            if event.data["name"].startswith("native_lowering"):
                press_ctrl_c()

        def on_end(self, event):
            pass

    event.register("numba:run_pass", Listener())

def press_while_importing():
    sys.addaudithook(
        lambda event, data: event == "import" and data[0] == "numba.core.typing" and press_ctrl_c()
    )

def interrupted(call):
    try:
        call()
    except KeyboardInterrupt:
        resume.set()
    assert resume.is_set()
"""


def run(script, cache=None):
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + script],
        cwd=ROOT,
        env=os.environ | ({"NUMBA_CACHE_DIR": str(cache)} if cache else {}),
        capture_output=True,
        text=True,
        timeout=120,
    )
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize("moment", ["importing", "compiling"])
def test_later_calls_and_forked_children_work(moment, tmp_path):
    script = f"""
import warnings
import numpy as np

def order():
    from aocstore.kernels.ordering import sort_by
    return sort_by(np.array([1, 0], np.int32), 2).order.tolist()

press_while_{moment}()
interrupted(order)
if hasattr(os, "fork"):
    warnings.filterwarnings("ignore", ".* is multi-threaded")  # That is the case under test.
    if not os.fork():
        os._exit(order() != [1, 0])
    assert os.wait()[1] == 0
print(order())
"""
    assert run(script, tmp_path) == (0, "[1, 0]\n", "")


def test_the_compiler_gives_up_and_leaves_nothing_behind(tmp_path):
    script = """
import numpy as np
from aocstore.kernels.ordering import rename

press_while_compiling()
interrupted(lambda: rename(np.zeros(1, np.int32), np.zeros(1, np.int32)))
"""
    assert run(script, tmp_path) == (0, "", "")
    assert not any((tmp_path / "aocstore-kernels").iterdir())


def test_a_compilation_for_an_assisting_thread_is_given_up_too(tmp_path):
    script = """
import numpy as np
from aocstore.kernels.ordering import rename
from aocstore.kernels.threads import run_sliced

def step(thread, first, last):
    while not thread:
        resume.wait(0.01)
    rename(np.zeros(1, np.int32), np.zeros(1, np.int32))

press_while_compiling()
interrupted(lambda: run_sliced(step, 128, 2))
"""
    assert run(script, tmp_path) == (0, "", "")
    assert not any((tmp_path / "aocstore-kernels").iterdir())


@pytest.mark.parametrize("search", ["count_concepts", "lattice"])
def test_a_search_on_threads_does_not_wait(search):
    script = f"""
import numpy as np

press_while_loading("advance")
cube = aocstore.Context.from_array(1 - np.eye(30))
interrupted(lambda: aocstore.{search}(cube, "cbo", workers=2))
"""
    assert run(script) == (0, "", "")


def test_a_command_ends_at_once_with_status_130(tmp_path):
    script = """
from aocstore.cli import main

press_while_compiling()
sys.argv[1:] = ["concepts", "docs/samples/zoo.jsonl"]
main()
"""
    status, output, errors = run(script, tmp_path)
    assert (status, output) == (130, "")
    assert errors.startswith("Compiling the kernels") and errors.count("\n") == 1
