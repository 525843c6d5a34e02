"""Says where a relational attribute leads, and shows the concept there."""

from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import aocstore
from aocstore.cli import order_view, output
from aocstore.cli.phrases import Folding, plain
from aocstore.errors import InputError, UnknownNameError
from aocstore.support.validation import quoted

if TYPE_CHECKING:
    from aocstore.store import Store
    from aocstore.store.results import StoredTarget


def phrase(target: "StoredTarget", folding: Folding) -> str:
    """Describe a target, as in "each food with meat, in food.db"."""
    having = f" with {folding.names(target.attributes)}" if target.attributes else ""
    return f"each {plain(target.kind)}{having}, in {plain(target.path.name)}"


def record(target: "StoredTarget") -> dict[str, Any]:
    """Describe a target for --json."""
    return {"kind": target.kind, "attributes": target.attributes, "store": str(target.path)}


def follow(store: "Store", name: str, folding: Folding, as_json: bool) -> None:
    """Print the concept that an attribute names, or those below it if it is in no AOC-poset."""
    if not (target := store.target(name)):
        raise InputError(f"{quoted(name)} is no relational attribute, so it leads nowhere")
    is_here = target.path == store.path
    with (
        nullcontext(store) if is_here else aocstore.open(target.path, readonly=True) as other,
        other.snapshot(),
    ):
        place = other.classify(target.attributes)
        if place.unknown:
            gone = quoted(min(place.unknown))
            raise UnknownNameError(f"{target.path} no longer has {gone}; run relate again")
        # A concept that is alone right below some attributes has all of their objects.
        highest = [place.concept] if place.concept else place.children
        concept = highest[0] if len(highest) == 1 else None
        if as_json:
            found = {
                "revision": other.revision,
                "target": record(target),
                "concept": concept and order_view.full_record(concept),
                "objects": other.find(target.attributes),
            }
            output.json_value(found)
            return
        if concept:
            where = f"They are the objects of concept #{concept.id}"
            body = order_view.neighbourhood(concept, folding, {})
        else:
            where = "Their concept is in the lattice, but has no object or attribute of its own"
            objects = folding.names(other.find(target.attributes))
            below = "\n".join(folding.lines(highest, folding.concept))
            body = order_view.block({"objects": objects, "concepts below": below})
        heading = f"{folding.name(name)} leads to {phrase(target, folding)}"
        output.lines([heading, where, *body, *folding.hint()])
