"""Parquet files and Arrow tables, as pyarrow, Polars, DuckDB and pandas make them."""

import logging
import subprocess
import sys
from contextlib import suppress
from decimal import Decimal
from uuid import UUID

import duckdb
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

import aocstore
from aocstore import Context, InputError
from aocstore.interop import arrow_reading, arrow_writing
from aocstore.support import limits

BIRDS = Context({"owl": ["flies"], "duck": ["flies", "swims"], "egg": []})
LISTS = {"bird": ["owl", "duck", "egg"], "does": [["flies"], ["flies", "swims"], None]}
PAIRS = {"object": ["duck", "owl", "duck", "egg"], "attribute": ["flies", "flies", "swims", None]}
CROSS = {"bird": LISTS["bird"], "flies": [True, True, None], "swims": [False, True, False]}
DECLARED_BIRDS = Context({name: BIRDS.intent([name]) for name in BIRDS.objects}, BIRDS.attributes)


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write_and_read(columns, /, **options):
        parquet.write_table(pa.table(columns), "a.parquet")
        return aocstore.read("a.parquet", **options)

    return write_and_read


names = st.sampled_from(["a", "b", "007", " é\n", "data", "😀"])
values = st.sampled_from([None, "text", 10**30, {"k": [1.5, None]}])


@given(
    st.dictionaries(names, st.lists(names, max_size=3)),
    st.lists(names, unique=True, max_size=2),
    st.dictionaries(names, values),
    st.sampled_from(["lists", "pairs"]),
    st.integers(1, 5),
)
def test_a_round_trip_loses_nothing(tmp_path_factory, rows, declared, data, layout, size):
    context = Context(rows, declared, {name: data[name] for name in data if name in rows})
    path = tmp_path_factory.getbasetemp() / f"trip.{layout}.parquet"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(arrow_reading, "LIST_ROWS", size)
        patch.setattr(arrow_reading, "PAIR_ROWS", size)
        patch.setattr(arrow_writing, "_BLOCK", 6 - size)
        aocstore.write(context, path)
        table = context.to_arrow(layout)
        pl = pytest.importorskip("polars")
        copies = aocstore.read(path), Context.from_arrow(pl.DataFrame(table))
    for copy in copies:
        assert (copy, copy.objects, copy.data) == (context, context.objects, context.data)


def test_the_columns_that_are_written():
    assert BIRDS.to_arrow().to_pydict() == {
        "object": ["owl", "duck", "egg"],
        "attributes": [["flies"], ["flies", "swims"], []],
    }
    context = Context({"duck": ["flies", "swims"], "egg": []}, ["runs"], {"duck": {"legs": 2}})
    assert context.to_arrow("pairs").to_pydict() == {
        "object": [None, "duck", "duck", "egg"],
        "attribute": [None, "flies", "swims", None],
        "data": [None, '{"legs":2}', None, None],
        "declared": [["runs"], None, None, None],
    }


@pytest.mark.parametrize(
    ("columns", "context"), [(LISTS, BIRDS), (PAIRS, BIRDS), (CROSS, DECLARED_BIRDS)]
)
def test_the_tables_and_files_of_other_libraries(tmp_path, columns, context):
    table, path = pa.table(columns), tmp_path / "a.parquet"
    first = next(iter(columns))
    pl = pytest.importorskip("polars")
    polars = pl.DataFrame(columns)
    categories = polars.with_columns(pl.col(pl.String).cast(pl.Categorical))
    frame = pd.DataFrame(columns)
    shuffled, indexed = frame.sample(frac=1, random_state=1), frame.set_index(first)
    for source, write in [
        (polars, polars.write_parquet),
        (categories, categories.write_parquet),
        (duckdb.from_arrow(table), duckdb.from_arrow(table).write_parquet),
        (shuffled, shuffled.to_parquet),
        (indexed, indexed.to_parquet),
        (table.to_reader(1), frame.astype({first: "category"}).to_parquet),
    ]:
        write(str(path))
        assert Context.from_arrow(source) == aocstore.read(path) == context


@pytest.mark.parametrize("name", ["a.parquet", "a.pairs.parquet"])
def test_other_libraries_can_copy_our_files(tmp_path, name):
    context = Context({"duck": ["flies", "swims"], "egg": []}, ["runs"], {"duck": [2]})
    aocstore.write(context, path := tmp_path / name)
    pl = pytest.importorskip("polars")
    for table in pl.read_parquet(path), duckdb.read_parquet(str(path)), pd.read_parquet(path):
        copy = Context.from_arrow(table)
        assert (copy, copy.data) == (context, context.data)


