"""Folders of context files, and FCA4J's .rcft files."""

import gzip
import re

import pyarrow as pa
import pytest
from openpyxl import Workbook
from pyarrow import parquet

import aocstore
from aocstore import Context, InputError, read_family
from aocstore.formats import FORMATS, WRITABLE
from aocstore.support import limits

EATS = ("bird", "eats", "food")
LINKS = {"owl": {"vole"}, "hen": {"corn", "vole"}}
FILES = {
    "bird.csv": "bird\nowl\nhen\nemu\n",
    "food.csv": ",meat\nvole,X\ncorn,\n",
    "bird.eats.food.csv": "owl,vole\nhen,corn\nhen,vole\n",
}
RCFT = """\
# A farm
FormalContext bird
algo fca
||
|owl|
|hen|

RelationalContext eats
description Who eats what
source bird
target food
scaling existForall
|     | corn | vole |
| owl |      | X    |
| hen | x    | x

FormalContext food
||meat|
|vole|x|
|corn|
"""


def rows(context):
    return {name: set(context.intent([name])) for name in context.objects}


@pytest.fixture
def folder(tmp_path):
    def read(changes):
        for name, text in (FILES | changes).items():
            if text is not None:
                (tmp_path / name).write_bytes(text.encode())
        return read_family(tmp_path)

    return read


@pytest.fixture
def rcft(tmp_path):
    def read(old="", new="", **options):
        (tmp_path / "f.rcft").write_text(RCFT.replace(old, new, 1))
        return read_family(tmp_path / "f.rcft", **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        *(
            header + FILES["bird.eats.food.csv"]
            for header in ["", "source,target\n", "Birds,eats\n", "bird_id,x\n", "\ufeff"]
        ),
        "from;to\r\n;\r\nowl; vole\r\n\r\nhen;corn\r\nhen;vole\r\nhen;vole\r\n",
        "target,source\nvole,owl\ncorn,hen\nvole,hen",
        "eats,bird\nvole,owl\ncorn,hen\nvole,hen",
        "food\tbird\nvole\towl\ncorn\then\nvole\then",
        ",owl,vole,\n,hen,corn,\n,hen,vole,\n",
        "bird,vole,corn\nowl,1,0\nhen,1,1\n",
    ],
)
def test_links_are_read_however_they_are_saved(folder, caplog, text):
    family = folder({"bird.eats.food.csv": text})
    assert rows(family.relations[EATS]) == LINKS
    assert family.quantifiers == {} and not caplog.messages


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", {}),
        ("source,target\n", {}),
        ("emu,\nowl,vole\nhen\n", {"emu": set(), "owl": {"vole"}, "hen": set()}),
        ('"vole"\n"owl",1\n"hen",0\n', {"owl": {"vole"}, "hen": set()}),
        ("bird,vole\nowl,x\nhen,\n", {"owl": {"vole"}, "hen": set()}),
    ],
)
def test_objects_need_no_links(folder, text, expected):
    assert rows(folder({"bird.eats.food.csv": text}).relations[EATS]) == expected


@pytest.mark.parametrize("suffix", [".csv", ".pairs.csv"])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("source,target,grams", "{},{},1"),
        ("id,to,from", "7,{1},{0}"),
        ("bird,eats,food", "{},often,{}"),
        (",bird_id,food_id", "7,{},{}"),
    ],
)
def test_a_header_names_the_pairs_among_other_columns(folder, caplog, suffix, header, row):
    lines = [header, *(row.format(bird, food) for bird in LINKS for food in LINKS[bird])]
    family = folder({"bird.eats.food.csv": None} | {f"bird.eats.food{suffix}": "\n".join(lines)})
    assert rows(family.relations[EATS]) == LINKS
    assert ["are not read" in message for message in caplog.messages] == [True]


def test_parquet_names_the_pairs_among_other_columns(folder, tmp_path):
    table = pa.table({"grams": [20], "target": ["vole"], "source": ["owl"]})
    parquet.write_table(table, tmp_path / "bird.eats.food.parquet")
    assert rows(folder({"bird.eats.food.csv": None}).relations[EATS]) == {"owl": {"vole"}}


def test_a_kind_may_have_pairs_among_other_columns(folder):
    family = folder({"food.csv": "food,attribute,since\nvole,meat,1990\ncorn,,\n"})
    assert rows(family.kinds["food"]) == {"vole": {"meat"}, "corn": set()}


def test_a_cross_table_may_have_a_column_with_such_a_name(folder):
    food = "food,attribute,meat\nto,1,0\nvole,0,1\n"
    family = folder({"food.csv": food, "bird.eats.food.csv": "bird,to,vole\nowl,1,1\n"})
    assert rows(family.kinds["food"]) == {"to": {"attribute"}, "vole": {"meat"}}
    assert rows(family.relations[EATS]) == {"owl": {"to", "vole"}}


