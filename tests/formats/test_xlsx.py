import random
import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

import aocstore
from aocstore.formats.tables.xlsx import archive as xlsx_archive

ROWS = [["Birds"], [], [None, "flies", 2020], ["007", "x", False], [7, 1, True]]
BIRDS = aocstore.Context({"007": ["flies"], "7": ["flies", "2020"]}, ["flies", "2020"])


def workbook(rows=ROWS):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    return book


@pytest.fixture
def read(tmp_path):
    def save_and_read(book, **options):
        book.save(tmp_path / "a.xlsx")
        return aocstore.read(tmp_path / "a.xlsx", **options)

    return save_and_read


def test_a_table_is_found_below_a_merged_title(read):
    book = workbook([[None, *row] for row in ROWS])
    book.active.merge_cells("B1:D1")
    book.create_sheet("empty", 0)
    assert read(book) == BIRDS


def test_several_sheets_need_a_choice(read):
    book = workbook()
    book.create_sheet("notes").append(["hello"])
    with pytest.raises(aocstore.InputError, match=r"--sheet.*'Sheet', 'notes'"):
        read(book)
    assert read(book, context="Sheet") == BIRDS


def test_a_calculated_number_is_what_the_sheet_shows(read):
    book = workbook([["name", "kg"], ["g", 8.900000000000002], ["h", 8.9], ["k", 2**50 + 0.0]])
    assert read(book, scale="ordinal").attributes == ("kg<=8.9", f"kg<={2**50}")


def test_an_export_that_is_saved_as_a_workbook_keeps_its_names(read):
    context = read(workbook([[None, "'@a"], ["'-1", "X"]]))
    assert (context.objects, context.attributes) == (("-1",), ("@a",))


def test_stored_numbers_are_never_ambiguous(read):
    book = workbook([["name", "kg"], ["g", 1.234], ["h", 2], ["k", "1,5"]])
    assert read(book, scale="ordinal", decimal=",").attributes == ("kg<=1,234", "kg<=1,5", "kg<=2")


@pytest.mark.parametrize(
    ("cell", "value", "message"),
    [
        ("B4", "#DIV/0!", ":4: the cell B4 has an error"),
        ("C5", "=1=1", ":5: the cell C5 .* formula"),
        ("B5", "maybe", ":5: column 2"),
        ("XFD1048576", "x", "past the limit"),
    ],
)
def test_a_cell_that_cannot_be_read_is_refused(read, cell, value, message):
    book = workbook()
    book.active[cell] = value
    with pytest.raises(aocstore.InputError, match=message):
        read(book)


def test_a_merged_cross_is_refused(read):
    book = workbook()
    book.active.merge_cells("B4:C4")
    with pytest.raises(aocstore.InputError, match=r":4: .* merged"):
        read(book)


@settings(max_examples=200)
@given(st.integers(0, 99), st.integers(0, 5000), st.text('<>/"09Ac', max_size=3), st.booleans())
def test_damage_raises_nothing_but_input_errors(tmp_path_factory, part, place, patch, is_inner):
    def damaged(content):
        start = place % len(content)
        return content[:start] + patch.encode() + content[start + 1 :]

    clean, path = BytesIO(), tmp_path_factory.getbasetemp() / "damaged.xlsx"
    workbook().save(clean)
    with ZipFile(clean) as old, ZipFile(path, "w") as new:
        parts = [name for name in old.namelist() if "sheet" in name or "workbook" in name]
        for name in old.namelist():
            is_hit = name == parts[part % len(parts)]
            new.writestr(name, damaged(old.read(name)) if is_hit else old.read(name))
    if not is_inner:
        path.write_bytes(damaged(clean.getvalue()))
    with suppress(aocstore.InputError):
        aocstore.read(path)


