"""Say in words how a stored order differs from a batch build."""

from collections.abc import Callable, Iterator

import numpy as np
import orjson

from aocstore.store.order.codec import from_blob
from aocstore.store.order.snapshot import Relation
from aocstore.store.writing.diff import ConceptRow, Diff
from aocstore.support.validation import quoted


class Comparison:
    """Names concepts by their ids, or by their intents if the store lacks them."""

    def __init__(self, relation: Relation, diff: Diff) -> None:
        self._relation, self._diff = relation, diff
        self._names = dict(zip(relation.attribute_keys.tolist(), relation.attributes, strict=True))

    def differences(self) -> Iterator[str]:
        rows = list(self._diff.differences())
        self._missing = {new.key: new for old, new in rows if new and not old}
        for stored, wanted in rows:
            if stored and wanted:
                yield from self._compare(stored, wanted)
            elif wanted:
                yield f"{self._concept(wanted.key)} is missing"
            elif stored:
                yield (
                    f"concept {stored.id} has the intent {self._set(stored.intent)}, "
                    "which introduces no object and no attribute"
                )
        places = self._relation.concepts, self._diff.object_concepts
        for position in np.flatnonzero(places[0] != places[1]).tolist():
            at, wanted_at = (self._concept(int(keys[position])) for keys in places)
            name = quoted(self._relation.objects[position])
            yield f"the object {name} is at {at}, but belongs at {wanted_at}"

    def _compare(self, stored: ConceptRow, wanted: ConceptRow) -> Iterator[str]:
        concept = f"concept {stored.id}"
        if stored.id != wanted.id:
            yield f"{concept} has an id that is taken or was never given out"
        if stored.intent != wanted.intent or stored.size != wanted.size:
            yield f"{concept} has the intent size {stored.size}, but should have {wanted.size}"
        if stored.own_count != wanted.own_count and stored.attributes == wanted.attributes:
            yield f"{concept} counts {stored.own_count} own attributes, but has {wanted.own_count}"
        if stored.objects != wanted.objects:
            yield f"{concept} counts {stored.objects} own objects, but has {wanted.objects}"
        if stored.attributes != wanted.attributes:
            yield (
                f"{concept} has the own attributes {self._set(stored.attributes)}, "
                f"but should have {self._set(wanted.attributes)}"
            )
        if stored.parents != wanted.parents:
            has, needs = _decoded(orjson.loads, stored.parents), set(orjson.loads(wanted.parents))
            if has is None or has == needs:
                yield f"{concept} has a malformed list of parents"
            for key in sorted(needs - (has or set())):
                yield f"the edge from {concept} to {self._concept(key)} is missing"
            for key in sorted((has or set()) - needs):
                yield f"the edge from {concept} to {self._concept(key)} is no cover edge"

    def _concept(self, key: int) -> str:
        if key in self._diff.stored:
            return f"concept {self._diff.stored[key][1]}"
        if key not in self._missing:
            return "a concept that is gone"
        if not key:
            return "the concept with an empty extent"
        return f"the concept with the intent {self._set(self._missing[key].intent)}"

    def _set(self, blob: bytes) -> str:
        keys = _decoded(from_blob, blob)
        if keys is None:
            return "(malformed)"
        return quoted(sorted(self._names.get(key, f"(unknown {key})") for key in keys))


def _decoded(decode: Callable[..., object], value: object) -> set[int] | None:
    try:
        return set(map(int, decode(value)))  # type: ignore[call-overload]
    except ValueError, TypeError:
        return None
