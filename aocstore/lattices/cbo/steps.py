"""The compiled steps of Close-by-One (Kuznetsov, 1993), on tables as in LCM (Uno et al., 2004).

A concept's *table* has the rows of its extent, cut down to the items that still matter. Items are
numbered afresh in each table: first the *candidates*, commonest first, then the *barred* ones. The
child for candidate `j` may add only candidates below `j`, and is canonical if no item above `j` is
in all its rows. Rows with the same candidates stay together in all descendants, so they are merged
into one with a weight, which keeps the barred items that they share.

A table is one array of integers: a header, the attribute class of each candidate, where each
candidate's occurrences start, the rows, and the occurrences, which are positions of rows. A row is
a header, its candidates and its barred items.

Once a child has at most 64 rows, each of its columns is a machine word, and its whole subtree is
searched on words. Both stacks are arrays, so the search can pause after any step.
"""

from typing import NamedTuple

import numpy as np

from aocstore.family import Indices, Offsets
from aocstore.kernels.hashing import mixed
from aocstore.kernels.jit import inlined, kernel
from aocstore.kernels.machine import (
    BLOCK_WORDS,
    ONE,
    ZERO,
    Word,
    bit,
    highest,
    load,
    lowest,
    occupied,
    popcount,
    repeated,
)
from aocstore.packed import Words

CANDIDATES, ITEMS, SIZE, HEADER = range(4)  # a table's header
WEIGHT, OPEN, LENGTH, ROW_HEADER = range(4)  # a row's header; OPEN counts its candidates
TABLE, MARKS, NEXT, LAST, INTENT, FRAME = range(6)  # a frame of the stack of tables
DEPTH, LEVEL, PLANES, OFFERED, KNOWN, FOUND, EFFORT_LEFT, STATE = range(8)
FINISHED, PAUSED, NEEDS_ARENA, NEEDS_COLUMNS = range(4)
WORD_ROWS = 64

# Why a candidate has no child: a later one has the same rows, or a barred item has them all.
_TWIN, _DOOMED = 1, 2
_HALF = Word(32)


class Scratch(NamedTuple):
    """What turning a table into a child's needs. `tallies` and `flags` are zero between steps."""

    tallies: Words
    touched: Indices
    numbers: Indices
    barred: Indices
    flags: Indices
    buckets: Indices
    slots: Indices
    intent: Indices
    """The attribute classes added on the way to the current table's concept."""


class WordStack(NamedTuple):
    """The search on words. A level is a run of `columns`: candidates, then barred items."""

    columns: Words
    levels: Offsets
    planes: Words
    """Word `p` has the rows whose weight has bit `p`."""
    offered: Words
    """The first level's candidates with their repetitions, from which intents are read."""
    offered_classes: Indices
    seen: Words


class Output(NamedTuple):
    """Where concepts are listed, with unsorted intents. With no `supports`, they are counted."""

    starts: Offsets
    items: Indices
    supports: Indices
    class_starts: Offsets
    class_members: Indices
    longest: int


@kernel
def seed(
    starts: Offsets, items: Indices, chosen: Indices, weights: Indices, table: Indices
) -> None:
    """Fill a zeroed table whose last candidate, which is no attribute, has the top as its child."""
    candidates = table[CANDIDATES]
    for item in range(candidates):
        table[HEADER + item] = item
    occurrence = table[HEADER + 2 * candidates - 1] = HEADER + 2 * candidates + 1
    row = table[HEADER + 2 * candidates] = occurrence + len(chosen)
    for at in range(len(chosen)):
        start, end = starts[chosen[at]], starts[chosen[at] + 1]
        table[occurrence + at] = row
        table[row + WEIGHT] = weights[at]
        table[row + OPEN] = table[row + LENGTH] = end - start
        row += ROW_HEADER
        for source in range(Word(start), Word(end)):
            table[Word(row)] = items[source]
            row += 1


@inlined
def _occurrences(table: Indices, candidate: int) -> tuple[int, int]:
    at = HEADER + table[CANDIDATES] + candidate
    return table[at], table[at + 1]


