"""Measure aocstore against its targets. NAMES are the parts to run; all by default."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from scripts.benchmarks import suite
from scripts.benchmarks.settings import Settings
from scripts.benchmarks.targets import HEADING

_PATH: dict[str, Any] = {
    "type": click.Path(exists=True, resolve_path=True, path_type=Path),
    "multiple": True,
}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(suite.PARTS)))
@click.option("--data", help="The folder of the real contexts.", **_PATH)
@click.option("--families", help="The folder of the relational families and oracle.py.", **_PATH)
@click.option("--packages", help="Debian's Packages.xz.", **_PATH)
@click.option("--python", help="Django's package folder.", **_PATH)
@click.option("--java", help="A folder of Java sources; may be repeated.", **_PATH)
@click.option("--released", help="A checkout of the previous release.", **_PATH)
@click.option("--scratch", default=".", show_default=True, help="On a real disk, not in memory.")
@click.option("--quick", is_flag=True, help="Only try the suite out, on few and small inputs.")
def main(names: tuple[str, ...], scratch: str, quick: bool, **paths: tuple[Path, ...]) -> None:
    table, failed = [HEADING], []
    for name in names or suite.PARTS:
        with TemporaryDirectory(dir=scratch) as folder:
            if not suite.run(name, Settings(Path(folder).resolve(), quick, paths), table):
                failed.append(name)
    click.echo("\n".join(["", *table]))
    if quick:
        click.echo("\nThis was a trial: its figures say nothing of the targets.")
    if failed:
        raise click.ClickException(f"these parts failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
