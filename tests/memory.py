"""How much memory a call takes."""

import tracemalloc


def traced(call):
    """Return the result of a call, and the most bytes that it held at once."""
    tracemalloc.start()
    try:
        return call(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
