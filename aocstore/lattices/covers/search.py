"""Find the parents and the labels of concepts, given all intents in order of size.

The parents of an intent are its maximal proper intersections with rows, so each concept is
independent of the others, and an iceberg holds all that it needs. Three steps find them:

1. Look up the intent without each of its attributes. That finds most parents. All others have
   the attributes dropped so, the *required* ones, and lack at least two of the *open* ones.
2. Compare the rows of the few objects that have a rare attribute of the intent.
3. For the remaining objects, narrow the bit columns of the frequent attributes greedily.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aocstore.columns import BitColumns
from aocstore.family import Family, Indices, Offsets
from aocstore.kernels.bitsets import block_count, block_lines
from aocstore.kernels.hashing import empty_slots, first_slot, mixed
from aocstore.kernels.jit import inlined, kernel
from aocstore.kernels.machine import (
    AHEAD,
    BLOCK_BITS,
    BLOCK_WORDS,
    ZERO,
    Word,
    bit,
    load,
    occupied,
    prefetch,
    store,
)
from aocstore.kernels.sparse import seek, transpose
from aocstore.kernels.threads import EFFORT, collect, run_sliced
from aocstore.packed import Words

_Line = NDArray[np.uint64]

_NOWHERE = -1
_REQUIRED = 1 << 32  # added to a count of attributes, to count the required ones beside it
_LOOKUP_EFFORT = 4


class Index(NamedTuple):
    """The intents, and a table that finds one by the sum of its attributes' codes."""

    starts: Offsets
    items: Indices
    digests: _Line
    slots: Indices
    """A concept's position plus one, under as many bits of its digest as there is room for."""


class _Table(NamedTuple):
    """The different rows of the context, in three forms."""

    rows: Family
    columns: Family
    lines: Indices
    """For each attribute its line in `bits`, or -1 if it is rare."""
    bits: Words
    """The last line has all objects."""


class _Scratch(NamedTuple):
    """What one thread writes to. `tallies`, `marks` and `seen` are zero between concepts."""

    required: Indices
    """The lines of the frequent required attributes."""
    wanted: Indices
    tallies: Offsets
    marks: _Line
    """For each attribute of the intent, its bit in a signature."""
    seen: Words
    visited: Indices
    witnesses: Indices
    """Objects whose intersections with the intent are maximal so far."""
    signatures: _Line
    is_open: NDArray[np.bool_]
    """For each place in the intent, whether it has a frequent open attribute."""
    lacking: Indices
    blocks: Words
    """Three sets of objects, each as its blocks that are not empty."""
    words: Indices
    """Where each of `blocks` starts in a column."""


def index(intents: Family, width: int) -> tuple[Index, Indices]:
    """Return the table, and for each attribute the first concept that has it, or -1."""
    table = Index(*intents, np.empty(intents.length, np.uint64), empty_slots(intents.length))
    firsts = np.full(width, _NOWHERE, np.int32)
    run_sliced(lambda _, first, last: _enter(table, firsts, first, last), intents.length, 1)
    return table, firsts


def positions(table: Index, sets: Family) -> Indices:
    """Return the concept whose intent is each set, or -1."""
    found = np.empty(sets.length, np.int32)
    _find_all(table, *sets, found)
    return found


def parents(table: Index, count: int, rows: Family, width: int, threads: int) -> Family:
    """Return the parents of the first `count` concepts. `rows` has no row twice."""
    columns, height = transpose(rows, width), rows.length
    frequent = BitColumns.of(columns, height, block_count(height) * BLOCK_WORDS)
    bits = block_lines(len(frequent.bits), height)
    bits[:] = frequent.bits
    context = _Table(rows, columns, frequent.lines, bits)
    scratches = [_scratch(height, width) for _ in range(threads)]

    def step(thread: int, first: int, last: int, sizes: Offsets, out: Indices) -> tuple[int, int]:
        return _parents(table, context, scratches[thread], first, last, sizes, out)

    return collect(step, count, threads, height, min(len(table.items), 8 * count))


