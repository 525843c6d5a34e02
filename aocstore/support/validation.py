"""The rules for names, paths, counts and an object's data, checked once where they enter."""

import json
import os
import reprlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import repeat
from numbers import Integral
from pathlib import PurePath
from typing import Any, TypeGuard

from aocstore.errors import DuplicateNameError, InputError
from aocstore.support import limits

CONTROLS = "\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069"
"""Control characters, line separators and marks that reorder text, as ranges of a regex class."""

_quoting = reprlib.Repr()
_quoting.maxstring = _quoting.maxother = 120
_LONGEST_QUOTE = 300  # The library shortens each part of a nested value, but not the whole.


def quoted(value: object) -> str:
    """Show a value in a message: on one line, and shortened if it is long."""
    text = _quoting.repr(value)
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."


def check_name(name: object, kind: str) -> str:
    """Return `name` if it is non-empty text that SQLite keeps exactly."""
    article = "an" if kind[0] in "aeiou" else "a"
    if not isinstance(name, str):
        raise InputError(
            f"{article} {kind} name must be text, not {type(name).__name__} {quoted(name)}"
        )
    if not name:
        raise InputError(f"{article} {kind} name cannot be empty")
    if len(name) > limits.NAME_LENGTH:
        raise InputError(
            f"the {kind} name {quoted(name)} has {len(name):,} characters; "
            f"the limit is {limits.NAME_LENGTH:,}"
        )
    if not is_storable(name):
        raise InputError(f"the {kind} name {quoted(name)} has a NUL or a lone surrogate")
    return name


def check_names(names: Collection[Any], kind: str) -> None:
    """Apply `check_name` to each name. Good names are recognised at once from their joined text."""
    with suppress(TypeError):
        text = "".join(names)
        short = len(text) <= limits.NAME_LENGTH or max(map(len, names)) <= limits.NAME_LENGTH
        if short and all(names) and is_storable(text):
            return
    for name in names:
        check_name(name, kind)


def is_storable(text: str) -> bool:
    """Tell whether a text is free of NUL and of lone surrogates."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return "\0" not in text


def listed(names: Iterable[str], kind: str) -> list[str]:
    """List names without checking them. A set is sorted, so that no result depends on hashing."""
    if type(names) is list:
        return names
    if isinstance(names, set | frozenset):
        return sorted(names, key=str)
    is_scalar = not isinstance(names, Iterable) or getattr(names, "ndim", None) == 0
    if is_scalar or isinstance(names, str | bytes | Mapping):
        hint = f"; write [{quoted(names)}] for one name" if isinstance(names, str) else ""
        raise InputError(
            f"expected a collection of {kind} names, "
            f"not {type(names).__name__} {quoted(names)}{hint}"
        )
    return list(names)


def checked(names: Iterable[str], kind: str) -> list[str]:
    """List a collection of names and check each of them."""
    result = listed(names, kind)
    check_names(result, kind)
    return result


def distinct(names: Iterable[str], kind: str) -> list[str]:
    """Like `checked`, and refuse a name that is given twice."""
    result = checked(names, kind)
    if twice := first_repeat(result):
        raise DuplicateNameError(f"the {kind} name {quoted(result[twice[0]])} is given twice")
    return result


def first_repeat(names: Sequence[str]) -> tuple[int, int] | None:
    """Return both positions of the first name that comes a second time."""
    seen: dict[str, int] = {}
    for position, name in enumerate(names):
        if seen.setdefault(name, position) != position:
            return seen[name], position
    return None


def check_choice(value: object, choices: Collection[str], kind: str) -> None:
    """Refuse a value that is not one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"there is no {kind} {quoted(value)}; choose from {', '.join(choices)}")


def check_path(path: object) -> str:
    """Return a path as text, if the system can use it."""
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    with suppress(UnicodeEncodeError):
        if isinstance(text, str) and text and 0 not in os.fsencode(text):
            # Windows may resolve a name such as aux.csv to a device, and the data would be lost.
            is_device = os.name == "nt" and os.path.abspath(text).startswith("\\\\.\\")  # noqa: PTH100
            if is_device and PurePath(text).suffix:
                raise InputError(f"{text}: Windows reserves this name for a device; choose another")
            return text
    raise InputError(f"expected the path of a file, not {quoted(text)}")


def is_integer(number: object) -> TypeGuard[int]:
    """Tell whether a value is a Python or NumPy integer. A boolean is not."""
    return type(number) is int or (isinstance(number, Integral) and not isinstance(number, bool))


def check_count(number: object, meaning: str, least: int = 0) -> int:
    """Return `number` as an int, if it is whole, at least `least` and within 64 bits."""
    if not is_integer(number) or not least <= int(number) < 2**63:
        raise InputError(
            f"expected a whole number of {meaning}, from {least}, not {quoted(number)}"
        )
    return int(number)


# `_check_shape` has ruled out cycles by the time this runs.
_encoder = json.JSONEncoder(
    ensure_ascii=False, check_circular=False, allow_nan=False, separators=(",", ":")
)


def encode_data(data: object, owner: str) -> str | None:
    """Write an object's data as JSON text; None stays None. Refuse what JSON would alter."""
    if data is None:
        return None
    try:
        _check_shape(data)
        text = _encoder.encode(data)
        if len(text) > limits.DATA_SIZE:
            raise ValueError(f"it has {len(text):,} characters; the limit is {limits.DATA_SIZE:,}")
        text.encode()
    except (TypeError, ValueError) as error:
        raise InputError(f"the data of {quoted(owner)} cannot be kept as JSON: {error}") from None
    return text


def _check_shape(data: object) -> None:
    """Walk level by level, so that deep, cyclic or huge values are refused without recursion."""
    level, least = [data], 0  # `least` is a lower bound on the length of the JSON text.
    for _ in range(limits.DATA_DEPTH + 1):
        inner: list[object] = []
        for value in level:
            if isinstance(value, str):
                least += len(value)
            elif isinstance(value, (list, tuple)):
                least += len(value) + 1
                inner += value
            elif isinstance(value, dict):
                if not all(map(isinstance, value, repeat(str))):
                    raise ValueError("a dictionary has a key that is not text")
                least += sum(map(len, value)) + 2 * len(value)
                inner += value.values()
            if least > limits.DATA_SIZE:
                raise ValueError(f"it is longer than the limit of {limits.DATA_SIZE:,} characters")
        if not inner:
            return
        level = inner
    raise ValueError(f"it is nested deeper than the limit of {limits.DATA_DEPTH} levels")
