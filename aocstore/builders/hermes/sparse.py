"""Hermes on ascending index arrays, in memory linear in the intents and the edges.

Attributes are renumbered by falling support, so an intent ends with its rarest one. Concepts are
grouped by that attribute, and ordered by size within a group. That is a linear extension, and
all that lies above a concept is in the groups of its own attributes.
"""

import numpy as np

from aocstore.family import Family, Indices, Offsets
from aocstore.kernels.duality import LineOrder
from aocstore.kernels.jit import inlined, kernel
from aocstore.kernels.machine import (
    BLOCK_WORDS,
    ONE,
    ZERO,
    Word,
    bit,
    highest,
    load,
    occupied,
    repeated,
)
from aocstore.kernels.ordering import rename, sort_by
from aocstore.kernels.sparse import clarify, is_subset, seek, take, transpose
from aocstore.kernels.threads import EFFORT, collect, thread_count
from aocstore.packed import Words

_OWN_BITS = 24  # of a signature, one for each of the commonest attributes; the others share
_STEPS_PER_ITEM = 32  # roughly what the search for parents takes


def order(rows: Family, width: int) -> LineOrder:
    chosen_rows, row_concepts = clarify(rows, largest_first=False)
    columns = transpose(rows, chosen_rows, width)
    chosen_columns, attribute_concepts = clarify(columns, largest_first=True)
    rows, width = transpose(columns, chosen_columns, len(chosen_rows)), len(chosen_columns)

    # Closures go first, since each is the smallest intent of its group.
    closures, homes = _closures(rows, columns, chosen_columns)
    lines = closures.joined(rows)
    groups = np.empty(lines.length, np.int32)
    _group(*lines, width, groups)
    by_group = sort_by(groups, width + 2)
    intents = take(lines, by_group.order[: by_group.starts[width + 1]])
    rename(row_concepts, by_group.places[width:])
    rename(homes, by_group.places)
    rename(attribute_concepts, homes)

    has_bottom = width > 0 and not len(columns.at(chosen_columns[-1]))
    covers = _parents(intents, by_group.starts, width, intents.length - has_bottom)
    if has_bottom:
        covers = _with_bottom(covers)
    return LineOrder(row_concepts, attribute_concepts, covers, largest_first=False)


def _closures(rows: Family, columns: Family, chosen: Indices) -> tuple[Family, Indices]:
    """Return the closures, and each one's position among the closures followed by the rows.

    One that equals a row is left empty. That of an attribute without objects is cut down to it.
    """
    width = len(chosen)
    homes = np.empty(width, np.int32)

    def step(thread: int, first: int, last: int, sizes: Offsets, out: Indices) -> tuple[int, int]:
        return _close(*rows, *columns, chosen, homes, first, last, sizes, out)

    threads = thread_count(len(rows.items) * 4)
    return collect(step, width, threads, largest=width, expected=4 * width), homes


@kernel
def _close(
    starts: Offsets,
    items: Indices,
    column_starts: Offsets,
    column_items: Indices,
    chosen: Indices,
    homes: Indices,
    first: int,
    last: int,
    sizes: Offsets,
    out: Indices,
) -> tuple[int, int]:
    """Narrow each attribute's shortest row by its others. Only commoner attributes can stay."""
    used = effort = 0
    for attribute in range(first, last):
        if effort > EFFORT or used + len(chosen) > len(out):
            return attribute, used
        top, bottom = column_starts[chosen[attribute]], column_starts[chosen[attribute] + 1]
        end, shortest = used, -1
        if top < bottom:
            shortest = column_items[top]
            at = starts[shortest]
            while items[at] < attribute:
                out[end] = items[at]
                at, end = at + 1, end + 1
        for entry in range(top + 1, bottom):
            if end == used:
                break
            at, stop = starts[column_items[entry]], starts[column_items[entry] + 1]
            effort += end - used
            candidates, end = end, used
            for candidate in range(used, candidates):
                item = out[Word(candidate)]
                at = seek(items, at, stop, item)  # stops at `attribute`, at the latest
                out[Word(end)] = item
                found = items[Word(at)] == item
                end += found
                at += found
        out[end] = attribute
        size = end + 1 - used
        effort += size
        homes[attribute] = attribute
        if top < bottom and size == starts[shortest + 1] - starts[shortest]:
            homes[attribute], size = len(chosen) + shortest, 0
        sizes[attribute] = size
        used += size
    return last, used


@kernel
def _group(starts: Offsets, items: Indices, width: int, groups: Indices) -> None:
    """Give 0 to the empty row, `a + 1` to lines that end in `a`, and more to emptied closures."""
    for line in range(len(groups)):
        if starts[line] < starts[line + 1]:
            groups[line] = items[starts[line + 1] - 1] + 1
        else:
            groups[line] = width + 1 if line < width else 0


