"""Draws the classes of a finding as they are, beside how they would be."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from aocstore.classes.model.hierarchy import ClassNode, Hierarchy
from aocstore.classes.refactoring.findings import find
from aocstore.classes.refactoring.proposing import Finding
from aocstore.classes.storage.scans import check_store, stored_hierarchy
from aocstore.drawing import graphviz
from aocstore.drawing.theme import FAINT, FONT, LINE, PLAIN_FILL
from aocstore.errors import UnknownNameError
from aocstore.formats.io.decoding import FilePath
from aocstore.formats.io.saving import check_apart
from aocstore.formats.orders.labels import escaped
from aocstore.store import Store
from aocstore.support.display import one_line
from aocstore.support.gc_pause import no_collections
from aocstore.support.validation import quoted

_MAX_COPIES, _MAX_MEMBERS = 8, 6

_NEW, _COPY_FILL, _HOME_FILL = "#2b7a3d", "#fbdcd3", "#d6efd9"
_FONT = f'fontname="{FONT}"'


class Box(NamedTuple):
    """A class in a picture."""

    name: str
    members: tuple[str, ...]
    """Those of its members that the move concerns."""
    is_copy: bool
    """Whether these are copies that are yet to be merged."""
    bases: list[int]
    """The places of its bases among the boxes."""
    new_bases: list[int]
    """Those of them that the move adds."""


class Comparison(NamedTuple):
    """The classes around a finding, before and after its move."""

    before: list[Box]
    after: list[Box]
    left_out: int
    """The number of copies that are not drawn."""


@no_collections()
def draw(
    store: Store,
    finding: Finding | str,
    path: FilePath,
    format: str | None = None,
    exclude: Iterable[str] = (),
) -> None:
    """Draw the classes of a finding, or of the one with this id, before and after the move.

    `format` is "svg" or "png", by default as `path` ends. `exclude` is as for `find`.
    """
    check_store(store)
    format = graphviz.picture_format(path, format)
    check_apart(store.path, path)
    with stored_hierarchy(store) as hierarchy:
        if not isinstance(finding, Finding):
            finding = find(store, finding, exclude)
        graph = "\n".join(_graph(comparison(hierarchy, finding), finding))
    graphviz.save(graph, path, format)


def comparison(hierarchy: Hierarchy, finding: Finding) -> Comparison:
    """Choose what a picture of a finding shows."""
    for name in [*finding.classes, *filter(None, [finding.target])]:
        if name not in hierarchy.objects:
            raise UnknownNameError(f"the store no longer has the class {quoted(name)}")
    target = hierarchy.objects[finding.target] if finding.target else None
    others = [hierarchy.objects[name] for name in finding.classes if name != finding.target]
    leaving = others[:_MAX_COPIES]
    shown = _surroundings(hierarchy, leaving, target)
    home = target or ClassNode(finding.name or "")
    today = {node: [base for base in node.bases if base in shown] for node in shown}
    proposed = {home: [], **today}
    added = set()
    if finding.base is not None:
        proposed[home] = today[leaving[0]]
    if not target or finding.kind == "subclass":
        is_mixin = not target and finding.base is None
        for node in leaving:
            proposed[node] = [home, *(today[node] if is_mixin else [])]
            added.add((node, home))
    holders = {node: finding.members for node in shown if node.name in finding.classes}
    kept = {**dict.fromkeys(holders, finding.constants), home: finding.members}
    if home in holders:
        kept[home] += finding.constants

    def boxes(bases: dict[ClassNode, list[ClassNode]], is_today: bool) -> list[Box]:
        places = {node: place for place, node in enumerate(bases)}
        return [
            Box(
                node.name,
                (holders if is_today else kept).get(node, ()),
                is_today and node in holders,
                [places[base] for base in above],
                [places[base] for base in above if not is_today and (node, base) in added],
            )
            for node, above in bases.items()
        ]

    return Comparison(boxes(today, True), boxes(proposed, False), len(others) - len(leaving))


def _graph(sides: Comparison, finding: Finding) -> Iterator[str]:
    rest = f", without {sides.left_out:,} more" if sides.left_out else ""
    verdict = "safe" if finding.safe else "blocked"

    yield f'digraph classes {{ graph [{_FONT}, fontsize=13, color="{LINE}", bgcolor=white]'
    yield f'node [shape=plain, {_FONT}, fontsize=11] edge [dir=back, color="{LINE}"]'
    yield "edge [arrowtail=empty]"
    titled = {f"Today{rest}": sides.before, f"Proposed: {finding.kind}, {verdict}": sides.after}
    for side, (title, boxes) in enumerate(titled.items()):
        yield f'subgraph cluster{side} {{ label="{title}"; margin=14'
        for place, box in enumerate(boxes):
            yield f"n{side}_{place} [label={_label(box)}]"
            for base in box.bases:
                style = f' [color="{_NEW}", penwidth=2]' if base in box.new_bases else ""
                yield f"n{side}_{base} -> n{side}_{place}{style}"
        yield "}"
    yield "}"


def _surroundings(
    hierarchy: Hierarchy, leaving: list[ClassNode], target: ClassNode | None
) -> list[ClassNode]:
    """Choose the copies, their direct bases, and the classes between them and the target."""
    shown = [*leaving, *(base for node in leaving for base in node.bases)]
    if target:
        shown.append(target)
        for node in leaving:
            shown += [each for each in hierarchy.order(node) if target in hierarchy.order(each)]
    return list(dict.fromkeys(shown))


def _label(box: Box) -> str:
    members, fill = box.members, _COPY_FILL if box.is_copy else _HOME_FILL
    module, _, name = box.name.rpartition(".")
    title = f"<b>{escaped(one_line(name or box.name))}</b>"
    if module:
        title += f'<br/><font point-size="8" color="{FAINT}">{escaped(one_line(module))}</font>'
    rows = f'<tr><td bgcolor="{PLAIN_FILL}">{title}</td></tr>'
    if members:
        lines = [escaped(one_line(member)) for member in members[:_MAX_MEMBERS]]
        if len(members) > _MAX_MEMBERS:
            lines.append(f"+{len(members) - _MAX_MEMBERS:,} more")
        rows += f'<tr><td bgcolor="{fill}" balign="left">{"<br/>".join(lines)}</td></tr>'
    frame = f'border="1" color="{LINE}" cellborder="0" cellspacing="0" cellpadding="5"'
    return f"<<table {frame}>{rows}</table>>"
