"""The command that serves a store over HTTP."""

import os
import secrets
from importlib.util import find_spec
from typing import Any

import click

from aocstore.cli import options, output, stores
from aocstore.errors import MissingExtraError

_PEM = click.Path(exists=True, dir_okay=False)


@click.command()
@options.store
@click.option(
    "--port",
    metavar="N",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="0 picks a free one.",
)
@click.option("--read-only", is_flag=True, help="Refuse all writes.")
@click.option(
    "--host",
    metavar="ADDRESS",
    default="127.0.0.1",
    show_default=True,
    help="The IP address to listen on. Off loopback, it needs TLS.",
)
@click.option(
    "--allow-host",
    "allowed_hosts",
    metavar="NAME",
    multiple=True,
    help="A name by which clients reach the service. Repeat it for each.",
)
@click.option("--tls-cert", "certificate", type=_PEM, help="Serve HTTPS with this PEM certificate.")
@click.option("--tls-key", "key", type=_PEM, help="Its private key, if that is in another file.")
@click.option(
    "--behind-tls-proxy",
    "behind_proxy",
    is_flag=True,
    help="State that clients come through a proxy that provides TLS.",
)
@options.as_json
def serve(path: str, port: int, read_only: bool, as_json: bool, **access: Any) -> None:
    """Serve a store and its explorer page, by default on this machine only.

    Requests need a token. Set AOCSTORE_TOKEN to choose it; otherwise a new one is part of the link.
    AOCSTORE_READ_TOKEN adds a token that can only read.

    \b
    aocstore serve zoo.db --port 8080
    """
    if not all(map(find_spec, ["fastapi", "uvicorn"])):
        raise MissingExtraError("serving", "serve")
    stores.check_store_name(path)

    from aocstore.web import server
    from aocstore.web.exposure import Exposure

    given = os.environ.get("AOCSTORE_TOKEN")
    token = given or secrets.token_urlsafe(32)
    exposure = Exposure(token, os.environ.get("AOCSTORE_READ_TOKEN") or None, **access)

    def announce(address: str) -> None:
        link = f"{address}/" if given else f"{address}/#token={token}"
        output.result(as_json, {"url": link}, link)
        source = " The token is that in AOCSTORE_TOKEN." if given else ""
        output.note(f"Serving {path}{', read-only' * read_only}.{source} Ctrl-C stops.")

    server.serve(path, port, exposure, read_only, not given, announce)


COMMANDS = [serve]