# From here on the XML is written by hand, since no library writes all the legal spellings.

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
STRICT_MAIN = "http://purl.oclc.org/ooxml/spreadsheetml/main"
STRICT_LINKS = "http://purl.oclc.org/ooxml/officeDocument/relationships"
CHOICES = "http://schemas.openxmlformats.org/markup-compatibility/2006"
STALE = '<calcPr fullCalcOnLoad="1"/>'
DECOY = '<extLst><ext uri="u"><row><c r="C3" t="e"><f>1</f><v>9</v></c></row></ext></extLst>'
STRINGS = (
    "<si><t>X</t></si><si/><si><t>no</t></si>"
    '<si><r><t>y</t></r><r><rPr><b/></rPr><t>es</t></r><rPh sb="0" eb="1"><t>?</t></rPh></si>'
)
SWIMS = aocstore.Context({"owl": ["flies"], "duck": ["flies", "swims"]}, ["flies", "swims"])
SINKS = aocstore.Context({"owl": ["flies"], "duck": ["flies"]}, ["flies", "swims"])


def inline(address, text):
    return f'<c r="{address}" t="inlineStr"><is><t>{text}</t></is></c>'


def ducks(c3="", c2="", after=""):
    """The content of a sheet in which the cell C3 says whether the duck swims."""
    return (
        f'<sheetData><row r="1"><c r="A1"/>{inline("B1", "flies")}{inline("C1", "swims")}</row>'
        f'<row r="2">{inline("A2", "owl")}{inline("B2", "X")}{c2}</row>'
        f'<row r="3">{inline("A3", "duck")}{inline("B3", "X")}{c3}</row></sheetData>{after}'
    )


def wrapped(xml):
    return (
        f'<m:AlternateContent xmlns:m="{CHOICES}"><m:Fallback>{xml}</m:Fallback>'
        "</m:AlternateContent>"
    )


def in_references(text):
    return "".join(f"&#{ord(character)};" for character in text)


def in_texts(change):
    return lambda xml: re.sub(r"(?<=>)[^<>]+(?=</)", lambda text: change(text[0]), xml)


# Each of these leaves the meaning of a part as it is. They can be combined in this order.
SPELLINGS = {
    "strict": lambda xml: xml.replace(MAIN, STRICT_MAIN).replace(LINKS, STRICT_LINKS),
    "no cell addresses": lambda xml: re.sub(r' r="[A-C][1-3]"', "", xml),
    "no row numbers": lambda xml: re.sub(r' r="[1-3]"', "", xml),
    "turned attributes": lambda xml: re.sub(r'( \w+="[^"]*")( \w+="[^"]*")', r"\2\1", xml),
    "end tags": lambda xml: re.sub(r"<(\w+)([^<>]*)/>", r"<\1\2></\1>", xml),
    "prefix": lambda xml: re.sub(r"<(/?)(\w+[ />])", r"<\1x-1:\2", xml).replace("ns=", "ns:x-1="),
    "references in attributes": lambda xml: re.sub(
        r'="([^"]*)"', lambda value: f'="{in_references(value[1])}"', xml
    ),
    "single quotes": lambda xml: xml.replace('"', "'"),
    "white space": lambda xml: re.sub(r"(</[\w:-]+)>", "\\1\n>\n ", xml.replace("=", "\t=\n")),
    "references in text": in_texts(lambda text: text if text.isspace() else in_references(text)),
    "CDATA": in_texts(lambda text: text if "&" in text else f"<![CDATA[{text}]]>"),
    "comments": lambda xml: re.sub(r"(?<!]])>", '><!-- <c t="e"><v>1</v></c> --><?a b?>', xml),
}


