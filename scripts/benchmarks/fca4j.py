"""The peer: a ready build of FCA4J's native library, named by the variable FCA4J_LIB."""

import ctypes
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import click
import numpy as np

from aocstore import Context
from aocstore.poset import Diagram
from aocstore.sets.sparse import Family, Indices
from scripts.benchmarks.fingerprint import fingerprint
from scripts.benchmarks.timing import Measured, best_within

VARIABLE = "FCA4J_LIB"
ALGORITHMS = ("hermes", "ceres", "pluton", "ares")
LATTICE = "latticecbo_csr"


class Peer:
    def __init__(self) -> None:
        if not os.environ.get(VARIABLE):
            raise click.ClickException(f"this part needs FCA4J's native library in {VARIABLE}")
        self._library = ctypes.CDLL(os.environ[VARIABLE])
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
            for row, attributes in enumerate(context._rows.lists()):
                for attribute in attributes:
                    self._set(address, row, attribute, True)
            yield address
        finally:
            self._free_context(address)

    def time(
        self,
        algorithm: str,
        address: int,
        budget: float,
        limit: float,
        digest: Callable[[Diagram], bytes] = fingerprint,
    ) -> Measured:
        """Time one algorithm on a held context, for at most `limit` seconds a run."""
        numbers, length = ctypes.POINTER(ctypes.c_int), ctypes.c_int()
        run = self._function(f"run_{algorithm}_flat", numbers, ctypes.c_void_p, numbers)

        def summary(result: Any) -> bytes:
            return digest(_diagram(np.ctypeslib.as_array(result, (length.value,))))

        return best_within(lambda: run(address, length), summary, budget, limit, self._free)

    def time_basis(self, address: int, mode: int, budget: float, limit: float) -> Measured:
        """Time LinCbO with one of its two kinds of pruning."""
        numbers, length = ctypes.POINTER(ctypes.c_int), ctypes.c_int()
        arguments = ctypes.c_void_p, ctypes.c_int, numbers
        run = self._function("run_lincbo_pruning_flat", numbers, *arguments)

        def summary(result: Any) -> bytes:
            return basis_fingerprint(_implications(np.ctypeslib.as_array(result, (length.value,))))

        return best_within(lambda: run(address, mode, length), summary, budget, limit, self._free)


def basis_fingerprint(implications: Iterable[tuple[Iterable[int], Iterable[int], int]]) -> bytes:
    """Hash premises, conclusions and supports, whatever their order."""
    return b"%x" % sum(hash((frozenset(p), frozenset(c), n)) for p, c, n in implications)


def _implications(flat: Indices) -> Iterator[tuple[list[int], list[int], int]]:
    """Read a count, and so many premises, conclusions and supports. A set follows its size."""
    numbers = iter(flat.tolist())
    for _ in range(next(numbers)):
        premise, conclusion = (list(islice(numbers, next(numbers))) for _ in range(2))
        yield premise, conclusion, next(numbers)


def _diagram(flat: Indices) -> Diagram:
    """Read a flat result, keeping the peer's numbers for the concepts.

    It holds the concept and edge counts, the (child, parent) pairs, and then for each concept its
    own objects and its own attributes, each list after its length.
    """
    concepts, edges = flat[:2].tolist()
    children, parents = flat[2 : 2 + 2 * edges].reshape(-1, 2).T
    labels, at, lists = flat[2 + 2 * edges :].tolist(), 0, []
    for _ in range(2 * concepts):
        lists.append(labels[at + 1 : at + 1 + labels[at]])
        at += 1 + labels[at]
    sides = Family.of(lists[::2]), Family.of(lists[1::2])
    objects, attributes = (side.transposed(len(side.items)).items for side in sides)
    return Diagram(objects, attributes, Family.from_pairs(children, parents, concepts), upward=True)
