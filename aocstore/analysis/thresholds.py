"""Thresholds of support and confidence, as users of other tools write them."""

import re
from contextlib import suppress
from fractions import Fraction
from math import ceil
from numbers import Number

from aocstore.errors import InputError
from aocstore.support.validation import check_count, is_integer, quoted

THRESHOLD = r"^(?:[0-9]{1,16}|[0-9]{0,3}\.[0-9]{1,20}%?|[0-9]{1,3}%)$"
"""A threshold as text: a whole number, a decimal fraction or a percentage."""
_SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


def parse_threshold(text: str) -> float:
    """Read a number of objects as an integer, and a share of them as a float.

    >>> parse_threshold("20"), parse_threshold("0.2"), parse_threshold("0.7%")
    (20, 0.2, 0.007)
    """
    if re.fullmatch(THRESHOLD, text):
        if text.isdigit():
            return int(text)
        if (share := float(text.replace("%", "e-2"))) <= 1:
            return share
    raise InputError(f"expected a whole number, or a share such as 0.2 or 20%, not {quoted(text)}")


def check_share(share: object, expected: str) -> float:
    """Return a number from 0 to 1. Its digits count, so a 32-bit 0.8 is not above four fifths."""
    with suppress(ValueError):
        if isinstance(share, Number) and 0 <= (exact := Fraction(str(share))) <= 1:
            return float(exact)
    raise InputError(f"expected {expected}, not {quoted(share)}")


def least_support(min_support: object, objects: int) -> int:
    """Return the number of objects that an integer, or a share of all `objects`, asks for.

    >>> least_support(7, 100), least_support(0.07, 100), least_support(1.0, 100)
    (7, 7, 100)
    """
    if is_integer(min_support):
        return check_count(min_support, "objects as min_support")
    share = check_share(
        min_support, "a whole number of objects as min_support, or a share of them from 0.0 to 1.0"
    )
    # The product may be rounded across a whole number, as 0.07 * 100 is. The quotient is not.
    near = ceil(share * objects)
    return next((n for n in (near - 1, near) if objects and n / objects >= share), near + 1)


def rising_supports(objects: int) -> list[int]:
    """Return the numbers of objects to try in turn, until a search is small enough.

    >>> rising_supports(5)
    [1, 2, 3, 4, 5]
    """
    return sorted({max(1, least_support(share, objects)) for share in _SHARES})
