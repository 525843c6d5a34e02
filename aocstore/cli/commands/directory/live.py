"""The commands of leases and watches."""

from collections.abc import Sequence

import click

from aocstore.cli import options, output, stores
from aocstore.cli.commands.directory import shared
from aocstore.cli.phrases import counted, plain


@click.command()
@options.store
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@options.as_json
def renew(path: str, names: Sequence[str], as_json: bool) -> None:
    """Start the leases of components anew, all or none. A lease that has ended is refused."""
    from aocstore.directory import Directory
    from aocstore.directory.live import leases

    distinct = list(dict.fromkeys(names))
    with stores.for_writing(path) as store, leases.arriving(), store.transaction():
        for name in distinct:
            Directory(store).renew(name)
    output.result(as_json, {"renewed": distinct}, f"Renewed {counted(len(distinct), 'lease')}.")


@click.command()
@options.store
@options.as_json
def expire(path: str, as_json: bool) -> None:
    """Take the components whose lease has ended out of the order, as any edit would."""
    from aocstore.directory import Directory

    with stores.for_writing(path) as store:
        change = Directory(store).expire()
    shared.report(change, as_json)


@click.command()
@options.store
@shared.provides
@shared.tags
@click.option("--since", metavar="REVISION", type=click.IntRange(0), help="Resume after it.")
@click.option("--once", is_flag=True, help="Print what there is to tell, and do not wait.")
@options.as_json
def watch(
    path: str,
    provides: Sequence[str],
    tags: Sequence[str],
    since: int | None,
    once: bool,
    as_json: bool,
) -> None:
    """Print the matches, and then which came, went or changed, until Ctrl-C.

    \b
    aocstore directory watch parts.db --provides smtp
    """
    from aocstore.directory import Directory

    with stores.read_only(path) as store, Directory(store).watch(provides, tags, since) as updates:
        for update in iter(updates.poll, None) if once else updates:
            kinds = {"came": update.came, "went": update.went, "changed": update.changed}
            lines = [f"{kind} {plain(name)}" for kind, names in kinds.items() for name in names]
            if as_json:
                output.json_value(update._asdict())
            else:
                output.lines(f"{update.revision} {line}" for line in lines or ["no matches"])


COMMANDS = [renew, expire, watch]
