import gzip
import json

import pytest

import aocstore
from aocstore.analysis.features import counting
from tests.cli.conftest import SAMPLE, CommandLine


@pytest.fixture
def program(tmp_path):
    return CommandLine(tmp_path)


def test_a_file_and_a_store_give_the_model_of_the_library(program, tmp_path):
    model = aocstore.feature_model(aocstore.read(SAMPLE), 2, "Zoo")
    choices = "--min-support", "2", "--root", "Zoo"
    program.run("import", "zoo.db", SAMPLE)
    program.run("export", SAMPLE, "a.UVL.gz", *choices)
    result = program.run("export", "zoo.db", "b", "--to", "uvl", "--json", *choices)
    assert gzip.decompress((tmp_path / "a.UVL.gz").read_bytes()).decode() == model.uvl
    assert (tmp_path / "b").read_bytes().decode() == model.uvl
    assert json.loads(result.stdout) == {"content": "feature model", "path": "b", **model.summary()}


def test_a_large_count_is_rounded_and_a_bound_is_rounded_up(program, tmp_path, monkeypatch):
    names = [f"f{n}" for n in range(70)]
    rows = {"all": names, "none": [], "ends": ["x"], **{name: [name] for name in names}}
    aocstore.write(aocstore.Context(rows), tmp_path / "wide.jsonl")
    assert "about 1.2e+21 other" in program.run("export", "wide.jsonl", "m.uvl").stdout
    monkeypatch.setattr(counting, "_WORK", 0)
    assert "at most 2.4e+21 other" in program.run("export", "wide.jsonl", "m.uvl").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["m.uvl", "--lattice"], "uvl holds a feature model"),
        (["m.uvl", "--simplify", "reduce"], "not with a feature model"),
        (["m.cxt", "--root", "Zoo"], "--root goes with a feature model"),
    ],
)
def test_options_of_other_exports_are_refused(program, tmp_path, arguments, message):
    assert message in program.run("export", SAMPLE, *arguments, status=2).stderr
    assert not list(tmp_path.iterdir())
