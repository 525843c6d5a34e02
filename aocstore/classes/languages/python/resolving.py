"""Follows names through imports, aliases and re-exports to where they are defined."""

import builtins
import sys
from collections.abc import Mapping
from itertools import groupby
from pathlib import PurePath
from typing import Literal, NamedTuple

from aocstore.classes.model.facts import ANY_NAME, END, Reference, SourceFile
from aocstore.classes.model.hierarchy import ClassNode

_LONGEST_CHAIN = 100  # The most aliases and re-exports to follow, within Python's recursion limit.
_NAMESPACE_DEPTH = 3  # How many folders above a top package an import may name.
_LEFT_OUT = frozenset(["builtins.object", "typing.Generic", "typing_extensions.Generic", "abc.ABC"])
_OF_EACH_MODULE = frozenset(
    ["__name__", "__file__", "__doc__", "__package__", "__spec__", "__loader__"]
) | {"globals", "eval", "exec"}
# A star import from an unscanned module may bind any name, but is assumed to leave these alone.
_NEVER_STARRED = frozenset(["object", "super", "property", "staticmethod", "classmethod"])
# `site` and the interactive prompt add these builtins, which must not make two scans differ.
_BUILTINS = frozenset(vars(builtins)) - {"_", "copyright", "credits", "exit", "help", "license"}


class Target(NamedTuple):
    """What a name stands for. Two names are the same thing if their targets are equal."""

    kind: Literal["module", "class", "value", "external", "unresolved", "cycle"]
    name: str
    home: str = ""  # The scanned module that defines it.
    step: int = 0
    generic: Target | None = None  # For `Base[T]`, the target of `Base`.

    @property
    def module(self) -> str:
        """The scanned module to import for this target, if any."""
        return self.name if self.kind == "module" else self.home


UNRESOLVED = Target("unresolved", "")


