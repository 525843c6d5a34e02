"""Shares the parsing of many files among processes.

A pool of `multiprocessing` would run the caller's script again, and would import modules from the
working folder, which may be the code that a scan must not run.
"""

import logging
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from aocstore.classes.model.facts import Module
from aocstore.support import progress
from aocstore.support.cpus import available_cpus

Job = tuple[str, bytes]
Parse = Callable[[str, bytes], Module]

_SMALLEST_SHARE = 2**20  # Bytes. These take about twice as long to parse as a process to start.
_MOST_PROCESSES = 8
_WORKER = """
import gc, pickle, sys
gc.disable()
sys.path[:] = pickle.load(sys.stdin.buffer)
parse, jobs = pickle.load(sys.stdin.buffer)
pickle.dump([parse(*job) for job in jobs], sys.stdout.buffer)
"""

logger = logging.getLogger(__name__)


def parsed(parse: Parse, jobs: Sequence[Job]) -> list[Module]:
    """Return the facts for each path and content, in order."""
    size = sum(len(content) for _, content in jobs)
    count = max(min(size // _SMALLEST_SHARE, available_cpus(), _MOST_PROCESSES), 1)
    # This process gets more, as the others have to start first.
    loads, shares = [-_SMALLEST_SHARE // 2, *[0] * (count - 1)], [list[int]() for _ in range(count)]
    for place in sorted(range(len(jobs)), key=lambda place: -len(jobs[place][1])):
        lightest = loads.index(min(loads))
        loads[lightest] += len(jobs[place][1])
        shares[lightest].append(place)
    found: dict[int, Module] = {}
    with ExitStack() as stack:
        others = [
            stack.enter_context(_started(parse, [jobs[p] for p in each])) for each in shares[1:]
        ]
        for number, place in enumerate(sorted(shares[0])):
            if not number % 20:
                progress.report(logger, "Parsing files", number * count, len(shares[0]) * count)
            found[place] = parse(*jobs[place])
        for share, (process, answer) in zip(shares[1:], others, strict=True):
            if process.wait() == 0:
                answer.seek(0)
                found.update(zip(share, pickle.load(answer), strict=True))
    # The files of a process that failed are parsed here, where an error shows its cause.
    return [found.get(place) or parse(*job) for place, job in enumerate(jobs)]


@contextmanager
def _started(parse: Parse, jobs: list[Job]) -> Iterator[tuple[subprocess.Popen[bytes], IO[bytes]]]:
    with TemporaryFile() as task, TemporaryFile() as answer:
        # An empty entry is the working folder, which may have changed since it gave this package.
        pickle.dump([each or str(Path(__file__).parents[3]) for each in sys.path], task)
        pickle.dump((parse, jobs), task)
        task.seek(0)
        command, silent = [sys.executable, "-P", "-c", _WORKER], subprocess.DEVNULL
        with subprocess.Popen(command, stdin=task, stdout=answer, stderr=silent) as process:
            try:
                yield process, answer
            finally:
                process.kill()
