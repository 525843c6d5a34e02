"""A store stays readable where nothing can be written, and its WAL stays small."""

import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import aocstore
from aocstore import StorageError
from aocstore.store.sqlite import connection, guard
from tests.platforms import posix_only
from tests.store.processes import UNPRIVILEGED, run

DIE_AFTER_AN_EDIT = """
    import os
    store = aocstore.open(sys.argv[1])
    store.add_object("in the WAL", ["a"])
    os._exit(0)
"""
READ_AND_COPY = """
    with aocstore.open(sys.argv[1]) as store:
        print(len(store.find([])), store.verify("ares").ok, store.backup(sys.argv[2]))
        try:
            store.add_object("refused")
        except aocstore.StorageError as error:
            print(error)
"""


@pytest.fixture
def small_disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    try:
        mount = ["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", folder]
        subprocess.run(mount, check=True, capture_output=True)
    except OSError, subprocess.CalledProcessError:
        pytest.skip("needs the right to mount a small disk")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.mark.parametrize("has_wal", [False, True])
def test_a_store_on_a_full_disk_is_read_and_backed_up(small_disk, tmp_path, has_wal):
    path, filler = small_disk / "store.db", small_disk / "filler"
    with aocstore.open(path) as store:
        store.add_object("g", ["a"])
    if has_wal:
        run(DIE_AFTER_AN_EDIT, path)
        path.with_name("store.db-shm").unlink()
    with pytest.raises(OSError, match="No space"):
        filler.write_bytes(bytes(2**20))
    answer, error = run(READ_AND_COPY, path, tmp_path / "copy.db")
    assert answer == ("2 True 2" if has_wal else "1 True 1") and "disk is full" in error
    with aocstore.open(path) as store, aocstore.open(tmp_path / "copy.db") as copy:
        assert copy.context() == store.context()
        filler.unlink()
        assert store.add_object("with room again").revision == 2 + has_wal


@posix_only("permissions of folders")
def test_a_read_only_folder_with_a_wal_but_no_index_is_read_whole(tmp_path):
    folder = tmp_path / "archive"
    folder.mkdir()
    run(DIE_AFTER_AN_EDIT, folder / "store.db")
    (folder / "store.db-shm").unlink()
    before = {file: file.read_bytes() for file in folder.iterdir()}
    folder.chmod(0o555)
    answer, error = run(READ_AND_COPY, folder / "store.db", tmp_path / "c.db", prefix=UNPRIVILEGED)
    folder.chmod(0o755)
    assert answer == "1 True 1" and "read-only" in error
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_an_old_sqlite_is_named(path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 36, 0))
    with pytest.raises(StorageError, match=r"needs SQLite 3\.37 or later, but .* has 3\.36"):
        aocstore.open(path)
    assert not path.exists()


def test_the_wal_stays_bounded_among_readers_that_overlap(store, path):
    done, sizes = threading.Event(), []

    def read():
        while not done.is_set():
            with store.snapshot():
                done.wait(0.01)

    with ThreadPoolExecutor(6) as pool:
        readers = [pool.submit(read) for _ in range(6)]
        try:
            for number in range(200):
                store.set_object("g", ["a"], data=str(number) * 400_000)
                sizes.append(path.with_name("store.db-wal").stat().st_size)
        finally:
            done.set()
    assert [reader.result() for reader in readers] == [None] * 6
    assert max(sizes) < 4 * connection.WAL_LIMIT  # All edits together write 8 times the limit.


def test_a_reader_that_never_leaves_is_waited_for_ever_more_rarely(store, path, monkeypatch):
    monkeypatch.setattr(guard, "WAL_LIMIT", 100_000)
    monkeypatch.setattr(guard, "_FIRST_WAIT", 0)
    statements = []
    store.read_tables(lambda db: connection.driver(db).set_trace_callback(statements.append))
    with aocstore.open(path) as reader, reader.snapshot():
        for number in range(100):
            store.add_object(f"g{number}", ["a"])
        assert reader.find([]) == []
    assert 1 <= sum("RESTART" in statement for statement in statements) <= 7
