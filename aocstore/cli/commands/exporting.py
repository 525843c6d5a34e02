"""The commands that write a context, an order, a feature model or a picture to a file."""

from decimal import ROUND_HALF_UP, ROUND_UP, Decimal, localcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import aocstore
from aocstore import drawing
from aocstore.cli import options, output, stores
from aocstore.cli.phrases import counted, plain, totals
from aocstore.drawing import graphviz
from aocstore.errors import InputError, TooLargeError
from aocstore.formats import FORMATS, WRITABLE, format_of
from aocstore.formats.io.saving import STANDARD_OUTPUT, check_apart
from aocstore.formats.orders import ORDER_FORMATS, order_format_of
from aocstore.support.validation import check_path

if TYPE_CHECKING:
    from aocstore.analysis.features.model import FeatureModel
    from aocstore.context import Context
    from aocstore.poset import Poset

_EXPORTED = dict.fromkeys([*WRITABLE, *ORDER_FORMATS, "uvl"])
_TO_HELP = "The format of OUT, if not by suffix."
_lattice = click.option("--lattice", is_flag=True, help="Take the lattice, not the AOC-poset.")


@click.command()
@options.store
@click.argument("out")
@options.reading
@click.option("--to", type=click.Choice(_EXPORTED), help=_TO_HELP)
@click.option(
    "--order", is_flag=True, help="Write the order, not the context, to a .json file or to -."
)
@click.option("--simplify", type=click.Choice(["clarify", "reduce"]), help="Shrink the context.")
@click.option("--full", is_flag=True, help="Add each concept's whole extent and intent.")
@_lattice
@options.min_support(None, "concepts or features")
@click.option("--root", metavar="NAME", help="The root of a feature model, if not Product.")
@options.max_concepts
@options.as_json
def export(
    path: str,
    reading: options.Reading,
    out: str,
    to: str | None,
    order: bool,
    simplify: str | None,
    full: bool,
    lattice: bool,
    min_support: int | None,
    root: str | None,
    max_concepts: int,
    as_json: bool,
) -> None:
    """Write the context, the order, or a feature model.

    The suffix of OUT gives the format, and .gz packs it. - is standard output.

    \b
    aocstore export zoo.db zoo.cxt
    aocstore export zoo.db zoo.graphml
    aocstore export zoo.db order.json --order
    aocstore export products.csv model.uvl
    """
    order = order or full or lattice
    to = _export_format(check_path(out), to, order)
    _check_call(path, out, lattice or to == "uvl", min_support, "--lattice or a feature model")
    if to == "uvl":
        if simplify:
            raise click.UsageError("--simplify goes with a context, not with a feature model.")
        named = {} if root is None else {"root": root}
        model = aocstore.feature_model(
            stores.read_context(path, reading), min_support or 0, **named
        )
        _export_model(model, out, as_json)
        return
    if root is not None:
        raise click.UsageError("--root goes with a feature model.")
    if not order and to in FORMATS:
        context = stores.read_context(path, reading)
        if simplify:
            context = (aocstore.clarify if simplify == "clarify" else aocstore.reduce)(context)
        aocstore.write(context, out, to)
        sizes = {"objects": len(context.objects), "attributes": len(context.attributes)}
        _report("context", out, sizes, as_json)
        return
    if simplify:
        raise click.UsageError("--simplify goes with a context, not with an order.")
    if lattice:
        context = stores.read_context(path, reading)
        poset = aocstore.lattice(context, min_support=min_support or 0, max_concepts=max_concepts)
    else:
        with stores.snapshot(path, reading) as store:
            poset = store.poset()
    aocstore.write_order(poset, out, to, full=full)
    sizes = {"concepts": len(poset), "edges": poset.edge_count}
    _report("lattice" if lattice else "AOC-poset", out, sizes, as_json)


