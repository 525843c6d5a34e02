"""The hierarchy with Python's names resolved, and what scanned code does to its classes."""

from collections import defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cached_property

from aocstore.classes.languages.python.loading import ImportGraph
from aocstore.classes.languages.python.resolving import Resolver, Target
from aocstore.classes.model.dependencies import digests_with_reads
from aocstore.classes.model.facts import ANY_NAME, END, Member, Reference, SourceFile, digest
from aocstore.classes.model.hierarchy import ClassNode, Hierarchy


class PythonHierarchy(Hierarchy):
    """A hierarchy under Python's rules, which the classes read from records follow too."""

    def __init__(self, sources: Iterable[SourceFile]) -> None:
        super().__init__(sources)
        self.resolver = Resolver(self.sources, self.nodes)
        self.graph = ImportGraph(self.resolver.modules)
        self._attributes: dict[ClassNode, dict[str, str]] = {}
        for node in self.nodes.values():
            self.resolver.link(node)

    def attributes(self, node: ClassNode) -> dict[str, str]:
        """Map a class's members to the store's attributes. Equal members get the same one."""
        if node not in self._attributes:  # Most questions need those of only a few classes.
            self._attributes[node] = self._encode(node) if node.is_object else {}
        return self._attributes[node]

    def globals_of(self, node: ClassNode, member: Member) -> list[tuple[str, Target]]:
        """List the globals that a member reads, each with what it stands for."""
        look_up, module = self.resolver.name, node.module
        now = [(name, look_up(module, name, node.step)) for name in member.get("now", ())]
        return now + [(name, look_up(module, name)) for name in member.get("later", ())]

    def decorators(self, node: ClassNode) -> list[Target]:
        """List what the decorators of a class stand for."""
        references = node.facts.get("decorators", []) if node.facts else []
        return [self.resolver.at_class(node, each) for each in references]

    @cached_property
    def patched(self) -> dict[ClassNode, set[str]]:
        """Map each class to the names that scanned code assigns, deletes or changes on it."""
        found = defaultdict(set)
        for source in self.sources:
            for step, owner, name in source.module["patches"]:
                if member := self._member_at(source.module["name"], [*owner, name], step):
                    found[member[0]].add(member[1])
        for node in self.nodes.values():
            if names := node.listed("patches"):
                for heir in self.descendants([node]):  # `cls` may be any subclass.
                    found[heir].update(names)
        return found

    @cached_property
    def assigned_on_import(self) -> set[tuple[Target, str]]:
        """The owner and the `x` of each `owner.x = ...` outside functions."""
        return {
            (target, name)
            for module in self.resolver.modules.values()
            for step, owner, name in module["patches"]
            if step != END and (target := self.resolver.reference(module["name"], owner, step)).name
        }

    def may_patch(self, module: str, name: str) -> bool:
        """Tell whether other code may assign or mock this global.

        `ANY_NAME` stands for the modules that the code computes.
        """
        return any(fnmatchcase(name, each) for each in self._patched_globals.get(module, ()))

    @cached_property
    def _patched_globals(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for module in self.resolver.modules.values():
            for step, owner, names in module["patches"]:
                target = self.resolver.reference(module["name"], owner, step)
                if target.kind == "module" or target.name == ANY_NAME:
                    found[target.name].add(names)
        return found

    @cached_property
    def descriptors(self) -> set[str]:
        """The plain names of the classes that have a `__set_name__`."""
        named = [node for node in self.nodes.values() if "__set_name__" in node.members]
        return {node.word for node in self.descendants(named)}

    @cached_property
    def stale(self) -> str | None:
        """A module whose facts are those of format 1, which lack what the safety check needs."""
        modules = self.resolver.modules.items()
        return next((name for name, facts in modules if "loads" not in facts), None)

    @cached_property
    def unknown_heirs(self) -> list[tuple[ClassNode, int]]:
        """Each class with several bases and unresolved ancestors, and the number of those."""
        merging = (node for node in self.nodes.values() if node.module and len(node.bases) > 1)
        counts = ((node, sum(each.unresolved for each in self.order(node))) for node in merging)
        return [(node, count) for node, count in counts if count]

    def _member_at(self, module: str, path: Reference, step: int) -> tuple[ClassNode, str] | None:
        """Return the last class along a dotted name, and the name that follows it."""
        if path[0] != "generic":
            for cut in range(len(path) - 1, 1, -1):
                target = self.resolver.reference(module, path[:cut], step)
                if target.kind == "class":
                    return self.nodes[target.name], path[cut]
        return None

    def _encode(self, node: ClassNode) -> dict[str, str]:
        meanings, reads = {}, {}
        for name, member in node.members.items():
            text = member.get("text")
            if text and (used := self.globals_of(node, member)):
                text = digest(" ".join([text, *(target.name for _, target in used)]).encode())
            # A member with no digest must differ from every member of another class.
            meanings[name] = text or node.name
            if "reads" in member:
                reads[name] = member["reads"]
        meanings |= digests_with_reads(meanings, reads)
        return {n: f"{n}#{text}" for n, text in meanings.items() if "text" in node.members[n]}
