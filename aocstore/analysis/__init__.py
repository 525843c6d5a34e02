"""Scaling, clarifying and reducing a context, and the rules among its attributes.

This module stays light, so that the command line can show these defaults without loading Numba.
"""

MIN_CONFIDENCE = 0.8
SHOWN_RULES = 20
