"""The store's edits, which keep values and attributes in step wherever there are scales."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress

from aocstore.context import Context
from aocstore.errors import InputError
from aocstore.scales import table
from aocstore.scales.cells import CellError, ListText
from aocstore.scales.choice import Choice
from aocstore.scales.scales import Scales
from aocstore.scales.table import Cells, Column
from aocstore.store.order.lookups import require_attribute, require_object
from aocstore.store.order.session import Session
from aocstore.store.order.values import decoded
from aocstore.store.scaling.rows import (
    Data,
    Rows,
    cells_of_attributes,
    data_text,
    remove_row,
    rewrite,
    unscaled,
    write_row,
    write_rows,
)
from aocstore.store.writing import attributes as attribute_edits
from aocstore.store.writing import bulk, objects
from aocstore.support.validation import check_names, quoted

_SPELLINGS_CHECKED = 1000  # A column with more values is one of names, which may well look alike.
_log = logging.getLogger(__name__)


def put_object(
    session: Session, name: str, attributes: list[str], data: Data, replace: bool
) -> None:
    scales, old = session.values.scales, objects.replaced_object(session, name, replace)
    if not scales:
        objects.put_object(session, name, attributes, data_text(name, data, old), None, old)
        return
    _check_no_questions(scales, attributes)
    before = attribute_edits.row_names(session, old.attributes) if old and old.cells else []
    cells = _cells_for(scales, name, attributes, before, decoded([old and old.cells])[0], False)
    write_row(session, name, cells, [a for a in attributes if not scales.term_of(a)], data, old)


def set_row(session: Session, name: str, cells: Cells, plain: list[str], data: Data) -> None:
    scales, old = session.values.scales, objects.replaced_object(session, name, replace=True)
    earlier = session.values.all_values
    _check_plain(scales, plain)
    # The text that `get_row` gives stands for the stored cells, of which merged rows have several.
    stored = decoded([old and old.cells])[0]
    shown = table.values_of(stored)
    same = {column for column, cell in cells if type(cell) is str and shown.get(column) == cell}
    kept = [(column, cell) for column, cell in stored if column in same]
    given, cells = [column for column, _ in cells], [one for one in cells if one[0] not in same]
    if all(column in scales.scalers for column, _ in cells):
        with suppress(CellError):  # The longer way meets the same error, and says where it is.
            entered = table.entered_row(cells, scales, earlier)
            write_row(session, name, kept + entered, plain, data, old)
            return
    check_names(given, "column")
    lists = [column for column, cell in cells if type(cell) is ListText]
    choice = Choice(lists=lists)
    scales = choice.resolve(given, scales)
    _check_plain(scales, plain)
    columns = table.entered(table.columns_of([cells]), scales, table.row_place([name]), earlier)
    columns += table.columns_of([kept])
    _write_table(session, Rows(Context({name: plain}, data=data), columns), scales, choice)


def remove_object(session: Session, name: str) -> None:
    old = require_object(session, name)
    (remove_row if old.cells else objects.remove_object)(session, name, old)


def load(session: Session, context: Context, rescale: bool) -> None:
    source, scales = context._table, session.values.scales
    if context._object_names.are_numbers:
        context = _renumbered(session, context)
    if source is None:
        for column in context.declared.intersection(scales):
            if scales.scalers[column].signs:
                raise InputError(
                    f"the store scales the column {quoted(column)}, but it was read as crosses; "
                    "read the table with scales=store.scales"
                )
        _load_attributes(session, context, is_partial=False)
        return
    scales = source.choice.resolve(source.scales, scales, rescale)
    place = table.row_place(context.objects)
    columns = table.entered(source.columns, scales, place, session.values.all_values)
    plain = unscaled(context, [source.scales])
    _check_no_questions(scales, plain.attributes)
    if any(map(scales.term_of, plain.attributes)):
        columns += _columns_for(session, plain, scales, {}, is_partial=False)
        plain = unscaled(plain, [scales])
    _write_table(session, Rows(plain, columns), scales, source.choice)


def _write_table(session: Session, rows: Rows, scales: Scales, choice: Choice) -> None:
    """Write a user's rows, and warn of what may be a stored column or value in another spelling."""
    stored = session.values.scales
    write_rows(session, rows, scales)
    if stored and choice.scale is None:
        said = {*stored, *choice.columns, *choice.cuts, *choice.orders}
        if new := [column for column in scales if column not in said]:
            _log.warning("the store had no column %s, and has added it", quoted(new[0]))
    for column in rows.columns:
        if column.name in stored and scales[column.name].kind == "nominal":
            some = column.values[:_SPELLINGS_CHECKED]
            found = session.values.counts(column.name, set().union(*map(table.lookalikes, some)))
            if earlier := sorted(found.keys() - set(column.values)):
                table.report_lookalikes(column.name, [*earlier, *some])


