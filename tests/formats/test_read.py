import gzip
import json
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import aocstore
from aocstore.support import limits
from tests.cases import CASES, DATA, EXPECTED, needs_data

OWL = '{"object": "owl", "attributes": ["flies"]}\n'
CLEAN = {
    "a.jsonl": (
        OWL + '{"object": "Renée", "attributes": ["café", "007", "café"]}\n',
        {"owl": ["flies"], "Renée": ["café", "007"]},
    ),
    "a.dat": ("7  007\tcafé \n\n7 7\n", {"0": ["7", "007", "café"], "1": [], "2": ["7"]}),
}
SAVED_AS = {
    "utf-8": str.encode,
    "marked utf-8": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "big-endian utf-16": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "cp1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no last end": lambda text: text[:-1].encode(),
    "joined marked files": lambda text: text.replace("\n", "\n\ufeff", 1).encode(),
    "gzip with no suffix": lambda text: gzip.compress(text.encode()),
}


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write_and_read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return aocstore.read(name, **options)

    return write_and_read


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("name", CLEAN)
def test_every_way_of_saving_gives_the_same_context(read, name, way):
    text, rows = CLEAN[name]
    assert read(name, SAVED_AS[way](text)) == aocstore.Context(rows)


@pytest.mark.parametrize("case", CASES)
def test_json_lines_keep_every_name(read, case):
    rows = CASES[case].rows
    lines = (json.dumps({"attributes": row, "object": name}) for name, row in rows.items())
    assert read("a.ndjson", "\n \n".join(lines)) == aocstore.Context(rows)


def test_only_line_feeds_and_returns_end_lines(read):
    context = read("a.jsonl", '{"object": "a\u2028b\x85c", "attributes": ["charset=cp1252"]}')
    assert context.objects == ("a\u2028b\x85c",)


def test_data_comes_through_exactly(read):
    data = {"big": [2**64, -(10**40) - 1], "one": 1.0, "text": "007\0", "none": None}
    line = json.dumps({"object": "a", "attributes": [], "data": data})
    assert repr(read("a.jsonl", OWL + line).data) == repr({"a": data})


def test_the_suffix_has_any_case_and_the_format_overrides_it(read):
    assert read("A.JsonL.GZ", gzip.compress(OWL.encode())).objects == ("owl",)
    assert read("a.dat", OWL, format="jsonl").objects == ("owl",)


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_one_bad_byte_does_not_garble_the_other_names(read, mark):
    with pytest.raises(aocstore.InputError, match=r"a\.dat:2: byte 0xe9 is not UTF-8.*--encoding"):
        read("a.dat", mark + "Renée\n".encode() + "café\n".encode("cp1252"))


def test_the_encoding_can_be_named(read):
    assert read("a.dat", "кот".encode("koi8-r"), encoding="koi8-r").attributes == ("кот",)


@pytest.mark.parametrize(
    ("name", "content", "warning"),
    [
        ("a.dat", "Renée café".encode("cp1252"), "read as Windows-1252"),
        ("a.dat", "a\n\n", "a.dat:2: the last line is blank"),
        ("a.jsonl", "", "a.jsonl has no objects"),
        ("a.jsonl", OWL.replace("flies", "flies "), "as in 'flies '"),
    ],
)
def test_what_may_be_a_mistake_is_reported(read, caplog, name, content, warning):
    read(name, content)
    assert warning in caplog.text


def with_data(text):
    return f'{{"object": "a", "attributes": [], "data": {text}}}'


BAD_LINES = {
    "malformed JSON at column 15": '{"object": "a"',
    "whole on one line": "[",
    "expected a JSON object": '["a", ["b"]]',
    "not null": "null",
    "unknown key 'atributes'": '{"object": "a", "atributes": []}',
    "unknown key 'date'": '{"object": "a", "attributes": [], "date": 1}',
    '"attributes" is missing': '{"object": "a"}',
    "'object' is given twice": '{"object": "a", "object": "b", "attributes": []}',
    "must be a list of names, not the text 'milk'": '{"object": "a", "attributes": "milk"}',
    "not a JSON object": '{"object": "a", "attributes": {"b": 1}}',
    "object name must be text, not int 7": '{"object": 7, "attributes": []}',
    "attribute name must be text, not list": '{"object": "a", "attributes": [["b"]]}',
    "object name cannot be empty": '{"object": "", "attributes": []}',
    "attribute name cannot be empty": '{"object": "a", "attributes": [""]}',
    "'b\\x00' has a NUL": '{"object": "a", "attributes": ["b\\u0000"]}',
    "lone surrogate": '{"object": "\\ud800", "attributes": []}',
    "the limit is 10,000": OWL.replace("owl", "a" * 10_001),
    "'owl' is already on line 1": OWL,
    "NaN is not a JSON value": with_data("NaN"),
    "cannot be kept as JSON": with_data("1e999"),
    "more digits": with_data("9" * 5000),
    "JSON: it is nested deeper": with_data("[" * 200 + "]" * 200),
    "the JSON is nested deeper": with_data("[" * 200_000 + "]" * 200_000),
    "the line has a NUL": "\0",
}


