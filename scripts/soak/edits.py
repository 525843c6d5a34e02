"""Kills in edits, loads, rebuilds and the creation of a store, and after moves of its file.

The store must open and verify, with every acknowledged transaction and no part of another.
"""

import random
import sqlite3
import time
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from functools import partial
from itertools import count
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory

import aocstore
from aocstore import Context, StorageError
from aocstore.directory import Directory
from scripts.soak.killing import IS_POSIX, Line, Send, killed, require

Rows = dict[str, list[str]]
_ROUNDS_ON_ONE_FILE = 4
_ROUND = ["edit", "edit", "transaction", "edit", "load"]


def planned(revision: int) -> tuple[str, Rows, list[str]]:
    """Return the kind of transaction that makes a revision, and what it sets and removes."""
    chance = random.Random(revision)
    kind = _ROUND[revision % len(_ROUND)]
    size = {"edit": 0, "transaction": 20, "load": 600}[kind]
    names = [f"g{number}" for number in chance.sample(range(1500), size)]
    rows = {
        name: [f"m{chance.randrange(60)}" for _ in range(chance.randrange(6))] for name in names
    }
    rows["clock"] = [f"revision {revision}", f"m{chance.randrange(60)}"]
    removed = names[:5] if kind == "transaction" else []
    return kind, rows, removed


def write_forever(path: Path, send: Send) -> None:
    """Before each transaction, acknowledge the one before."""
    with aocstore.open(path) as store:
        with store.transaction():  # From here on, the store knows the name that it is written by.
            pass
        for revision in count(store.revision + 1):
            kind, rows, removed = planned(revision)
            send((revision - 1, kind, time.time()))
            if kind == "load":
                store.load(Context(rows))
            elif kind == "edit":
                store.set_object("clock", rows["clock"])
            else:
                with store.transaction():
                    for name, row in rows.items():
                        store.set_object(name, row)
                    for name in removed:
                        store.remove_object(name)


def write_until_refused(path: Path, send: Send) -> None:
    with suppress(StorageError):
        write_forever(path, send)


def rebuild(path: Path, send: Send) -> None:
    with aocstore.open(path) as store:
        store.rebuild()
        send((store.revision, "rebuild", time.time()))


class Trial:
    """One file, from its creation through many kills. Each method says what it interrupted."""

    def __init__(self, path: Path, chance: random.Random) -> None:
        self.path, self.chance = path, chance
        self.rows: Rows = {}
        self.revision = 0

    def kill_writer(self, longest: float) -> str:
        lines = killed(partial(write_forever, self.path), self.chance.uniform(0, longest))
        if not self.path.exists():
            require(not lines and not self.revision, "the store is gone")
            return "creation"
        self.check(lines)
        return lines[-1][1] if lines else "opening"

    def kill_after_rename(self) -> str:
        """Rename the store under its writer, and half of the time put a new one in its place."""
        old = self.path
        self.path = old.with_name(f"{self.chance.getrandbits(32)}.db")

        def rename() -> None:
            old.rename(self.path)
            if self.chance.random() < 0.5:
                aocstore.open(old).close()

        lines = self.killed_around(old, rename)
        self.check(lines)
        return "rename"

    def kill_beside_link(self) -> str:
        """Write through a hard link while the writer uses the first name, then drop either."""
        link, mark = self.path.with_name(f"{self.chance.getrandbits(32)}.db"), self.chance.random()

        def write_through_link() -> None:
            link.hardlink_to(self.path)
            with aocstore.open(link) as store:  # A subtype makes no revision, so the plan holds.
                Directory(store).declare_subtype(str(mark), "mark")

        wait = self.chance.uniform(0, 0.06)
        lines = killed(partial(write_forever, self.path), wait, write_through_link)
        self.check(lines)
        dropped, self.path = self.chance.sample([link, self.path], 2)
        dropped.unlink()
        with aocstore.open(self.path) as store:
            require((str(mark), "mark") in Directory(store).subtypes(), "lost a link's commit")
        return "link"

    def kill_after_deletion(self) -> str:
        """Delete the store under its writer, and make a new one of that name."""
        deleted = inf

        def replace() -> None:
            nonlocal deleted
            self.path.unlink()
            deleted = time.time()
            with aocstore.open(self.path) as store:
                store.add_object("successor")

        lines = self.killed_around(self.path, replace)
        late = [line for line in lines if line[2] > deleted]
        require(len(late) <= 1, "an edit was acknowledged into a deleted file")
        with aocstore.open(self.path) as store:
            require(store.find([]) == ["successor"] and store.verify(), "the new store is spoilt")
        return "deletion"

    def killed_around(self, path: Path, move: Callable[[], None]) -> list[Line]:
        """Windows moves no open file, so there the kill comes first."""
        writer, wait = partial(write_until_refused, path), self.chance.uniform(0, 0.06)
        if IS_POSIX:
            return killed(writer, wait, move)
        lines = killed(writer, wait, lambda: None)
        move()
        return lines

    def check(self, lines: list[Line]) -> None:
        """Compare the store with the plan, up to the revision that it has reached."""
        acknowledged = lines[-1][0] if lines else self.revision
        with aocstore.open(self.path, readonly=self.chance.random() < 0.5) as store:
            require(store.revision - acknowledged in (0, 1), f"lost revision {acknowledged}")
            for revision in range(self.revision + 1, store.revision + 1):
                _, rows, removed = planned(revision)
                self.rows |= rows
                for name in removed:
                    del self.rows[name]
            self.revision = store.revision
            require(store.context() == Context(self.rows), f"revision {self.revision} is partial")
            require(not (found := store.verify().differences), f"verify found {found[:3]}")

    def kill_rebuild(self) -> str:
        """Damage the order; the killed repair must leave it either as damaged or as sound."""
        with closing(sqlite3.connect(self.path)) as db, db:
            db.execute("UPDATE concept SET parents = '[]', objects = objects + 1 WHERE key % 3")
        with aocstore.open(self.path) as store:
            damage = store.verify().differences
        done = killed(partial(rebuild, self.path), self.chance.uniform(0, 0.06))
        with aocstore.open(self.path) as store:
            repaired = store.revision > self.revision
            require(repaired or not done or not damage, "lost an acknowledged rebuild")
            require(store.verify().differences == (() if repaired else damage), "half a rebuild")
            require(store.context() == Context(self.rows), "a rebuild changed the relation")
        return "finished rebuild" if done else "rebuild"


def kills(folder: str | None, chance: random.Random) -> Generator[str]:
    while True:
        with TemporaryDirectory(dir=folder) as scratch:
            trial = Trial(Path(scratch, "store.db"), chance)
            longest = 0.04
            while not trial.path.exists():
                yield trial.kill_writer(longest)
                longest *= 1.5  # Otherwise a slow machine would never get past the creation.
            for _ in range(_ROUNDS_ON_ONE_FILE):
                for _ in range(3):
                    yield trial.kill_writer(longest=0.12)
                yield trial.kill_after_rename()
                yield trial.kill_beside_link()
            yield trial.kill_rebuild()
            yield trial.kill_after_deletion()
