"""An order as one JSON object, with a line for each concept."""

from collections.abc import Iterator
from itertools import chain, repeat
from json.encoder import encode_basestring

from aocstore.formats.orders.fields import LEGEND, name_lists, parent_ids
from aocstore.poset import OrderArrays


def lines(poset: OrderArrays, full: bool) -> Iterator[str]:
    """Write the concepts, with their extents and intents if `full`."""
    lists = name_lists(poset, full, encode_basestring, ", ")
    lists["parents"] = map(", ".join, parent_ids(poset))
    record = '{}\n{{"id": {}' + "".join(f', "{field}": [{{}}]' for field in lists) + "}}"
    yield f'{{"legend": "{LEGEND}",\n"concepts": ['
    commas = chain([""], repeat(","))
    yield from map(record.format, commas, poset.ids, *lists.values(), strict=False)
    yield "\n]}\n"
