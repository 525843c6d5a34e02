"""A small shop with some duplication, for the examples of `aocstore classes`."""
