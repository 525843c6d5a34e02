"""Kills in jobs of several steps: scaled imports, the upgrade of format 1, leases and refactorings.

An undisturbed run shows the state after each step. A killed run must leave the state of its last
acknowledged step or of the next, and the remaining steps must then lead to the same end.
"""

import gzip
import random
import shutil
import time
from collections.abc import Callable, Generator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import sqlalchemy as sa

import aocstore
from aocstore import Store, classes
from aocstore.directory import Directory, schema
from scripts.soak.killing import Send, killed, require

_ROOT = Path(__file__).parents[2]

Step = Callable[[Store], object]


class Job(NamedTuple):
    name: str
    prepare: Callable[[Path], object]
    """Makes the files around the store's path."""
    steps: Sequence[Step]
    state: Step


def _import_table(seed: int, store: Store) -> None:
    chance = random.Random(seed)
    table = {
        f"g{number}": {"mass": chance.randrange(10 + 5 * seed), "colour": chance.choice("rgb")}
        for number in chance.sample(range(200), 60)
    }
    store.load(aocstore.scale(table, columns={"mass": "ordinal"}))


def _values(store: Store) -> object:
    return store.context(), {name: store.get_row(name) for name in store.find([])}


def _unpack_format_1(path: Path) -> None:
    path.write_bytes(gzip.decompress((_ROOT / "tests" / "store" / "format1.db.gz").read_bytes()))


def _everything(store: Store) -> object:
    context, directory = store.context(), Directory(store)
    components = [directory.component(name) for name in directory.find()]
    log = [change.revision for change in store.changes(store.log_start)]
    return context, context.data, components, directory.check(), log, classes.dismissed(store)


def _register(number: int, store: Store) -> None:
    needs = [f"api{number % 3} (>=1.{number % 2})"]
    Directory(store).register(
        f"s{number}", [f"api{number % 4}"], needs, [], "1.0", ttl=1e6 + number
    )


def _lapse_and_expire(store: Store) -> None:
    """Leases end by the clock, so this ends them in the transaction that removes their holders."""
    with store.transaction():
        Directory(store).register("brief", ["api0"], ttl=1e-6)
        Directory(store).register("s1", ["api1"], version="1.0", ttl=1e-6)
        time.sleep(0.001)
        Directory(store).expire()


def _leases(store: Store) -> object:
    query = sa.select(schema.component.c.name, schema.lease.c.ttl).join(schema.lease)
    return _everything(store), store.read_tables(lambda db: set(db.execute(query).all()))


def _scan_sample(path: Path) -> None:
    shutil.copytree(_ROOT / "docs" / "samples" / "freight", path.with_name("freight"))
    with aocstore.open(path) as store:
        classes.scan(store, path.with_name("freight"))


def _sources(store: Store) -> object:
    classes.apply(store)  # This undoes a run that was killed.
    files = store.path.with_name("freight").rglob("*")
    return store.context(), {file: file.read_bytes() for file in files if file.is_file()}


def _create(path: Path) -> None:
    aocstore.open(path).close()


JOBS = [
    Job(
        "scaled import",
        _create,
        [
            *(partial(_import_table, seed) for seed in range(3)),
            lambda store: store.set_row("new", {"mass": 99, "colour": "r"}),
            lambda store: store.rescale(cuts={"mass": [5, 10]}),
        ],
        _values,
    ),
    Job("upgrade", _unpack_format_1, [lambda store: store.set_object("new", ["a"])], _everything),
    Job(
        "lease",
        _create,
        [
            *(partial(_register, number) for number in range(8)),
            lambda store: Directory(store).renew("s0"),
            _lapse_and_expire,
            lambda store: Directory(store).unregister("s2"),
        ],
        _leases,
    ),
    Job("apply", _scan_sample, [partial(classes.apply, all_safe=True)], _sources),
]


def _run(job_number: int, path: Path, send: Send) -> None:
    job = JOBS[job_number]
    with aocstore.open(path) as store:
        for done, step in enumerate(job.steps, 1):
            step(store)
            send((done, job.name, time.time()))


def kills(job: Job, folder: str | None, chance: random.Random) -> Generator[str]:
    with TemporaryDirectory(dir=folder) as scratch:
        work, template = Path(scratch, "work"), Path(scratch, "template")
        work.mkdir()
        job.prepare(path := work / "store.db")
        shutil.copytree(work, template)
        with aocstore.open(path) as store:
            states = [job.state(store)]
            for step in job.steps:
                step(store)
                states.append(job.state(store))
        require(states[0] != states[-1], f"the job '{job.name}' changes nothing")
        longest = 0.05
        while True:
            shutil.rmtree(work)
            shutil.copytree(template, work)
            done = len(killed(partial(_run, JOBS.index(job), path), chance.uniform(0, longest)))
            with aocstore.open(path) as store:
                state = job.state(store)
                require(state in states[done : done + 2], f"{job.name}: step {done + 1} is partial")
                require(store.verify(), f"{job.name}: the store does not verify")
                for step in job.steps[done + (state != states[done]) :]:
                    step(store)
                require(job.state(store) == states[-1], f"{job.name}: it does not resume")
            # On any machine, about one kill in ten then comes too late.
            is_late = done == len(job.steps)
            longest *= 0.85 if is_late else 1.02
            yield f"finished {job.name}" if is_late else job.name
