"""The canonical basis of Duquenne and Guigues: the fewest implications from which all follow."""

from aocstore.analysis.basis.columns import Columns
from aocstore.analysis.basis.result import Basis, Implication
from aocstore.analysis.basis.search import check_size, pseudo_intents
from aocstore.analysis.thresholds import least_support
from aocstore.context import ContextSource, as_context
from aocstore.support.validation import check_count

__all__ = ["MAX_IMPLICATIONS", "Basis", "Implication", "canonical_basis"]

MAX_IMPLICATIONS = 2_000_000


def canonical_basis(
    context: ContextSource,
    min_support: float = 0,
    *,
    max_implications: int = MAX_IMPLICATIONS,
    max_concepts: int | None = None,
) -> Basis:
    """Return the Duquenne-Guigues basis, without premises of fewer than `min_support` objects.

    A float is a share of all objects. The search visits each concept with that support, but keeps
    only the implications. It raises `TooLargeError` as soon as it has found more than
    `max_implications`, or has visited more than `max_concepts`.

    >>> from aocstore import Context
    >>> birds = Context({"duck": ["flies", "swims", "quacks"], "owl": ["flies"], "emu": ["swims"]})
    >>> basis = canonical_basis(birds)
    >>> sorted((sorted(rule.premise), sorted(rule.conclusion)) for rule in basis)
    [(['flies', 'swims'], ['quacks']), (['quacks'], ['flies', 'swims'])]
    """
    context = as_context(context)
    least = least_support(min_support, len(context.objects))
    most = check_count(max_implications, "implications as max_implications")
    if max_concepts is not None:
        max_concepts = check_count(max_concepts, "concepts as max_concepts")
    columns = Columns.of(context._rows, len(context.attributes), least)
    basis = Basis(context, columns, pseudo_intents(columns, least, most, max_concepts))
    check_size(len(basis), most)
    return basis
