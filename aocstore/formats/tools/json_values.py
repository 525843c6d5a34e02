"""A JSON document whose values know their path, so that an error can find its line."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

from aocstore.errors import InputError
from aocstore.formats.io.decoding import LINE_END, InputFile, located
from aocstore.support.json_text import syntax_fault
from aocstore.support.validation import quoted

_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_LONGEST_PLACE = 400
_JSON_LINES = "; for JSON Lines use --format jsonl (format= in Python)"


class _Repeated(NamedTuple):
    """Stands for a JSON object that has a key twice, until a reader asks for it and is refused."""

    key: str


def _record(pairs: list[tuple[str, Any]]) -> dict[str, Any] | _Repeated:
    record = dict(pairs)
    if len(record) == len(pairs):
        return record
    return _Repeated(Counter(key for key, _ in pairs).most_common(1)[0][0])


# In these files a number with a fraction can only be a name, so `1.10` is kept as it is written.
_decoder = json.JSONDecoder(object_pairs_hook=_record, parse_float=str)


def _line_at(text: str, offset: int) -> int:
    return 1 + sum(1 for _ in LINE_END.finditer(text, 0, offset))


class JsonValue(NamedTuple):
    """A value in a JSON file, with the keys that lead to it. Its methods check what they return."""

    value: Any
    source: str
    text: str
    path: tuple[str | int, ...] = ()

    @classmethod
    def root(cls, source: InputFile) -> Self:
        """Parse a whole file."""
        return cls.parse(source.name, source.string(), _JSON_LINES)

    @classmethod
    def parse(cls, source: str, text: str, on_extra_data: str = "") -> Self:
        """Parse a file's text. `on_extra_data` is the advice for one that has several values."""
        offset = 0
        try:
            return cls(_decoder.decode(text), source, text)
        except json.JSONDecodeError as error:
            offset = error.pos
            column = offset - max(text.rfind(end, 0, offset) for end in "\r\n")
            reason = syntax_fault(error)
            if reason == "extra data":
                reason += on_extra_data
            elif not text[offset:].strip():
                reason = "it is cut short"
            cause = f"malformed JSON at column {column}: {reason}"
        except RecursionError:
            cause = "the JSON is nested too deeply"
        except ValueError:
            cause = "the JSON has an integer with more digits than Python reads"
        raise located(source, _line_at(text, offset), cause)

    def child(self, key: str | int) -> JsonValue:
        """Step to a key or position that is known to exist."""
        return type(self)(self.value[key], self.source, self.text, (*self.path, key))

    def record(self) -> dict[str, Any]:
        """Return the value, which must be a JSON object."""
        if isinstance(self.value, _Repeated):
            raise self.error(f"the key {quoted(self.value.key)} is given twice")
        if not isinstance(self.value, dict):
            raise self.unexpected("a JSON object")
        return self.value

    def field(self, key: str) -> JsonValue:
        """Step to a key that must exist."""
        if key not in self.record():
            raise self.error(f'the key "{key}" is missing')
        return self.child(key)

    def optional(self, key: str, default: object) -> JsonValue:
        """Step to a key, whose value is `default` if it is missing or null."""
        if self.record().get(key) is None:
            return type(self)(default, self.source, self.text, self.path)
        return self.child(key)

    def fields(self) -> Iterator[tuple[str, JsonValue]]:
        """Step to each key of a JSON object."""
        return ((key, self.child(key)) for key in self.record())

    def values(self) -> list[Any]:
        """Return the value, which must be a list."""
        if not isinstance(self.value, list):
            raise self.unexpected("a list")
        return self.value

    def entries(self) -> Iterator[JsonValue]:
        """Step to each entry of a list."""
        return map(self.child, range(len(self.values())))

    def name(self) -> str:
        """Return the value as a trimmed name. It may be a number."""
        if type(self.value) not in (str, int):
            raise self.unexpected("a name")
        return str(self.value).strip()

    def names(self) -> list[str]:
        """Return the value as a list of names."""
        return [entry.name() for entry in self.entries()]

    def unexpected(self, wanted: str) -> InputError:
        """Make the error for a value of the wrong kind."""
        words = {type(None): "null", list: "a list", dict: "a JSON object"}
        return self.error(
            f"expected {wanted}, not {words.get(type(self.value), quoted(self.value))}"
        )

    def error(self, cause: str) -> InputError:
        """Make an error with the value's line and path, since these files are often one line."""
        place = "".join(
            f".{key}" if quoted(key) == f"'{key}'" else f"[{quoted(key)}]" for key in self.path
        )
        if len(place) > _LONGEST_PLACE:
            place = f"...{place[-_LONGEST_PLACE:]}"
        return located(self.source, self.line(), f"{cause}, at ${place}" if place else cause)

    def line(self) -> int:
        """Find the value's line, by parsing the text before it again."""
        offset = self._next_value(0)
        for key in self.path:
            offset = self._next_value(offset + 1)
            if isinstance(key, int):
                for _ in range(key):
                    _, offset = self._take(offset)
            else:
                found, offset = self._take(offset)
                while found != key:
                    found, offset = self._take(self._take(offset)[1])
        return _line_at(self.text, offset)

    def _take(self, offset: int) -> tuple[Any, int]:
        try:
            value, end = _decoder.raw_decode(self.text, offset)
        except RecursionError:  # This call starts deeper in the stack than the first parse did.
            cause = "the JSON is nested too deeply"
            raise located(self.source, _line_at(self.text, offset), cause) from None
        return value, self._next_value(end)

    def _next_value(self, offset: int) -> int:
        gap = _BETWEEN_VALUES.match(self.text, offset)
        return gap.end() if gap else offset
