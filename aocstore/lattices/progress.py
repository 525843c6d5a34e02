"""Count the concepts that a long search has found, and log it now and then."""

import logging
from threading import Lock
from time import monotonic

_log = logging.getLogger(__name__)
_INTERVAL = 0.2  # seconds


class Tally:
    def __init__(self) -> None:
        self.total = 0
        self._due = monotonic() + _INTERVAL
        self._lock = Lock()

    def add(self, concepts: int) -> None:
        with self._lock:
            self.total += concepts
            if monotonic() >= self._due:
                self._due = monotonic() + _INTERVAL
                _log.info("Found %s concepts", f"{self.total:,}")