def test_targets_that_look_like_crosses_stay_targets(folder):
    family = folder({"food.csv": "id\n0\n1\n", "bird.eats.food.csv": "owl,1\nhen,0\n"})
    assert rows(family.relations[EATS]) == {"owl": {"1"}, "hen": {"0"}}


@pytest.mark.parametrize(
    "text",
    [
        "vole,meat\ncorn,\n",
        "corn\nvole,meat\n",
        "Food;sort\nvole;meat\ncorn;\n",
        "attribute,object\nmeat,vole\n,corn\n",
        "tag,food\nmeat,vole\n,corn\n",
        "name,meat\nvole,yes\ncorn,no\n",
        '"meat"\n"vole",1\n"corn",0\n',
    ],
)
def test_a_kind_is_read_however_it_is_saved(folder, caplog, text):
    assert rows(folder({"food.csv": text}).kinds["food"]) == {"vole": {"meat"}, "corn": set()}
    assert not caplog.messages


@pytest.mark.parametrize("text", ["", "\n", "object\n", "name,tag\n", ",a\n", ",a,b\n"])
def test_a_kind_may_be_empty(folder, text):
    family = folder({"pond.csv": text, "bird.visits.pond.csv": ""})
    assert aocstore.relational_posets(*family)["pond"].context.objects == ()


@pytest.mark.parametrize(
    ("name", "text", "warning"),
    [
        ("bird.eats.food.csv", "wer,was\nowl,vole\n", ":1: 'wer' is taken as a header"),
        ("bird.eats.food.csv", "Meals\n\nowl,vole\n", ":1: 'Meals' is taken as a title"),
        ("pond.csv", "Teich,Art\nmere,deep\n", ":1: 'Teich' is read as an object"),
        ("pond.csv", "Teich,tag\nmere,deep\n", ":1: 'Teich' is taken as a header"),
        ("pond.csv", "pond,tag\nmere,deep\nMere,cold\n", ": "),
        ("bird.eats.food.csv", "owl\n", " has no links"),
        ("pond.ods", "", " is skipped"),
    ],
)
def test_a_guess_is_never_silent(folder, caplog, name, text, warning):
    folder({name: text})
    assert [name + warning in message for message in caplog.messages] == [True]


@pytest.mark.parametrize("title", ["Meals\n", "Meals,,\n# 2020\n,,\n"])
def test_a_title_may_stand_above_links_with_further_columns(folder, caplog, title):
    text = title + "grams,food,bird\n1,vole,owl\n2,corn,hen\n3,vole,hen\n"
    assert rows(folder({"bird.eats.food.csv": text}).relations[EATS]) == LINKS
    assert ":1: 'Meals' is taken as a title" in caplog.text


def test_litter_and_notes_are_passed_over(folder, caplog):
    names = ["._bird.csv", ".DS_Store", "~$bird.xlsx", "Thumbs.db", "README.txt", "notes.md"]
    assert list(folder(dict.fromkeys(names, "\0")).kinds) == ["bird", "food"]
    assert not caplog.messages


@pytest.mark.parametrize(
    ("name", "text", "error"),
    [
        ("bird.CXT", "", "bird.csv: bird.CXT has the same name|bird.CXT: bird.csv has"),
        ("bird.eats.csv", "", "expected a name like"),
        ("bird.eats.Food.tsv", "", "no kind 'Food'; the kinds are 'bird', 'food'"),
        ("bird.likes.food.txt", "", "the relation 'likes' needs a suffix"),
        ("bird.eats.food.csv", "owl,mole\nhen,corn", "csv:1: 'mole' is no object of .*'food'"),
        ("bird.eats.food.csv", "a,b\n\nowl,vole\njay,", "csv:4: 'jay' is no object of .*'bird'"),
        ("bird.eats.food.csv", "owl,vole\n,corn", "csv:2: an object name cannot be empty"),
        ("bird.r.food.pairs.csv", "owl,vole,3", "csv:1: the row has a cell outside"),
        ("bird.r.food.csv", "from,to,kg\nowl,vole,1,5", "csv:2: the row does not have the 3"),
        ("bird.r.food.jsonl", '\n{"declared": ["mole"]}', "jsonl:2: 'mole' is no object"),
        ("food.csv", "food,size,hue\nvole,3,grey", "csv:2: [^-]*`aocstore export .* --scale"),
    ],
)
def test_a_bad_folder_is_refused(folder, name, text, error):
    with pytest.raises(InputError, match=error):
        folder({name: text})


