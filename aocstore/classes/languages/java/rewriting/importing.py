"""Adds imports where the file's own order would put them, and removes those left unused."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from tree_sitter import Node

from aocstore.classes.languages.java.names.linking import JavaHierarchy, is_unknown
from aocstore.classes.languages.java.names.scopes import File
from aocstore.classes.languages.java.rewriting import bodies, javadoc
from aocstore.classes.languages.java.rewriting.source import Source, is_comment, starts_name, walk

_HEADS = ("package_declaration", "import_declaration")


class Import(NamedTuple):
    """An import declaration. The name of one on demand ends in `.*`."""

    name: str
    is_static: bool = False

    @classmethod
    def parse(cls, statement: str) -> Import:
        _, *words = re.findall(r"[^\s.;]+", re.sub(r"(?s)/\*.*?\*/|//[^\n]*", " ", statement))
        is_static = words[0] == "static"
        return cls(".".join(words[is_static:]), is_static)

    @property
    def simple_name(self) -> str:
        return self.name.rpartition(".")[2]

    def __str__(self) -> str:
        return f"import {'static ' * self.is_static}{self.name};"


def imports(source: Source) -> dict[Node, Import]:
    nodes = (each for each in source.root.children if each.type == "import_declaration")
    return {node: Import.parse(source.segment(node)) for node in nodes}


def with_imports(source: Source, wanted: Iterable[Import]) -> Source:
    for each in sorted(set(wanted) - set(imports(source).values())):
        at, text = _placed(source, each)
        source = source.changed([source.edit(at, at, text)])
    return source


def without_imports(source: Source, is_unwanted: Callable[[Import], bool]) -> Source:
    spans = [_span(source, node) for node, each in imports(source).items() if is_unwanted(each)]
    # One by one, the blank line between two groups stays as long as the groups do.
    for span in reversed(spans):
        source = source.changed(bodies.cut(source, [span]))
    return source


def pruned(before: Source, after: Source, hierarchy: JavaHierarchy, file: File) -> Source:
    """Remove the imports that the edits have left unused. Those that were so before stay."""
    if not imports(after):
        return after
    used = _used_names(after)
    gone = _used_names(before) - used
    own = {name for each in file.types for name in [*each.variables, *each.fields, *each.nested]}

    def may_supply(package: str, name: str) -> bool:
        full = hierarchy.in_file(name, file)
        return (
            name[0].isupper() and name not in own
            if is_unknown(full)
            else full == f"{package}.{name}"
        )

    def is_unused(each: Import) -> bool:
        if each.simple_name != "*":
            return each.simple_name in gone
        supplies = partial(may_supply, each.name.removesuffix(".*"))
        is_package = not each.is_static and each.name.islower()
        return is_package and any(map(supplies, gone)) and not any(map(supplies, used))

    return without_imports(after, is_unused)


def remarks(source: Source) -> dict[Import, str]:
    """Map the imports that have a comment on their line to that comment."""
    found = {
        each: (node.end_byte, _span(source, node)[1]) for node, each in imports(source).items()
    }
    return {each: source.text(*span) for each, span in found.items() if span[0] < span[1]}


def remarked(source: Source, wanted: dict[Import, str]) -> bytes:
    """Add these comments to the imports that lack them."""
    edits = []
    for node, each in imports(source).items():
        start, end = _span(source, node)
        if (text := wanted.get(each, "")).strip() not in source.text(start, end):
            is_last = source.breaks(end, source.space_after(end))
            edits.append(source.edit(end, end, text if is_last else f"{text}\n"))
    return source.changed(edits).content


def head_end(source: Source) -> int:
    """Return where the licence, the package and the imports end."""
    if heads := [each for each in source.root.children if each.type in _HEADS]:
        return _span(source, heads[-1])[1]
    first = next(each for each in source.root.children if not is_comment(each))
    return source.space_before(bodies.span(source, first)[0])


def _used_names(source: Source) -> set[str]:
    """Return the names that an import could supply, in the code and in the links of Javadoc."""
    names = set()
    for top in source.root.named_children:
        for node in () if top.type in _HEADS else walk(top):
            if node.type == "block_comment":
                names |= {found[0] for found in javadoc.type_names(source.segment(node))}
            elif node.type in ("identifier", "type_identifier") and starts_name(node):
                names.add(source.segment(node))
    return names


def _span(source: Source, node: Node) -> bodies.Span:
    """Return where an import starts and ends, with any comment on its line."""
    after = node.next_sibling
    is_own = after and is_comment(after) and not source.breaks(node.end_byte, after.start_byte)
    return node.start_byte, source.end(after if after and is_own else node)


def _placed(source: Source, new: Import) -> tuple[int, str]:
    """Return where an import goes, and its text with the line ends that it needs there."""
    present = imports(source)
    groups = _groups(source, list(present))
    alike = [node for node, each in present.items() if each.is_static == new.is_static]
    if not present:
        return (end, f"\n\n{new}") if (end := head_end(source)) else (0, f"{new}\n\n")
    if not alike:
        if new.is_static:
            return groups[0][0].start_byte, f"{new}\n\n"
        return _span(source, groups[-1][-1])[1], f"\n\n{new}"
    nearest = max(alike, key=lambda node: _shared_parts(present[node], new))
    is_mixed = any(not _shared_parts(present[g[0]], present[g[-1]]) for g in groups)
    if is_mixed or _shared_parts(present[nearest], new):
        gap, peers = "\n", [n for n in next(g for g in groups if nearest in g) if n in alike]
    else:
        gap, peers = "\n\n", alike
    earlier = [node for node in peers if present[node].name < new.name]
    if not earlier:
        return peers[0].start_byte, f"{new}{gap}"
    return _span(source, earlier[-1])[1], f"{gap}{new}"


def _groups(source: Source, nodes: list[Node]) -> list[list[Node]]:
    """Split imports at the blank lines between them."""
    groups: list[list[Node]] = []
    for node in nodes:
        if not groups or source.breaks(groups[-1][-1].end_byte, node.start_byte) > 1:
            groups.append([])
        groups[-1].append(node)
    return groups


def _shared_parts(one: Import, other: Import) -> int:
    pairs = zip(one.name.split("."), other.name.split("."), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
