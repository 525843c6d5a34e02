"""What a feature model means, by the definitions and by flamapy. It shares no code with ours."""

from itertools import combinations, product
from urllib.parse import unquote

from flamapy.metamodels.fm_metamodel.transformations import UVLReader
from flamapy.metamodels.pysat_metamodel.operations import PySATConfigurationsNumber
from flamapy.metamodels.pysat_metamodel.transformations import FmToPysat
from pysat.solvers import Solver

SIZES = {
    "mandatory": lambda size: [size],
    "optional": lambda size: range(size + 1),
    "alternative": lambda size: [1],
    "or": lambda size: range(1, size + 1),
}
TESTS = {
    "requires": lambda first, second: second or not first,
    "equivalent": lambda first, second: first == second,
    "excludes": lambda first, second: not (first and second),
    "dead": lambda only: not only,
}


def tree_selections(feature):
    """List the sets of names that the tree below a selected feature allows."""
    ways = [group_selections(group) for group in feature.groups]
    return [frozenset([feature.name]).union(*parts) for parts in product(*ways)]


def group_selections(group):
    return [
        frozenset().union(*parts)
        for size in SIZES[group.kind](len(group.features))
        for children in combinations(group.features, size)
        for parts in product(*map(tree_selections, children))
    ]


def broken(constraints, selection):
    return [c for c in constraints if not TESTS[c.kind](*(f in selection for f in c.features))]


class Flamapy:
    """A UVL file as flamapy reads it."""

    def __init__(self, path):
        self.model = UVLReader(str(path)).transform()
        self.formula = FmToPysat(self.model).transform()
        features = self.model.get_features()
        self.names = [unquote(one.name) for one in features if not one.is_abstract]
        self._variables = [self.formula.variables[f.name] for f in features if not f.is_abstract]

    def rejected(self, rows):
        """List the products that are no configuration."""
        literals = list(zip(self.names, self._variables, strict=True))
        with Solver(bootstrap_with=self.formula.get_all_clauses().clauses) as solver:
            return [
                row
                for row in rows
                if not solver.solve([v if name in row else -v for name, v in literals])
            ]

    def count(self):
        return PySATConfigurationsNumber().execute(self.formula).get_result()
