"""What SQLite and Python cost by themselves: the baselines of the store's benchmark."""

import sqlite3
import subprocess
import sys
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import NamedTuple

import numpy as np

from aocstore import Poset

IMPORTS = [sys.executable, "-c", "import sqlalchemy, numpy"]
AOCSTORE = [sys.executable, "-m", "aocstore"]

_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
_BARE_LOAD = """
import array, gzip, json, sqlite3, sys
source, edge_file, target = sys.argv[1:]
keys, pairs, edges = {}, [], array.array("i", open(edge_file, "rb").read())
with (gzip.open if source.endswith(".gz") else open)(source, "rt") as lines:
    for number, line in enumerate(lines):
        row = json.loads(line)["attributes"] if ".jsonl" in source else line.split()
        pairs += [(number, keys.setdefault(name, len(keys))) for name in row]
db = sqlite3.connect(target)
db.execute("PRAGMA journal_mode = WAL")
db.execute("PRAGMA synchronous = FULL")
with db:
    for table, rows in ("incidence", pairs), ("edge", zip(edges[::2], edges[1::2])):
        db.execute(f"CREATE TABLE {table} (a, b, PRIMARY KEY (a, b)) WITHOUT ROWID")
        db.executemany(f"INSERT OR IGNORE INTO {table} VALUES (?, ?)", rows)
        db.execute(f"CREATE INDEX {table}_back ON {table} (b, a)")
db.close()
"""


class Floor:
    """Durable transactions of 20 rows. Run between the timed edits, they share the disk's moods."""

    def __init__(self, folder: Path) -> None:
        self._db = sqlite3.connect(folder / "floor.db", isolation_level=None)
        self._db.execute("PRAGMA journal_mode = WAL")
        self._db.execute("PRAGMA synchronous = FULL")
        self._db.execute("CREATE TABLE pair (a INTEGER, b INTEGER)")
        self._times: list[float] = []

    def commit(self) -> None:
        rows = [(len(self._times), other) for other in range(20)]
        start = perf_counter()
        self._db.execute("BEGIN IMMEDIATE")
        self._db.executemany("INSERT INTO pair VALUES (?, ?)", rows)
        self._db.execute("COMMIT")
        self._times.append(perf_counter() - start)

    def median(self) -> float:
        return median(self._times)

    def close(self) -> None:
        self._db.close()


def bare_load(source: Path, poset: Poset, folder: Path) -> list[str]:
    """Return a command that parses a file and inserts its pairs and edges, indexed both ways."""
    edges = folder / "edges.bin"
    parents = poset.parent_positions
    np.column_stack([parents.owners(), parents.items]).tofile(edges)
    return [sys.executable, "-c", _BARE_LOAD, str(source), str(edges), str(folder / "bare.db")]


class Usage(NamedTuple):
    seconds: float
    peak_bytes: int


def run_process(command: list[str]) -> Usage:
    """Run a command from a small parent, since a child's peak memory starts at its parent's."""
    output = subprocess.check_output([sys.executable, "-S", "-c", _MEASURE, *command], text=True)
    seconds, peak = output.split()
    return Usage(float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024))
