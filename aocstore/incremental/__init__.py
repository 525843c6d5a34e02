"""Ares: patch an AOC-poset as rows come and go. Pure logic, with no SQL and no compiled code."""
