"""The stored scales, the values of objects, and how often each value occurs."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import orjson

from aocstore.scales.cells import looks_numeric
from aocstore.scales.scale import Scaler, is_gap
from aocstore.scales.scales import Scales
from aocstore.store.order.transfer import DamagedRelationError, spans

Counts = dict[str, Counter[str]]
"""A number for each column and value."""

_GAP, _NUMBER, _TEXT = range(3)
_OTHERS = """
    SELECT value FROM level
    WHERE scale = ? AND sort = ? AND value NOT IN (SELECT value FROM json_each(?)) LIMIT ?"""
_COUNTS = """
    SELECT l.value, cells FROM json_each(?) j
    CROSS JOIN level l ON scale = ? AND sort IN (0, 1, 2) AND l.value = j.value"""


class Values:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.forget()

    def forget(self) -> None:
        self._scales: Scales | None = None

    @property
    def scales(self) -> Scales:
        if self._scales is None:
            found = self._db.execute("SELECT definition FROM scales").fetchone()
            try:
                self._scales = Scales.from_json(found[0]) if found else Scales()
            except ValueError, TypeError:
                raise DamagedRelationError("the scales are malformed") from None
        return self._scales

    def save(self, scales: Scales) -> None:
        if scales is not self.scales and scales.to_json() != self.scales.to_json():
            self._db.execute("INSERT OR REPLACE INTO scales VALUES (0, ?)", (scales.to_json(),))
            self._scales = scales

    def cells(self, names: Sequence[str]) -> dict[str, str | None]:
        """Return the cells, as JSON, of those of some objects that are stored."""
        query = "SELECT name, cells FROM json_each(?) j CROSS JOIN object ON name = j.value"
        found: dict[str, str | None] = {}
        for part in spans(len(names)):
            found.update(self._db.execute(query, (orjson.dumps(names[part]).decode(),)))
        return found

    def all_cells(self) -> dict[str, str]:
        """Return the cells, as JSON, of each object that has any."""
        return dict(self._db.execute("SELECT name, cells FROM object WHERE cells IS NOT NULL"))

    def counts(self, column: str, values: Collection[str]) -> Counter[str]:
        listed = orjson.dumps(list(values)).decode()
        return Counter(dict(self._db.execute(_COUNTS, (listed, column))))

    def all_counts(self) -> Counts:
        counts: Counts = {}
        for column, value, cells in self._db.execute("SELECT scale, value, cells FROM level"):
            counts.setdefault(column, Counter())[value] = cells
        return counts

    def others(self, scaler: Scaler, values: Collection[str]) -> list[str]:
        """Return enough of a column's other values to tell which attributes these have.

        Thresholds need them all. Otherwise it only matters whether NA stands among numbers, so one
        value of each sort will do.
        """
        column, listed = scaler.scale.column, orjson.dumps(list(values)).decode()
        return [
            value
            for sort in (_GAP, _NUMBER, _TEXT)
            for (value,) in self._db.execute(
                _OTHERS, (column, sort, listed, -1 if scaler.compares or sort == _GAP else 1)
            )
        ]

    def all_values(self, scaler: Scaler) -> list[str]:
        """Return the values of a column whose thresholds they are."""
        return self.others(scaler, ())

    def write_counts(self, counts: Mapping[str, Mapping[str, int]], only: bool = False) -> None:
        """Store the counts of some values, or with `only` in place of all."""
        if only:
            self._db.execute("DELETE FROM level")
        rows = [
            (column, _sort(value), value, count)
            for column, some in counts.items()
            for value, count in some.items()
        ]
        self._db.executemany(
            "INSERT OR REPLACE INTO level VALUES (?, ?, ?, ?)", [row for row in rows if row[3] > 0]
        )
        self._db.executemany(
            "DELETE FROM level WHERE scale = ? AND sort = ? AND value = ?",
            [row[:3] for row in rows if row[3] <= 0],
        )


def decoded(texts: Collection[str | None]) -> list[list[list[str]]]:
    """Read the cells of some objects."""
    try:
        rows: list[list[list[str]]] = orjson.loads(f"[{','.join(t or '[]' for t in texts)}]")
    except ValueError:
        raise DamagedRelationError("an object's values are malformed") from None
    return rows


def _sort(value: str) -> int:
    return _GAP if is_gap(value) else _NUMBER if looks_numeric(value) else _TEXT
