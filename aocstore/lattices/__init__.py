"""The whole concept lattice, on demand. NumPy and Numba load with the first search."""

ALGORITHMS = ("auto", "cbo", "nextclosure", "lindig")
MAX_CONCEPTS = 5_000_000
"""The size at which `lattice` stops, unless it is told otherwise."""
