"""Which module can take moved members, and which imports it then needs."""

import builtins
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from aocstore.classes.languages.python.linking import PythonHierarchy
from aocstore.classes.languages.python.loading import lists_lazy_modules, packages_of
from aocstore.classes.languages.python.resolving import Target
from aocstore.classes.languages.python.safety.loadable import may_import, runs_alone
from aocstore.classes.model.facts import ANY_NAME, END, Member, Reference
from aocstore.classes.model.hierarchy import ClassNode
from aocstore.classes.model.moves import Blocker, Move
from aocstore.support.sequences import shared_length


class Import(NamedTuple):
    """`from module import name`, or `import module` if there is no name."""

    module: str
    name: str = ""
    alias: str = ""
    typing_only: bool = False
    """Whether it belongs under `if TYPE_CHECKING`."""
    inside: bool = False
    """Whether it belongs at the start of the methods that use it, to avoid a cycle."""
    lazy: bool = False

    def __str__(self) -> str:
        start = f"from {self.module} import {self.name}" if self.name else f"import {self.module}"
        start = "lazy " * self.lazy + start
        return f"{start} as {self.alias}" if self.alias else start


class Home(NamedTuple):
    """Where the members of a move go, and what has to be written there."""

    module: str | None
    """The module that gets them, or None for a new one in `package`."""
    package: str
    sources: Mapping[str, ClassNode]
    """For each member, the copy whose text moves. It has the fullest annotations."""
    imports: Sequence[Import]
    """What the module lacks for the members, their annotations and the bases of a new class."""
    postpones: bool
    """Whether a new module needs `from __future__ import annotations`."""
    slots: bool
    """Whether a new class needs `__slots__ = ()`."""
    blockers: Sequence[Blocker]
    """Why the members would not mean the same there."""


def home_of(hierarchy: PythonHierarchy, move: Move) -> Home:
    """Choose the first module in which the members mean the same, or else the first to try."""
    if not move.leaving[0].module:
        return Home(None, "", dict.fromkeys(move.names, move.leaving[0]), [], False, False, [])
    refused = []
    for module in _candidates(hierarchy, move):
        if not (home := _Placing(hierarchy, move, module).home()).blockers:
            return home
        refused.append(home)
    if any(home.module is None for home in refused):
        lazy = _Placing(hierarchy, move, None, may_wait=True).home()
        return refused[0] if lazy.blockers else lazy
    return refused[0]


def new_home(hierarchy: PythonHierarchy, move: Move) -> tuple[str | None, list[str]]:
    """Choose the module for the members, and write out the imports that it lacks."""
    home, lines = home_of(hierarchy, move), []
    ordered = sorted(
        home.imports, key=lambda each: (each.typing_only, each.lazy, bool(each.name), each)
    )
    for _, group in groupby(
        ordered, lambda i: (i.typing_only, i.inside, i.lazy, i.module) if i.name else i
    ):
        first, *others = group
        line = ", ".join([str(first), *(str(each).partition(" import ")[2] for each in others)])
        line += "  # inside the methods" * first.inside
        lines.append(f"if TYPE_CHECKING: {line}" if first.typing_only else line)
    return home.module, lines


def imports_for(
    hierarchy: PythonHierarchy, move: Move, module: str | None, name: str, reader: ClassNode
) -> set[Import] | None:
    """Return what gives a home a global that a class statement reads, or None if nothing may."""
    return _Placing(hierarchy, move, module).imports_for(name, reader)


def _candidates(hierarchy: PythonHierarchy, move: Move) -> list[str | None]:
    """List the modules to try. One that the others import anyway comes before a new one."""
    if move.target:
        return [move.target.module]
    modules, graph = sorted({node.module for node in move.leaving}), hierarchy.graph
    if len(modules) == 1:
        return [*modules]
    shared = [m for m in modules if all(m in graph.imports(other) for other in {*modules} - {m})]
    others = sorted({*modules} - {*shared}, key=lambda module: (len(graph.reach(module)), module))
    # A cycle may work from one end only, and the move may drop the import that enters it there.
    return [*shared, None, *[module for module in others if module not in graph.reach(module)][:3]]


def _package(node: ClassNode) -> str:
    return node.module if node.path.endswith("/__init__.py") else node.module.rpartition(".")[0]


