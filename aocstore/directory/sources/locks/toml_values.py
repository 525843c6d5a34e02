"""A TOML document whose values know their path, as those of a JSON document do."""

import re
import tomllib
from itertools import islice
from textwrap import shorten
from typing import Self

from aocstore.errors import InputError
from aocstore.formats.io.decoding import Text, located
from aocstore.formats.tools.json_values import JsonValue
from aocstore.support import limits

_PLACE = re.compile(r"(.*) \(at line (\d+), column (\d+)\)", re.DOTALL)
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\."""
# The parser takes quadratic time and memory for the parts of a dotted key.
_DEEP_KEY = re.compile(rf"\n[ \t\[]*+(?:{_KEY_PART}){{{limits.DATA_DEPTH}}}")


class TomlValue(JsonValue):
    """A value in a TOML file. The parser keeps no places, so errors give the line of its table."""

    @classmethod
    def of(cls, text: Text) -> Self:
        """Parse a whole file."""
        whole = "\n".join(text.lines)
        if deep := _DEEP_KEY.search(f"\n{whole}"):
            line = 1 + whole.count("\n", 0, deep.start())
            raise located(text.source, line, f"a key has more than {limits.DATA_DEPTH} parts")
        try:
            return cls(tomllib.loads(whole), text.source, whole)
        except RecursionError:
            raise InputError(f"{text.source}: the TOML is nested too deeply") from None
        except ValueError as error:
            line, cause = len(text.lines), f"malformed TOML: {error}"
            if found := _PLACE.fullmatch(str(error)):
                line, cause = int(found[2]), f"malformed TOML at column {found[3]}: {found[1]}"
            # The parser may quote a whole key.
            raise located(text.source, line, shorten(cause, 400, placeholder=" ...")) from None

    def error(self, cause: str) -> InputError:
        """Make an error in the words of TOML."""
        return super().error(cause.replace("a JSON object", "a table"))

    def line(self) -> int:
        """Find the line of the innermost table header that leads to the value."""
        offset, names = 0, []
        for key, following in zip(self.path, (*self.path[1:], 0), strict=False):
            if isinstance(key, str):
                names.append(key)
                header = re.compile(rf"^\[\[?{re.escape('.'.join(names))}\]", re.MULTILINE)
                skipped = following if isinstance(following, int) else 0
                if found := next(islice(header.finditer(self.text, offset), skipped, None), None):
                    offset = found.start()
        return 1 + self.text.count("\n", 0, offset)
