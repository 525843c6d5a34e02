"""Tables for the tests of every builder, and their posets by the definition."""

import numpy as np
from hypothesis import strategies as st

from tests.oracle import by_definition

AROUND_A_WORD = [63, 64, 65, 127, 128, 129]


@st.composite
def tables(draw, heights, widths):
    """Draw tables with equal, nested, empty and full lines on both sides."""
    shape = draw(heights), draw(widths)
    generator = np.random.default_rng(draw(st.integers(0, 2**32)))
    cells = generator.random(shape) < draw(st.sampled_from([0.03, 0.3, 0.5, 0.9, 0.98]))
    for lines in (cells, cells.T) if cells.size else ():
        positions = st.integers(0, len(lines) - 1)
        for kind, target, source in draw(
            st.lists(st.tuples(st.integers(0, 4), positions, positions), max_size=4)
        ):
            line, other = lines[target], lines[source]
            line[:] = [False, True, other, line & other, line | other][kind]
    return cells.T if draw(st.booleans()) else cells


small_tables = tables(st.integers(0, 9), st.integers(0, 9))
tables_around_a_word = tables(st.integers(1, 12), st.sampled_from(AROUND_A_WORD))


def true_poset(cells):
    """Describe the poset of a table, with the names that `Context.from_array` gives."""
    rows = {str(g): [str(m) for m in np.flatnonzero(row)] for g, row in enumerate(cells)}
    return by_definition(rows, [str(m) for m in range(cells.shape[1])])


def arrays(diagram):
    return [part.tolist() for part in (*diagram[:2], *diagram.covers)]
