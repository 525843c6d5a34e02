"""Listens, and runs the application until a signal ends it."""

import asyncio
import gc
import logging
import socket
import sys
from collections.abc import Callable
from contextlib import closing
from types import FrameType

import uvicorn
from starlette.types import ASGIApp

from aocstore.errors import InputError
from aocstore.web import quotas
from aocstore.web.app import create_app
from aocstore.web.exposure import Exposure
from aocstore.web.routes.live import keep_expiring
from aocstore.web.service import Service


def serve(
    path: str,
    port: int,
    exposure: Exposure,
    read_only: bool,
    expects_reader: bool,
    announce: Callable[[str], None],
) -> None:
    """Serve a store. `announce` gets the address as soon as clients can connect."""
    with closing(Service(path, read_only, expects_reader)) as service:
        run(create_app(service, exposure), port, exposure, announce, service)


def run(
    app: ASGIApp,
    port: int,
    exposure: Exposure,
    announce: Callable[[str], None],
    service: Service | None = None,
) -> None:
    """Run an application, and the timer of its service, until a signal comes."""

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            if service:
                self.timer = asyncio.create_task(keep_expiring(service))
                self.preparing = [asyncio.create_task(work()) for work in service.preparations]
            gc.freeze()  # Otherwise each full collection would stall requests to scan the imports.
            announce(exposure.url(listener.getsockname()[1]))

        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            logging.getLogger("uvicorn.error").disabled = True  # It would report cut-off requests.
            if service:
                service.is_stopping = True
            super().handle_exit(sig, frame)

    tls = exposure.tls()
    config = uvicorn.Config(
        app,
        # The default loop on Windows stops listening if a client leaves while it is being accepted.
        loop="asyncio:SelectorEventLoop",
        http="h11",  # httptools refuses the URL of a long name.
        h11_max_incomplete_event_size=quotas.HEAD_BYTES,
        ssl_context_factory=(lambda *_: tls) if tls else None,
        ws="none",
        lifespan="off",
        log_config=None,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=quotas.STALLED_SECONDS,
        timeout_graceful_shutdown=1,
    )
    # The loop releases the GIL at each call into SQLite, and a busy thread may then hold it for one
    # switch interval. A short interval keeps small reads quick.
    sys.setswitchinterval(0.0005)
    with _listen(exposure, port) as listener:
        Server(config).run([listener])


def _listen(exposure: Exposure, port: int) -> socket.socket:
    address = exposure.address
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    try:
        listener = socket.create_server((str(address), port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0].lower()
        raise InputError(
            f"cannot listen on port {port} of {address}: {cause}; try another --port or --host"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Connections inherit it.
    return listener