@kernel
def close(
    table: Indices, marks: Indices, chosen: int, as_words: bool, scratch: Scratch, known: int
) -> tuple[int, int, int, int]:
    """Tally the items in the rows of candidate `chosen`, and add its closure to `known` classes.

    A tally is the item's column if `as_words`, or else its weight and its number of rows. Returns
    the steps taken, the support or 0 if the child is not canonical, the new size of the intent, and
    the number of items left in `touched` and `tallies` for the child's table.
    """
    tallies, touched = scratch.tallies, scratch.touched
    first, last = _occurrences(table, chosen)
    rows = table[first:last]
    steps = support = count = 0
    full = ZERO
    for at in range(len(rows)):
        row = rows[at]
        weight, length = table[Word(row + WEIGHT)], table[Word(row + LENGTH)]
        share = bit(at) if as_words else (Word(weight) << _HALF) | ONE
        full += share
        support += weight
        steps += length + 4
        for place in range(Word(row + ROW_HEADER), Word(row + ROW_HEADER + length)):
            item = np.uint32(table[place])
            tally = tallies[item]
            tallies[item] = tally + share
            touched[Word(count)] = item
            count += tally == ZERO
    witness = chosen
    for at in range(count):
        if tallies[np.uint32(touched[at])] == full:
            witness = max(witness, touched[at])
    kept = 0
    for at in range(count):
        other = np.uint32(touched[at])
        if tallies[other] == full:
            if witness == chosen:
                scratch.intent[known] = table[HEADER + other]
                known += 1
            elif chosen <= other < min(witness, table[CANDIDATES]):
                marks[other] = _TWIN if witness < table[CANDIDATES] else _DOOMED
        elif witness == chosen and marks[other] != _DOOMED:
            touched[Word(kept)] = other
            kept += 1
            continue
        tallies[other] = ZERO
        scratch.numbers[other] = -1
    return steps + 8 * count, support if witness == chosen else 0, known, kept


@inlined
def _accumulate(counts: Indices, start: int) -> int:
    """Replace counts by where their runs start, and return where the last one ends."""
    for at in range(len(counts)):
        size = counts[at]
        counts[at] = start
        start += size
    return start


@inlined
def _clear(values: Indices) -> None:
    for at in range(len(values)):
        values[at] = 0


@kernel
def project(
    table: Indices, chosen: int, kept: int, min_support: int, scratch: Scratch, child: Indices
) -> None:
    """Write the table of the child that `close` has just tallied. Takes time linear in its rows."""
    tallies, touched, numbers = scratch.tallies, scratch.touched, scratch.numbers
    first, last = _occurrences(table, chosen)
    rows = table[first:last]
    buckets = scratch.buckets[: len(rows) + 1]
    _clear(buckets)
    for at in range(kept):
        tally = tallies[touched[at]]
        if touched[at] < chosen and tally >> _HALF >= Word(min_support):
            buckets[len(rows) - np.uint32(tally)] += 1
    items = candidates = _accumulate(buckets, 0)
    for at in range(kept):
        item = touched[at]
        tally = tallies[item]
        if tally >> _HALF < Word(min_support):
            numbers[item] = -1
        elif item < chosen:
            bucket = len(rows) - np.uint32(tally)
            numbers[item] = buckets[bucket]
            child[HEADER + buckets[bucket]] = table[HEADER + item]
            buckets[bucket] += 1
        else:
            numbers[item] = items
            items += 1
        tallies[item] = ZERO
    child[CANDIDATES], child[ITEMS] = candidates, items
    starts = child[HEADER + candidates : HEADER + 2 * candidates + 1]
    _clear(starts)
    count, end = 0, HEADER + 2 * candidates + 1
    if candidates:
        count, end = _merge_rows(table, rows, scratch, child, end)
    child[SIZE] = _accumulate(starts[1:], end)
    starts[0] = end
    for at in range(count):
        row = buckets[at]
        for place in range(Word(row + ROW_HEADER), Word(row + ROW_HEADER + child[row + OPEN])):
            cursor = np.uint32(child[place] + 1)
            child[np.uint32(starts[cursor])] = row
            starts[cursor] += 1


