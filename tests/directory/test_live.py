"""Leases and watches, on a clock that the tests set."""

import gzip
import random
import sqlite3
from contextlib import closing
from pathlib import Path
from threading import Timer
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import aocstore
from aocstore.cli import commands
from aocstore.directory import Directory, editing
from aocstore.directory.live import leases
from aocstore.errors import InputError, StaleError, UnknownNameError

SEARCHES = [((), ()), (["s"], ()), (["a"], ()), (["u"], ["t"])]


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=1000.0)
    monkeypatch.setattr("aocstore.directory.live.leases.time", lambda: clock.now)
    return clock


@pytest.fixture
def directory(tmp_path):
    with aocstore.open(tmp_path / "live.db") as store:
        yield Directory(store)


def told(watch):
    return list(iter(watch.poll, None))


def answers(directory):
    found = [directory.check(), directory.essential()]
    for search in SEARCHES:
        found += [ask(*search) for ask in (directory.find, directory.nearest, directory.narrowings)]
    for name in "abcde":
        for ask in (directory.component, directory.impact, directory.substitutes):
            try:
                found.append(ask(name))
            except UnknownNameError as error:
                found.append(str(error))
    return found


def random_fields(chance):
    def some(choices):
        return chance.sample(choices, chance.randrange(min(3, len(choices) + 1)))

    return {"provides": some("su"), "requires": some([*"abs", ["c", "u"]]), "tags": some("t")}


@pytest.mark.parametrize("seed", range(3))
def test_a_reader_answers_as_if_the_ended_had_never_come(directory, clock, tmp_path, seed):
    chance = random.Random(seed)
    ttls = dict(zip("abcde", chance.sample([1, 2, 3, 4, None], 5), strict=True))
    with aocstore.open(tmp_path / "plain.db") as plain:
        for name, ttl in ttls.items():
            fields = random_fields(chance)
            directory.register(name, **fields, essential=True, ttl=ttl)
            Directory(plain).register(name, **fields, essential=True)
        directory.store.close()
        with aocstore.open(directory.store.path, readonly=True) as reader:
            for name in sorted(filter(ttls.get, ttls), key=ttls.get):
                clock.now += 1
                Directory(plain).unregister(name)
                assert answers(Directory(reader)) == answers(Directory(plain))
            assert (reader.revision, len(reader)) == (5, 5)
            assert reader.read_tables(lambda db: db.exec_driver_sql("PRAGMA query_only").scalar())


def test_a_renewal_makes_no_revision_and_a_late_one_is_refused(directory, clock):
    directory.register("a", ttl=10)
    directory.register("b", ttl=10)
    assert not directory.register("b")
    for _ in range(3):
        clock.now += 9
        assert not directory.renew("a")
    assert (directory.find(), directory.store.revision) == (["a", "b"], 2)
    with pytest.raises(InputError, match="has no lease"):
        directory.renew("b")
    clock.now += 10
    with pytest.raises(UnknownNameError, match="register it again"):
        directory.renew("a")
    assert "a" in directory.store
    assert directory.register("a", ttl=10).revision == 4
    assert directory.store.changes(2)[0].objects_removed == ("a",)
    clock.now += 10
    with directory.store.transaction():
        assert directory.find() == ["b"]
        directory.register("c")
    assert "a" not in directory.store and not directory.expire() and directory.store.verify().ok


@pytest.mark.parametrize("way", ["library", "command", "refused"])
def test_leases_stand_still_during_an_import(directory, clock, monkeypatch, tmp_path, way):
    def slow(*arguments):
        clock.now += 40
        with aocstore.open(directory.store.path, readonly=True) as reader:
            assert Directory(reader).find(["s"]) == ["dead", "healthy"]
        if way == "refused":
            raise InputError("no")
        load(*arguments)

    directory.register("dead", ["s"], ttl=10)
    directory.register("healthy", ["s"], ttl=10)
    clock.now += 6
    load = editing.load
    monkeypatch.setattr(editing, "load", slow)
    (tmp_path / "list").write_text('{"name": "new"}')
    words = ["directory", "import", str(directory.store.path), str(tmp_path / "list")]
    if way == "library":
        directory.load([{"name": "new"}])
    else:
        assert CliRunner().invoke(commands, words).exit_code == (way == "refused")
    directory.renew("healthy")
    clock.now += 3
    assert directory.find(["s"]) == ["dead", "healthy"]
    clock.now += 1
    assert directory.find(["s"]) == ["healthy"]


def test_a_renewal_just_before_an_import_keeps_its_lease_paused(directory, clock):
    directory.register("a", ttl=10)
    clock.now += 9
    with leases.paused(directory.store, 1):
        directory.renew("a")
        clock.now += 40
        assert directory.find() == ["a"]
    clock.now += 9
    assert directory.find() == ["a"]
    clock.now += 1
    assert directory.find() == []


