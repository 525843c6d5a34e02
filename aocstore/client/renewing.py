"""Keeps a client's leases running."""

import logging
from dataclasses import dataclass
from threading import Condition, Thread
from time import monotonic
from typing import Any

from aocstore.client.connection import Connection
from aocstore.directory.live.leases import RENEWALS_PER_TTL
from aocstore.errors import AocStoreError, InputError, UnknownNameError

_RETRY_SECONDS = 1

_log = logging.getLogger(__name__)


@dataclass
class _Lease:
    registration: dict[str, Any]
    due: float


class Renewer:
    """Sends registrations, and renews those with a `ttl` on one thread."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._leases: dict[str, _Lease] = {}
        # It is held during requests, so that no renewal brings back what was just unregistered.
        self._turn = Condition()
        self._is_running = False

    def register(self, label: str, registration: dict[str, Any]) -> Any:
        """Send a registration, which `label` names in renewals. Return the service's answer."""
        with self._turn:
            start, answer = monotonic(), self._connection.edit("register", **registration)
            self._leases.pop(label, None)
            if ttl := registration["ttl"]:
                self._leases[label] = _Lease(registration, start + ttl / RENEWALS_PER_TTL)
                if not self._is_running:
                    self._is_running = True
                    Thread(target=self._run, name="aocstore leases", daemon=True).start()
            self._turn.notify()
            return answer

    def unregister(self, names: list[str]) -> Any:
        """Remove components and stop renewing them, even if the service cannot be told.

        If it refuses, all are still there and go on being renewed, unless the only one was gone.
        """
        with self._turn:
            before = dict(self._leases)
            for name in names:
                own = [key for key, one in before.items() if one.registration["name"] == name]
                self._leases.pop(own[0] if len(own) == 1 else name, None)
                self._leases.pop(f"{name}@", None)
            try:
                return self._connection.edit("unregister", name=names)
            except (InputError, UnknownNameError) as error:
                if len(set(names)) > 1 or not isinstance(error, UnknownNameError):
                    self._leases = before
                raise

    def stop(self) -> None:
        """Let all leases run out."""
        with self._turn:
            self._leases.clear()
            self._turn.notify()

    def _run(self) -> None:
        while True:
            with self._turn:
                if not self._leases:
                    self._is_running = False
                    return
                label, lease = min(self._leases.items(), key=lambda pair: pair[1].due)
                if (pause := lease.due - monotonic()) > 0:
                    self._turn.wait(pause)
                else:
                    self._renew(label, lease)

    def _renew(self, label: str, lease: _Lease) -> None:
        interval = lease.registration["ttl"] / RENEWALS_PER_TTL
        lease.due, shown = monotonic() + interval, label.removesuffix("@")
        try:
            try:
                self._connection.call("POST", "renew", name=label)
            except UnknownNameError:
                _log.warning("The lease of %r has ended; registering it again", shown)
                self._connection.edit("register", **lease.registration)
        except AocStoreError as error:
            _log.warning("Cannot renew the lease of %r: %s", shown, error)
            lease.due = monotonic() + min(interval, _RETRY_SECONDS)
            if isinstance(error, InputError):  # Another has registered it for good.
                del self._leases[label]
