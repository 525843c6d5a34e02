"""Sets as lines of packed bits: packing, clarification, transposition and intersection."""

import numpy as np

from aocstore.kernels.blocks import BLOCK_BITS, BLOCK_WORDS, Block, load, occupied, repeated, store
from aocstore.kernels.hashing import empty_slots, first_slot, mixed
from aocstore.kernels.intrinsics import AHEAD, ALL, ONE, ZERO, Word, bit, lowest, popcount, prefetch
from aocstore.kernels.jit import inlined, kernel
from aocstore.sets.bits import Packed, Words, word_count
from aocstore.sets.sparse import Family, Indices, Offsets

_CACHED_SLOTS = 2**15  # Prefetching pays only in a larger hash table than this.


def block_count(bits: int) -> int:
    return -(-bits // BLOCK_BITS)


def block_lines(count: int, bits: int) -> Words:
    """Allocate uncleared lines of whole blocks. They start on cache lines, which halves loads."""
    words = block_count(bits) * BLOCK_WORDS
    memory = np.empty(count * words + 7, np.uint64)
    skipped = _words_to_cache_line(memory)
    return memory[skipped : skipped + count * words].reshape(count, words)


@kernel
def _words_to_cache_line(memory: Words) -> int:
    return -(memory.ctypes.data >> 3) & 7


def pack(rows: Family, width: int) -> Packed:
    """Do the job of `Packed.of` faster, for a caller that has loaded Numba anyway."""
    packed = Packed.blank(rows.length, width)
    pack_lines(*rows, packed.dual, packed.lines)
    return packed


@kernel
def pack_lines(starts: Offsets, items: Indices, dual: bool, lines: Words) -> None:
    """Set the bits of a family in cleared lines, or with `dual` those of its transpose."""
    for row in range(len(starts) - 1):
        for at in range(Word(starts[row]), Word(starts[row + 1])):
            line, item = (items[at], row) if dual else (row, items[at])
            lines[Word(line), Word(item >> 6)] |= bit(item)


class DistinctLines:
    """Up to `capacity` different sets of `width` bits, numbered in the order of their arrival."""

    def __init__(self, capacity: int, width: int) -> None:
        self.count = 0
        self.width = width
        self.lines = np.empty((capacity + BLOCK_WORDS, word_count(width)), np.uint64)
        """The sets, with enough lines to spare that a block can be loaded from any of them."""
        self.sizes = np.empty(capacity, np.int32)
        self._slots = empty_slots(capacity)

    def add(self, lines: Words) -> Indices:
        """Add the lines that are new, and return the number of each. Later words are ignored."""
        numbers = np.empty(len(lines), np.int32)
        self.count = _add_lines(lines, numbers, self._slots, self.lines, self.sizes, self.count)
        return numbers

    def reserve(self, more: int) -> None:
        """Make room for `more` sets. Arrays that this replaces keep their contents."""
        if self.count + more > len(self.sizes):
            larger = DistinctLines(2 ** (self.count + more).bit_length(), self.width)
            larger.add(self.lines[: self.count])
            self.lines, self.sizes, self._slots = larger.lines, larger.sizes, larger._slots


@kernel
def _add_lines(
    lines: Words, numbers: Indices, slots: Indices, known: Words, sizes: Indices, count: int
) -> int:
    # A constant width lets the compiler unroll the loops over words, for the commonest shapes.
    table = slots, known, sizes
    if known.shape[1] == 1:
        return _add_words(lines, 1, numbers, table, count)
    if known.shape[1] == 2:
        return _add_words(lines, 2, numbers, table, count)
    return _add_words(lines, known.shape[1], numbers, table, count)


@inlined
def _add_words(
    lines: Words, words: int, numbers: Indices, table: tuple[Indices, Words, Indices], count: int
) -> int:
    """Look each line up, and append it to the known ones if it is new. Return the new count."""
    slots, known, sizes = table
    for line in range(len(lines)):
        if len(slots) > _CACHED_SLOTS and line + 2 * AHEAD < len(lines):
            prefetch(slots, _home(lines, line + 2 * AHEAD, words, slots))
            prefetch(known, (slots[Word(_home(lines, line + AHEAD, words, slots))] - 1) * words)
        slot = _home(lines, line, words, slots)
        while slots[Word(slot)]:
            other, word = Word(slots[Word(slot)] - 1), 0
            while word < words and known[other, word] == lines[line, word]:
                word += 1
            if word == words:
                break
            slot = (slot + 1) & (len(slots) - 1)
        else:
            size = word = 0
            while word < words:
                known[count, word] = lines[line, word]
                size += popcount(lines[line, word])
                word += 1
            sizes[count] = size
            count += 1
            slots[slot] = count
        numbers[line] = slots[Word(slot)] - 1
    return count


@inlined
def _home(lines: Words, line: int, words: int, slots: Indices) -> int:
    digest = ZERO
    for word in range(words):
        digest = mixed(digest, lines[Word(line), word])
    return first_slot(digest, slots)


def transpose(lines: Words, chosen: Indices, width: int) -> Words:
    """Return `width` lines of whole blocks: line `j` has `i` if line `chosen[i]` has `j`."""
    columns = block_lines(64 * word_count(width), len(chosen))
    _transpose(lines, chosen, columns)
    return columns[:width]


@kernel
def _transpose(lines: Words, chosen: Indices, columns: Words) -> None:
    """Transpose 64 x 64 squares by swapping ever smaller quarters, 16 squares at a time."""
    for word in range(len(columns) >> 6):
        top = word << 6
        for lane in range(columns.shape[1]):
            filled = min(64, len(chosen) - (lane << 6))
            for row in range(64):
                value = ZERO
                if row < filled:
                    value = lines[Word(chosen[Word((lane << 6) + row)]), word]
                columns[Word(top + row), lane] = value
        for lane in range(0, columns.shape[1], BLOCK_WORDS):
            half, mask = 32, ALL >> Word(32)
            while half:
                shift, row = repeated(Word(half)), 0
                while row < 64:
                    upper = load(columns, top + row, lane)
                    lower = load(columns, top + row + half, lane)
                    swapped = ((upper >> shift) ^ lower) & repeated(mask)
                    store(upper ^ (swapped << shift), columns, top + row, lane)
                    store(lower ^ swapped, columns, top + row + half, lane)
                    row = (row + half + 1) & ~half
                half >>= 1
                mask ^= mask << Word(half)


@inlined
def append_members(members: Word, base: int, out: Indices, used: int) -> int:
    """Write `base` plus the position of each bit to `out` from `used` on. Return the new end."""
    while members:
        out[Word(used)] = base + lowest(members)
        members &= members - ONE
        used += 1
    return used


@inlined
def narrowed(block: Block, lines: Words, word: int, selectors: Words, selector: int) -> Block:
    """Intersect `block` with some of `lines`, each at `word`, and stop early if it runs empty.

    The set `selectors[selector]` has the numbers of the lines to use.
    """
    for at in range(selectors.shape[1]):
        chosen = selectors[Word(selector), at]
        if chosen:
            while chosen:
                block = block & load(lines, (at << 6) + lowest(chosen), word)
                chosen &= chosen - ONE
            if not occupied(block):
                break
    return block


@inlined
def bits_below(end: int) -> Word:
    """Return the word in which the bits below position `end` are set."""
    return ALL if end >= 64 else bit(end) - ONE


@inlined
def fill_below(lines: Words, line: int, end: int) -> None:
    """Make a line the set of all positions below `end`."""
    for word in range(lines.shape[1]):
        lines[line, word] = ALL if word < end >> 6 else ZERO
    if end & 63:
        lines[line, end >> 6] = bit(end) - ONE
