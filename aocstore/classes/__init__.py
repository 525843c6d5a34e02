"""Finds what a class hierarchy should factor out."""
