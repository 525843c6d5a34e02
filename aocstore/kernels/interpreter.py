"""Run a kernel's source as Python, with the arithmetic of its compiled form.

That is some hundred times as slow, but on a tiny input it is over before a compiler has started,
and as the code is the same, so are all ids and orders. Signed integers are Python's own.
"""

import operator
from collections.abc import Callable, Iterator
from functools import cache
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any, Self

import numpy as np

from aocstore.kernels import machine
from aocstore.kernels.allowance import allowance
from aocstore.kernels.machine import BLOCK_WORDS

_Writes = list[tuple[Any, Any, Any]]  # an array, a place and what was there before


class TooLongError(Exception):
    """The allowance ran out during a call, whose writes have been undone."""


def run(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    writes: _Writes = []
    try:
        return _interpreted(function)(*(_value(argument, writes) for argument in arguments))
    except TooLongError:
        allowance.close()
        for array, place, old in reversed(writes):
            array[place] = old
        raise


def _signed(number: int) -> int:
    return (int(number) + 2**63) % 2**64 - 2**63


class _Word(int):
    """An unsigned 64-bit integer. As in Numba, mixing it with a signed one gives a signed one."""

    def __new__(cls, number: int) -> Self:
        return int.__new__(cls, int(number) % 2**64)

    def __invert__(self) -> "_Word":
        return _Word(~int(self))


def _define_operator(name: str) -> None:
    operation = getattr(operator, f"__{name}__")

    def apply(left: int, right: int) -> int:
        if type(left) is int or (type(right) is int and "shift" not in name):
            return _signed(operation(_signed(left), _signed(right)))
        return _Word(operation(int(left), int(right)))

    setattr(_Word, f"__{name}__", apply)
    setattr(_Word, f"__r{name}__", lambda right, left: apply(left, right))


for _name in ("add", "sub", "mul", "mod", "floordiv", "and", "or", "xor", "lshift", "rshift"):
    _define_operator(_name)


class _Array:
    """An array that gives such integers, cuts those that it is given, and can undo its writes."""

    def __init__(self, array: Any, writes: _Writes) -> None:
        self.array, self.shape, self._writes = array, array.shape, writes

    @property
    def ctypes(self) -> Any:
        return self.array.ctypes

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, place: Any) -> Any:
        allowance.steps -= 1
        if allowance.steps < 0:
            raise TooLongError
        return _value(self.array[place], self._writes)

    def __setitem__(self, place: Any, value: Any) -> None:
        allowance.steps -= 1
        self._writes.append((self.array, place, self.array[place].copy()))
        self.array[place] = np.int64(_signed(value)).astype(self.array.dtype)

    def block(self, line: int, word: int) -> Any:
        start = line * self.shape[1] + word
        return self.array.reshape(-1)[start : start + BLOCK_WORDS]

    def store(self, block: Any, line: int, word: int) -> None:
        target = self.block(line, word)
        self._writes.append((target, ..., target.copy()))
        target[:] = block


def _value(value: Any, writes: _Writes) -> Any:
    if isinstance(value, np.generic):
        return _Word(value.item()) if isinstance(value, np.uint64) else value.item()
    if isinstance(value, np.ndarray):
        return _Array(value, writes)
    if isinstance(value, tuple):
        return tuple.__new__(type(value), [_value(part, writes) for part in value])
    return value


_LANES = np.uint64(1) << np.arange(BLOCK_WORDS, dtype=np.uint64)
_STAND_INS: dict[Any, Any] = {
    np.uint64: _Word,
    np.uint32: lambda number: _Word(int(number) % 2**32),
    np.int64: _signed,
    machine.popcount: lambda word: _Word(word).bit_count(),
    machine.lowest: lambda word: (int(word) & -int(word)).bit_length() - 1,
    machine.highest: lambda word: _Word(word).bit_length() - 1,
    machine.bit: lambda at: _Word(1 << int(at) % 64),
    machine.load: lambda lines, line, word: lines.block(line, word).copy(),
    machine.store: lambda block, lines, line, word: lines.store(block, line, word),
    machine.repeated: lambda word: np.full(BLOCK_WORDS, int(_Word(word)), np.uint64),
    machine.occupied: lambda block: _Word(_LANES @ (block != 0)),
    machine.prefetch: lambda array, at: None,
}


@cache
def _interpreted(function: Any) -> Any:
    """Return a copy of a function, whose global names stand for what the interpreter uses."""
    code = function.__code__

    def translate(value: Any) -> Any:
        if isinstance(value, ModuleType):
            return SimpleNamespace(**used(vars(value)))
        if not callable(value):
            return _value(value, [])
        if value in _STAND_INS:
            return _STAND_INS[value]
        value = getattr(value, "py_func", value)
        if isinstance(value, FunctionType) and value is not function:
            return lambda *arguments: _interpreted(value)(*arguments)
        return value

    def used(names: dict[str, Any]) -> dict[str, Any]:
        return {name: translate(names[name]) for name in code.co_names if name in names}

    return FunctionType(code, used(function.__globals__))
