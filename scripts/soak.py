"""Kill a writer at random moments, and check the store after each kill.

The store must open and verify, with every acknowledged transaction and no part of another.
"""

import os
import random
import signal
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Generator
from contextlib import closing
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import click

import aocstore
from aocstore import Context
from aocstore.builders import load_kernels

Rows = dict[str, list[str]]
Writer = Callable[[BinaryIO], None]

_KILLS_ON_ONE_FILE = 20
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


def write_forever(path: Path, acknowledgements: BinaryIO) -> None:
    with aocstore.open(path) as store:
        for revision in count(store.revision + 1):
            kind, rows, removed = planned(revision)
            acknowledgements.write(f"{revision - 1} {kind}\n".encode())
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


def killed(writer: Writer, after: float) -> list[str]:
    """Run a writer in a child process, kill it, and return the last line that it wrote."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            writer(os.fdopen(writing, "wb", buffering=0))
            signal.pause()
        finally:
            os._exit(1)
    os.close(writing)
    time.sleep(after)
    os.kill(child, signal.SIGKILL)
    require(os.WIFSIGNALED(os.waitpid(child, 0)[1]), "the writer failed before it was killed")
    with os.fdopen(reading) as lines:
        return ["", *lines][-1].split()


def require(condition: object, fault: str) -> None:
    if not condition:
        raise click.ClickException(fault)


class Trial:
    """One file, from its creation through many kills. Each method says what it interrupted."""

    def __init__(self, path: Path, chance: random.Random) -> None:
        self.path, self.chance = path, chance
        self.rows: Rows = {}
        self.revision = 0

    def kill_writer(self, longest: float) -> str:
        last = killed(lambda pipe: write_forever(self.path, pipe), self.chance.uniform(0, longest))
        acknowledged, kind = (int(last[0]), last[1]) if last else (self.revision, "opening")
        if not self.path.exists():
            require(not last and not self.revision, "the store is gone")
            return "creation"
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
        return kind

    def kill_rebuild(self) -> str:
        """Damage the order; the killed repair must leave it either as damaged or as sound."""

        def rebuild(pipe: BinaryIO) -> None:
            with aocstore.open(self.path) as store:
                store.rebuild()
                pipe.write(b"done\n")

        with closing(sqlite3.connect(self.path)) as db, db:
            db.execute("UPDATE concept SET parents = '[]', objects = objects + 1 WHERE key % 3")
        with aocstore.open(self.path) as store:
            damage = store.verify().differences
        done = killed(rebuild, self.chance.uniform(0, 0.06))
        with aocstore.open(self.path) as store:
            repaired = store.revision > self.revision
            require(repaired or not done or not damage, "lost an acknowledged rebuild")
            require(store.verify().differences == (() if repaired else damage), "half a rebuild")
            require(store.context() == Context(self.rows), "a rebuild changed the relation")
        return "finished rebuild" if done else "rebuild"


def kills(folder: str | None, seed: int) -> Generator[str, None, None]:
    chance = random.Random(seed)
    while True:
        with TemporaryDirectory(dir=folder) as scratch:
            trial = Trial(Path(scratch, "store.db"), chance)
            while not trial.path.exists():
                yield trial.kill_writer(longest=0.04)
            for _ in range(_KILLS_ON_ONE_FILE):
                yield trial.kill_writer(longest=0.12)
            yield trial.kill_rebuild()


@click.command(help=__doc__)
@click.option("--kills", "number", default=1000, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--folder", help="Where the stores go; a temporary folder by default.")
def main(number: int, seed: int, folder: str | None) -> None:
    # Children are forked with everything loaded, so that the kills hit work and not imports.
    load_kernels()
    with TemporaryDirectory(dir=folder) as scratch:
        aocstore.open(Path(scratch, "first.db")).close()
    with closing(kills(folder, seed)) as moments:
        tally = Counter(next(moments) for _ in range(number))
    places = ", ".join(f"{times} in {kind}" for kind, times in tally.most_common())
    click.echo(f"Survived {number} kills: {places}")


if __name__ == "__main__":
    main()