@pytest.mark.parametrize("format", WRITABLE)
def test_every_format_holds_a_family_and_places_an_unknown_object(tmp_path, format):
    suffix = FORMATS[format].suffixes[0].upper() + ".gz"
    kind, links = Context({"0": ["a"], "1": ["b", "c"]}), tmp_path / f"n.to.n{suffix}"
    aocstore.write(kind, tmp_path / f"n{suffix}")
    aocstore.write(Context({"0": ["1"], "1": ["1"]}), links)
    family = read_family(tmp_path)
    assert rows(family.kinds["n"]) == rows(kind)
    assert rows(family.relations["n", "to", "n"]) == {"0": {"1"}, "1": {"1"}}
    for wrong in {"0": ["1"], "1": ["2"]}, {"0": ["1"], "1": ["1"], "2": ["0"]}:
        aocstore.write(Context(wrong), links)
        with pytest.raises(InputError, match=r"gz(:|, row )\d+: '2' is no object of the kind 'n'"):
            read_family(tmp_path)


def test_the_columns_of_a_relation_within_one_kind_may_be_swapped(folder):
    family = folder({"bird.preys.bird.csv": "preys_on,bird\nhen,owl\n"})
    assert rows(family.relations["bird", "preys", "bird"]) == {"owl": {"hen"}}


def test_a_workbook_holds_pairs(folder, tmp_path):
    book = Workbook()
    for row in ["source", "target"], ["owl", "vole"], [], ["hen", "corn"], ["hen", "vole"]:
        book.active.append(row)
    book.save(tmp_path / "bird.eats.food.xlsx")
    assert rows(folder({"bird.eats.food.csv": None}).relations[EATS]) == LINKS


def test_an_rcft_file_is_read(rcft, tmp_path):
    kinds, relations, quantifiers = family = rcft()
    assert rows(kinds["bird"]) == {"owl": set(), "hen": set()}
    assert rows(kinds["food"]) == {"vole": {"meat"}, "corn": set()}
    assert rows(relations[EATS]) == LINKS and quantifiers == {EATS: "only"}
    birds = aocstore.relational_posets(*family)["bird"].context
    assert birds.extent(["only eats: (meat)"]) == {"owl"}
    (tmp_path / "f.RCFGZ").write_bytes(gzip.compress(RCFT.replace("\n", "\r\n").encode("utf-16")))
    assert read_family(tmp_path / "f.RCFGZ") == family


def test_quantifiers_are_the_files_unless_overridden(rcft):
    assert rcft("scaling existForall").quantifiers == {}
    assert rcft("Forall").quantifiers == {EATS: "some"}
    assert rcft("Forall", "Contains").quantifiers == {EATS: "every"}
    for choice in "some", {"eats": "some"}, {EATS: "some"}:
        assert rcft("Forall", "ForallN30", quantifier=choice).quantifiers == {EATS: "some"}
    with pytest.raises(aocstore.UnknownNameError, match="'drinks'"):
        rcft(quantifier={"drinks": "some"})


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("existForall", "equality", "12: the scaling 'equality'"),
        ("target food", "target fish", "11: there is no kind 'fish'"),
        ("source bird", "", "8: the relation 'eats' has no source"),
        ("target food", "source food", "11: the source is given twice"),
        ("| corn |", "| rye |", "13: 'rye' is no object of the kind 'food'"),
        ("| hen |", "| jay |", "15: 'jay' is no object of the kind 'bird'"),
        ("|hen|", "|owl|", "6: the object 'owl' is already on line 5"),
        ("|hen|", "|hen|x|", "6: the row has a cross beyond"),
        ("|hen|", "hen|", "6: expected FormalContext NAME"),
        ("|vole|x|", "|vole|1|", "19: expected x or an empty cell, not '1'"),
        ("Context food", "Context bird", "17: the kind 'bird' is given twice"),
        ("||meat|\n|vole|x|\n|corn|", "", "17: 'food' has no table"),
    ],
)
def test_a_bad_rcft_file_is_refused(rcft, old, new, error):
    with pytest.raises(InputError, match=re.escape(f"f.rcft:{error}")):
        rcft(old, new)


def test_too_many_contexts_are_refused(folder, rcft, monkeypatch):
    monkeypatch.setattr(limits, "FAMILY_CONTEXTS", 2)
    for read in rcft, lambda: folder({}):
        with pytest.raises(aocstore.TooLargeError, match="limit of 2 kinds and relations"):
            read()


def test_the_wrong_sort_of_path_gets_advice(tmp_path):
    with pytest.raises(InputError, match="aocstore relate"):
        aocstore.read(tmp_path / "f.rcft.gz")
    with pytest.raises(InputError, match="no context files"):
        read_family(tmp_path)
    with pytest.raises(InputError, match="no such folder"):
        read_family(tmp_path / "farm")
