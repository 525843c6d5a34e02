"""The public face of a store: checks each argument once, then runs it in a transaction."""

import os
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import sqlalchemy as sa

from aocstore.builders import INDEPENDENT, Algorithm
from aocstore.context import Context, ContextSource, as_context
from aocstore.errors import InputError
from aocstore.incremental.order import Node
from aocstore.lattices import MAX_CONCEPTS, LatticeAlgorithm
from aocstore.poset import Concept, Poset, PosetHolder
from aocstore.scales.choice import Choice
from aocstore.scales.scale import Kind
from aocstore.scales.scales import Scales
from aocstore.scales.table import cells_of, values_of
from aocstore.store.change import Change
from aocstore.store.checking import repair, verify
from aocstore.store.order import lookups, neighbours, snapshot
from aocstore.store.order.session import Session
from aocstore.store.order.values import decoded
from aocstore.store.reading import queries, targets
from aocstore.store.reading.browser import Browser
from aocstore.store.results import Info, StoredObject, StoredTarget
from aocstore.store.scaling import edits
from aocstore.store.sqlite import backup
from aocstore.store.transactions import Transactions
from aocstore.store.writing import attributes as attribute_edits
from aocstore.store.writing import log
from aocstore.support.gc_pause import no_collections
from aocstore.support.validation import (
    check_count,
    check_name,
    check_path,
    checked,
    quoted,
)

if TYPE_CHECKING:
    from aocstore.lattices.streaming import Pair


_KEEP: Any = object()


def open(
    path: str | os.PathLike[str], readonly: bool = False, create: bool = True, timeout: float = 60.0
) -> "Store":
    """Open a store, creating a missing file unless `readonly` or not `create`.

    `timeout` is how many seconds an edit waits for other writers.
    """
    if not isinstance(timeout, int | float) or not timeout >= 0:
        raise InputError(f"expected a timeout in seconds, not {quoted(timeout)}")
    return Store(
        Transactions(Path(os.path.realpath(_checked_path(path))), readonly, create, timeout)
    )


def _checked_path(path: object) -> Path:
    text = check_path(path)
    if text == ":memory:" or text.endswith((os.sep, "/")):
        raise InputError(f"expected the path of a file, not {quoted(text)}")
    return Path(text)


