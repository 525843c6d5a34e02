"""The code that runs when a class is made: its decorators, metaclass and `__init_subclass__`."""

import sys
from collections.abc import Iterator
from typing import NamedTuple

from aocstore.classes.languages.python.linking import PythonHierarchy
from aocstore.classes.languages.python.parser.members import ACCESSORS, HOOKS
from aocstore.classes.languages.python.resolving import Target
from aocstore.classes.model.facts import Member, Reference, is_dunder
from aocstore.classes.model.hierarchy import ClassNode

DESCRIPTORS = frozenset(["builtins.property", "builtins.staticmethod", "builtins.classmethod"])
_PLAIN_METACLASSES = ("abc.ABCMeta", "builtins.type")
_ATTRS = frozenset(
    f"{package}.{name}"
    for package in ("attr", "attrs")
    for name in ("define", "frozen", "mutable", "s", "attrs", "dataclass")
)
_OF_DJANGO = ("django.db.models.base.ModelBase", "django.db.models.utils.AltersData")
HARMLESS = _ATTRS | {"dataclasses.dataclass", *_OF_DJANGO}
"""The hooks that act on fields and special methods, but not on plain methods or on mixins."""
PARTS_OF_HARMLESS = ("django.db.models.options",)
"""The modules that do the reflection of those hooks."""
_TOUCHES = {
    "functools.total_ordering": ["__lt__", "__le__", "__gt__", "__ge__"],
    "typing.final": [],
    "typing_extensions.final": [],
}
_WRAPPERS = (
    *("contextlib.contextmanager", "contextlib.asynccontextmanager", "abc.abstract"),
    *("functools.wraps", "warnings.deprecated", "typing.", "typing_extensions."),
    *("pytest.fixture", "pytest.mark.", "unittest.skip", "unittest.expectedFailure"),
    *("unittest.mock.patch", "mock.patch"),
)


class Hook(NamedTuple):
    """A decorator, a metaclass or an `__init_subclass__`."""

    name: str
    text: str
    touches: list[str] | None
    """The members that it names, if it provably sees no others and no bases."""
    home: str = ""


def decorating(hierarchy: PythonHierarchy, node: ClassNode) -> Iterator[Hook]:
    for target in hierarchy.decorators(node):
        name, touches = target.name.replace(":", "."), _TOUCHES.get(target.name)
        if target.kind == "value":
            proven = hierarchy.resolver.modules[target.home].get("touches", {})
            touches = proven.get(target.name.partition(":")[2])
        elif name.startswith(("pytest.mark.", "unittest.skip")):
            touches = []
        yield Hook(name, f"the decorator {name}".rstrip(), touches, target.home)


def inherited(hierarchy: PythonHierarchy, node: ClassNode) -> Iterator[Hook]:
    """Yield the hooks that run for this class, or for its subclasses."""
    for each in hierarchy.order(node):
        if member := each.members.get("__init_subclass__"):
            text = f"{each.name}.__init_subclass__"
            yield Hook(each.name, text, member.get("touches"), each.module)
    for part in metaclasses(hierarchy, node):
        text = f"the metaclass {part.name}".rstrip()
        if part.facts is None:
            yield Hook(part.name, text, None)
        for name in part.members.keys() & HOOKS:
            yield Hook(part.name, text, part.members[name].get("touches"), part.module)


def around(hierarchy: PythonHierarchy, node: ClassNode) -> str | None:
    """Name what may read a nested class, as the base of a model reads its `Meta`."""
    if not (outer := hierarchy.nodes.get(node.name.rpartition(".")[0])):
        return None
    found = [each for each in decorating(hierarchy, outer) if each.name not in HARMLESS]
    found += inherited(hierarchy, outer)
    own = node.name.rpartition(".")[2]
    texts = [each.text for each in found if each.touches is None or own in each.touches]
    texts += [each.name for each in hierarchy.order(outer) if not is_known(each)]
    return next(iter(texts), None)


