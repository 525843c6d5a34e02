"""Draws a poset, a context or a store into a file, or a poset into a notebook."""

from typing import TYPE_CHECKING, cast

from aocstore.builders import as_poset
from aocstore.drawing import DEPTH, NEIGHBOURS, graphviz, hasse, scene
from aocstore.errors import AocStoreError
from aocstore.formats.io.decoding import FilePath
from aocstore.formats.io.saving import check_apart
from aocstore.poset import Poset, PosetHolder, PosetSource
from aocstore.support.validation import check_count

if TYPE_CHECKING:
    from aocstore.store import Store


def draw(
    order: PosetSource,
    path: FilePath,
    format: str | None = None,
    *,
    around: str | None = None,
    depth: int = DEPTH,
    neighbours: int = NEIGHBOURS,
    names: int | None = None,
) -> None:
    """Draw a poset, or the AOC-poset of a context or a store, as SVG or PNG.

    The suffix of `path` chooses the format, unless `format` names one. With `around`, only the
    concepts within `depth` edges above or below that object or attribute are drawn, following at
    most `neighbours` edges from each; a store then reads only those concepts. A box lists at most
    `names` attributes and as many objects, or with 0 only counts them. By default a small picture
    has all its names. One that would be too large to read raises a `TooLargeError`. Drawing needs
    the extra `draw`.
    """
    format = graphviz.picture_format(path, format)
    depth = check_count(depth, "edges as depth")
    neighbours = check_count(neighbours, "neighbours", least=1)
    names = None if names is None else check_count(names, "names")

    def described(order: "Poset | Store") -> str:
        if around is not None:
            return hasse.described(scene.surroundings(order, around, depth, neighbours), names)
        if not isinstance(order, Poset):
            scene.check_size(order.info().concepts, scene.SMALLER_PART)
        return hasse.described(scene.whole(as_poset(order)), names)

    if isinstance(order, PosetHolder):
        store = cast("Store", order)  # Importing the class would load SQLAlchemy for any poset.
        check_apart(store.path, path)
        with store.snapshot():
            graph = described(store)
    else:
        graph = described(as_poset(order))
    graphviz.save(graph, path, format)


def notebook_svg(poset: Poset) -> str | None:
    """Draw a poset, or return None if it is empty or too large, or Graphviz is missing."""
    try:
        graph = hasse.described(scene.whole(poset))
        return graphviz.rendered(graph, "svg").decode() if len(poset) else None
    except AocStoreError, OSError:
        return None
