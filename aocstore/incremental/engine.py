"""Add and remove rows, after Ares (Dicky, Dony, Huchard and Libourel, 1995).

The poset is a family of intents, each alive while it has an own object or an own attribute. An
edit moves a few labels; intents enter and leave; the diagram is patched around them. Ares's four
cases (equal, above, below, incomparable) are reached through the order's indexes, not by a
traversal. The bottom concept with an empty extent is no node: attributes that no row has are
handed back to the caller.
"""

from collections.abc import Iterable

from aocstore.incremental.order import Node, Order
from aocstore.incremental.sets import EMPTY, Keys, union


def add_row(order: Order, row: Keys) -> tuple[Node, Keys]:
    """Add an object. Return its node, and those of its attributes that no row had before."""
    node = order.lookup(row)
    fresh = EMPTY
    if node is None:  # Otherwise the row is closed already, and no closure changes.
        introducers, fresh = order.introducers(row)
        moves = [
            (source, source.attributes & row, source.intent & row)
            for source in introducers
            if not source.intent <= row
        ]
        for move in moves:
            _move(order, *move)
        node = order.lookup(row) if moves else None
        node = node or _enter(order, row)
        if fresh:
            _give(order, node, fresh)
        order.touch(node)
        node.objects += 1
        _prune(order, (source for source, _, _ in moves))
    else:
        order.touch(node)
        node.objects += 1
    return node, fresh


def remove_row(order: Order, node: Node) -> Keys:
    """Remove one own object of `node`. Return the attributes that no row has any more."""
    order.touch(node)
    node.objects -= 1
    if node.objects:
        return EMPTY
    introducers, _ = order.introducers(node.intent)
    closures = [(source, _closure(order, source)) for source in introducers if not source.objects]
    orphans, emptied = EMPTY, {node.key: node}
    for source, closure in closures:
        if closure is None:
            orphans = union(orphans, source.attributes)
            order.touch(source)
            order.introduce(None, source.attributes)
            source.attributes = EMPTY
        elif len(closure) > len(source.intent):
            _move(order, source, source.attributes, closure)
        else:
            continue
        emptied[source.key] = source
    _prune(order, emptied.values())
    return orphans


def parents_for(order: Order, intent: Keys) -> frozenset[int]:
    """Return the keys of the maximal nodes whose intents lie strictly inside `intent`."""
    above = order.subsets(intent)
    return frozenset([node.key for node in above]).difference(*[node.parents for node in above])


def children_for(order: Order, intent: Keys) -> list[Node]:
    """Return the minimal nodes whose intents strictly contain `intent`."""
    below = order.supersets(intent)
    if len(below) < 2:
        return below
    keys = {node.key for node in below}
    return [node for node in below if keys.isdisjoint(node.parents)]


def _closure(order: Order, node: Node) -> Keys | None:
    """Intersect the rows below `node`, stopping at its own intent. None if there is no row."""
    if node.witnesses and all([witness.objects for witness in node.witnesses]):  # noqa: C419
        return node.intent
    closure: Keys | None = None
    witnesses = []

    def proves(row: Node) -> bool:
        nonlocal closure
        closure = row.intent if closure is None else closure & row.intent
        witnesses.append(row)
        if proved := len(closure) == len(node.intent):
            node.witnesses = tuple(witnesses)
        return proved

    while row := order.likely_witness(node, closure):
        if proves(row):
            return closure
    for row in order.supersets(node.intent):
        if row.objects and (closure is None or not closure <= row.intent) and proves(row):
            break
    return closure


def _move(order: Order, source: Node, attributes: Keys, intent: Keys) -> None:
    order.touch(source)
    source.attributes -= attributes
    _give(order, order.lookup(intent) or _enter(order, intent), attributes)


def _give(order: Order, node: Node, attributes: Keys) -> None:
    order.touch(node)
    node.attributes = union(node.attributes, attributes)
    order.introduce(node, attributes)


def _enter(order: Order, intent: Keys) -> Node:
    """Put a new intent between its parents and its children, whose mutual edges go."""
    parents, children = parents_for(order, intent), children_for(order, intent)
    node = order.create(intent)
    node.parents = parents
    for child in children:
        order.touch(child)
        child.parents = child.parents - parents | {node.key}
    return node


def _prune(order: Order, nodes: Iterable[Node]) -> None:
    for node in nodes:
        if not node.objects and not node.attributes:
            _leave(order, node)


def _leave(order: Order, node: Node) -> None:
    """Join each child to each parent, unless another of the child's parents is below that one."""
    children = children_for(order, node.intent)
    parents = order.nodes(node.parents) if children else []
    for child in children:
        kept = child.parents - {node.key}
        others = [other.intent for other in order.nodes(kept)] if parents else []
        order.touch(child)
        child.parents = kept.union(
            [parent.key for parent in parents if not any(parent.intent <= i for i in others)]
        )
    order.delete(node)
