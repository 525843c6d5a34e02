"""The options of `read`, which say what a file cannot say about itself."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Literal, TypedDict

from aocstore.errors import InputError
from aocstore.scales.choice import Choice
from aocstore.scales.scale import Kind
from aocstore.scales.scales import Scales
from aocstore.support.validation import check_count, quoted

if TYPE_CHECKING:
    from aocstore.interop.name_lists import Origin

CHOICES = {
    "duplicates": ("error", "merge"),
    "layout": ("cross", "pairs"),
    "header": (True, False),
    "object_names": (True, False),
}
SCALING = ("scale", "columns", "orders", "cuts", "missing", "decimal")
_FLAGS = {"columns": "column", "orders": "values"}


def unused(source: str, what: str, option: str, advice: str) -> InputError:
    """Make the error for an option that means nothing for this file."""
    flag = _FLAGS.get(option, option.replace("_", "-"))
    return InputError(f"{source}: {what} does not use --{flag} ({option}= in Python); {advice}")


class ReadKeywords(TypedDict, total=False):
    """The fields of `ReadOptions`, in the form that lets a type checker check a call of `read`."""

    duplicates: Literal["error", "merge"]
    context: str | None
    layout: Literal["cross", "pairs"]
    header: bool | None
    object_names: bool | None
    object_column: str | None
    attribute_column: str | None
    separator: str | None
    skip: int
    scale: Kind | None
    columns: Mapping[str, Kind]
    orders: Mapping[str, Sequence[str]]
    cuts: Mapping[str, Sequence[object]]
    missing: Sequence[str] | None
    decimal: Literal[".", ","] | None
    scales: Scales | None


@dataclass(frozen=True)
class ReadOptions:
    """The keywords of `read`. `FORMATS` says which of them each format uses."""

    duplicates: Literal["error", "merge"] = "error"
    """Whether an object or attribute that is given twice is refused, or gets all its crosses."""
    context: str | None = None
    """Which of a file's contexts or sheets to read."""
    layout: Literal["cross", "pairs"] = "cross"
    header: bool | None = None
    """Whether a table starts with the names of its columns."""
    object_names: bool | None = None
    """Whether a table's first column names the objects."""
    object_column: str | None = None
    attribute_column: str | None = None
    """These two choose among the columns of a Parquet table."""
    separator: str | None = None
    skip: int = 0
    """The number of lines above a table."""
    scale: Kind | None = None
    """This field and those below are as for `aocstore.scale`."""
    columns: Mapping[str, Kind] = field(default_factory=dict)
    orders: Mapping[str, Sequence[str]] = field(default_factory=dict)
    cuts: Mapping[str, Sequence[object]] = field(default_factory=dict)
    missing: Sequence[str] | None = None
    decimal: Literal[".", ","] | None = None
    scales: Scales | None = None
    """These apply only to a table that has one of their columns."""

    def given(self) -> list[str]:
        """Name the options that are not at their defaults. A store's scales are always welcome."""
        names = (field.name for field in fields(self) if field.name != "scales")
        defaults = ReadOptions()
        return [name for name in names if getattr(self, name) != getattr(defaults, name)]

    def origin(self, source: str, has_lines: bool = True) -> "Origin":
        """Return the file as the origin of names, which are treated as these options say."""
        from aocstore.interop.name_lists import Origin  # It loads NumPy, which --help avoids.

        return Origin(source, self.duplicates == "merge", has_lines)

    def check_unscaled(self, source: str, what: str) -> None:
        """Refuse the options for values, once a table has turned out to have none."""
        for option in SCALING:
            if getattr(self, option):
                raise unused(source, what, option, "it is for a table of values with a scale")

    @property
    def is_scaled(self) -> bool:
        """Whether the options say that the table is one of values."""
        return self.scale is not None or any([self.columns, self.orders, self.cuts, self.missing])

    def has_values(self, columns: Iterable[str]) -> bool:
        """Tell whether a table with these columns is one of values."""
        return self.is_scaled or bool(self.stored_among(columns))

    def stored_among(self, columns: Iterable[str]) -> set[str]:
        """Return the columns that a store has scaled, in this or in another spelling."""
        if not isinstance(self.scales, Scales):
            return set()
        names = list(columns)
        return {*self.scales.misspelt(names), *filter(self.scales.__contains__, names)}

    def choice(self) -> Choice:
        """Return what these options say about scales."""
        given = self.scale, self.columns, self.orders, self.cuts, self.missing, self.decimal
        margins = {"header": False, "object_names": self.object_names is not False}
        reading = margins if self.header is False else {}
        return Choice(*given, self.scales, fallback="cross", reading=reading)

    def __post_init__(self) -> None:
        for option, choices in CHOICES.items():
            value = getattr(self, option)
            if value not in choices and value != getattr(ReadOptions, option):
                listed = " or ".join(map(repr, choices))
                raise InputError(f"{option} must be {listed}, not {quoted(value)}")
        check_count(self.skip, "lines to skip")
        separator = self.separator
        if separator is not None and (
            not isinstance(separator, str) or len(separator) != 1 or separator in '"\r\n\0'
        ):
            raise InputError(
                f"the separator must be one sign, blank or tab, not {quoted(separator)}"
            )
