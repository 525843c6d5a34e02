"""Hermes on ascending index arrays, in memory linear in the intents and the edges.

Attributes are renumbered by falling support, so an intent ends with its rarest one. Concepts are
grouped by that attribute. A group is one bin or, if it is large, one bin for each second rarest
attribute, and a bin is ordered by size. That is a linear extension, and all that lies above a
concept is in the bins that its own attributes name.
"""

import numpy as np

from aocstore.family import Family, Indices, Offsets
from aocstore.kernels.duality import LineOrder
from aocstore.kernels.jit import inlined, kernel
from aocstore.kernels.machine import (
    ALL,
    BLOCK_WORDS,
    ONE,
    ZERO,
    Word,
    bit,
    highest,
    load,
    occupied,
    prefetch,
    repeated,
)
from aocstore.kernels.ordering import rename, sort_by
from aocstore.kernels.sparse import clarify, is_subset, seek, take, transpose
from aocstore.kernels.threads import EFFORT, collect, thread_count
from aocstore.packed import Words
from aocstore.poset import with_bottom

_OWN_BITS = 24  # of a signature, one for each of the commonest attributes; the others share
_SCANNED = 64  # signatures at a time, one for each bit of a word
_LARGE_GROUP = 128  # concepts; fewer are quicker to scan than to look up
_STEPS_PER_ITEM = 32  # roughly what the search for parents takes


def order(rows: Family, width: int) -> LineOrder:
    chosen_rows, row_concepts = clarify(rows, largest_first=False)
    columns = transpose(take(rows, chosen_rows), width)
    chosen_columns, attribute_concepts = clarify(columns, largest_first=True)
    columns, width = take(columns, chosen_columns), len(chosen_columns)
    rows = transpose(columns, len(chosen_rows))

    # Closures go first, since each is the smallest intent of its group.
    closures, homes = _closures(rows, columns)
    lines = closures.joined(rows)
    bins, group_bins = np.empty(lines.length, np.int32), np.zeros(width + 1, np.int64)
    _assign_bins(*lines, bins, group_bins)
    by_group = sort_by(bins, group_bins[-1] + 1)
    intents = take(lines, by_group.order[: by_group.starts[-2]])
    rename(row_concepts, by_group.places[width:])
    rename(homes, by_group.places)
    rename(attribute_concepts, homes)

    # A concept with every attribute would have all others as candidates, and needs no search.
    has_bottom = width > 0 and (
        not len(columns.at(width - 1)) or len(intents.at(intents.length - 1)) == width
    )
    covers = _parents(intents, group_bins, by_group.starts, intents.length - has_bottom)
    if has_bottom:
        covers = with_bottom(covers)
    return LineOrder(row_concepts, attribute_concepts, covers, largest_first=False)


def _closures(rows: Family, columns: Family) -> tuple[Family, Indices]:
    """Return the closures, and each one's position among the closures followed by the rows.

    One that equals a row is left empty. That of an attribute without objects is cut down to it.
    """
    width = columns.length
    homes = np.empty(width, np.int32)

    def step(thread: int, first: int, last: int, sizes: Offsets, out: Indices) -> tuple[int, int]:
        return _close(*rows, *columns, homes, first, last, sizes, out)

    threads = thread_count(len(rows.items) * 4)
    return collect(step, width, threads, largest=width, expected=4 * width), homes


@kernel
def _close(
    starts: Offsets,
    items: Indices,
    column_starts: Offsets,
    column_items: Indices,
    homes: Indices,
    first: int,
    last: int,
    sizes: Offsets,
    out: Indices,
) -> tuple[int, int]:
    """Narrow each attribute's shortest row by its others. Only commoner attributes can stay."""
    used = effort = 0
    for attribute in range(first, last):
        if effort > EFFORT or used + len(homes) > len(out):
            return attribute, used
        top, bottom = column_starts[attribute], column_starts[attribute + 1]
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
            homes[attribute], size = len(homes) + shortest, 0
        sizes[attribute] = size
        used += size
    return last, used


