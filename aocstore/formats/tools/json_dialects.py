"""The JSON of FCApy, concepts, conexp-clj and FCA4J, told apart by their keys.

Making a `JsonValue` for each cross is slow, so long lists are checked as plain values first. They
are walked as `JsonValue`s only to find the place of a fault.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, count
from operator import itemgetter
from typing import Any

import numpy as np

from aocstore.context import Context
from aocstore.formats import rendering
from aocstore.formats.assembly import Crosses, NameList, assemble, numbered
from aocstore.formats.io.decoding import InputFile
from aocstore.formats.read_options import ReadOptions
from aocstore.formats.tools.json_values import JsonValue
from aocstore.formats.tools.plain_text import marked
from aocstore.sets.sparse import Family, Indices
from aocstore.support.validation import quoted

_Parts = tuple[NameList, NameList, Crosses]


def parse(source: InputFile, options: ReadOptions) -> Context:
    """Read any of the dialects."""
    root = JsonValue.root(source)
    return assemble(source.name, options, *_dialect(root)(root))


def _dialect(root: JsonValue) -> Callable[[JsonValue], _Parts]:
    if isinstance(root.value, list) and len(root.value) == 2:
        return _fcapy
    dialects: dict[str, Callable[[JsonValue], _Parts]] = {
        "properties": _concepts,
        "incidence": _incidence,
        "adjacency-list": _adjacency,
        "concepts": _fca4j,
    }
    keys = [] if isinstance(root.value, list) else [key for key in dialects if key in root.record()]
    if len(keys) != 1:
        raise root.error(
            "expected FCApy's list of two objects, or just one of the keys "
            '"properties" (concepts), "incidence" or "adjacency-list" (conexp-clj) '
            'and "concepts" (FCA4J)'
        )
    return dialects[keys[0]]


def _fca4j(root: JsonValue) -> _Parts:
    from aocstore.formats.tools import fca4j  # It needs networkx, which is slow to import.

    return fca4j.parts(root)


def _listed(node: JsonValue) -> NameList:
    return NameList(node.names(), lambda position: node.child(position).line())


def _fcapy(root: JsonValue) -> _Parts:
    head, body = root.entries()
    attributes = _listed(head.field("Params").field("AttrNames"))
    data = body.field("Data")
    if head.value.get("ObjNames") is None:
        objects = numbered(len(data.values()))
    else:
        objects = _listed(head.field("ObjNames"))
    _check_count(body, "Data")
    _check_height(data, objects)
    try:
        rows = list(map(itemgetter("Inds"), data.value))
        is_plain = list(map(len, rows)) == list(map(itemgetter("Count"), data.value))
    except KeyError, TypeError:
        is_plain = False
    if not is_plain:
        rows = [_check_count(entry, "Inds") for entry in data.entries()]
    nodes = (entry.child("Inds") for entry in data.entries())
    return objects, attributes, _by_position(rows, nodes, len(attributes.names))


def _check_count(record: JsonValue, key: str) -> list[Any]:
    """Return the list under `key`, if the record's `Count` is its length."""
    values = record.field(key).values()
    if (declared := record.value.get("Count", len(values))) != len(values):
        cause = f'"Count" is {quoted(declared)}, but "{key}" has {len(values)} entries'
        raise record.child("Count").error(cause)
    return values


def _check_height(rows: JsonValue, objects: NameList) -> None:
    if len(rows.values()) != len(objects.names):
        raise rows.error(f"{len(objects.names)} objects are named, but {len(rows.value)} have rows")


def _concepts(root: JsonValue) -> _Parts:
    objects, attributes = _listed(root.field("objects")), _listed(root.field("properties"))
    rows, width = root.field("context"), len(attributes.names)
    _check_height(rows, objects)
    first = rows.value[0] if rows.value else None
    if isinstance(first, list) and first and isinstance(first[0], bool):
        return objects, attributes, _by_truth(rows, width)
    return objects, attributes, _by_position(rows.value, rows.entries(), width)