@inlined
def _merge_rows(
    table: Indices, rows: Indices, scratch: Scratch, child: Indices, end: int
) -> tuple[int, int]:
    """Write renumbered rows from `end`, list them in `buckets` and count each candidate's."""
    numbers, barred, flags = scratch.numbers, scratch.barred, scratch.flags
    candidates, count = child[CANDIDATES], 0
    bits = highest(Word(len(rows))) + 2
    slots = scratch.slots[: 1 << bits]
    _clear(slots)
    for at in range(len(rows)):
        row = rows[at]
        first = top = end + ROW_HEADER
        rest = 0
        source = row + ROW_HEADER
        for place in range(Word(source), Word(source + table[Word(row + LENGTH)])):
            number = numbers[np.uint32(table[place])]
            child[Word(top)] = barred[Word(rest)] = number
            top += np.uint32(number) < np.uint32(candidates)
            rest += number >= candidates
        size = top - first
        if size == 0:
            continue
        digest = ONE
        for place in range(Word(first), Word(top)):
            digest = digest * Word(1_000_003) + Word(child[place])
        slot = np.int64(mixed(ZERO, digest) >> Word(64 - bits))
        while slots[Word(slot)]:
            same = slots[Word(slot)]
            if child[Word(same + OPEN)] == size:
                step = 0
                while step < size and (
                    child[Word(same + ROW_HEADER + step)] == child[Word(first + step)]
                ):
                    step += 1
                if step == size:
                    child[Word(same + WEIGHT)] += table[Word(row + WEIGHT)]
                    _keep_shared(child, same, barred[:rest], flags)
                    break
            slot = (slot + 1) & (len(slots) - 1)
        else:
            slots[Word(slot)] = scratch.buckets[Word(count)] = end
            count += 1
            child[Word(end + WEIGHT)] = table[Word(row + WEIGHT)]
            child[Word(end + OPEN)], child[Word(end + LENGTH)] = size, size + rest
            for place in range(Word(first), Word(top)):
                child[Word(HEADER + candidates + 1 + child[place])] += 1
            for step in range(rest):
                child[Word(top + step)] = barred[step]
            end = top + rest
    return count, end


@inlined
def _keep_shared(table: Indices, row: int, barred: Indices, flags: Indices) -> None:
    """Narrow a row's barred items to those in `barred`."""
    start = row + ROW_HEADER
    top, end = start + table[Word(row + OPEN)], start + table[Word(row + LENGTH)]
    if top < end:
        for at in range(len(barred)):
            flags[np.uint32(barred[at])] = 1
        for place in range(Word(top), Word(end)):
            item = table[Word(top)] = table[place]
            top += flags[np.uint32(item)]
        for at in range(len(barred)):
            flags[np.uint32(barred[at])] = 0
        table[Word(row + LENGTH)] = top - start


@inlined
def _weight(extent: Word, planes: Words, count: int) -> int:
    weight = 0
    while count:
        count -= 1
        weight = 2 * weight + popcount(extent & planes[Word(count)])
    return weight


