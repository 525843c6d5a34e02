"""Edits and values that a store must take rightly or refuse whole."""

import subprocess
import sys
from datetime import UTC, datetime
from decimal import Decimal

import numpy as np
import pytest

import aocstore
from aocstore import Context, InputError
from tests.scales.conftest import BIRDS


@pytest.mark.parametrize("suffix", ["csv", "cxt", "json", "parquet"])
def test_importing_an_export_changes_nothing(store, tmp_path, suffix):
    if suffix == "parquet":
        pytest.importorskip("pyarrow")
    table = {name: row | {"flies": name == "owl"} for name, row in BIRDS.items()}
    store.load(aocstore.scale(table, columns={"eggs": "ordinal", "flies": "cross"}))
    aocstore.write(store.context(), path := tmp_path / f"out.{suffix}")
    assert not store.load(aocstore.read(path, scales=store.scales))


@pytest.mark.parametrize("old", ["eggs<=4", "eggs>=4", "eggs=4"])
@pytest.mark.parametrize("kind", ["nominal", "ordinal", "at-least"])
def test_no_scale_passes_over_attributes_that_have_no_values(store, old, kind):
    store.load(Context({"a": [old]}, attributes=[old]))
    if (old, kind) != ("eggs=4", "nominal"):
        with pytest.raises(InputError, match="not the values behind them"):
            store.load(aocstore.scale({"b": {"eggs": 3}}, kind))
    whole = aocstore.scale({"a": {"eggs": 4}, "b": {"eggs": 3}}, kind)
    store.load(whole)
    assert store.context() == whole


@pytest.mark.parametrize("name", ["eggs=4", "eggs>=4", "eggs<5"])
def test_a_plain_attribute_cannot_hide_the_values(birds, name):
    for edit in (
        lambda: birds.add_object("emu", [name]),
        lambda: birds.add_attribute(name),
        lambda: birds.load(Context({"emu": [name]})),
    ):
        with pytest.raises(InputError, match=r"ordinal column 'eggs'.*set_row"):
            edit()
    assert "owl" in birds.find([name])


def test_a_filtered_frame_replaces_rows_only_by_a_named_index(store):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"c": [1, None, 3]}).dropna()
    store.load(aocstore.scale(frame))
    store.load(aocstore.scale(frame))
    store.load(aocstore.scale(frame.rename_axis("id") + 1))
    assert [store.get_row(name)["c"] for name in "0234"] == ["2", "4", "1", "3"]


def test_objects_of_an_application_follow_a_scale_but_stay_its_own(birds):
    birds.write_tables("dir", lambda _: birds.add_object("file", ["diet=mice"]))
    birds.set_row("emu", {"eggs": 9})
    birds.remove_object("owl")
    with pytest.raises(InputError, match="belongs to 'aocstore dir'"):
        birds.set_row("file", {"eggs": 1})
    assert birds.find(["diet=mice"]) == ["file"] and birds.verify()


@pytest.mark.parametrize(
    ("first", "later"),
    [({"a": "z", "a=b": "c"}, {"a": "b=c"}), ({"a": "b=c"}, {"a=b": "d"})],
)
def test_two_columns_cannot_share_the_names_of_attributes(store, first, later):
    store.set_row("x", first)
    with pytest.raises(InputError, match="reads as one of the column 'a=b'"):
        store.set_row("y", later)
    assert store.revision == 1 and store.verify()


def test_a_value_in_an_attribute_is_trimmed_like_any_other(birds):
    birds.add_object("cat", ["diet= mice"])
    assert birds.find(["diet=mice"]) == ["cat", "owl"] and birds.verify()
    assert birds.find(["eggs<= 5"]) == ["owl"]


