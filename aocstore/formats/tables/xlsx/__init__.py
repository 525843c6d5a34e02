"""Excel workbooks: one sheet, read as a table."""

import zlib
from functools import cache
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from aocstore.context import Context
from aocstore.errors import InputError
from aocstore.formats.io.decoding import InputFile
from aocstore.formats.read_options import ReadOptions
from aocstore.formats.tables import context_of
from aocstore.formats.tables.reader import Grid
from aocstore.formats.tables.xlsx.archive import Archive, Elements, is_true, local_name
from aocstore.formats.tables.xlsx.sheet import Sheet, has_cells
from aocstore.formats.tables.xlsx.values import Values
from aocstore.scales.cells import mark
from aocstore.support.validation import quoted

# A damaged archive, or XML with missing or absurd values, can raise any of these.
_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, OSError),
    *(LookupError, OverflowError, RuntimeError, ValueError),
)


def parse(source: InputFile, options: ReadOptions) -> Context:
    """Read the sheet that `options.context` names, or else the only one with cells."""
    return context_of(grid(source, options), options)


def grid(source: InputFile, options: ReadOptions) -> Grid:
    """Return the cells of that sheet."""
    content = source.content()
    try:
        with ZipFile(BytesIO(content)) as file:
            sheet = _Workbook(Archive(source.name, file)).sheet(options.context)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{source.name}: the file is not an .xlsx workbook, or is cut short, damaged or "
            f"locked by a password: {quoted(str(error))}"
        ) from None
    _check_merged(sheet, options.skip)
    rows = ((number, sheet.row(number)) for number in range(options.skip + 1, sheet.height + 1))
    return Grid(source.name, rows)


class _Workbook:
    """The list of worksheets, and the settings that hold for all of them."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        main = dict(archive.links("").values()).get("officeDocument", "xl/workbook.xml")
        links = archive.links(main)
        self._shared = dict(links.values())
        self._parts: dict[str, str] = {}
        self._visible: list[str] = []
        self._from_1904 = self._is_stale = False
        for parent, element in archive.elements(main, 2):
            path = local_name(parent.tag), local_name(element.tag)
            if path == ("sheets", "sheet"):
                [link] = (links[value] for key, value in element.items() if key.endswith("}id"))
                if link.kind == "worksheet":
                    name = element.attrib["name"]
                    self._parts[name] = link.part
                    if element.get("state") not in ("hidden", "veryHidden"):
                        self._visible.append(name)
            elif path == ("workbook", "workbookPr"):
                self._from_1904 = is_true(element, "date1904")
            elif path == ("workbook", "calcPr"):
                self._is_stale = is_true(element, "fullCalcOnLoad")
        if not self._parts:
            raise ValueError("it has no worksheet")

    def sheet(self, wanted: str | None) -> Sheet:
        elements = self._archive.elements(self._parts[self._choose(wanted)], 2)
        strings = self._shared_elements("sharedStrings", 1)
        values = Values(strings, self._shared_elements("styles", 2), self._from_1904)
        return Sheet(self._archive.source, elements, values, self._is_stale)

    def _choose(self, wanted: str | None) -> str:
        if wanted is None:
            is_filled = cache(lambda part: has_cells(self._archive.elements(part, 2)))
            # Hidden sheets mostly feed drop-down menus, so they count only if no other has cells.
            filled = [name for name in self._visible if is_filled(self._parts[name])]
            filled = filled or [name for name, part in self._parts.items() if is_filled(part)]
            if len(filled) < 2:
                return next(iter(filled or self._parts))
            cause = "there are several sheets"
        elif wanted in self._parts:
            return wanted
        else:
            cause = f"there is no sheet {quoted(wanted)}"
        raise InputError(
            f"{self._archive.source}: {cause}; choose one with --sheet (context= in Python): "
            + ", ".join(map(quoted, self._parts))
        )

    def _shared_elements(self, kind: str, depth: int) -> Elements:
        part = self._shared.get(kind, f"xl/{kind}.xml")
        if part in self._archive:
            yield from self._archive.elements(part, depth)


def _check_merged(sheet: Sheet, skip: int) -> None:
    """Refuse merged cells other than a title, since only the first of them has the value."""
    for address in sorted(set(sheet.merged)):
        text = sheet.text(address)
        if address.row <= skip or not text:
            continue
        if mark(text) or sum(map(bool, sheet.row(address.row))) > 1:
            raise sheet.error(address, "is merged with others; give each its own value")
