"""Concepts as Arrow arrays, and the Parquet files of one task."""

from collections.abc import Sequence
from contextlib import ExitStack, nullcontext, suppress
from pathlib import Path
from threading import RLock
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from aocstore.context import Context
from aocstore.interop.name_blocks import as_arrow
from aocstore.sets.sparse import Family, Indices
from aocstore.support.atomic_file import drafting

# An entry is a support, or a name in an intent or extent. It takes about a byte in a file.
GROUP_ENTRIES = 2**20
FEW_ENTRIES = 2**18  # Fewer than this are not worth a file of their own.
PART = "part-"
"""How the name of each file starts."""

GROUPS_PER_FILE = 256  # A writer keeps the description of each row group until it closes.
_GROUP_TEXT = 2**28  # bytes; pyarrow cannot read a row group whose lists have 2 GB of text.

# Readers see plain lists of text, because Arrow's own schema is left out of the files.
_NAMES = pa.list_(pa.field("element", pa.dictionary(pa.int32(), pa.large_string()), False))
_FIELDS = [("intent", _NAMES, False), ("support", pa.int64(), False), ("extent", _NAMES, False)]


class Rows(NamedTuple):
    """Some concepts, with positions in place of names."""

    supports: Indices
    sets: tuple[Family, ...]
    """The intents, and then the extents if they are wanted."""

    @property
    def entries(self) -> int:
        return len(self.supports) + sum(len(family.items) for family in self.sets)


class Columns:
    """Turns rows into Arrow tables, with no Python object for each concept."""

    def __init__(self, context: Context, extents: bool) -> None:
        sides = [context.attributes, context.objects][: 1 + extents]
        self._names = [as_arrow(side) for side in sides]
        ends = (np.frombuffer(names.buffers()[1], np.int64) for names in self._names)
        longest = max(int(np.diff(side).max(initial=1)) for side in ends)
        self.schema = pa.schema([pa.field(*field) for field in _FIELDS[: 2 + extents]])
        self.group_entries = min(GROUP_ENTRIES, _GROUP_TEXT // longest)

    def table(self, rows: Sequence[Rows]) -> pa.Table:
        supports = np.concatenate([some.supports for some in rows], dtype=np.int64)
        intents, *extents = (
            _lists(Family.concatenated(some.sets[side] for some in rows), names)
            for side, names in enumerate(self._names)
        )
        return pa.Table.from_arrays([intents, _numbers(supports), *extents], schema=self.schema)


class PartWriter(ExitStack):
    """Writes the files of one task. Each takes its name only when it is whole.

    The same rows always give the same files, so a task that runs twice replaces its own work.
    """

    def __init__(self, folder: Path, number: int, columns: Columns) -> None:
        super().__init__()
        self._folder, self._number, self._columns = folder, number, columns
        self._writer: pq.ParquetWriter = None
        self._groups = self._entries = 0
        self._lock = RLock()  # Threads share the part of the tiny tasks.
        self.waiting: list[Rows] = []
        """The rows that are not yet in a file."""

    def __exit__(self, *error: Any) -> None:
        # After an error the file is thrown away, and a second failure would only hide the cause.
        with self._lock, suppress(OSError) if error[0] else nullcontext():
            super().__exit__(*error)

    @property
    def is_tiny(self) -> bool:
        return not self._groups and self._entries < FEW_ENTRIES

    def add(self, rows: Rows) -> None:
        if len(rows.supports):
            with self._lock:
                self.waiting.append(rows)
                self._entries += rows.entries
                if self._entries >= self._columns.group_entries:
                    self.flush()

    def flush(self) -> None:
        """Write the waiting rows as one row group."""
        if self.waiting:
            self._folder.stat()  # This ends a task in another process once its run is given up.
            if self._groups % GROUPS_PER_FILE == 0:
                self.start_file()
            table = self._columns.table(self.waiting)
            self._writer.write_table(table, row_group_size=table.num_rows)
            self.waiting, self._entries, self._groups = [], 0, self._groups + 1

    def start_file(self) -> None:
        self.close()
        name = f"{PART}{self._number:05}-{self._groups // GROUPS_PER_FILE:03}.parquet"
        draft = self.enter_context(drafting(self._folder / name))
        self._writer = self.enter_context(
            pq.ParquetWriter(
                self.enter_context(draft.open("wb")),
                self._columns.schema,
                use_dictionary=["intent.list.element", "extent.list.element"],
                write_statistics=["support"],  # Those of the names would add half to the time.
                store_schema=False,
            )
        )


def rows_in(folder: Path) -> int:
    """Count the rows of the finished files, from their footers."""
    total = 0
    for path in folder.glob(f"{PART}*"):
        with path.open("rb") as file:
            total += pq.read_metadata(file).num_rows
    return total


def _lists(family: Family, names: pa.Array) -> pa.Array:
    items = family.items
    if names.nbytes > len(items):  # Each row group stores its whole dictionary, used or not.
        is_used = np.zeros(len(names), np.bool_)
        is_used[items] = True
        used = np.flatnonzero(is_used)
        places = np.empty(len(names), np.int32)
        places[used] = np.arange(len(used))
        items, names = places.take(items), names.take(_numbers(used))
    values = pa.DictionaryArray.from_arrays(_numbers(items), names, safe=False)
    return pa.ListArray.from_arrays(_numbers(family.starts.astype(np.int32)), values, _NAMES)


def _numbers(numbers: np.ndarray[Any, Any]) -> pa.Array:
    """View numbers as an Arrow array. `pyarrow.array` would import pandas, in 0.2 s."""
    kind = pa.from_numpy_dtype(numbers.dtype)
    return pa.Array.from_buffers(kind, len(numbers), [None, pa.py_buffer(numbers)])
