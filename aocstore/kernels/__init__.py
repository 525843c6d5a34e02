"""Compiled set primitives. They trust their arguments and know nothing of names, files or SQL."""
