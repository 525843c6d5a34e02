"""Answers in pages, ready for JSON, for programs that show a part of a large store."""

from collections.abc import Callable, Iterable, Mapping
from time import thread_time
from typing import NotRequired, TypedDict

from aocstore.errors import InputError, StorageError, TooLargeError
from aocstore.store.order import lookups
from aocstore.store.order import neighbours as around
from aocstore.store.order.session import Session
from aocstore.store.reading import paging, queries, summaries, targets
from aocstore.store.reading.paging import Page
from aocstore.store.reading.search import Count, Hit, names_like, narrowings
from aocstore.store.reading.summaries import Covers, Summary
from aocstore.store.reading.targets import Link
from aocstore.store.sqlite.schema import BOTTOM
from aocstore.store.transactions import Transactions
from aocstore.support.validation import check_count, check_name, checked, quoted

_STEPS = 2000  # of SQLite's machine between two looks at the clock


class Details(TypedDict):
    """A concept with its neighbours. Names are sorted."""

    revision: int
    id: int
    extent: Page[str]
    intent: Page[str]
    own_objects: Page[str]
    own_attributes: Page[str]
    parents: Page[Summary]
    children: Page[Summary]
    targets: NotRequired[dict[str, Link]]
    """Where the relational attributes on these pages lead, if there are any."""


class Classification(TypedDict):
    """Where a row would sit, and which of its attributes the store lacks."""

    revision: int
    concept: Summary | None
    parents: list[Summary]
    children: list[Summary]
    unknown: list[str]
    parents_total: int
    children_total: int
    unknown_total: int


class Browser:
    """Each call reads one revision.

    Concepts with most own attributes come first, then those with most own objects.
    """

    def __init__(self, transactions: Transactions) -> None:
        self._transactions, self._read = transactions, transactions.read

    def within[T](self, seconds: float, question: Callable[[], T]) -> T:
        """Run any reads on one revision, or raise `TooLargeError` past this much CPU time."""

        def query(session: Session) -> T:
            deadline = thread_time() + seconds
            session.db.set_progress_handler(lambda: thread_time() >= deadline, _STEPS)
            try:
                return question()
            except StorageError:
                if thread_time() < deadline:
                    raise
                raise TooLargeError(f"the question takes more than {seconds} s") from None
            finally:
                session.db.set_progress_handler(None, 0)

        if self._transactions.in_transaction:
            raise InputError("a read inside a transaction cannot be cut short")
        return self._read(query)

    def object_concept_id(self, name: str) -> int:
        """Return the id of the concept that introduces an object."""
        check_name(name, "object")
        return self._read(lambda session: lookups.object_node(session, name).id)

    def attribute_concept_id(self, name: str) -> int:
        """Return the id of the concept that introduces an attribute."""
        check_name(name, "attribute")
        return self._read(lambda session: lookups.attribute_node(session, name).id)

    def link(self, attribute: str) -> Link | None:
        """Like `Store.target`, with no path."""
        check_name(attribute, "attribute")
        return self._read(lambda session: targets.links(session, [attribute]).get(attribute))

    def search(self, text: str, limit: int = 20) -> list[Hit]:
        """Find names in any letter case: equal ones, prefixes, then the rest; short ones first."""
        return self.matches(text, 0, limit)["items"]

    def matches(
        self, text: str, offset: int = 0, limit: int = 20, labels: Mapping[str, str] | None = None
    ) -> Page[Hit]:
        """Return a page of `search`, with the number of names that hold every word of `text`.

        The attributes in `labels` are found by their labels in place of their names.
        """
        if not isinstance(text, str):
            raise InputError(f"expected a text to search for, not {quoted(text)}")
        if text:
            check_name(text, "searched")
        _check_counts(offset, limit)
        return self._read(lambda session: names_like(session, text, offset, limit, labels or {}))

    def find(self, attributes: Iterable[str], offset: int = 0, limit: int = 100) -> Page[str]:
        """Return a page of `Store.find`."""
        wanted = checked(attributes, "attribute")
        _check_counts(offset, limit)
        if not wanted:
            return self._read(lambda s: paging.objects_with(s, frozenset(), offset, limit))
        return self._read(lambda s: paging.page(queries.find(s, wanted), offset, limit))

    def narrowings(self, attributes: Iterable[str], limit: int = 100) -> Page[Count]:
        """Count the attributes that some but not all of the matches have, the most common first."""
        wanted = checked(attributes, "attribute")
        _check_counts(limit)
        return self._read(lambda s: narrowings(s, wanted, limit))

    def tops(self, offset: int = 0, limit: int = 100) -> Page[Summary]:
        """Return a page of the concepts with no parent."""
        _check_counts(offset, limit)
        return self._read(lambda s: summaries.page(s, around.tops(s), offset, limit))

    def covers(self, concept_ids: Iterable[int]) -> list[Covers]:
        """Return the edges among some concepts, and their numbers of parents and children.

        An id that names no concept is left out.
        """
        ids = sorted({check_count(one, "concepts as an id") for one in concept_ids})
        return self._read(lambda session: summaries.covers(session, ids))

    def classify(self, attributes: Iterable[str], limit: int = 100) -> Classification:
        """Like `Store.classify`, with at most `limit` items in each list."""

        def query(session: Session) -> Classification:
            node, parents, children, unknown = around.place(session, row)
            return {
                "revision": session.revision,
                "concept": summaries.page(session, [node.key], 0, 1)["items"][0] if node else None,
                "parents": summaries.page(session, parents, 0, limit)["items"],
                "children": summaries.page(session, children, 0, limit)["items"],
                "unknown": sorted(unknown)[:limit],
                "parents_total": len(parents),
                "children_total": len(children),
                "unknown_total": len(unknown),
            }

        row = checked(attributes, "attribute")
        _check_counts(limit)
        return self._read(query)

    def concept(
        self,
        concept_id: int,
        offset: int = 0,
        limit: int = 100,
        neighbours: int = 20,
        parents_offset: int = 0,
        children_offset: int = 0,
    ) -> Details:
        """Describe a concept, with a page of each list of names and of each kind of neighbour."""

        def query(session: Session) -> Details:
            node = queries.require_concept(session, concept_id)
            wanted = None if node.key == BOTTOM else node.intent
            own_objects = sorted(lookups.objects_of(session, [node.key]))
            parents, children = around.parents_of(session, node), around.children_of(session, node)
            details: Details = {
                "revision": session.revision,
                "id": node.id,
                "extent": paging.objects_with(session, wanted, offset, limit),
                "intent": paging.intent(session, node, offset, limit),
                "own_objects": paging.page(own_objects, offset, limit),
                "own_attributes": paging.attributes(session, node.attributes, offset, limit),
                "parents": summaries.page(session, parents, parents_offset, neighbours),
                "children": summaries.page(session, children, children_offset, neighbours),
            }
            shown = details["intent"]["items"] + details["own_attributes"]["items"]
            if links := targets.links(session, shown):
                details["targets"] = links
            return details

        _check_counts(offset, limit, neighbours, parents_offset, children_offset)
        return self._read(query)


def _check_counts(*numbers: int) -> None:
    for number in numbers:
        check_count(number, "items")
