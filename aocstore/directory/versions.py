"""Whether a version meets a constraint, by the rules and the library of each ecosystem."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from aocstore.errors import InputError
from aocstore.support.validation import quoted

DEBIAN, PYPI = "debian", "pypi"
PIN = "=== "
"""In any ecosystem, a constraint that starts so is met only by the very text that follows."""

SIGNS = "<>=!~^"

Test = Callable[[str], bool]

_LONGEST = 500  # node-semver takes quadratic time on some malformed ranges.
_RELATION = re.compile(r"(<<|<=|>=|>>|[<=>])\s*(\S+)")
# Policy 7.1 explains that the obsolete < and > include equality.
_COMPARISONS = {
    "<<": operator.lt,
    "<=": operator.le,
    "<": operator.le,
    "=": operator.eq,
    ">": operator.ge,
    ">=": operator.ge,
    ">>": operator.gt,
}


def with_ecosystem(version: str | None, ecosystem: str | None) -> str:
    """Write the text of a pin that tells a package from its like in another ecosystem."""
    return f"{version or ''}/{ecosystem}"


@lru_cache(maxsize=2**16)
def rule(constraint: str, ecosystem: str | None) -> Test:
    """Return the test that a constraint stands for, or raise `InputError` if it is malformed."""
    if constraint.startswith(PIN):
        return constraint.removeprefix(PIN).__eq__
    if len(constraint) > _LONGEST:
        raise InputError(
            f"the version constraint {quoted(constraint)} is longer than the limit of "
            f"{_LONGEST} characters"
        )
    make, example = _RULES.get(ecosystem, (_semantic, "^1.2 or >=1.2 <3"))
    try:
        return make(constraint)
    except ValueError:
        raise InputError(
            f"the version constraint {quoted(constraint)} is malformed; expected one like {example}"
        ) from None


def allows(constraint: str, version: str | None, *ecosystems: str | None) -> bool:
    """Apply the rules of the first ecosystem that can read both the constraint and the version.

    Only semantic versions have ranges without a sign, so those are read alike everywhere.
    """
    if constraint in ("*", version):
        return True
    if constraint[0] not in SIGNS:
        ecosystems = (None,)
    for ecosystem in ecosystems if version else ():
        try:
            return rule(constraint, ecosystem)(version or "")
        except InputError, ValueError:
            continue
    return False


@lru_cache(maxsize=2**16)
def debian_version(text: str) -> Any:
    """Parse a version by Debian Policy 5.6.12, or raise `InputError`."""
    from debian.debian_support import Version

    try:
        return Version(text)
    except ValueError:
        raise InputError(f"the version {quoted(text)} is malformed") from None


def _debian(constraint: str) -> Test:
    if not (match := _RELATION.fullmatch(constraint)):
        raise ValueError(constraint)
    compare, bound = _COMPARISONS[match[1]], debian_version(match[2])
    return lambda text: compare(0, 0) if text == match[2] else compare(debian_version(text), bound)


def _python(constraint: str) -> Test:
    from packaging.specifiers import SpecifierSet

    return SpecifierSet(constraint, prereleases=True).contains  # As `pip check` does.


def _semantic(constraint: str) -> Test:
    from nodesemver import make_range

    allowed = make_range(constraint.replace(",", " "), loose=False)
    # People write 2 or 2.1 for 2.0.0 and 2.1.0.
    return lambda text: allowed.test(text + ".0" * (2 - text.count(".")))


_RULES: dict[str | None, tuple[Callable[[str], Test], str]] = {
    DEBIAN: (_debian, ">= 1:2.0-1"),
    PYPI: (_python, ">=1.2,<3"),
}
