"""The two ends of a relation, whose objects are the only names that its file may have."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from aocstore.analysis.relational.quantifiers import Relation
from aocstore.context import Context
from aocstore.errors import InputError, TooLargeError
from aocstore.formats.read_options import ReadOptions
from aocstore.interop.name_lists import NameList, Origin
from aocstore.support import limits
from aocstore.support.validation import quoted


def check_context_count(place: str, count: int) -> None:
    """Refuse a family with too many kinds and relations."""
    if count > limits.FAMILY_CONTEXTS:
        limit = f"{limits.FAMILY_CONTEXTS:,} kinds and relations"
        raise TooLargeError(f"{place}: the family has more than the limit of {limit}")


def unknown_kind(place: str, kind: str, kinds: Mapping[str, object]) -> InputError:
    """Make the error for a relation whose source or target the family lacks."""
    known = f"the kinds are {quoted(sorted(kinds))[1:-1]}" if kinds else "the family has none"
    return InputError(f"{place}: there is no kind {quoted(kind)}; {known}")


@dataclass(frozen=True)
class Ends(ReadOptions):
    """Options that make any reader refuse an unknown object, while it still knows the line."""

    key: Relation = ("", "", "")
    kinds: Mapping[str, Context] = field(default_factory=dict)

    def origin(self, source: str, has_lines: bool = True) -> Origin:
        """Return an origin that vets names. A source may have its links in several rows."""
        return Origin(source, True, has_lines, self._vet)

    def has(self, side: str, name: str) -> bool:
        """Tell whether a name is a source, on the side "object", or else a target."""
        return self.stranger(side, (name,)) is None

    def stranger(self, side: str, names: tuple[str, ...]) -> tuple[int, str] | None:
        """Find the first name that the kind on this side lacks, and word the cause."""
        kind = self.key[0 if side == "object" else 2]
        positions = self.kinds[kind]._object_names.found(names)
        if not names or positions.min() >= 0:
            return None
        at = int((positions < 0).argmax())
        return at, f"{quoted(names[at])} is no object of the kind {quoted(kind)}"

    def _vet(self, origin: Origin, side: str, given: NameList) -> None:
        if found := self.stranger(side, tuple(given.names)):
            raise origin.error(given.line_of(found[0]), found[1])
