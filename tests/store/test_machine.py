"""Every kind of edit, rollback and reopening against the definition, ids and changes included."""

import copy
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    rule,
    run_state_machine_as_test,
)

import aocstore
from aocstore.incremental import sets
from aocstore.store.checking import audit
from aocstore.store.order import cache as order
from aocstore.store.order import codec, session, snapshot, transfer, whole_index
from aocstore.store.order import index as postings
from aocstore.store.writing import bulk, diff
from tests.oracle import by_definition, described
from tests.store.replay import Replica

objects = st.sampled_from("123456")
attributes = st.sampled_from("abcde")
rows = st.frozensets(attributes)
simple_edits = st.one_of(
    st.tuples(st.just("set_object"), objects, rows),
    st.tuples(st.just("add_object"), objects, rows, st.sampled_from([None, 1, {"k": [2]}])),
    st.tuples(st.just("remove_object"), objects),
    st.tuples(st.just("add_attribute"), attributes, st.frozensets(objects, max_size=2)),
    st.tuples(st.just("remove_attribute"), attributes),
    st.tuples(
        st.just("load"), st.dictionaries(objects, rows), st.frozensets(attributes, max_size=2)
    ),
    st.tuples(st.just("rebuild")),
)
edits = st.recursive(
    simple_edits,
    lambda inner: st.tuples(st.just("block"), st.lists(inner, max_size=4), st.booleans()),
    max_leaves=8,
)


class AbortError(Exception):
    pass


class Model:
    def __init__(self):
        self.rows, self.data, self.declared = {}, {}, set()

    @property
    def attributes(self):
        return self.declared.union(*self.rows.values())

    def accepts(self, kind, name=None, *rest):
        return {
            "add_object": lambda: name not in self.rows,
            "remove_object": lambda: name in self.rows,
            "add_attribute": lambda: rest[0] <= self.rows.keys(),
            "remove_attribute": lambda: name in self.attributes,
        }.get(kind, lambda: True)()

    def set_object(self, name, row):
        self.rows[name] = row

    def add_object(self, name, row, data):
        self.rows[name] = row
        if data is not None:
            self.data[name] = data

    def remove_object(self, name):
        del self.rows[name]
        self.data.pop(name, None)

    def add_attribute(self, name, owners):
        self.declared.add(name)
        self.rows.update({owner: self.rows[owner] | {name} for owner in owners})

    def remove_attribute(self, name):
        self.declared.discard(name)
        self.rows = {owner: row - {name} for owner, row in self.rows.items()}

    def load(self, rows, declared):
        self.rows.update(rows)
        self.declared |= declared

    def rebuild(self):
        pass


class StoreMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = TemporaryDirectory()
        self.path = Path(self.folder.name, "store.db")
        self.store, self.other = aocstore.open(self.path), aocstore.open(self.path)
        self.model, self.replica = Model(), Replica()
        self.used_ids = set()

    def teardown(self):
        self.store.close()
        self.other.close()
        self.folder.cleanup()

    @rule()
    def reopen(self):
        self.store.close()
        self.store = aocstore.open(self.path)

    @rule()
    def switch_connection(self):
        self.store, self.other = self.other, self.store

    @rule(edit=simple_edits)
    def edit_once(self, edit):
        self.commit(edit)

    @rule(edit=edits)
    def edit_in_blocks(self, edit):
        self.commit(edit)

    def commit(self, edit):
        before, revision = self.store.poset(), self.store.revision
        model_before = copy.deepcopy(vars(self.model))
        change = self.run(edit)
        changed = vars(self.model) != model_before
        changed |= bool(change and change.summary)  # Totals cannot tell that a load was undone.
        assert self.store.revision == revision + changed
        assert self.store.changes(revision) == ([change] if changed else [])
        assert bool(change) == changed
        after = self.store.poset()
        self.check_ids(before, after)
        if change and change.summary:
            self.replica = Replica(after)
        elif changed:
            self.replica.apply(change)
        self.replica.assert_equals(after)

    def run(self, edit):
        kind, *arguments = edit
        if kind == "block":
            return self.run_block(*arguments)
        given = [aocstore.Context(*arguments)] if kind == "load" else arguments
        if not self.model.accepts(*edit):
            with pytest.raises(aocstore.AocStoreError):
                getattr(self.store, kind)(*given)
            return None
        getattr(self.model, kind)(*arguments)
        return getattr(self.store, kind)(*given)

    def run_block(self, inner, succeeds):
        saved = copy.deepcopy(self.model)
        with suppress(AbortError):
            with self.store.transaction() as change:
                for edit in inner:
                    assert self.run(edit) in (None, change)
                if len(inner) % 2:  # Reading flushes, so do it only now and then.
                    self.order_is_that_of_the_definition()
                if not succeeds:
                    raise AbortError
            return change
        self.model = saved
        return None

    def check_ids(self, before, after):
        by_labels = {(c.own_objects, c.own_attributes): c.id for c in before}
        by_intent = {c.intent: c.id for c in before}
        claimed = {by_labels.get((c.own_objects, c.own_attributes)) for c in after}
        for concept in after:
            expected = by_labels.get((concept.own_objects, concept.own_attributes))
            if expected is None and by_intent.get(concept.intent) not in claimed:
                expected = by_intent.get(concept.intent)
            if expected is None:
                assert concept.id not in self.used_ids
            else:
                assert concept.id == expected
        self.used_ids.update(concept.id for concept in after)

    @invariant()
    def order_is_that_of_the_definition(self):
        store, model = self.store, self.model
        poset = store.poset()
        assert described(poset) == by_definition(model.rows, model.declared)
        assert store.context() == aocstore.Context(model.rows, model.declared)
        assert store.context().data == model.data
        incidences = sum(map(len, model.rows.values()))
        sizes = len(model.rows), len(model.attributes), incidences, len(poset), poset.edge_count
        assert store.info()[:5] == sizes
        assert store.verify().differences == ()

    @rule(row=st.frozensets(st.sampled_from("abcdez"), max_size=4))
    def ask(self, row):
        store, model, poset = self.store, self.model, self.store.poset()
        assert store.find(row) == sorted(name for name in model.rows if row <= model.rows[name])
        for name in model.rows:
            assert fields(store.object_concept(name)) == fields(poset.object_concept(name))
        for name in model.attributes:
            assert fields(store.attribute_concept(name)) == fields(poset.attribute_concept(name))
        assert [fields(store.concept(c.id)) for c in poset] == [fields(c) for c in poset]
        assert ids(store.top_concepts()) == sorted(c.id for c in poset if not c.parents)

        place = store.classify(row)
        above, below = [c for c in poset if c.intent < row], [c for c in poset if c.intent > row]
        assert ids(filter(None, [place.concept])) == [c.id for c in poset if c.intent == row]
        assert ids(place.parents) == sorted(c.id for c in above if not set(c.children) & {*above})
        assert ids(place.children) == sorted(c.id for c in below if not set(c.parents) & {*below})
        assert place.unknown == row - model.attributes

    @rule()
    def read_views(self):
        poset, model = self.store.poset(), self.model
        expected = {
            "name, concept FROM objects": [(g, c.id) for c in poset for g in c.own_objects],
            "* FROM attributes": [
                (m, m in model.declared, c.id) for c in poset for m in c.own_attributes
            ],
            "* FROM incidence": [(g, m) for g, row in model.rows.items() for m in row],
            "* FROM concepts": [(c.id, len(c.intent), len(c.own_objects)) for c in poset],
            "* FROM edges": poset.edges(),
        }
        with closing(sqlite3.connect(self.path)) as db:
            for query, wanted in expected.items():
                assert sorted(db.execute(f"SELECT {query}")) == sorted(wanted)


def ids(concepts):
    return [concept.id for concept in concepts]


def fields(concept):
    sets = concept.extent, concept.intent, concept.own_objects, concept.own_attributes
    return concept.id, sets, ids(concept.parents), ids(concept.children)


@pytest.mark.parametrize(
    "variant",
    [
        "plain",
        "batch loads",
        "large loads",
        "wide sets",
        "scattered sets",
        "small blocks",
        "no cache",
    ],
)
def test_every_edit_leaves_the_order_of_the_definition(variant, monkeypatch):
    if variant != "plain":
        for module in snapshot, transfer, diff:  # Starting threads would take much of the time.
            monkeypatch.setattr(module, "map_ahead", map)
        monkeypatch.setattr(
            bulk, "_edits_are_cheaper", lambda _, rows, __: len(rows.names) % 3 == 1
        )
    if variant == "large loads":
        monkeypatch.setattr(bulk, "_edits_are_cheaper", lambda _, rows, __: not rows.names)
        monkeypatch.setattr(bulk, "SUMMARY_ABOVE", 0)
    if variant == "scattered sets":
        monkeypatch.setattr(sets, "_BITS_PER_MEMBER", 1)
    if variant in ("wide sets", "scattered sets"):
        for module in sets, codec, order, whole_index, snapshot, diff, audit:
            monkeypatch.setattr(module, "NARROW", 2)
    if variant == "small blocks":
        monkeypatch.setattr(postings, "BLOCK_BYTES", 12)
        monkeypatch.setattr(postings, "_KEYS_PER_SEEK", -1)
        monkeypatch.setattr(order, "_FEW_CANDIDATES", 1)
    if variant == "no cache":
        monkeypatch.setattr(session, "CACHE_BYTES", 0)
    examples = settings().max_examples // 4

    def machine():
        return StoreMachine()

    if settings().derandomize:  # A few histories of its own for each variant, not the same for all.
        machine, examples = seed(variant)(machine), examples * 2 // 3
    run_state_machine_as_test(
        machine, settings=settings(max_examples=examples, stateful_step_count=30)
    )
