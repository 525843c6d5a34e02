"""The scanned classes, with their bases, subclasses and method resolution orders."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from aocstore.classes.model.facts import Class, Member, SourceFile
from aocstore.errors import InputError
from aocstore.support.validation import quoted

NameList = Literal["assigns", "borrows", "fields", "noted", "patches", "reads", "variables"]


@dataclass(eq=False)
class ClassNode:
    """A scanned class or, without `facts`, an opaque base: one whose source is unknown."""

    name: str
    facts: Class | None = None
    module: str = ""  # Empty for a class that comes from records.
    path: str = ""
    step: int = 0
    is_object: bool = False  # Local and redefined classes are not objects of the store.
    unresolved: bool = False
    rebound: bool = False  # Its module binds the same name to something else too.
    members: dict[str, Member] = field(default_factory=dict)
    bases: list[ClassNode] = field(default_factory=list, repr=False)
    declared: list[ClassNode] = field(default_factory=list, repr=False)
    """The bases as written. `bases` leaves out those that define nothing of interest."""
    realm: str = ""
    """Only classes with the same realm and the same bases get a new superclass together."""
    _sets: dict[NameList, frozenset[str]] = field(default_factory=dict, init=False, repr=False)

    @property
    def word(self) -> str:
        """The last part of its name without leading underscores, as a module's facts have it."""
        return self.name.rpartition(".")[2].lstrip("_")

    @cached_property
    def readers(self) -> dict[str, set[str]]:
        """Map each name of the class body to the members that read it."""
        found: dict[str, set[str]] = {}
        for reader, member in self.members.items():
            for name in member.get("reads", ()):
                found.setdefault(name, set()).add(reader)
        return found

    @cached_property
    def super_callers(self) -> dict[tuple[str, bool], list[str]]:
        """Group the members that call `super().x` by `x` and by their fact `skips`."""
        found: dict[tuple[str, bool], list[str]] = {}
        for caller, member in self.members.items():
            for name in member.get("supers", ()):
                found.setdefault((name, "skips" in member), []).append(caller)
        return found

    def listed(self, key: NameList) -> frozenset[str]:
        """Return one of the optional lists of names in the facts, as a set."""
        if key not in self._sets:
            self._sets[key] = frozenset(self.facts.get(key, ()) if self.facts else ())
        return self._sets[key]


Mro = tuple[ClassNode, ...]
"""A method resolution order: a class, and then its ancestors as a lookup visits them."""


class Hierarchy:
    """Gives each class of some files a node and a unique name. A language fills in the bases."""

    def __init__(self, sources: Iterable[SourceFile]) -> None:
        # Sorting makes the result independent of the order of the scans.
        self.sources = sorted(sources, key=lambda source: ("foreign" in source.module, source.path))
        self.nodes: dict[str, ClassNode] = {}
        for source in self.sources:
            self._add(source)
        self.objects = {name: node for name, node in self.nodes.items() if node.is_object}

    def order(self, node: ClassNode) -> Mro:
        """Return the method resolution order, or only the class if its bases allow none."""
        return self.orders.get(node) or (node,)

    @cached_property
    def orders(self) -> dict[ClassNode, Mro | None]:
        """Map each class to its method resolution order, if it has one."""
        return linearised(self.nodes.values(), lambda node: node.bases, {})

    def descendants(self, nodes: Iterable[ClassNode]) -> list[ClassNode]:
        """List these classes and then all their subclasses, the nearest first."""
        found = list(nodes)
        seen = set(found)
        for node in found:
            for child in self._children[node]:
                if child not in seen:
                    seen.add(child)
                    found.append(child)
        return found

    def children(self, node: ClassNode) -> list[ClassNode]:
        """List the direct subclasses."""
        return self._children[node]

    @cached_property
    def _children(self) -> dict[ClassNode, list[ClassNode]]:
        # Links from the nodes would form cycles, and collecting those slows a question by 70%.
        children = defaultdict(list)
        for node in self.nodes.values():
            for base in node.bases:
                children[base].append(node)
        return children

    def _add(self, source: SourceFile) -> None:
        module, foreign = source.module, "foreign" in source.module
        remaining = Counter(facts["name"] for facts in module["classes"])
        twice = {name for name, count in remaining.items() if count > 1}
        for facts in module["classes"]:
            own, step, path = facts["name"], facts["step"], facts.get("path", source.path)
            remaining[own] -= 1
            name = f"{module['name']}.{own}" if module["name"] else own
            if foreign and name in self.nodes:
                other = self.nodes[name].path
                raise InputError(f"the class {quoted(name)} is in both {source.path} and {other}")
            # The last definition of a name keeps it, and the others are numbered.
            is_object = not remaining[own] and "local" not in facts and name not in self.nodes
            plain, number = name, 0
            while not is_object and (not number or name in self.nodes):
                number += 1
                name = f"{plain}#{number}"
            node = self.nodes[name] = ClassNode(name, facts, module["name"], path, step, is_object)
            node.members, bindings = facts["members"], module["bindings"].get(own, ())
            node.rebound = own in twice or any(later > step for later, _, _ in bindings)


def member_of(attribute: str) -> str:
    """Return the member's name from an attribute of the store, which is `name#digest`."""
    return attribute.rpartition("#")[0]


def linearised(
    nodes: Iterable[ClassNode],
    bases_of: Callable[[ClassNode], Sequence[ClassNode]],
    known: dict[ClassNode, Mro | None],
) -> dict[ClassNode, Mro | None]:
    """Add the C3 orders of `nodes` and their ancestors to `known`, with None where C3 fails."""
    started: set[ClassNode] = set()
    stack = list(nodes)[::-1]
    while stack:
        node = stack.pop()
        if node in known:
            continue
        bases = bases_of(node)
        if node not in started:
            started.add(node)
            stack += [node, *bases]
            continue
        orders = [order for base in bases if (order := known.get(base))]
        merged = _merged([*orders, tuple(bases)]) if len(orders) == len(bases) else None
        known[node] = None if merged is None else (node, *merged)
    return known


def _merged(orders: list[Mro]) -> Mro | None:
    stacks = [list(order[::-1]) for order in orders if order]
    in_tails = Counter(node for order in orders for node in order[1:])
    merged = []
    while stacks:
        head = next((stack[-1] for stack in stacks if not in_tails.get(stack[-1])), None)
        if head is None:
            return None
        merged.append(head)
        for stack in stacks:
            if stack[-1] is head:
                stack.pop()
                if stack:
                    in_tails[stack[-1]] -= 1
        stacks = [stack for stack in stacks if stack]
    return tuple(merged)
