"""Finds the references in documentation comments, and keeps them valid in another class."""

import re
from collections.abc import Callable, Iterator

_REFERENCE = re.compile(
    r"(?:\{@(?:link|linkplain|value)|@(?:see|throws|exception))(?:\s|\*(?!/))+"
    r"(?P<type>[\w$.]*)(?:#(?P<member>[\w$]+)(?P<parameters>\([^)]*\))?)?"
)
_FIRST_NAME = re.compile(r"(?<![\w$.])[\w$]+")


def type_names(comment: str) -> Iterator[re.Match[str]]:
    """Yield the first name of each type that a comment refers to."""
    for found in _REFERENCE.finditer(comment):
        for part in ("type", "parameters"):
            if found[part]:
                yield from _FIRST_NAME.finditer(comment, *found.span(part))


def relinked(comment: str, type_name: Callable[[str], str], owner: Callable[[str], str]) -> str:
    """Write each type as `type_name` gives it, and put the `owner` before each bare `#member`."""
    changes = [(*found.span(), type_name(found[0])) for found in type_names(comment)]
    changes += [
        (*found.span("type"), owner(found["member"]))
        for found in _REFERENCE.finditer(comment)
        if found["member"] and not found["type"]
    ]
    for start, end, text in sorted(changes, reverse=True):
        comment = comment[:start] + text + comment[end:]
    return comment


def prose(comment: str) -> str:
    """Return the lines of a comment without its stars, and without what it inherits."""
    return re.sub(r"(?m)^[ \t]*\** ?|[ \t]+$|\{@inheritDoc\}|<p>$", "", comment[3:-2])


def own_words(comment: str) -> int:
    """Count the words that a comment adds to what a method inherits."""
    return len(re.findall(r"\w+", comment.replace("{@inheritDoc}", "")))


def type_parameter(comment: str, name: str) -> str | None:
    """Return what the comment of a class says of a type parameter, on one line."""
    found = re.search(rf"(?s)@param\s+<{re.escape(name)}>(.*?)(?:\n[\s*]*@|\*/)", comment)
    return found and re.sub(r"\s*\n[\s*]*", " ", found[1]).strip()