def _by_truth(rows: JsonValue, width: int) -> Crosses:
    for row in rows.entries():
        if len(row.values()) != width:
            raise row.error(f"the row has {len(row.value)} cells, but {width} attributes are named")
        if set(map(type, row.value)) != {bool}:
            stray = next(cell for cell in row.entries() if not isinstance(cell.value, bool))
            raise stray.unexpected("true or false")
    return marked(bytes(chain.from_iterable(rows.value)).decode(), "\x01", width)


def _by_position(rows: list[Any], nodes: Iterable[JsonValue], width: int) -> Crosses:
    """Read rows of attribute positions. `nodes` are the same rows."""
    if set(map(type, rows)) <= {list} and set(map(type, chain.from_iterable(rows))) <= {int}:
        with suppress(OverflowError):
            family = Family.of(rows)
            owners, items = family.owners(), family.items
            in_range = ((items >= 0) & (items < width)).all()
            if in_range and len(Family.from_pairs(owners, items, len(rows)).items) == len(items):
                return owners, items
    for row in nodes:
        seen = set()
        for at, value in enumerate(row.values()):
            if type(value) is not int or not 0 <= value < width:
                raise row.child(at).unexpected(f"a position from 0 among {width} attributes")
            if value in seen:  # Most likely the row is one of cells, 0 and 1.
                raise row.child(at).error(f"the attribute position {value} is given twice")
            seen.add(value)
    raise AssertionError("the rows have a fault that was not found")


def _by_name(known: NameList, kind: str, names: list[Any], nodes: Iterable[JsonValue]) -> Indices:
    """Return the position of each of `names` among the `known` ones. `nodes` are the same names."""
    positions = dict(zip(known.names, count()))
    if set(map(type, names)) <= {str, int}:
        with suppress(KeyError):
            found = {name: positions[str(name).strip()] for name in set(names)}
            return np.fromiter(map(found.__getitem__, names), np.int32, len(names))
    stray = next(node for node in nodes if node.name() not in positions)
    raise stray.error(f"the {kind} {quoted(stray.name())} is not declared")


def _incidence(root: JsonValue) -> _Parts:
    objects, attributes = _listed(root.field("objects")), _listed(root.field("attributes"))
    pairs = root.field("incidence")
    if set(map(type, pairs.values())) - {list} or set(map(len, pairs.value)) - {2}:
        stray = next(pair for pair in pairs.entries() if len(pair.values()) != 2)
        raise stray.error(f"expected an object and an attribute, not {len(stray.value)} values")

    def ends(side: NameList, kind: str, end: int) -> Indices:
        nodes = (pair.child(end) for pair in pairs.entries())
        return _by_name(side, kind, list(map(itemgetter(end), pairs.value)), nodes)

    return objects, attributes, (ends(objects, "object", 0), ends(attributes, "attribute", 1))


def _adjacency(root: JsonValue) -> _Parts:
    attributes, entries = _listed(root.field("attributes")), root.field("adjacency-list")
    names, rows = [], []
    for entry in entries.entries():
        names.append(entry.field("object").name())
        rows.append(entry.field("attributes").values())
    nodes = (node for entry in entries.entries() for node in entry.child("attributes").entries())
    items = _by_name(attributes, "attribute", list(chain.from_iterable(rows)), nodes)
    owners = np.repeat(np.arange(len(rows)), np.fromiter(map(len, rows), np.int64))
    objects = NameList(names, lambda position: entries.child(position).child("object").line())
    return objects, attributes, (owners, items)


def lines(context: Context) -> Iterator[str]:
    """Write FCApy's dialect."""
    rendering.check_fit("json", context)
    yield '[{"ObjNames": '
    yield from _json_list(map(rendering.json_string, context.objects))
    yield ', "Params": {"AttrNames": '
    yield from _json_list(map(rendering.json_string, context.attributes))
    yield f'}}}}, {{"Count": {len(context.objects)}, "Data": '
    rows = rendering.spelled_rows(context._rows, numbered(len(context.attributes)).names)
    yield from _json_list(f'{{"Count": {len(row)}, "Inds": [{", ".join(row)}]}}' for row in rows)
    yield "}]\n"


def _json_list(values: Iterable[str]) -> Iterator[str]:
    yield "["
    for position, value in enumerate(values):
        yield f",\n{value}" if position else f"\n{value}"
    yield "\n]"
