"""Reads a family: several kinds of objects, and the relations between them."""
