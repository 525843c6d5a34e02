"""Where relational attributes lead: to a concept of this store, or of another in its folder."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TypedDict

import orjson
import sqlalchemy as sa

from aocstore.errors import InputError
from aocstore.store.order.codec import to_json
from aocstore.store.order.lookups import require_attribute
from aocstore.store.order.session import Session
from aocstore.store.order.transfer import DamagedRelationError
from aocstore.store.results import StoredTarget
from aocstore.store.sqlite.schema import attribute, json_values, target
from aocstore.support.validation import CONTROLS, quoted

# Windows forbids the most, and a folder should be able to move there.
_FORBIDDEN = re.compile(rf'[/\\:*?"<>|{CONTROLS}]')
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)")
_LONGEST_KIND = 200  # bytes, which leaves room for the suffixes of side files

_LINKS = (
    sa.select(attribute.c.name, target.c.kind, target.c.is_here, target.c.attributes)
    .join_from(attribute, target)
    .where(attribute.c.name.in_(json_values("names")))
    .order_by(attribute.c.name)
)


class Link(TypedDict):
    """The concept of `kind` whose objects are those with all of `attributes`."""

    kind: str
    attributes: list[str]
    is_here: bool
    """Whether this store has that kind. Otherwise KIND.db beside it does."""


def file_name(kind: str) -> str:
    """Name the store of a kind, or refuse a kind that some system cannot keep in its folder."""
    if found := _FORBIDDEN.search(kind):
        cause = f"it has {quoted(found[0])}"
    elif _DEVICE.match(kind):
        cause = "Windows takes it for a device"
    elif len(kind.encode()) > _LONGEST_KIND:
        cause = f"it is longer than {_LONGEST_KIND} bytes"
    else:
        return f"{kind}.db"
    raise InputError(f"the kind {quoted(kind)} cannot name a store, as {cause}; rename the kind")


def links(session: Session, names: Iterable[str]) -> dict[str, Link]:
    """Return the links of those of some attributes that are relational."""
    rows = session.connection.execute(_LINKS, {"names": to_json(names)}).all()
    try:
        return {
            name: {"kind": kind, "attributes": orjson.loads(text), "is_here": bool(is_here)}
            for name, kind, is_here, text in rows
        }
    except ValueError:
        raise DamagedRelationError("an attribute's target is not JSON") from None


def target_of(session: Session, path: Path, name: str) -> StoredTarget | None:
    require_attribute(session, name)
    if not (link := links(session, [name]).get(name)):
        return None
    home = path if link["is_here"] else path.with_name(file_name(link["kind"]))
    return StoredTarget(link["kind"], tuple(link["attributes"]), home)
