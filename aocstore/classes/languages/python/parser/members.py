"""Reads the members of one class from the statements of its body."""

import ast
import re
from collections.abc import Iterable
from typing import Any

from aocstore.classes.languages.python import syntax
from aocstore.classes.languages.python.normalising import (
    FUNCTIONS,
    Definition,
    is_filler,
)
from aocstore.classes.languages.python.parser import annotations, effects
from aocstore.classes.model.facts import ANY_NAME, Class, Member, MemberKind, digest, is_dunder

ACCESSORS = ("setter", "getter", "deleter")
_NO_ATTRIBUTES = ("__slots__", "__doc__", "__module__", "__qualname__")
_OF_EACH_CLASS = frozenset(["__doc__", "__qualname__", "__annotations__", "__firstlineno__"])
_ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign)
HOOKS = ("__new__", "__init__", "__prepare__", "mro")
"""The methods with which a metaclass makes a class."""
_MOST_TARGETS = 100  # Each target repeats the whole statement, so many would be quadratic.
_EXAMPLE = re.compile(r"^[ \t]*(?:>>>|\.\.\.) (.*)", re.MULTILINE)
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")


class _Draft:
    """A member to which later statements of the class body may still add."""

    def __init__(self, definition: Definition, line: int) -> None:
        self.definition = definition
        self.member: Member = {"kind": "other", "line": line, "lines": 0, "size": 0}
        self.statements = 0
        self.is_attribute = False
        self.now: set[str] = set()
        self.reads: set[str] = set()
        self.noted: set[tuple[str, bool]] = set()

    def fault(self, code: str, text: str) -> None:
        self.member.setdefault("faults", {}).setdefault(code, text)

    def evaluates(self, values: list[ast.expr]) -> None:
        """Note expressions that run once for each class, such as a value or a default."""
        if all(type(value) is ast.Constant for value in values):
            return
        calls = syntax.constant_calls(values)
        if calls is None:
            self.fault("shared-state", "makes an object that the classes would share")
            return
        if calls:
            self.member.setdefault("calls", []).extend(calls)
        if dotted := syntax.dotted_names(values):
            self.member.setdefault("dotted", []).extend(dotted)
        if operands := syntax.operands(values):
            self.member.setdefault("operands", []).extend(operands)

    def finished(self, name: str, body: ClassBody) -> Member:
        member, definition = self.member, self.definition
        if definition.supers:
            member["supers"] = sorted(definition.supers)
        if definition.skips:
            member["skips"] = True
        if not self.is_attribute or name in _NO_ATTRIBUTES:
            return member
        member["text"], member["size"] = definition.text(), definition.size
        if template := definition.template():
            member["shape"], member["literals"] = template
        if definition.names_class or "__class__" in definition.later:
            self.fault("super", "uses __class__, super with arguments, or a bare super object")
        if private := [n for n in definition.identifiers if n[:2] == "__" and not is_dunder(n)]:
            self.fault("private-name", f"has the mangled name {min(private)}")
        if own := self.now & _OF_EACH_CLASS:
            self.fault("class-scope", f"reads the {min(own)} of its class")
        if self.noted or body.submodules or body.type_parameters:
            self._note_names(body)
        if self.now:
            member["now"] = sorted(self.now)
        if later := definition.later - {"__class__"}:
            member["later"] = sorted(later)
        if self.reads:
            member["reads"] = sorted(self.reads)
        if definition.uses:
            member["uses"] = sorted(definition.uses)
        if definition.relative:
            member["relative"] = sorted(definition.relative)
        return member

    def _note_names(self, body: ClassBody) -> None:
        member, definition = self.member, self.definition
        if noted := {name for name, quoted in self.noted if not quoted}:
            member["noted"] = sorted(noted)
        if in_quotes := {name for name, _ in self.noted} - noted:
            member["quoted"] = sorted(in_quotes)
        names = self.now | definition.later | noted | in_quotes
        if own := names & body.type_parameters:
            self.fault("class-scope", f"reads the type parameter {min(own)}")
        if used := [
            module
            for module in body.submodules
            if (top := module.partition(".")[0]) in names
            and (top in noted | in_quotes or module.split(".")[1] in definition.identifiers)
        ]:
            member["submodules"] = used