@pytest.mark.parametrize(
    ("value", "kind", "name"),
    [
        (2**63, pa.uint64(), str(2**63)),
        (7.0, pa.float64(), "7"),
        (Decimal(7), pa.decimal128(38), "7"),
        (b"caf\xc3\xa9", pa.binary(), "café"),
        ("007", pa.string_view(), "007"),
        (UUID(int=1).bytes, pa.uuid(), str(UUID(int=1))),
    ],
)
def test_values_that_are_names(read, value, kind, name):
    column = pa.array([value], kind)
    for attributes in column, pa.ListArray.from_arrays([0, 1], column):
        columns = {"object": column, "attributes": attributes}
        assert read(columns) == Context.from_arrow(pa.table(columns)) == Context({name: [name]})


ORDERS = {"day": [1, 1], "order": [5, 5], "item": ["tea", "jam"]}


@pytest.mark.parametrize(
    ("columns", "options", "rows"),
    [
        (ORDERS, {"object_column": "order", "attribute_column": "item"}, {"5": ["tea", "jam"]}),
        ({"who": ["g"], "what": ["a"]}, {"layout": "pairs"}, {"g": ["a"]}),
        ({"what": ["a"], "who": ["g"]}, {"attribute_column": "what"}, {"g": ["a"]}),
        ({"Attribute": ["a"], "Object": ["g"]}, {}, {"g": ["a"]}),
        ({"items": [["a"], []]}, {}, {"0": ["a"], "1": []}),
        ({"id": [1], "items": [[]]}, {}, {"1": []}),
        ({"id": [1, 1], "items": [["a"], ["b"]]}, {"duplicates": "merge"}, {"1": ["a", "b"]}),
        ({"a": [True, False]}, {}, {"0": ["a"], "1": []}),
        ({"a": [1, 0]}, {"object_names": False}, {"0": ["a"], "1": []}),
        ({"id": ["g", "h"], "a": ["X", None]}, {}, {"g": ["a"], "h": []}),
        ({"id": ["g"], "objects": [True]}, {}, {"g": ["objects"]}),
        ({"object": ["g"], "attribute": ["a"]}, {"scale": "nominal"}, {"g": ["attribute=a"]}),
        ({"id": ["g"], "n": pa.array([0.1], pa.float32())}, {"scale": "nominal"}, {"g": ["n=0.1"]}),
        (
            {"id": ["g", "h", "k"], "n": [10, 9, None], "x": [{"y": 1}] * 3},
            {"columns": {"n": "ordinal", "x": "skip"}},
            {"g": ["n<=10"], "h": ["n<=9", "n<=10"], "k": []},
        ),
    ],
)
def test_layouts(read, columns, options, rows):
    context = read(columns, **options)
    assert {name: context.intent([name]) for name in context.objects} == {
        name: set(row) for name, row in rows.items()
    }


def test_an_ordered_category_brings_its_order(read):
    sizes = pd.Categorical(["L", "S"], ["S", "L"], ordered=True)
    context = read(pd.DataFrame({"size": sizes}, index=["g", "h"]))
    assert context.attributes == ("size<=S", "size<=L")


