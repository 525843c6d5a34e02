"""Compare five representations of sets, and Hermes's two routes. See docs/data-structures.md."""

from pathlib import Path

import click

from scripts.study.experiments import EXPERIMENTS
from scripts.study.report import as_text, draw


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(EXPERIMENTS)))
@click.option(
    "--figures",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    help="Also draw each experiment, as study-NAME in this folder.",
)
@click.option(
    "--format", "suffixes", type=click.Choice(["svg", "png"]), multiple=True, default=["svg"]
)
def main(names: tuple[str, ...], figures: Path | None, suffixes: tuple[str, ...]) -> None:
    if figures:
        figures.mkdir(parents=True, exist_ok=True)
    for name in names or EXPERIMENTS:
        panels = []
        for panel in EXPERIMENTS[name]():
            click.echo(as_text(panel))
            panels.append(panel)
        if figures:
            for suffix in suffixes:
                draw(panels, figures / f"study-{name}.{suffix}")


if __name__ == "__main__":
    main()
