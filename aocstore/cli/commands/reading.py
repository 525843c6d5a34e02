"""The commands that answer questions about a store, or about a context file in its place."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from aocstore.cli import change_view, options, order_view, output, target_view
from aocstore.cli.phrases import Folding, plain, totals
from aocstore.cli.phrases import as_json as json_text
from aocstore.cli.stores import reads_store
from aocstore.errors import UnknownNameError
from aocstore.support.validation import quoted

if TYPE_CHECKING:
    from aocstore.store import Store


@click.command()
@reads_store
@options.as_json
def info(store: "Store", as_json: bool) -> None:
    """Print the sizes of the context and of its order.

    \b
    aocstore info zoo.db
    """
    counts = store.info()._asdict()
    if as_json:
        output.json_value(counts)
    else:
        width = len(f"{max(counts.values()):,}")
        output.lines(f"{noun:<10}  {number:>{width},}" for noun, number in counts.items())


@click.command()
@reads_store
@click.argument("name", required=False)
@click.option("--follow", is_flag=True, help="Go to the concept that a relational attribute names.")
@options.show_all
@options.as_json
def show(store: "Store", name: str | None, follow: bool, show_all: bool, as_json: bool) -> None:
    """Show the order, or one concept with its neighbours.

    NAME is an object or an attribute. Without it, a large order gets an overview.

    \b
    aocstore show zoo.db
    aocstore show zoo.db owl
    """
    folding = Folding(show_all)
    if name is None and follow:
        raise click.UsageError("--follow needs the NAME of a relational attribute.")
    if name is None:
        _show_order(store, folding, as_json)
    elif follow:
        target_view.follow(store, name, folding, as_json)
    else:
        _show_name(store, name, folding, as_json)


def _show_order(store: "Store", folding: Folding, as_json: bool) -> None:
    poset = store.poset()
    if as_json:
        concepts = list(map(order_view.reduced_record, poset))
        output.json_value({"revision": store.revision, "concepts": concepts})
        return
    whole = folding.show_all or len(poset) <= order_view.SMALL_ORDER
    body = (order_view.whole_order if whole else order_view.overview)(poset, folding)
    output.lines([totals(store.info()._asdict()), *body, *folding.hint()])


def _show_name(store: "Store", name: str, folding: Folding, as_json: bool) -> None:
    found = []
    if store.has_object(name):
        found.append(("object", store.object_concept(name), store.get_object(name).data))
    if store.has_attribute(name):
        found.append(("attribute", store.attribute_concept(name), None))
    if not found:
        raise UnknownNameError(f"there is no object or attribute {quoted(name)}")
    values = store.get_row(name) if store.has_object(name) else {}
    target = store.target(name) if store.has_attribute(name) else None
    if as_json:
        record: dict[str, Any] = dict.fromkeys(["object", "attribute", "data"])
        record |= {"values": values} if values else {}
        record |= {"target": target_view.record(target)} if target else {}
        for kind, concept, data in found:
            record[kind] = order_view.full_record(concept)
            if kind == "object":
                record["data"] = data
        output.json_value({"revision": store.revision, **record})
        return
    blocks = []
    for kind, concept, data in found:
        more = {"data": "" if data is None else folding.clipped(json_text(data))}
        if kind == "object":
            more["values"] = folding.names(map("=".join, values.items()))
        elif target:
            more["leads to"] = f"{target_view.phrase(target, folding)}; --follow goes there"
        heading = f"The {kind} {folding.name(name)} is at concept #{concept.id}"
        blocks.append("\n".join([heading, *order_view.neighbourhood(concept, folding, more)]))
    output.lines(["\n\n".join(blocks), *folding.hint()])


@click.command()
@reads_store
@click.argument("attributes", metavar="ATTR...", nargs=-1, required=True)
@options.as_json
def find(store: "Store", attributes: Sequence[str], as_json: bool) -> None:
    """List the objects that have all of some attributes.

    A scaled column can be compared with any value, by <=, <, =, > or >=.

    \b
    aocstore find zoo.db flies hunts
    aocstore find birds.db 'eggs<=9'
    """
    objects = store.find(attributes)
    for name in dict.fromkeys(attributes):
        if not (objects or store.has_attribute(name) or store.scales.comparison_of(name)):
            output.note(f"there is no attribute {quoted(name)}, so no object has it")
    if as_json:
        output.json_value(objects)
    else:
        output.lines(map(plain, objects))


@click.command()
@reads_store
@click.option("--since", type=options.Number(0), help="Start after this revision.")
@click.option("--limit", type=options.Number(1), help="Stop after this many revisions.")
@options.show_all
@options.as_json
def changes(
    store: "Store", since: int | None, limit: int | None, show_all: bool, as_json: bool
) -> None:
    """Print what each revision changed, oldest first.

    \b
    aocstore changes zoo.db --since 1
    """
    log = store.changes(store.log_start if since is None else since, limit=limit)
    if as_json:
        output.json_value([change.as_dict() for change in log])
    else:
        folding = Folding(show_all)
        lines = [line for change in log for line in change_view.described(change, folding)]
        output.lines([*lines, *folding.hint()])


COMMANDS = [info, show, find, changes]