@kernel
def _assign_bins(starts: Offsets, items: Indices, bins: Indices, group_bins: Offsets) -> None:
    """Set each group's first bin, and each line's bin.

    Bin 0 is for the empty row, and the bin after the last group is for emptied closures.
    """
    width = len(group_bins) - 1
    for line in range(len(bins)):
        if starts[line] < starts[line + 1]:
            group_bins[items[starts[line + 1] - 1] + 1] += 1
    group_bins[0] = 1
    for group in range(width):
        is_large = group_bins[group + 1] >= max(_LARGE_GROUP, group >> 3)  # few bins for each line
        group_bins[group + 1] = group_bins[group] + (group + 1 if is_large else 1)
    for line in range(len(bins)):
        end, size = starts[line + 1], starts[line + 1] - starts[line]
        if size:
            group = items[end - 1]
            is_split = size > 1 and group_bins[group + 1] > group_bins[group] + 1
            bins[line] = group_bins[group] + (items[end - 2] + 1 if is_split else 0)
        else:
            bins[line] = group_bins[width] if line < width else 0


def _parents(intents: Family, group_bins: Offsets, bin_starts: Offsets, count: int) -> Family:
    entries, width = len(intents.items), len(group_bins) - 1
    threads = thread_count(entries * _STEPS_PER_ITEM)
    signatures = np.zeros((1, count + _SCANNED), np.uint64)
    _sign(*intents, signatures)
    index = (*intents, group_bins, bin_starts, signatures)
    # Sized for the worst case, but only the pages that are written take memory.
    scratch = [
        (
            np.empty((2, count + 1, 2), np.int32),
            np.empty((2, count), np.int32),
            np.zeros(width, np.int32),
            np.empty(width + 1, np.int64),
            np.empty((entries + 1, 3), np.int64),
        )
        for _ in range(threads)
    ]

    def step(thread: int, first: int, last: int, sizes: Offsets, out: Indices) -> tuple[int, int]:
        return _find_parents(*index, *scratch[thread], first, last, sizes, out)

    return collect(step, count, threads, largest=count, expected=entries)


@kernel
def _sign(starts: Offsets, items: Indices, signatures: Words) -> None:
    """Sum up each intent in a word, such that a subset has a subset of the bits."""
    for concept in range(signatures.shape[1] - _SCANNED):
        signature = ZERO
        for at in range(Word(starts[concept]), Word(starts[concept + 1])):
            shared = _OWN_BITS + int(np.uint32(items[at]) % np.uint32(64 - _OWN_BITS))
            signature |= bit(items[at] if items[at] < _OWN_BITS else shared)
        signatures[0, concept] = signature


@kernel
def _find_parents(
    starts: Offsets,
    items: Indices,
    group_bins: Offsets,
    bin_starts: Offsets,
    signatures: Words,
    runs: Indices,
    candidates: Indices,
    ranks: Indices,
    heads: Offsets,
    links: Offsets,
    first: int,
    last: int,
    sizes: Offsets,
    out: Indices,
) -> tuple[int, int]:
    """List parents in three stages: runs, candidates, maximal ones.

    Each stage prefetches for the next, and works one concept ahead of it so that the memory
    arrives in time. Even and odd concepts therefore have their own `runs` and `candidates`.
    """
    used = effort = run_count = found = 0
    for concept in range(first - 2, last):
        ahead, new_run_count, newly_found = concept + 2, 0, 0
        if ahead < last:
            intent = items[starts[ahead] : starts[ahead + 1]]
            new_run_count = _list_runs(
                intent, ahead, group_bins, bin_starts, signatures, runs[ahead & 1]
            )
        ahead, waiting = concept + 1, candidates[~concept & 1]
        if run_count:
            newly_found, scanned = _scan(
                runs[ahead & 1], run_count, signatures, ahead, starts, waiting
            )
            effort += scanned
        if concept >= first:
            intent, own = items[starts[concept] : starts[concept + 1]], candidates[concept & 1]
            kept, compared = _keep_maximal(intent, starts, items, own, found, ranks, heads, links)
            for at in range(kept):
                out[Word(used + at)] = own[at]
            if not kept and len(intent) and bin_starts[1]:
                out[used], kept = 0, 1  # the empty intent
            sizes[concept] = kept
            used += kept
            effort += 4 * len(intent) + compared
            if effort > EFFORT or used + len(sizes) > len(out):
                return concept + 1, used
        for at in range(newly_found):
            prefetch(items, starts[Word(waiting[at])])
        run_count, found = new_run_count, newly_found
    return last, used


