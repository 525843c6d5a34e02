import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

import aocstore
from aocstore import Context, InputError
from aocstore.cli import commands
from tests.scales.conftest import BIRDS


@pytest.fixture
def run(store, tmp_path):
    def run(command, *arguments, table=None):
        if table is not None:
            (tmp_path / "t.csv").write_text(table)
            arguments = str(tmp_path / "t.csv"), *arguments
        call = [command, str(store.path), *arguments]
        return CliRunner().invoke(commands, call, catch_exceptions=False).output

    return run


def test_a_later_table_needs_no_options(store, run):
    run("import", "--scale", "ordinal", table="id,eggs\na,4\nb,12\n")
    run("import", table="id,eggs\nc,7\n")
    run("import", table="id,eggs\nd,1\n")
    assert store.find(["eggs<=12"]) == ["a", "b", "c", "d"]
    assert run("find", "eggs<=9") == "a\nc\nd\n"
    assert run("find", "eggs<1") == ""
    run("set", "e", "eggs=8")
    assert run("find", "eggs>7") == "b\ne\n"


@pytest.mark.parametrize(
    ("options", "first", "second"),
    [
        (["--scale", "nominal"], "sp,isl\nA,x\nB,y\n", "sp,isl\nC,z\n"),
        (["--scale", "nominal", "--no-header"], "A,x\nB,y\n", "C,z\n"),
    ],
)
def test_rows_without_names_get_new_numbers(store, run, options, first, second):
    run("import", "--no-object-names", *options, table=first)
    run("import", table=second)
    assert [sorted(store.get_row(name).values()) for name in "012"] == [
        ["A", "x"],
        ["B", "y"],
        ["C", "z"],
    ]


def test_so_do_cross_tables_and_data_frames(store, run):
    pandas = pytest.importorskip("pandas")
    for row in ("1,0", "1,1"):
        run("import", "--no-object-names", table=f"p,q\n{row}\n")
        store.load(aocstore.scale(pandas.DataFrame({"r": [5]})))
    assert (store.find(["p"]), store.find(["r=5"])) == (["0", "2"], ["1", "3"])
    assert store.find(["q"]) == ["2"]


def test_other_options_are_refused_unless_they_rescale(birds, run):
    later = aocstore.scale({"emu": {"eggs": 9}}, "at-least")
    with pytest.raises(InputError, match=r"'eggs' as 'ordinal', not as 'at-least'.*--rescale"):
        birds.load(later)
    assert birds.revision == 1
    birds.load(later, rescale=True)
    assert birds.get_object("hen").attributes == {"diet=seeds", "eggs>=4", "eggs>=9", "eggs>=12"}
    run("rescale", "--cuts", "eggs=5,10")
    assert run("scales") == "diet  nominal\neggs  at-least; cuts 5, 10\n"
    assert birds.find(["eggs>=5"]) == ["emu", "hen"]


def test_skipped_values_are_not_kept_and_cannot_come_back(store):
    store.load(aocstore.scale(BIRDS, columns={"diet": "skip"}))
    assert store.get_row("owl") == {"eggs": "4"}
    with pytest.raises(InputError, match="'diet' was skipped"):
        store.rescale(columns={"diet": "nominal"})


def test_a_value_that_changes_between_two_cuts_makes_a_revision(store):
    store.load(aocstore.scale(BIRDS, cuts={"eggs": [10]}))
    assert list(store.set_row("owl", {"diet": "mice", "eggs": 5}).objects) == ["owl"]
    assert not store.set_row("owl", {"eggs": 5.0, "diet": " mice "})


def test_thresholds_without_values_get_a_message(store):
    store.load(Context({"a": ["eggs<=4", "eggs<=12"], "b": ["eggs<=12"]}))
    with pytest.raises(InputError, match="not the values behind them"):
        store.load(aocstore.scale({"c": {"eggs": 7}}, "ordinal"))
    assert (store.revision, len(store.scales)) == (1, 0)
    table = {"a": {"eggs": 4}, "b": {"eggs": 11}, "c": {"eggs": 7}}
    store.load(aocstore.scale(table, "ordinal"))
    assert store.context() == aocstore.scale(table, "ordinal")


def test_a_new_scale_takes_over_attributes_that_tell_their_values(store):
    store.load(Context({"a": ["diet=mice", "size<=M", "size<=L", "old"]}))
    table = {"b": {"diet": "mice", "size": "S"}}
    store.load(aocstore.scale(table, columns={"size": "ordinal"}, orders={"size": list("SML")}))
    store.remove_object("b")
    assert store.get_row("a") == {"diet": "mice", "size": "M"}
    assert store.find(["diet=mice", "old"]) == ["a"] and store.verify()


