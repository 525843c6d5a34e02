"""Implications and association rules as JSON Lines or CSV, with a line for each rule."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson

from aocstore.analysis.rule_list import RuleList
from aocstore.errors import InputError
from aocstore.formats import format_of
from aocstore.formats.io.decoding import FilePath
from aocstore.formats.io.saving import STANDARD_OUTPUT, save
from aocstore.formats.rendering import json_string
from aocstore.formats.tables.delimited import cells_of
from aocstore.support.validation import check_choice, check_path, quoted

if TYPE_CHECKING:
    from numpy.typing import NDArray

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
    words = np.array([escaped(json_string(name)) for name in rules._context.attributes], object)
    measures = "".join(f',"{name}":%s' for name in rules._record._fields[2:])
    form = f'{{"premise":[%s],"conclusion":[%s]{measures}}}\n'
    for columns in rules._columns(rules._blocks(_STEP), words):
        sides = (map(",".join, side) for side in columns[:2])
        yield "".join(map(form.__mod__, zip(*sides, *map(_digits, columns[2:]), strict=True)))


def csv_lines(rules: RuleList[Any]) -> Iterator[str]:
    """Yield a header, and then whole lines, many at a time."""
    fields = rules._record._fields
    yield ",".join(fields) + "\n"
    words = np.array(list(map(_listed, rules._context.attributes)), object)
    form = ",".join(["%s"] * len(fields)) + "\n"
    for columns in rules._columns(rules._blocks(_STEP), words):
        sides = (cells_of(list(map(", ".join, side)), "attribute") for side in columns[:2])
        yield "".join(map(form.__mod__, zip(*sides, *map(_digits, columns[2:]), strict=True)))


def _listed(name: str) -> str:
    """Quote a name as CSV does, if a list in a cell would otherwise be ambiguous."""
    is_plain = name == name.strip() and not any(sign in name for sign in ',"\r\n')
    return name if is_plain else '"' + name.replace('"', '""') + '"'


def _digits(numbers: "NDArray[Any]") -> list[str]:
    """orjson writes the shortest exact digits several times as fast as `repr`."""
    return orjson.dumps(numbers, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].decode().split(",")
