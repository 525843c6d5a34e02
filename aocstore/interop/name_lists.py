"""Checks the names that a file or table gives, and relates them as the rows of a context."""

from collections.abc import Callable, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from aocstore.errors import InputError
from aocstore.interop.parts import ContextParts
from aocstore.sets.names import RowNumbers
from aocstore.sets.sparse import Family, Indices, Integers
from aocstore.support import validation
from aocstore.support.validation import quoted

MERGE_HINT = "--duplicates merge (duplicates= in Python) takes their union"

Crosses = tuple[Integers, Integers]
"""For each cross, the position of its object and the position of its attribute."""

_SORTED_AT_ONCE = 2**15  # This many crosses stay in the cache.


class NameList(NamedTuple):
    """The names of the objects, or of the attributes, in the order that a file gives them."""

    names: Sequence[str]
    line_of: Callable[[int], int]
    """Finds the line of the name at a position. It is called only to report an error."""
    repeat_hint: str | None = MERGE_HINT
    """The advice if a name is given twice, or None if the format allows that."""
    are_distinct: bool = False
    """Whether it is known that no name is given twice."""
    are_checked: bool = False
    """Whether it is known that a store can keep each name."""


def numbered(length: int) -> NameList:
    """Make the names "0", "1" and so on, for objects or attributes that a file does not name."""
    return NameList(RowNumbers.below(length), lambda _: 1, are_distinct=True, are_checked=True)


class Origin(NamedTuple):
    """The file or table that names come from."""

    name: str
    merges: bool = False
    """Whether a name that is given twice gets all its crosses, and is no error."""
    has_lines: bool = True
    """Whether places in it are lines of text, and not rows of a table."""
    vet: Callable[[Origin, str, NameList], None] | None = None
    """Sees the names of each side while their places are known, and may refuse them."""

    def error(self, place: int, cause: object) -> InputError:
        """Make an error about a line or row."""
        return InputError(f"{self.place(place)}: {cause}")

    def place(self, number: int) -> str:
        """Refer to a line or row."""
        return f"{self.name}{':' if self.has_lines else ', row '}{number}"

    def check_names(self, kind: str, given: NameList) -> None:
        """Refuse the first name that a store cannot keep."""
        try:
            validation.check_names(given.names, kind)
        except InputError:
            for position, name in enumerate(given.names):  # Find the line of the bad name.
                try:
                    validation.check_name(name, kind)
                except InputError as error:
                    raise self.error(given.line_of(position), error) from None

    def examined(self, kind: str, given: NameList) -> NameList:
        """Check the names, and find out whether they differ, unless that has been done."""
        if given.are_checked:
            return given
        self.check_names(kind, given)
        are_distinct = given.are_distinct or _hashes_differ(given.names)
        return given._replace(are_distinct=are_distinct, are_checked=True)

    def check_repeats(self, kind: str, given: NameList) -> None:
        """Refuse the first name that is given twice, unless that is allowed."""
        is_allowed = given.repeat_hint is None or self.merges
        if not is_allowed and (repeat := validation.first_repeat(given.names)):
            first, second = map(given.line_of, repeat)
            place = f"{'on line' if self.has_lines else 'in row'} {first}"
            cause = f"the {kind} {quoted(given.names[repeat[0]])} is already {place}"
            raise self.error(second, f"{cause}; {given.repeat_hint}")


def related(
    origin: Origin,
    objects: NameList,
    attributes: NameList,
    crosses: Crosses | Family,
    declared: Sequence[str] | None = None,
) -> ContextParts:
    """Check the names, merge equal ones and sort the crosses, which may come as rows.

    Rows are overwritten. All attributes are declared, unless `declared` has the checked names of
    those that are. They come first, and need not be among `attributes`.
    """
    object_names, object_places = distinct(origin, "object", objects)
    names, places = distinct(origin, "attribute", attributes)
    if declared:
        first = dict(zip(dict.fromkeys(chain(declared, names)), count()))
        moved = np.fromiter(map(first.get, names), np.int32, len(names))
        names, places = list(first), moved if places is None else moved[places]
    if isinstance(crosses, Family) and object_places is None:
        rows = _sorted_in_place(crosses, places)
    else:
        owners = crosses.owners() if isinstance(crosses, Family) else crosses[0]
        rows = Family.from_pairs(
            _moved(owners, object_places), _moved(crosses[1], places), len(object_names)
        )
    return ContextParts(object_names, names, rows, names if declared is None else declared)


def _sorted_in_place(rows: Family, places: Indices | None) -> Family:
    """Move each item to its place, sort each row and drop its repeats, a few rows at a time."""
    starts, row = np.zeros(len(rows.starts), np.int64), 0
    for starts_there, items in rows.blocks(_SORTED_AT_ONCE):
        part = _ascending(Family(starts_there, items if places is None else places[items]))
        # A part never grows, so it overwrites nothing that is still to be sorted.
        rows.items[starts[row] : starts[row] + len(part.items)] = part.items
        starts[row : row + len(part.starts)] = part.starts + starts[row]
        row += part.length
    return Family(starts, rows.items[: starts[-1]])


def _ascending(rows: Family) -> Family:
    """Sort each row. Keys of 32 bits take half the time of `Family.from_pairs`, where they fit."""
    bits = int(rows.items.max(initial=0)).bit_length()
    if rows.length << bits < 2**31:
        keys = np.repeat(np.arange(rows.length, dtype=np.int32) << bits, rows.sizes())
        keys |= rows.items
        keys.sort()
        if (keys[1:] != keys[:-1]).all():
            return Family(rows.starts, keys & ((1 << bits) - 1))
    return Family.from_pairs(rows.owners(), rows.items, rows.length)


def _moved(positions: Integers, places: Indices | None) -> Integers:
    return positions if places is None else places[positions]


def distinct(origin: Origin, kind: str, given: NameList) -> tuple[Sequence[str], Indices | None]:
    """Check the names and merge equal ones. Return them, and their new places if any has moved."""
    are_distinct = origin.examined(kind, given).are_distinct
    if origin.vet:
        origin.vet(origin, kind, given)
    if are_distinct:
        return given.names, None
    origin.check_repeats(kind, given)
    places = dict(zip(dict.fromkeys(given.names), count()))
    return list(places), np.fromiter(map(places.get, given.names), np.int32, len(given.names))


def _hashes_differ(names: Sequence[str]) -> bool:
    """Sorting the hashes takes half the time of making a set, and a fraction of its memory."""
    hashes = np.fromiter(map(hash, names), np.int64, len(names))
    hashes.sort()
    return bool((hashes[1:] != hashes[:-1]).all())
