"""Finds the features that are the values of one nominal column."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from aocstore.context import Context
from aocstore.sets.sparse import Indices


class Column(NamedTuple):
    """Two or more attributes, of which each of `objects` has one and other objects have none."""

    name: str | None
    values: list[int]
    objects: Indices


def nominal_columns(context: Context, attributes: list[int]) -> list[Column]:
    """Find the columns among some attributes, each of which has objects.

    A scaled table knows its columns. Other files keep a trace of them: names such as
    `colour=red`, or consecutive numbers.
    """
    names = context.attributes
    named = defaultdict(list)
    for attribute in attributes:
        if column := _column_name(context, names[attribute]):
            named[column].append(attribute)
    columns = []
    for column, values in sorted(named.items()):
        objects = np.sort(context._columns.take(np.array(values)).items)
        if len(values) > 1 and (objects[1:] != objects[:-1]).all():
            columns.append(Column(column, values, objects))
    numbers = [attribute for attribute in attributes if names[attribute].isdecimal()]
    numbers.sort(key=lambda attribute: (len(names[attribute]), names[attribute]))
    return columns + _partitioning_runs(context, numbers)


def _column_name(context: Context, attribute: str) -> str | None:
    if context._table and (term := context._table.scales.term_of(attribute)):
        return term.scaler.scale.column if term.scaler.scale.kind == "nominal" else None
    column, sign, _ = attribute.partition("=")
    return column if sign and not column.endswith(("<", ">")) else None


def _partitioning_runs(context: Context, attributes: list[int]) -> list[Column]:
    """Find runs of consecutive attributes of which every object has exactly one."""
    height = len(context.objects)
    latest = np.full(height, -1)  # For each object, the place of the last attribute that it had.
    runs, start, totals = [], 0, [0]
    for place, attribute in enumerate(attributes):
        objects = context._columns.at(attribute)
        start = max(start, int(latest[objects].max()) + 1)
        latest[objects] = place
        totals.append(totals[-1] + len(objects))
        if totals[-1] - totals[start] == height:
            runs.append(attributes[start : place + 1])
            start = place + 1
    everything = np.arange(height, dtype=np.int32)
    return [Column(None, run, everything) for run in runs if len(run) > 1]
