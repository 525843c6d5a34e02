"""Edits as JSON records: checking one, applying one, and applying a stream of them."""

from collections.abc import Iterable, Iterator
from itertools import batched
from typing import TYPE_CHECKING, NamedTuple, Self

from aocstore.errors import InputError, UnknownNameError
from aocstore.formats.io.decoding import Text, located
from aocstore.formats.json_records import Record, check_record
from aocstore.support.gc_pause import no_collections
from aocstore.support.json_text import parse_json
from aocstore.support.validation import quoted

if TYPE_CHECKING:
    from aocstore.store import Change, Store

BATCH_SIZE = 1000  # A stream commits after this many edits, so that other writers get a turn.

# Each operation is the `Store` method of that name. It takes the required keys in this order, and
# the optional ones by name.
_OPERATIONS = {
    "set_object": (("object", "attributes"), ("data",)),
    "add_object": (("object", "attributes"), ("data",)),
    "set_row": (("object", "values"), ("data", "attributes")),
    "remove_object": (("object",), ()),
    "add_attribute": (("attribute",), ("objects",)),
    "remove_attribute": (("attribute",), ()),
}


class Edit(NamedTuple):
    """One edit, as `aocstore apply` and the HTTP service take it. `from_record` makes one."""

    operation: str
    """The name of the `Store` method that carries it out."""
    record: Record
    """The JSON object that it was made from."""

    @classmethod
    def from_record(cls, record: object) -> Self:
        """Make an edit from a parsed JSON object, or raise an `InputError` if it is malformed.

        The key "op" names the operation, and is "set_object" by default, or "set_row" if there are
        "values".

        >>> Edit.from_record({"object": "owl", "attributes": ["flies"]}).operation
        'set_object'
        """
        fields = record if isinstance(record, dict) else {}
        operation = fields.get("op", "set_row" if "values" in fields else "set_object")
        if not isinstance(operation, str) or operation not in _OPERATIONS:
            raise InputError(f'unknown "op" {quoted(operation)}; use {", ".join(_OPERATIONS)}')
        required, optional = _OPERATIONS[operation]
        return cls(operation, check_record(record, required, (*optional, "op")))

    def apply(self, store: "Store") -> "Change":
        """Carry out the edit on a store, and return the change."""
        required, optional = _OPERATIONS[self.operation]
        options = {key: self.record[key] for key in optional if key in self.record}
        change: Change = getattr(store, self.operation)(*map(self.record.get, required), **options)
        return change


class Receipt(NamedTuple):
    """Confirms that the edits on `lines` are durable, and are part of `revision`."""

    lines: list[int]
    revision: int


def apply_stream(store: "Store", pieces: Iterable[Text]) -> Iterator[Receipt]:
    """Apply one edit a line, and yield a receipt after each commit.

    While this waits for the next piece of text, all earlier edits have their receipts and the store
    is unlocked. A bad line raises an `InputError`, after the receipt for the edits before it.
    """
    for piece in pieces:
        for batch in batched(piece.filled_lines(), BATCH_SIZE, strict=False):
            applied, refusal = [], None
            with no_collections(), store.transaction() as change:
                try:
                    for number, line in batch:
                        applied.append(_apply_line(store, piece.source, number, line))
                except InputError as error:
                    refusal = error
            if applied:
                yield Receipt(applied, change.revision)
            if refusal:
                raise refusal


def apply_atomically(store: "Store", text: Text) -> Receipt:
    """Apply one edit a line in a single transaction, or none if any line is bad."""
    with no_collections(), store.transaction() as change:
        applied = [_apply_line(store, text.source, *line) for line in text.filled_lines()]
    return Receipt(applied, change.revision)


def _apply_line(store: "Store", source: str, number: int, line: str) -> int:
    try:
        Edit.from_record(parse_json(line)).apply(store)
    except (InputError, UnknownNameError) as error:
        raise located(source, number, error) from None
    return number
