"""Gives the one copy of a member that is kept the comments that only the others have."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

_REST_OF_LINE = re.compile(rb"[^\r\n]*")


class Commented(NamedTuple):
    """A copy, by byte positions in the content of its file."""

    content: bytes
    statements: list[int]
    """Where the member and each statement in it start, in order. All copies have as many."""
    comments: list[tuple[int, str]]
    """The start and the text of each comment, in order."""

    def before(self, at: int) -> bytes:
        """Return the part of a line that ends here."""
        feed = self.content.rfind(b"\n", 0, at) + 1
        return self.content[feed:at].rpartition(b"\r")[2]


def carried(kept: Commented, others: Iterable[Commented]) -> Iterator[tuple[int, str]]:
    """Yield where to insert each comment that `kept` lacks, at the same statement, and its text."""
    known = _words(text for _, text in kept.comments)
    ended: set[int] = set()
    for other in others:
        for at, lines in _paragraphs(other):
            if _words(lines) in known:
                continue
            known += _words(lines)
            code = other.before(at).strip()
            index = bisect_right(other.statements, at) - bool(code)
            index = max(min(index, len(kept.statements) - 1), 0)
            if code and (end := _line_end(kept, index, code)) and end not in ended:
                ended.add(end)
                gap = " " * (len(other.before(at)) - len(other.before(at).rstrip()))
                yield end, gap + lines[0]  # A linter's directive must stay on its line.
                continue
            while index and kept.before(kept.statements[index]).strip():
                index -= 1
            head = kept.before(start := kept.statements[index])
            depth = head[: len(head) - len(head.lstrip())].decode()
            yield start, "".join(f"{line}\n{depth}" for line in lines)


def unsaid(kept: str, overrides: Mapping[str, str]) -> list[str]:
    """List the paragraphs of the documentation of deleted overrides that `kept` has no words for.

    Each class's lines come under its name, since they may hold for it alone.
    """
    known, lines = set(_words([kept, *overrides]).split()), []
    for owner, text in overrides.items():
        heading = [f"From the override in {owner}:"]
        for paragraph in re.split(r"\n\s*\n|\n(?=\s*@)", text):
            if not known.issuperset(words := _words([paragraph]).split()):
                known.update(words)
                lines += [*heading, *filter(str.strip, paragraph.splitlines())]
                heading = []
    return lines


def _words(texts: Iterable[str]) -> str:
    return "".join(f" {word} " for text in texts for word in re.findall(r"\w+", text.lower()))


def _paragraphs(copy: Commented) -> list[tuple[int, list[str]]]:
    """Join the comments that have lines of their own with no code between them."""
    found: list[tuple[int, list[str]]] = []
    end = -1
    for at, text in copy.comments:
        is_alone = not copy.before(at).strip()
        if is_alone and end >= 0 and not copy.content[end:at].strip():
            found[-1][1].append(text)
        else:
            found.append((at, [text]))
        end = at + len(_line_from(copy, at)) if is_alone else -1
    return found


def _line_from(copy: Commented, at: int) -> bytes:
    line = _REST_OF_LINE.match(copy.content, at)
    return line[0].rstrip() if line else b""


def _line_end(copy: Commented, index: int, code: bytes) -> int | None:
    """Return where the first line of a statement ends, if it has this code and nothing else."""
    start = copy.statements[index]
    rest = _line_from(copy, start)
    return start + len(rest) if (copy.before(start) + rest).strip() == code else None