def test_a_doubtful_point_is_judged_beside_the_stored_values(birds):
    with pytest.raises(InputError, match="decimals or thousands"):
        birds.set_row("cod", {"eggs": "1.200"})
    with pytest.raises(InputError, match="decimals or thousands"):
        birds.load(aocstore.scale({"cod": {"eggs": "1.200"}}))
    birds.set_row("mean", {"eggs": "7.5"})
    birds.set_row("least", {"eggs": "1.200"})
    assert birds.find(["eggs<2"]) == ["least"]


def test_a_new_empty_column_makes_a_revision(birds):
    birds.set_row("owl", BIRDS["owl"] | {"legs": None})
    assert (birds.revision, birds.scales["legs"].kind) == (2, "nominal")


def test_other_spellings_of_stored_columns_and_values_get_a_warning(store, caplog):
    store.load(aocstore.scale({"a": {"year": "2007.0", "sex": "male"}}))
    store.load(aocstore.scale({"b": {"year": 2008, "sex": "male"}}))
    assert not caplog.text
    store.load(aocstore.scale({"c": {"year": 2007, "sx": "male"}}))
    assert "both '2007.0' and '2007'" in caplog.text and "no column 'sx'" in caplog.text


@pytest.mark.parametrize(
    ("value", "row"),
    [(Decimal("sNaN"), {}), (np.int8(3), {"c": "3"}), (-0.0, {"c": "0"})],
)
def test_unusual_numbers(store, value, row):
    store.set_row("x", {"c": value})
    assert store.get_row("x") == row


@pytest.mark.parametrize(
    "row",
    [
        {"diet": "\ud800"},
        {"eggs": 10**5000},
        {"diet": [[1]]},
        {"diet": np.array(3)},
        {1: "a", "1": "b"},
    ],
    ids=["surrogate", "huge", "nested", "no dimension", "twice"],
)
def test_an_unusable_row_is_named_and_spares_the_transaction(birds, row):
    with birds.transaction():
        with pytest.raises(InputError, match="the row of 'x'"):
            birds.set_row("x", row)
        birds.set_row("y", {"eggs": Decimal("Infinity")})
    assert birds.find(["eggs>99"]) == ["y"] and birds.verify()


def test_times_with_zones_are_ordered_by_the_moment(store):
    times = {"a": datetime(2020, 1, 1, 5, tzinfo=UTC), "b": "2020-01-01T06:00+02:00"}
    store.load(aocstore.scale({name: {"at": at} for name, at in times.items()}, "ordinal"))
    assert store.find(["at<2020-01-01T04:30Z"]) == ["b"]
    with pytest.raises(InputError, match="with and without a zone"):
        store.set_row("c", {"at": "2020-01-01"})


def test_options_name_a_numbered_column_as_the_table_does():
    assert aocstore.scale({"a": {0: 1}}, cuts={0: [2]}).attributes == ("0<=2",)


def test_the_options_of_scales_load_without_numpy():
    check = "import sys, aocstore.scales.choice; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.parametrize(
    ("cell", "items"),
    [
        (str(["a, b", "it's", "'\"", "[c]"]), ["a, b", "it's", "'\"", "[c]"]),
        ("['a' 'b']", ["a", "b"]),
        ("[whole milk, 7]", ["whole milk", "7"]),
        ('["caf\\u00e9", null]', ["café"]),
        ("[]", []),
        ("[a], [b]", ["[a]", "[b]"]),
        (["[a]"], ["[a]"]),
    ],
)
def test_a_list_may_be_saved_in_brackets(cell, items):
    context = aocstore.scale({"g": {"c": cell}}, "list")
    assert context.attributes == tuple(f"c={item}" for item in items)


def test_midnight_keeps_its_zone():
    pandas = pytest.importorskip("pandas")
    times = pandas.date_range("2024-01-02", periods=2, freq="h", tz="Europe/Paris")
    context = aocstore.scale(pandas.DataFrame({"t": times}), "ordinal")
    assert context.attributes == ("t<=2024-01-02 00:00:00+01:00", "t<=2024-01-02 01:00:00+01:00")
