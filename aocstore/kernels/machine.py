"""Machine instructions that Numba does not offer: bit counts, prefetching and 1,024-bit blocks.

A block is an LLVM vector, so it lives in whatever vector registers the processor has. All of
this works only inside kernels.
"""

import operator
from collections.abc import Callable
from typing import Any, Protocol, Self

import numpy as np
from llvmlite import ir
from numba import extending
from numba.core import cgutils, types
from numba.core.typing import templates
from numpy.typing import NDArray

from aocstore.packed import Words

Word = np.uint64
ZERO, ONE, ALL = Word(0), Word(1), Word(2**64 - 1)
BLOCK_WORDS = 16
BLOCK_BITS = 64 * BLOCK_WORDS
AHEAD = 16
"""How many short steps before its use to prefetch a place in memory."""


class Block(Protocol):
    """`BLOCK_WORDS` words, with operators that act on each word separately."""

    def __and__(self, other: Self) -> Self: ...
    def __xor__(self, other: Self) -> Self: ...
    def __lshift__(self, other: Self) -> Self: ...
    def __rshift__(self, other: Self) -> Self: ...


# Numba's extension interface has no annotations.
_extending: Any = extending
_cgutils: Any = cgutils
_templates: Any = templates
_types: Any = types

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, BLOCK_WORDS)
_BlockType = type("_BlockType", (types.Type,), {"__module__": __name__})
_block = _BlockType("Block")
_word, _int = types.uint64, types.int64
_matrix = types.uint64[:, ::1].copy(readonly=True)  # which writable arrays convert to


def _block_model(manager: Any, block_type: Any) -> Any:
    return _extending.models.PrimitiveModel(manager, block_type, _VECTOR)


def _define_operator(operation: Any, instruction: str) -> None:
    def result_type(left: Any, right: Any) -> Any:
        return _block if left == right == _block else None

    _extending.type_callable(operation)(lambda context: result_type)
    _extending.lower_builtin(operation, _block, _block)(
        lambda context, builder, signature, values: getattr(builder, instruction)(*values)
    )


_extending.register_model(_BlockType)(_block_model)
_define_operator(operator.and_, "and_")
_define_operator(operator.xor, "xor")
_define_operator(operator.lshift, "shl")
_define_operator(operator.rshift, "lshr")


def _instruction(signature: Any, emit: Callable[..., Any]) -> Any:
    """Return a function for kernels whose code is `emit(context, builder, *arguments)`."""

    def function() -> None:
        raise TypeError("only kernels can call a machine instruction")

    template = _templates.make_concrete_template("Instruction", function, [signature])
    _templates.infer_global(function, _types.Function(template))
    _extending.lower_builtin(function, *signature.args)(
        lambda context, builder, _, values: emit(context, builder, *values)
    )
    return function


def _address(context: Any, builder: Any, matrix: Any, line: Any, word: Any) -> Any:
    array = context.make_array(_matrix)(context, builder, matrix)
    offset = builder.add(builder.mul(line, builder.extract_value(array.shape, 1)), word)
    if context.enable_boundscheck:
        for end in (offset, builder.add(offset, _WORD(BLOCK_WORDS - 1))):
            _cgutils.do_boundscheck(context, builder, end, array.nitems)
    return builder.bitcast(builder.gep(array.data, [offset]), _VECTOR.as_pointer())


def _load(context: Any, builder: Any, *place: Any) -> Any:
    return builder.load(_address(context, builder, *place), align=8, typ=_VECTOR)


def _store(context: Any, builder: Any, block: Any, *place: Any) -> Any:
    builder.store(block, _address(context, builder, *place), align=8)
    return context.get_dummy_value()


def _prefetch(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    address = builder.bitcast(builder.gep(array.data, [values[1]]), cgutils.voidptr_t)
    hints = [ir.IntType(32)(value) for value in (0, 3, 1)]  # for reading, all cache levels, data
    function_type = ir.FunctionType(ir.VoidType(), [part.type for part in (address, *hints)])
    function = _cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
    builder.call(function, [address, *hints])
    return context.get_dummy_value()


def _repeated(context: Any, builder: Any, word: Any) -> Any:
    lanes = ir.VectorType(ir.IntType(32), BLOCK_WORDS)
    first = builder.insert_element(_VECTOR(None), word, _WORD(0))
    return builder.shuffle_vector(first, first, lanes(None))


def _occupied(context: Any, builder: Any, block: Any) -> Any:
    flags = builder.icmp_unsigned("!=", block, _VECTOR(None))
    return builder.zext(builder.bitcast(flags, ir.IntType(BLOCK_WORDS)), _WORD)


def _highest(context: Any, builder: Any, word: Any) -> Any:
    return builder.xor(builder.ctlz(word, cgutils.true_bit), _WORD(63))


popcount: Callable[[Word], int] = _instruction(
    _int(_word), lambda _, builder, word: builder.ctpop(word)
)
lowest: Callable[[Word], int] = _instruction(
    _int(_word), lambda _, builder, word: builder.cttz(word, cgutils.true_bit)
)
"""The position of the lowest bit of a word that is not zero."""
highest: Callable[[Word], int] = _instruction(_int(_word), _highest)
"""The position of the highest bit of a word that is not zero."""
bit: Callable[[int], Word] = _instruction(
    _word(_int), lambda _, builder, at: builder.shl(_WORD(1), builder.and_(at, _WORD(63)))
)
"""The word that has only the bit at a position, taken modulo 64."""
load: Callable[[Words, int, int], Block] = _instruction(_block(_matrix, _int, _int), _load)
"""The block that starts at (line, word). It may run on into later lines, but not off the end."""
store: Callable[[Block, Words, int, int], None] = _instruction(
    types.none(_block, _matrix, _int, _int), _store
)
repeated: Callable[[Word], Block] = _instruction(_block(_word), _repeated)
"""The block whose words all equal the given one."""
occupied: Callable[[Block], Word] = _instruction(_word(_block), _occupied)
"""A word with one bit for each word of a block that is not zero."""
prefetch: Callable[[NDArray[Any], int], None] = _extending.intrinsic(
    lambda context, array, at: (types.none(array, _int), _prefetch)
)
"""Start to bring an element into the cache. A position out of range does no harm."""
