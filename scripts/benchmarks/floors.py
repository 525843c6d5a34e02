"""What SQLite and Python cost by themselves: the baselines of the store's figures."""

import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from aocstore import Context
from scripts.benchmarks.timing import best_of

AOCSTORE = [sys.executable, "-m", "aocstore"]

_COMMITS = 500
_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def commit_floor(folder: Path) -> float:
    """Return the median seconds of durable transactions of 20 rows, back to back in a new file."""

    def commit(rows: list[tuple[int, int]]) -> None:
        db.execute("BEGIN IMMEDIATE")
        db.executemany("INSERT INTO pair VALUES (?, ?)", rows)
        db.execute("COMMIT")

    with _durable(folder / "floor.db") as db:
        db.execute("CREATE TABLE pair (a INTEGER, b INTEGER)")
        batches = ([(number, other) for other in range(20)] for number in range(_COMMITS))
        return median(best_of(partial(commit, rows), 0).seconds for rows in batches)


@contextmanager
def _durable(path: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")
        yield db
    path.unlink()


class Encoded(NamedTuple):
    """A file as pyarrow leaves it: the names as Python strings, and the crosses as numbers."""

    objects: list[str]
    attributes: list[str]
    crosses: Any


def bare_read(path: Path) -> Encoded:
    """Do pyarrow's part of the load floor, on JSON Lines, Parquet, FIMI or pairs as CSV."""
    import pyarrow as pa
    from pyarrow import compute, csv, json, parquet

    if ".csv" in path.suffixes:
        names, crosses = csv.read_csv(path).columns
        objects = names.dictionary_encode().combine_chunks().dictionary.to_pylist()
    else:
        if ".dat" in path.suffixes:
            (lines,) = csv.read_csv(path, csv.ReadOptions(column_names=["line"])).columns
            rows = compute.ascii_split_whitespace(lines.cast(pa.string()))
            objects = list(map(str, range(len(rows))))
        else:
            table = (parquet.read_table if ".parquet" in path.suffixes else json.read_json)(path)
            objects, rows = table["object"].to_pylist(), table["attributes"]
        crosses = compute.list_flatten(rows)
    encoded = crosses.dictionary_encode().combine_chunks()
    return Encoded(objects, encoded.dictionary.to_pylist(), encoded.indices)


def bare_insert(context: Context, path: Path) -> None:
    """Do SQLite's part of the load floor: a row for each object, an index and a durable commit."""
    crosses, bounds = context._rows.items.tobytes(), (4 * context._rows.starts).tolist()
    rows = zip(context.objects, (crosses[a:b] for a, b in pairwise(bounds)), strict=True)
    with _durable(path) as db, db:
        db.execute("CREATE TABLE object (name TEXT, attributes BLOB)")
        db.executemany("INSERT INTO object VALUES (?, ?)", rows)
        db.execute("CREATE UNIQUE INDEX object_by_name ON object (name)")


def command(*words: object) -> None:
    """Run `aocstore` in a new process."""
    subprocess.run([*AOCSTORE, *map(str, words)], check=True, stdout=subprocess.DEVNULL)


def bare_imports() -> None:
    subprocess.run([sys.executable, "-c", "import sqlalchemy, numpy"], check=True)


def peak_bytes(*words: object) -> int:
    """Run a program from a small parent, since a child's peak memory starts at its parent's."""
    peak = subprocess.check_output([sys.executable, "-S", "-c", _PEAK, *map(str, words)])
    return int(peak) * (1 if sys.platform == "darwin" else 1024)