def test_a_struct_is_data_and_other_columns_are_reported(read, caplog):
    context = read({"object": ["g"], "attributes": [["a"]], "data": [{"n": 1}], "more": [1]})
    assert context.data == {"g": {"n": 1}}
    assert "['more'] are not read" in caplog.text


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"object": ["g", None], "attribute": ["a", "b"]}, {}, ", row 2: .*'object' has a null"),
        ({"id": ["g", "h"], "x": [["a", "b"], [None]]}, {}, ", row 2: .*'x' has a null"),
        ({"object": [None], "attribute": ["a"], "declared": ["b"]}, {}, ", row 1: .*null"),
        ({"id": ["g", "g"], "x": [[], []]}, {}, ", row 2: the object 'g' is already in row 1"),
        ({"object": ["g", "h"], "attribute": [None, ""]}, {}, ", row 2: .* cannot be empty"),
        ({"id": ["g"], "x": [[]], "declared": [[""]]}, {}, ", row 1: .* cannot be empty"),
        ({"object": [1.5], "attribute": ["a"]}, {}, ": the column 'object' .* not names"),
        ({"object": ["g"], "attribute": [b"\xff"]}, {}, ": the column 'attribute' .* not names"),
        ({"object": [["g"]], "attribute": ["a"]}, {}, ": the column 'object' .* not names"),
        ({"id": ["g"], "x": [[]], "data": ["{"]}, {}, ", row 1: column 'data': malformed JSON"),
        ({"id": ["g"], "x": [[]], "data": [b"1"]}, {}, ", row 1: .* cannot be kept as JSON"),
        (PAIRS | {"data": ["1", None, "2", None]}, {}, ", row 3: .* other data"),
        ({"who": ["g"], "what": ["a"]}, {}, ", row 1: .*--layout pairs"),
        (ORDERS, {"layout": "pairs"}, ": choose among .*--object-column"),
        (ORDERS, {"object_column": "id"}, " has no column 'id'"),
        (PAIRS, {"layout": "pairs", "scale": "nominal"}, ": .* does not use --scale"),
    ],
)
def test_a_doubtful_table_is_refused(read, columns, options, message):
    with pytest.raises(InputError, match=rf"\Aa\.parquet{message}"):
        read(columns, **options)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (PAIRS, "expected an Arrow table or stream, not dict"),
        (pa.chunked_array([[1]]), "the table cannot be read"),
        (pa.table({"id": ["g", "h"], "a": [1, 2]}), "row 2: the column 'a' has 2"),
        (pa.table({"who": ["g"], "what": ["a"]}), "name attribute_column"),
        (pa.table([["g"], [True], [True]], names=["id", "a", "a"]), "two columns are named 'a'"),
    ],
)
def test_what_from_arrow_refuses(table, message):
    with pytest.raises(InputError, match=message):
        Context.from_arrow(table)


def test_a_folder_of_parts(tmp_path):
    (folder := tmp_path / "a.parquet").mkdir()
    with pytest.raises(InputError, match=r"no \.parquet files"):
        aocstore.read(folder)
    for name, row in ("part.10", ["b"]), ("part.2", [7]), ("_draft", ["c"]):
        parquet.write_table(pa.table({"items": [row]}), folder / f"{name}.parquet")
    assert aocstore.read(folder) == Context({"0": ["7"], "1": ["b"]})
    parquet.write_table(pa.table(PAIRS), folder / "rest.parquet")
    with pytest.raises(InputError, match=r"rest\.parquet has other columns"):
        aocstore.read(folder)


@pytest.mark.parametrize(
    ("columns", "keys", "options"),
    [
        (PAIRS, ["attribute"], {}),
        (LISTS, ["bird"], {}),
        ({"bird": ["owl", "hen"], "flies": [True, False], "tame": [False, True]}, ["flies"], {}),
        (
            {"bird": ["owl", "hen"], "eggs": [4, 9], "diet": ["a/b c", None]},
            ["diet", "eggs"],
            {"scale": "nominal"},
        ),
    ],
)
def test_a_partitioned_table_keeps_the_columns_in_its_folder_names(
    tmp_path, columns, keys, options
):
    parquet.write_table(pa.table(columns), whole := tmp_path / "whole.parquet")
    parquet.write_to_dataset(pa.table(columns), parts := tmp_path / "a=b.parquet", keys)
    assert aocstore.read(parts, **options) == aocstore.read(whole, **options)


def test_a_packed_file_and_a_file_with_a_wrong_suffix(tmp_path):
    aocstore.write(BIRDS, tmp_path / "a.parquet.gz", "pairs")
    assert aocstore.read(tmp_path / "a.parquet.gz") == BIRDS
    with pytest.raises(InputError, match="--format parquet"):
        aocstore.read(tmp_path / "a.parquet.gz", "csv")


@pytest.mark.parametrize("columns", [PAIRS, LISTS, CROSS])
def test_too_many_values_are_refused(read, monkeypatch, columns):
    monkeypatch.setattr(limits, "PARQUET_VALUES", 5)
    with pytest.raises(InputError, match="more values than the limit of 5"):
        read(columns)


