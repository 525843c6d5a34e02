"""After any edits, a store equals plain comparisons of the values of its surviving rows."""

import operator
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

import aocstore
from tests.oracle import by_definition, described

COMPARE = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
SIGNS = {"ordinal": ["<="], "at-least": [">="], "interordinal": ["<=", ">="]}
SIZES = ["S", "M", "L"]

numbers = st.sampled_from([1, 2, "2.0", 3.5, 10, "NA", "?", None])
cells = {
    "n": numbers,
    "m": numbers,
    "word": st.sampled_from(["1", "2", "red", "NA", "?", ""]),
    "size": st.sampled_from([*SIZES, None]),
    "os": st.sampled_from(["a", "a, b", "c;b", "", "?"]),
    "flies": st.sampled_from(["yes", "no", "x", None]),
    "note": st.just("private"),
}
names = st.sampled_from("abcde")
rows = st.fixed_dictionaries({}, optional=cells)
numeric_scale = st.tuples(st.sampled_from(list(SIGNS)), st.sampled_from([None, [2], [1.5, 4]]))
choices = st.fixed_dictionaries(
    {
        "n": numeric_scale,
        "m": numeric_scale | st.just(("nominal", None)),
        "word": st.tuples(st.sampled_from(["nominal", "list"]), st.none()),
        "size": st.tuples(st.sampled_from(["nominal", *SIGNS]), st.none()),
    }
).map(lambda some: some | {"os": ("list", None), "flies": ("cross", None), "note": ("skip", None)})


def options(choice):
    return {
        "columns": {column: kind for column, (kind, _) in choice.items()},
        "cuts": {column: cuts for column, (_, cuts) in choice.items() if cuts},
        "orders": {"size": SIZES},
        "missing": ["?"],
    }


def filled(table, column):
    texts = {name: str(row.get(column) or "") for name, row in table.items()}
    return {name: text for name, text in texts.items() if text not in ("", "?")}


def extents(table, column, kind, cuts):
    """Give each attribute of one column its objects."""
    values = filled(table, column)
    if kind == "skip":
        return {}
    if kind == "cross":
        return {column: {name for name, value in values.items() if value != "no"}}
    if kind in SIGNS:
        rank = SIZES.index if column == "size" else float
        values = {name: value for name, value in values.items() if value != "NA"}
        present = {
            value for value in values.values() if value != "2.0" or "2" not in values.values()
        }
        return {
            f"{column}{sign}{bound}": {
                name for name, value in values.items() if COMPARE[sign](rank(value), rank(bound))
            }
            for sign in SIGNS[kind]
            for bound in (SIZES if column == "size" else cuts or present)
        }
    items = {name: value.replace(";", ", ").split(", ") for name, value in values.items()}
    labels = {item for some in items.values() for item in some}
    if labels - {"NA"} and all(label[0].isdigit() for label in labels - {"NA"}):
        labels.discard("NA")
    return {
        f"{column}={label}": {name for name, some in items.items() if label in some}
        for label in (SIZES if column == "size" else labels)
    }


class Machine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = TemporaryDirectory()
        self.store = aocstore.open(Path(self.folder.name, "s.db"))
        self.table, self.tagged = {}, set()

    def teardown(self):
        self.store.close()
        self.folder.cleanup()

    @initialize(choice=choices, row=st.fixed_dictionaries(cells))
    def first_import(self, choice, row):
        self.choice, self.table = choice, {"a": row}
        self.store.load(aocstore.scale(self.table, **options(choice)))

    def put(self, table):
        self.table |= table
        self.tagged -= table.keys()

    @rule(table=st.dictionaries(names, rows))
    def later_import(self, table):
        self.store.load(aocstore.scale(table))
        self.put(table)

    @rule(name=names, row=rows)
    def set_row(self, name, row):
        self.store.set_row(name, row)
        self.put({name: row})

    @rule(name=names)
    def remove(self, name):
        if self.table.pop(name, None) is not None:
            self.store.remove_object(name)
            self.tagged.discard(name)

    @rule(name=names, by_object=st.booleans())
    def tag(self, name, by_object):
        if name in self.table:
            if by_object:
                self.store.set_object(name, self.store.get_object(name).attributes | {"tag"})
            else:
                self.store.add_attribute("tag", [name])
            self.tagged.add(name)

    @rule(name=names)
    def replace_by_a_plain_object(self, name):
        if name not in self.table or self.store.get_object(name).attributes - {"tag"}:
            self.put({name: {}})
        self.store.set_object(name, ["tag"])
        self.tagged.add(name)

    @rule(name=names, column=st.sampled_from(["flies", "size"]))
    def value_by_its_attribute(self, name, column):
        attribute, value = ("flies", "yes") if column == "flies" else ("size=M", "M")
        if name not in self.table and (column == "flies" or self.choice[column][0] == "nominal"):
            self.store.add_object(name, [attribute])
            self.put({name: {column: value}})

    @rule(choice=choices)
    def rescale(self, choice):
        self.store.rescale(**options(choice))
        self.choice = choice

    @rule(name=names, row=rows)
    def refusal_inside_a_transaction(self, name, row):
        with self.store.transaction():
            self.store.set_row("e", row)
            with pytest.raises(aocstore.InputError, match="not a number"):
                self.store.set_row(name, row | {"n": "many"})
        self.put({"e": row})

    @rule(name=names, row=rows)
    def rollback(self, name, row):
        with pytest.raises(KeyError), self.store.transaction():
            self.store.set_row(name, row | {"new": 1})
            raise KeyError

    @rule(sign=st.sampled_from(list(COMPARE)), bound=st.sampled_from([0, 1.5, 2, 3.5, 9, 99]))
    def any_threshold(self, sign, bound):
        values = {name: value for name, value in filled(self.table, "n").items() if value != "NA"}
        wanted = {name for name, value in values.items() if COMPARE[sign](float(value), bound)}
        assert self.store.find([f"n{sign}{bound}"]) == sorted(wanted)
        assert self.store.find([f"n{sign}{bound}", "tag"]) == sorted(wanted & self.tagged)

    @invariant()
    def equals_the_definition(self):
        columns = {}
        for column, (kind, cuts) in self.choice.items():
            columns |= extents(self.table, column, kind, cuts)
        context = self.store.context()
        assert context.declared - {"tag"} == columns.keys()
        columns["tag"] = self.tagged
        table = {name: {a for a, some in columns.items() if name in some} for name in self.table}
        assert described(self.store.poset()) == by_definition(table, context.declared)
        assert self.store.verify().differences == ()


TestMachine = Machine.TestCase
TestMachine.settings = settings(max_examples=settings().max_examples // 5, stateful_step_count=20)
