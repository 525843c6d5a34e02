"""Kill writers at random moments, and check what each leaves behind."""

import logging
import random
from collections import Counter
from contextlib import ExitStack, closing
from itertools import cycle, islice

import click

from scripts.soak import edits, jobs
from scripts.soak.killing import load_everything


@click.command(help=__doc__)
@click.option("--kills", "number", default=1000, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--folder", help="Where the stores go; a temporary folder by default.")
def main(number: int, seed: int, folder: str | None) -> None:
    load_everything()
    logging.disable(logging.WARNING)  # Each WAL that is set aside gets one.
    chance = random.Random(seed)
    with ExitStack() as stack:
        plain = stack.enter_context(closing(edits.kills(folder, chance)))
        others = [
            stack.enter_context(closing(jobs.kills(job, folder, chance))) for job in jobs.JOBS
        ]
        turns = cycle([plain] * len(others) + others)
        tally = Counter(map(next, islice(turns, number)))
    places = ", ".join(f"{times} in {kind}" for kind, times in tally.most_common())
    click.echo(f"Survived {number} kills: {places}")


if __name__ == "__main__":
    main()
