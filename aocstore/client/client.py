"""The calls of `Directory`, over HTTP."""

import ssl
from collections.abc import Iterable, Mapping
from typing import Any, Literal, Self, overload
from urllib.parse import quote
from weakref import WeakSet

from aocstore.client.connection import Connection
from aocstore.client.listening import Listener
from aocstore.client.renewing import Renewer
from aocstore.directory import Component, Impact, Link, Narrowing, Substitute, Unmet, Watch
from aocstore.directory.component import terms
from aocstore.directory.directory import checked_components, checked_names
from aocstore.directory.live.leases import check_ttl
from aocstore.store import Change
from aocstore.support.validation import check_name

_ALL = 2**53 - 1  # As a limit, it gets a whole answer from one revision.


class Client:
    """The directory of a running service, with the calls, answers and errors of `Directory`.

    It renews the leases that it takes, and its watches reconnect. Other calls are sent once, and
    raise `ServiceError` if there is no answer in `timeout` seconds. `tls` says which certificates
    to trust, in place of the system's. Threads may share a client.
    """

    def __init__(
        self, url: str, token: str, *, tls: ssl.SSLContext | None = None, timeout: float = 45.0
    ) -> None:
        self._connection = Connection(url, token, tls, timeout)
        self._renewer = Renewer(self._connection)
        self._watches: WeakSet[Watch] = WeakSet()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the watches, and let the leases run out. To leave at once, `unregister` first."""
        self._renewer.stop()
        for watch in list(self._watches):
            watch.close()
        self._connection.close()

    def load(
        self,
        components: Iterable[Mapping[str, Any] | Component],
        drop_missing: bool = False,
        source: str | None = None,
    ) -> Change:
        """As `Directory.load`, within the service's limit on a body."""
        records = [one.record() for one in checked_components(components)]
        if source is not None:
            check_name(source, "source")
        body = {"components": records, "drop_missing": drop_missing, "source": source}
        return Change.from_dict(self._connection.call("POST", "components", body))

    def register(
        self,
        name: str,
        provides: Iterable[str] = (),
        requires: Iterable[str | Iterable[str]] = (),
        tags: Iterable[str] = (),
        *details: Any,
        ttl: float | None = None,
        **named: Any,
    ) -> Change:
        """As `Directory.register`. A lease is renewed until `unregister` or `close`.

        If it ends all the same, as in a long outage, the component is registered again.
        """
        one = Component.of(name, provides, requires, tags, *details, **named)
        label = f"{name}@{one.version or ''}"  # The bare name could mean another's version.
        registration = {**one.record(), "ttl": check_ttl(ttl)}
        return Change.from_dict(self._renewer.register(label, registration))

    def renew(self, name: str) -> Change:
        """As `Directory.renew`."""
        check_name(name, "component")
        return Change.from_dict(self._connection.call("POST", "renew", name=name))

    def expire(self) -> Change:
        """As `Directory.expire`. The service's timer does this too."""
        return Change.from_dict(self._connection.edit("expire"))

    def unregister(self, name: str | Iterable[str]) -> Change:
        """As `Directory.unregister`."""
        return Change.from_dict(self._renewer.unregister(checked_names(name)))

    def declare_subtype(self, sub: str, sup: str) -> Change:
        """As `Directory.declare_subtype`."""
        terms([sub, sup], "service")
        return Change.from_dict(self._connection.edit("declare_subtype", sub=sub, sup=sup))

    def withdraw_subtype(self, sub: str, sup: str) -> Change:
        """As `Directory.withdraw_subtype`."""
        terms([sub, sup], "service")
        return Change.from_dict(self._connection.edit("withdraw_subtype", sub=sub, sup=sup))

    def watch(
        self, provides: Iterable[str] = (), tags: Iterable[str] = (), since: int | None = None
    ) -> Watch:
        """As `Directory.watch`. After a lost connection, it resumes where it was."""
        watch = Listener(self._connection, _search(provides, tags), since).watch
        self._watches.add(watch)
        return watch

    def component(self, name: str) -> Component:
        """As `Directory.component`."""
        # A bare "." or ".." would be taken for a step in the path.
        path = quote(check_name(name, "component"), safe="").replace(".", "%2E")
        fields = self._connection.call("GET", f"components/{path}")
        del fields["revision"]
        return Component(**fields)

    def subtypes(self) -> list[tuple[str, str]]:
        """As `Directory.subtypes`."""
        return [(one["sub"], one["sup"]) for one in self._ask("subtypes")["items"]]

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
        """As `Directory.find`."""
        answer = self._ask("find", data=bool(data), **_search(provides, tags))
        return dict(answer["data"]) if data else list(answer["items"])

    def nearest(
        self, provides: Iterable[str] = (), tags: Iterable[str] = ()
    ) -> dict[str, list[str]]:
        """As `Directory.nearest`."""
        pages = self._ask("nearest", **_search(provides, tags))["nearest"]
        return {term: page["items"] for term, page in pages.items()}

    def narrowings(self, provides: Iterable[str] = (), tags: Iterable[str] = ()) -> list[Narrowing]:
        """As `Directory.narrowings`."""
        items = self._ask("narrowings", **_search(provides, tags))["items"]
        return [Narrowing(**one) for one in items]

    def substitutes(self, name: str, role: str | None = None) -> list[Substitute]:
        """As `Directory.substitutes`."""
        if role is not None:
            check_name(role, "service")
        items = self._ask("substitutes", name=check_name(name, "component"), role=role)["items"]
        return [Substitute(**one) for one in items]

    def resolve(self, name: str | Iterable[str]) -> list[str]:
        """As `Directory.resolve`."""
        names = checked_names(name)
        return list(self._ask("resolve", name=names)["items"]) if names else []

    def impact(self, name: str | Iterable[str]) -> Impact:
        """As `Directory.impact`."""
        if not (names := checked_names(name)):
            return Impact(set(), set())
        answer = self._ask("impact", name=names)
        return Impact(set(answer["direct"]["items"]), set(answer["total"]["items"]))

    def why(self, name: str | Iterable[str], victim: str) -> list[Link]:
        """As `Directory.why`."""
        answer = self._ask("why", name=checked_names(name), victim=check_name(victim, "component"))
        return [Link(**one) for one in answer["items"]]

    def essential(self) -> set[str]:
        """As `Directory.essential`."""
        return set(self._ask("essential")["items"])

    def check(self) -> list[Unmet]:
        """As `Directory.check`."""
        return [Unmet(**one) for one in self._ask("check")["items"]]

    def _ask(self, route: str, **query: Any) -> Any:
        return self._connection.call("GET", route, limit=_ALL, **query)


def _search(provides: Iterable[str], tags: Iterable[str]) -> dict[str, list[str]]:
    return {"provides": terms(provides, "service"), "tag": terms(tags, "tag")}
