"""Time the streaming of named concepts, against the plain work of making the same output."""

import json
from collections import deque
from functools import partial
from itertools import islice
from pathlib import Path

import click

import aocstore
from scripts.benchmarks import options
from scripts.benchmarks.floor import AOCSTORE, run_process
from scripts.benchmarks.timing import best_of

_SAMPLE_STEP = 20  # The plain work is timed on every 20th concept, to keep it in memory.


@click.command(help=__doc__)
@options.files
def main(files: list[Path]) -> None:
    headings = ("concepts", "library, s", "frozensets", "command, s", "start-up", "json.dumps")
    click.echo(f"{'input':18}" + "".join(f"{heading:>12}" for heading in headings))
    for file in files:
        context = aocstore.read(file)
        sample = [
            {"extent": list(extent), "intent": list(intent)}
            for extent, intent in islice(aocstore.concepts(context), 0, None, _SAMPLE_STEP)
        ]
        command = [*AOCSTORE, "concepts", str(file), "--json"]
        seconds = [
            best_of(partial(_stream, context), 0.5).seconds,
            best_of(partial(_make_sets, sample), 0.1).seconds * _SAMPLE_STEP,
            run_process(command).seconds,
            run_process([*command, "--limit", "1"]).seconds,
            best_of(partial(json.dumps, sample), 0.1).seconds * _SAMPLE_STEP,
        ]
        name, count = file.name.partition(".")[0], aocstore.count_concepts(context)
        click.echo(f"{name:18}{count:12,}" + "".join(f"{one:12.2f}" for one in seconds))


def _stream(context: aocstore.Context) -> None:
    deque(aocstore.concepts(context), maxlen=0)


def _make_sets(records: list[dict[str, list[str]]]) -> None:
    for record in records:
        frozenset(record["extent"]), frozenset(record["intent"])


if __name__ == "__main__":
    main()
