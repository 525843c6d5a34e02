import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import aocstore
from aocstore import Context
from tests.analysis.tables import lines, tables
from tests.oracle import lattice_by_definition


def firsts(side):
    return [name for name, line in side.items() if name == next(n for n in side if side[n] == line)]


def irreducible(side, everything):
    def meet(line):
        return frozenset(everything).intersection(*(o for o in side.values() if o > line))

    return [name for name in firsts(side) if meet(side[name]) != side[name]]


def assert_part(part, whole, objects, attributes):
    assert (list(part.objects), list(part.attributes)) == (objects, attributes)
    rows = lines(part)[0]
    assert rows == {name: whole.intent([name]) & set(attributes) for name in objects}
    assert part == Context(rows, part.declared) and part.declared.union(*rows.values()) == {
        *attributes
    }
    size = len(lattice_by_definition(lines(whole)[0], whole.attributes))
    assert len(lattice_by_definition(rows, attributes)) == size


@given(tables, st.sampled_from([[], ["z"], ["a", "y", "z"]]))
def test_clarify_and_reduce_follow_their_definitions(table, declared):
    context = Context(table, declared)
    rows, columns = lines(context)
    assert_part(aocstore.clarify(context), context, firsts(rows), firsts(columns))
    needed = irreducible(rows, columns), irreducible(columns, rows)
    assert_part(aocstore.reduce(context), context, *needed)
    assert lines(aocstore.transpose(context)) == (columns, rows)


@pytest.mark.parametrize("seed", range(12))
def test_reduce_on_tables_of_several_words_with_intersections_planted(seed):
    chance = random.Random(seed)
    names = [f"m{n}" for n in range(chance.choice([5, 70, 200]))]
    rows = [frozenset(chance.sample(names, chance.randint(1, len(names) // 2))) for _ in range(60)]
    rows += [frozenset.intersection(*chance.sample(rows, chance.randint(1, 3))) for _ in range(90)]
    context = Context({f"g{n}": row for n, row in enumerate(rows)})
    for table in (context, context.transpose()):
        rows, columns = lines(table)
        part = aocstore.reduce(table)
        assert list(part.objects) == irreducible(rows, columns)
        assert list(part.attributes) == irreducible(columns, rows)