class Resolver:
    """Evaluates the references in the facts as Python would, and links classes to their bases."""

    def __init__(self, sources: list[SourceFile], nodes: Mapping[str, ClassNode]) -> None:
        python = [s for s in sources if not s.module.keys() & {"error", "foreign"}]
        self.modules = {source.module["name"]: source.module for source in python}
        self._aliases, self._nodes = _aliases(python), nodes
        by_file = groupby(nodes.values(), key=lambda node: (node.module, node.path))
        self._in_module = {module: list(group) for (module, _), group in by_file}
        self._opaque: dict[str, ClassNode] = {}
        self._linked: set[ClassNode] = set()
        self._following: set[tuple[ClassNode, str]] = set()
        self._known: dict[tuple[str, str, int], Target | None] = {}
        self._pending: dict[tuple[str, str, int], Target | None] = {}
        self._exports: dict[str, frozenset[str]] = {}
        self._depth, self._met_cycle = 0, False

    def link(self, node: ClassNode) -> list[ClassNode]:
        """Fill in the bases of a class, unless that is done, and return them."""
        if node not in self._linked and node.facts:
            self._linked.add(node)
            for place, reference in enumerate(node.facts["bases"]):
                target = self.at_class(node, reference)
                if target.kind == "class":
                    base = self._nodes[target.name]
                else:
                    written = ".".join(reference[1:]) if reference[:1] == ["global"] else ""
                    name = target.name or f"{written or f'base {place + 1}'} of {node.name}"
                    opaque = ClassNode(name, unresolved=target.kind != "external")
                    base = self._opaque.setdefault(name, opaque)
                if base.name not in _LEFT_OUT:
                    node.bases.append(base)
                if base.name != "builtins.object":
                    node.declared.append(base)
        return node.bases

    def classes_in(self, module: str) -> list[ClassNode]:
        return self._in_module.get(module, [])

    def at_class(self, node: ClassNode, reference: Reference) -> Target:
        """Evaluate a reference where the class statement stands."""
        return self.base(node.module, reference, node.step)

    def reference(self, module: str, reference: Reference, step: int) -> Target:
        """Evaluate a reference as `module` does just before `step`."""
        if not reference:
            return UNRESOLVED
        kind, start, *path = reference
        if kind == "generic":
            return UNRESOLVED._replace(generic=self.base(module, reference[1:], step))
        if kind == "global":
            target = self.name(module, start, step)
        elif kind == "class":
            node = self._in_module[module][int(start)]
            target = Target("class", node.name, module, node.step)
        elif kind == "named":
            target = Target("class" if start in self._nodes else "unresolved", start)
        else:
            target = self._module(start)
        for name in path:
            target = self._attribute(target, name)
        return target

    def base(self, module: str, reference: Reference, step: int) -> Target:
        """Like `reference`, but take `Base[T]` for `Base`."""
        target = self.reference(module, reference, step)
        return target.generic or target

    def name(self, module: str, name: str, step: int = END) -> Target:
        """Look a name up in the module's globals, and then among the builtins."""
        target = self.bound(module, name, step)
        if target is None and name in _BUILTINS and name not in _OF_EACH_MODULE:
            return Target("external", f"builtins.{name}")
        return target or _unresolved(module, name)

    def bound(self, module: str, name: str, step: int = END) -> Target | None:
        """Return what the module itself has bound to `name` before `step`, if anything."""
        key = module, name, step
        if key in self._known:
            return self._known[key]
        if key in self._pending:
            self._met_cycle = True
            return self._pending[key]
        if self._depth > _LONGEST_CHAIN:
            return _unresolved(module, name)
        itself = self._pending[key] = Target("cycle", name, module, step)
        self._depth += 1
        target = self._agreed(module, name, step)
        self._depth -= 1
        self._pending[key] = target = None if target == itself else target
        # Inside a cycle of imports the result depends on where the lookup began, so it is not kept.
        if not self._depth or not self._met_cycle:
            self._known[key] = target
        if not self._depth:
            self._pending, self._met_cycle = {}, False
        return target

    def _agreed(self, module: str, name: str, step: int) -> Target | None:
        """Return the target of the bindings that may be in force, if they all have the same."""
        bindings = self.modules[module]["bindings"]
        own = bindings.get(name, [])
        candidates = [(binding, rank) for rank, binding in enumerate(own)]
        candidates += [(binding, -1) for binding in bindings.get(ANY_NAME, ())]
        candidates.sort(key=lambda candidate: candidate[0][0])
        found, cycle = set(), None
        for (at, conditional, reference), rank in reversed(candidates):
            # A function that declares the name global may rebind it at any time.
            if at >= step and at != END - 1:
                continue
            if rank < 0:
                target = self._starred(module, reference[1], name)
            else:
                target = self.reference(module, reference, at)
                if target.kind == "unresolved" and not target.name:
                    earlier = "" if rank == len(own) - 1 else f"#{rank + 1}"
                    target = Target(
                        "value", f"{module}:{name}{earlier}", module, at, target.generic
                    )
            if target and target.kind == "cycle":
                cycle = target  # The name must have come from an earlier binding.
            elif target:
                found.add(target)
                if not conditional:
                    break
        return _unresolved(module, name) if len(found) > 1 else next(iter(found), cycle)

    def _starred(self, importer: str, source: str, name: str) -> Target | None:
        module = self._module(source)
        if module.kind != "module":
            return None if name in _NEVER_STARRED else _unresolved(importer, name)
        exports = self.modules[module.name].get("exports")
        if exports is not None:
            if module.name not in self._exports:
                self._exports[module.name] = frozenset(exports)
            return self._attribute(module, name) if name in self._exports[module.name] else None
        return None if name.startswith("_") else self.bound(module.name, name)

    def _module(self, name: str) -> Target:
        name = name if name in self.modules else self._aliases.get(name, name)
        return Target("module" if name in self.modules else "external", name)

    def _attribute(self, owner: Target, name: str) -> Target:
        if owner.kind == "class":
            return self._nested(owner, name)
        if owner.kind not in ("module", "external"):
            return owner if owner.kind == "cycle" else UNRESOLVED
        inner = self._module(f"{owner.name}.{name}" if owner.name else name)
        bound = self.bound(owner.name, name) if owner.kind == "module" else None
        if bound is None or (bound.kind in ("unresolved", "cycle") and inner.kind == "module"):
            return inner
        return bound

    def _nested(self, owner: Target, name: str) -> Target:
        """Follow `Outer.Inner`, which may be inherited. Any other member stays unresolved."""
        start = self._nodes[owner.name]
        if (start, name) in self._following or len(self._following) > 20:
            return UNRESOLVED
        self._following.add((start, name))
        found, pending = set(), [start]
        for node in pending:
            if node.facts and name in node.members:
                target = self.at_class(node, node.facts.get("nested", {}).get(name, []))
                found.add(target if target.kind == "class" else UNRESOLVED)
            elif node.facts:
                pending += [base for base in self.link(node) if base not in pending]
        self._following.remove((start, name))
        return found.pop() if len(found) == 1 else UNRESOLVED


def _unresolved(module: str, name: str) -> Target:
    return Target("unresolved", f"{module}:{name}?", module)


def _aliases(sources: list[SourceFile]) -> Mapping[str, str]:
    """Map the names that modules would have inside namespace packages to their scanned names."""
    above = {folder: PurePath(folder).parts for folder in {source.folder for source in sources}}
    return {
        ".".join([*above[source.folder][-depth:], source.module["name"]]): source.module["name"]
        for source in sources
        for depth in range(1, _NAMESPACE_DEPTH + 1)
        if sys.stdlib_module_names.isdisjoint(above[source.folder][-depth:][:1])
    }
