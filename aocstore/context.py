"""A formal context: objects, attributes, and which object has which."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain, count
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aocstore.errors import InputError
from aocstore.interop import html_tables, networkx_graphs, numpy_arrays, pandas_frames
from aocstore.interop.parts import ContextParts
from aocstore.sets.bits import Packed, packed_words
from aocstore.sets.names import Names
from aocstore.sets.sparse import Family, offsets
from aocstore.support import validation

if TYPE_CHECKING:
    from bitarray import bitarray

    from aocstore.scales.table import Table


class Context:
    """A formal context: named objects, named attributes, and which object has which attribute.

    `rows` maps each object to its attributes. `attributes` are declared: they belong to the context
    even if no object has them. `data` maps objects to JSON values, which a store keeps with them.
    A context never changes, and takes memory in proportion to its incidences. Two contexts are
    equal if they have the same relation and the same declared attributes, in any order.

    >>> context = Context({"duck": ["flies", "swims"], "owl": ["flies"]}, attributes=["runs"])
    >>> context.attributes
    ('runs', 'flies', 'swims')
    >>> sorted(context.extent(["flies"]))
    ['duck', 'owl']
    """

    _table: "Table | None" = None

    def __init__(
        self,
        rows: Mapping[str, Iterable[str]],
        attributes: Iterable[str] | None = None,
        data: Mapping[str, Any] | None = None,
    ) -> None:
        if not isinstance(rows, Mapping):
            raise wrong_kind("a mapping from objects to their attributes", rows)
        objects = validation.checked(list(rows), "object")
        declared = [] if attributes is None else validation.distinct(attributes, "attribute")
        lists = [validation.listed(row, "attribute") for row in rows.values()]
        sizes = np.fromiter(map(len, lists), np.int64, len(lists))
        positions = defaultdict(count(len(declared)).__next__, zip(declared, count()))
        try:
            crosses = map(positions.__getitem__, chain.from_iterable(lists))
            items = np.fromiter(crosses, np.int32, sizes.sum())
        except TypeError:  # A name cannot be hashed. The check says which.
            validation.check_names(list(chain.from_iterable(lists)), "attribute")
            raise
        validation.check_names(positions, "attribute")
        family = Family.from_pairs(Family(offsets(sizes), items).owners(), items, len(objects))
        self._fill(objects, list(positions), family, declared, data)
        self._object_names.positions(self.data.keys())  # This refuses data for an unknown object.

    @classmethod
    def _from_rows(
        cls,
        objects: Sequence[str],
        attributes: Sequence[str],
        rows: Family,
        declared: Iterable[str] = (),
        data: Mapping[str, Any] | None = None,
    ) -> Self:
        """Make a context of checked names and ascending rows of positions, without any check."""
        context = cls.__new__(cls)
        context._fill(objects, attributes, rows, declared, data)
        return context

    @classmethod
    def from_array(
        cls,
        matrix: ArrayLike,
        objects: Iterable[str] | None = None,
        attributes: Iterable[str] | None = None,
    ) -> Self:
        """Make a context from a table of booleans, or of 0 and 1, with a row for each object.

        `matrix` is a NumPy array, nested lists or a SciPy sparse array. A missing cell (NaN or
        None) is no cross. Names default to "0", "1" and so on, and all attributes are declared.
        """
        return cls._from_rows(*numpy_arrays.from_array(matrix, objects, attributes))

    @classmethod
    def from_bitarrays(
        cls,
        rows: "Iterable[bitarray]",
        objects: Iterable[str] | None = None,
        attributes: Iterable[str] | None = None,
    ) -> Self:
        """Make a context from one bitarray for each object, all of the same length.

        An object has attribute `i` if its `row[i]` is 1, whatever the row's endianness. Names
        default to "0", "1" and so on, and all attributes are declared.
        """
        from aocstore.interop.bitarrays import from_bitarrays

        return cls._from_rows(*from_bitarrays(rows, objects, attributes))

    @classmethod
    def from_pandas(cls, frame: Any) -> Self:
        """Make a context from a data frame of booleans, or of 0 and 1, indexed by the objects.

        Labels are text, or whole numbers, which become their digits. All columns are declared.
        """
        return cls._from_rows(*pandas_frames.from_frame(frame))

    @classmethod
    def from_arrow(
        cls,
        table: Any,
        object_column: str | None = None,
        attribute_column: str | None = None,
        duplicates: Literal["error", "merge"] = "error",
    ) -> Self:
        """Make a context from an Arrow table or stream, a Polars frame or a DuckDB relation.

        Each row has an object and either a list of its attributes, one of them, or a boolean in
        a column for each. The columns are found as in a Parquet file, unless they are named here.
        `duplicates="merge"` gives an object that is in several rows the union of their crosses.
        """
        from aocstore.interop.arrow_reading import from_arrow

        parts, data = from_arrow(table, object_column, attribute_column, duplicates)
        return cls._from_rows(*parts, data)

    @classmethod
    def from_networkx(cls, graph: Any, objects: Iterable[Any] | None = None) -> Self:
        """Make a context from a bipartite graph.

        The objects are the nodes in `objects`, or else those with `bipartite=0`. A node's name is
        its `name`, or else the node itself.
        """
        return cls._from_rows(*networkx_graphs.from_graph(graph, objects))

    def _fill(
        self,
        objects: Sequence[str],
        attributes: Sequence[str],
        rows: Family,
        declared: Iterable[str],
        data: Mapping[str, Any] | None,
    ) -> None:
        self._object_names = Names("object", objects)
        self._attribute_names = Names("attribute", attributes)
        # Numba would compile each kernel again for arrays of any other type or layout.
        self._rows = Family(
            np.require(rows.starts, np.int64, ["C", "W"]),
            np.require(rows.items, np.int32, ["C", "W"]),
        )
        width = len(attributes)
        is_dense = 8 * packed_words(rows.length, width) <= sum(part.nbytes for part in self._rows)
        self._packed: Packed | None = Packed.of(self._rows, width) if is_dense else None
        """The same relation as bits, if they take no more memory than `_rows`."""
        self.declared: frozenset[str] = frozenset(declared)
        """The attributes that belong to the context even if no object has them."""
        self.data: Mapping[str, Any] = dict(data or {})
        """The JSON value of each object that has one."""

    @property
    def objects(self) -> tuple[str, ...]:
        """The names of the objects, in the order in which they were given."""
        return self._object_names.values

    @property
    def attributes(self) -> tuple[str, ...]:
        """The names of the attributes: the declared ones, then the others as they first occur."""
        return self._attribute_names.values

    @property
    def incidence_count(self) -> int:
        """The number of crosses, that is, of pairs of an object and an attribute that it has."""
        return len(self._rows.items)

    @cached_property
    def _columns(self) -> Family:
        """For each attribute, the positions of its objects."""
        return self._rows.transposed(len(self.attributes))

    def intent(self, objects: Iterable[str]) -> frozenset[str]:
        """Return the attributes that all of `objects` have."""
        return self._attribute_names.common_to(self._rows, self._object_names.positions(objects))

    def extent(self, attributes: Iterable[str]) -> frozenset[str]:
        """Return the objects that have all of `attributes`."""
        return self._object_names.common_to(
            self._columns, self._attribute_names.positions(attributes)
        )

    def transpose(self) -> Self:
        """Swap objects and attributes. All the new attributes are declared; data is dropped."""
        objects = self._attribute_names.alike(self.attributes)
        return self._from_rows(objects, self.objects, self._columns, self.objects)

    def to_array(self) -> NDArray[np.bool_]:
        """Return a NumPy array of booleans, with a row for each object."""
        return numpy_arrays.to_array(self._rows, len(self.attributes))

    def to_scipy(self) -> Any:
        """Return a `scipy.sparse.csr_array` of booleans, with a row for each object."""
        return numpy_arrays.to_scipy(self._rows, len(self.attributes))

    def to_bitarrays(self, endian: Literal["big", "little"] = "big") -> "list[bitarray]":
        """Return a bitarray for each object, in which bit `i` stands for `attributes[i]`."""
        from aocstore.interop.bitarrays import to_bitarrays

        return to_bitarrays(self._rows, len(self.attributes), endian)

    def to_pandas(self, sparse: bool | None = None) -> Any:
        """Return a data frame of booleans. By default it is sparse only past 100 million cells."""
        return pandas_frames.to_frame(self._parts(), sparse)

    def to_arrow(self, layout: Literal["lists", "pairs"] = "lists") -> Any:
        """Return a `pyarrow.Table` with a row for each object, or for each pair.

        It has the columns of a Parquet file, so `from_arrow` gives back the data and the declared
        attributes too.
        """
        from aocstore.interop.arrow_writing import to_batches

        return to_batches(self._parts(), self.data, layout).read_all()

    def to_networkx(self) -> Any:
        """Return a bipartite graph on the nodes ("object", name) and ("attribute", name)."""
        return networkx_graphs.to_graph(self._parts())

    def _parts(self) -> ContextParts:
        return ContextParts(self.objects, self.attributes, self._rows, self.declared)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Context):
            return NotImplemented
        if (
            self.declared != other.declared
            or len(self.objects) != len(other.objects)
            or self.incidence_count != other.incidence_count
        ):
            return False
        objects = self._object_names.found(other.objects)
        attributes = self._attribute_names.found(other.attributes)[other._rows.items]
        if (objects < 0).any() or (attributes < 0).any():
            return False
        rows = Family.from_pairs(objects[other._rows.owners()], attributes, len(objects))
        return np.array_equal(rows.starts, self._rows.starts) and np.array_equal(
            rows.items, self._rows.items
        )

    def __repr__(self) -> str:
        return f"<Context of {self._sizes()}>"

    def _repr_html_(self) -> str:
        """Give Jupyter a cross table."""
        return html_tables.to_html(self._parts(), self._sizes())

    def _sizes(self) -> str:
        return (
            f"{len(self.objects):,} objects, {len(self.attributes):,} attributes "
            f"and {self.incidence_count:,} incidences"
        )


class ContextHolder(ABC):
    """A store, as the layers below it see it when they want its context."""

    @abstractmethod
    def context(self) -> Context: ...


ContextSource = Context | ContextHolder
"""What a public function takes for a context, and passes through `as_context`."""


def as_context(source: ContextSource) -> Context:
    """Return a context as it is, or a snapshot of a store's. Refuse anything else."""
    if isinstance(source, ContextHolder):
        return source.context()
    if not isinstance(source, Context):
        raise wrong_kind("a Context or a Store", source)
    return source


def wrong_kind(expected: str, given: object) -> InputError:
    """Make the error for a value in the place of a context, with the way to convert it."""
    kind, advice = type(given).__name__, ""
    if hasattr(given, "columns"):
        convert = "from_pandas" if hasattr(given, "iloc") else "from_arrow"
        advice = f"; use Context.{convert} for a table of crosses, or aocstore.scale for values"
    elif isinstance(given, str | PathLike):
        advice = "; use aocstore.read for a context file, or aocstore.open for a store"
    return InputError(f"expected {expected}, not {kind}{advice}")
