import csv
import gzip
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aocstore
from aocstore import Context
from tests import oracle
from tests.cases import CASES, DATA

SAMPLES = DATA.parent / "formats"
EXPECTED = json.loads((SAMPLES / "expected.json").read_bytes()) if SAMPLES.is_dir() else {}
TABLES = {
    name: values
    for name, values in EXPECTED.get("files", EXPECTED).items()
    if name.endswith((".csv", ".tsv"))
}

CLEAN = ",flies,café,runs\nowl,X,,\nRenée,X,X,\n007,,,\n"
BIRDS = Context(
    {"owl": ["flies"], "Renée": ["flies", "café"], "007": []}, ["flies", "café", "runs"]
)
PAIRS = {"layout": "pairs"}


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write_and_read(content, name="a.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return aocstore.read(name, **options)

    return write_and_read


def each_line(before="", after="", text=CLEAN):
    return "".join(f"{before}{line}{after}\n" for line in text.splitlines())


SAVED_AS = {
    "marked": CLEAN.encode("utf-8-sig"),
    "unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "cp1252 signs": CLEAN.replace("X", "\xd7").encode("cp1252"),
    "utf-8 signs": CLEAN.replace("X", "\xd7"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last end": CLEAN[:-1],
    "gzip": gzip.compress(CLEAN.encode()),
    "semicolons": CLEAN.replace(",", ";"),
    "announced": "sep=|\r\n" + CLEAN.replace(",", "|"),
    "corner": "bird, name" + CLEAN.replace(",", ";"),
    "title": "Birds\n" + CLEAN,
    "padded titles": "Birds,,,\nof 2020,,,\n,,,\nname" + CLEAN,
    "title with a comma": "Birds, 2020\n\n" + CLEAN,
    "comma title over semicolons": "Birds, big, small\n" + CLEAN.replace(",", ";"),
    "comment": "# Birds, 2020\n" + CLEAN,
    "notes": CLEAN + ",,,\nSource: a count,,,\nRSPB,,,\n,,,\n",
    "unpadded note": CLEAN + "\n(3 rows)\n",
    "last object apart": CLEAN.replace("007", "\n007"),
    "empty rows": "\n,,,\n" + CLEAN.replace("\n", "\n \n,,,\n"),
    "empty first column": each_line(before=","),
    "empty inner column": ",flies,,café,runs\nowl,X,,,\nRenée,X,,X,\n007,,,,\n",
    "trailing separators": each_line(after=",,"),
    "trailing in the header": CLEAN.replace("runs", "runs,"),
    "trailing in the rows": each_line(after=",").replace("runs,", "runs"),
    "blanks": ' , "flies", café ,runs\n owl , X, , \nRenée,x ,X,.\n007,,,\n',
    "words": ",flies,café,runs\nowl,Yes,no,FALSE\nRenée,1.0,vrai,0\n007,N,-,f\n",
    "no corner": "flies,café,runs\nowl,1,0,0\nRenée,1,1,0\n007,0,0,0\n",
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_every_way_of_saving_gives_the_same_context(read, way):
    assert read(SAVED_AS[way]) == BIRDS


@pytest.mark.parametrize(
    ("content", "options", "rows"),
    [
        (",a,b\ng,X,\ng,,X\n", {"duplicates": "merge"}, {"g": "ab"}),
        (",a,a\ng,X,\nh,,X\n", {"duplicates": "merge"}, {"g": "a", "h": "a"}),
        ("a,b\nX,\n,\n,X\n", {"object_names": False}, {"0": "a", "1": "", "2": "b"}),
        ("a,b\n1,0\n,\n0,1\n", {"object_names": False}, {"0": "a", "1": "b"}),
        ("1,0\n0,1\n", {"object_names": False, "header": False}, {"0": "0", "1": "1"}),
        ("g,X,\nh,,X\n", {"header": False}, {"g": "0", "h": "1"}),
        ("id,0,1\ng,1,0\nh,0,1\n", {"header": True}, {"g": "0", "h": "1"}),
        ('by,"me\n,a\ng,X\n', {"skip": 1}, {"g": "a"}),
        ("|a\ng|X\n", {"separator": "|"}, {"g": "a"}),
        ('"a" "b"\n"g h" TRUE FALSE\n', {"separator": " "}, {"g h": "a"}),
        ("g  a\ng b \n", {"separator": " ", "header": False, **PAIRS}, {"g": "ab"}),
        (",a,b\ng,1,NA\n", {"missing": ["NA"]}, {"g": "a"}),
        ("n,a\ng,X\n\nh,X\n\nthe last one,\n", {}, {"g": "a", "h": "a", "the last one": ""}),
        ("a,b\nX,X\n,\nSource: none,\n", {"object_names": False}, {"0": "ab"}),
        (",a,b\ng,X,X\n", {"transpose": True}, {"a": "g", "b": "g"}),
    ],
)
def test_options_say_what_the_table_cannot(read, content, options, rows):
    context = read(content, **options)
    assert {name: "".join(sorted(context.intent([name]))) for name in context.objects} == rows


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("Objects;Attributes\ng;a\nh;a\ng;b\ng;a\n", {}),
        ("Baskets\n\nwho,what,\ng,a,\n,,\nh, a,\ng,b,", {"header": True}),
        ("attribute,object\na,g\na,h\nb,g\n", {}),
        ("g\ta\nh\ta\ng\tb\n", {"header": False}),
    ],
)
def test_pairs(read, content, options):
    assert read(content, **PAIRS, **options) == Context({"g": ["a", "b"], "h": ["a"]})


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("Birds\n,a\ng,1\n", "a.csv:1: 'Birds' is taken as a title"),
        (",a\ng,1\nTotal,1\n", "a.csv:3: 'Total' is read as an object"),
        (",a\ng,red\nh,Red\n", "both 'red' and 'Red'"),
    ],
)
def test_what_may_be_a_mistake_is_reported(read, caplog, content, warning):
    read(content, scale="nominal")
    assert warning in caplog.text