def _scratch(height: int, width: int) -> _Scratch:
    blocks = 3 * block_count(height)
    spare = width + 32  # keeps the short arrays of different threads in different cache lines
    return _Scratch(
        required=np.empty(spare, np.int32),
        wanted=np.empty(spare, np.int32),
        tallies=np.zeros(spare, np.int64),
        marks=np.zeros(spare, np.uint64),
        seen=np.zeros((1, block_count(height) * BLOCK_WORDS), np.uint64),
        visited=np.empty(height, np.int32),
        witnesses=np.empty(height, np.int32),
        signatures=np.empty(height, np.uint64),
        is_open=np.empty(spare + 64, np.bool_),
        lacking=np.empty(spare, np.int32),
        blocks=block_lines(blocks, BLOCK_BITS),
        words=np.empty(blocks + 32, np.int32),
    )


@inlined
def _code(attribute: int) -> Word:
    code = mixed(mixed(ZERO, Word(attribute + 1)), ZERO)
    return code ^ (code >> Word(32))


@inlined
def _digest(items: Indices, start: int, end: int) -> Word:
    digest = ZERO
    for at in range(Word(start), Word(end)):
        digest += _code(items[at])
    return digest


@inlined
def _tag(digest: Word, slots: Indices) -> int:
    return int(np.int64(digest) & 0x7FFFFFFF & -(len(slots) >> 1))