def _parents(intents: Family, group_starts: Offsets, width: int, count: int) -> Family:
    entries = len(intents.items)
    threads = thread_count(entries * _STEPS_PER_ITEM)
    signatures = np.zeros((1, count + BLOCK_WORDS), np.uint64)
    _sign(*intents, signatures)
    scratch = [
        (
            np.zeros(width, np.int32),
            np.empty(width + 1, np.int64),
            np.empty((entries + 1, 3), np.int64),
        )
        for _ in range(threads)
    ]

    def step(thread: int, first: int, last: int, sizes: Offsets, out: Indices) -> tuple[int, int]:
        return _find_parents(
            *intents, group_starts, signatures, *scratch[thread], first, last, sizes, out
        )

    return collect(step, count, threads, largest=count, expected=entries)


@kernel
def _sign(starts: Offsets, items: Indices, signatures: Words) -> None:
    """Sum up each intent in a word, such that a subset has a subset of the bits."""
    for concept in range(signatures.shape[1] - BLOCK_WORDS):
        signature = ZERO
        for at in range(Word(starts[concept]), Word(starts[concept + 1])):
            shared = _OWN_BITS + int(np.uint32(items[at]) % np.uint32(64 - _OWN_BITS))
            signature |= bit(items[at] if items[at] < _OWN_BITS else shared)
        signatures[0, concept] = signature


@kernel
def _find_parents(
    starts: Offsets,
    items: Indices,
    group_starts: Offsets,
    signatures: Words,
    ranks: Indices,
    heads: Offsets,
    links: Offsets,
    first: int,
    last: int,
    sizes: Offsets,
    out: Indices,
) -> tuple[int, int]:
    """Visit each concept's subsets from the last back, and keep those in no parent found so far.

    `ranks` numbers the concept's attributes from 1, and is 0 for others. For each rank, `heads`
    starts a list of the parents that have that attribute. A link is (next, parent, mask), where
    the mask has the parent's ranks modulo 64, and so decides inclusion for up to 64 of them.
    """
    used = effort = 0
    for concept in range(first, last):
        if effort > EFFORT or used + len(sizes) > len(out):
            return concept, used
        start, size = starts[concept], starts[concept + 1] - starts[concept]
        for at in range(size):
            ranks[Word(items[Word(start + at)])] = at + 1
            heads[at + 1] = 0
        foreign = repeated(~signatures[0, concept])
        before, linked = used, 0
        rank, settled = size, 0  # some parent has all of the first `settled` attributes
        while rank > settled:
            group = Word(items[Word(start + rank - 1)] + 1)
            low, high = group_starts[group], min(group_starts[group + ONE], concept)
            effort += 4 + ((high - low) >> 4)
            while high > low:
                base = max(low, high - BLOCK_WORDS)
                hits = ~occupied(load(signatures, 0, base) & foreign) & (bit(high - base) - ONE)
                high = base
                while hits:
                    other = base + highest(hits)
                    hits ^= bit(other - base)
                    mask = _rank_mask(starts, items, ranks, other)
                    effort += starts[Word(other + 1)] - starts[Word(other)]
                    if not mask:
                        continue
                    link = heads[Word(rank)]
                    while link:
                        effort += 1
                        if not mask & ~links[Word(link), 2] and (
                            size <= 64 or is_subset(starts, items, other, links[link, 1])
                        ):
                            break
                        link = links[Word(link), 0]
                    else:
                        out[Word(used)] = other
                        used += 1
                        for at in range(starts[Word(other + 1)] - starts[Word(other)]):
                            held = ranks[Word(items[Word(starts[Word(other)] + at)])]
                            linked += 1
                            links[Word(linked), 0] = heads[Word(held)]
                            links[Word(linked), 1] = other
                            links[Word(linked), 2] = mask
                            heads[Word(held)] = linked
                            if held == at + 1:
                                settled = max(settled, held)
            rank -= 1
        for at in range(size):
            ranks[Word(items[Word(start + at)])] = 0
        if used == before and size and group_starts[1]:
            out[used] = 0  # the empty intent
            used += 1
        sizes[concept] = used - before
    return last, used


@inlined
def _rank_mask(starts: Offsets, items: Indices, ranks: Indices, concept: int) -> int:
    """Return a bit for the rank of each of a concept's attributes, or 0 if one has no rank."""
    mask, at = 0, starts[Word(concept + 1)]
    while at > starts[Word(concept)]:
        at -= 1
        rank = ranks[Word(items[Word(at)])]
        if not rank:
            return 0
        mask |= 1 << (rank & 63)
    return mask


def _with_bottom(parents: Family) -> Family:
    """Append the concept with no objects, which is below every other that has no child."""
    childless = np.ones(parents.length, np.bool_)
    childless[parents.items] = False
    lowest = np.flatnonzero(childless).astype(np.int32)
    return parents.joined(Family(np.array([0, len(lowest)], np.int64), lowest))
