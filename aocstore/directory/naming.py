"""What components are called where they share a name, and which of them a user's name means."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import sqlalchemy as sa

from aocstore.directory import storage
from aocstore.directory.schema import component
from aocstore.directory.storage import EARLIER, MANUAL, Entry
from aocstore.directory.versions import PYPI
from aocstore.errors import InputError, UnknownNameError
from aocstore.support.validation import quoted

_QUALIFIERS: list[tuple[str, Callable[[Entry], str | None]]] = [
    ("#", lambda entry: None if entry.source == MANUAL else entry.source),
    (":", lambda entry: entry.component.architecture),
    ("/", lambda entry: entry.component.ecosystem),
]
_MOST_COMPARED, _LONGEST_COMPARED = 2000, 200  # These bound the time that a suggestion takes.


def labelled(entries: Iterable[Entry]) -> list[Entry]:
    """Give each entry its label. All the components of each name must be among them."""
    result = []
    for name, group in _grouped(entries, lambda entry: entry.component.name).items():
        if len(group) == 1:
            result.append(group[0] if group[0].label == name else group[0]._replace(label=name))
            continue
        group = [_extended(one._replace(label=name), "@", one.component.version) for one in group]
        for sign, qualifier in _QUALIFIERS:
            clashes, group = _grouped(group, lambda entry: entry.label).values(), []
            for clash in clashes:
                differs = len(set(map(qualifier, clash))) > 1
                group += [_extended(one, sign, qualifier(one)) if differs else one for one in clash]
        result += group
    return result


def is_qualified(label: str) -> bool:
    """Tell whether a label might be more than a bare name."""
    return "@" in label or "#" in label or ":" in label or "/" in label


def _grouped(entries: Iterable[Entry], key: Callable[[Entry], str]) -> dict[str, list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[key(entry)].append(entry)
    return groups


def _extended(entry: Entry, sign: str, word: str | None) -> Entry:
    return entry._replace(label=entry.label + sign + word) if word else entry


def every(db: sa.Connection, name: str, or_service: bool = False) -> list[Entry]:
    """Return all that `name`, `name@version` or a label means, or raise `UnknownNameError`."""
    found = (
        storage.by_name(db, [name])
        or _versions(db, name)
        or storage.by_label(db, [name])
        or (storage.by_key(db, storage.suppliers(db, [name])[name]) if or_service else [])
        or _normalised(db, name)
    )
    if not found:
        alike = ", ".join(map(quoted, near(db, name)))
        hint = f"; did you mean {alike}?" if alike else ""
        raise UnknownNameError(f"the directory has no component {quoted(name)}{hint}")
    return found


def meant(db: sa.Connection, names: list[str]) -> list[Entry]:
    """Return all that these names mean. A service that is no component means its providers."""
    return [entry for name in names for entry in every(db, name, or_service=True)]


def one(db: sa.Connection, name: str) -> Entry:
    """Return the component with this label, or else the only one that the name means."""
    found = storage.by_label(db, [name]) or every(db, name)
    first, *others = [entry for entry in found if f"{entry.label}@" == name] or found
    if others:
        labels = quoted(sorted(entry.label for entry in found))
        raise InputError(f"{quoted(name)} means {len(found):,} components; name one of {labels}")
    return first


def _versions(db: sa.Connection, text: str) -> list[Entry]:
    name, _, version = text.rpartition("@")
    found = storage.by_name(db, [name]) if name else []
    return [entry for entry in found if (entry.component.version or "") == version]


def _normalised(db: sa.Connection, text: str) -> list[Entry]:
    """Find a Python distribution by another spelling. Format 1 did not record which are such."""
    from packaging.utils import canonicalize_name

    name, sign, version = text.partition("@")
    name = canonicalize_name(name)
    found = _versions(db, name + sign + version) if sign else storage.by_name(db, [name])
    return [one for one in found if one.component.ecosystem == PYPI or one.source == EARLIER]


def near(db: sa.Connection, name: str) -> list[str]:
    """Suggest the versions that there are, or names that start or end alike and differ little."""
    from difflib import get_close_matches

    if others := storage.by_name(db, [name.rpartition("@")[0]]):
        labels = {f"{c.name}@{c.version}" if c.version else c.name for *_, c in others}
        return sorted(get_close_matches(name[:_LONGEST_COMPARED], labels, cutoff=0))
    if len(name) > _LONGEST_COMPARED:
        return []
    bare = sa.func.coalesce(component.c.package, component.c.name)
    starts, ends = bare.startswith(name[:3], autoescape=True), bare.endswith(name[-3:], None, True)
    gap = sa.func.abs(sa.func.length(bare) - len(name))
    alike = sa.select(bare).where(gap <= 3, starts | ends).order_by(gap).limit(_MOST_COMPARED)
    spellings = {other.lower(): other for other in db.scalars(alike)}
    return [spellings[other] for other in get_close_matches(name.lower(), spellings, cutoff=0.75)]