class ClassBody:
    """Takes the statements of a class body in order, and then fills in the class's facts."""

    def __init__(self, facts: Class, package: str, type_parameters: set[str]) -> None:
        self._facts, self._package = facts, package
        self._owner = facts["name"].rpartition(".")[2]
        self.type_parameters = type_parameters
        self.submodules: list[str] = []
        self._drafts: dict[str, _Draft] = {}
        self._reads: set[str] = set()
        self._deferred: set[str] = set()  # What is read only once the body has bound all names.
        self._slots: list[str] = []
        self._notes: dict[str, tuple[set[tuple[str, bool]], dict[str, str]]] = {}

    def add(self, node: Any, conditional: bool) -> None:
        self._annotations(node)
        if is_filler(node):
            if "decorators" in self._facts and isinstance(node, ast.AnnAssign):
                self._facts.setdefault("fields", []).append(syntax.last_name(node.target))
            return
        if isinstance(node, FUNCTIONS):
            if not _is_overload(node):
                self._function(node, self._define(node.name, node, conditional))
        elif isinstance(node, _ASSIGNMENTS) and _binds_few_names(node):
            self._assignment(node, conditional)
        elif isinstance(node, ast.ClassDef):
            self._other([*node.bases, *node.keywords, *node.decorator_list], node, conditional)
            self._bind_other(node.name, node, conditional)
        else:
            parts = syntax.header(node) if type(node) in syntax.COMPOUND else [node]
            self._other(parts, node, conditional or isinstance(node, ast.Delete))

    def note(self, member: str, names: Iterable[tuple[str, bool]]) -> None:
        """Take the names of an annotation inside a method, each with whether it is quoted."""
        if draft := self._drafts.get(member):
            draft.noted.update(names)

    def finish(self, submodules: list[str]) -> None:
        """Fill in the facts. `submodules` has each `a.b` of the module's `import a.b`."""
        facts, drafts, self.submodules = self._facts, self._drafts, submodules
        for name, (noted, texts) in self._notes.items():
            read = {each for each, quoted in noted if not quoted and each != name}
            self._deferred |= read
            if name in drafts:
                if not read.isdisjoint(drafts):
                    self._reads.add(name)  # Its annotations read a member, so both stay.
                drafts[name].noted |= noted
                drafts[name].member["annotations"] = texts
        facts["members"] = {name: draft.finished(name, self) for name, draft in drafts.items()}
        for name in self._slots:
            slot: Member = {"kind": "other", "line": facts["line"], "lines": 0, "size": 0}
            facts["members"].setdefault(name, slot)
        for name, draft in drafts.items():
            if "text" not in facts["members"][name]:
                self._reads |= draft.reads
        if reads := self._reads | self._deferred:
            facts["reads"] = sorted(reads)
        if self.type_parameters:
            facts["variables"] = sorted(self.type_parameters)
        definitions = [draft.definition for draft in drafts.values()]
        if borrows := {name for each in definitions for name in each.borrows}:
            facts["borrows"] = sorted(borrows)
        if assigns := {name for each in definitions for name in each.assigns}:
            facts["assigns"] = sorted(assigns)

    def _draft(self, name: str, node: ast.stmt, conditional: bool) -> _Draft:
        if name not in self._drafts:
            self._drafts[name] = _Draft(Definition(self._package, self._owner), node.lineno)
        draft = self._drafts[name]
        if conditional:
            draft.fault("conditional", "is not always bound")
        return draft

    def _define(self, name: str, node: ast.stmt, conditional: bool) -> _Draft:
        draft = self._draft(name, node, conditional)
        loads, stores = draft.definition.add(node)
        if isinstance(node, ast.AugAssign):
            loads.add(name)
        for read in sorted(loads):
            source = self._drafts.get(read)
            if source is None or not source.statements:
                draft.now.add(read)
            elif read != name:
                draft.reads.add(read)
                # A name may be bound several times, so note which binding is read.
                draft.definition.tokens.append((read, source.statements))
        self._note_namespace(loads)
        if len(stores) > 1:
            draft.fault("conditional", "is one of several names that a statement binds")
        draft.statements += 1
        first = min([node, *getattr(node, "decorator_list", ())], key=lambda n: n.lineno)
        draft.member["end"] = node.end_lineno or node.lineno
        draft.member["lines"] += (node.end_lineno or node.lineno) - first.lineno + 1
        return draft

    def _function(self, node: syntax.Function, draft: _Draft) -> None:
        member = draft.member
        draft.is_attribute |= not syntax.is_stub(node)
        draft.evaluates(syntax.defaults(node.args))
        if (docstring := ast.get_docstring(node, clean=False)) is not None:
            member["docstring"] = digest("".join(docstring.split()).encode(errors="replace"))
            if ">>>" in docstring:
                member["examples"] = sorted({*member.get("examples", ()), *_free_in(docstring)})
            first = node.body[0]
            member["lines"] -= (first.end_lineno or 0) - max(first.lineno - 1, node.lineno)
            if syntax.only_forwards(node):
                member["forwards"] = True
        words = list(map(syntax.last_name, node.decorator_list))
        if words:
            member.setdefault("decorators", []).extend(map(syntax.callee, node.decorator_list))
        if _keeps_a_table(words):
            draft.fault("shared-state", "keeps a table that the classes would share")
        if "signature" not in member or not any(word in ACCESSORS for word in words):
            kind: MemberKind = "method"
            if any(word.endswith("property") or word in ACCESSORS for word in words):
                kind = "property"
            member["kind"], member["signature"] = kind, syntax.signature(node)
        is_hook = node.name == "__init_subclass__" or (
            node.name in HOOKS and may_be_metaclass(self._facts)
        )
        if is_hook and (touched := effects.touched_by_hook(node)) is not None:
            member["touches"] = touched
        if isinstance(node, ast.AsyncFunctionDef):
            member["asynchronous"] = True

    def _assignment(self, node: Any, conditional: bool) -> None:
        for name in dict.fromkeys(map(syntax.last_name, syntax.targets(node))):
            draft = self._define(name, node, conditional)
            draft.is_attribute = True
            draft.evaluates([node.value])
            draft.member["kind"] = "value"
            if isinstance(node, ast.AugAssign):
                draft.fault("shared-state", "changes an object in place")
            if name == "__slots__":
                keys = node.value.keys if isinstance(node.value, ast.Dict) else [node.value]
                self._slots += [n for key in keys for n in syntax.literal_strings(key) or ()]

    def _other(self, parts: list[Any], node: ast.stmt, conditional: bool) -> None:
        for part in parts:
            loads, stores = Definition(self._package, self._owner).add(part)
            self._reads |= loads & self._drafts.keys()
            if type(part) is ast.TypeAlias:
                self._deferred |= loads
            self._note_namespace(loads)
            for name in sorted(stores):
                self._bind_other(name, node, conditional)

    def _bind_other(self, name: str, node: ast.stmt, conditional: bool) -> None:
        draft = self._draft(name, node, conditional)
        draft.is_attribute = False
        draft.statements += 1
        draft.member["kind"] = "other"
        self._reads.add(name)  # This keeps any other definition of the name from moving.

    def _note_namespace(self, loads: set[str]) -> None:
        if "locals" in loads or "vars" in loads:
            self._reads.add(ANY_NAME)

    def _annotations(self, node: Any) -> None:
        if isinstance(node, FUNCTIONS):
            name, notes = node.name, annotations.of_function(node)
        elif isinstance(node, ast.AnnAssign):
            name, notes = syntax.last_name(node.target), {"": node.annotation}
        else:
            return
        own = annotations.type_parameters(node)
        if not notes and not own:
            return
        parts = [*notes.values(), *getattr(node, "type_params", ())]
        if _is_overload(node):  # It is no part of the definition, but it moves with it.
            parts += [*node.decorator_list, *syntax.defaults(node.args)]
        found = {each for part in parts for each in annotations.names_in(part)}
        noted, texts = self._notes.setdefault(name, (set(), {}))
        noted.update(each for each in found if each[0] not in own)
        for key, note in notes.items():
            # Overloads and accessors annotate the same parameters again.
            texts[key + "'" * sum(k.rstrip("'") == key for k in texts)] = annotations.text_of(note)


def may_be_metaclass(facts: Class) -> bool:
    """Guess by the names of the bases, since facts depend on no other file."""
    return any(
        base[-1] == "type" or base[-1].endswith(("Meta", "Metaclass"))
        for base in facts["bases"]
        if base
    )


def _free_in(docstring: str) -> set[str]:
    """Return the names that the doctests use, and do not import for themselves."""
    used: set[str] = set()
    imported: set[str] = set()
    for line in _EXAMPLE.findall(docstring):
        (imported if line.startswith(("import ", "from ")) else used).update(_NAME.findall(line))
    return used - imported


def _is_overload(node: ast.stmt) -> bool:
    return any(syntax.last_name(each) == "overload" for each in getattr(node, "decorator_list", ()))


def _binds_few_names(assignment: ast.stmt) -> bool:
    targets = syntax.targets(assignment)
    return len(targets) <= _MOST_TARGETS and all(isinstance(each, ast.Name) for each in targets)


def _keeps_a_table(decorators: list[str]) -> bool:
    """Tell whether the decorators keep state. Instances of two classes may be equal as keys."""
    return not {"cache", "lru_cache", "singledispatch", "singledispatchmethod"}.isdisjoint(
        decorators
    )
