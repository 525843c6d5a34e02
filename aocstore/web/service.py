"""Decides where each call on the store runs, so that slow ones do not hold up the rest."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Coroutine
from contextlib import ExitStack, suppress

from anyio import to_thread
from starlette.exceptions import HTTPException

import aocstore
from aocstore.directory.live import leases
from aocstore.errors import BusyError, TooLargeError
from aocstore.store import Change, Store
from aocstore.store.results import Info
from aocstore.web import quotas

Edit = Callable[[Store], object]
"""Changes the store that it is given."""

_QUICK_SECONDS = 0.002
_READ_TIMEOUT = 1.0  # Readers wait only while SQLite recovers the file after a crash.


class Lane:
    """Threads for one kind of work, and a limit on the wait for one of them."""

    def __init__(self, work: str, threads: int) -> None:
        self._work, self._free = work, asyncio.Semaphore(threads)

    async def run[T](self, job: Callable[[], T]) -> T:
        """Run a job on a thread, or raise a `BusyError` if none comes free in time."""
        try:
            async with asyncio.timeout(quotas.WAIT_SECONDS):
                await self._free.acquire()
        except TimeoutError:
            raise BusyError(f"the service is busy with other {self._work}; try again") from None
        try:
            return await to_thread.run_sync(job, abandon_on_cancel=True)
        finally:
            self._free.release()


class Outcomes:
    """Settles whether a named write or its cancellation came first. Only for the event loop."""

    def __init__(self) -> None:
        self._is_kept: OrderedDict[str, bool] = OrderedDict()

    def settle(self, write_id: str, keep: bool) -> bool:
        """Tell whether the write is kept. The first call for an id decides."""
        is_kept = self._is_kept.setdefault(write_id[: quotas.WRITE_ID_LENGTH], keep)
        if len(self._is_kept) > quotas.WRITE_IDS:
            self._is_kept.popitem(last=False)
        return is_kept


class Service:
    """One store, shared by the requests of one event loop."""

    def __init__(self, path: str, read_only: bool, expects_reader: bool) -> None:
        self.read_only = read_only
        self.expects_reader = expects_reader
        """Whether someone is about to open the page. A service for programs prepares less."""
        with ExitStack() as stack:
            # Writes have a connection of their own, because a commit by another drops its caches.
            self.writer = stack.enter_context(
                aocstore.open(path, read_only, create=False, timeout=quotas.WAIT_SECONDS)
            )
            """Only for the thread that runs `write`."""
            self.store = stack.enter_context(aocstore.open(path, True, timeout=_READ_TIMEOUT))
            self.close = stack.pop_all().close
        self._reads, self._writes = Lane("reads", 8), Lane("writes", 1)
        self._counting = Lane("counts", 1)
        self._info: Info | None = None
        self.preparations: list[Callable[[], Coroutine[None, None, None]]] = []
        """Work that begins with the server, so that no first request waits for all of it."""
        self.is_stopping = False
        self.outcomes = Outcomes()
        self._written = asyncio.Event()

    async def read[T](self, question: Callable[[], T]) -> T:
        """Answer from one revision: on the event loop if that is quick, or else on a thread."""
        with suppress(TooLargeError):
            return self.store.browser.within(_QUICK_SECONDS, question)
        return await self.read_slowly(question)

    async def read_slowly[T](self, question: Callable[[], T], lane: Lane | None = None) -> T:
        """Answer from one revision, on a thread."""

        def job() -> T:
            with self.store.snapshot():
                return question()

        return await (lane or self._reads).run(job)

    async def info(self) -> Info:
        """Return the store's sizes. Counting reads every concept, so it is done once a revision."""

        def count() -> Info:
            if not self._info or self._info.revision != self.store.revision:
                self._info = self.store.info()
            return self._info

        if (known := self._info) and known.revision == self.store.revision:
            return known
        return await self.read_slowly(count, self._counting)

    async def write(self, prepare: Callable[[], Edit], revision: int | None) -> Change:
        """Run the edit that `prepare` returns. If `revision` is given, the store must be at it."""

        def job() -> Change:
            edit, store = prepare(), self.writer
            with store.transaction() as change:
                if revision is not None and revision != (now := store.revision):
                    raise HTTPException(412, f"the store is at revision {now}, not {revision}")
                edit(store)
            return change

        with leases.arriving():
            change = await self._writes.run(job)
        self._written.set()
        self._written.clear()
        return change

    async def wait_for_write(self, seconds: float) -> None:
        """Return after the next write through this service, or after `seconds`."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._written.wait()
