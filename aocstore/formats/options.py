"""What a file cannot say about itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from aocstore.errors import InputError
from aocstore.names import quoted

CHOICES = {
    "duplicates": ("error", "merge"),
    "layout": ("cross", "pairs"),
    "decimal": (".", ","),
}


@dataclass(frozen=True)
class Options:
    """The keywords of `read`. A format uses those that apply to it."""

    duplicates: Literal["error", "merge"] = "error"
    """Whether a name given twice on one side is refused, or has the union of its crosses."""
    context: str | None = None
    """Which of a file's contexts or sheets to read."""
    layout: Literal["cross", "pairs"] = "cross"
    header: bool | None = None
    """Whether a table starts with the names of its columns."""
    object_names: bool = True
    """Whether a table's first column names the objects."""
    separator: str | None = None
    skip: int = 0
    """The number of lines above a table."""
    scale: str | None = None
    """This and the rest are the arguments of `aocstore.scale`."""
    columns: Mapping[str, str] = field(default_factory=dict)
    orders: Mapping[str, Sequence[str]] = field(default_factory=dict)
    decimal: Literal[".", ","] | None = None

    def __post_init__(self) -> None:
        for option, choices in CHOICES.items():
            value = getattr(self, option)
            if value not in choices and value != getattr(Options, option):
                listed = " or ".join(map(repr, choices))
                raise InputError(f"{option} must be {listed}, not {quoted(value)}")
