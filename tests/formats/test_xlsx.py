from contextlib import suppress
from io import BytesIO
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

import aocstore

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
    with pytest.raises(aocstore.InputError, match=r"--context.*'Sheet', 'notes'"):
        read(book)
    assert read(book, context="Sheet") == BIRDS


def test_stored_numbers_are_never_ambiguous(read):
    book = workbook([["name", "kg"], ["g", 1.234], ["h", 2], ["k", "1,5"]])
    assert read(book, scale="ordinal", decimal=",").attributes == ("kg<=1.234", "kg<=1,5", "kg<=2")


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
