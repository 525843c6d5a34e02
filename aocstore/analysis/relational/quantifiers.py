"""Which quantifier a user has chosen for which relation."""

from collections.abc import Collection, Mapping
from typing import Any

from aocstore.analysis.relational import QUANTIFIERS, Quantifier
from aocstore.errors import UnknownNameError
from aocstore.support.validation import check_choice, quoted

Relation = tuple[str, str, str]
"""A source kind, a name and a target kind."""


def chosen_quantifiers(given: Any, relations: Collection[Relation]) -> dict[Relation, Quantifier]:
    """Check a word for all relations, or a mapping from some of them, or their names, to words."""
    for word in given.values() if isinstance(given, Mapping) else [given]:
        check_choice(word, QUANTIFIERS, "quantifier")
    if not isinstance(given, Mapping):
        return dict.fromkeys(relations, given)
    for key in given.keys() - {*relations} - {name for _, name, _ in relations}:
        raise UnknownNameError(f"a quantifier is given for an unknown relation, {quoted(key)}")
    return {key: word for key in relations if (word := given.get(key) or given.get(key[1]))}