@pytest.mark.parametrize(
    ("last", "options", "count"),
    [
        ("Total,,0.3", {}, 3),
        ("Sum,,0.3", {"object_names": False}, 3),
        ("Total,red,0.4", {}, 4),
        ("Shell,red,0.3", {}, 4),
    ],
)
def test_a_row_of_totals_is_skipped_if_it_adds_up(read, caplog, last, options, count):
    context = read(f"n,a,b\ng,red,0.1\nh,red,NA\nk,red,0.2\n{last}\n", scale="nominal", **options)
    assert len(context.objects) == count
    assert ("5: " in caplog.text and "a row of sums" in caplog.text) == (count == 3)


@pytest.mark.parametrize("header", ["n,0,1", "n,2020,2021", "n,red,blue"])
def test_names_of_columns_may_be_numbers_or_their_only_value(read, header):
    rows = "g,red,\nh,,blue\n" if "red" in header else "g,0,1\nh,1,0\n"
    assert read(f"{header}\n{rows}", scale="nominal").objects == ("g", "h")


def test_a_pair_that_reads_like_the_header_is_written_apart_from_it(tmp_path):
    context = Context({"object": ["attribute"], "g": ["a"]})
    aocstore.write(context, tmp_path / "a.pairs.csv")
    assert aocstore.read(tmp_path / "a.pairs.csv") == context