def package(*sheets, states=(), settings="", spellings=(), encoding="utf-8"):
    """Return a workbook whose sheets are named s0, s1 and so on."""

    def links(*pairs):
        listed = "".join(
            f'<Relationship Id="i{at}" Type="{LINKS}/{kind}" Target="{target}"/>'
            for at, (kind, target) in enumerate(pairs)
        )
        namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
        return f'<Relationships xmlns="{namespace}">{listed}</Relationships>'

    listed = "".join(
        f'<sheet name="s{at}" state="{state}" r:id="i{at}"/>'
        for at, state in enumerate(states or ["visible"] * len(sheets))
    )
    parts = {
        "_rels/.rels": links(("officeDocument", "book/main.xml")),
        "book/main.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{LINKS}"><sheets>{listed}</sheets>'
        f"{settings}</workbook>",
        "book/_rels/main.xml.rels": links(
            *[("worksheet", f"../Sheet%20{at}.xml") for at in range(len(sheets))],
            ("sharedStrings", "/book/strings.xml"),
        ),
        "book/strings.xml": f'<sst xmlns="{MAIN}">{STRINGS}</sst>',
    }
    for at, sheet in enumerate(sheets):
        parts[f"sheet%20{at}.xml"] = f'<worksheet xmlns="{MAIN}">{sheet}</worksheet>'
    with ZipFile(content := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, xml in parts.items():
            for spelling, respell in SPELLINGS.items():
                xml = respell(xml) if spelling in spellings else xml
            archive.writestr(name, xml.encode(encoding))
    return content.getvalue()


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    """Give a function from a workbook's bytes to its context, or to the text of its error."""
    path = tmp_path_factory.mktemp("workbooks") / "a.xlsx"

    def read_or_refuse(content, **options):
        path.write_bytes(content)
        try:
            return aocstore.read(path, **options)
        except aocstore.InputError as error:
            return str(error).removeprefix(str(path))

    return read_or_refuse


ERROR, UNSAVED = ":3: the cell C3 has an error", ":3: the cell C3 has a formula whose value was"
PLACEHOLDER, UNKNOWN = ":3: the cell C3 has a formula whose saved 0", ":3: the cell C3 holds XML"
INVALID = ":3: the cell C3 has '"
ARRAY = '<c r="C2" t="str"><f t="array" ref="C2:C3">A1</f><v></v></c>'
DATA_TABLE = '<c r="C2"><f t="dataTable" ref="C2:C3" r1="A1"/><v>0</v></c>'
SHARED = '<c r="C2"><f t="shared" ref="C2:C3" si="0">A1</f><v>0</v></c>'
ZERO = '<c r="C3"><f>A1</f><v>0</v></c>'
CELLS = [
    (ducks('<c r="C3"><v>1</v></c>'), SWIMS),
    (ducks('<c r="C3" t="n"><v> 1.0E0 </v></c>'), SWIMS),
    (ducks('<c r="C3" t="s"><v>0</v></c>'), SWIMS),
    (ducks('<c r="C3" t="s"><v>3</v></c>'), SWIMS),
    (ducks('<c r="C3" t="b"><v>true</v></c>'), SWIMS),
    (ducks('<c r="C3" t="str"><f>A1</f><v>X</v></c>'), SWIMS),
    (ducks('<c r="C3" t="str"><v>_x0058_</v></c>'), SWIMS),
    (ducks('<c r="C3" t="inlineStr"><v>X</v></c>'), SWIMS),
    (ducks('<c r="C3" t="inlineStr"><f>A1</f><v/><is><r><t>X</t></r></is></c>'), SWIMS),
    (ducks('<c r="C3"><v>1</v><f>A1</f></c>'), SWIMS),
    (ducks(f'<c r="C3"><v>1</v>{DECOY}</c>{DECOY}', after=DECOY), SWIMS),
    (ducks('<c r="C3" t="str"><v>X</v></c>', ARRAY), SWIMS),
    (ducks('<c r="C3"><f t="shared" si="0"/><v>1</v></c>', SHARED), SWIMS),
    (ducks(), SINKS),
    (ducks(ZERO), SINKS),
    (ducks("", SHARED), SINKS),
    (ducks('<c r="C3" s="0"/>'), SINKS),
    (ducks('<c r="C3"><v/></c>'), SINKS),
    (ducks('<c r="C3" t="s"><v>1</v></c>'), SINKS),
    (ducks('<c r="C3" t="s"><v> 2 </v></c>'), SINKS),
    (ducks('<c r="C3" t="b"><v>false</v></c>'), SINKS),
    (ducks('<c r="C3" t="str"><f>A1</f><v/></c>'), SINKS),
    (ducks('<c r="C3" t="str"><v/></c>', ARRAY), SINKS),
    (ducks('<c r="C3" t="e"><v>#N/A</v></c>'), ERROR),
    (ducks('<c r="C3" t="e"><f>A1</f><v>#SPILL!</v></c>'), ERROR),
    (ducks('<c r="C3" t="e"/>'), ERROR),
    (ducks('<c r="C3"><f>A1</f></c>'), UNSAVED),
    (ducks('<c r="C3"><f>A1</f><v/></c>'), UNSAVED),
    (ducks('<c r="C3" t="b"><f>A1</f><v> </v></c>'), UNSAVED),
    (ducks('<c r="C3" t="str"><f>A1</f></c>'), UNSAVED),
    (ducks('<c r="C3" t="inlineStr"><f>A1</f><v/></c>'), UNSAVED),
    (ducks(f'<c r="C3"><f>A1</f>{DECOY}</c>'), UNSAVED),
    (ducks('<c r="C3"><f t="shared" si="0"/></c>', SHARED), UNSAVED),
    (ducks("", ARRAY), UNSAVED),
    (ducks('<c r="C3" t="str"/>', ARRAY), UNSAVED),
    (ducks('<c r="C3"><v/></c>', DATA_TABLE), UNSAVED),
    (ducks(ZERO, after='<sheetCalcPr fullCalcOnLoad="true"/>'), PLACEHOLDER),
    (ducks('<c r="C3" t="s"><v>4</v></c>'), INVALID),
    (ducks('<c r="C3" t="s"><v>-1</v></c>'), INVALID),
    (ducks('<c r="C3" t="n"><v>NaN</v></c>'), INVALID),
    (ducks('<c r="C3" t="b"><v>2</v></c>'), INVALID),
    (ducks('<c r="C3"><v>1</v><v>0</v></c>'), UNKNOWN),
    (ducks(wrapped('<c r="C3"><v>1</v></c>')), UNKNOWN),
    (ducks(f'<c r="C3">{wrapped("<v>1</v>")}</c>'), UNKNOWN),
    (ducks(f'<c r="C3" t="inlineStr"><is>{wrapped("<t>X</t>")}</is></c>'), UNKNOWN),
    (wrapped(ducks()), ":1: there are cells inside XML"),
    (ducks(after='<mergeCells><mergeCell ref="B3:C3"/></mergeCells>'), ":3: the cell B3 is merged"),
]


def fits(found, expected):
    return str(found).startswith(expected) if isinstance(expected, str) else found == expected


@pytest.mark.parametrize(("sheet", "expected"), CELLS, ids=range(len(CELLS)))
def test_a_cell_is_read_or_named_however_it_is_spelled(outcome, sheet, expected):
    draw = random.Random(sheet)
    mixes = [draw.sample(list(SPELLINGS), 6) for _ in range(5)]
    for spellings in [[], *([one] for one in SPELLINGS), *mixes]:
        encoding = draw.choice(["utf-8", "utf-8-sig", "utf-16"])
        found = outcome(package(sheet, spellings=spellings, encoding=encoding))
        assert fits(found, expected), (found, spellings, encoding)


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        (ducks(ZERO), PLACEHOLDER),
        (ducks('<c r="C3" t="str"><f>A1</f><v>0</v></c>'), PLACEHOLDER),
        (ducks('<c r="C3"><v>0.0</v></c>', ARRAY), PLACEHOLDER),
        (ducks('<c r="C3"><v>0</v></c>'), SINKS),
        (ducks('<c r="C3" t="b"><f>A1</f><v>0</v></c>'), SINKS),
        (ducks('<c r="C3" t="str"><f>A1</f><v/></c>'), SINKS),
        (ducks('<c r="C3"><f>A1</f><v>1</v></c>'), SWIMS),
    ],
    ids=range(7),
)
def test_a_formulas_zero_is_not_trusted_if_the_workbook_awaits_calculation(
    outcome, sheet, expected
):
    assert fits(outcome(package(sheet, settings=STALE)), expected)


