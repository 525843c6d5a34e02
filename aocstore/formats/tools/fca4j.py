"""FCA4J's JSON holds an order. An object has the attributes of its concept and of all above it."""

from collections.abc import Iterator

import networkx as nx
import numpy as np

from aocstore.formats.assembly import Crosses, NameList
from aocstore.formats.tools.json_values import JsonValue
from aocstore.sets.sparse import Family, Indices
from aocstore.support.validation import quoted

MOST_CROSSES = 10**8
"""A short file can imply any number of crosses, so the limit on files does not bound them."""


def parts(root: JsonValue) -> tuple[NameList, NameList, Crosses]:
    """Recover the objects, the attributes and the crosses from the order."""
    if "iceberg" in str(root.value.get("algo")).lower():
        cause = "an iceberg lattice leaves out some of the context's crosses"
        raise root.child("algo").error(cause)
    listing = root.field("concepts")
    concepts = list(listing.entries())
    objects, own_objects = _labels(concepts, "objects")
    attributes, own_attributes = _labels(concepts, "attributes")
    intents: list[Indices] = [np.empty(0, np.int32)] * len(concepts)
    crosses = 0
    for concept, intent in _inherited(listing, _order(concepts), own_attributes):
        crosses += len(own_objects[concept]) * len(intent)
        if crosses > MOST_CROSSES:
            cause = f"the order implies more than the limit of {MOST_CROSSES:,} crosses"
            raise listing.error(cause)
        if own_objects[concept]:
            intents[concept] = np.fromiter(intent, np.int32, len(intent))
    rows = Family.of(intents).take(Family.of(own_objects).owners())
    return objects, attributes, (rows.owners(), rows.items)


def _labels(concepts: list[JsonValue], key: str) -> tuple[NameList, list[range]]:
    """List all names under `key`, and for each concept the range of its own among them."""
    names: list[str] = []
    spans = []
    for concept in concepts:
        node = concept.field(key)
        own = node.names() if isinstance(node.value, list) else list(_keyed_names(node))
        spans.append(range(len(names), len(names) + len(own)))
        names += own

    def line_of(position: int) -> int:
        concept = next(at for at, span in enumerate(spans) if position in span)
        return concepts[concept].child(key).line()

    return NameList(names, line_of), spans


def _keyed_names(node: JsonValue) -> Iterator[str]:
    """Yield a concept's attributes. Relational ones share a key, and list their targets."""
    for key, value in node.record().items():
        if isinstance(value, str):
            yield key
            continue
        target = node.child(key).field("target").name()
        for concept in node.child(key).field("concepts").names():
            yield f"{key}(C_{target}_{concept})"


def _order(concepts: list[JsonValue]) -> nx.DiGraph:
    """Return a graph on the concepts' positions, with edges from parent to child."""
    places: dict[str, int] = {}
    for place, concept in enumerate(concepts):
        key = concept.field("id")
        if places.setdefault(key.name(), place) != place:
            raise key.error(f"the concept id {quoted(key.value)} is given twice")

    def related(node: JsonValue) -> set[int]:
        try:
            return {places[key] for key in node.names()}
        except KeyError as error:
            raise node.error(f"there is no concept {quoted(error.args[0])}") from None

    parents = [related(concept.field("parents")) for concept in concepts]
    for place, concept in enumerate(concepts):
        if "children" in concept.value:
            children = concept.child("children")
            if any(place not in parents[child] for child in related(children)):
                raise children.error("a child does not list this concept among its parents")
    return nx.DiGraph(dict(enumerate(parents))).reverse(copy=False)


def _inherited(
    listing: JsonValue, order: nx.DiGraph, own: list[range]
) -> Iterator[tuple[int, set[int]]]:
    """Yield each concept with its intent, which may change once the next one is asked for.

    A parent's last child takes over the parent's set instead of copying it. Otherwise a long chain
    would take quadratic time.
    """
    if not nx.is_directed_acyclic_graph(order):
        raise listing.child(nx.find_cycle(order)[0][0]).error("the concept is its own ancestor")
    waiting = dict(order.out_degree)
    intents: dict[int, set[int]] = {}
    for concept in nx.topological_sort(order):
        kept, spare = [], [set(own[concept])]
        for parent in order.predecessors(concept):
            waiting[parent] -= 1
            if waiting[parent]:
                kept.append(intents[parent])
            else:
                spare.append(intents.pop(parent))
        intent = max(spare, key=len)
        intent.update(*kept, *(other for other in spare if other is not intent))
        if waiting[concept]:
            intents[concept] = intent
        yield concept, intent
