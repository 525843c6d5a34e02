"""The peer: a ready build of FCA4J's native library, named by the variable FCA4J_LIB."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from aocstore import Context, Poset
from aocstore.family import Family, Indices
from scripts.benchmarks.timing import Timed, best_of

VARIABLE = "FCA4J_LIB"
ALGORITHMS = ("hermes", "ceres", "pluton", "ares")


class Peer:
    def __init__(self, path: str) -> None:
        self._library = ctypes.CDLL(path)
        address, number = ctypes.c_void_p, ctypes.c_int
        self._create = self._function("ctx_create", address, number, number, ctypes.c_char_p)
        self._set = self._function("ctx_set", None, address, number, number, ctypes.c_bool)
        self._free_context = self._function("ctx_free", None, address)
        self._free = self._function("free", None, address)

    def _function(self, name: str, result: Any, *arguments: Any) -> Any:
        function = getattr(self._library, name)
        function.restype, function.argtypes = result, arguments
        return function

    @contextmanager
    def holding(self, context: Context) -> Iterator[int]:
        """Copy a context into the peer's memory, and give its address."""
        address = self._create(len(context.objects), len(context.attributes), b"benchmark")
        try:
            for row, attributes in enumerate(context.rows.lists()):
                for attribute in attributes:
                    self._set(address, row, attribute, True)
            yield address
        finally:
            self._free_context(address)

    def time(self, algorithm: str, address: int, budget: float) -> Timed[Indices]:
        """Time one algorithm on a held context, and return its flat result."""
        numbers, length = ctypes.POINTER(ctypes.c_int), ctypes.c_int()
        run = self._function(f"run_{algorithm}_flat", numbers, ctypes.c_void_p, numbers)
        seconds, result = best_of(lambda: run(address, length), budget, self._free)
        flat = np.array(np.ctypeslib.as_array(result, (length.value,)), np.int32)
        self._free(result)
        return Timed(seconds, flat)


def from_environment() -> Peer | None:
    path = os.environ.get(VARIABLE)
    return Peer(path) if path else None


def agrees(flat: Indices, poset: Poset) -> bool:
    """Tell whether a flat result has the labels and the edges of `poset`, whatever the numbers.

    It holds the concept and edge counts, the (child, parent) pairs, and then for each concept its
    own objects and its own attributes, each list after its length.
    """
    concepts, edges = flat[:2].tolist()
    if (concepts, edges) != (len(poset), poset.edge_count):
        return False
    diagram = poset.diagram
    sides = diagram.object_concepts.tolist(), diagram.attribute_concepts.tolist()
    labels, at, positions = flat[2 + 2 * edges :].tolist(), 0, []
    for _ in range(concepts):
        homes: set[int] = set()
        for side in sides:
            homes.update(side[label] for label in labels[at + 1 : at + 1 + labels[at]])
            at += 1 + labels[at]
        if len(homes) != 1:
            return False
        positions.append(homes.pop())
    if len(set(positions)) != concepts or at != 2 * concepts + sum(map(len, sides)):
        return False
    children, parents = np.array(positions, np.int32)[flat[2 : 2 + 2 * edges].reshape(-1, 2).T]
    theirs = Family.from_pairs(children, parents, concepts)
    return theirs.lists() == poset.parent_positions.lists()
