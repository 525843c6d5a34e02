import numpy as np
import pytest

from aocstore import Context, Poset, UnknownNameError
from aocstore.poset import Diagram
from tests.oracle import by_definition, described
from tests.sets import family

ROWS = {"duck": ["flies", "swims"], "owl": ["flies"], "bat": ["flies"]}
COVERS = {True: [[], [0], [1]], False: [[1], [2], []]}


def chain(upward=True, ids=(30, 10, 20)):
    """Owl and bat, above duck, above the attribute that nothing has."""
    labels = np.array([1, 0, 0], np.int32), np.array([2, 0, 1], np.int32)
    diagram = Diagram(*labels, family(COVERS[upward]), upward)
    return Poset(Context(ROWS, attributes=["runs"]), diagram, ids and np.array(ids))


@pytest.mark.parametrize("upward", COVERS)
def test_covers_in_either_direction_give_the_concepts_of_the_definition(upward):
    assert described(chain(upward)) == by_definition(ROWS, ["runs"])


def test_ids_are_positions_unless_given():
    assert chain(ids=None).edges() == [(1, 0), (2, 1)]
    assert chain().edges() == [(10, 30), (20, 10)]


def test_a_concept_is_the_same_however_it_is_reached():
    poset = chain()
    found = {poset[10], poset.object_concept("duck"), poset.attribute_concept("swims")}
    assert found == set(poset[30].children) == set(poset[20].parents)
    assert poset[10] in poset and 10 in poset
    assert chain()[10] not in poset and 0 not in poset


def test_unknown_ids_and_names_are_refused():
    poset = chain()
    with pytest.raises(UnknownNameError, match="no concept 0"):
        poset[0]
    with pytest.raises(UnknownNameError, match="no object 'flies'"):
        poset.object_concept("flies")


def test_the_graph_has_labelled_nodes_and_edges_from_child_to_parent():
    graph = chain().to_networkx()
    assert set(graph.edges) == {(10, 30), (20, 10)}
    assert graph.nodes[30] == {"own_objects": {"owl", "bat"}, "own_attributes": {"flies"}}


def test_an_intent_is_inherited_through_a_chain_deeper_than_the_stack():
    depth = 1500
    names = list(map(str, range(depth)))
    context = Context({}, attributes=names)
    parents = family([[], *([at] for at in range(depth - 1))])
    diagram = Diagram(np.empty(0, np.int32), np.arange(depth, dtype=np.int32), parents, True)
    assert Poset(context, diagram)[depth - 1].intent == set(names)
