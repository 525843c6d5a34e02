from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import aocstore
from aocstore import Context
from tests.analysis.tables import lines, tables


@given(tables, st.integers(0, 3))
def test_implications_follow_their_definitions(table, least):
    context = Context(table, ["z"])
    columns = lines(context)[1]
    varying = sorted(m for m in columns if max(least, 1) <= len(columns[m]) < len(table))
    groups = sorted({tuple(n for n in varying if columns[n] == columns[m]) for m in varying})
    heads = [group[0] for group in groups]
    found = aocstore.implications(context, least, exclusions=True)
    assert sorted(found.rules) == [
        (m, n, len(columns[m]))
        for m in heads
        for n in heads
        if columns[m] < columns[n] and not any(columns[m] < columns[o] < columns[n] for o in heads)
    ]
    assert found.equivalent == [group for group in groups if len(group) > 1]
    assert found.universal == sorted(m for m in columns if table and len(columns[m]) == len(table))
    assert found.unused == sorted(m for m in columns if not columns[m])
    assert found.exclusions == [
        (m, n) for m, n in combinations(varying, 2) if not columns[m] & columns[n]
    ]
    assert aocstore.implications(aocstore.lattice(context), least, exclusions=True) == found
    iceberg = aocstore.lattice(context, min_support=least)
    assert aocstore.implications(iceberg, exclusions=True) == found


def test_too_many_exclusions_are_refused():
    context = Context({str(i): [str(i)] for i in range(20_000)})
    assert aocstore.implications(context).exclusions is None
    with pytest.raises(aocstore.TooLargeError, match="min_support"):
        aocstore.implications(context, exclusions=True)
