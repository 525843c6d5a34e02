"""A fault at any point rolls back the file and the cache, and the same store goes on working."""

import gc
import os
import sqlite3
import sys
from contextlib import suppress
from functools import partial
from itertools import count

import pytest

import aocstore
from aocstore import Context, StorageError
from aocstore.store.writing import bulk
from aocstore.support.gc_pause import no_collections
from tests.cases import CASES
from tests.oracle import digest
from tests.platforms import posix_only
from tests.store.processes import run


def block(store):
    with store.transaction():
        store.remove_object("3")
        with store.transaction():
            store.add_object("9", ["b", "new"])
        store.find(["a"])


def batch(store):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bulk, "_edits_are_cheaper", lambda *_: False)
        store.load(Context({"3": ["a"], "9": ["z", "new"]}))


EDITS = {
    "add": lambda store: store.add_object("9", ["b", "e", "z", "new"], data=1),
    "replace": lambda store: store.set_object("3", ["a", "c"]),
    "remove": lambda store: store.remove_object("3"),
    "add attribute": lambda store: store.add_attribute("new", ["1", "4"]),
    "remove attribute": lambda store: store.remove_attribute("c"),
    "load by edits": lambda store: store.load(Context({"3": ["a"], "9": ["z"]}, ["y"])),
    "load by batch": batch,
    "nested transaction": block,
}


class Faulty(sqlite3.Connection):
    """Fails once, at the statement that `Faulty.countdown` reaches zero on."""

    countdown = 0
    fault = None

    def execute(self, *arguments):
        self.step()
        return super().execute(*arguments)

    def executemany(self, *arguments):
        self.step()
        return super().executemany(*arguments)

    def step(self):
        Faulty.countdown -= 1
        if Faulty.countdown == 0:
            Faulty.fault(self)


def sqlite_error(name, connection=None):
    error = sqlite3.OperationalError("injected")
    error.sqlite_errorname = name
    raise error


def full_disk(connection):
    connection.rollback()  # SQLite may give up the whole transaction.
    sqlite_error("SQLITE_FULL")


def interrupt(_):
    raise KeyboardInterrupt


FAULTS = {
    "I/O error": (partial(sqlite_error, "SQLITE_IOERR_WRITE"), StorageError),
    "full disk": (full_disk, StorageError),
    "Ctrl-C": (interrupt, KeyboardInterrupt),
}


@pytest.fixture
def store(path, monkeypatch):
    monkeypatch.setattr(sqlite3.dbapi2, "connect", partial(sqlite3.connect, factory=Faulty))
    with aocstore.open(path, timeout=1) as opened:
        opened.load(Context(CASES["paper"].rows, ["z"]))
        yield opened
    Faulty.countdown = 0


def state(store):
    """What the tables hold, and what the cache says."""
    poset = store.poset()
    cached = [store.attribute_concept(name).id for name in poset.context.attributes]
    return store.revision, digest(poset), poset.edges(), cached, store.find(["c"])


def expected_after(store, edit):
    store.backup(copy := store.path.with_name("copy.db"))
    with aocstore.open(copy) as twin:
        edit(twin)
        return state(twin)


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("kind", EDITS)
def test_a_fault_at_each_statement(store, kind, fault):
    before, after = state(store), expected_after(store, EDITS[kind])
    Faulty.fault, error = FAULTS[fault]
    for statement in count(1):
        Faulty.countdown = statement
        try:
            EDITS[kind](store)
        except error:
            assert state(store) == before
        else:
            break
    assert statement > 8 and Faulty.countdown > 0, "a fault was swallowed"
    Faulty.countdown = 0
    assert state(store) == after and store.verify().ok


@pytest.mark.parametrize("fault", FAULTS)
def test_a_caught_fault_never_commits_half_an_edit(store, fault):
    before = state(store)
    Faulty.fault, error = FAULTS[fault]
    with pytest.raises(StorageError, match="rolled back"), store.transaction():
        store.add_object("9", ["a"])
        Faulty.countdown = 4
        with pytest.raises(error):
            store.remove_object("3")
    assert state(store) == before


@pytest.mark.parametrize("fault", ["I/O error", "Ctrl-C"])
def test_a_fault_in_a_nested_block_undoes_only_that(store, fault):
    Faulty.fault, error = FAULTS[fault]
    with store.transaction():
        store.add_object("9", ["a"])
        for statement in count(1):
            with suppress(error), store.transaction():
                Faulty.countdown = statement
                store.remove_object("3")
                break
            assert store.has_object("3") and store.has_object("9")
        Faulty.countdown = 0
    assert statement > 8 and store.changes(1)[0].objects.keys() == {"9", "3"}
    assert store.verify().ok


def test_a_fault_at_each_statement_of_a_repair(store):
    with sqlite3.connect(store.path) as db:
        db.execute("DELETE FROM concept WHERE key % 2")
    db.close()
    damage = store.verify().differences
    Faulty.fault = full_disk
    for statement in count(1):
        Faulty.countdown = statement
        with suppress(StorageError):
            store.rebuild()
            break
        assert store.verify().differences == damage
    Faulty.countdown = 0
    assert statement > 8 and damage and store.verify().ok


@pytest.mark.filterwarnings("ignore:unclosed database:ResourceWarning")
def test_ctrl_c_at_each_line(store, path):
    """It may land after the commit, so the edit is either undone or whole.

    Where it lands as an idle connection leaves the pool, the collector closes that.
    """

    def trace(frame, event, _):
        nonlocal remaining
        if f"aocstore{os.sep}store{os.sep}" not in frame.f_code.co_filename:
            return None
        remaining -= 1
        if remaining == 0:
            raise KeyboardInterrupt
        return trace

    original = digest(store.poset())
    with aocstore.open(path, timeout=0) as other:
        for line in count(1):
            remaining, revision = line, store.revision
            with no_collections():  # Otherwise it may land in the finaliser of an earlier store.
                with suppress(KeyboardInterrupt):
                    sys.settrace(trace)
                    store.add_object("9", ["b", "z"])
                sys.settrace(None)
            with other.transaction():  # The lock is free.
                assert other.has_object("9") == (other.revision > revision)
            if store.has_object("9"):
                store.remove_object("9")
            assert digest(store.poset()) == original
            if remaining > 0:
                break
    assert line > 300 and store.verify().ok
    gc.collect()


@posix_only("a limit on file sizes")
def test_a_disk_that_really_fills(path):
    program = """
        import resource
        with aocstore.open(sys.argv[1]) as store:
            store.add_object("first", ["a"])
            resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, -1))
            rows = {f"g{i}": [f"m{i}", "a"] for i in range(4000)}
            for edit in (
                lambda: store.add_object("big", ["b"], data="x" * 10**6),
                lambda: store.load(aocstore.Context(rows)),
            ):
                try:
                    edit()
                except aocstore.StorageError as error:
                    print(error)
            resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
            store.add_object("last", ["b"])
    """
    errors = run(program, path)
    assert len(errors) == 2 and all("written" in error for error in errors)
    with aocstore.open(path) as store:
        assert store.find([]) == ["first", "last"] and store.verify().ok