def _export_model(model: "FeatureModel", out: str, as_json: bool) -> None:
    aocstore.write_feature_model(model, out)
    if out == STANDARD_OUTPUT:
        return
    if as_json:
        output.json_value({"content": "feature model", "path": out, **model.summary()})
        return
    _report("feature model", out, model.sizes, as_json)
    products, others, is_exact = model.configurations
    rest = counted(others, "other configuration")
    if others >= 10**15:
        with localcontext(rounding=ROUND_HALF_UP if is_exact else ROUND_UP):
            rest = f"{'about ' * is_exact}{Decimal(others):.1e} other configurations"
    rest = rest if is_exact else f"at most {rest} (a bound; they were not counted)"
    output.lines([f"It allows {counted(products, 'distinct product')} and {rest}."])
    if model.undecided:
        output.lines([f"Up to {counted(model.undecided, 'constraint')} may follow from the rest."])


def _check_call(
    path: str, out: str, takes_support: bool, min_support: int | None, needed: str = "--lattice"
) -> None:
    if min_support is not None and not takes_support:
        raise click.UsageError(f"--min-support goes with {needed}.")
    check_apart(path, check_path(out))


def _export_format(out: str, to: str | None, order: bool) -> str:
    if to is None and out == STANDARD_OUTPUT:
        return "json" if order else "jsonl"
    is_uvl = Path(out.lower().removesuffix(".gz")).suffix == ".uvl"
    to = to or ("uvl" if is_uvl else format_of(out) or order_format_of(out))
    if to is None:
        raise InputError(
            f"{out}: the format is unknown without a suffix such as .cxt, .csv or .graphml; "
            "name it with --to, or use the command draw for a picture"
        )
    if order and to not in ORDER_FORMATS:
        content = "a feature model" if to == "uvl" else "a context"
        raise click.UsageError(f"{to} holds {content}; an order needs json, graphml or dot.")
    return to


@click.command()
@options.store
@click.argument("out")
@options.reading
@click.option("--to", type=click.Choice(graphviz.FORMATS), help=_TO_HELP)
@click.option("--around", metavar="NAME", help="Draw only what is near this object or attribute.")
@click.option("--depth", type=options.Number(0), help="How many edges to go up and down from NAME.")
@click.option(
    "--neighbours",
    type=options.Number(1),
    help="How many parents or children of a concept to follow.",
)
@click.option(
    "--names",
    type=options.Number(0),
    help="How many attributes and objects a box lists; 0 counts them. A small order lists all.",
)
@_lattice
@options.min_support(None)
@options.as_json
def draw(
    path: str,
    reading: options.Reading,
    out: str,
    to: str | None,
    lattice: bool,
    min_support: int | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Draw the order, or a part of it, as SVG or PNG.

    \b
    aocstore draw zoo.db zoo.svg
    aocstore draw zoo.db otter.png --around otter --depth 2
    """
    _check_call(path, out, lattice, min_support)
    view = {keyword: value for keyword, value in given.items() if value is not None}
    if "around" not in view and view.keys() & {"depth", "neighbours"}:
        raise click.UsageError("--depth and --neighbours go with --around.")
    to = graphviz.picture_format(out, to)
    if lattice:
        most = drawing.MAX_SURROUNDING_LATTICE if "around" in view else drawing.MAX_CONCEPTS
        poset = _drawable_lattice(stores.read_context(path, reading), min_support or 0, most)
        aocstore.draw(poset, out, to, **view)
    else:
        with stores.snapshot(path, reading) as store:
            aocstore.draw(store, out, to, **view)
    _report("picture", out, {}, as_json)


def _drawable_lattice(context: "Context", min_support: int, most: int) -> "Poset":
    try:
        return aocstore.lattice(context, min_support=min_support, max_concepts=most)
    except TooLargeError:
        raise TooLargeError(
            f"the lattice is too large to draw, as the limit is {most:,} concepts; "
            "raise --min-support, or draw the AOC-poset, with --around NAME for a part"
        ) from None


def _report(content: str, out: str, sizes: dict[str, int], as_json: bool) -> None:
    if out != STANDARD_OUTPUT:
        line = f"Wrote the {content} to {plain(out)}" + (f": {totals(sizes)}" if sizes else "")
        output.result(as_json, {"content": content, "path": out, **sizes}, line)


COMMANDS = [export, draw]
