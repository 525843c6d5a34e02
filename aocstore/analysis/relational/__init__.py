"""Relational concept analysis on AOC-posets, the next step that the Hermes paper names."""

from typing import Literal, get_args

Quantifier = Literal["some", "only", "every"]
QUANTIFIERS: tuple[Quantifier, ...] = get_args(Quantifier)

MAX_INCIDENCES = 100_000_000
