"""A store that the first release wrote opens whole."""

import sqlite3
from contextlib import closing

import pytest

import aocstore
from tests.store import released
from tests.store.processes import UNPRIVILEGED, run, start
from tests.store.replay import Replica


@pytest.fixture
def old(path):
    return released.unpack(path)


def format_of(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("SELECT version_num FROM alembic_version").fetchone()[0]


def test_an_upgrade_keeps_all_answers_and_views(old):
    views = released.views(old)
    with aocstore.open(old) as store:
        assert released.answers(store) == released.recorded() and store.verify().ok
        assert not store.rebuild()
    assert format_of(old) == "0002" and released.views(old) == views


def test_edits_go_on_after_an_upgrade(old):
    with aocstore.open(old) as store:
        replica = Replica(store.poset())
        for name in ("wide", "stone", "g1", "postbox"):
            replica.apply(store.remove_object(name))
        replica.apply(store.add_object("new", ["glows", "w1", "m3", "fresh"]))
        replica.assert_equals(store.poset())
        assert store.verify().ok


def test_a_reader_leaves_it_as_it_is_and_follows_a_later_upgrade(old):
    before = old.read_bytes()
    with aocstore.open(old, readonly=True) as reader:
        assert released.answers(reader) == released.recorded() and reader.verify().ok
        assert reader.backup(old.with_name("copy.db")) == reader.revision
        assert old.read_bytes() == before
        with closing(sqlite3.connect(old.with_name("copy.db"))) as db:
            assert db.execute("SELECT * FROM alembic_version").fetchall() == [("0001",)]
        with aocstore.open(old) as writer:
            writer.add_object("new")
        assert reader.has_object("new")
    with aocstore.open(old.with_name("copy.db")) as copy:
        assert released.answers(copy) == released.recorded()


def test_a_read_only_file_is_read_whole(old):
    program = """
        from tests.store import released
        with aocstore.open(sys.argv[1]) as store:
            print(released.answers(store) == released.recorded())
    """
    before = old.read_bytes()
    old.chmod(0o444)
    old.parent.chmod(0o555)
    answer = run(program, old, prefix=UNPRIVILEGED)
    old.parent.chmod(0o755)
    assert answer == ["True"] and old.read_bytes() == before
    assert list(old.parent.iterdir()) == [old]


DIE_AT = """
    import os, sqlalchemy

    @sqlalchemy.event.listens_for(sqlalchemy.pool.Pool, "connect")
    def watch(connection, _):
        connection.set_trace_callback(lambda text: sys.argv[2] in text and os._exit(9))

    aocstore.open(sys.argv[1])
"""


@pytest.mark.parametrize(
    "statement", ["CREATE TABLE home", "INSERT INTO provision", "COMMIT", "wal_checkpoint"]
)
def test_a_kill_during_the_upgrade_leaves_either_format_whole(old, statement):
    with start(DIE_AT, old, statement) as process:
        assert process.wait() == 9
    assert format_of(old) == ("0002" if statement == "wal_checkpoint" else "0001")
    with aocstore.open(old) as store:
        assert released.answers(store) == released.recorded() and store.verify().ok