def test_cells_are_placed_by_their_addresses_in_any_order(outcome):
    rows = re.findall("<row.*?</row>", ducks(inline("C3", "X")))
    backwards = ["".join(re.findall("<c [^>]*t=.*?</c>", row)[::-1]) for row in rows[::-1]]
    sheet = "".join(f"<row>{row}</row>" for row in backwards)
    assert outcome(package(f"<sheetData>{sheet}</sheetData>")) == SWIMS
    twice = ducks(inline("C3", "X") + inline("C3", ""))
    assert outcome(package(twice)).startswith(":3: the cell C3 is given twice")


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_only_visible_sheets_with_cells_compete(outcome, spelling):
    def chosen(*sheets, states=(), **options):
        return outcome(package(*sheets, states=states, spellings=[spelling]), **options)

    swims, empty = ducks(inline("C3", "X")), '<sheetData><row><c s="0"><v/></c></row></sheetData>'
    unsaved = "<sheetData><row><c><f>A1</f></c></row></sheetData>"
    assert chosen(empty + DECOY, swims) == SWIMS
    assert "several sheets" in chosen(ducks(), swims)
    assert "several sheets" in chosen(unsaved, swims)
    assert chosen(ducks(), swims, ducks(), states=["hidden", "visible", "veryHidden"]) == SWIMS
    assert chosen(ducks(), swims, states=["hidden", "visible"], context="s0") == SINKS
    assert chosen(empty, swims, states=["visible", "hidden"]) == SWIMS


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_size_limit_counts_values_however_they_are_spelled(outcome, spelling):
    def with_last_row(cell):
        row = f'<row r="1000000">{"<c/>" * 50}{cell}</row></sheetData>'
        return outcome(package(ducks().replace("</sheetData>", row), spellings=[spelling]))

    assert "reaches AY1000000, past the limit" in with_last_row("<c><v>1</v></c>")
    assert with_last_row('<c s="0"></c>') == SINKS


