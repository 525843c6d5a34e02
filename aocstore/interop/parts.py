"""What all conversions share. They see a context as its parts, since `Context` imports them."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Any, NamedTuple

from aocstore.errors import InputError
from aocstore.sets.names import RowNumbers
from aocstore.sets.sparse import Family
from aocstore.support import validation


class ContextParts(NamedTuple):
    """The arguments of `Context._from_rows`."""

    objects: Sequence[str]
    attributes: Sequence[str]
    rows: Family
    declared: Iterable[str]


def named_rows(
    rows: Family, width: int, objects: Iterable[str] | None, attributes: Iterable[str] | None
) -> ContextParts:
    """Name a table's rows and columns, by default "0", "1" and so on. Every column is declared."""
    columns = _axis_names(attributes, width, "attribute")
    return ContextParts(_axis_names(objects, rows.length, "object"), columns, rows, columns)


def _axis_names(given: Iterable[str] | None, length: int, kind: str) -> list[str]:
    if given is None:
        return RowNumbers.below(length)
    result = validation.distinct(given, kind)
    if len(result) != length:
        raise InputError(f"the table has {length} {kind}s, but {len(result)} names are given")
    return list(map(str, result))


def label_names(labels: Iterable[Any], kind: str) -> list[str]:
    """Turn a frame's labels or a graph's nodes into names. A whole number becomes its digits."""
    texts = [str(int(label)) if validation.is_integer(label) else label for label in labels]
    return list(map(str.__str__, validation.distinct(texts, kind)))


def optional_library(module: str) -> Any:
    """Import a library that aocstore does not depend on, or say how to install it."""
    try:
        return import_module(module)
    except ImportError:
        raise InputError(f"this conversion needs: pip install {module.partition('.')[0]}") from None
