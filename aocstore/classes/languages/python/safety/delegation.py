"""Blocks a `parameterise` whose method could run on an object that has another copy's constants."""

from collections.abc import Iterator

from aocstore.classes.languages.python.linking import PythonHierarchy
from aocstore.classes.model.facts import ANY_NAME
from aocstore.classes.model.hierarchy import ClassNode
from aocstore.classes.model.moves import Blocker, Move


def blockers(hierarchy: PythonHierarchy, move: Move) -> Iterator[Blocker]:
    """Yield a blocker for each way to reach a copy other than by a plain lookup on `self`."""
    if not move.constants:
        return
    copies, heirs = set(move.copies), hierarchy.descendants(move.copies)
    with_one = {}  # The classes in which only one copy can supply the constants.
    for heir in heirs:
        order = hierarchy.order(heir)
        inherited = [node for node in order if node in copies]
        if any("__getattribute__" in node.members for node in order):
            yield Blocker("class-hook", f"{heir.name} has a __getattribute__")
        if len(inherited) == 1:
            with_one[heir] = inherited[0]
        elif any(_calls_super(node, move) for node in order[: order.index(inherited[-1])]):
            yield Blocker("super", f"{heir.name} may run one copy with the constants of another")
    for node in hierarchy.nodes.values():
        for owner, _, name in (each.partition(".") for each in sorted(node.listed("borrows"))):
            if name not in move.constants:
                continue
            lenders = [heir for heir in heirs if heir.name.endswith(f".{owner}")]
            supplies = {with_one.get(each) for each in [*lenders, *hierarchy.descendants([node])]}
            if lenders and (len(supplies) > 1 or None in supplies):
                yield Blocker("super", f"{node.name} runs {owner}.{name} on its own objects")
    calls = {f"{heir.word}.{name}" for heir in heirs for name in move.constants}
    for module, facts in hierarchy.resolver.modules.items():
        for call in sorted(calls.intersection(facts.get("unbound", "").split())):
            yield Blocker("super", f"{module} may run {call} on an object of another class")


def _calls_super(node: ClassNode, move: Move) -> bool:
    return any(name == ANY_NAME or name in move.constants for name, _ in node.super_callers)
