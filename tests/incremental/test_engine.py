from hypothesis import given
from hypothesis import strategies as st

from aocstore.incremental.engine import add_row, remove_row
from aocstore.incremental.memory import MemoryOrder
from aocstore.incremental.sets import key_set
from tests.oracle import by_definition

# Each letter stands for a run of attributes, so that rows lie on both sides of the wide threshold.
RUNS = {"a": [0], "b": [1], "c": [2, 3], "d": range(10, 140), "e": range(200, 330), "f": [999]}
rows = st.frozensets(st.sampled_from(list(RUNS))).map(
    lambda letters: frozenset(key for letter in letters for key in RUNS[letter])
)


def diagram(order):
    return {
        frozenset(node.intent): (
            node.objects,
            frozenset(node.attributes),
            {frozenset(parent.intent) for parent in order.nodes(node.parents)},
        )
        for node in order.by_intent.values()
    }


@given(st.lists(st.tuples(st.sampled_from("123456"), rows), max_size=20))
def test_rows_come_and_go(edits):
    order, present = MemoryOrder(), {}
    for name, row in edits:
        before = frozenset().union(*present.values())
        if name in present:
            orphans = remove_row(order, order.lookup(key_set(present.pop(name))))
            assert frozenset(orphans) == before.difference(*present.values())
        else:
            present[name] = row
            node, fresh = add_row(order, key_set(row))
            assert (frozenset(node.intent), frozenset(fresh)) == (row, row - before)
        assert diagram(order) == {
            intent: (len(concept.own_objects), concept.own_attributes, concept.parents)
            for intent, concept in by_definition(present).items()
        }
