"""The package works from a wheel, away from the checkout."""

import os
import subprocess
import sys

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
