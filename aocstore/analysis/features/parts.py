"""The parts of a feature model, as users see them."""

from typing import Literal, NamedTuple, TypedDict


class Group(NamedTuple):
    """Some children of one feature."""

    kind: Literal["mandatory", "optional", "alternative", "or"]
    """With the parent come all of them, any, exactly one, or at least one."""
    features: tuple[Feature, ...]


class Feature(NamedTuple):
    """A feature with the tree below it."""

    name: str
    support: int
    """How many products have it."""
    is_abstract: bool
    """Whether it is no attribute, but the root or a nominal column."""
    groups: tuple[Group, ...]


class Constraint(NamedTuple):
    """A rule across the tree."""

    kind: Literal["requires", "equivalent", "excludes", "dead"]
    features: tuple[str, ...]
    """The two features, of which the first requires the second, or the one that no product has."""


class Configurations(NamedTuple):
    """How many selections of features a model allows."""

    products: int
    """Those that are products. Products with the same features count once."""
    others: int
    """Those that are not. Unless `is_exact`, this is only an upper bound."""
    is_exact: bool


class Summary(TypedDict):
    """The figures of a feature model."""

    features: int
    groups: int
    constraints: int
    undecided: int
    products: int
    others: str
    """In digits, since many readers of JSON would round the number."""
    is_exact: bool