def test_a_long_read_reports_its_rows(read, monkeypatch, caplog):
    monkeypatch.setattr(arrow_reading, "PAIR_ROWS", 3)
    with caplog.at_level(logging.INFO):
        read(PAIRS)
    reports = [(record.done, record.total) for record in caplog.records if hasattr(record, "done")]
    assert reports == [(3, 4), (4, 4)]


@given(st.integers(0, 1500), st.integers(0, 2), st.binary(max_size=2))
def test_damage_raises_nothing_but_input_errors(tmp_path_factory, start, length, patch):
    path = tmp_path_factory.getbasetemp() / "damaged.parquet"
    aocstore.write(Context({"duck": ["flies", "swims"]}, ["runs"], {"duck": 2}), path)
    clean = path.read_bytes()
    path.write_bytes(clean[:start] + patch + clean[start + length :])
    with suppress(InputError):
        aocstore.read(path)


def test_reading_needs_neither_pandas_nor_numba_and_small_text_no_pyarrow(tmp_path):
    paths = [tmp_path / name for name in ("a.jsonl", "a.pairs.csv", "a.dat", "a.parquet")]
    for path in paths:
        aocstore.write(Context({"0": ["a"]}), path)
    program = (
        "import sys, aocstore\n"
        "for path in sys.argv[1:]:\n"
        "    aocstore.read(path)\n"
        "    print(*sorted({'numba', 'pandas', 'pyarrow'} & sys.modules.keys()))"
    )
    output = subprocess.check_output([sys.executable, "-c", program, *paths], text=True)
    assert output.splitlines() == ["", "", "", "pyarrow"]


@pytest.mark.parametrize("notes", ["1", '{"index_columns": 1}', "{", "[" * 5000], ids=range(4))
def test_malformed_notes_of_pandas_are_ignored(read, notes):
    assert read(pa.table(LISTS, metadata={"pandas": notes})) == BIRDS


@pytest.mark.parametrize("options", [{"scale": "nominal"}, {"layout": "pairs"}])
def test_a_type_is_shown_on_one_line(read, options):
    with pytest.raises(InputError, match=r"\A.*struct<a\\nb.*\Z"):
        read({"object": ["owl"], "parts": [{"a\nb": 1}]}, **options)


def test_the_column_of_objects_may_have_any_name(read):
    assert read({"a\0b": ["owl"], "flies": [True]}).objects == ("owl",)


def test_a_negative_count_of_rows_is_refused(tmp_path):
    path = tmp_path / "a.parquet"
    parquet.write_table(pa.table({"a": [True] * 37}), path)
    # In the footer, 37 is written as 74, and -38 as 75.
    path.write_bytes(path.read_bytes().replace(b"\x16\x4a", b"\x16\x4b"))
    with pytest.raises(InputError, match="a count of rows is negative"):
        aocstore.read(path)


@pytest.mark.parametrize("unread", [1, 2**26])
def test_the_size_that_a_damaged_page_claims_is_not_allocated(tmp_path, unread):
    path = tmp_path / "a.parquet"
    table = pa.table({"object": ["owl"], "attribute": ["a"], "unread": ["x" * unread]})
    parquet.write_table(table, path, compression={"object": "none", "unread": "zstd"})
    # The first page's size, as a variable-length integer, becomes 256 MiB.
    path.write_bytes(path.read_bytes().replace(b"\x15\x0eL", b"\x15\x80\x80\x80\x80\x02L", 1))
    code = (
        "import sys, aocstore, pyarrow\n"
        "try: aocstore.read(sys.argv[1])\n"
        "except aocstore.InputError: print(pyarrow.default_memory_pool().max_memory())"
    )
    assert int(subprocess.check_output([sys.executable, "-c", code, path])) < 2**24


@pytest.mark.parametrize("ids", [range(5, 8), range(9, 0, -3)])
@pytest.mark.parametrize("cells", [[1, 0, 1], [["a"], [], ["a"]]])
def test_an_index_that_pandas_only_notes_names_the_objects(tmp_path, ids, cells):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"a": cells}, pandas.RangeIndex(ids, name="id"))
    (folder := tmp_path / "a.parquet").mkdir()
    frame[:2].to_parquet(folder / "1.parquet", row_group_size=1)
    frame[2:].to_parquet(folder / "2.parquet")
    for context in aocstore.read(folder), aocstore.Context.from_arrow(frame):
        assert context.objects == tuple(map(str, ids))
        assert context.extent(["a"]) == {str(ids[0]), str(ids[2])}
