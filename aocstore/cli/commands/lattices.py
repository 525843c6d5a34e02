"""The command that streams, counts or writes the concepts of the whole lattice."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import count, islice
from typing import TYPE_CHECKING, Any

import click

import aocstore
from aocstore.cli import options, output
from aocstore.cli.phrases import Folding, as_json, counted, plain, totals
from aocstore.cli.stores import read_context
from aocstore.lattices import ALGORITHMS, MAX_CONCEPTS

if TYPE_CHECKING:
    from aocstore.context import Context
    from aocstore.lattices.request import LatticeRequest
    from aocstore.lattices.streaming import Piece


@click.command()
@options.store
@options.reading
@click.option("--count", "counting", is_flag=True, help="Print only how many there are.")
@click.option("--out", metavar="FOLDER", help="Write them to this new folder, as Parquet files.")
@click.option("--limit", type=options.Number(0), help="Stop after this many concepts.")
@options.min_support(0)
@click.option("--below", metavar="ATTR", multiple=True, help="Keep concepts with this attribute.")
@click.option(
    "--after", metavar="ATTR", multiple=True, help="Resume after this intent; '' for the empty one."
)
@click.option(
    "--algorithm", type=click.Choice(ALGORITHMS), default="auto", help="The search to use."
)
@click.option("--edges", is_flag=True, help="Number the concepts, and give their parents.")
@click.option(
    "--extents/--no-extents",
    default=None,
    help="Name the objects, or only count them, which is the default with --out.",
)
@click.option("--workers", type=options.Number(1), help="Threads; one for each CPU by default.")
@click.option("--scheduler", metavar="ADDRESS", help="Count or write on this Dask cluster.")
@options.max_concepts
@options.as_json
def concepts(
    path: str,
    reading: options.Reading,
    counting: bool,
    out: str | None,
    limit: int | None,
    after: Sequence[str],
    edges: bool,
    extents: bool | None,
    scheduler: str | None,
    max_concepts: int,
    as_json: bool,
    **request: Any,
) -> None:
    """Stream, count or write the concepts of the whole lattice.

    \b
    aocstore concepts zoo.db --min-support 2
    aocstore concepts zoo.db --count
    aocstore concepts zoo.db --out lattice
    """
    if out is not None and (counting or edges or limit is not None or max_concepts != MAX_CONCEPTS):
        raise click.UsageError("--out cannot go with --count, --edges, --limit or --max-concepts.")
    if scheduler and out is None and (edges or not counting):
        raise click.UsageError("--scheduler works with --count or --out, and without --edges.")
    if counting and (after or limit is not None):
        raise click.UsageError("--count cannot go with --after or --limit.")
    if edges and after:
        raise click.UsageError("--edges cannot go with --after.")
    context = read_context(path, reading)
    if counting:
        counts = _counts(context, edges, scheduler, max_concepts, request)
        output.result(as_json, counts, totals(counts) if edges else str(counts["concepts"]))
        return
    resumed = list(filter(None, after)) if after else None
    if out is not None:
        with _cluster(scheduler) as client:
            written = aocstore.write_concepts(
                context, out, after=resumed, extents=bool(extents), executor=client, **request
            )
        line = f"Wrote {counted(written, 'concept')} to {plain(out)}"
        output.result(as_json, {"concepts": written}, line)
        return
    from aocstore.lattices.request import LatticeRequest
    from aocstore.lattices.streaming import pieces, pieces_of

    search = LatticeRequest.checked(context, after=resumed, **request)
    if edges and request["algorithm"] not in ("auto", "lindig"):
        found = pieces_of(aocstore.lattice(context, max_concepts=max_concepts, **request))
    else:
        found = pieces(search, with_parents=edges)
    for lines in _lines(search, found, extents is False, as_json) if limit != 0 else ():
        output.lines(lines[:limit])
        if limit is not None and (limit := limit - len(lines)) <= 0:
            break


def _cluster(scheduler: str | None) -> AbstractContextManager[Any]:
    from aocstore.lattices.parallel import dask_client

    return dask_client(scheduler) if scheduler else nullcontext()


def _counts(
    context: "Context", edges: bool, scheduler: str | None, most: int, request: dict[str, Any]
) -> dict[str, int]:
    if edges:
        poset = aocstore.lattice(context, max_concepts=most, **request)
        return {"concepts": len(poset), "edges": poset.edge_count}
    with _cluster(scheduler) as client:
        return {"concepts": aocstore.count_concepts(context, executor=client, **request)}


def _lines(
    search: "LatticeRequest", found: Iterator["Piece"], no_extents: bool, json: bool
) -> Iterator[list[str]]:
    """Yield the output lines of each batch of concepts, as JSON or as {extent} {intent}."""
    from aocstore.lattices.streaming import Naming

    naming = Naming(search.context, as_json if json else _word)
    numbers = count()
    for piece in found:
        intents = map(", ".join, naming.intents(piece))
        if no_extents:
            extents = map(str, piece.extents.sizes().tolist())
            form = '"support": {}, "intent": [{}]' if json else "{} {{{}}}"
        else:
            extents = map(", ".join, naming.extents(piece))
            form = '"extent": [{}], "intent": [{}]' if json else "{{{}}} {{{}}}"
        fields: list[Any] = [extents, intents]
        if piece.parents:
            parents = piece.parents.lists()
            form = f'"id": {{}}, {form}, "parents": {{}}' if json else f"#{{}} {form}{{}}"
            fields = [
                islice(numbers, len(parents)),
                *fields,
                parents if json else map(_under, parents),
            ]
        yield list(map(("{{" + form + "}}" if json else form).format, *fields, strict=True))


def _word(name: str) -> str:
    return as_json(name) if "{" in name or "}" in name else Folding(show_all=True).name(name)


def _under(parents: list[int]) -> str:
    return f" under #{', #'.join(map(str, parents))}" if parents else ""


COMMANDS = [concepts]