def test_plain_edits_keep_values_and_attributes_in_step(birds):
    birds.add_object("emu", ["eggs<=9", "diet=seeds", "tall"])
    assert birds.get_row("emu") == {"diet": "seeds", "eggs": "9"}
    assert birds.find(["eggs<=9"]) == ["emu", "owl"]
    birds.remove_attribute("diet=seeds")
    assert birds.get_row("hen") == {"eggs": "12"}
    for edit in (birds.remove_attribute, birds.add_attribute):
        with pytest.raises(InputError, match="comes from the scale"):
            edit("eggs<=9")
    birds.rescale(cuts={"eggs": [10]})
    with pytest.raises(InputError, match="give the value with set_row"):
        birds.add_object("wren", ["eggs<=10"])
    with pytest.raises(InputError, match="read as crosses"):
        birds.load(Context({"wren": ["eggs"]}, attributes=["eggs"]))
    assert birds.verify()


def test_a_removed_cross_takes_its_column_along(store):
    store.load(aocstore.scale({"owl": {"flies": "yes", "swims": "no"}}, "cross"))
    store.remove_attribute("flies")
    assert (list(store.scales), store.get_row("owl")) == (["swims"], {"swims": "no"})
    assert store.context().attributes == ("swims",) and store.verify()


def test_a_context_carries_scales_and_values_to_another_store(birds, tmp_path):
    birds.add_attribute("wise", ["owl"])
    with aocstore.open(tmp_path / "copy.db") as copy:
        copy.load(birds.context())
        copy.set_row("emu", {"eggs": 9})
        assert copy.find(["eggs<=9", "wise"]) == ["owl"]


def test_merged_rows_keep_all_their_values(store, run):
    table = "id,tag\na,x\na,y\na,x\nb,y\n"
    run("import", "--scale", "nominal", "--duplicates", "merge", table=table)
    store.remove_object("b")
    assert store.get_row("a") == {"tag": "x, y"} and store.verify()


def test_a_threshold_must_be_comparable(birds):
    with pytest.raises(InputError, match="'eggs<=many' compares with 'many', which is not a num"):
        birds.find(["eggs<=many"])
    assert birds.find(["diet=fish"]) == birds.find(["legs<=2"]) == []


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("UPDATE object SET cells = replace(cells, '12', '13')", "'eggs<=12' is stored, but"),
        ("UPDATE object SET cells = replace(cells, 'mice', 'seeds')", "'diet=mice' is stored"),
        (
            "UPDATE object SET cells = replace(cells, '\"4\"', '\"12\"') WHERE name = 'owl'",
            "attributes of 'owl' are not those of its values",
        ),
        ("UPDATE level SET cells = 7", "'diet' are counted wrongly"),
    ],
)
def test_verify_checks_the_values_and_rebuild_follows_them(birds, damage, message):
    birds.set_row("wren", {"eggs": 4})
    with closing(sqlite3.connect(birds.path)) as db, db:
        db.execute(damage)
    assert message in "\n".join(birds.verify().differences)
    birds.rebuild()
    assert birds.verify()


def test_other_programs_can_read_the_values(birds):
    with closing(sqlite3.connect(birds.path)) as db:
        found = db.execute("SELECT heading, value FROM cells WHERE object = 'owl'").fetchall()
    assert found == [("diet", "mice"), ("eggs", "4")]


def test_what_only_restates_a_scale_is_hidden(birds):
    birds.set_row("emu", {"diet": "seeds", "eggs": 9})
    birds.set_row("cat", {"diet": "mice"})
    found = aocstore.implications(birds.poset(), exclusions=True)
    assert [rule[:2] for rule in found.rules] == [
        ("diet=seeds", "eggs<=12"),
        ("eggs<=4", "diet=mice"),
    ]
    assert found.exclusions == [("diet=seeds", "eggs<=4")]
    whole = aocstore.implications(birds.poset(), exclusions=True, trivial=True)
    assert (len(whole.rules), len(whole.exclusions)) == (4, 2)


@pytest.mark.parametrize(
    "table",
    [
        "Body_Mass,site\n7,north\n",
        "BODY_MASS,SITE\n1,1\n",
        "id,body.mass,site\nc,7,north\n",
        "id,body mass\nc,7\n",
    ],
)
def test_a_later_header_in_another_spelling_makes_no_new_column(store, run, table):
    run("import", "--scale", "nominal", table="id,body_mass,site\na,4,south\n")
    with pytest.raises(InputError, match="and 'body_mass' look alike"):
        run("import", table=table)
    assert (len(store), list(store.scales)) == (1, ["body_mass", "site"])


def test_a_new_column_is_named_or_gets_a_warning(birds, run, caplog):
    run("import", table="id, diet , eggs\nemu,plants,9\n")
    assert birds.get_row("emu") == {"diet": "plants", "eggs": "9"}
    with pytest.raises(InputError, match="'Eggs' and 'eggs' look alike"):
        birds.set_row("tit", {"Eggs": 8})
    with pytest.raises(InputError, match="' eggs' and 'eggs' look alike"):
        birds.load(aocstore.scale({"tit": {" eggs": 8}}))
    run("import", "--column", "Eggs=nominal", table="id,Eggs\ntit,blue\n")
    assert birds.get_row("tit") == {"Eggs": "blue"}
    assert not caplog.text
    birds.set_row("jay", {"clutch": 5})
    assert "the store had no column 'clutch'" in caplog.text