class _Placing:
    """Tries one module as the home of a move."""

    def __init__(
        self, hierarchy: PythonHierarchy, move: Move, module: str | None, may_wait: bool = False
    ) -> None:
        self._may_wait = may_wait  # Whether imports may go inside methods.
        self._hierarchy, self._move, self._module = hierarchy, move, module
        self._resolver = hierarchy.resolver
        self._modules = hierarchy.resolver.modules
        self._left = sorted({node.module for node in move.leaving})
        residents = (
            [move.target] if move.target else [n for n in move.leaving if n.module == module]
        )
        self._step = min((node.step for node in residents), default=END)
        paths = [_package(node).split(".") for node in residents or move.leaving]
        self._package = ".".join(paths[0][: shared_length(*paths)])
        for base in move.base[:1] if move.base and not module else ():
            if self._package in packages_of(_package(base)):
                self._package = _package(base)  # A new superclass belongs beside its own base.
        self._name = module or f"{self._package}.<new>"
        self._imports: set[Import] = set()
        self._blockers: list[Blocker] = []

    def home(self) -> Home:
        move = self._move
        sources = {name: self._fullest(name) for name in move.names}
        deciding = [self._module] if self._module else [node.module for node in sources.values()]
        postpones = any("postpones" in self._modules[module] for module in deciding)
        for name, source in sources.items():
            self._check_patches(name)
            self._check_examples(name)
            if not move.stays:
                self._take_member(name, source, postpones)
        if move.base is not None:
            self._take_bases(sources[move.names[0]])
        if not move.target:
            self._check_new_class()
        needed = {each for each in self._imports if not each.typing_only}
        needed |= {each for each in self._imports if each._replace(typing_only=False) not in needed}
        slots = any("__slots__" in n.members or "slotted" in (n.facts or ()) for n in move.leaving)
        postpones &= not self._module and any(sources[n].members[n].get("noted") for n in sources)
        return Home(
            self._module, self._package, sources, sorted(needed), postpones, slots, self._blockers
        )

    def imports_for(self, name: str, reader: ClassNode) -> set[Import] | None:
        self._need(name, reader, early=True)
        return None if self._blockers else self._imports

    def _refuse(self, text: str, code: str = "import") -> None:
        self._blockers.append(Blocker(code, text))

    def _fullest(self, name: str) -> ClassNode:
        notes = {node: node.members[name].get("annotations", {}) for node in self._move.copies}
        best = max(notes, key=lambda node: (len(notes[node]), node.module == self._module))
        for node, own in notes.items():
            if not own.items() <= notes[best].items():
                self._refuse(
                    f"{node.name} and {best.name} annotate {name} differently", "annotations"
                )
        return best

    def _check_patches(self, name: str) -> None:
        """A mock of `module.x` reaches only the functions that are written in that module."""
        modules = {self._name, *self._left}
        for read in (
            self._move.leaving[0].members[name].get("later", ()) if len(modules) > 1 else ()
        ):
            for module in sorted(modules):
                if any(self._hierarchy.may_patch(each, read) for each in (module, ANY_NAME)):
                    self._refuse(
                        f"{name} reads {module}.{read}, which may be assigned elsewhere", "patched"
                    )

    def _check_examples(self, name: str) -> None:
        """A doctest runs with the globals of the module that its docstring is in."""
        move, bound = self._move, self._resolver.bound
        if move.stays and "docstring" in move.copies[0].members[name]:
            return
        for node in (each for each in move.leaving if each.module != self._module):
            member = node.members[name]
            imported = () if move.stays else member.get("later", ())
            for read in (each for each in member.get("examples", ()) if each not in imported):
                there = bound(self._module, read) if self._module else None
                if bound(node.module, read) not in (None, there):
                    self._refuse(f"a doctest of {name} uses {read}, which {self._name} lacks")

    def _take_member(self, name: str, source: ClassNode, postpones: bool) -> None:
        member = source.members[name]
        if self._move.target:
            self._check_scope(name, member, self._move.target)
        for read in member.get("now", ()):
            self._need(read, source, early=True)
        for read in member.get("later", ()):
            self._need(
                read, source, early=False, waits=self._may_wait and member["kind"] != "value"
            )
        noted, was_lazy = member.get("noted", []), "postpones" in self._modules[source.module]
        if was_lazy and not postpones and not vars(builtins).keys() >= {*noted}:
            self._refuse(f"{self._name} would evaluate the annotations of {source.name}.{name}")
        for read in [*noted, *member.get("quoted", ())]:
            is_bound = self._resolver.bound(source.module, read, source.step) is not None
            is_early = not postpones and read in noted and (is_bound or read in vars(builtins))
            # Where an import is lazy, Python is new enough to defer annotations.
            is_early &= not any(self._is_lazy(each, read) for each in (source.module, self._module))
            if read in self._modules[source.module].get("typing", ()) and not is_early:
                self._need_for_type_checkers(read, source)
            elif read in vars(builtins) or self._resolver.bound(source.module, read):
                self._need(read, source, is_early)
            elif read in source.members:
                self._refuse(f"{source.name}.{name} is annotated with {read}", "class-scope")
        if source.module != self._module:
            for module in member.get("submodules", ()):
                self._need_submodule(module, source)

    def _check_scope(self, name: str, member: Member, target: ClassNode) -> None:
        """The type parameters of a class hide globals, and so do members from its annotations."""
        kinds = member.get("now"), member.get("later"), member.get("noted"), member.get("quoted")
        for read in sorted(target.listed("variables") & {e for kind in kinds for e in kind or ()}):
            self._refuse(f"{read} is a type parameter in {target.name}", "class-scope")
        if name in target.listed("reads") and name not in target.members:
            self._refuse(f"{target.name} reads {name} in an annotation", "class-scope")

    def _is_lazy(self, module: str | None, name: str) -> bool:
        return bool(module and name in self._modules[module].get("lazy", ()))

    def _may_load_later(self, module: str, name: str) -> bool:
        facts = self._modules[module]
        is_imported = any(to[:1] == ["import"] for _, _, to in facts["bindings"].get(name, ()))
        return self._is_lazy(module, name) or (is_imported and lists_lazy_modules(facts))

    def _take_bases(self, source: ClassNode) -> None:
        assert source.facts
        leaving = self._move.leaving
        counts = {tuple((node.facts or source.facts).get("subscripts", ())) for node in leaving}
        if len(counts) > 1:
            self._refuse(f"the bases of {source.name} have other subscripts than its twin's", "mro")
        for node in filter(self._has_subscripted_alias, leaving):
            self._refuse(f"a base of {node.name} is an alias with subscripts of its own", "mro")
        above = self._hierarchy.order(source)[1:]
        if "subscripts" in source.facts and any("__class_getitem__" in up.members for up in above):
            self._refuse(f"a base of {source.name} has its own __class_getitem__", "class-hook")
        for read in sorted(
            source.listed("noted").intersection(*(n.listed("noted") for n in leaving))
        ):
            self._need(read, source, early=True)
        for base in source.facts["bases"]:
            kind, *path = base[base[:1] == ["generic"] :] or [""]
            if kind != "global":
                self._refuse(f"a base of {source.name} has no name outside its scope")
                continue
            self._need(path[0], source, early=True)
            for module, taken, _ in self._modules[source.module].get("loads", ()):
                is_used = "." in module and not taken and module in packages_of(".".join(path))
                if is_used and source.module != self._module:
                    self._need_submodule(module, source)

    def _has_subscripted_alias(self, node: ClassNode) -> bool:
        assert node.facts
        names = (base[base[:1] == ["generic"] :] for base in node.facts["bases"])
        return any(self._resolver.reference(node.module, name, node.step).generic for name in names)

    def _check_new_class(self) -> None:
        """Check that the other modules can import the new class."""
        if not self._module and not self._package and len({*map(_package, self._move.leaving)}) > 1:
            self._refuse(f"{' and '.join(self._left[:2])} have no package in common")
        for module in (each for each in self._left if each != self._name):
            if runs_alone(self._hierarchy, module):
                self._refuse(f"{module} may run as a script, which cannot import {self._name}")
            elif self._module and not may_import(self._hierarchy, module, self._name, "", [module]):
                self._refuse(f"{module} cannot import {self._name} without a cycle or side effects")

    def _need(self, name: str, source: ClassNode, early: bool, waits: bool = False) -> None:
        """Make a global mean the same in the home. It is `early` if the class body reads it."""
        resolver, module = self._resolver, self._module
        wanted = resolver.name(source.module, name, source.step if early else END)
        if early and self._move.target and name in self._move.target.members:
            self._refuse(f"{name} means a member in {self._move.target.name}")
        step = self._step if early else END
        if module and resolver.name(module, name, step) == wanted:
            bindings = self._modules[module]["bindings"].get(name, [])
            if early and module not in self._left and self._may_load_later(module, name):
                self._refuse(f"{module} would load {name} at once, and now does so lazily")
            if module in self._left or not bindings or not all(each[1] for each in bindings):
                return
        if wanted.name == f"builtins.{name}" and not module:
            return
        if module == source.module or not self._is_free(name, wanted):
            self._refuse(f"{name} would mean something else in {self._name}")
            return
        importers = [self._name, *self._left]
        for way in (ways := self._ways(name, source, wanted)):
            # A module may import its own package at any time, if it uses that only later.
            is_own = not early and not way.name and way.module in packages_of(self._package)
            is_put_off = not early and way.lazy and not runs_alone(self._hierarchy, self._name)
            if (
                is_own
                or is_put_off
                or may_import(self._hierarchy, self._name, way.module, way.name, importers)
            ):
                self._imports.add(way)
                return
        if waits and ways and ways[0].name:
            self._imports.add(ways[0]._replace(inside=True))
            return
        self._imports.update(ways[:1])
        self._refuse(f"{self._name} cannot import {name} without a cycle or side effects")

    def _is_free(self, name: str, wanted: Target) -> bool:
        """Tell whether the home can bind a name without changing it for other code."""
        if not (module := self._module):
            return True
        is_taken = name in vars(builtins) or name in self._modules[module].get("typing", ())
        if is_taken or self._resolver.bound(module, name) or f"{module}.{name}" in self._modules:
            return False
        return "exports" in self._modules[module] or all(
            self._resolver.bound(other, name) in (None, wanted)
            for other, facts in self._modules.items()
            for _, _, starred in facts["bindings"].get(ANY_NAME, ())
            if starred[1] == module
        )

    def _ways(self, name: str, source: ClassNode, wanted: Target) -> list[Import]:
        """List the imports that give this target: as it is written, and from where it is made."""
        bindings = self._modules[source.module]["bindings"].get(name, [])
        if any(conditional for _, conditional, _ in bindings):
            return []
        found = []
        if bindings and all(to[:1] == ["import"] and to == bindings[0][2] for _, _, to in bindings):
            found.append(_import(name, bindings[0][2]))
        if wanted.home:
            own = wanted.name[len(wanted.home) + 1 :].rstrip("?")
            made = self._modules[wanted.home]["bindings"].get(own, ())
            if self._hierarchy.may_patch(wanted.home, own) or any(
                at == END - 1 for at, _, _ in made
            ):
                return []  # Each import would keep the value of another moment.
            if made and self._resolver.bound(wanted.home, own) == wanted:
                found.append(_import(name, ["import", wanted.home, own]))
        return [each._replace(lazy=self._is_lazy(source.module, name)) for each in found]

    def _need_for_type_checkers(self, name: str, source: ClassNode) -> None:
        if source.module == self._module:
            return
        to = self._modules[source.module]["typing"][name]
        wanted = self._resolver.reference(source.module, to, END)
        if module := self._module:
            own = self._modules[module].get("typing", {}).get(name, ["global", name])
            if to and self._resolver.reference(module, own, END) == wanted:
                return
        if to and self._is_free(name, wanted):
            self._imports.add(_import(name, to)._replace(typing_only=True))
        else:
            self._refuse(f"{self._name} cannot import {name} for the annotations of {source.name}")

    def _need_submodule(self, module: str, source: ClassNode) -> None:
        """Add `import a.b`, since `import a` does not load `a.b`."""
        if self._module and self._loads(self._module, module):
            return
        if not self._loads(source.module, module) or not may_import(
            self._hierarchy, self._name, module, "", [self._name, *self._left]
        ):
            self._refuse(f"{self._name} cannot import {module} without a cycle or side effects")
        self._imports.add(Import(module))
        self._imports.discard(Import(module.partition(".")[0]))

    def _loads(self, importer: str, module: str) -> bool:
        return any(
            [*load] == [module, "", "always"] for load in self._modules[importer].get("loads", ())
        )


def _import(name: str, to: Reference) -> Import:
    _, module, *taken = to
    return Import(module, "".join(taken), "" if name == to[-1] else name)
