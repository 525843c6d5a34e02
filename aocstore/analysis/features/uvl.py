"""The text of a feature model in the Universal Variability Language."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from aocstore.analysis.features.parts import Constraint, Feature
from aocstore.support.validation import CONTROLS

# The grammar has no escapes, and bars quotes, dots and line breaks even from a quoted name. flamapy
# also drops apostrophes in constraints, and takes a leading minus for a negation.
_UNSAFE = re.compile(f"""["'.%{CONTROLS}]|^-""")
_FORMULAS = {
    "requires": "{} => {}",
    "equivalent": "{} <=> {}",
    "excludes": "!({} & {})",
    "dead": "!{}",
}


def quoted_name(name: str) -> str:
    """Quote a name, so that it is no keyword, and percent-encode what UVL cannot hold.

    >>> print(quoted_name("or"), quoted_name('5.25" disk'))
    "or" "5%2E25%22 disk"
    """
    return '"' + _UNSAFE.sub(lambda m: "%" + m[0].encode().hex("%").upper(), name) + '"'


def lines(root: Feature, constraints: Iterable[Constraint]) -> Iterator[str]:
    """Yield the lines of a file, each with its line break."""
    yield "features\n"
    yield from _feature_lines(root, "\t")
    name = cache(quoted_name)
    for place, (kind, features) in enumerate(constraints):
        if place == 0:
            yield "\nconstraints\n"
        yield f"\t{_FORMULAS[kind].format(*map(name, features))}\n"


def _feature_lines(feature: Feature, indent: str) -> Iterator[str]:
    yield f"{indent}{quoted_name(feature.name)}{' {abstract}' if feature.is_abstract else ''}\n"
    for group in feature.groups:
        yield f"{indent}\t{group.kind}\n"
        for child in group.features:
            yield from _feature_lines(child, indent + "\t\t")
