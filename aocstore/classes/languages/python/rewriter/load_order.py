"""Keeps the order in which modules load, where it matters, as imports come and go."""

import ast
import sys
from collections.abc import Iterable, Sequence

from aocstore.classes.languages.python import syntax
from aocstore.classes.languages.python.linking import PythonHierarchy
from aocstore.classes.languages.python.loading import lists_lazy_modules, packages_of
from aocstore.classes.languages.python.normalising import absolute
from aocstore.classes.languages.python.rewriter.importing import Statement, leading_imports
from aocstore.classes.languages.python.rewriter.source import Source
from aocstore.classes.languages.python.safety.imports import Import


class LoadOrder:
    """What the imports of `module` load, and the `new` ones that it gets."""

    def __init__(self, hierarchy: PythonHierarchy, module: str, new: Sequence[Import]) -> None:
        self._graph, self._modules = hierarchy.graph, hierarchy.resolver.modules
        self._module = module
        self._entries = self._entered(new)

    def barrier(self, source: Source, present: list[Statement]) -> Statement | None:
        """Find the last import that must still run before the new ones.

        A cycle of imports may work from one end only, and modules with effects keep their order.
        Code among the imports, such as a change to `sys.path`, may prepare those that follow.
        """
        scanned = self._reach(self._entries) & self._modules.keys()
        delicate = {m for m in scanned if self._acts(m) or m in self._graph.reach(m)}
        tops = _tops(self._entries) - sys.stdlib_module_names
        leading, found = leading_imports(source.tree.body), None
        for statement in present:
            start = self._entered(_imports(source, statement))
            loaded = self._reach(start) & delicate if delicate else set()
            is_prepared = statement not in leading and not tops.isdisjoint(_tops(start))
            if is_prepared or (loaded and not start <= self._entries):
                found = statement
            delicate -= loaded
        return found

    def loads_for_effect(self, source: Source, name: str) -> bool:
        """Tell whether only the import of this name loads some module that acts as it loads."""
        statements = [each for each in source.tree.body if isinstance(each, Statement)]
        imports = [each for statement in statements for each in _imports(source, statement)]
        own = [each for each in imports if bound_by(each) == name]
        acting = set(filter(self._acts, self._reach(self._entered(own))))
        others = self._entered(each for each in imports if each not in own)
        importers = self._modules.keys() & {self._module, *self._entries}
        if any(lists_lazy_modules(self._modules[each]) for each in importers):
            return bool(acting)
        return bool(acting and acting - self._reach(others | self._entries, surely=True))

    def _acts(self, module: str) -> bool:
        return "effects" in self._modules.get(module, ())

    def _entered(self, imports: Iterable[Import]) -> set[str]:
        run = (each for each in imports if not each.typing_only and not each.lazy)
        return {
            m for each in run for m in self._graph.entered(self._module, each.module, each.name)
        }

    def _reach(self, start: set[str], surely: bool = False) -> set[str]:
        """Return what these modules load. The module's own packages are under way by then."""
        own = packages_of(self._module)
        found = pending = start.difference(own)
        while pending:
            loaded = {m for each in pending for m in self._graph.imports(each, surely)}
            pending = loaded.difference(found, own)
            found = found | pending
        return found


def bound_by(statement: Import) -> str:
    return statement.alias or statement.name or statement.module.partition(".")[0]


def _imports(source: Source, statement: Statement) -> list[Import]:
    lazy = syntax.is_lazy(statement)
    if isinstance(statement, ast.Import):
        return [Import(each.name, "", each.asname or "", lazy=lazy) for each in statement.names]
    module = absolute(source.package, statement)
    return [Import(module, each.name, each.asname or "", lazy=lazy) for each in statement.names]


def _tops(modules: Iterable[str]) -> set[str]:
    return {module.partition(".")[0] for module in modules}
