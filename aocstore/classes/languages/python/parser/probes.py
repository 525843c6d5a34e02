"""Records what the reflection in a file looks at, and what it patches."""

import ast
from bisect import bisect_left
from typing import Any

from aocstore.classes.languages.python import syntax
from aocstore.classes.languages.python.parser import annotations, mocks, reflection
from aocstore.classes.languages.python.parser.flows import Flows
from aocstore.classes.languages.python.parser.members import may_be_metaclass
from aocstore.classes.languages.python.parser.scopes import ANY_CLASS, Scope
from aocstore.classes.model.facts import (
    ANY_NAME,
    END,
    VARIABLES,
    Action,
    Class,
    Module,
    Reference,
)


class Probes:
    """Adds to the facts of one module, as its reader comes by each statement."""

    def __init__(self, module: Module, lines: list[bytes], flows: Flows) -> None:
        self._module, self._lines, self._flows = module, lines, flows
        self._probes: set[tuple[Action, str, tuple[str, ...]]] = set()
        self._patches: set[tuple[int, tuple[str, ...], str]] = set()
        text = b"\n".join(lines)
        self._may_mock = mocks.may_mock(module["name"], text)
        self.suspects = reflection.suspect_lines(text, mocks.SIGNS if self._may_mock else ())
        self.metaclasses: dict[str, range] = {}
        """The lines of each class that may be a metaclass, by its number."""

    def finish(self) -> None:
        self._module["patches"] = [(at, [*to], names) for at, to, names in sorted(self._patches)]
        if self._probes:
            settled = self._settled if self.metaclasses else list
            probes = sorted(self._probes)
            self._module["probes"] = [(act, names, settled([*to])) for act, names, to in probes]

    def read(self, node: Any, scope: Scope, step: int) -> None:
        """Note the reflection in a statement, without the statements inside it."""
        decorators, suspects = getattr(node, "decorator_list", None), self.suspects
        place = bisect_left(suspects, (decorators[0] if decorators else node).lineno)
        if place == len(suspects) or suspects[place] > node.end_lineno:
            return
        parts = [node] if decorators is None else decorators
        if type(node) in syntax.COMPOUND:
            is_in_header = not hasattr(node, "body") or suspects[place] <= node.body[0].lineno
            parts = syntax.header(node) if is_in_header else []
        looks = list(reflection.tried(node)) if type(node) in (ast.Try, ast.With) else []
        if not parts and not looks:
            return
        nodes = [each for part in parts for each in ast.walk(part)]
        looks += reflection.looks(nodes)
        if any(look.action == "bases" for look in looks):
            plain = reflection.searched_by_hand([node, *nodes])
            looks = [look for look in looks if look.action != "bases" or look.owner not in plain]
        for action, owner, names in looks:
            if action == "set" and names.isidentifier():
                self.patch(owner, names, scope, step)
            else:
                self._probe(action, names, owner, scope)
                if action == "set":
                    self._add_patch(scope.reference(owner), names)
        for parts in mocks.in_strings(nodes) if self._may_mock else ():
            self._mock_by_name(parts)
        for call in nodes:
            if type(call) is ast.Call:
                self._read_call(call, scope)

    def _add_patch(self, owner: Reference, names: str, step: int = END) -> None:
        if owner:
            self._patches.add((step, tuple(owner), names))

    def _mock_by_name(self, parts: list[str]) -> None:
        *owner, names = "import", *parts
        self._add_patch(owner, names)
        if ANY_NAME in names and ANY_NAME not in owner:
            self._probes.add(("set", names, tuple(owner)))

    def _read_call(self, call: ast.Call, scope: Scope) -> None:
        for parts in mocks.patched(call):
            self._mock_by_name(parts)
        for owner, name in mocks.in_arguments(call) if self._may_mock else ():
            self._add_patch(scope.reference(owner), name)
        match syntax.last_name(call), call.args:
            case "cast", [ast.Constant() as form, _] if scope.member:
                scope.member[0].note(scope.member[1], annotations.names_in(form))
            case "type", [_, ast.Tuple(bases), _] if len(bases) > 1:
                made: Class = {
                    "name": "type()",
                    "line": call.lineno,
                    "step": END,
                    "bases": [],
                    "members": {},
                }
                made["bases"], made["local"] = [scope.reference(b) for b in bases], True
                self._module["classes"].append(made)

    def _probe(self, action: Action, names: str, owner: ast.expr, scope: Scope) -> None:
        if action == "own" and reflection.is_instance(owner, scope.function):
            return
        if owner is reflection.THIS_SCOPE and scope.prefix:
            return
        if owner in (reflection.THIS_MODULE, reflection.THIS_SCOPE):
            self._probes.add((action, names, ("import", self._module["name"])))
            return
        if action == "classes" and not reflection.may_be_module(owner, scope.names):
            return
        found = self._owner(owner, scope, is_wide=ANY_NAME in names)
        if action == "doc" and names == ANY_NAME and scope.owner:
            found = ["cls", scope.number]
        if found[:1] != ["self"] or action != "own":
            self._probes.add((action, names, tuple(found)))
        if found[0] not in ("self", "cls"):
            needs = found[1] if found[0] in VARIABLES else ""
            self._flows.add(f"?{action}?{names}?{needs}", owner)

    def _owner(self, node: ast.expr, scope: Scope, is_wide: bool) -> Reference:
        """Tell what reflection looks at, as a `Probe` has it."""
        instance = reflection.class_of(node)
        word = getattr(instance or node, "id", "")
        if role := scope.selves.get(word):
            return ["cls" if instance else role, scope.number]
        found = [] if instance else scope.reference(node)
        function, kind = scope.function, "argument"
        # The variables of loops are not tracked, so they read as globals that are not bound.
        may_be_item = found == ["global", word] and word not in self._module["bindings"]
        if may_be_item and function and (sources := reflection.looped_over(word, function)):
            kind = "argument" if sources <= scope.names.keys() else "item"
        elif found and found[0] != "generic":
            return found
        if scope.owner and may_be_metaclass(scope.owner):
            return ["cls", scope.number]
        if instance or scope.names.get(word) is ANY_CLASS:
            kind = "type"
        needs = []
        if is_wide and function and not instance:
            needs = reflection.sure_attributes(word, function)
        path = scope.prefix.split(".<locals>.")[0].split(".")
        return [kind if function else "item", " ".join(needs), *path[-2:]]

    def _settled(self, owner: Reference) -> Reference:
        """Give a metaclass the probes of a private function that only it calls."""
        if owner[0] in ("item", "argument") and len(owner) == 3 and owner[2].startswith("_"):
            name = owner[2].encode()
            uses = [
                at
                for at, line in enumerate(self._lines, 1)
                if name in line and b"def " + name not in line
            ]
            for number, lines in self.metaclasses.items():
                if uses and all(at in lines for at in uses):
                    return ["cls", number]
        return owner

    def patch(self, owner: ast.expr, name: str, scope: Scope, step: int) -> None:
        """Note that an attribute of something is set or deleted."""
        role = scope.selves.get(getattr(owner, "id", ""))
        if role == "self":
            return
        self._probe("set", name, owner, scope)
        if scope.owner and (role or reflection.class_of(owner)):
            scope.owner.setdefault("patches", []).append(name)
        else:
            self._add_patch(scope.reference(owner), name, END if scope.local else step)
