"""JSON Lines: one `{"object": name, "attributes": [names], "data": optional}` a line."""

import orjson

from aocstore.context import Context
from aocstore.errors import InputError
from aocstore.formats.options import Options
from aocstore.formats.records import check_record, parse_json
from aocstore.formats.rows import Rows
from aocstore.formats.text import Source, located


def parse(source: Source, options: Options) -> Context:
    text = source.text()
    rows = Rows(source.name, options.duplicates)
    for number, line in text.filled_lines():
        if not _add_plain_row(rows, number, line):
            _add_any_row(rows, number, line)
    return rows.context()


def _add_plain_row(rows: Rows, number: int, line: str) -> bool:
    """Take the usual line, which has only names, at orjson's speed.

    Lines with data are left to the standard library, since orjson rounds big integers.
    """
    try:
        record = orjson.loads(line)
        name, attributes = record["object"], record["attributes"]
        "".join(attributes)  # the quickest check that all are text
    except (ValueError, TypeError, KeyError):
        return False
    # Any further key, a repeated one included, would add to the quotes.
    if (
        type(name) is str
        and type(attributes) is list
        and line.count('"') == 2 * len(attributes) + 6
    ):
        rows.add(number, name, attributes)
        return True
    return False


def _add_any_row(rows: Rows, number: int, line: str) -> None:
    try:
        record = check_record(parse_json(line), ("object", "attributes"), ("data",))
    except InputError as error:
        raise located(rows.source, number, error) from None
    rows.add(number, record["object"], record["attributes"])
    if "data" in record:
        rows.data[record["object"]] = record["data"]
