"""Short names for the concepts that relational attributes lead to."""

from typing import NamedTuple

_LONGEST = 60  # characters that describe a concept by several attributes
_LONGEST_NAME = 120  # characters of a user's name that are quoted


class Target(NamedTuple):
    """The concept of `kind` whose objects are those with all of `attributes`."""

    kind: str
    attributes: tuple[str, ...]


class Phrase(NamedTuple):
    """What a concept is called inside the name of a relational attribute."""

    text: str
    links: int = 0
    """Over how many links the concept is defined."""
    origin: str = ""
    """What the concept at the far end of those links is called."""


class Named(NamedTuple):
    extent: int
    """The number of the concept's extent in its kind."""
    phrase: Phrase
    target: Target


def of_plain(attribute: str) -> Phrase:
    """Describe the concept of an attribute that the user gave."""
    return Phrase(_cut(attribute))


def of_relational(attribute: str, target: Phrase) -> Phrase:
    """Describe the concept of a relational attribute. Names nest only once, to stay short."""
    links, origin = target.links + 1, target.origin or target.text
    return Phrase(attribute if links == 1 else f"{links} links to {origin}", links, origin)


def of_object(kind: str, attributes: tuple[str, ...], example: str, rounds: int) -> Phrase:
    """Describe the concept that the object `example` has after so many rounds."""
    text = ", ".join(attributes) or f"any {_cut(kind)}"
    if attributes and len(text) > _LONGEST:
        text = f"like {_cut(example)}" + f" after round {rounds}" * bool(rounds)
    return Phrase(text)


def attribute_name(label: str, target: Phrase, taken: dict[str, int]) -> str:
    """Return a name such as `some depends: (role::program)`, and count it in `taken`."""
    name = wanted = f"{_cut(label)}: ({target.text})"
    while name in taken:
        taken[wanted] += 1
        name = f"{wanted} #{taken[wanted]}"
    taken[name] = 1
    return name


def _cut(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 3] + "..."