class Store(PosetHolder):
    """A context and its AOC-poset in one file. Threads may share it.

    Each edit is one durable transaction, unless it is inside `transaction()`. Each read sees one
    revision. `len` counts the objects, and `name in store` looks for one. Even an empty store is
    true.
    """

    def __init__(self, transactions: Transactions) -> None:
        self._transactions = transactions
        self._read, self._write = transactions.read, transactions.write
        self.browser = Browser(transactions)
        """Name search, counts for narrowing, and concepts in pages."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Store {str(self.path)!r}>"

    def __len__(self) -> int:
        return self._read(lookups.count_objects)

    def __bool__(self) -> bool:
        return True

    def __contains__(self, name: object) -> bool:
        try:
            checked_name = check_name(name, "object")
        except InputError:
            return False
        return self.has_object(checked_name)

    def close(self) -> None:
        """Close all connections. A call that is under way in another thread still finishes."""
        self._transactions.close()

    @property
    def path(self) -> Path:
        """The store's file, with links resolved."""
        return self._transactions.path

    @property
    def revision(self) -> int:
        """The number of transactions that have changed the store."""
        return self._read(lambda session: session.revision)

    @property
    def log_start(self) -> int:
        """The oldest revision that `changes` can start from."""
        return self._read(log.start)

    def transaction(self) -> AbstractContextManager[Change]:
        """Make this thread's edits in the block one revision, or none if it raises.

        Blocks nest, and one that fails undoes only its own edits.
        """
        return self._transactions.transaction()

    def snapshot(self) -> AbstractContextManager[None]:
        """Let this thread's reads in the block see one revision, whatever others write."""
        return self._transactions.snapshot()

    @no_collections()
    def load(self, context: ContextSource, rescale: bool = False) -> Change:
        """Add or replace the objects of `context`. One that has no data there keeps its own.

        A scaled table brings its values, and its columns take the scales that the store has for
        them. Options that contradict those are refused, unless `rescale` applies them to all rows.
        Rows that had no names get numbers that no stored object has.
        """
        context = as_context(context)
        return self._write(lambda session: edits.load(session, context, rescale))

    def add_object(self, name: str, attributes: Iterable[str] = (), data: Any = None) -> Change:
        """Add an object under a new name, with any JSON value as its data."""
        return self._put(name, attributes, data, replace=False)

    def set_object(self, name: str, attributes: Iterable[str] = (), data: Any = _KEEP) -> Change:
        """Add or replace an object. It keeps its data unless `data` is given."""
        return self._put(name, attributes, data, replace=True)

    def _put(self, name: str, attributes: Iterable[str], data: Any, replace: bool) -> Change:
        check_name(name, "object")
        row, given = checked(attributes, "attribute"), {} if data is _KEEP else {name: data}
        return self._write(lambda session: edits.put_object(session, name, row, given, replace))

    def set_row(
        self,
        name: str,
        values: Mapping[str, object],
        data: Any = _KEEP,
        attributes: Iterable[str] = (),
    ) -> Change:
        """Add or replace an object by its value in each column, which the store then scales.

        A column that is left out is empty. The object keeps its data unless `data` is given.
        `attributes` are those that it has beside the ones of its values.
        """
        check_name(name, "object")
        cells, given = cells_of(name, values), {} if data is _KEEP else {name: data}
        plain = checked(attributes, "attribute")
        return self._write(lambda session: edits.set_row(session, name, cells, plain, given))

    def remove_object(self, name: str) -> Change:
        """Remove an object, and any attribute that only it had and that no user has declared."""
        check_name(name, "object")
        return self._write(lambda session: edits.remove_object(session, name))

    @no_collections()
    def add_attribute(self, name: str, objects: Iterable[str] = ()) -> Change:
        """Declare an attribute, new or not, and give it to these objects."""
        check_name(name, "attribute")
        owners = checked(objects, "object")
        return self._write(lambda session: edits.add_attribute(session, name, owners))

    @no_collections()
    def remove_attribute(self, name: str) -> Change:
        """Take an attribute from all objects, and withdraw its declaration."""
        check_name(name, "attribute")
        return self._write(lambda session: edits.remove_attribute(session, name))

    @property
    def scales(self) -> Scales:
        """A mapping from each column of the stored tables to its `Scale`."""
        return self._read(lambda session: session.values.scales)

    @no_collections()
    def rescale(
        self,
        scale: Kind | None = None,
        *,
        columns: Mapping[str, Kind] | None = None,
        orders: Mapping[str, Iterable[object]] | None = None,
        cuts: Mapping[str, Iterable[object]] | None = None,
        missing: Iterable[object] | None = None,
        decimal: str | None = None,
    ) -> Change:
        """Scale the stored values anew, by the options of `aocstore.scale`.

        What is not named stays, but a column whose scale is named has only the cuts given here.
        """
        choice = Choice(scale, columns or {}, orders or {}, cuts or {}, missing, decimal)
        return self._write(lambda session: edits.rescale(session, choice))

    @no_collections()
    def rebuild(self, algorithm: Algorithm = "auto") -> Change:
        """Repair the order from the relation. A sound store does not change."""
        return self._write(lambda session: repair.rebuild(session, algorithm))

    def verify(self, algorithm: Algorithm | Literal["all"] = "auto") -> verify.Report:
        """Check the file, each intent and label against the rows, and the order against a build.

        By default the builder is another than the one that wrote the order. "all" takes three.
        """
        algorithms = INDEPENDENT if algorithm == "all" else (algorithm,)
        return self._read(lambda session: verify.verify(session, algorithms))

    def read_tables[T](self, query: Callable[[sa.Connection], T]) -> T:
        """Call an application's `query` with a SQLAlchemy connection, and return its result.

        The query, and any call of this store inside it, sees one revision. It must fetch its rows
        before it returns, and leave the transaction and the connection open.
        """
        return self._read(lambda session: query(session.connection))

    def write_tables(self, application: str, edit: Callable[[sa.Connection], object]) -> Change:
        """Call `edit` with a SQLAlchemy connection, in a transaction that the store commits.

        `edit` may change the application's own tables and this store's objects. The objects that
        it adds belong to `application`, and no other edit may replace them. Any edit may remove
        them, so the tables should follow through foreign keys on `object.name`.
        """

        def run(session: Session) -> None:
            outer, session.application = session.application, application
            try:
                edit(session.connection)
            finally:
                session.application = outer

        with self.transaction() as change:
            self._write(run)
        return change

    def info(self) -> Info:
        """Count the objects, attributes, incidences, concepts and edges."""
        return self._read(Session.info)

    def context(self) -> Context:
        """Read the whole relation into memory. The result outlives the store."""
        return self._read(snapshot.read_context)

    def poset(self) -> Poset:
        """Read the whole order into memory, with the stored ids. The result outlives the store."""
        return self._read(snapshot.read_poset)

    def concepts(
        self,
        algorithm: LatticeAlgorithm = "auto",
        min_support: int = 0,
        *,
        below: Iterable[str] = (),
        after: Iterable[str] | None = None,
        workers: int | None = None,
    ) -> "Generator[Pair]":
        """Apply `aocstore.concepts` to a snapshot. The search holds no lock on the store."""
        from aocstore.lattices.api import concepts

        return concepts(self, algorithm, min_support, below=below, after=after, workers=workers)

    def count_concepts(
        self,
        algorithm: LatticeAlgorithm = "auto",
        min_support: int = 0,
        workers: int | None = None,
        executor: Executor | None = None,
        *,
        below: Iterable[str] = (),
    ) -> int:
        """Apply `aocstore.count_concepts` to a snapshot."""
        from aocstore.lattices.api import count_concepts

        return count_concepts(self, algorithm, min_support, workers, executor, below=below)

    def lattice(
        self,
        algorithm: LatticeAlgorithm = "auto",
        min_support: int = 0,
        *,
        below: Iterable[str] = (),
        workers: int | None = None,
        max_concepts: int = MAX_CONCEPTS,
    ) -> Poset:
        """Apply `aocstore.lattice` to a snapshot."""
        from aocstore.lattices.api import lattice

        return lattice(
            self, algorithm, min_support, below=below, workers=workers, max_concepts=max_concepts
        )

    def changes(self, since: int = 0, limit: int | None = None) -> list[Change]:
        """Return the changes after revision `since`, oldest first."""
        most = None if limit is None else check_count(limit, "changes")
        return self._read(lambda session: log.read_changes(session, since, most))

    def prune(self, keep: int = 0) -> None:
        """Drop all but the last `keep` changes from the log. The revision stays as it is."""
        keep = check_count(keep, "changes to keep")
        self._write(lambda session: log.prune(session, keep))

    def backup(self, target: str | os.PathLike[str], overwrite: bool = False) -> int:
        """Copy one revision to a new file, whole or not at all, and return that revision."""
        if self._transactions.in_transaction:
            raise InputError("a backup cannot be taken inside a transaction")
        path = _checked_path(target)
        return self._read(lambda s: backup.backup(s.connection, self.path, path, overwrite))

    def has_object(self, name: str) -> bool:
        """Tell whether there is an object of this name."""
        check_name(name, "object")
        return self._read(lambda session: lookups.find_object(session, name) is not None)

    def has_attribute(self, name: str) -> bool:
        """Tell whether there is an attribute of this name."""
        check_name(name, "attribute")
        return self._read(lambda session: session.attributes.keys([name]) != [None])

    def get_object(self, name: str) -> StoredObject:
        """Return an object with its attributes and its data."""

        def query(session: Session) -> StoredObject:
            _, row, data, _ = lookups.require_object(session, name)
            attributes = frozenset(attribute_edits.row_names(session, row))
            value = data and snapshot.decoded_data([name], [data])[name]
            return StoredObject(name, attributes, value)

        check_name(name, "object")
        return self._read(query)

    def get_row(self, name: str) -> dict[str, str]:
        """Return an object's value in each column where it has one, as `set_row` takes it."""
        check_name(name, "object")
        stored = self._read(lambda session: lookups.require_object(session, name))
        return values_of(decoded([stored.cells])[0])

    def target(self, attribute: str) -> StoredTarget | None:
        """Return where a [relational](relational.md) attribute leads, or None for a plain one."""
        check_name(attribute, "attribute")
        return self._read(lambda session: targets.target_of(session, self.path, attribute))

    def find(self, attributes: Iterable[str]) -> list[str]:
        """Return the sorted names of the objects that have all of `attributes`.

        A scaled column can be compared with any value, as in "eggs<=9" or "mass>4000".
        """
        wanted = checked(attributes, "attribute")
        return self._read(lambda session: queries.find(session, wanted))

    def classify(self, attributes: Iterable[str]) -> queries.Placement:
        """Tell where a row would sit. A threshold brings the looser ones. Writes nothing."""
        row = checked(attributes, "attribute")
        return self._read(lambda session: queries.classify(self._transactions, session, row))

    def object_concept(self, name: str) -> Concept:
        """Return the concept that introduces an object, without reading the whole order."""
        check_name(name, "object")
        return self._concept(lambda session: lookups.object_node(session, name))

    def attribute_concept(self, name: str) -> Concept:
        """Return the concept that introduces an attribute, without reading the whole order."""
        check_name(name, "attribute")
        return self._concept(lambda session: lookups.attribute_node(session, name))

    def concept(self, concept_id: int) -> Concept:
        """Return the concept with an id, without reading the whole order."""
        return self._concept(lambda session: queries.require_concept(session, concept_id))

    def top_concepts(self) -> tuple[Concept, ...]:
        """Return the concepts with no parent."""
        return self._read(lambda s: queries.concepts(self._transactions, s, neighbours.tops(s)))

    def _concept(self, locate: Callable[[Session], Node]) -> Concept:
        return self._read(lambda s: queries.looked_up(self._transactions, s, locate(s)))
