"""Readable names for the store's attributes that are members, such as `fee#424a33ce…`."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from aocstore.classes.model.hierarchy import member_of
from aocstore.classes.storage.scans import class_names
from aocstore.store import Store


def member_labels(store: Store) -> dict[str, str]:
    """Map each such attribute to a label that no other has.

    It is the member's name. If several members have that name, each adds the first of its classes
    and the number of its others, as in `fee (Card +1)`.
    """
    context = store.context()
    holders = defaultdict(list)
    for name in sorted(store.read_tables(class_names)):
        for attribute in context.intent([name]):
            holders[attribute].append(name)
    namesakes = defaultdict(list)
    for attribute in holders:
        namesakes[member_of(attribute) or attribute].append(attribute)
    labels = {}
    for member, attributes in namesakes.items():
        if len(attributes) == 1:
            labels[attributes[0]] = member
            continue
        uses = Counter(end for each in attributes for end in _endings(holders[each][0]))
        for attribute in attributes:
            first, *others = holders[attribute]
            short = next((end for end in _endings(first) if uses[end] == 1), first)
            more = f" +{len(others):,}" if others else ""
            labels[attribute] = f"{member} ({short}{more})"
    return labels


def _endings(name: str) -> Iterator[str]:
    """Yield the last part of a dotted name, then its last two, and so on."""
    parts = name.split(".")
    return (".".join(parts[start:]) for start in reversed(range(len(parts))))
