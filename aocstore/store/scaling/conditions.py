"""Find objects by a threshold that is no attribute, by looking at their values."""

from collections.abc import Mapping
from itertools import chain

from aocstore.errors import InputError
from aocstore.incremental.sets import key_set
from aocstore.scales.cells import CellError
from aocstore.store.order.lookups import objects_with
from aocstore.store.order.session import Session
from aocstore.store.order.values import decoded
from aocstore.support.gc_pause import no_collections
from aocstore.support.validation import quoted

_ROWS_AT_ONCE = 256  # So many decoded rows stay in the processor's cache.


@no_collections()
def find_by_values(session: Session, names: list[str]) -> list[str]:
    """Return the sorted objects that meet all of `names`, of which some are no attributes."""
    keys, scales = session.attributes.keys(names), session.values.scales
    unknown = [name for name, key in zip(names, keys, strict=True) if key is None]
    conditions = list(filter(None, map(scales.comparison_of, unknown)))
    if len(conditions) < len(unknown):
        return []
    texts: Mapping[str, str | None]
    if known := [key for key in keys if key is not None]:
        texts = session.values.cells(objects_with(session, key_set(known)))
    else:
        texts = session.values.all_cells()
    for scaler, sign, bound in conditions:
        column = scaler.scale.column
        cells = _cells_in(column, texts)
        try:
            meeting = scaler.meeting(set(cells.values()), sign, bound.strip())
        except CellError as error:
            question = quoted(f"{column}{sign}{bound}")
            cause = f"{quoted(error.value)}, {error.fault}"
            raise InputError(f"{question} compares with {cause}") from None
        texts = {name: texts[name] for name, cell in cells.items() if cell in meeting}
    return sorted(texts)


def _cells_in(column: str, texts: Mapping[str, str | None]) -> dict[str, str]:
    """Return the cell that each object has in one column, if it has one."""
    rest = list(texts.values())
    rows = chain.from_iterable(
        decoded(rest[start : start + _ROWS_AT_ONCE]) for start in range(0, len(rest), _ROWS_AT_ONCE)
    )
    named = zip(texts, rows, strict=True)
    return {name: cell for name, row in named for at, cell in row if at == column}
