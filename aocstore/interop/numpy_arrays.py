"""Contexts to and from NumPy arrays and SciPy's sparse arrays."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aocstore.errors import InputError
from aocstore.interop.parts import ContextParts, named_rows, optional_library
from aocstore.sets.sparse import Family, offsets
from aocstore.support.validation import quoted


def from_array(
    matrix: Any, objects: Iterable[str] | None, attributes: Iterable[str] | None
) -> ContextParts:
    """Read a dense or sparse table. A sparse one is never made dense."""
    rows, width = _sparse_rows(matrix) if hasattr(matrix, "tocsr") else _dense_rows(matrix)
    return named_rows(rows, width, objects, attributes)


def to_array(rows: Family, width: int) -> NDArray[np.bool_]:
    """Make a dense array of booleans."""
    cells = np.zeros((rows.length, width), np.bool_)
    cells[rows.owners(), rows.items] = True
    return cells


def to_scipy(rows: Family, width: int) -> Any:
    """Make a `csr_array` of booleans, which shares no memory with `rows`."""
    arrays = np.ones(len(rows.items), np.bool_), rows.items, rows.starts
    return optional_library("scipy.sparse").csr_array(arrays, (rows.length, width), copy=True)


def _dense_rows(matrix: Any) -> tuple[Family, int]:
    try:
        cells = matrix.filled(0) if np.ma.isMaskedArray(matrix) else np.asarray(matrix)
    except ValueError:
        raise InputError("the rows of the table differ in length") from None
    if cells.shape == (0,):
        cells = cells.reshape(0, 0)
    _check_dimensions(cells)
    crosses, wrong = find_crosses(cells)
    if wrong is not None:
        row, column = divmod(wrong, cells.shape[1])
        raise not_a_cross(row, column, cells.item(wrong))
    columns = np.broadcast_to(np.arange(cells.shape[1], dtype=np.int32), cells.shape)
    return Family(offsets(np.count_nonzero(crosses, axis=1)), columns[crosses]), cells.shape[1]


def _sparse_rows(matrix: Any) -> tuple[Family, int]:
    _check_dimensions(matrix)
    entries = matrix.tocsr(copy=True)
    entries.sum_duplicates()
    owners = Family(entries.indptr, entries.indices).owners()
    crosses, wrong = find_crosses(entries.data)
    if wrong is not None:
        raise not_a_cross(owners[wrong], entries.indices[wrong], entries.data.item(wrong))
    height, width = matrix.shape
    return Family.from_pairs(owners[crosses], entries.indices[crosses], height), width


def _check_dimensions(matrix: Any) -> None:
    if matrix.ndim != 2:
        raise InputError(f"expected a table with 2 dimensions, not {matrix.ndim}")


def find_crosses(cells: NDArray[Any]) -> tuple[NDArray[np.bool_], int | None]:
    """Return which cells are 1, and the flat index of the first that is not 0, 1 or missing."""
    if cells.dtype == np.bool_:
        return cells, None
    try:
        crosses = cells == 1
        odd = np.flatnonzero(~crosses & (cells != 0) & (cells == cells))
    except TypeError, ValueError:
        raise InputError(
            "the table has cells that are not numbers; use Context.from_pandas for a data frame"
        ) from None
    return crosses, next((int(place) for place in odd if cells.item(place) is not None), None)


def not_a_cross(row: object, column: object, cell: object) -> InputError:
    """Make the error for a cell that is not 0, 1 or missing."""
    return InputError(
        f"row {row}, column {column} of the table is {quoted(cell)}; "
        "expected a boolean, 0 or 1 (aocstore.scale takes other values)"
    )