@kernel
def _enter(table: Index, firsts: Indices, first: int, last: int) -> int:
    starts, items, digests, slots = table
    last = min(last, first + EFFORT // 16)
    for concept in range(first, last):
        digests[concept] = _digest(items, starts[concept], starts[concept + 1])
        for at in range(Word(starts[concept]), Word(starts[concept + 1])):
            if firsts[Word(items[at])] < 0:
                firsts[items[at]] = concept
    for concept in range(first, last):
        prefetch(slots, first_slot(digests[min(concept + AHEAD, last - 1)], slots))
        slot = first_slot(digests[concept], slots)
        while slots[Word(slot)]:
            slot = (slot + 1) & (len(slots) - 1)
        slots[Word(slot)] = _tag(digests[concept], slots) | (concept + 1)
    return last


@inlined
def _find(table: Index, digest: Word, wanted: Indices, start: int, size: int, gap: int) -> int:
    """Look up the `size` items of `wanted` from `start`, stepping over the one at offset `gap`."""
    starts, items, _, slots = table
    slot, tag = first_slot(digest, slots), _tag(digest, slots)
    while slots[Word(slot)]:
        concept = (slots[Word(slot)] ^ tag) - 1
        if concept + 1 < len(slots) >> 1:
            other = starts[Word(concept)]
            if starts[Word(concept + 1)] - other == size:
                at = 0
                while (
                    at < size and items[Word(other + at)] == wanted[Word(start + at + (at >= gap))]
                ):
                    at += 1
                if at == size:
                    return int(concept)
        slot = (slot + 1) & (len(slots) - 1)
    return _NOWHERE


@inlined
def _find_set(table: Index, items: Indices, start: int, end: int) -> int:
    return _find(table, _digest(items, start, end), items, start, end - start, end - start)


@kernel
def _find_all(table: Index, starts: Offsets, items: Indices, found: Indices) -> None:
    for line in range(len(found)):
        found[line] = _find_set(table, items, starts[line], starts[line + 1])


@kernel
def _parents(
    table: Index,
    context: _Table,
    scratch: _Scratch,
    first: int,
    last: int,
    sizes: Offsets,
    out: Indices,
) -> tuple[int, int]:
    starts, items, digests, slots = table
    concept, used, effort = first, 0, 0
    while concept < last and effort < EFFORT and used + len(scratch.visited) <= len(out):
        ahead = min(concept + 2, last - 1)
        for at in range(Word(starts[ahead]), Word(starts[ahead + 1])):
            prefetch(slots, first_slot(digests[ahead] - _code(items[at]), slots))
        start, size, before = starts[concept], starts[concept + 1] - starts[concept], used
        for place in range(size):
            digest = digests[concept] - _code(items[Word(start + place)])
            parent = _find(table, digest, items, start, size - 1, place)
            scratch.is_open[place] = parent < 0
            if parent >= 0:
                out[Word(used)] = parent
                used += 1
        effort += _LOOKUP_EFFORT * (size + 1)
        if size - (used - before) >= 2:
            used, spent = _distant_parents(table, context, scratch, start, size, out, used)
            effort += spent
        sizes[concept] = used - before
        concept += 1
    return concept, used


@inlined
def _distant_parents(
    table: Index, context: _Table, scratch: _Scratch, start: int, size: int, out: Indices, used: int
) -> tuple[int, int]:
    """Append the parents that lack two or more attributes. Returns `used` and the effort."""
    items, columns, required = table.items, context.columns, scratch.required
    required_count = rare_count = 0
    pivot, pivot_support = _NOWHERE, len(scratch.visited) + 1
    for place in range(size):
        attribute = items[Word(start + place)]
        line = context.lines[Word(attribute)]
        if line >= 0:
            required[Word(required_count)] = line
            required_count += not scratch.is_open[place]
        else:
            rare_count += 1
            support = columns.starts[attribute + 1] - columns.starts[attribute]
            if not scratch.is_open[place] and support < pivot_support:
                pivot, pivot_support = attribute, support
    visited = effort = 0
    is_done = False
    if rare_count:
        visited, effort = _visit(context, scratch, items, start, size, required_count, pivot)
        used, is_done, spent = _by_rows(table, context, scratch, start, size, visited, out, used)
        effort += spent
    if pivot < 0 and not is_done:
        used, spent = _by_bits(table, context, scratch, start, size, required_count, out, used)
        effort += spent
    for at in range(visited):
        scratch.seen[0, scratch.visited[at] >> 6] = ZERO
    return used, effort


@inlined
def _visit(
    context: _Table,
    scratch: _Scratch,
    items: Indices,
    start: int,
    size: int,
    required_count: int,
    pivot: int,
) -> tuple[int, int]:
    """List the objects with a rare attribute, or with `pivot`, and all frequent required ones."""
    columns, seen = context.columns, scratch.seen
    visited = effort = 0
    for place in range(size):
        attribute = items[Word(start + place)]
        if attribute == pivot or (pivot < 0 and context.lines[attribute] < 0):
            effort += columns.starts[attribute + 1] - columns.starts[attribute]
            for at in range(Word(columns.starts[attribute]), Word(columns.starts[attribute + 1])):
                row = columns.items[at]
                word = Word(row >> 6)
                fresh = bit(row) & ~seen[0, word]
                for number in range(required_count):
                    fresh &= context.bits[Word(scratch.required[number]), word]
                if fresh:
                    seen[0, word] |= fresh
                    scratch.visited[Word(visited)] = row
                    prefetch(context.rows.items, context.rows.starts[Word(row)])
                    visited += 1
    return visited, effort


@inlined
def _by_rows(
    table: Index,
    context: _Table,
    scratch: _Scratch,
    start: int,
    size: int,
    visited: int,
    out: Indices,
    used: int,
) -> tuple[int, bool, int]:
    """Append the parents that visited objects witness, and tell whether there can be no more."""
    rows, tallies, marks, wanted = context.rows, scratch.tallies, scratch.marks, scratch.wanted
    whole = 0
    for place in range(size):
        attribute = table.items[start + place]
        tallies[attribute] = 1 if scratch.is_open[place] else 1 + _REQUIRED
        marks[attribute] = bit(place)
        whole += tallies[attribute]
    count = effort = 0
    for number in range(visited):
        row, tally, signature = scratch.visited[number], 0, ZERO
        for at in range(Word(rows.starts[row]), Word(rows.starts[row + 1])):
            tally += tallies[Word(rows.items[at])]
            signature |= marks[Word(rows.items[at])]
        if 0 < whole - tally < _REQUIRED:
            count = _offer(rows, scratch, count, row, signature, size <= 64)
        effort += rows.starts[row + 1] - rows.starts[row] + count

    most_frequent = 0
    for number in range(count):
        row, length, frequent = scratch.witnesses[number], 0, 0
        for at in range(Word(rows.starts[row]), Word(rows.starts[row + 1])):
            if tallies[Word(rows.items[at])]:
                wanted[length] = rows.items[at]
                frequent += context.lines[rows.items[at]] >= 0
                length += 1
        most_frequent = max(most_frequent, frequent)
        out[used] = _find_set(table, wanted, 0, length)
        used += 1

    length, has_pivot = 0, False
    for place in range(size):
        attribute = table.items[start + place]
        tallies[attribute], marks[attribute] = 0, ZERO
        if context.lines[attribute] >= 0:
            wanted[length] = attribute
            length += 1
        else:
            has_pivot |= not scratch.is_open[place]
    # Any other parent lies within the frequent part of the intent.
    if has_pivot or (count > 0 and most_frequent == length):
        return used, True, effort
    parent = _find_set(table, wanted, 0, length)
    if parent >= 0:
        out[used] = parent
        used += 1
    return used, parent >= 0, effort


@inlined
def _offer(
    rows: Family, scratch: _Scratch, count: int, row: int, signature: Word, is_exact: bool
) -> int:
    """Add an object to the `count` witnesses unless one outdoes it, and drop those it outdoes."""
    witnesses, signatures, kept = scratch.witnesses, scratch.signatures, 0
    for at in range(count):
        other, theirs = witnesses[at], signatures[at]
        if not signature & ~theirs and (is_exact or _shares_more(rows, scratch, other, row)):
            return count  # in an antichain, nothing has been dropped before this
        if theirs & ~signature or not (is_exact or _shares_more(rows, scratch, row, other)):
            witnesses[Word(kept)], signatures[Word(kept)] = other, theirs
            kept += 1
    witnesses[kept], signatures[kept] = row, signature
    return kept + 1


@inlined
def _shares_more(rows: Family, scratch: _Scratch, row: int, other: int) -> bool:
    """Tell whether `row` has all that `other` has of the intent."""
    at, end = rows.starts[row], rows.starts[row + 1]
    for place in range(rows.starts[other], rows.starts[other + 1]):
        attribute = rows.items[place]
        if scratch.tallies[attribute]:
            at = seek(rows.items, at, end, attribute)
            if at == end or rows.items[at] != attribute:
                return False
    return True


@inlined
def _by_bits(
    table: Index,
    context: _Table,
    scratch: _Scratch,
    start: int,
    size: int,
    required_count: int,
    out: Indices,
    used: int,
) -> tuple[int, int]:
    """Append the parents that have only frequent attributes, and not all of those.

    Narrowing the candidate objects by each column that leaves some ends in a maximal set of
    attributes. The candidates that have nothing beyond that set then go, until none is left.
    """
    items, bits, lines = table.items, context.bits, context.lines
    blocks, words, lacking = scratch.blocks, scratch.words, scratch.lacking
    third, open_count = len(blocks) // 3, 0
    for place in range(size):
        lacking[Word(open_count)] = line = lines[Word(items[Word(start + place)])]
        open_count += scratch.is_open[place] & (line >= 0)
    count, effort = 0, third * size
    for word in range(0, bits.shape[1], BLOCK_WORDS):
        block = load(bits, len(bits) - 1, word)
        for at in range(required_count):
            block = block & load(bits, scratch.required[at], word)
        if occupied(block):
            extent = block
            for at in range(open_count):
                extent = extent & load(bits, lacking[at], word)
            store(block ^ extent, blocks, count, 0)
            words[Word(count)] = word
            count += occupied(block ^ extent) != ZERO
    while count:
        effort += 2 * count * size
        source, live, target, length, lacking_count = 0, count, third, 0, 0
        for place in range(size):
            attribute = items[Word(start + place)]
            line = lines[Word(attribute)]
            left = 1 if line >= 0 else 0
            if left and scratch.is_open[place]:
                left = 0
                for at in range(source, source + live):
                    block = load(blocks, at, 0) & load(bits, line, words[Word(at)])
                    store(block, blocks, target + left, 0)
                    words[Word(target + left)] = words[Word(at)]
                    left += occupied(block) != ZERO
                lacking[Word(lacking_count)] = line
                lacking_count += left == 0
                if left:
                    source, live, target = target, left, 3 * third - target
            scratch.wanted[Word(length)] = attribute
            length += left > 0
        # An object that has a rare attribute besides witnesses a larger set.
        outdone = ZERO
        for at in range(source, source + live):
            outdone |= occupied(load(blocks, at, 0) & load(scratch.seen, 0, words[Word(at)]))
        if not outdone:
            out[Word(used)] = _find_set(table, scratch.wanted, 0, length)
            used += 1
        left = 0
        for at in range(count):
            block = spent = load(blocks, at, 0)
            word = words[at]
            for number in range(lacking_count):
                spent = spent ^ (spent & load(bits, lacking[number], word))
            store(block ^ spent, blocks, left, 0)
            words[Word(left)] = word
            left += occupied(block ^ spent) != ZERO
        count = left
    return used, effort