LONG = ",a\n" + "".join(f'"g\n{number}",X\n' for number in range(2000))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (CLEAN + "hen,X", {}, "5: the row has 2 cells"),
        (CLEAN + "hen,X,,,X", {}, "5: the row has 5 cells"),
        (CLEAN + '"hen,X,,\nemu,,,X\n', {}, "5: a quote in this row is never closed"),
        (CLEAN + '"hen"s,X,,\n', {}, "5: a quoted cell"),
        (CLEAN + "hen,,2,", {}, r"5: column 3 \('café'\) has '2'.*--scale"),
        (CLEAN + "hen,,NA,", {}, "5: column 3.*--missing NA"),
        (CLEAN + "Total,2,1,0", {}, "5: column 2.*remove the row"),
        ("g,a,b\nh,a,c\nk,d,b\n", {"scale": "nominal"}, "1: the first row looks like values"),
        ("g,1.5,x\nh,2,x\nk,3,y\n", {"scale": "nominal"}, "1: the first row looks like values"),
        ("object,attribute\ng,a\n" * 2, PAIRS, "1: the header comes again"),
        ("\ufeffattribute,object\na,g\n" * 2, PAIRS, "1: the header comes again"),
        ('\ufeff"n","a"\ng,red\n' * 2, {"scale": "nominal"}, "3: the row repeats the header"),
        ("a,b\nc,d\n" * 2, {"scale": "list", "object_names": False}, "3: the row repeats"),
        (CLEAN + ",X,,", {}, "5: the row has no name"),
        (CLEAN + "owl,,,", {}, "5: the object 'owl' is already on line 2.*--duplicates"),
        (CLEAN + "a" * 10_001 + ",,,", {}, "5: the object name.*limit"),
        (LONG + "h,?", {}, "4002: column 2"),
        (LONG + 'h,"X', {}, "4002: a quote"),
        (",a,a\ng,X,\n", {}, "1: column 3 .* name of column 2"),
        ("a,b,\ng,1,0\n", {}, "2: column 3 has '0', but no name"),
        ("name,a\ng,X,\n", {}, "1: the header is one cell shorter"),
        ("g,X,\nh,X,\n".replace(",\n", ",.\n"), {}, "1: .*--no-header"),
        ("a,b\n1,0\n0,1\n", {}, "1: .*--no-object-names"),
        ("|a\ng|X\n", {}, "1: .*--separator"),
        ("g,a\nh,b\n", {}, "2: .*--layout pairs"),
        ("g,a\nh,b\n", PAIRS, "1: .*--header or --no-header"),
        (CLEAN, PAIRS, "1: a list of pairs has 2 columns"),
        ("object,attribute\ng,a\nh", PAIRS, "3: the row has 1 cell,"),
        ("object,attribute\ng,a\nh,", PAIRS, "3: an attribute name cannot be empty"),
        ("n,a\ng,1\nn,a\n", {"scale": "nominal"}, "3: the row repeats the header"),
        (";a\ng;2\nh;1,5\n", {"scale": "ordinal"}, "3: the column 'a' has '1,5'.*--decimal"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_line(read, content, options, message):
    with pytest.raises(aocstore.InputError, match=rf"\Aa\.csv:{message}"):
        read(content, **options)


@pytest.mark.parametrize(
    "options", [{"layuot": 1}, {"layout": "x"}, {"skip": -1}, {"separator": "ab"}, {"scale": "x"}]
)
def test_a_wrong_option_is_refused(read, options):
    with pytest.raises(aocstore.InputError):
        read(CLEAN, **options)


@pytest.mark.parametrize("name", TABLES)
def test_real_tables(name):
    options = TABLES[name].get("options", {})
    poset = aocstore.aoc_poset(aocstore.read(SAMPLES / name, **options))
    assert oracle.digest(poset) == TABLES[name]["aoc_digest"]
    if options:
        with pytest.raises(aocstore.InputError, match=" --"):
            aocstore.read(SAMPLES / name)


def relation(context):
    return context.objects, set(context.attributes), [context.intent([g]) for g in context.objects]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv.gz"])
@pytest.mark.parametrize("case", CASES)
def test_cases_read_back(tmp_path, case, name):
    aocstore.write(CASES[case].context(), tmp_path / name)
    assert relation(aocstore.read(tmp_path / name)) == relation(CASES[case].context())


awkward = st.text("aX1'\"=-,;\t\r\n #\ufeff", min_size=1, max_size=3) | st.just("object")


@settings(max_examples=300)
@given(
    st.dictionaries(awkward, st.lists(awkward, max_size=3), max_size=3),
    st.lists(awkward, max_size=1),
    st.sampled_from(["b.csv", "b.tsv", "b.pairs.csv", "b.pairs.tsv"]),
)
def test_what_is_written_reads_back_or_is_refused(tmp_path_factory, rows, declared, name):
    context, path = Context(rows, declared), tmp_path_factory.getbasetemp() / name
    fits = all(each == each.strip() for each in context.objects + context.attributes)
    if "pairs" in name:
        fits &= all(rows.values()) and all(context.extent([each]) for each in declared)
    if fits:
        aocstore.write(context, path)
        assert relation(aocstore.read(path)) == relation(context)
    else:
        with pytest.raises(aocstore.InputError, match="cannot hold"):
            aocstore.write(context, path)


def test_no_cell_is_a_formula(tmp_path):
    aocstore.write(Context({"=1+1": ["@a", "+b", "-c"]}), tmp_path / "a.csv")
    cells = list(csv.reader((tmp_path / "a.csv").read_text().splitlines()))
    assert cells == [["", "'@a", "'+b", "'-c"], ["'=1+1", "X", "X", "X"]]


@pytest.mark.parametrize("name", ["a;=1", "a\n+1", 'a;"=1', "a;'@b;-c"])
def test_nor_is_one_where_semicolons_are_expected(tmp_path, name):
    context, path = Context({name: [name, "b"]}), tmp_path / "a.pairs.csv"
    aocstore.write(context, path)
    rows = csv.reader(path.read_text().splitlines(keepends=True), delimiter=";")
    assert not any(cell.lstrip('"').startswith(tuple("=+-@")) for row in rows for cell in row)
    assert aocstore.read(path) == context


def test_a_refused_context_leaves_the_old_file_and_prints_nothing(tmp_path, capfd):
    (tmp_path / "a.csv").write_text("old")
    for target in (tmp_path / "a.csv", "-"):
        with pytest.raises(aocstore.InputError, match="'g '"):
            aocstore.write(Context({"g ": ["a"]}), target, "csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    aocstore.write(BIRDS, "-", "csv")
    assert capfd.readouterr().out == CLEAN


def test_gzip_has_no_name_or_time(tmp_path):
    aocstore.write(BIRDS, tmp_path / "a.csv.gz")
    content = (tmp_path / "a.csv.gz").read_bytes()
    assert (content[3:8], gzip.decompress(content).decode()) == (bytes(5), CLEAN)


@settings(max_examples=500)
@given(
    st.text(',,,;\t\n\n\r"X10a #.', max_size=30),
    st.fixed_dictionaries(
        {},
        optional={
            "layout": st.just("pairs"),
            "header": st.booleans(),
            "object_names": st.booleans(),
            "duplicates": st.just("merge"),
            "scale": st.sampled_from(["nominal", "interordinal", "cross"]),
            "skip": st.just(1),
        },
    ),
)
def test_any_text_raises_nothing_but_input_errors(tmp_path_factory, text, options):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(text.encode())
    with suppress(aocstore.InputError):
        context = aocstore.read(path, **options)
        assert all(context.objects + context.attributes)


@pytest.mark.parametrize(
    ("content", "options", "crosses"),
    [
        ('"a"\n"g",1\n"h",0\n', {}, ["a"]),
        ('"a"\n"g",TRUE\n', {}, ["a"]),
        ("a\ng,X\nh,X\n", {}, ["a"]),
        ("a\nh,\ng,X\n", {}, ["a"]),
        ("a\ng,red\nh,blue\n", {"columns": {"a": "nominal"}}, ["a=red"]),
        ("a\ng,red\nh,red\n", {"scale": "nominal"}, ["a=red"]),
        ("a\nh,NA\ng,7\n", {"scale": "ordinal"}, ["a<=7"]),
        ("Title,\nname,x\ng,1\n", {}, ["x"]),
        ("Title\n\nname,a\ng,7\n", {"scale": "nominal"}, ["a=7"]),
        ("Title\nname,1\ng,7\n", {"columns": {"1": "nominal"}}, ["1=7"]),
    ],
)
def test_a_lone_cell_above_one_column_is_its_name_or_a_title(read, content, options, crosses):
    context = read(content, **options)
    assert sorted(context.intent(["g"])) == crosses and "name" not in context.objects


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        ("g,red\nh,blue\n", {"scale": "nominal"}),
        ("g,?\nh,7\n", {"scale": "ordinal"}),
        ("g,?\nh,1\n", {}),
        ("g,X\nh,\n", {}),
    ],
)
def test_a_lone_cell_that_could_be_either_is_refused(read, rows, options):
    with pytest.raises(aocstore.InputError, match=r"csv:1: 'a' may be a title or the name"):
        read("a\n" + rows, **options)


def test_a_long_cell_does_not_stall_the_choice_of_a_separator(read):
    name = "a-" * 4900
    assert read(f"name;a,b\n{name};X\n{name}b;X\n").objects == (name, name + "b")


def test_long_runs_in_a_cell_do_not_stall_a_scale(read):
    assert read('n,a\ng,"b,' + "\n" * 100_000 + ',c"', scale="list").attributes == ("a=b", "a=c")
    with pytest.raises(aocstore.InputError, match="csv:2: "):
        read("n,a\ng," + "1" * 100_000 + "x", scale="ordinal")
