"""Runs a writer in a child process, and kills it."""

import multiprocessing
import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

import aocstore
from aocstore.builders import load_kernels

Line = tuple[int, str, float]
"""The revision that a writer acknowledges, the kind of transaction that it begins, and when."""
Send = Callable[[Line], None]
Writer = Callable[[Send], None]

IS_POSIX = os.name == "posix"
_PROCESSES: Any = multiprocessing.get_context("fork" if IS_POSIX else "spawn")


def killed(writer: Writer, after: float, meanwhile: Callable[[], None] | None = None) -> list[Line]:
    """Run a writer in a child process, kill it, and return what it has sent."""
    reading, writing = _PROCESSES.Pipe(duplex=False)
    child = _PROCESSES.Process(target=_run_and_wait, args=(writer, writing))
    child.start()
    writing.close()
    try:
        reading.recv()
        if meanwhile:
            reading.poll(None)  # until the writer has the store open
            time.sleep(after)
            meanwhile()
        time.sleep(after)
    finally:
        child.kill()
        child.join()
    require(child.exitcode != 1, "the writer failed before it was killed")
    lines = []
    with reading, suppress(EOFError, OSError):
        while True:
            lines.append(reading.recv())
    return lines


def _run_and_wait(writer: Writer, pipe: Any) -> None:
    load_everything()
    pipe.send("ready")
    writer(pipe.send)
    time.sleep(3600)


@cache
def load_everything() -> None:
    """The kills are to hit work, and not imports."""
    load_kernels()
    with TemporaryDirectory() as scratch:
        aocstore.open(Path(scratch, "first.db")).close()


def require(condition: object, fault: str) -> None:
    if not condition:
        raise click.ClickException(fault)