@inlined
def _list_runs(
    intent: Indices,
    concept: int,
    group_bins: Offsets,
    bin_starts: Offsets,
    signatures: Words,
    runs: Indices,
) -> int:
    """List the runs of earlier concepts that may hold subsets of `intent`, the last one first."""
    count = 0
    for place in range(len(intent) - 1, -1, -1):
        group = Word(intent[Word(place)])
        first_bin, end_bin = group_bins[group], group_bins[group + ONE]
        low, high = bin_starts[Word(first_bin)], bin_starts[Word(end_bin)]
        if end_bin > first_bin + 1 and high - low > (place + 1) * BLOCK_WORDS:
            for second in range(place - 1, -1, -1):
                pair = Word(first_bin + 1 + intent[Word(second)])
                start, end = bin_starts[pair], min(bin_starts[pair + ONE], concept)
                runs[Word(count), 0], runs[Word(count), 1] = start, end
                count += start < end
                prefetch(signatures, start)
                prefetch(signatures, start + 8)
            high = bin_starts[Word(first_bin + 1)]
        runs[Word(count), 0], runs[Word(count), 1] = low, min(high, concept)
        count += low < min(high, concept)
        for ahead in range(0, 40, 8):
            prefetch(signatures, low + ahead)
    return count


@inlined
def _scan(
    runs: Indices,
    run_count: int,
    signatures: Words,
    concept: int,
    starts: Offsets,
    candidates: Indices,
) -> tuple[int, int]:
    """List those in the runs whose signature fits in the concept's. Return how many, and effort."""
    foreign = repeated(~signatures[0, concept])
    found = effort = 0
    for run in range(run_count):
        low, high = runs[run, 0], runs[run, 1]
        while high > low:
            base = max(low, high - _SCANNED)
            misses = occupied(load(signatures, 0, base) & foreign)
            if high - base > BLOCK_WORDS:
                for lane in range(BLOCK_WORDS, _SCANNED, BLOCK_WORDS):
                    misses |= occupied(load(signatures, 0, base + lane) & foreign) << Word(lane)
            hits = ~misses & (ALL >> Word(64 - (high - base)))
            high = base
            effort += 2
            while hits:
                other = base + highest(hits)
                hits ^= bit(other - base)
                prefetch(starts, other)
                candidates[Word(found)] = other
                found += 1
    return found, effort


@inlined
def _keep_maximal(
    intent: Indices,
    starts: Offsets,
    items: Indices,
    candidates: Indices,
    found: int,
    ranks: Indices,
    heads: Offsets,
    links: Offsets,
) -> tuple[int, int]:
    """Move the maximal subsets of `intent` to the front. Return how many, and the effort.

    A candidate comes after its supersets, so it is a parent if it is in no parent found so far.
    `ranks` numbers the intent's attributes from 1, and is 0 for others. For each rank, `heads`
    starts a list of the parents that have that attribute. A link is (next, parent, mask), where
    the mask has the parent's ranks modulo 64, and so decides inclusion for up to 64 of them.
    """
    for at in range(len(intent)):
        ranks[Word(intent[at])] = at + 1
        heads[at + 1] = 0
    kept = linked = effort = 0
    settled = 0  # some parent has this many of the first attributes
    for place in range(found):
        other = candidates[place]
        start, end = starts[Word(other)], starts[Word(other + 1)]
        rarest = ranks[Word(items[Word(end - 1)])]
        if rarest <= settled:
            break
        effort += end - start
        mask = _rank_mask(items, start, end, ranks)
        if not mask:
            continue
        link = heads[Word(rarest)]
        while link:
            effort += 1
            if not mask & ~links[Word(link), 2] and (
                len(intent) <= 64 or is_subset(starts, items, other, links[link, 1])
            ):
                break
            link = links[Word(link), 0]
        else:
            candidates[Word(kept)] = other
            kept += 1
            for at in range(end - start):
                rank = ranks[Word(items[Word(start + at)])]
                linked += 1
                links[Word(linked), 0] = heads[Word(rank)]
                links[Word(linked), 1] = other
                links[Word(linked), 2] = mask
                heads[Word(rank)] = linked
                if rank == at + 1:
                    settled = max(settled, rank)
    for at in range(len(intent)):
        ranks[Word(intent[at])] = 0
    return kept, effort


@inlined
def _rank_mask(items: Indices, start: int, end: int, ranks: Indices) -> int:
    """Return a bit for the rank of each of some attributes, or 0 if one has no rank."""
    mask = 0
    for at in range(end - 1, start - 1, -1):
        rank = ranks[Word(items[Word(at)])]
        if not rank:
            return 0
        mask |= 1 << (rank & 63)
    return mask
