"""An order as GraphML. It has no list type, so a list of names is a JSON array in a string."""

from collections.abc import Iterator
from html import escape
from json.encoder import encode_basestring

from aocstore.formats.orders.fields import LEGEND, edge_lines, name_lists
from aocstore.poset import OrderArrays


def lines(poset: OrderArrays, full: bool) -> Iterator[str]:
    """Write the concepts and edges, with extents and intents if `full`."""
    lists = name_lists(poset, full, _encoded, ", ")
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for owner, key in [("graph", "legend"), *(("node", field) for field in lists)]:
        yield f'<key id="{key}" for="{owner}" attr.name="{key}" attr.type="string"/>\n'
    yield f'<graph edgedefault="directed">\n<data key="legend">{LEGEND}</data>\n'
    data = "".join(f'<data key="{field}">[{{}}]</data>' for field in lists)
    node = f'<node id="{{}}">{data}</node>\n'
    yield from map(node.format, poset.ids, *lists.values(), strict=True)
    yield from edge_lines(poset, '<edge source="', '" target="', '"/>\n')
    yield "</graph>\n</graphml>\n"


def _encoded(name: str) -> str:
    # JSON escapes the control characters. XML forbids two more, which are escaped here.
    text = encode_basestring(name).replace("\ufffe", "\\ufffe").replace("\uffff", "\\uffff")
    return escape(text, quote=False)