def test_gaps_as_r_writes_them_and_lists_from_the_command_line(store, run):
    table = '"","dose","os"\n"a",1.5,"Linux, BSD"\n"b",NA,"BSD"\n"c",10,"Linux"\n'
    run("import", "--column", "dose=ordinal", "--column", "os=list", table=table)
    assert run("find", "dose<=10") == run("find", "os=Linux") == "a\nc\n"


@pytest.mark.parametrize("kind", ["nominal", "ordinal"])
def test_a_new_column_does_not_read_the_other_rows(birds, kind):
    with closing(sqlite3.connect(birds.path)) as db, db:
        db.execute("UPDATE object SET cells = 'unreadable'")
    birds.load(aocstore.scale({"emu": {"egg": 1}}, kind))
    assert birds.get_row("emu") == {"egg": "1"}


def test_a_handle_follows_the_scales_that_another_one_changes(birds):
    with aocstore.open(birds.path) as other:
        assert other.scales == birds.scales
        birds.rescale(cuts={"eggs": [10]})
        with pytest.raises(KeyError), other.transaction():
            other.rescale("nominal")
            raise KeyError
        with other.transaction():
            with pytest.raises(KeyError), other.transaction():
                other.rescale("nominal")
                raise KeyError
            other.set_row("emu", {"eggs": 9})
    assert birds.get_object("emu").attributes == {"eggs<=10"} and birds.verify()


def test_set_finds_a_column_whose_name_has_an_equals_sign(store, run):
    run("import", "--scale", "nominal", table="id,age>=18,sum\na,yes,1\n")
    run("set", "b", "age>=18=no", "sum=1=1")
    assert store.get_row("b") == {"age>=18": "no", "sum": "1=1"}


def test_any_threshold_can_be_narrowed(birds):
    birds.set_row("emu", {"diet": "seeds", "eggs": 4})
    found = birds.browser.narrowings(["eggs<=9"])["items"]
    assert found == [{"name": "diet=mice", "count": 1}, {"name": "diet=seeds", "count": 1}]


@pytest.mark.parametrize("values", [{"eggs": 4}, {"eggs": 9}, {"eggs": 4, "kg": 2}])
def test_the_other_attributes_of_a_row_come_and_go_with_it(tmp_path, values):
    with aocstore.open(tmp_path / "plain.db") as store:
        store.load(aocstore.scale({"owl": {"eggs": 4}}, "ordinal"))
        store.set_row("hen", values, attributes=["tame"])
        assert store.find(["tame", "eggs<=9"]) == ["hen"]
        for scaled in "eggs<=4", "eggs=4":
            with pytest.raises(aocstore.InputError, match="column 'eggs'"):
                store.set_row("hen", values, attributes=[scaled])
        store.remove_object("hen")
        assert not store.has_attribute("tame") and store.verify("ares").ok


def test_a_row_that_is_read_can_be_written_back(store, tmp_path):
    table = tmp_path / "birds.csv"
    table.write_text("name,diet,kg\nowl,mice,2\nowl,voles,3\n")
    store.load(aocstore.read(table, scale="nominal", columns={"kg": "ordinal"}, duplicates="merge"))
    store.set_row("hen", {"kg": 1.234})
    assert not any(store.set_row(name, store.get_row(name)) for name in ("owl", "hen"))
    store.set_row("owl", store.get_row("owl") | {"ring": "red"})
    assert store.find(["diet=mice", "diet=voles", "kg<=2", "ring=red"]) == ["owl"]
    assert store.verify().ok


def test_a_cross_is_given_by_its_attribute(store):
    store.load(aocstore.scale({"emu": {"flies": "no"}}, columns={"flies": "cross"}))
    store.add_attribute("flies", ["emu"])
    store.add_object("owl", ["flies"])
    store.load(aocstore.Context({"tit": ["flies"]}))
    assert store.find(["flies"]) == ["emu", "owl", "tit"] and store.verify().ok


def test_values_outlast_an_edit_of_the_data_and_a_copy(store, tmp_path):
    store.load(aocstore.scale({"emu": {"kg": 35}, "owl": {"kg": 1.234}}, cuts={"kg": [5]}))
    store.set_object("emu", store.get_object("emu").attributes, data="above all cuts")
    with aocstore.open(tmp_path / "copy.db") as copy:
        copy.load(store.context())
        assert [copy.get_row(name) for name in ("emu", "owl")] == [{"kg": "35"}, {"kg": "1.234"}]


@pytest.mark.parametrize("sign, kind", [("<=", "ordinal"), (">=", "at-least")])
def test_a_threshold_is_classified_where_its_object_lands(store, sign, kind):
    store.load(aocstore.scale({f"g{n}": {"n": n} for n in (1, 5, 10)}, kind))
    assert store.classify([f"n{sign}5"]).concept == store.object_concept("g5")
    parents = [parent.id for parent in store.classify([f"n{sign}7"]).parents]
    store.add_object("g7", [f"n{sign}7"])
    assert parents == [parent.id for parent in store.object_concept("g7").parents] != []
    assert store.classify([f"n{sign}many"]).unknown == {f"n{sign}many"}
