"""Implications and association rules as JSON Lines or CSV, with a line for each rule."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import orjson
from numpy.typing import NDArray

from aocstore.analysis.rule_list import RuleList
from aocstore.errors import InputError
from aocstore.formats import format_of
from aocstore.formats.io.decoding import FilePath
from aocstore.formats.io.saving import STANDARD_OUTPUT, save
from aocstore.formats.rendering import json_string
from aocstore.formats.tables.cell_names import cells_of
from aocstore.support.validation import check_choice, check_path, quoted

_FORMATS = ("jsonl", "csv")
_STEP = "Writing rules"


def write_rules(rules: RuleList[Any], path: FilePath, format: str | None = None) -> None:
    """Write the result of `canonical_basis` or `association_rules`, with a line for each rule.

    The suffix of `path` chooses the format, unless `format` is "jsonl" or "csv". A final .gz packs
    the file, and "-" is standard output. The file is replaced whole or not at all.
    """
    if not isinstance(rules, RuleList):
        raise InputError(
            f"expected the result of canonical_basis or association_rules, not {quoted(rules)}"
        )
    lines = csv_lines if rule_format(path, format) == "csv" else json_lines
    save(lines(rules), path)


def rule_format(path: FilePath, format: str | None = None) -> str:
    """Name the format in which rules go to a path, or refuse the path."""
    name = check_path(path)
    if format is None:
        format = "jsonl" if name == STANDARD_OUTPUT else format_of(path)
        if format not in _FORMATS:
            raise InputError(f"{name}: rules are written to a name that ends in .jsonl or .csv")
    check_choice(format, _FORMATS, "format for rules")
    return format


def json_lines(rules: RuleList[Any], escaped: Callable[[str], str] = str) -> Iterator[str]:
    """Yield whole lines, many at a time. `escaped` may respell the JSON string of each name."""
    measures = "".join(f',"{name}":%s' for name in rules._record._fields[2:])
    form = f'{{"premise":[%s],"conclusion":[%s]{measures}}}\n'
    blocks = rules._spelled(
        rules._blocks(_STEP), lambda name: escaped(json_string(name)), partial(map, ",".join)
    )
    return (_filled(form, columns) for columns in blocks)


def csv_lines(rules: RuleList[Any]) -> Iterator[str]:
    """Yield a header, and then whole lines, many at a time."""
    fields = rules._record._fields
    yield ",".join(fields) + "\n"
    for columns in rules._spelled(rules._blocks(_STEP), _listed, _cells):
        yield _filled(",".join(["%s"] * len(fields)) + "\n", columns)


def _filled(form: str, columns: list[NDArray[Any]]) -> str:
    sides = (side.tolist() for side in columns[:2])
    return "".join(map(form.__mod__, zip(*sides, *map(_digits, columns[2:]), strict=True)))


def _cells(sides: Iterator[list[str]]) -> list[str]:
    return cells_of(list(map(", ".join, sides)), "attribute")


def _listed(name: str) -> str:
    """Quote a name as CSV does, if a list in a cell would otherwise be ambiguous."""
    is_plain = name == name.strip() and not any(sign in name for sign in ',"\r\n')
    return name if is_plain else '"' + name.replace('"', '""') + '"'


def _digits(numbers: NDArray[Any]) -> list[str]:
    """orjson writes the shortest exact digits several times as fast as `repr`."""
    return orjson.dumps(numbers, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].decode().split(",")
