"""Real files from other tools, against the values of the definition."""

import json

import pytest

import aocstore
from tests.cases import DATA
from tests.oracle import digest

SAMPLES = DATA.parent / "formats"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text()) if SAMPLES.is_dir() else {}
pytestmark = pytest.mark.skipif(not EXPECTED, reason="the sample files are not at hand")


@pytest.mark.parametrize("name", EXPECTED)
def test_a_sample_gives_its_expected_values(name):
    expected = EXPECTED[name]
    context = aocstore.read(SAMPLES / name, **expected.get("options", {}))
    poset = aocstore.aoc_poset(context)
    found = {
        "objects": len(context.objects),
        "attributes": len(context.attributes),
        "incidences": context.incidence_count,
        "aoc_concepts": len(poset),
        "aoc_edges": poset.edge_count,
        "aoc_digest": digest(poset),
        "lattice_concepts": aocstore.count_concepts(context),
    }
    assert found == {key: expected[key] for key in found}


@pytest.mark.parametrize("name", [name for name in EXPECTED if "options" in EXPECTED[name]])
def test_a_sample_that_needs_options_is_refused_without_them(name):
    with pytest.raises(aocstore.InputError, match=name):
        aocstore.read(SAMPLES / name)
