"""Contexts to and from pandas data frames, with the objects in the index."""

from typing import Any

import numpy as np

from aocstore.errors import InputError
from aocstore.interop.numpy_arrays import find_crosses, not_a_cross, to_array, to_scipy
from aocstore.interop.parts import ContextParts, label_names, optional_library
from aocstore.sets.names import RowNumbers
from aocstore.sets.sparse import Family, offsets
from aocstore.support.validation import quoted

_BLANKS = ("False", "0", "0.0", "nan")  # A sparse column filled with these stores all its crosses.
_MOST_DENSE_CELLS = 10**8


def from_frame(frame: Any) -> ContextParts:
    """Read a frame column by column, so that sparse columns stay sparse."""
    if not hasattr(frame, "iloc") or frame.ndim != 2:
        raise InputError(f"expected a pandas DataFrame, not {type(frame).__name__}")
    objects = label_names(frame.index.tolist(), "object")
    attributes = label_names(frame.columns, "attribute")
    columns = []
    for attribute, (_, series) in zip(attributes, frame.items(), strict=True):
        places, values = None, series.array
        if hasattr(values, "sp_values") and str(values.fill_value) in _BLANKS:
            places, values = values.sp_index.indices, values.sp_values
        elif isinstance(series.dtype, np.dtype) and series.dtype.kind in "biuf":
            values = series.to_numpy()
        else:
            values = series.astype(object).to_numpy(na_value=None)
        crosses, wrong = find_crosses(values)
        if wrong is not None:
            name = objects[wrong if places is None else places[wrong]]
            raise not_a_cross(quoted(name), quoted(attribute), values.item(wrong))
        columns.append(np.flatnonzero(crosses) if places is None else places[crosses])
    sizes = np.array([len(column) for column in columns], np.int64)
    items = np.concatenate([np.empty(0, np.int32), *columns], dtype=np.int32)
    rows = Family(offsets(sizes), items).transposed(len(objects))
    objects = RowNumbers(objects) if counts_rows(frame.index) else objects
    return ContextParts(objects, attributes, rows, attributes)


def counts_rows(index: Any) -> bool:
    """Tell whether an index is what pandas gives rows with no names, or what is left of that."""
    return bool(index.name is None and index.dtype.kind in "iu")


def to_frame(parts: ContextParts, sparse: bool | None) -> Any:
    """Make a frame of booleans. If `sparse` is None, the number of cells decides."""
    pandas, width = optional_library("pandas"), len(parts.attributes)
    labels = {"index": list(parts.objects), "columns": list(parts.attributes)}
    if len(parts.objects) * width > _MOST_DENSE_CELLS if sparse is None else sparse:
        return pandas.DataFrame.sparse.from_spmatrix(to_scipy(parts.rows, width), **labels)
    return pandas.DataFrame(to_array(parts.rows, width), **labels)