@pytest.mark.parametrize("cause", BAD_LINES)
def test_a_bad_line_is_refused_with_its_place_and_cause(read, cause):
    with pytest.raises(aocstore.InputError, match=r"\Aa\.jsonl:3: .*\Z") as refusal:
        read("a.jsonl", f"{OWL}\n{BAD_LINES[cause]}")
    assert cause in str(refusal.value)


def test_a_declaration_does_not_move_the_line_of_a_bad_attribute(read):
    with pytest.raises(aocstore.InputError, match=":3: an attribute name cannot be empty"):
        read("a.jsonl", '{"declared": ["z"]}\n' + OWL + '{"object": "a", "attributes": [""]}')


PACKED = gzip.compress(b"a b\n", mtime=0)


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.dat.gz", PACKED[:-6], {}, r"a.dat.gz:\d: the gzip file is cut short"),
        ("a.dat.gz", PACKED[:-8] + bytes(8), {}, "corrupt: CRC"),
        ("a.dat.gz", PACKED[:10] + b"\xff" * 20, {}, "a.dat.gz:1: the gzip file is corrupt"),
        ("a.dat.gz", b"a b\n", {}, "corrupt"),
        ("a.dat.gz", b"", {}, "empty"),
        ("a.dat", b"\x81\x8d a\n", {}, "a.dat: the file is not UTF-8.*--encoding"),
        ("a.dat", b"a\r\nb\r\n\xe9", {"encoding": "utf-8"}, "a.dat:3: byte 0xe9 is not valid"),
        ("a.dat", "a b\n".encode("utf-16-le"), {}, "--encoding"),
        ("a.dat", b"a", {"encoding": "rot13"}, "no text encoding 'rot13'"),
        ("a.dat", b"a", {"format": "text"}, "no format 'text'; choose from jsonl"),
        ("a.txt", b"a", {}, "a.txt: the format is unknown.*--format"),
    ],
)
def test_a_bad_file_is_refused(read, name, content, options, message):
    with pytest.raises(aocstore.InputError, match=message):
        read(name, content, **options)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(aocstore.InputError, match=r"a\.dat: No such file"):
        aocstore.read(tmp_path / "a.dat")


@pytest.mark.skipif(sys.platform != "linux", reason="needs an enforced cap on memory")
@pytest.mark.parametrize(
    ("end", "cause"), [(b"a", ":2: the line is longer"), (b"\n", "the file is longer")]
)
def test_a_huge_file_is_refused_in_little_memory(tmp_path, end, cause):
    path = tmp_path / "a.dat.gz"
    mebibyte = gzip.compress(b"a" * (2**20 - 1) + end)
    path.write_bytes(PACKED + mebibyte * (limits.FILE_SIZE // 2**20 + 1))
    program = (
        "import resource, sys, aocstore, aocstore.context\n"
        "pages = int(open('/proc/self/statm').read().split()[0])\n"
        "resource.setrlimit(resource.RLIMIT_AS, [pages * resource.getpagesize() + 2**28] * 2)\n"
        "aocstore.read(sys.argv[1])"
    )
    result = subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True)
    assert cause in result.stderr.splitlines()[-1]


@given(st.sampled_from(list(CLEAN)), st.integers(0, 99), st.integers(0, 9), st.binary(max_size=4))
def test_damage_raises_nothing_but_input_errors(tmp_path_factory, name, start, length, patch):
    clean = CLEAN[name][0].encode()
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(clean[:start] + patch + clean[start + length :])
    with suppress(aocstore.InputError):
        aocstore.read(path)


@needs_data
@pytest.mark.parametrize("name", EXPECTED)
def test_real_files_have_their_sizes(name):
    context, expected = aocstore.read(DATA / name), EXPECTED[name]
    assert len(context.objects) == expected["objects"]
    assert len(context.attributes) == expected["attributes"]
    assert context.incidence_count == expected["incidences"]


@pytest.mark.parametrize("rest", [', "data": 1}', "}\n{"])
def test_a_repeated_object_is_named_before_what_follows_from_it_or_after_it(tmp_path, rest):
    start = '{"object": "a", "attributes": []'
    (path := tmp_path / "twice.jsonl").write_text(f'{start}, "data": 0}}\n{start}{rest}\n')
    with pytest.raises(aocstore.InputError, match=":2: the object 'a' is already on line 1"):
        aocstore.read(path)
