"""The feature model of a context, whose objects are products and whose attributes are features."""

import logging
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from aocstore.analysis.features import counting, uvl
from aocstore.analysis.features.constraints import Link, needed_links
from aocstore.analysis.features.parts import Configurations, Constraint, Feature, Group, Summary
from aocstore.analysis.features.tree import Tree
from aocstore.analysis.features.variability import ROOT, Variability
from aocstore.context import ContextSource, as_context
from aocstore.support.gc_pause import no_collections
from aocstore.support.validation import check_count, check_name

_log = logging.getLogger(__name__)


class FeatureModel:
    """The result of `feature_model`. `str` gives its UVL text."""

    def __init__(self, variability: Variability) -> None:
        self._variability, self._tree = variability, Tree(variability)
        links, undecided = needed_links(variability, self._tree)
        self.root: Feature = _root(variability, self._tree)
        """The tree. Its features have the names of the attributes, as they are."""
        self.constraints: tuple[Constraint, ...] = (
            *_constraints(links, self._tree.names),
            *(Constraint("dead", (name,)) for name in variability.dead),
        )
        """The rules that follow from neither the tree nor each other, by kind and name."""
        self.undecided: int = undecided
        """At most this many constraints are redundant, as their test was cut short. Usually 0."""

    @cached_property
    def features(self) -> dict[str, Feature]:
        """Every feature of the tree by its name, in the order of the text."""
        return {feature.name: feature for feature in _walk(self.root)}

    @cached_property
    def configurations(self) -> Configurations:
        """How many configurations the model allows. The count gives up after a few seconds."""
        products = len(self._variability.rows)
        exact = counting.exact_count(self._variability, self._tree)
        total = counting.upper_bound(self._tree) if exact is None else exact
        return Configurations(products, total - products, exact is not None)

    @property
    def sizes(self) -> dict[str, int]:
        """Counts of concrete `features`, of `groups` that offer a choice, and of `constraints`."""
        kinds = Counter(group.kind for one in self.features.values() for group in one.groups)
        return {
            "features": self._variability.feature_count,
            "groups": kinds["alternative"] + kinds["or"],
            "constraints": len(self.constraints),
        }

    def summary(self) -> Summary:
        """Return `sizes`, `undecided` and `configurations` together, ready for JSON."""
        sizes, (products, others, is_exact) = self.sizes, self.configurations
        return Summary(
            features=sizes["features"],
            groups=sizes["groups"],
            constraints=sizes["constraints"],
            undecided=self.undecided,
            products=products,
            others=str(others),
            is_exact=is_exact,
        )

    @property
    def uvl(self) -> str:
        """The text in UVL. `urllib.parse.unquote` turns a name there back into the attribute."""
        return "".join(uvl.lines(self.root, self.constraints))

    def __str__(self) -> str:
        return self.uvl

    def __repr__(self) -> str:
        text = "<FeatureModel of {features:,} features, {groups:,} groups and {constraints:,} "
        return f"{text}constraints>".format(**self.sizes)


@no_collections()
def feature_model(
    context: ContextSource, min_support: int = 0, root: str = "Product"
) -> FeatureModel:
    """Read a feature model off the attribute concepts, taking each object for a product.

    The model accepts every product, and implies each implication and exclusion between two
    features that holds in all of them. Features of fewer than `min_support` products are left
    out. `root` names the abstract root. More than 5,000 attribute concepts, or 200,000 candidates
    for constraints, raise a `TooLargeError`.

    >>> from aocstore import Context
    >>> model = feature_model(Context({"mini": ["terminal"], "basic": ["window", "mouse"]}))
    >>> [(group.kind, [one.name for one in group.features]) for group in model.root.groups]
    [('alternative', ['mouse', 'terminal'])]
    """
    least = check_count(min_support, "objects as min_support")
    check_name(root, "root")
    source = as_context(context)
    _log.info("Building the feature tree")
    return FeatureModel(Variability(source, least, root))


def _root(variability: Variability, tree: Tree) -> Feature:
    """Name the nodes. The further features of a concept are mandatory below its first."""
    placed = set(tree.names)

    def feature(name: str, node: int) -> Feature:
        concept, is_first = tree.concepts[node], name == tree.names[node]
        groups = []
        if is_first and node == concept:
            equal = [other for other in variability.features[node] if other not in placed]
            if equal:
                groups.append(Group("mandatory", tuple(feature(other, node) for other in equal)))
        for kind, nodes, holder in tree.branches.get(node, ()):
            if (holder or tree.names[node]) == name:
                groups.append(Group(kind, tuple(feature(tree.names[n], n) for n in nodes)))
        support = variability.supports[concept]
        return Feature(name, support, name in variability.abstract, tuple(groups))

    root = feature(variability.root, ROOT)
    if dead := tuple(Feature(name, 0, False, ()) for name in variability.dead):
        return root._replace(groups=(*root.groups, Group("optional", dead)))
    return root


def _constraints(links: list[Link], names: list[str]) -> list[Constraint]:
    requires = {(names[a], names[b]) for kind, a, b in links if kind == "requires"}
    excludes = [sorted((names[a], names[b])) for kind, a, b in links if kind == "excludes"]
    mutual = {pair for pair in requires if pair[::-1] in requires}
    return [
        *(Constraint("equivalent", pair) for pair in sorted(mutual) if pair[0] < pair[1]),
        *(Constraint("requires", pair) for pair in sorted(requires - mutual)),
        *(Constraint("excludes", tuple(pair)) for pair in sorted(excludes)),
    ]


def _walk(feature: Feature) -> Iterator[Feature]:
    yield feature
    for group in feature.groups:
        for child in group.features:
            yield from _walk(child)
