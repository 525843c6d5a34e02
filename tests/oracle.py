"""The AOC-poset and the lattice by their definitions, sharing no code with the product."""

import hashlib
import json
from itertools import combinations, count
from typing import NamedTuple


class Described(NamedTuple):
    extent: frozenset
    own_objects: frozenset
    own_attributes: frozenset
    parents: frozenset  # of intents


def by_definition(rows, declared=()):
    """Map the intent of each object concept and attribute concept to its description."""
    rows = {name: frozenset(row) for name, row in rows.items()}
    attributes = set(declared) | {m for row in rows.values() for m in row}

    def extent(intent):
        return frozenset(g for g in rows if intent <= rows[g])

    columns = {m: extent({m}) for m in attributes}
    return _describe(rows, columns, {extent(row) for row in rows.values()} | set(columns.values()))


def _describe(rows, columns, extents):
    intents = {
        objects: frozenset(m for m in columns if objects <= columns[m]) for objects in extents
    }
    result = {}
    for objects in extents:
        larger = [other for other in extents if other > objects]
        nearest = [other for other in larger if not any(other > third for third in larger)]
        result[intents[objects]] = Described(
            objects,
            frozenset(g for g in objects if rows[g] == intents[objects]),
            frozenset(m for m in columns if columns[m] == objects),
            frozenset(intents[other] for other in nearest),
        )
    return result


def described(poset):
    """Give a poset the form of `by_definition`, and check that it agrees with itself."""
    result, edges = {}, []
    for concept in poset:
        parents = frozenset(parent.intent for parent in concept.parents)
        assert parents <= result.keys(), "parents must come before their children"
        edges += [(concept.id, parent.id) for parent in concept.parents]
        result[concept.intent] = Described(
            concept.extent, concept.own_objects, concept.own_attributes, parents
        )
    downward = [(child.id, concept.id) for concept in poset for child in concept.children]
    assert sorted(edges) == sorted(downward) == sorted(poset.edges())
    assert (len(result), len(set(edges))) == (len(poset), poset.edge_count)
    return result


def digest(poset):
    """Fingerprint the reduced labels and the edges, whatever the ids."""
    labelled = sorted(
        (json.dumps([sorted(concept.own_objects), sorted(concept.own_attributes)]), concept.id)
        for concept in poset
    )
    place = {concept_id: number for number, (_, concept_id) in enumerate(labelled)}
    edges = sorted([place[child], place[parent]] for child, parent in poset.edges())
    whole = json.dumps([[labels for labels, _ in labelled], edges])
    return hashlib.sha256(whole.encode()).hexdigest()[:16]


def lattice_by_definition(rows, declared=(), min_support=0):
    """Map each closed set of attributes with enough objects to its description."""
    rows = {name: frozenset(row) for name, row in rows.items()}
    attributes = frozenset(declared).union(*rows.values())
    columns = {m: frozenset(g for g in rows if m in rows[g]) for m in attributes}
    extents = {frozenset(rows)}
    for column in columns.values():
        extents |= {extent & column for extent in extents}
    return _describe(rows, columns, {extent for extent in extents if len(extent) >= min_support})


def closure_by_definition(rows, declared, attributes):
    """Return the attributes of all objects that have these, and the number of such objects."""
    extent = [set(row) for row in rows.values() if set(attributes) <= set(row)]
    return frozenset(set(declared).union(*rows.values()).intersection(*extent)), len(extent)


def basis_by_definition(rows, declared=(), min_support=0):
    """A pseudo-intent is not closed, but holds the closure of each pseudo-intent inside it."""
    attributes, found = sorted(set(declared).union(*rows.values())), set()
    for size in range(len(attributes) + 1):
        for premise in map(frozenset, combinations(attributes, size)):
            closure, support = closure_by_definition(rows, attributes, premise)
            respects = all(implied <= premise for given, implied, _ in found if given < premise)
            if closure != premise and respects:
                found.add((premise, closure - premise, support))
    return {one for one in found if one[2] >= min_support}


_QUANTIFIERS = {
    "some": lambda links, extent: bool(links & extent),
    "only": lambda links, extent: bool(links) and links <= extent,
    "every": lambda links, extent: bool(extent) and extent <= links,
}


def related_by_definition(kinds, relations, quantifiers, max_rounds=None):
    """Rebuild each kind's order in every round. Return its rows and all its attributes.

    A relational attribute is a pair of a relation and the extent of a concept of its target.
    """
    rows = {kind: {g: set(row) for g, row in table.items()} for kind, table in kinds.items()}
    added = {kind: set() for kind in kinds}
    for _ in count() if max_rounds is None else range(max_rounds):
        orders = {kind: by_definition(rows[kind], added[kind]) for kind in kinds}
        new = {(key, one.extent) for key in relations for one in orders[key[2]].values()}
        if not (new := new.difference(*added.values())):
            break
        for key, extent in new:
            added[key[0]].add((key, extent))
            for g, links in relations[key].items():
                if _QUANTIFIERS[quantifiers[key]](set(links), extent):
                    rows[key[0]][g].add((key, extent))
    return {kind: (rows[kind], added[kind]) for kind in kinds}
