"""Tells which classes the reflection in the scanned code may look at."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import chain
from typing import Literal, NamedTuple

from aocstore.classes.languages.python.linking import PythonHierarchy
from aocstore.classes.languages.python.safety import hooks
from aocstore.classes.languages.python.safety.tracing import Tracing
from aocstore.classes.model.facts import ANY_NAME, END, VARIABLES, Action, Reference
from aocstore.classes.model.hierarchy import ClassNode

_INTERFACES = "collections.abc."
_OF_INTERFACES = {name for kind in (dict, list, set, type) for name in dir(kind)}
# The standard library takes any object with one of these for a mapping or a file.
_DUCKS = ("keys", "items", "read", "readline", "write", "flush", "close", "seek", "fileno")
_COLLECTED = ("test", "setup", "teardown", "pytest")  # Test runners look for these.


class _Site(NamedTuple):
    module: str
    names: str
    owner: Reference


class Probes:
    """The reflection in all scanned files.

    A variable may hold each class that can be traced to it. Since a trace loses what a library
    hands on, it may also hold any class that is used as a value in its own module or in one that
    imports its function, and a global or the variable of a loop any from a module that it imports.
    """

    def __init__(self, hierarchy: PythonHierarchy) -> None:
        self.hierarchy, self._modules = hierarchy, hierarchy.resolver.modules
        self._known_users: dict[tuple[ClassNode, bool], set[str]] = {}
        self._classes: dict[tuple[str, ...], ClassNode | None] = {}
        self._imported: dict[str, set[str]] = {}
        self._assigns: dict[tuple[ClassNode, str], bool] = {}
        self._globbing: dict[tuple[Action, Action, ClassNode], list[_Site]] = {}

    def looking(self, action: Action, node: ClassNode, name: str = ANY_NAME) -> str | None:
        """Name a module that may do this with the class, for this member."""
        kinds: list[Action] = [action, "list"] if action == "get" else [action]
        for kind in kinds:
            for site in self._sites.get((kind, name), ()):
                if self._may_be(site, action, node):
                    return site.module
            # Most probes take any name, so those that reach a class are found once for all names.
            if (key := (kind, action, node)) not in self._globbing:
                sites = self._sites.get((kind, ""), ())
                self._globbing[key] = [site for site in sites if self._may_be(site, action, node)]
            for site in self._globbing[key]:
                if fnmatchcase(name, site.names):
                    return site.module
        for sink in self._tracing.sinks(action, name):
            if self._has_all(node, sink.needs) and (module := self._tracing.reaches(node, sink)):
                return module
        return None

    @cached_property
    def _tracing(self) -> Tracing:
        return Tracing(self.hierarchy)

    def may_assign(self, node: ClassNode, name: str) -> bool:
        """Tell whether scanned code may assign or delete this name on the class."""
        if (node, name) not in self._assigns:
            is_known = name in self.hierarchy.patched.get(node, ())
            self._assigns[node, name] = is_known or bool(self.looking("set", node, name))
        return self._assigns[node, name]

    def notices_gain(self, node: ClassNode, name: str) -> bool:
        """Tell whether scanned code may notice that a class and its instances have a new name."""
        if name.lower().startswith(_COLLECTED) or name in _DUCKS or name in self._of_protocols:
            return True
        order, is_used = self.hierarchy.order(node), bool(self._users(node, with_instances=True))
        if not is_used and node.name.endswith("Mixin"):
            return False  # Nothing is meant to make an instance of it.
        for action in ("get", "set") if is_used else ("get",):
            for site in self._matching(action, name):
                known = self._class(site)
                if known in order or (known is None and (is_used or site.names != ANY_NAME)):
                    return True
        return False

    def sees_annotations(self, node: ClassNode) -> bool:
        """Tell whether one more annotation in this class or above it may become a field."""
        hierarchy = self.hierarchy
        return bool(
            self.looking("hints", node)
            or any(hooks.decorating(hierarchy, node))
            or any(hooks.inherited(hierarchy, node))
            or not all(map(hooks.is_known, hierarchy.order(node)))
        )

    def probed_on(self, node: ClassNode, name: str) -> bool:
        """Tell whether scanned code asks for this name, or lists the names of this class."""
        order = self.hierarchy.order(node)
        return any(
            site.names not in (ANY_NAME, "") and self._class(site) in (None, *order)
            for site in self._matching("get", name)
        ) or bool(self.looking("list", node))

    def listing(self, action: Action, modules: Container[str]) -> str | None:
        """Name a module that lists the classes, or the submodules, of one of these."""
        known = ((site, self._class(site)) for site in self._matching(action, ANY_NAME))
        return next((site.module for site, to in known if to and to.name in modules), None)

    def seeking_heirs(self, base: ClassNode) -> str | None:
        """Name a module that searches unknown modules, and that has this class to test for."""
        homes = {each.module for each in self.hierarchy.order(base)} - {""}
        sites = (site for site in self._matching("classes", ANY_NAME) if not self._class(site))
        return next(
            (s.module for s in sites if not homes.isdisjoint(self._imports(s.module))), None
        )

    @cached_property
    def changing_classes(self) -> str | None:
        """A module that may give an object another class."""
        sites = (site.module for site in self._sites.get(("set", "__class__"), ()))
        nodes = self.hierarchy.nodes.values()
        return next(
            chain(sites, (n.module for n in nodes if "__class__" in n.listed("assigns"))), None
        )

    def _matching(self, action: Action, name: str) -> Iterator[_Site]:
        yield from self._sites.get((action, name), ())
        for site in self._sites.get((action, ""), ()):
            if fnmatchcase(name, site.names):
                yield site
        if action == "get":
            yield from self._matching("list", name)

    @cached_property
    def _sites(self) -> dict[tuple[Action, str], list[_Site]]:
        """Group the probes by their action and their name. Globs have the empty name."""
        found = defaultdict(list)
        for module, facts in self._modules.items():
            for action, names, owner in facts.get("probes", ()):
                found[action, "" if ANY_NAME in names else names].append(
                    _Site(module, names, owner)
                )
        return found

    @cached_property
    def _of_protocols(self) -> set[str]:
        """The names that `isinstance` may test for."""
        return {
            name
            for node in self.hierarchy.nodes.values()
            if node.facts
            and any("runtime_checkable" in each for each in node.facts.get("decorators", ()))
            for name in [*node.members, *node.listed("fields")]
        }

    def _class(self, site: _Site) -> ClassNode | None:
        """Return the class that a site names, or whose method it is in."""
        if site.owner[0] in VARIABLES:
            return None
        if (key := (site.module, *site.owner)) not in self._classes:
            is_own = site.owner[0] in ("self", "cls")
            owner = ["class", site.owner[1]] if is_own else site.owner
            target = self.hierarchy.resolver.reference(site.module, owner, END)
            other = ClassNode(target.name) if target.kind in ("module", "external") else None
            self._classes[key] = (
                self.hierarchy.nodes[target.name] if target.kind == "class" else other
            )
        return self._classes[key]

    def _may_be(self, site: _Site, action: Action, node: ClassNode) -> bool:
        known = self._class(site)
        if known is None:
            if action in ("own", "doc") and ANY_NAME not in site.names:
                return True
            is_variable = site.owner[0] in VARIABLES
            users = self._users(node, site.owner[0] == "type" or action in ("list", "doc"))
            reaches = any(self._can_reach(user, site) for user in users)
            return reaches and (not is_variable or self._has_all(node, site.owner[1].split()))
        if site.owner[0] not in ("self", "cls"):
            return known is node
        if known.name in hooks.HARMLESS:
            return False
        if known in hooks.metaclasses(self.hierarchy, node):
            return True
        return (
            site.owner[0] == "cls" or action in ("list", "doc")
        ) and known in self.hierarchy.order(node)

    def _has_all(self, node: ClassNode, names: Sequence[str]) -> bool:
        """Tell whether a class or its instances may have all these attributes."""
        if not names:
            return True
        order = [*self.hierarchy.order(node), *hooks.metaclasses(self.hierarchy, node)]
        is_open = any(each.unresolved or "__getattr__" in each.members for each in order)
        outside = [each.name for each in order if each.facts is None]
        return (
            is_open
            or not all(name.startswith(_INTERFACES) for name in outside)
            or all(
                any(name in each.members or name in each.listed("assigns") for each in order)
                or name in _OF_INTERFACES
                or name in self.hierarchy.patched.get(node, ())
                for name in names
            )
        )

    def _users(self, node: ClassNode, with_instances: bool) -> set[str]:
        """Return the modules that use the class as a value, or that make instances of it."""
        if (node, with_instances) not in self._known_users:
            word = node.word
            found = {*self._passed.get(word, ()), *self._called.get(word, ()) * with_instances}
            if not (word.isascii() and word[:1].isupper()):
                found.add(node.module)  # The facts have only capitalised words.
            own = [*hooks.decorating(self.hierarchy, node), *hooks.inherited(self.hierarchy, node)]
            found.update(hook.home for hook in own if hook.name not in hooks.HARMLESS)
            self._known_users[node, with_instances] = found - {""}
        return self._known_users[node, with_instances]

    @cached_property
    def _passed(self) -> dict[str, list[str]]:
        return self._modules_by_word("passed")

    @cached_property
    def _called(self) -> dict[str, list[str]]:
        return self._modules_by_word("called")

    def _modules_by_word(self, fact: Literal["called", "passed"]) -> dict[str, list[str]]:
        found = defaultdict(list)
        for module, facts in self._modules.items():
            for word in facts.get(fact, "").split():
                found[word].append(module)
        return found

    def _can_reach(self, user: str, site: _Site) -> bool:
        """Tell whether a value of the module `user` may get into the variable of a site."""
        kind, path = site.owner[0], site.owner[2:]
        if user == site.module or (
            kind not in ("type", "argument") and user in self._imports(site.module)
        ):
            return True
        if site.module not in self._imports(user):
            return False
        taken = {name for _, name, _ in self._modules[user].get("loads", ())}
        is_function = path[1:] in ([], ["__init__"])
        return kind not in VARIABLES or (is_function and bool({path[0], ANY_NAME} & taken))

    def _imports(self, module: str) -> set[str]:
        """Return the module itself, and those that define what it imports."""
        if module not in self._imported:
            found = self._imported[module] = {module}
            for source, name, _ in self._modules[module].get("loads", ()):
                path = [name] if name not in ("", ANY_NAME) else []
                found.add(
                    self.hierarchy.resolver.reference(module, ["import", source, *path], END).module
                )
        return self._imported[module]
