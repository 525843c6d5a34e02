"""The directory's public calls, which check their arguments and run in one transaction each."""

from collections.abc import Callable, Iterable, Mapping
from itertools import starmap
from typing import Any, Literal, overload

import sqlalchemy as sa

from aocstore.directory import (
    browsing,
    editing,
    matching,
    naming,
    projects,
    removal,
    schema,
    storage,
)
from aocstore.directory.component import Component, search_terms, terms
from aocstore.directory.live import leases
from aocstore.directory.live.following import Follower
from aocstore.directory.live.watch import Watch
from aocstore.directory.storage import MANUAL
from aocstore.errors import DuplicateNameError, InputError, UnknownNameError
from aocstore.store import Change, Store
from aocstore.support.gc_pause import no_collections
from aocstore.support.validation import check_name, checked, quoted


class Directory:
    """Components with services, requirements and tags, ordered by the AOC-poset of `store`.

    Each edit is one transaction, or joins `store.transaction()`, and returns the store's `Change`.
    A call that needs a component raises `UnknownNameError` if there is none of that name.
    Answers give labels: the name, or `name@version` where it is shared.
    """

    def __init__(self, store: Store) -> None:
        if not isinstance(store, Store):
            raise InputError(f"expected a Store, not {type(store).__name__} {quoted(store)}")
        self.store = store
        """The store that holds the components."""

    def _read[T](self, query: Callable[[sa.Connection], T]) -> T:
        return leases.read(self.store, query)

    def _write(self, edit: Callable[[sa.Connection], object]) -> Change:
        """Run an edit. Ended leases go in a revision before it, so that watchers see them go."""
        is_put_off = False

        def run(db: sa.Connection) -> None:
            nonlocal is_put_off
            is_put_off = self._expire(db) and not is_put_off
            if not is_put_off:
                edit(db)

        change = leases.write(self.store, run)
        return leases.write(self.store, run) if is_put_off else change

    def _expire(self, db: sa.Connection) -> bool:
        if labels := leases.lapsed(db):
            editing.remove(self.store, db, storage.by_label(db, labels))
        return bool(labels)

    @no_collections()
    def load(
        self,
        components: Iterable[Mapping[str, Any] | Component],
        drop_missing: bool = False,
        source: str | None = None,
    ) -> Change:
        """Register the components that are new or differ, in place of the source's of those names.

        `drop_missing` removes all others of the source. By default the source is the components'
        ecosystem, "mixed" if they have several, or that of `register` if they have none. Then
        another project than the source's is refused with `InputError`.
        """
        given, places = checked_components(components), projects.places_of(components)
        first, *others = {one.ecosystem for one in given} or [None]
        default = "mixed" if others else first or MANUAL
        owner = default if source is None else check_name(source, "source")

        def edit(db: sa.Connection) -> None:
            if source is None and owner != MANUAL:
                projects.check_default(owner, given, places, drop_missing, db)
            editing.load(self.store, db, given, owner, drop_missing)
            if given and (places or drop_missing):
                projects.remember(db, owner, places)

        with leases.paused(self.store, len(given)):
            return self._write(edit)

    def register(
        self,
        name: str,
        provides: Iterable[str] = (),
        requires: Iterable[str | Iterable[str]] = (),
        tags: Iterable[str] = (),
        version: str | None = None,
        data: Any = None,
        ecosystem: str | None = None,
        architecture: str | None = None,
        multi_arch: str | None = None,
        essential: bool = False,
        *,
        ttl: float | None = None,
    ) -> Change:
        """Add a component, or replace the one of that name and version. See `Component`.

        With `ttl`, it goes after that many seconds unless `renew` is called. Without, it stays.
        """
        details = version, data, ecosystem, architecture, multi_arch, essential
        one = Component.of(name, provides, requires, tags, *details)
        length = leases.check_ttl(ttl)
        return self._write(
            lambda db: leases.grant(db, editing.register(self.store, db, one, bool(length)), length)
        )

    def renew(self, name: str) -> Change:
        """Start a component's lease anew. This makes no revision.

        Raises `UnknownNameError` if the lease has ended, and `InputError` if there is none.
        """

        def edit(db: sa.Connection) -> None:
            with leases.one_moment():
                try:
                    entry = self._read(lambda db: naming.one(db, name))
                except UnknownNameError:
                    raise UnknownNameError(
                        f"the directory has no component {quoted(name)}; "
                        "if its lease has ended, register it again"
                    ) from None
                leases.renew(db, entry.key, name)

        check_name(name, "component")
        return leases.write(self.store, edit)

    def expire(self) -> Change:
        """Take the components whose lease has ended out of the order, as any other edit would."""
        return leases.write(self.store, self._expire)

    def watch(
        self, provides: Iterable[str] = (), tags: Iterable[str] = (), since: int | None = None
    ) -> Watch:
        """Follow what `find` gives. In the first update, all the present matches came.

        With `since`, give the updates after that revision instead, or raise `StaleError` if they
        are pruned. A watch never writes.
        """
        follower = Follower(self.store, provides, tags, since, eager=True)
        start = follower.revision
        return Watch(start, follower.first, follower.fetch, known=follower.read())

    def unregister(self, name: str | Iterable[str]) -> Change:
        """Remove one or several components, even if others require them.

        A name that means several versions is refused.
        """
        names = checked_names(name)
        return self._write(
            lambda db: editing.remove(self.store, db, [naming.one(db, one) for one in names])
        )

    @no_collections()
    def declare_subtype(self, sub: str, sup: str) -> Change:
        """Let each provider of the service `sub`, now or later, provide `sup` too.

        Raises `InputError` if that would make a cycle of subtypes.
        """
        import networkx as nx

        def edit(db: sa.Connection) -> None:
            above = nx.DiGraph({sub: [], sup: []} | storage.supertypes(db, [sup]))
            if nx.has_path(above, sup, sub):
                raise InputError(f"that would be a cycle: {quoted(sup)} is a {quoted(sub)} already")
            db.execute(schema.subtype.insert().prefix_with("OR IGNORE").values(sub=sub, sup=sup))
            self._reload_providers(db, sub)

        terms([sub, sup], "service")
        return self._write(edit)

    @no_collections()
    def withdraw_subtype(self, sub: str, sup: str) -> Change:
        """Undo `declare_subtype`. Raises `UnknownNameError` if the pair is not declared."""

        def edit(db: sa.Connection) -> None:
            if not db.execute(schema.subtype.delete().filter_by(sub=sub, sup=sup)).rowcount:
                raise UnknownNameError(f"{quoted(sub)} is not declared a subtype of {quoted(sup)}")
            self._reload_providers(db, sub)

        terms([sub, sup], "service")
        return self._write(edit)

    def _reload_providers(self, db: sa.Connection, service: str) -> None:
        providers = storage.by_key(db, storage.suppliers(db, [service])[service])
        editing.write(self.store, db, providers)

    def component(self, name: str) -> Component:
        """Return a component as it was registered, without the supertypes of its services."""
        check_name(name, "component")
        return self._read(lambda db: naming.one(db, name).component)

    def subtypes(self) -> list[tuple[str, str]]:
        """Return the declared (sub, sup) pairs, sorted."""
        rows = self._read(lambda db: db.execute(schema.subtype.select()).all())
        return sorted((sub, sup) for sub, sup in rows)

    @overload
    def find(
        self, provides: Iterable[str] = (), tags: Iterable[str] = (), data: Literal[False] = False
    ) -> list[str]: ...

    @overload
    def find(
        self, provides: Iterable[str] = (), tags: Iterable[str] = (), *, data: Literal[True]
    ) -> dict[str, Any]: ...

    def find(
        self, provides: Iterable[str] = (), tags: Iterable[str] = (), data: bool = False
    ) -> list[str] | dict[str, Any]:
        """Return the components with all these services and tags, the most general first.

        A component's own name counts as a service. With `data`, map each to its data.
        """

        def query(db: sa.Connection) -> list[str] | dict[str, Any]:
            labels = matching.matches(self.store, db, wanted)
            if not data:
                return labels
            found = {entry.label: entry.component.data for entry in storage.by_label(db, labels)}
            return {label: found[label] for label in labels}

        wanted = search_terms(provides, tags)
        return self._read(query)

    def nearest(
        self, provides: Iterable[str] = (), tags: Iterable[str] = ()
    ) -> dict[str, list[str]]:
        """Map each service and tag to what `find` gives without it. Empty answers are left out."""
        wanted = search_terms(provides, tags)
        return self._read(lambda db: matching.nearest(self.store, db, wanted))

    @no_collections()
    def narrowings(
        self, provides: Iterable[str] = (), tags: Iterable[str] = ()
    ) -> list[matching.Narrowing]:
        """Return the services and tags that some but not all matches have, the commonest first."""
        wanted = search_terms(provides, tags)
        counts = self._read(lambda db: browsing.term_counts(self.store, db, wanted))
        return list(starmap(browsing.narrowing, counts.items()))

    @no_collections()
    def substitutes(self, name: str, role: str | None = None) -> list[matching.Substitute]:
        """Return the other components that supply all that `name` provides, or only `role`.

        Without a role, those that supply the name itself count too. Those with the fewest extra
        requirements come first.
        """
        check_name(name, "component")
        if role is not None:
            check_name(role, "service")
        return self._read(lambda db: matching.substitutes(db, naming.every(db, name), role))

    def resolve(self, name: str | Iterable[str]) -> list[str]:
        """Return the components that one or several names mean, which `impact` takes away.

        A bare name means all its versions, and a service that is no component all its providers.
        """
        names = checked_names(name)
        return sorted({entry.label for entry in self._read(lambda db: naming.meant(db, names))})

    @no_collections()
    def impact(self, name: str | Iterable[str]) -> removal.Impact:
        """Tell which components would break if one or several components or services went."""
        names = checked_names(name)
        return self._read(lambda db: removal.Removal(db, naming.meant(db, names)).impact())

    @no_collections()
    def why(self, name: str | Iterable[str], victim: str) -> list[removal.Link]:
        """Return a shortest chain by which removing `name` breaks `victim`, or an empty list."""

        def query(db: sa.Connection) -> list[removal.Link]:
            victims = naming.every(db, victim)
            return removal.Removal(db, naming.meant(db, names)).chain(victims)

        names = checked_names(name)
        check_name(victim, "component")
        return self._read(query)

    def essential(self) -> set[str]:
        """Return the components that others may rely on without saying so, unseen by `impact`."""
        return self._read(storage.essential)

    @no_collections()
    def check(self) -> list[removal.Unmet]:
        """Return the requirements that nothing supplies, sorted by component."""
        return self._read(removal.unmet)


def checked_names(given: str | Iterable[str]) -> list[str]:
    """Check one name of a component, or several."""
    is_several = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    return checked(given, "component") if is_several else [check_name(given, "component")]


def checked_components(records: Iterable[object]) -> list[Component]:
    """Check what `load` is given."""
    if isinstance(records, str | Mapping | Component) or not isinstance(records, Iterable):
        raise InputError(f"expected a collection of components, not {quoted(records)}")
    found: dict[object, Component] = {}
    for number, record in enumerate(records, 1):
        try:
            component = Component.from_record(record)
        except InputError as error:
            raise InputError(f"component {number}: {error}") from None
        if (identity := component.identity()) in found:
            raise DuplicateNameError(f"component {number}: {quoted(component.name)} is given twice")
        found[identity] = component
    return list(found.values())
