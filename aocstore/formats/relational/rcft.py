"""FCA4J's .rcft files: for each kind and relation, a heading, some settings and a cross table."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import compress, count
from typing import NamedTuple

import numpy as np

from aocstore.analysis.relational import Quantifier
from aocstore.analysis.relational.quantifiers import Relation
from aocstore.context import Context
from aocstore.errors import InputError
from aocstore.formats.assembly import NameList, assemble
from aocstore.formats.io.decoding import Text, located
from aocstore.formats.read_options import ReadOptions
from aocstore.formats.relational.ends import Ends, check_context_count, unknown_kind
from aocstore.scales.cells import mark
from aocstore.sets.sparse import Family
from aocstore.support.validation import quoted

_KIND, _RELATION = "FormalContext", "RelationalContext"
_SETTINGS = {
    _KIND: ("algo", "description"),
    _RELATION: ("source", "target", "scaling", "description"),
}
_QUANTIFIERS: dict[str, Quantifier] = {
    "exist": "some",
    "existForall": "only",
    "existForallN100": "only",
    "existContains": "every",
    "existContainsN100": "every",
}


class Scaling(NamedTuple):
    """A relation's scaling operator, and where the file names it."""

    source: str
    line: int
    operator: str

    def quantifier(self) -> Quantifier:
        """Return the quantifier that means the same, or refuse the operator."""
        if self.operator not in _QUANTIFIERS:
            cause = (
                f"the scaling {quoted(self.operator)} is none of exist, existForall and "
                "existContains; choose another with --quantifier (quantifier= in Python)"
            )
            raise located(self.source, self.line, cause)
        return _QUANTIFIERS[self.operator]


@dataclass
class _Section:
    heading: str
    name: str
    line: int
    settings: dict[str, tuple[int, str]] = field(default_factory=dict)
    rows: list[tuple[int, str]] = field(default_factory=list)


def parse(
    text: Text,
) -> tuple[dict[str, Context], dict[Relation, Context], dict[Relation, Scaling]]:
    """Read the kinds, the relations and the operators of those that have one."""
    source, sections = text.source, list(_sections(text))
    kinds, relations, scalings = dict[str, Context](), dict[Relation, Context](), {}
    for section in sorted(sections, key=lambda section: section.heading != _KIND):
        name = section.name
        if section.heading == _KIND:
            if name in kinds:
                raise located(source, section.line, f"the kind {quoted(name)} is given twice")
            kinds[name] = _table(source, section, ReadOptions())
            continue
        key = _end(source, section, "source", kinds), name, _end(source, section, "target", kinds)
        if key in relations:
            raise located(source, section.line, f"the relation {quoted(name)} is given twice")
        relations[key] = _table(source, section, Ends(key=key, kinds=kinds))
        if "scaling" in section.settings:
            scalings[key] = Scaling(source, *section.settings["scaling"])
    if not kinds:
        raise InputError(f"{source}: the file has no {_KIND}")
    return kinds, relations, scalings


def _sections(text: Text) -> Iterator[_Section]:
    """Yield each section when it starts. It is complete once the next one is asked for."""
    section, numbers = None, count(1)
    for number, line in text.filled_lines():
        line = line.strip()
        if line[0] == "#":
            continue
        if line[0] == "|" and section:
            section.rows.append((number, line))
            continue
        word = line.split(maxsplit=1)[0]
        value = line.removeprefix(word).strip()
        if word in _SETTINGS and value:
            check_context_count(f"{text.source}:{number}", next(numbers))
            yield (section := _Section(word, value, number))
        elif section and not section.rows and word in _SETTINGS[section.heading]:
            if word in section.settings and word != "description":
                raise located(text.source, number, f"the {word} is given twice")
            section.settings[word] = number, value
        else:
            expected = f"{_KIND} NAME or {_RELATION} NAME"
            if section:
                others = [expected] if section.rows else _SETTINGS[section.heading]
                expected = f"{', '.join(others)}, or a row that starts with |"
            raise located(text.source, number, f"expected {expected}, not {quoted(line)}")


def _end(source: str, section: _Section, end: str, kinds: dict[str, Context]) -> str:
    if end not in section.settings:
        raise located(source, section.line, f"the relation {quoted(section.name)} has no {end}")
    line, kind = section.settings[end]
    if kind not in kinds:
        raise unknown_kind(f"{source}:{line}", kind, kinds)
    return kind


def _table(source: str, section: _Section, options: ReadOptions) -> Context:
    """Read a cross table, whose rows may leave out their last empty cells."""
    if not section.rows:
        cause = f"{quoted(section.name)} has no table; the file may be cut short"
        raise located(source, section.line, cause)
    (top, header), *rows = section.rows
    columns = [cell.strip() for cell in header.rstrip("| \t").split("|")[2:]]
    objects, crosses, marks = [], [], {"": False}
    for line, row in rows:
        _, name, *cells = row.split("|")
        for cell in sorted(set(cells).difference(marks)):
            marks[cell] = cell.strip() in ("x", "X")
            # FCA4J takes anything else for no, which the writer of a 1 cannot have meant.
            if not marks[cell] and mark(cell) is not False:
                raise located(source, line, f"expected x or an empty cell, not {quoted(cell)}")
        crossed = list(compress(count(), map(marks.__getitem__, cells)))
        if crossed and crossed[-1] >= len(columns):
            cause = f"the row has a cross beyond the {len(columns)} columns of line {top}"
            raise located(source, line, cause)
        objects.append(name.strip())
        crosses.append(np.array(crossed, np.int32))
    hint = "keep only one of them"
    names = NameList(objects, lambda at: rows[at][0], hint), NameList(columns, lambda _: top, hint)
    return assemble(source, options, *names, Family.of(crosses))