@kernel
def _enter_words(
    table: Indices,
    chosen: int,
    kept: int,
    min_support: int,
    scratch: Scratch,
    stack: WordStack,
    state: Offsets,
) -> None:
    """Make the columns that `close` has just tallied the first level, most repetitions left out."""
    tallies, touched, planes, seen = scratch.tallies, scratch.touched, stack.planes, stack.seen
    first, last = _occurrences(table, chosen)
    rows, columns = table[first:last], stack.columns[0]
    plane_count = 0
    for at in range(len(rows)):
        weight = Word(table[rows[at] + WEIGHT])
        while plane_count <= highest(weight):
            planes[plane_count] = ZERO
            plane_count += 1
        while weight:
            planes[lowest(weight)] |= bit(at)
            weight &= weight - ONE
    bits = highest(Word(kept)) + 1
    for slot in range(1 << bits):
        seen[slot] = ZERO
    offered = barred = 0
    for at in range(kept):
        item = np.uint32(touched[at])
        column = tallies[item]
        tallies[item] = ZERO
        if min_support > 1 and _weight(column, planes, plane_count) < min_support:
            continue
        stack.offered[0, Word(offered)] = columns[Word(barred)] = column
        stack.offered_classes[Word(offered)] = table[HEADER + min(item, chosen)]
        offered += item < chosen
        barred += item > chosen
    # Barred columns go first, so that a candidate equal to one is left out.
    for at in range(offered):
        columns[Word(barred + at)] = stack.offered[0, at]
    distinct = distinct_barred = 0
    spare = columns[kept:]
    for at in range(barred + offered):
        column = spare[Word(distinct)] = columns[at]
        home = mixed(ZERO, column) >> Word(64 - bits)
        is_new = seen[home] != column
        seen[home] = column
        distinct += is_new
        distinct_barred += is_new & (at < barred)
    buckets = scratch.buckets[: len(rows)]
    _clear(buckets)
    for at in range(distinct_barred, distinct):
        buckets[Word(len(rows) - popcount(spare[Word(at)]))] += 1
    candidates = _accumulate(buckets, 0)
    for at in range(distinct_barred, distinct):
        bucket = Word(len(rows) - popcount(spare[Word(at)]))
        columns[np.uint32(buckets[bucket])] = spare[Word(at)]
        buckets[bucket] += 1
    for at in range(distinct_barred):
        columns[Word(candidates + at)] = spare[at]
    levels = stack.levels
    levels[0, 0], levels[0, 1], levels[0, 2], levels[0, 3] = 0, 0, candidates, distinct
    state[LEVEL], state[PLANES], state[OFFERED] = 0, plane_count, offered


@inlined
def _holders(columns: Words, start: int, end: int, extent: Word) -> Word:
    """Return a bit for each column of the block at `start`, before `end`, that contains `extent`."""
    wanted = repeated(extent)
    lacking = occupied((load(columns, 0, start) & wanted) ^ wanted)
    return ~lacking & (bit(min(end - start, BLOCK_WORDS)) - ONE)


@inlined
def _is_full(out: Output, found: int) -> bool:
    return bool(found == len(out.supports) or out.starts[found] + out.longest > len(out.items))


@inlined
def _list(out: Output, found: int, classes: Indices, support: int) -> int:
    """Write a concept, and return the size of its intent."""
    end = out.starts[found]
    for at in range(len(classes)):
        group = np.uint32(classes[at])
        for place in range(Word(out.class_starts[group]), Word(out.class_starts[group + 1])):
            out.items[Word(end)] = out.class_members[place]
            end += 1
    out.starts[found + 1], out.supports[found] = end, support
    return int(end - out.starts[found])


