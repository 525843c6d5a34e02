"""What SQLite and Python cost by themselves: the baselines of the store's benchmark."""

import sqlite3
import subprocess
import sys
from contextlib import closing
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


def commit_floor(folder: Path, commits: int) -> float:
    """Return the median seconds of durable transactions of 20 rows, back to back in a new file."""
    path, times = folder / "floor.db", []
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")
        db.execute("CREATE TABLE pair (a INTEGER, b INTEGER)")
        for number in range(commits):
            rows = [(number, other) for other in range(20)]
            start = perf_counter()
            db.execute("BEGIN IMMEDIATE")
            db.executemany("INSERT INTO pair VALUES (?, ?)", rows)
            db.execute("COMMIT")
            times.append(perf_counter() - start)
    path.unlink()
    return median(times)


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
