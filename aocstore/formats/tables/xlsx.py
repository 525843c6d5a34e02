"""Excel workbooks: one sheet, read as a table."""

import re
import zlib
from collections.abc import Iterator, Sequence
from functools import reduce
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from defusedxml.ElementTree import fromstring
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from aocstore import limits
from aocstore.analysis.cells import text_of
from aocstore.context import Context
from aocstore.errors import InputError
from aocstore.formats.options import Options
from aocstore.formats.tables import context_of
from aocstore.formats.tables.table import Batch, Grid
from aocstore.formats.text import Source, located
from aocstore.names import quoted

Cells = Sequence[Sequence[object]]

_BATCH_ROWS = 256
_DAMAGE = (
    *(CalamineError, BadZipFile, zlib.error, EOFError, OSError),
    *(KeyError, RuntimeError, SyntaxError, ValueError),
)
_CELL = re.compile(rb'<(?:\w+:)?c\s[^<>]*?\br="([A-Z]{1,3})(\d{1,9})"')
# The library gives an empty cell for each of these, which would pass for "no".
_NO_VALUE = re.compile(
    rb'<c\b(?:[^<>]*\bt="e"|(?![^<>]*"str")[^<>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>)'
)


def parse(source: Source, options: Options) -> Context:
    content = source.content()
    try:
        with ZipFile(BytesIO(content)) as archive:
            name = _checked_sheet(source.name, archive, options.context)
        workbook = CalamineWorkbook.from_filelike(BytesIO(content))
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        rows = sheet.to_python(skip_empty_area=False)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{source.name}: the file is not an .xlsx workbook, or is cut short, damaged or "
            f"locked by a password: {quoted(str(error))}"
        ) from None
    _check_merged(source.name, sheet, rows, options.skip)
    return context_of(Grid(source.name, _batches(rows, options.skip)), options)


def _checked_sheet(source: str, archive: ZipFile, wanted: str | None) -> str:
    """Choose the sheet, and refuse what the library would misread or run out of memory on."""
    if sum(member.file_size for member in archive.infolist()) > limits.FILE_SIZE:
        raise InputError(f"{source}: it unpacks past the limit of {limits.FILE_SIZE:,} bytes")
    sheets = {name: archive.read(member) for name, member in _members(archive)}
    filled = [name for name, xml in sheets.items() if re.search(rb"[<:](v|is)>", xml)]
    if wanted is None and len(filled) < 2:
        wanted = next(iter(filled or sheets), None)
    if wanted is None or wanted not in sheets:
        cause = (
            "there are several sheets" if wanted is None else f"there is no sheet {quoted(wanted)}"
        )
        raise InputError(
            f"{source}: {cause}; choose one with --context (context= in Python): "
            + ", ".join(map(quoted, sheets))
        )
    xml = sheets[wanted]
    bad = (b't="e"' in xml or b"<f" in xml) and _NO_VALUE.search(xml)
    if bad and (cell := _CELL.match(xml, bad.start())):
        cause = "has an error, or a formula whose value was never saved"
        raise located(source, int(cell[2]), f"the cell {(cell[1] + cell[2]).decode()} {cause}")
    _check_size(source, xml)
    return wanted


def _check_size(source: str, xml: bytes) -> None:
    # Most sheets have no row number with as many digits as the limit allows at their width.
    widest = max(map(_column_number, set(re.findall(rb'r="([A-Z]{1,3})', xml))), default=1)
    if not re.search(rb'r="[A-Z]+\d{%d}' % len(str(limits.SHEET_CELLS // widest)), xml):
        return
    height, last = 0, b"A"
    for cell in _CELL.finditer(xml):
        if xml[xml.find(b">", cell.end()) - 1] != ord("/"):  # not one that only has a style
            height = max(height, int(cell[2]))
            if (len(cell[1]), cell[1]) > (len(last), last):
                last = cell[1]
    if height * _column_number(last) > limits.SHEET_CELLS:
        raise InputError(
            f"{source}: the sheet reaches {last.decode()}{height}, past the limit of "
            f"{limits.SHEET_CELLS:,} cells; save it as CSV"
        )


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("@"), letters, 0)


def _members(archive: ZipFile) -> Iterator[tuple[str, str]]:
    """Yield each sheet's name, and its file in the archive."""
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    for sheet in fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
        [target] = (targets[value] for key, value in sheet.items() if key.endswith("}id"))
        yield sheet.attrib["name"], target[1:] if target.startswith("/") else f"xl/{target}"


def _check_merged(source: str, sheet: CalamineSheet, rows: Cells, skip: int) -> None:
    """A merged cell's value is only in its first cell. That is harmless for a title alone."""
    for (top, left), _ in sheet.merged_cell_ranges or []:
        row = rows[top] if skip <= top < len(rows) else []
        if left < len(row) and row[left] != "" and sum(cell != "" for cell in row) > 1:
            cause = f"the cell in column {left + 1} is merged with others; give each its own value"
            raise located(source, top + 1, cause)


def _batches(rows: Cells, skip: int) -> Iterator[Batch]:
    for first in range(skip, len(rows), _BATCH_ROWS):
        batch = [list(map(text_of, row)) for row in rows[first : first + _BATCH_ROWS]]
        yield range(first + 1, first + 1 + len(batch)), batch
