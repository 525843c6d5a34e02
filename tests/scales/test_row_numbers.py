"""Rows that have no names never replace the objects of a store, wherever they come from."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from bitarray import bitarray
from pyarrow import parquet

import aocstore
from aocstore import Context


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(name, content, **options):
    if isinstance(content, str):
        Path(name).write_text(content)
    else:
        parquet.write_table(pa.table(content), name)
    return aocstore.read(name, **options)


FCAPY = '[{"Params": {"AttrNames": ["a"]}}, {"Data": [{"Inds": [0]}, {"Inds": []}]}]'
NAMELESS = {
    "fimi": lambda: read("a.dat", "a\nb\n"),
    "baskets": lambda: read("a.dat", "a,b\nb\n", separator=","),
    "cxt": lambda: read("a.cxt", "A\n2\n1\nX\n.\n"),
    "fcapy": lambda: read("a.json", FCAPY),
    "parquet lists": lambda: read("a.parquet", {"items": [["a"], ["b"]]}),
    "parquet crosses": lambda: read("a.parquet", {"a": [True, False]}),
    "parquet values": lambda: read("a.pq", {"a": [5, 6]}, scale="nominal", object_names=False),
    "crosses from pandas": lambda: read("a.csv", ",a\n0,True\n2,False\n"),
    "values from R": lambda: read("a.csv", '"","a"\n"1",5\n"2",6\n', scale="nominal"),
    "no corner": lambda: read("a.tsv", "a\tb\n1\t1\t0\n2\t0\t1\n"),
    "transposed": lambda: read("a.csv", "a,X,\nb,,X\n", header=False, transpose=True),
    "arrow lists": lambda: Context.from_arrow(pa.table({"items": [["a"], ["b"]]})),
    "arrow crosses": lambda: Context.from_arrow(pa.table({"a": [True, False]})),
    "frame": lambda: Context.from_pandas(pd.DataFrame({"a": [1, 0]})),
    "array": lambda: Context.from_array([[1], [0]]),
    "bitarrays": lambda: Context.from_bitarrays([bitarray("1"), bitarray("0")]),
    "clarified": lambda: aocstore.clarify(Context.from_array([[1], [1], [0]])),
}
NAMED = {
    "export": lambda: read("a.csv", ",a\n0,X\n1,\n"),
    "heading": lambda: read("a.csv", "id,a\n1,1\n2,0\n"),
    "said": lambda: read("a.csv", ",a\n0,1\n1,0\n", object_names=True),
    "codes": lambda: read("a.csv", ",a\n007,1\n1,0\n"),
    "frame": lambda: Context.from_pandas(pd.DataFrame({"a": [1, 0]}).rename_axis("id")),
    "array": lambda: Context.from_array([[1], [0]], ["0", "1"]),
}


@pytest.mark.parametrize("way", NAMELESS)
def test_rows_without_names_are_added(store, caplog, way):
    context = NAMELESS[way]()
    store.load(context)
    assert set(store.context().objects) == set(context.objects) and not caplog.text
    store.add_attribute("edited", context.objects[-1:])
    store.load(context)
    assert (len(store), store.info().incidences) == (4, 2 * context.incidence_count + 1)
    assert "replace none; they are numbered from" in caplog.text


def test_the_same_file_again_adds_only_its_new_rows(store, caplog):
    store.load(read("a.dat", "a b\nc\n"))
    assert not store.load(read("a.dat", "b a\nc\n"))
    assert store.load(read("a.dat", "a b\nc\nd a\n")).objects_added == ("2",)
    assert not caplog.text


@pytest.mark.parametrize("other", ["a b\nc d\n", "a\nc\n", "c\na b\n"])
def test_a_file_that_differs_in_one_row_replaces_nothing(store, other):
    store.load(first := read("a.dat", "a b\nc\n"))
    store.load(read("b.dat", other))
    assert len(store) == 4
    assert all(store.get_object(one).attributes == first.intent([one]) for one in first.objects)


@pytest.mark.parametrize("way", NAMED)
def test_numbers_that_are_names_replace(store, way):
    for _ in range(2):
        store.load(NAMED[way]())
    assert len(store) == 2


def test_an_export_of_numbered_rows_with_scales_replaces_them(store):
    frame = pd.DataFrame({"diet": ["mice", "seeds"], "flies": [True, False]})
    store.load(aocstore.scale(frame, columns={"flies": "cross"}))
    aocstore.write(store, "a.csv")
    store.load(aocstore.read("a.csv", scales=store.scales))
    assert len(store) == 2


def test_data_follows_its_row_to_the_new_number(store):
    for legs in 2, 4:
        store.load(read("a.parquet", {"items": [["a"], ["b"]], "data": [None, legs]}))
    assert store.context().data == {"1": 2, "3": 4}
