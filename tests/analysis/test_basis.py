"""The canonical basis against its definition, and against published results."""

import hashlib
import json
import logging
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import aocstore
from aocstore import Context, canonical_basis
from aocstore.analysis.basis import search
from tests.cases import DATA, needs_data, rows_of
from tests.oracle import basis_by_definition, closure_by_definition

LETTERS = "abcdefg"
subsets = st.frozensets(st.sampled_from(LETTERS))
tables = st.dictionaries(st.sampled_from("123456789"), subsets)


@pytest.fixture(params=["one table", "a table for each class"])
def either_route(request, monkeypatch):
    if request.param != "one table":
        monkeypatch.setattr(search, "_ONE_TABLE", 0)


def random_rows(seed, height, width, density):
    chance = random.Random(seed)
    return {
        str(g): [f"m{m}" for m in range(width) if chance.random() < density] for g in range(height)
    }


def test_a_premise_of_two():
    basis = canonical_basis(Context(rows_of("g:abc h:ac k:bc l:a m:b")))
    assert list(basis) == [(set("ab"), set("c"), 1)]
    assert repr(basis) == "<Basis of 1 implication>"


@given(tables, subsets, st.integers(0, 4))
def test_the_basis_is_that_of_the_definition(either_route, rows, declared, min_support):
    basis = canonical_basis(Context(rows, attributes=sorted(declared)), min_support)
    expected = basis_by_definition(rows, declared, min_support)
    assert set(basis) == expected and len(basis) == len(expected)
    supports = [one.support for one in basis]
    assert supports == sorted(supports, reverse=True)


@pytest.mark.parametrize("density", [0.2, 0.5, 0.8])
def test_larger_tables_against_the_definition(either_route, density):
    for seed in range(6):
        rows = random_rows(seed, 25, 10, density)
        assert set(canonical_basis(Context(rows), seed % 3)) == basis_by_definition(
            rows, min_support=seed % 3
        )


@given(tables, subsets, subsets, st.integers(0, 3))
def test_closure_and_entailment(rows, premise, conclusion, min_support):
    basis = canonical_basis(Context(rows, attributes=list(LETTERS)), min_support)
    expected = set(premise)
    for _ in LETTERS:
        expected.update(*(implied for given, implied, _ in basis if given <= expected))
    assert basis.closure(premise) == expected
    assert basis.entails(premise, conclusion) == (conclusion <= expected)
    closure, support = closure_by_definition(rows, LETTERS, premise)
    assert support < min_support or expected == closure


@pytest.mark.parametrize(("width", "density"), [(60, 0.15), (120, 0.08), (260, 0.04)])
def test_wide_tables_are_sound_complete_and_without_redundancy(width, density):
    rows = random_rows(width, 40, width, density)
    rows["long"] = [f"m{m}" for m in range(0, width, 2)]
    context = Context(rows)
    frequent = canonical_basis(context, 1)
    assert set(frequent) == {one for one in canonical_basis(context) if one.support}
    chance, implications = random.Random(1), list(frequent)
    for premise, conclusion, support in chance.sample(implications, 100):
        assert closure_by_definition(rows, (), premise) == (premise | conclusion, support)
        assert all(implied <= premise for given, implied, _ in implications if given < premise)
    for row in filter(None, rows.values()):
        some = chance.sample(row, min(len(row), chance.randint(1, 3)))
        assert frequent.closure(some) == context.intent(context.extent(some))


def test_no_objects_and_no_attributes():
    assert list(canonical_basis(Context({}, attributes=["a"]))) == [(set(), {"a"}, 0)]
    for rows in {}, {"g": []}:
        basis = canonical_basis(Context(rows))
        assert not basis and basis.closure([]) == set()


def test_equal_columns_cost_no_search():
    rows = {"g": [f"a{n}" for n in range(20_000)], "h": ["b"]}
    basis = canonical_basis(Context(rows), 1)
    assert len(basis) == 20_000 and len(basis.closure(["a7"])) == 20_000


def test_limits_name_the_way_out():
    diagonal = Context({str(n): [str(n)] for n in range(100)})
    assert len(canonical_basis(diagonal, max_implications=4950)) == 4950
    with pytest.raises(aocstore.TooLargeError, match=r"more than 4,949 implications.*min_support"):
        canonical_basis(diagonal, max_implications=4949)
    with pytest.raises(aocstore.TooLargeError, match="more than 1 implications"):
        canonical_basis(Context(rows_of("g:ab h:")), max_implications=1)
    endless = Context.from_array(~np.eye(50, dtype=bool))
    with pytest.raises(aocstore.TooLargeError, match=r"more than 1,000 concepts.*min_support"):
        canonical_basis(endless, max_concepts=1000)


def test_an_endless_search_reports_progress_and_can_be_interrupted(caplog):
    class Interrupt(logging.Handler):
        def emit(self, record):
            if "in 0 concepts" not in record.getMessage():
                raise KeyboardInterrupt

    logger, handler = logging.getLogger("aocstore.analysis"), Interrupt()
    logger.addHandler(handler)
    try:
        with caplog.at_level(logging.INFO, "aocstore"), pytest.raises(KeyboardInterrupt):
            canonical_basis(Context.from_array(~np.eye(50, dtype=bool)))
    finally:
        logger.removeHandler(handler)


def test_a_float_is_a_share_of_the_objects():
    context = Context(rows_of("g:ab h:ab k:cd l:"))
    assert {one.support for one in canonical_basis(context, 0.5)} == {2}


def test_bad_arguments():
    context = Context(rows_of("g:ab h:a"))
    with pytest.raises(aocstore.InputError, match="min_support"):
        canonical_basis(context, -1)
    with pytest.raises(aocstore.UnknownNameError, match="no attribute 'z'"):
        canonical_basis(context).entails(["a"], ["z"])


@needs_data
@pytest.mark.parametrize("name", ["jdk-collections", "tic-tac-toe", "mushroom", "ord10shuttle"])
def test_published_bases(name):
    expected = json.loads((DATA / "bases.json").read_text())[name]
    context = aocstore.read(next(DATA.glob(f"{name}.*")))
    listed = sorted([sorted(one[0]), sorted(one[1]), one[2]] for one in canonical_basis(context))
    assert hashlib.sha256(json.dumps(listed).encode()).hexdigest()[:16] == expected["digest"]
    assert len(canonical_basis(context, 1)) == expected["with_support"]


def test_a_wide_sparse_basis_is_refused_before_its_search_but_only_past_the_limit(monkeypatch):
    chance = random.Random(1)
    rows = {str(n): [str(chance.randrange(200)) for _ in range(1 + n % 2)] for n in range(400)}
    diagonal = Context({str(n): [str(n)] for n in range(130)})
    for context in Context(rows), diagonal:
        size = len(canonical_basis(context))
        assert len(canonical_basis(context, max_implications=size)) == size
    monkeypatch.delattr(search._Search, "run")
    with pytest.raises(aocstore.TooLargeError, match="more than 8,384 implications"):
        canonical_basis(diagonal, max_implications=size - 1)