def test_a_write_that_waited_lets_the_renewals_come_in(directory, clock):
    for name, ttl in {"gone": 1, "a": 9, "b": 9}.items():
        directory.register(name, ttl=ttl)
    clock.now += 3
    with leases.arriving():
        clock.now += 20
        directory.expire()
    directory.renew("a")
    assert directory.find() == ["a", "b"]
    clock.now += 3
    assert directory.find() == ["a"]


def test_a_lease_stays_with_its_version(directory, clock):
    directory.register("api", version="1.0.0", ttl=5)
    directory.register("api", ["s"], version="2.0.0", ttl=50)
    directory.declare_subtype("s", "u")
    clock.now += 5
    assert directory.component("api").version == "2.0.0"
    directory.expire()
    assert directory.find() == ["api"]
    directory.renew("api@2.0.0")
    clock.now += 50
    assert directory.find() == []


@pytest.mark.parametrize("ttl", [0, -1, "5", True, float("nan"), float("inf"), 10**400])
def test_a_bad_ttl_is_refused(directory, ttl):
    with pytest.raises(InputError, match="expected a ttl"):
        directory.register("a", ttl=ttl)


@pytest.mark.parametrize("seed", range(3))
def test_a_watch_tells_the_differences_between_the_answers_of_find(directory, seed):
    chance, store = random.Random(seed), directory.store

    def edit():
        name, present = chance.choice("abc"), directory.find()
        fields = {**random_fields(chance), "version": chance.choice([None, None, "1"])}
        match chance.randrange(6):
            case 0 if present:
                chance.choice([directory.unregister, store.remove_object])(chance.choice(present))
            case 1:
                undo = directory.subtypes()
                (directory.withdraw_subtype if undo else directory.declare_subtype)("s", "u")
            case 2:
                directory.load([{"name": one, **fields} for one in {name, "d"}], drop_missing=True)
            case _:
                directory.register(name, **fields)

    def matches(search):
        return {name: store.get_object(name) for name in directory.find(*search)}

    watches = [directory.watch(*search) for search in SEARCHES]
    assert all(told(watch) == [(0, [], [], [])] for watch in watches)
    states, expected = [{} for _ in SEARCHES], [[] for _ in SEARCHES]
    for _ in range(40):
        with store.transaction() as change:
            for _ in range(chance.randint(1, 3)):
                edit()
        for place, search in enumerate(SEARCHES):
            old, new = states[place], matches(search)
            changed = [name for name in old if new.get(name, old[name]) != old[name]]
            names = list(map(sorted, [new.keys() - old, old.keys() - new, changed]))
            updates = [(change.revision, *names)] if any(names) else []
            assert told(watches[place]) == updates
            states[place] = new
            expected[place] += updates
    for search, updates in zip(SEARCHES, expected, strict=True):
        assert updates
        for since in range(0, store.revision + 1, 7):
            resumed = told(directory.watch(*search, since=since))
            assert resumed == [update for update in updates if update[0] > since]


def test_a_watch_tells_of_an_ended_lease_once_though_nothing_writes(directory, clock):
    directory.register("a", ttl=1)
    early = directory.watch()
    clock.now += 1
    late = directory.watch()
    assert told(early) == [(1, ["a"], [], []), (1, [], ["a"], [])]
    assert told(late) == [(1, [], [], [])]
    directory.register("a", ttl=1)
    assert told(early) == told(late) == [(3, ["a"], [], [])]


def test_a_watch_resumes_across_a_summarised_import_but_not_across_pruning(directory):
    directory.register("gone", ["s"])
    directory.register("kept", ["s"])
    many = [{"name": str(number)} for number in range(10_001)]
    wanted = [{"name": name, "provides": ["s"], "data": 1} for name in ("kept", "new")]
    assert directory.load(many + wanted, drop_missing=True).summary
    directory.unregister("new")
    watch = directory.watch(["s"], since=2)
    assert told(watch) == [(3, ["new"], ["gone"], ["kept"]), (4, [], ["new"], [])]
    directory.store.prune(keep=1)
    assert told(directory.watch(["s"], since=3)) == [(4, [], ["new"], [])]
    with pytest.raises(StaleError, match="watch again"):
        directory.watch(since=2)
    for since in (5, -1, "1"):
        with pytest.raises(InputError, match="from 0 to 4"):
            directory.watch(since=since)
    directory.store.prune()
    with closing(sqlite3.connect(directory.store.path)) as db:
        assert db.execute("SELECT count(*) FROM former").fetchone() == (0,)
    Timer(0.01, watch.close).start()
    assert list(watch) == []


def test_the_history_of_an_upgraded_store_starts_at_its_upgrade(tmp_path):
    packed = Path(__file__).with_name("format1.db.gz").read_bytes()
    (tmp_path / "s.db").write_bytes(gzip.decompress(packed))
    with aocstore.open(tmp_path / "s.db") as store:
        directory, last = Directory(store), store.revision
        directory.unregister("c")
        assert told(directory.watch(["imap"], since=last)) == [(last + 1, [], ["c"], [])]
        with pytest.raises(StaleError):
            directory.watch(since=last - 1)
