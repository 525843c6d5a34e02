"""Benchmarks against peers measured in the same run. Run each with `python -m`."""
