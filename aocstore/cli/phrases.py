"""Writes names, lists and counts for people. No name can control a terminal or add a line."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from aocstore.support.validation import CONTROLS

if TYPE_CHECKING:
    from aocstore.poset import Concept


_LIST_WIDTH = 70  # characters of a folded list
_LINE_COUNT = 10  # lines of a folded list
_UNSAFE = re.compile(f"[{CONTROLS}]")
_AMBIGUOUS_IN_LIST = re.compile(r'^\s|\s$|, |^"')


def escaped(text: str) -> str:
    """Spell out the control characters in a text, as JSON does."""
    return _UNSAFE.sub(lambda match: json.dumps(match[0])[1:-1], text)


def plain(name: str) -> str:
    r"""Write a name as it is, or as a JSON string if it is unsafe or looks like such a string.

    >>> print(plain("C:\\tmp"), plain("two\nlines"))
    C:\tmp "two\nlines"
    """
    return as_json(name) if name.startswith('"') or _UNSAFE.search(name) else name


def as_json(value: object) -> str:
    """Write a value as JSON that is safe on a terminal, with accents and other scripts kept."""
    return escaped(json.dumps(value, ensure_ascii=False))


def counted(number: int, noun: str) -> str:
    """Write a number with its noun, as in "1 edge" or "2,000 edges"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def totals(counts: Mapping[str, int]) -> str:
    """Write sizes as in "6 objects, 1 edge". The keys are plurals; "revision" is left out."""
    return ", ".join(counted(counts[noun], noun[:-1]) for noun in counts if noun != "revision")


class Folding:
    """Shortens long text and lists, unless the user asked for all, and notes if it did."""

    def __init__(self, show_all: bool) -> None:
        self.show_all = show_all
        self.folded = False

    def clipped(self, text: str) -> str:
        """Cut off a long text."""
        if self.show_all or len(text) <= 2 * _LIST_WIDTH:
            return text
        self.folded = True
        return f"{text[: 2 * _LIST_WIDTH]}..."

    def name(self, name: str) -> str:
        """Write a name so that it can stand in a list."""
        return self.clipped(as_json(name) if _AMBIGUOUS_IN_LIST.search(name) else plain(name))

    def names(self, names: Iterable[str], width: int = _LIST_WIDTH) -> str:
        """Write names as a sorted list."""
        return self.joined(sorted(names), self.name, width)

    def joined[T](
        self, items: Sequence[T], word: Callable[[T], str], width: int = _LIST_WIDTH
    ) -> str:
        """List as many items as fit in `width` characters, and count the rest."""
        if self.show_all:
            return ", ".join(map(word, items))
        words: list[str] = []
        for text in map(word, items):
            width -= len(text) + len(", ")
            if words and width < 0:
                self.folded = True
                return f"{', '.join(words)} and {len(items) - len(words):,} more"
            words.append(text)
        return ", ".join(words)

    def lines[T](
        self, items: Sequence[T], line: Callable[[T], str], most: int = _LINE_COUNT
    ) -> list[str]:
        """Describe the first items, one a line, and only count the rest."""
        if self.show_all or len(items) <= most:
            return list(map(line, items))
        self.folded = True
        return [*map(line, items[:most]), f"... and {len(items) - most:,} more"]

    def concept(self, concept: "Concept") -> str:
        """Refer to a concept by its id and its own attributes, or else its own objects."""
        labels = concept.own_attributes or concept.own_objects
        return f"#{concept.id} ({self.names(labels, _LIST_WIDTH // 2)})"

    def hint(self) -> list[str]:
        """Return the line that points to --all, if anything was shortened."""
        return ["Long lists are folded; --all shows everything."] if self.folded else []
