"""CbO, NextClosure and Lindig as their pseudocode has them, over any representation of sets.

Each takes an arena, the two sides of a context and an array `found`. It writes a digest of each
concept there and returns their number, or stops with `IndexError` if they do not fit.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from aocstore.kernels.jit import inlined
from aocstore.sets.sparse import Indices, Offsets
from scripts.study.arena import NULL, TOP, Cells, Representation, allocate, read, release

_MOST_CELLS_PER_ITEM = 5  # in any representation, with the set's own cells counted as one item


class Side(NamedTuple):
    """The objects or the attributes of a context."""

    lines: Cells
    """For each, its set on the other side; then the whole other side."""
    keys: Cells
    """For each, a number. The digest of a set is the XOR of its keys."""


class Work(NamedTuple):
    """Bookkeeping that is the same for all representations, and not counted as their memory."""

    extents: Cells
    intents: Cells
    by_attribute: Cells
    marks: Cells
    slots: Cells
    """A hash table of intents; its length is a power of two, and more than that of `intents`."""


def specialise(sets: Representation, kernel: Callable[[Any], Any]) -> dict[str, Any]:
    """Return the algorithms and "load" by name, each passed through the decorator `kernel`."""

    def load(arena: Cells, starts: Offsets, items: Indices, universe: int, lines: Cells) -> None:
        for line in range(len(lines)):
            lines[line] = sets.empty(arena, starts[line + 1] - starts[line], universe)
            for at in range(starts[line], starts[line + 1]):
                sets.append(arena, lines[line], items[at])

    @inlined
    def derive(arena: Cells, source: int, lines: Cells) -> int:
        """Intersect the lines that `source` names. The result may be one of `lines` itself."""
        cursor = sets.first(arena, source)
        if not cursor:
            return read(lines, len(lines) - 1)
        shared = read(lines, sets.item_at(arena, cursor))
        cursor = sets.following(arena, source, cursor)
        while cursor:
            line = read(lines, sets.item_at(arena, cursor))
            shared = sets.intersection(arena, shared, line)
            cursor = sets.following(arena, source, cursor)
        return shared

    @inlined
    def digest(arena: Cells, source: int, keys: Cells) -> int:
        value, cursor = 0, sets.first(arena, source)
        while cursor:
            value ^= read(keys, sets.item_at(arena, cursor))
            cursor = sets.following(arena, source, cursor)
        return value

    def cbo(arena: Cells, objects: Side, attributes: Side, work: Work, found: Cells) -> int:
        """Search depth first, and keep a closure if it adds nothing before the new attribute."""
        rows, columns, width = objects.lines, attributes.lines, len(attributes.keys)
        extents, intents, untried, marks, _ = work
        extent = columns[width]
        intent = derive(arena, extent, rows)
        value = digest(arena, extent, objects.keys) ^ digest(arena, intent, attributes.keys)
        count, depth = _record(found, 0, value), 0
        extents[0], intents[0], untried[0], marks[0] = extent, intent, 0, arena[TOP]
        while depth >= 0:
            new = untried[depth]
            if new == width:
                depth -= 1
                continue
            untried[depth] += 1
            if sets.contains(arena, intents[depth], new):
                continue
            release(arena, marks[depth])
            extent = sets.intersection(arena, extents[depth], columns[new])
            intent = derive(arena, extent, rows)
            if sets.within(arena, intent, intents[depth], new):
                value = digest(arena, extent, objects.keys) ^ digest(arena, intent, attributes.keys)
                count, depth = _record(found, count, value), depth + 1
                extents[depth], intents[depth] = extent, intent
                untried[depth], marks[depth] = new + 1, arena[TOP]
        return count

    def nextclosure(arena: Cells, objects: Side, attributes: Side, work: Work, found: Cells) -> int:
        """Go from each intent to the next in lectic order, and remember nothing else."""
        rows, columns, width = objects.lines, attributes.lines, len(attributes.keys)
        home, count = allocate(arena, _MOST_CELLS_PER_ITEM * (width + 1)), 0
        mark = read(arena, TOP)
        extent = columns[width]
        intent = derive(arena, extent, rows)
        while True:
            value = digest(arena, extent, objects.keys) ^ digest(arena, intent, attributes.keys)
            count = _record(found, count, value)
            release(arena, home)
            current = sets.intersection(arena, intent, intent)
            for new in range(width - 1, -1, -1):
                if sets.contains(arena, current, new):
                    continue
                release(arena, mark)
                extent, cursor = columns[new], sets.first(arena, current)
                while cursor:
                    old = sets.item_at(arena, cursor)
                    if old < new:
                        extent = sets.intersection(arena, extent, columns[old])
                    cursor = sets.following(arena, current, cursor)
                intent = derive(arena, extent, rows)
                if sets.within(arena, intent, current, new):
                    break
            else:
                return count

    @inlined
    def is_neighbour(arena: Cells, intent: int, parent: int, new: int, refused: Cells) -> bool:
        """Lindig's test: all else that the closure adds has been refused for this parent."""
        cursor = sets.first(arena, intent)
        while cursor:
            item = sets.item_at(arena, cursor)
            if item != new and refused[item] != parent and not sets.contains(arena, parent, item):
                refused[new] = parent
                return False
            cursor = sets.following(arena, intent, cursor)
        return True

    @inlined
    def slot_of(arena: Cells, intent: int, keys: Cells, slots: Cells) -> int:
        """Return the slot that has an equal intent, or else the free one for it."""
        slot, width = digest(arena, intent, keys) & (len(slots) - 1), len(keys)
        while slots[slot]:
            known = slots[slot]
            if sets.within(arena, intent, known, width) & sets.within(arena, known, intent, width):
                break
            slot = (slot + 1) & (len(slots) - 1)
        return slot

    def lindig(arena: Cells, objects: Side, attributes: Side, work: Work, found: Cells) -> int:
        """Find the neighbours of each concept, and store every concept to tell which are new."""
        rows, columns, width = objects.lines, attributes.lines, len(attributes.keys)
        extents, intents, refused, _, slots = work
        for cleared in (refused, slots):
            for at in range(len(cleared)):
                cleared[at] = NULL
        extents[0] = columns[width]
        intents[0] = derive(arena, extents[0], rows)
        count, done = 1, 0
        while done < count:
            above, parent = extents[done], intents[done]
            value = digest(arena, above, objects.keys) ^ digest(arena, parent, attributes.keys)
            done = _record(found, done, value)
            for new in range(width):
                if sets.contains(arena, parent, new):
                    continue
                # Room for copies of the extent and the intent, below the steps that lead to them.
                home = allocate(arena, _MOST_CELLS_PER_ITEM * (len(rows) + len(columns)))
                extent = sets.intersection(arena, above, columns[new])
                intent = derive(arena, extent, rows)
                release(arena, home)  # both stay intact, as nothing is written past that room
                if is_neighbour(arena, intent, parent, new, refused):
                    slot = slot_of(arena, intent, attributes.keys, slots)
                    if not slots[slot]:
                        slots[slot] = sets.intersection(arena, intent, intent)
                        _record(intents, count, slots[slot])
                        count = _record(extents, count, sets.intersection(arena, extent, extent))
        return count

    functions: list[Any] = [load, cbo, nextclosure, lindig]
    for function in [*functions, derive, digest, is_neighbour, slot_of]:
        # Numba names its cache files and its symbols after this.
        function.__qualname__ = f"{sets.first.__module__}.{function.__name__}"
    return {function.__name__: kernel(function) for function in functions}


@inlined
def _record(values: Cells, count: int, value: int) -> int:
    if count == len(values):
        raise IndexError("there are more concepts than expected")
    values[count] = value
    return count + 1
