"""Pictures of orders. Graphviz lays them out, through the extra `draw`."""

MAX_CONCEPTS = 200
MAX_SURROUNDING_LATTICE = 500_000  # concepts that the command builds to draw a few of them
DEPTH = 1
NEIGHBOURS = 5
NAMES = 4
