"""Finds names and values that differ only in ways that a reader would overlook."""

import re
from collections.abc import Collection, Iterable
from itertools import compress, filterfalse
from operator import ne
from unicodedata import is_normalized, normalize

from aocstore.support.validation import quoted

_INVISIBLE = "\xad\u200b\u200e\u200f\u2060\ufeff"
_HIDDEN = re.compile(f"[{_INVISIBLE}]")
_BLANKS = "\t\n\v\f\r \x85\xa0\u2002\u2003\u2007\u2009\u2028\u2029\u202f\u3000"
_TYPED_BY_HAND = 10_000  # Folding the case of more names would slow a large read down.


def folded(text: str) -> str:
    """Return what is left of a text without its letter case, its Unicode form and spare blanks."""
    return " ".join(_visible(text).casefold().split())


def _visible(text: str) -> str:
    return text if text.isascii() else normalize("NFKC", _HIDDEN.sub("", text))


def told_apart(first: str, second: str) -> str:
    """Quote two texts, with escapes if they would look the same."""
    texts = [quoted(first), quoted(second)]
    if _visible(first) == _visible(second):
        texts = [text.encode("ascii", "backslashreplace").decode() for text in texts]
    return " and ".join(texts)


def first_alike(names: Iterable[str], keys: Iterable[str]) -> str | None:
    """Quote the first two different names that have the same key, if there are any."""
    seen: dict[str, str] = {}
    for name, key in zip(names, keys, strict=True):
        if seen.setdefault(key, name) != name:
            return told_apart(seen[key], name)
    return None


def doubt_about(names: Collection[str]) -> str | None:
    """Word a warning if a name has blanks around it, or looks like another one.

    Many names are searched as one text, so that the usual case takes no step for each of them.
    """
    text = "\0".join(names)
    if any(map(text.__contains__, _BLANKS)):
        for padded in compress(names, map(ne, names, map(str.strip, names), strict=True)):
            return f"blanks around a name are part of it, as in {quoted(padded)}"
    pair = None
    if len(names) <= _TYPED_BY_HAND:
        plain = folded(text).replace(".\0", "\0").removesuffix(".")
        pair = first_alike(names, plain.split("\0")) if plain != text else None
    elif any(map(text.__contains__, _INVISIBLE)) or not (
        text.isascii() or is_normalized("NFKC", text)
    ):
        odd = {name: _visible(name) for name in filterfalse(str.isascii, names)}
        plain_forms = {form for name, form in odd.items() if form != name}
        odd |= {name: name for name in filter(plain_forms.__contains__, names)}
        pair = first_alike(odd, odd.values())
    return pair and f"{pair} look alike, but are kept as different names"
