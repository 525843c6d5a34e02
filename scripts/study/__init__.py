"""Krajca and Vychodil, Comparison of Data Structures for Computing Formal Concepts, 2009."""
