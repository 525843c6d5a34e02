"""Follows the flows of all scanned files back from reflection, to the classes that get there."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from aocstore.classes.languages.python.linking import PythonHierarchy
from aocstore.classes.languages.python.safety import hooks
from aocstore.classes.model.facts import ANY_NAME, Action
from aocstore.classes.model.hierarchy import ClassNode

# In a large package almost any value seems to get anywhere in the end, so a trace has a limit.
_LONGEST = 9
_DOUBTFUL = 5  # The length of a step through a common name, or of an object whose class is taken.
_NAME = re.compile(r"\.(\w+)")


class Sink(NamedTuple):
    """All reflection of one kind, with its glob and the attributes that its object must have."""

    action: str
    names: str
    needs: tuple[str, ...]


_Way = frozenset[str]
"""The turns, such as `type`, from the value in a place to the class that reflection gets."""


class Tracing:
    """The flows of all modules as one graph, in which places of one name are the same."""

    def __init__(self, hierarchy: PythonHierarchy) -> None:
        self._hierarchy = hierarchy
        self._origins: dict[str, list[str]] = defaultdict(list)
        self._arguments: dict[str, list[str]] = defaultdict(list)
        self._by_name: dict[tuple[str, str], list[Sink]] = defaultdict(list)
        self._sinks: dict[Sink, list[tuple[str, str]]] = defaultdict(list)
        self._reached: dict[Sink, dict[_Way, dict[str, str]]] = {}
        self._known: dict[str, list[str]] = {}
        for module, facts in hierarchy.resolver.modules.items():
            for place, origins in facts.get("flows", {}).items():
                if place[0] != "?":
                    self._origins[place].append(origins)
                elif module not in hooks.PARTS_OF_HARMLESS:
                    _, action, names, needs = place.split("?")
                    self._sinks[Sink(action, names, tuple(needs.split()))].append((module, origins))
        for sink in self._sinks:
            self._by_name[sink.action, "" if ANY_NAME in sink.names else sink.names].append(sink)
        for place in self._origins:
            if "(" in place:
                self._arguments[place.rpartition("(")[0]].append(place)

    def sinks(self, action: Action, name: str) -> Iterator[Sink]:
        """Yield the reflection that may do this with such a member."""
        for sink in [*self._by_name.get((action, name), ()), *self._by_name.get((action, ""), ())]:
            if fnmatchcase(name, sink.names):
                yield sink

    def reaches(self, node: ClassNode, sink: Sink) -> str | None:
        """Name a module in which this reflection may get the class."""
        for way, places in self._traced(sink).items():
            for place in self._starts(node, way):
                if place in places:
                    return places[place]
        return None

    def _starts(self, node: ClassNode, way: _Way) -> Iterator[str]:
        """Yield the places that hold the class from the start, or what leads to it in this way."""
        if way & {"in", "at"}:
            if "type" not in way:
                yield f".{node.module.rpartition('.')[2]}"
                yield from [".import_module)"] * (way == {"in"})  # It may give any module.
            return
        for each in self._hierarchy.order(node):
            if each.facts:
                yield f"{'self' if 'type' in way else 'cls'}@{each.word}"
                if each is node or "heir" in way:
                    yield f".{each.word}{')' * ('type' in way)}"

    def _traced(self, sink: Sink) -> dict[_Way, dict[str, str]]:
        """Map the places that lead to one kind of reflection to a module that does it."""
        if sink not in self._reached:
            found = self._reached[sink] = defaultdict(dict)
            rounds: list[list[tuple[str, _Way, list[str]]]] = [[] for _ in range(_LONGEST + 1)]
            rounds[0] += [(module, frozenset(), text.split()) for module, text in self._sinks[sink]]
            for length, pending in enumerate(rounds):
                for module, outer, origins in pending:
                    for place in origins:
                        way = outer
                        if ":" in place:
                            *turns, place = place.split(":")
                            way = way.union(turns)
                        if place not in found[way]:
                            found[way][place] = module
                            after = length + (_DOUBTFUL if self._is_doubtful(place, way) else 1)
                            if after <= _LONGEST:
                                rounds[after].append((module, way, self._before(place)))
        return self._reached[sink]

    def _before(self, place: str) -> list[str]:
        """List the places whose values may go straight to this one."""
        if place not in self._known:
            found = self._known[place] = self._written(place)
            callee, bracket, keys = place.rpartition("(")
            if place[-1] == ")":  # A variable that is called gives what its function does.
                found += [f"{each})" for each in self._written(place[:-1]) if each[-1] != ")"]
            elif bracket:
                for other in self._other_names.get(callee, ()):
                    found += self._written(f"{other}({keys}")
        return self._known[place]

    def _written(self, place: str) -> list[str]:
        """List what the code assigns, returns or passes to a place under its own name."""
        callee, bracket, keys = place.rpartition("(")
        if not bracket or keys[-1] == ")":
            places = [place]
        elif keys == ANY_NAME:
            places = self._arguments.get(callee, [])
        else:
            places = [f"{callee}({key}" for key in [*keys.split("|"), ANY_NAME]]
        return " ".join([text for each in places for text in self._origins.get(each, ())]).split()

    def _is_doubtful(self, place: str, way: _Way) -> bool:
        name = _NAME.match(place)
        return bool(way - {"heir"}) or (name is not None and self._definitions[name[1]] > 1)

    @cached_property
    def _definitions(self) -> Counter[str]:
        """Count the modules whose classes have a member of each name."""
        names: dict[str, set[str]] = defaultdict(set)
        names["builtins"] = {name for kind in (dict, list, set, str) for name in dir(kind)}
        for node in self._hierarchy.nodes.values():
            names[node.module].update(node.members, node.listed("assigns"))
        return Counter(name for each in names.values() for name in each)

    @cached_property
    def _other_names(self) -> dict[str, set[str]]:
        """Map functions to the called variables that hold them, and constructors to their heirs."""
        found = defaultdict(set)
        for callee in self._arguments:
            for function in self._written(callee):
                found[function].add(callee)
        for node in self._hierarchy.nodes.values():
            for each in self._hierarchy.order(node) if node.facts else ():
                if each is node or "__init__" in each.members:
                    found[f".{each.word}"] |= {f".{node.word}", f"cls@{node.word}"}
        return found
