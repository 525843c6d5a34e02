"""Describes an order, or one concept with its neighbours."""

import re
import shutil
from collections.abc import Callable, Collection, Iterable, Sequence
from heapq import heapify, heappop
from typing import TYPE_CHECKING, Any

from aocstore.cli.phrases import Folding

if TYPE_CHECKING:
    from aocstore.poset import Concept, Poset

SMALL_ORDER = 60  # concepts
_OVERVIEW_LENGTH = 15  # concepts
_CELL_WIDTH = 30  # characters of a folded list in a table
_LEGEND = "A concept inherits the attributes of those above it, and the objects of those below."

Fields = dict[str, str]


def whole_order(poset: "Poset", folding: Folding) -> list[str]:
    """Describe every concept of a store's order, by the size of their intents and then by id."""
    rows = []
    for concept in poset:
        inherited = folding.names(concept.intent - concept.own_attributes, _CELL_WIDTH)
        rows.append(_row(concept, folding) | {"inherited attributes": inherited})
    return ["", *_laid_out(rows), "", _LEGEND] if rows else []


def overview(poset: "Poset", folding: Folding) -> list[str]:
    """Describe the concepts of the most common attributes, after any top that has no attribute."""
    import numpy as np

    context = poset.context
    supports = np.bincount(context._rows.items, minlength=len(context.attributes))
    ranked = list(zip((-supports).tolist(), context.attributes, strict=True))
    first = next(iter(poset))
    sizes = {} if first.own_attributes else {first: len(context.objects)}
    heapify(ranked)
    while ranked and len(sizes) < _OVERVIEW_LENGTH:
        negated, name = heappop(ranked)
        sizes[poset.attribute_concept(name)] = -negated
    rows = [
        _row(concept, folding) | {"all objects": f"{size:,}"} for concept, size in sizes.items()
    ]
    folding.folded = True
    return [
        "",
        f"The {len(rows)} concepts with the most common attributes:",
        "",
        *_laid_out(rows),
        "",
        "Give the name of an object or attribute to see its concept and neighbours.",
    ]


def neighbourhood(concept: "Concept", folding: Folding, more: Fields) -> list[str]:
    """Describe a concept with its parents and children, and then `more` fields."""
    own_attributes, own_objects = concept.own_attributes, concept.own_objects
    fields = {
        "own attributes": folding.names(own_attributes),
        "inherited attributes": folding.names(concept.intent - own_attributes),
        "own objects": folding.names(own_objects),
        "inherited objects": folding.names(concept.extent - own_objects),
        "parents": "\n".join(folding.lines(concept.parents, folding.concept)),
        "children": "\n".join(folding.lines(concept.children, folding.concept)),
    }
    return block(fields | more)


def block(fields: Fields) -> list[str]:
    """Write each filled field beside its heading."""
    return _block_writer(fields, _screen_width())(fields)


def reduced_record(concept: "Concept") -> dict[str, Any]:
    """Describe a concept for --json, by its own names and its neighbours."""
    return {
        "id": concept.id,
        "own_objects": sorted(concept.own_objects),
        "own_attributes": sorted(concept.own_attributes),
        "parents": _ids(concept.parents),
        "children": _ids(concept.children),
    }


def full_record(concept: "Concept") -> dict[str, Any]:
    """Like `reduced_record`, with the whole extent and intent."""
    full = {"extent": sorted(concept.extent), "intent": sorted(concept.intent)}
    return reduced_record(concept) | full


def _ids(concepts: Iterable["Concept"]) -> list[int]:
    return [concept.id for concept in concepts]


def _row(concept: "Concept", folding: Folding) -> Fields:
    return {
        "concept": f"#{concept.id}",
        "parents": folding.joined(_ids(concept.parents), "#{}".format, _CELL_WIDTH),
        "own attributes": folding.names(concept.own_attributes, _CELL_WIDTH),
        "own objects": folding.names(concept.own_objects, _CELL_WIDTH),
    }


def _laid_out(rows: Sequence[Fields]) -> list[str]:
    """Make a table if it fits the screen. Otherwise make a block of lines for each row."""
    from rich.cells import cell_len, set_cell_size

    screen = _screen_width()
    table = [list(rows[0]), *([cell or "-" for cell in row.values()] for row in rows)]
    widths = [max(map(cell_len, column)) + 2 for column in zip(*table, strict=True)]
    if sum(widths) - 2 <= screen:
        return ["".join(map(set_cell_size, cells, widths, strict=True)).rstrip() for cells in table]
    write = _block_writer(list(rows[0])[1:], screen)
    return [line for row in rows for line in [f"Concept {row.pop('concept')}", *write(row)]]


def _block_writer(headings: Collection[str], screen: int) -> Callable[[Fields], list[str]]:
    """Return a function that writes each filled field beside its heading, wrapped at blanks."""
    indent = max(map(len, headings)) + 4
    margins = {heading: f"  {heading}".ljust(indent) for heading in headings}
    width = max(screen - indent, 20)
    # This matches the longest run of words that fits a line. textwrap is far slower.
    line = re.compile(rf"[^ \n](?:.{{0,{width - 2}}}[^ \n])?(?![^ \n])|[^ \n]+")
    join = f"\n{' ' * indent}".join

    def write(fields: Fields) -> list[str]:
        return [
            margins[heading]
            + (text if len(text) <= width and "\n" not in text else join(line.findall(text)))
            for heading, text in fields.items()
            if text
        ]

    return write


def _screen_width() -> int:
    return shutil.get_terminal_size((120, 24)).columns
