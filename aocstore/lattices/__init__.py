"""The whole concept lattice, on demand."""
