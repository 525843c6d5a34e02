"""A directory of Debian's packages: its edits, its questions, and how soon watchers are told."""

import asyncio
import gc
import json
import os
import random
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from time import perf_counter
from urllib.parse import urlsplit

import click

import aocstore
from aocstore.directory import Component, Directory, read_components
from aocstore.directory.component import split
from scripts.benchmarks.floors import AOCSTORE
from scripts.benchmarks.parts.edits import SMALL_ANSWER, against_floor
from scripts.benchmarks.settings import Settings
from scripts.benchmarks.targets import at_most, require, row
from scripts.benchmarks.timing import Call

_WATCHERS, _WRITERS, _EDITS_PER_SECOND, _TOKEN = 100, 4, 200, "benchmark"


def directory(settings: Settings) -> Iterator[str]:
    components, path = read_components(settings.path("packages")), settings.scratch / "store.db"
    components = components[: settings.size(len(components))]
    sample = random.Random(1).sample(components, settings.size(500))
    with aocstore.open(path) as store:
        Directory(store).load(components)
    gc.freeze()  # The benchmark's own copy of the data is not the store's to collect.
    with aocstore.open(path) as store:
        for what, calls, target in [
            ("directory edits with versions", _edits, 3),
            ("directory questions with small answers", _questions, 2),
            ("directory edits with leases", _leases, 3),
        ]:
            medians, _ = against_floor(calls(Directory(store), sample), settings.scratch)
            yield row(f"{what}, against the commit floor", at_most(target, medians, "median"))
        require(store.verify().ok, "the store does not verify")
    with _serving(path) as port:
        rate, delays = asyncio.run(_watch_edits(port, settings.size(10 * _EDITS_PER_SECOND)))
    click.echo(f"  the service took {rate:.0f} edits a second")
    what = f"{_WATCHERS} watchers under {_EDITS_PER_SECOND} edits a second"
    yield row(what, at_most(0.2, max(delays), "longest wait", " s"))


def _edits(directory: Directory, sample: list[Component]) -> Iterator[Call]:
    for component in sample:
        yield "unregister", partial(directory.unregister, component.name)
    for component in sample:
        yield "register", partial(directory.register, *component)


def _leases(directory: Directory, sample: list[Component]) -> Iterator[Call]:
    """Register instances of real packages, each with a version, an address and a lease."""
    instances = [
        one._replace(name=f"instance-{number}", version="1.0.0", data={"port": number})
        for number, one in enumerate(sample)
    ]
    for one in instances:
        yield "register", partial(directory.register, *one, ttl=3600)
    for one in instances:
        yield "renew", partial(directory.renew, one.name)
    for one in instances[::2]:
        yield "unregister", partial(directory.unregister, one.name)
    for one in instances[1::2]:
        directory.register(*one, ttl=1e-6)
        yield "expire", directory.expire


def _questions(directory: Directory, sample: list[Component]) -> Iterator[Call]:
    """A second directory on the same file tells which answers are small, so no cache is warmed."""
    with aocstore.open(directory.store.path) as store:
        judge = Directory(store)
        for name, services, _, tags, *_ in sample:
            provides = [split(service)[0] for service in services]
            if (provides or tags) and len(judge.find(provides, tags)) <= SMALL_ANSWER:
                yield "find", partial(directory.find, provides, tags)
                if sum(map(len, judge.nearest(provides, tags).values())) <= SMALL_ANSWER:
                    yield "nearest", partial(directory.nearest, provides, tags)
            if provides and len(judge.substitutes(name)) <= SMALL_ANSWER:
                yield "substitutes", partial(directory.substitutes, name)
            if len(judge.impact(name).total) <= SMALL_ANSWER:
                yield "impact", partial(directory.impact, name)


@contextmanager
def _serving(path: Path) -> Iterator[int]:
    command = [*AOCSTORE, "serve", str(path), "--port", "0"]
    environment = {**os.environ, "AOCSTORE_TOKEN": _TOKEN}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            port = process.stdout and urlsplit(process.stdout.readline().strip()).port
            if not port:
                raise click.ClickException("the server did not start")
            yield port
        finally:
            process.terminate()


def _request(method: str, target: str, body: str = "") -> bytes:
    """Write the bytes by hand: an HTTP library costs more than the server, and would hide it."""
    head = f"{method} {target} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {_TOKEN}\r\n"
    return (head + f"Content-Length: {len(body)}\r\n" * bool(body) + f"\r\n{body}").encode()


async def _watch_edits(port: int, edits: int) -> tuple[float, list[float]]:
    """Return the rate of edits, and the time from when each was due until each watcher had it.

    Every watcher matches every edit. They only collect bytes, so as not to slow the server down.
    """
    due: dict[str, float] = {}

    async def connect() -> asyncio.StreamReader:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writers.append(writer)
        writer.write(_request("GET", "/api/directory/watch?provides=watched"))
        await reader.readuntil(b"}\n\n")
        return reader

    async def collect(reader: asyncio.StreamReader) -> list[tuple[float, bytes]]:
        chunks, count = [], 0
        while count < edits:
            if size := int((await reader.readuntil(b"\r\n")).strip() or b"0", 16):
                chunk = await reader.readexactly(size)
                chunks.append((perf_counter(), chunk))
                count += chunk.count(b"event: update")
        return chunks

    async def edit(first: int) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writers.append(writer)
        for number in range(first, edits, _WRITERS):
            name = f"watched-{number}"
            due[name] = start + number / _EDITS_PER_SECOND
            await asyncio.sleep(due[name] - perf_counter())
            body = {"provides": ["watched"], "data": {"port": number}, "ttl": 3600}
            writer.write(_request("PUT", f"/api/directory/components/{name}", json.dumps(body)))
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))

    writers: list[asyncio.StreamWriter] = []
    async with asyncio.timeout(60):
        collectors = asyncio.gather(*[collect(await connect()) for _ in range(_WATCHERS)])
        start = perf_counter()
        await asyncio.gather(*map(edit, range(_WRITERS)))
        rate, collected = edits / (perf_counter() - start), await collectors
    for writer in writers:
        writer.close()
    delays = []
    for chunks in collected:
        told = [(moment, name) for moment, chunk in chunks for name in _arrivals(chunk)]
        names = sorted(name for _, name in told)
        require(names == sorted(due), "a watcher was not told of each edit exactly once")
        delays += [moment - due[name] for moment, name in told]
    return rate, delays


def _arrivals(chunk: bytes) -> Iterator[str]:
    for line in chunk.splitlines():
        if line.startswith(b"data: "):
            yield from json.loads(line.removeprefix(b"data: ")).get("came", ())