def test_xml_that_could_grow_without_bound_is_refused(outcome, monkeypatch):
    with ZipFile(content := BytesIO(), "w") as archive:
        archive.writestr("xl/workbook.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>')
    assert "DOCTYPE" in outcome(content.getvalue())
    monkeypatch.setattr(xlsx_archive, "ELEMENT_SIZE", 50_000)
    assert "a row or another element is longer" in outcome(package(ducks("<c/>" * 50_000)))


def test_the_two_times_of_a_zip_member_may_differ(outcome):
    content = bytearray(package(ducks()))
    content[10] ^= 1  # the seconds in the first member's own header
    assert outcome(content) == SINKS


def test_a_merged_cross_is_refused_even_if_alone_in_its_row(read):
    book = workbook([["flies", "swims"], ["x"], [None, "x"]])
    book.active.merge_cells("A2:B2")
    with pytest.raises(aocstore.InputError, match="the cell A2 is merged"):
        read(book, object_names=False)


@pytest.mark.parametrize("settings", [{}, {"epoch": datetime(1904, 1, 1)}, {"iso_dates": True}])
def test_values_read_as_they_were_written(read, settings):
    written = [
        (date(2024, 2, 29), None, "2024-02-29"),
        (datetime(1999, 12, 31, 23, 59, 59), None, "1999-12-31 23:59:59"),
        (time(6, 30), None, "06:30:00"),
        (timedelta(hours=30), None, "1 day, 6:00:00"),
        (date(2001, 2, 3), '[$-409]"on" d mmm', "2001-02-03"),
        (3, '[Red]0 "days"\\s', "3"),
        (1e20, "yyyy", "1e+20"),
        (0.25, "0%", "0.25"),
    ]
    book = workbook([["name", "v"], *([f"g{at}", one[0]] for at, one in enumerate(written))])
    for name, setting in settings.items():
        setattr(book, name, setting)
    for row, (_, code, _) in enumerate(written, 2):
        if code:
            book.active.cell(row, 2).number_format = code
    context = read(book, scale="nominal")
    assert [set(context.intent([name])) for name in context.objects] == [
        {f"v={text}"} for _, _, text in written
    ]


def test_a_sheet_of_many_chunks_is_read_whole(read):
    draw, names = random.Random(1), [f"m{at}" for at in range(30)]
    rows = {f"é{at}": draw.sample(names, draw.randrange(8)) for at in range(1500)}
    cells = [[name, *("x" if one in row else None for one in names)] for name, row in rows.items()]
    assert read(workbook([[None, *names], *cells])) == aocstore.Context(rows, names)
