"""The package works from a wheel, away from the checkout."""

import os
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from aocstore.errors import MissingExtraError
from tests.cases import ROOT


def test_an_installed_wheel_makes_edits_and_verifies_a_store(tmp_path):
    site = tmp_path / "site"

    def run(*command):
        # The libraries come from this environment, but `site` comes first for aocstore itself.
        environment = os.environ | {"PYTHONPATH": str(site)}
        result = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check"]
    run(sys.executable, "-m", "pip", "wheel", *offline, ROOT)
    [wheel] = tmp_path.glob("aocstore-*-py3-none-any.whl")
    run(sys.executable, "-m", "pip", "install", *offline, "--target", site, wheel)
    home = run(sys.executable, "-c", "import aocstore; print(aocstore.__file__)")
    assert home.startswith(str(site))
    assert (site / "aocstore" / "py.typed").exists()

    program = site / "bin" / "aocstore"
    assert "+6 objects" in run(program, "import", "zoo.db", ROOT / "docs" / "samples" / "zoo.jsonl")
    assert "+ object seal" in run(program, "add", "zoo.db", "seal", "fur", "swims")
    assert "- object seal" in run(program, "remove", "zoo.db", "seal")
    assert "Revision 3 is correct" in run(program, "verify", "zoo.db")


@pytest.mark.parametrize("extra", ["client", "dask", "draw", "java", "serve"])
def test_the_advice_for_a_missing_extra_names_its_libraries(extra):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    names = [Requirement(one).name for one in project["optional-dependencies"][extra]]
    assert str(MissingExtraError("this", extra)).endswith(f"pip install {' '.join(names)}")