def is_known(node: ClassNode) -> bool:
    """Tell whether a class is scanned, or else in the standard library."""
    is_standard = node.name.partition(".")[0] in sys.stdlib_module_names and ":" not in node.name
    return node.facts is not None or (is_standard and not node.unresolved)


def may_learn_owner(hierarchy: PythonHierarchy, node: ClassNode, member: Member) -> str | None:
    """Name a global in a value that may be a descriptor, which `__set_name__` tells its class."""
    for name in member.get("now", ()) if member["kind"] == "value" else ():
        target = hierarchy.resolver.name(node.module, name, node.step)
        if target.kind == "value":
            home = hierarchy.resolver.modules[target.home]
            is_literal = target.name.partition(":")[2] in home.get("constants", ())
            if not is_literal and hierarchy.descriptors & {*home.get("called", "").split()}:
                return name
    return None


def metaclasses(hierarchy: PythonHierarchy, node: ClassNode) -> list[ClassNode]:
    """List the metaclasses of a class with their ancestors, but not `type` and `ABCMeta`."""
    found: list[ClassNode] = []
    for each in hierarchy.order(node):
        if each.facts and "metaclass" in each.facts:
            target = hierarchy.resolver.at_class(each, each.facts["metaclass"])
            is_scanned = target.kind == "class"
            found += (
                hierarchy.order(hierarchy.nodes[target.name])
                if is_scanned
                else [ClassNode(target.name)]
            )
    return [each for each in found if each.name not in _PLAIN_METACLASSES]


def may_write(hierarchy: PythonHierarchy, node: ClassNode, name: str) -> bool:
    """Tell whether a decorator may put this name into the class."""
    return any(
        is_dunder(name) or name in node.listed("fields")
        if hook.name in HARMLESS
        else hook.touches is None or name in hook.touches
        for hook in decorating(hierarchy, node)
    )


def acting_on(
    hierarchy: PythonHierarchy, node: ClassNode, name: str, holder: ClassNode | None
) -> str | None:
    """Name a hook of `node` that may act on a member of `holder`, or else on a new constant."""
    if name == "__init_subclass__":
        return "the creation of subclasses"
    for hook in [*decorating(hierarchy, node), *inherited(hierarchy, node)]:
        if hook.name in HARMLESS:
            if is_dunder(name) or not _is_spared(hierarchy, hook, node, name, holder):
                return hook.text
        elif hook.touches is None or name in hook.touches:
            return hook.text
    return None


def _is_spared(
    hierarchy: PythonHierarchy, hook: Hook, node: ClassNode, name: str, holder: ClassNode | None
) -> bool:
    if name in node.listed("fields"):
        return False
    if holder is None:
        return True
    member = holder.members[name]
    decorators = [_decorator(hierarchy, holder, name, d).name for d in member.get("decorators", ())]
    cached = [each for each in decorators if each.endswith("cached_property")]
    if hook.name in _ATTRS and cached:
        return False  # attrs gives each of them a slot.
    if hook.name in _OF_DJANGO and any(name in up.members for up in hierarchy.order(holder)[1:]):
        return False  # An override gets the `alters_data` of the method that it overrides.
    return member["kind"] != "value" and DESCRIPTORS.issuperset({*decorators} - {*cached})


def unknown_decorator(
    hierarchy: PythonHierarchy, node: ClassNode, name: str, member: Member
) -> str | None:
    """Name a decorator of a member that may do more than to wrap it."""
    for reference in member.get("decorators", ()):
        target = _decorator(hierarchy, node, name, reference)
        proven = hierarchy.resolver.modules[target.home].get("wrappers", ()) if target.home else ()
        if not (
            target.name in DESCRIPTORS
            or target.name.endswith("cached_property")
            or (target.kind == "external" and target.name.startswith(_WRAPPERS))
            or target.name.partition(":")[2] in proven
        ):
            return ".".join(reference[1:]) or "an expression"
    return None


def _decorator(hierarchy: PythonHierarchy, node: ClassNode, name: str, to: Reference) -> Target:
    if len(to) == 3 and to[2] in ACCESSORS and to[1] == name:
        return Target("external", "builtins.property")
    return hierarchy.resolver.at_class(node, to)
