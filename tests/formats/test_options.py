"""Each option is used or refused, and each file is read or gets its real cause."""

import bz2
import io
import json
import lzma
import tracemalloc
import zipfile
from functools import partial

import pyarrow as pa
import pytest
from click.testing import CliRunner

import aocstore
from aocstore import Context, InputError
from aocstore.cli import commands
from aocstore.formats import FORMATS, WRITABLE
from aocstore.support import limits

TABLE = ",a,b\no1,1,0\no2,0,1\n"
ROWS = {"o1": {"a"}, "o2": {"b"}}
PACKERS = {
    "xz": lzma.compress,
    "bz2": bz2.compress,
    "lz4": partial(pa.compress, codec="lz4", asbytes=True),
    "zst": partial(pa.compress, codec="zstd", asbytes=True),
}


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def rows(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        context = aocstore.read(name, **options)
        return {name: context.intent([name]) for name in context.objects}

    return rows


@pytest.mark.parametrize(
    ("format", "options", "flag"),
    [
        ("jsonl", {"separator": ","}, "separator"),
        ("jsonl", {"columns": {"a": "ordinal"}}, "column"),
        ("fimi", {"header": False}, "header"),
        ("fimi", {"duplicates": "merge"}, "duplicates"),
        ("cxt", {"skip": 1}, "skip"),
        ("json", {"context": "0"}, "context"),
        ("csv", {"context": "0"}, "context"),
        ("csv", {"object_column": "a"}, "object-column"),
        ("csv", {"decimal": ","}, "decimal"),
        ("csv", {"layout": "pairs", "object_names": True}, "object-names"),
        ("pairs", {"scale": "nominal"}, "scale"),
        ("parquet", {"encoding": "utf-8"}, "encoding"),
        ("parquet", {"header": True}, "header"),
        ("parquet", {"decimal": "."}, "decimal"),
    ],
)
def test_an_option_that_has_no_effect_is_refused(tmp_path, format, options, flag):
    aocstore.write(Context({"0": ["a"]}), tmp_path / "f", format)
    with pytest.raises(InputError, match=f"does not use --{flag} "):
        aocstore.read(tmp_path / "f", format, **options)


@pytest.mark.parametrize("format", WRITABLE)
def test_every_format_takes_defaults_and_a_stores_scales(tmp_path, format):
    path = tmp_path / f"f{FORMATS[format].suffixes[0]}"
    aocstore.write(Context({"0": ["a"]}), path)
    with aocstore.open(tmp_path / "s.db") as store:
        store.load(aocstore.scale({"owl": {"eggs": 4}}))
        context = aocstore.read(path, scales=store.scales, skip=0, header=None, columns={})
    assert context.intent(["0"]) == {"a"}


def test_pairs_are_no_cross_table(read):
    with pytest.raises(InputError, match="no layout cross"):
        read("a.pairs.csv", "object,attribute\nowl,flies\n", layout="cross")


def test_baskets_have_a_separator(read, caplog):
    text = 'whole milk,rye bread,\r\n\r\n"jam, red", tea ,tea\r\n'
    expected = {"0": {"whole milk", "rye bread"}, "1": set(), "2": {"jam, red", "tea"}}
    assert read("b.csv", text, format="fimi", separator=",") == expected
    assert read("b.csv", text, format="fimi") == expected
    assert read("b.tsv", "a b\tc\n", format="fimi") == {"0": {"a b", "c"}}
    assert read("b.csv", "a b\n", format="fimi") == {"0": {"a", "b"}}
    assert not caplog.text
    read("b.dat", text)
    assert "'milk,rye' is read as one name" in caplog.text


@pytest.mark.parametrize("tail", [".0000", ",000", "E+00", ".000000000000000000e+00"])
def test_zero_and_one_may_have_decimals(read, tail):
    assert read("a.csv", f";a;b\no1;1{tail};0{tail}\no2;0{tail};1{tail}\n") == ROWS
    with pytest.raises(InputError, match="neither yes nor no"):
        read("a.csv", f";a;b\no1;1{tail}1;0\n")


def test_a_damaged_packed_file_leaves_no_memory_behind(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(b"\x28\xb5\x2f\xfd damaged Zstandard")
    with pytest.raises(InputError):
        aocstore.read(path)  # This loads the modules.
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="zstd file is corrupt"):
            aocstore.read(path)
        assert tracemalloc.get_traced_memory()[0] < 2**19
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("suffix", PACKERS)
def test_packed_files_are_read_whole_or_refused(read, suffix, monkeypatch):
    pack = PACKERS[suffix]
    packed = pack(TABLE.encode())
    assert read(f"a.csv.{suffix}", packed) == read("a.csv", packed) == ROWS
    assert read("a.csv", packed + pack(b"o3,0,0\n")) == {**ROWS, "o3": set()}
    for length in range(10, len(packed)):
        with pytest.raises(InputError, match=f"the {suffix}d? file is (cut short|corrupt)"):
            read("a.csv", packed[:length])
    with pytest.raises(InputError, match="cannot be written"):
        aocstore.write(Context(ROWS), f"b.csv.{suffix}")
    monkeypatch.setattr(limits, "FILE_SIZE", 10**4)
    with pytest.raises(InputError, match="longer than the limit"):
        read("a.dat", pack(b"1\n" * 10**6))


@pytest.mark.parametrize("name", ["a.csv", "a.csv.zip", "a.jsonl", "a.cex"])
def test_a_zip_archive_is_named(read, name):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("a.csv", TABLE)
    with pytest.raises(InputError, match="is a zip archive; unpack it"):
        read(name, content.getvalue())


@pytest.mark.parametrize("command", ["info", "concepts"])
def test_an_unknown_suffix_in_place_of_a_store_is_named(tmp_path, command):
    (tmp_path / "a.txt").write_text(TABLE)
    result = CliRunner().invoke(commands, [command, str(tmp_path / "a.txt")])
    assert "its suffix names no format" in str(result.exception)


@pytest.mark.parametrize("format", WRITABLE)
@pytest.mark.parametrize("other", ["cafe\u0301", "Café", "café.", "ca\u200bfé", "\uff43afé"])
def test_every_reader_warns_of_names_that_look_alike(tmp_path, caplog, format, other):
    aocstore.write(Context({"0": ["café"], "1": [other]}), tmp_path / "f", format)
    assert aocstore.read(tmp_path / "f", format).attributes == ("café", other)
    assert "look alike" in caplog.text


@pytest.mark.parametrize(
    ("format", "names", "warning"),
    [
        ("pairs", ["é", "e\u0301"], r"'\xe9' and 'e\u0301' look alike"),
        ("jsonl", ["owl", "o\u200bwl"], "look alike"),
        ("jsonl", ["m²"], None),
        ("parquet", ["owl\xa0"], "blanks around a name"),
        ("jsonl", [" owl"], "blanks around a name"),
        ("jsonl", ["é", "barn owl"], None),
    ],
)
def test_so_it_does_among_many_objects(tmp_path, caplog, format, names, warning):
    rows = {name: ["a"] for name in [*names, *map(str, range(10_001))]}
    aocstore.write(Context(rows), tmp_path / "f", format)
    aocstore.read(tmp_path / "f", format)
    assert warning in caplog.text if warning else not caplog.text


@pytest.mark.parametrize("scale", ["nominal", "list"])
def test_values_that_look_alike_get_one_warning(read, caplog, scale):
    read("a.csv", "id,os\na,Linux\nb,linux\n", scale=scale)
    assert caplog.text.count("are kept as different") == 1


def test_a_padded_requirement_gets_the_warning_too(caplog):
    from aocstore.directory.sources.json_lines import components
    from aocstore.formats.io.decoding import Text

    components(Text("a", ['{"name": "libc"}', '{"name": "tls", "requires": [["x", " libc "]]}']))
    assert "blanks around a name are part of it, as in ' libc '" in caplog.text


def test_a_relational_attribute_is_one_for_each_target(read):
    def concept(key, name, targets, parents):
        eats = {"relation": "eats", "operator": "exist", "target": "food", "concepts": targets}
        attributes = {"exist_eats": eats}
        return {"id": key, "objects": [name], "attributes": attributes, "parents": parents}

    text = json.dumps({"concepts": [concept(0, "hen", [3], []), concept(1, "owl", [4, 5], [0])]})
    assert read("a.json", text) == {
        "hen": {"exist_eats(C_food_3)"},
        "owl": {f"exist_eats(C_food_{target})" for target in (3, 4, 5)},
    }
