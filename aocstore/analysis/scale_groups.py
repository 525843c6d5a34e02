"""Which attributes come from one scale, so that a rule among them says nothing of the data."""

from collections.abc import Collection
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aocstore.scales.scales import Scales


def scale_groups(
    attributes: Collection[str], scales: "Scales | None"
) -> tuple[list[int], list[int]]:
    """Number the attributes twice: alike within a column, and alike within a run of thresholds.

    The items of a list are apart, as one says nothing about another.
    """
    columns, topics = list(range(len(attributes))), list(range(len(attributes)))
    firsts: dict[tuple[str, str], int] = {}
    for position, term in enumerate(map(scales.term_of, attributes) if scales else ()):
        if term and (scale := term.scaler.scale).kind != "list":
            columns[position] = firsts.setdefault((scale.column, ""), position)
            if term.scaler.compares:
                topics[position] = firsts.setdefault((scale.column, term.sign), position)
    return columns, topics
