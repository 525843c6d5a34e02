"""What a feature model means, by the definitions and by flamapy. It shares no code with ours."""

from itertools import combinations, product
from urllib.parse import unquote

import z3
from flamapy.metamodels.fm_metamodel.transformations import UVLReader
from flamapy.metamodels.z3_metamodel.transformations import FmToZ3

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
        self._formula = FmToZ3(self.model).transform()
        features = [one for one in self.model.get_features() if not one.is_abstract]
        self.names = [unquote(one.name) for one in features]
        self._variables = [self._formula.features[one.name].sel for one in features]

    def _solver(self):
        solver = z3.Solver(ctx=self._formula.ctx)
        solver.add(self._formula.constraints)
        return solver

    def rejected(self, rows):
        """List the products that are no configuration."""
        solver = self._solver()
        literals = [(n, v, z3.Not(v)) for n, v in zip(self.names, self._variables, strict=True)]
        return [
            row
            for row in rows
            if solver.check([on if name in row else off for name, on, off in literals]) != z3.sat
        ]

    def count(self):
        """Count the configurations, by forbidding each that is found."""
        solver, found = self._solver(), 0
        literals = [(one.sel, z3.Not(one.sel)) for one in self._formula.features.values()]
        while solver.check() == z3.sat:
            chosen, found = solver.model(), found + 1
            solver.add(z3.Or([off if z3.is_true(chosen[on]) else on for on, off in literals]))
        return found
