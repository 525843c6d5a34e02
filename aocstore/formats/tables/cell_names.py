"""Names in cells, spelled so that a spreadsheet takes none of them for a formula."""

import re
from collections.abc import Sequence

from aocstore.errors import InputError
from aocstore.support.validation import quoted

_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
# What would run as a formula gets an apostrophe before it. If it has apostrophes there already, it
# gets one more, so reading can always take one away. A spreadsheet that expects semicolons does not
# see our quotes, and so starts a cell after each semicolon or line break in a name too.
_FORMULA = re.compile(r"""\A(?='*[-=+@])|(?<=[;\r\n])(?=['"]*[-=+@])""")
_DEFUSED = re.compile(r"""\A'(?='*[-=+@])|(?<=[;\r\n])'(?=['"]*[-=+@])""")


def name_in(cell: str) -> str:
    """Turn a cell into the name that it stands for."""
    name = cell.strip()
    return _DEFUSED.sub("", name) if "'" in name else name


def cells_of(names: Sequence[str], kind: str) -> list[str]:
    """Write names as cells of CSV or TSV that read back exactly."""
    cells = []
    for name in names:
        if name != name.strip():
            raise InputError(
                f"a table cannot hold the {kind} name {quoted(name)}, as the blanks around a "
                "cell are trimmed; write JSON"
            )
        if _NEEDS_QUOTES.search(name):
            cells.append('"' + _FORMULA.sub("'", name).replace('"', '""') + '"')
        else:
            cells.append(f"'{name}" if _FORMULA.match(name) else name)
    return cells