def rescale(session: Session, choice: Choice) -> None:
    stored = session.values.scales
    if not stored:
        raise InputError("the store has no scales; import a table of values first")
    choice.check_columns(stored, "the store")
    rewrite(session, Rows(Context({})), choice.resolve(stored, stored, rescale=True))


def add_attribute(session: Session, name: str, owners: list[str]) -> None:
    term = session.values.scales.term_of(name)
    if term and (term.scaler.compares or (term.sign and not owners)):
        raise _belongs_to_scale(name, term.scaler.scale.column)
    _load_attributes(session, attribute_edits.with_attribute(session, name, owners), True)


def remove_attribute(session: Session, name: str) -> None:
    require_attribute(session, name)
    term = session.values.scales.term_of(name)
    if term and not term.sign:
        rescale(session, Choice(columns={name: "skip"}))
        session.values.save(session.values.scales.without(name))
    elif term and (term.scaler.compares or not term.scaler.is_open):
        raise _belongs_to_scale(name, term.scaler.scale.column)
    else:
        _load_attributes(session, attribute_edits.without_attribute(session, name), True)
        attribute_edits.delete_unused(session, [name])


def _check_plain(scales: Scales, attributes: list[str]) -> None:
    _check_no_questions(scales, attributes)
    for name in attributes:
        if term := scales.term_of(name):
            raise _belongs_to_scale(name, term.scaler.scale.column)


def _check_no_questions(scales: Scales, attributes: Iterable[str]) -> None:
    """Refuse a plain attribute such as `eggs=7`, which would hide the values from `find`."""
    for name in attributes if scales else ():
        if (term := scales.comparison_of(name)) and not scales.term_of(name):
            raise InputError(
                f"{quoted(name)} is no attribute of the {term.scaler.scale.kind} column "
                f"{quoted(term.scaler.scale.column)}; give the value with set_row (aocstore set)"
            )


def _belongs_to_scale(attribute: str, column: str) -> InputError:
    return InputError(
        f"{quoted(attribute)} comes from the scale of the column {quoted(column)}; change a value "
        "with set_row (aocstore set), or the scale with rescale"
    )


def _renumbered(session: Session, context: Context) -> Context:
    """Number the rows on from the store's highest number, if one of theirs is taken.

    Plain rows that are stored just so come from the same file again, and keep their numbers.
    """
    first = objects.highest_number(session) + 1
    if not first or not session.values.cells(context.objects):
        return context
    if context._table is None and not bulk.would_replace(session, context):
        return context
    _log.warning("the rows have no names and replace none; they are numbered from %d", first)
    names = list(map(str, range(first, first + len(context.objects))))
    data = {names[context._object_names.position(old)]: one for old, one in context.data.items()}
    return Context._from_rows(names, context.attributes, context._rows, context.declared, data)


def _load_attributes(session: Session, context: Context, is_partial: bool) -> None:
    """Load objects that are given by their attributes."""
    scales = session.values.scales
    _check_no_questions(scales, context.attributes)
    old = session.values.cells(context.objects) if scales else {}
    valued = {name: text for name, text in old.items() if text}
    if valued or (scales and any(map(scales.term_of, context.attributes))):
        columns = _columns_for(session, context, scales, valued, is_partial)
        write_rows(session, Rows(unscaled(context, [scales]), columns), scales)
    else:
        bulk.load(session, context)


def _columns_for(
    session: Session, context: Context, scales: Scales, old: Mapping[str, str], is_partial: bool
) -> list[Column]:
    cells = dict(zip(old, decoded(old.values()), strict=True))
    before = _rows_by_name(attribute_edits.stored_rows(session, list(old)))
    return table.columns_of(
        _cells_for(scales, name, row, before.get(name, []), cells.get(name, []), is_partial)
        for name, row in _rows_by_name(context).items()
    )


def _rows_by_name(context: Context) -> dict[str, list[str]]:
    rows = (context._attribute_names.array[row].tolist() for row in context._rows.lists())
    return dict(zip(context.objects, rows, strict=True))


def _cells_for(
    scales: Scales,
    name: str,
    attributes: list[str],
    before: list[str],
    cells: list[list[str]],
    is_partial: bool,
) -> Cells:
    """Return the values that an object's attributes stand for.

    A column keeps its old `cells` if its attributes are as `before`. A whole new row with no scaled
    attribute at all keeps none, unless the object had none before either.
    """
    old, new = _by_column(scales, before), _by_column(scales, attributes)
    kept = [(column, cell) for column, cell in cells if old.get(column) == new.get(column)]
    result = kept if new or not old or is_partial else []
    for column, named in new.items():
        if named != old.get(column):
            result += [(column, cell) for cell in cells_of_attributes(scales, name, column, named)]
    return result


def _by_column(scales: Scales, attributes: Iterable[str]) -> dict[str, set[tuple[str, str]]]:
    named = defaultdict(set)
    for term in filter(None, map(scales.term_of, attributes)):
        named[term.scaler.scale.column].add((term.sign, term.label))
    return named
