"""Whatever happens to a store's name, an edit that returned is in the store."""

import os
import shutil
import signal
import sqlite3
from contextlib import closing, contextmanager

import pytest

import aocstore
from aocstore import BusyError, Context, InputError, StorageError
from tests.platforms import posix_only
from tests.store import released
from tests.store.processes import finish, run, start

NAMES = [f"g{number:02}" for number in range(50)]
GONE = "renamed, deleted or replaced"

WRITER = """
    with aocstore.open(sys.argv[1]) as store:
        print("open")
        while names := input().split():
            try:
                for name in names:
                    store.add_object(name, ["a", name])
                print("done")
            except aocstore.StorageError as error:
                print(error)
"""


class Writer:
    """Another process that has a store open."""

    def __init__(self, process):
        self.process = process
        assert process.stdout.readline() == "open\n", process.stderr.read()

    def add(self, *names):
        print(*names, file=self.process.stdin, flush=True)
        return self.process.stdout.readline().strip()

    def close(self):
        finish(self.process, "\n")

    def kill(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def writing(path, names=NAMES):
    with start(WRITER, path) as process:
        try:
            writer = Writer(process)
            assert writer.add(*names) == "done"
            yield writer
        finally:
            process.kill()
            process.wait()


def names_in(path):
    with aocstore.open(path, readonly=True) as store:
        assert store.verify("ares").ok
        return store.find([])


def files_beside(path):
    return sorted(other.name for other in path.parent.iterdir())


def other_store(path):
    with aocstore.open(path) as store:
        store.add_object("other", ["b"])
    return path


@pytest.fixture
def moved(path):
    (path.parent / "folder").mkdir()
    return path.parent / "folder" / "moved.db"


@pytest.mark.parametrize("tries_again", [False, True])
@posix_only("to move open files")
def test_a_renamed_store_keeps_its_edits_and_refuses_more(path, moved, tries_again):
    with writing(path) as writer:
        path.rename(moved)
        if tries_again:
            assert GONE in writer.add("late")
        writer.close()
    assert files_beside(path) == ["folder"] and files_beside(moved) == ["moved.db"]
    assert names_in(moved) == NAMES


@posix_only("to move open files")
def test_a_program_that_never_closes_a_renamed_store_leaves_it_whole(path, moved):
    program = """
        import os
        store = aocstore.open(sys.argv[1])
        store.add_object("g")
        os.rename(*sys.argv[1:])
    """
    run(program, path, moved)
    with closing(sqlite3.connect(moved)) as db:
        assert db.execute("SELECT name FROM objects").fetchall() == [("g",)]


@pytest.mark.parametrize("successor", [False, True])
@pytest.mark.parametrize(
    "killed_first", [pytest.param(False, marks=posix_only("to move open files")), True]
)
def test_a_renamed_store_finds_the_wal_of_a_killed_writer(path, moved, killed_first, successor):
    with writing(path) as writer:
        if killed_first:
            writer.kill()
        path.rename(moved)
        if successor:
            other_store(path)
    assert names_in(moved) == NAMES
    assert not successor or names_in(path) == ["other"]
    assert not [name for name in files_beside(path) if "aside" in name]


@posix_only("to move open files")
def test_a_second_move_is_followed_too(path, moved):
    other_store(path).rename(moved)
    with writing(moved):
        moved.rename(path)
    assert names_in(path) == [*NAMES, "other"]


@posix_only("to move open files")
def test_a_renamed_store_waits_until_it_is_closed_under_its_old_name(path, moved):
    with writing(path) as writer:
        path.rename(moved)
        with closing(sqlite3.connect(moved)) as db:  # This leaves side files under the new name.
            db.execute("SELECT * FROM objects")
        with pytest.raises(BusyError, match="another name"):
            aocstore.open(moved, timeout=0)
        assert GONE in writer.add("late")
        assert names_in(moved) == NAMES


@posix_only("to move open files")
def test_a_rename_during_a_transaction_refuses_its_commit(store, path, moved):
    store.add_object("kept")
    with pytest.raises(StorageError, match=GONE), store.transaction():
        store.add_object("refused")
        path.rename(moved)
    with pytest.raises(StorageError, match=GONE):
        store.find([])
    moved.rename(path)
    store.add_object("later")
    assert names_in(path) == ["kept", "later"]


@posix_only("to move open files")
def test_a_renamed_folder_keeps_its_store_whole(moved):
    with writing(moved) as writer:
        folder = moved.parent.rename(moved.parent.with_name("renamed"))
        with aocstore.open(folder / moved.name) as store:
            store.add_object("new")
            assert GONE in writer.add("late")
            store.add_object("newer")
    assert names_in(folder / moved.name) == [*NAMES, "new", "newer"]


@posix_only("to move open files")
def test_a_move_to_another_disk_is_refused_until_the_wal_follows(path, moved):
    with writing(path) as writer:
        shutil.copy2(path, moved)
        path.unlink()
        writer.close()
    with pytest.raises(StorageError, match=r"move that file to .*moved\.db-wal"):
        aocstore.open(moved)
    os.rename(f"{path}-wal", f"{moved}-wal")  # noqa: PTH104
    assert names_in(moved) == NAMES


def test_a_copy_leaves_the_wal_to_the_original(path, moved):
    shutil.copy(other_store(path), moved)
    with writing(path):
        assert names_in(moved) == ["other"]
    assert names_in(path) == [*NAMES, "other"]


def test_a_folder_copied_after_a_kill_has_all_edits(moved):
    with writing(moved):
        pass
    copy = shutil.copytree(moved.parent, moved.parent.with_name("copy"))
    assert names_in(copy / moved.name) == names_in(moved) == NAMES


@pytest.mark.parametrize("pattern", ["store.db", "store.db*"])
@posix_only("to move open files")
def test_a_deleted_store_takes_no_more_edits_and_spares_its_successor(path, pattern):
    with writing(path) as writer:
        for file in path.parent.glob(pattern):
            file.unlink()
        with aocstore.open(path) as successor:
            successor.add_object("first")
            assert GONE in writer.add("late")
            writer.close()
            successor.add_object("second")
            assert run("print(*aocstore.open(sys.argv[1]).find([]))", path) == ["first second"]


@posix_only("to move open files")
def test_the_wal_of_a_deleted_store_is_kept_and_named(path, caplog):
    with writing(path):
        commits = path.with_name("store.db-wal").read_bytes()
        path.unlink()
    aocstore.open(path).close()
    (kept,) = path.parent.glob("*-wal")
    assert kept.read_bytes() == commits and kept.name in caplog.text


@pytest.mark.parametrize("replace", [os.replace, shutil.copyfile])
@pytest.mark.parametrize("is_killed", [False, True])
@pytest.mark.parametrize("is_backup", [False, True])
@posix_only("to move open files")
def test_a_store_put_in_its_place_never_meets_the_old_wal(
    path, moved, replace, is_killed, is_backup
):
    if is_backup:
        with aocstore.open(other_store(path)) as store:
            store.backup(moved)
    else:
        other_store(moved)
    with writing(path) as writer:
        replace(moved, path)
        if not is_killed:
            assert GONE in writer.add("late")
            writer.close()
    assert names_in(path) == ["other"]


@pytest.mark.parametrize("replace", [os.replace, shutil.copyfile])
def test_a_restored_backup_does_not_get_the_later_edits_back(path, moved, replace):
    with aocstore.open(other_store(path), readonly=True) as store:
        store.backup(moved)
    with writing(path):
        pass
    replace(moved, path)
    assert names_in(path) == ["other"]


@pytest.mark.parametrize("replace", [os.replace, shutil.copyfile])
def test_an_older_plain_copy_never_meets_a_later_wal(path, moved, replace):
    shutil.copy(other_store(path), moved)
    with writing(path, ["between"]) as writer:
        writer.close()
    with writing(path):
        pass
    replace(moved, path)
    assert names_in(path) == ["other"]


@posix_only("to move open files")
def test_a_store_overwritten_before_its_first_edit_is_read_anew(path, moved):
    with aocstore.open(path) as store:
        store.add_object("old")
    with aocstore.open(path) as store:
        assert store.find([]) == ["old"]
        shutil.copyfile(other_store(moved), path)
        store.add_object("new")
    assert names_in(path) == ["new", "other"]


@posix_only("to move open files")
def test_an_older_copy_opens_whatever_became_of_the_original(path, moved):
    shutil.copy(other_store(path), moved)
    with writing(path, ["between"]) as writer:
        writer.close()
    with writing(path):
        path.unlink()
    assert names_in(moved) == ["other"]


@posix_only("to move open files")
def test_a_copy_in_its_place_leaves_the_renamed_original_its_edits(path, moved):
    other_store(path)
    with writing(path):
        shutil.copy(path.rename(moved), path)
    with aocstore.open(path) as copy:
        copy.add_object("only in the copy")
    assert names_in(moved) == [*NAMES, "other"]


def test_killed_copies_of_one_store_can_swap_names(path, moved):
    shutil.copy(other_store(path), moved)
    with writing(path, ["first"]), writing(moved, ["second"]):
        pass
    spare = path.rename(path.with_name("spare"))
    moved.rename(path)
    spare.rename(moved)
    assert (names_in(path), names_in(moved)) == (["other", "second"], ["first", "other"])


def test_a_store_is_found_after_its_folder_and_then_its_file_were_renamed(moved):
    with writing(moved):
        pass
    folder = moved.parent.rename(moved.parent.with_name("renamed"))
    assert names_in((folder / moved.name).rename(folder / "new.db")) == NAMES


@pytest.mark.parametrize("is_empty", [False, True])
@posix_only("to move open files")
def test_a_file_that_is_no_store_any_more_takes_no_edits(path, moved, is_empty):
    with closing(sqlite3.connect(moved)) as db:
        db.execute("SELECT 1" if is_empty else "CREATE TABLE theirs (x)")
    with writing(path) as writer:
        shutil.copyfile(moved, path)
        assert GONE in writer.add("late")
        writer.close()
    assert path.read_bytes() == moved.read_bytes()


@pytest.mark.parametrize("pattern", ["*-wal", "*-shm", "store.db-*"])
@posix_only("to move open files")
def test_deleted_side_files_cost_no_edit(path, pattern):
    with writing(path) as writer:
        for file in path.parent.glob(pattern):
            file.unlink()
        with pytest.raises(BusyError, match="side files"):
            aocstore.open(path, timeout=0)
        assert writer.add("late") == "done"
    assert names_in(path) == [*NAMES, "late"]


def test_hard_links_share_all_commits(path, moved):
    with writing(path) as first:
        os.link(path, moved)
        with writing(moved, ["second"]) as second:
            assert first.add("third") == second.add("fourth") == "done"
    path.unlink()
    assert names_in(moved) == sorted([*NAMES, "second", "third", "fourth"])


@pytest.mark.parametrize("make", [other_store, released.unpack])
def test_hard_links_that_are_both_new_to_the_store_agree_on_a_name(path, moved, make):
    make(path).rename(moved)
    os.link(moved, link := path.with_name("link.db"))
    with start(WRITER, moved) as first, start(WRITER, link) as second:
        writers = Writer(first), Writer(second)
        assert [writers[turn % 2].add(name) for turn, name in enumerate(NAMES[:4])] == ["done"] * 4
        for writer in writers:
            writer.close()
    assert set(names_in(link)) > set(NAMES[:4])


PLAIN_USES = {
    "read": lambda file: aocstore.read(file, format="jsonl"),
    "write": lambda file: aocstore.write(Context({"g": ["m"]}), file, format="jsonl"),
    "write_order": lambda file: aocstore.write_order(
        aocstore.aoc_poset(Context({"g": ["m"]}), "ares"), file, format="json"
    ),
}


@pytest.mark.parametrize("suffix", ["", "-shm", "-wal"])
@pytest.mark.parametrize("use", PLAIN_USES)
def test_an_open_store_is_never_used_as_a_plain_file(store, path, use, suffix):
    store.add_object("before")
    link = path.with_name("link")
    link.hardlink_to(f"{path}{suffix}")
    # Windows does not identify the mapped file, but refuses to replace it and drops no locks.
    is_named = os.name != "nt" or suffix != "-shm"
    with pytest.raises(InputError, match="store that is open" if is_named else None):
        PLAIN_USES[use](link)
    visit = "with aocstore.open(sys.argv[1]) as store: print(*store.find([]))"
    run(visit, path)  # Had the locks been dropped, this visitor would delete the WAL.
    store.add_object("later")
    assert run(visit, path) == ["before later"]


def test_an_export_never_replaces_a_store_that_another_process_has_open(path):
    with writing(path), pytest.raises(InputError, match="store in use"):
        PLAIN_USES["write"](path)
    assert names_in(path) == NAMES


@posix_only("fork")
def test_a_child_forked_in_a_transaction_does_not_keep_the_lock(store, path):
    program = """
        import os, time
        with aocstore.open(sys.argv[1]) as store, store.transaction():
            store.add_object("lost")
            if not os.fork():
                print(os.getpid())
            time.sleep(60)
    """
    with start(program, path) as writer, aocstore.open(path, timeout=5) as other:
        child = int(writer.stdout.readline())
        try:
            with pytest.raises(BusyError), aocstore.open(path, timeout=0) as impatient:
                impatient.add_object("early")
            writer.kill()
            assert other.add_object("g").revision == 1
        finally:
            writer.kill()
            os.kill(child, signal.SIGKILL)
