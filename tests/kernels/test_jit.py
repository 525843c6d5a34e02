import os
import shutil
import subprocess
import sys

import pytest

from tests.cases import ROOT

CALLER = """
from aocstore.kernels.callee import answer
from aocstore.kernels.jit import kernel

@kernel
def ask():
    return answer()

@kernel
def ask_again():
    return answer()
"""
CALLEE = "from aocstore.kernels.jit import inlined\n@inlined\ndef answer():\n    return {}\n"
SCRIPT = """
import logging, sys
logging.basicConfig(stream=sys.stdout, level=logging.INFO, format="%(name)s")
import caller
print(caller.ask() + caller.ask_again())
"""


@pytest.fixture
def project(tmp_path):
    """A copy of the package, in which a kernel calls a primitive from another file."""
    shutil.copytree(
        ROOT / "aocstore", tmp_path / "aocstore", ignore=shutil.ignore_patterns("__pycache__")
    )
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "aocstore/kernels/callee.py").write_text(CALLEE.format(1))
    return tmp_path


def run(project, **variables):
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    command = [sys.executable, "-B", "-c", SCRIPT]
    output = subprocess.check_output(command, cwd=project, env=environment | variables, text=True)
    return output.split()


def test_kernels_compile_once_with_one_notice_and_again_when_a_callee_changes(project):
    assert run(project) == ["aocstore.kernels", "2"]
    assert run(project) == ["2"]
    (project / "aocstore/kernels/callee.py").write_text(CALLEE.format(2))
    assert run(project) == ["aocstore.kernels", "4"]


def test_kernels_work_with_nowhere_to_cache_them(project):
    blocked = project / "__pycache__"
    blocked.write_text("a file, so that no folder can be made here or below")
    for _ in range(2):
        output = run(project, HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
        assert output == ["aocstore.kernels", "2"]
