"""Tells whether a module can take one more import, and still load as it did."""

from collections.abc import Iterator

from aocstore.classes.languages.python.linking import PythonHierarchy
from aocstore.classes.languages.python.safety import hooks


def may_import(
    hierarchy: PythonHierarchy, importer: str, module: str, name: str, users: list[str]
) -> bool:
    """Tell whether an import makes no cycle, and loads nothing new for `users` that acts."""
    if _top(module) == _top(importer) and runs_alone(hierarchy, importer):
        return False
    graph = hierarchy.graph
    entered = graph.entered(importer, module, name)
    if not graph.with_reach(entered).isdisjoint(users):
        return False
    added = (graph.added(user, entered) for user in users if user in hierarchy.resolver.modules)
    return not any(any(_hazards(hierarchy, each)) for modules in added for each in modules)


def runs_alone(hierarchy: PythonHierarchy, module: str) -> bool:
    """Tell whether a file in a package may be run by its path, where the package is unknown."""
    facts = hierarchy.resolver.modules.get(module)
    if not facts or "script" not in facts or "." not in module:
        return False
    return all(_top(source) != _top(module) for source, _, _ in facts.get("loads", ()))


def _hazards(hierarchy: PythonHierarchy, module: str) -> Iterator[bool]:
    """Yield whether loading a module for the first time may fail or be noticed."""
    modules = hierarchy.resolver.modules
    yield module not in modules or "effects" in modules[module]
    yield module in hierarchy.graph.reach(module)  # A cycle may work from one end only.
    for node in hierarchy.resolver.classes_in(module):
        found = [*hooks.decorating(hierarchy, node), *hooks.inherited(hierarchy, node)]
        yield any(hook.home for hook in found)


def _top(module: str) -> str:
    return module.partition(".")[0]