@kernel
def _search_words(
    min_support: int, intent: Indices, stack: WordStack, state: Offsets, out: Output
) -> int:
    columns, levels, flat = stack.columns, stack.levels, stack.columns[0]
    level, found, effort = state[LEVEL], state[FOUND], state[EFFORT_LEFT]
    first, at, middle, end = levels[level, 0], levels[level, 1], levels[level, 2], levels[level, 3]
    is_listing, outcome = len(out.supports) > 0, FINISHED
    while True:
        if at == middle:
            level -= 1
            if level < 0:
                break
            end = first
            first, at = levels[Word(level), 0], levels[Word(level), 1]
            middle = levels[Word(level), 2]
            continue
        if effort <= 0 or (is_listing and _is_full(out, found)):
            outcome = PAUSED
            break
        if 2 * end - first + BLOCK_WORDS > len(flat):
            outcome = NEEDS_COLUMNS
            break
        extent = flat[Word(at)]
        at += 1
        effort -= 8 + end - first
        if min_support > 1 and _weight(extent, stack.planes, state[PLANES]) < min_support:
            flat[Word(at - 1)] = ZERO
            continue
        block = at + ((end - at) & -BLOCK_WORDS)
        holders = _holders(columns, block, end, extent)
        while not holders and block > at:
            block -= BLOCK_WORDS
            holders = _holders(columns, block, end, extent)
        if holders:
            if block + highest(holders) >= middle:  # then it fails below its later siblings too
                flat[Word(at - 1)] = ZERO
            continue
        if is_listing:
            known = state[KNOWN]
            for block in range(0, state[OFFERED], BLOCK_WORDS):
                holders = _holders(stack.offered, block, state[OFFERED], extent)
                while holders:
                    intent[Word(known)] = stack.offered_classes[Word(block + lowest(holders))]
                    known += 1
                    holders &= holders - ONE
            support = _weight(extent, stack.planes, state[PLANES])
            effort -= _list(out, found, intent[:known], support) + (state[OFFERED] >> 2)
        found += 1
        if not extent & (extent - ONE):
            continue
        top = end
        for place in range(Word(first), Word(at - 1)):
            column = flat[Word(top)] = flat[place] & extent
            top += column - ONE < extent - ONE  # neither empty nor the whole extent
        if top > end:
            levels[Word(level), 0], levels[Word(level), 1] = first, at
            levels[Word(level), 2] = middle
            level += 1
            middle = top
            for place in range(Word(at), Word(end)):
                column = flat[Word(top)] = flat[place] & extent
                top += column != ZERO
            first, at, end = end, end, top
    if level >= 0:
        levels[level, 0], levels[level, 1] = first, at
        levels[level, 2], levels[level, 3] = middle, end
    state[LEVEL], state[FOUND], state[EFFORT_LEFT] = level, found, effort
    return outcome


@kernel
def advance(
    root: Indices,
    min_support: int,
    arena: Indices,
    frames: Offsets,
    scratch: Scratch,
    stack: WordStack,
    state: Offsets,
    out: Output,
) -> int:
    """Search on from `state`, and say why it stopped. `root` is the first table, and only read."""
    is_listing = len(out.supports) > 0
    while state[DEPTH] >= 0:
        if state[LEVEL] >= 0:
            outcome = _search_words(min_support, scratch.intent, stack, state, out)
            if outcome != FINISHED:
                return outcome
        frame = frames[state[DEPTH]]
        chosen = frame[NEXT]
        if chosen == frame[LAST]:
            state[DEPTH] -= 1
            continue
        if state[EFFORT_LEFT] <= 0 or (is_listing and _is_full(out, state[FOUND])):
            return PAUSED
        table = arena[frame[TABLE] :] if state[DEPTH] else root
        marks, free = arena[frame[MARKS] :], frame[MARKS] + table[ITEMS]
        if free + table[SIZE] + table[ITEMS] + ROW_HEADER >= len(arena):
            return NEEDS_ARENA
        frame[NEXT] += 1
        if marks[chosen]:
            continue
        first, last = _occurrences(table, chosen)
        as_words = last - first <= WORD_ROWS
        steps, support, known, kept = close(table, marks, chosen, as_words, scratch, frame[INTENT])
        state[EFFORT_LEFT] -= 3 * steps
        if not support:
            continue
        if is_listing:
            state[EFFORT_LEFT] -= _list(out, state[FOUND], scratch.intent[:known], support)
        state[FOUND] += 1
        if kept and as_words:
            _enter_words(table, chosen, kept, min_support, scratch, stack, state)
            state[KNOWN] = known
        elif kept:
            child = arena[free:]
            project(table, chosen, kept, min_support, scratch, child)
            _clear(child[child[SIZE] : child[SIZE] + child[ITEMS]])
            state[DEPTH] += 1
            frame = frames[state[DEPTH]]
            frame[TABLE], frame[MARKS] = free, free + child[SIZE]
            frame[NEXT], frame[LAST], frame[INTENT] = 0, child[CANDIDATES], known
    return FINISHED
