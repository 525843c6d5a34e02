"""Finds the fields and methods that a name reaches from inside a class."""

from collections.abc import Iterable
from typing import NamedTuple

from aocstore.classes.languages.java import syntax
from aocstore.classes.languages.java.names.linking import Bindings, JavaHierarchy, substituted
from aocstore.classes.languages.java.names.scopes import Declared, access_of
from aocstore.classes.languages.java.reading.declarations import ANY_COUNT, header
from aocstore.classes.languages.java.reading.facts import Code
from aocstore.classes.languages.java.syntax import Type


class Signature(NamedTuple):
    """The resolved types of a method, constructor or field."""

    bounds: tuple[Type, ...]
    parameters: tuple[Type, ...]
    result: Type
    throws: frozenset[Type]

    def under(self, bindings: Bindings) -> Signature:
        return Signature(
            tuple(substituted(each, bindings) for each in self.bounds),
            tuple(substituted(each, bindings) for each in self.parameters),
            substituted(self.result, bindings),
            frozenset(substituted(each, bindings) for each in self.throws),
        )

    def takes(self, count: int) -> bool:
        """Tell whether a call with so many arguments could reach it."""
        if self.parameters and self.parameters[-1][-1] == "...":
            return count == ANY_COUNT or count >= len(self.parameters) - 1
        return count in (ANY_COUNT, len(self.parameters))


class Found(NamedTuple):
    """A method or field, with the class that declares it."""

    owner: Declared
    key: str

    @property
    def code(self) -> Code:
        return self.owner.methods[self.key] if "(" in self.key else self.owner.fields[self.key]

    @property
    def access(self) -> str:
        return access_of(self.code["modifiers"])

    def has(self, modifier: str) -> bool:
        return modifier in self.code["modifiers"]

    def __str__(self) -> str:
        return f"{self.owner.name}.{self.key}"


class Reach(NamedTuple):
    """Where a simple name leads: to a class with members of that name, or to static imports."""

    holder: Declared | None
    has_instance: bool = False
    """Whether the code has an object of `holder` at hand."""
    imported: tuple[str, ...] = ()


Erased = tuple[str, ...]
Overloads = dict[Erased, list[Found]]
"""For each erased list of parameters, the method that wins, and then those that it overrides."""


class Lookup:
    """Looks members up as the compiler does, but for choosing among overloads."""

    def __init__(self, hierarchy: JavaHierarchy) -> None:
        self.hierarchy = hierarchy
        self._overloads: dict[tuple[Declared, str], Overloads] = {}
        self._named: dict[tuple[Declared, str, bool], list[Found]] = {}
        self._seen: dict[tuple[Found, Declared], Signature] = {}

    def signature(self, code: Code, owner: Declared, seen_from: Declared) -> Signature:
        """Resolve the types of a member of `owner`, as a subclass inherits them."""
        head = header(code["code"])

        def resolved(tokens: Type) -> Type:
            return self.hierarchy.resolved(tokens, owner, head.variables)

        own = Signature(
            tuple(map(resolved, head.variables.values())),
            tuple(resolved(tokens) for tokens, _ in head.parameters),
            resolved(head.result),
            frozenset(map(resolved, head.throws)),
        )
        return own if seen_from is owner else own.under(self.hierarchy.bindings(seen_from))

    def seen(self, found: Found, seen_from: Declared) -> Signature:
        if (found, seen_from) not in self._seen:
            self._seen[found, seen_from] = self.signature(found.code, found.owner, seen_from)
        return self._seen[found, seen_from]

    def erased(self, signature: Signature) -> Erased:
        own = {f"#{number}": bound for number, bound in enumerate(signature.bounds)}
        return tuple(self.hierarchy.erasure(each, own) for each in signature.parameters)

    def methods(self, declared: Declared, name: str) -> Overloads:
        """Find all methods of a name that a class declares, inherits or overrides."""
        if (declared, name) not in self._overloads:
            found: Overloads = {}
            aliases: dict[Erased, Erased] = {}
            for method in self._members(declared, name, is_method=True):
                erased = self.erased(self.seen(method, declared))
                # A method also overrides one whose erasure it repeats.
                plain = self.erased(self.seen(method, method.owner))
                key = aliases.setdefault(plain, aliases.get(erased, erased))
                found.setdefault(key, []).append(method)
            self._overloads[declared, name] = found
        return self._overloads[declared, name]

    def field(self, declared: Declared, name: str) -> Found | None:
        return next(iter(self._members(declared, name, is_method=False)), None)

    def members(self, declared: Declared, name: str, is_method: bool) -> list[Found]:
        """List what a name may mean in a class: its field, or all methods of that name."""
        found = self._members(declared, name, is_method)
        return found if is_method else found[:1]

    def reach(self, scope: Declared, name: str, is_method: bool) -> Reach:
        """Find where the simple name of a field or method leads."""
        has_instance = True
        for each in scope.enclosing:
            if self._members(each, name, is_method):
                return Reach(each, has_instance)
            has_instance &= each.is_inner
        types, statics = self.hierarchy.types, scope.file.statics
        for owners in (statics.get(name, ()), statics.get("*", ())):
            imported = [
                owner
                for owner in owners
                if owner not in types
                or self.hierarchy.unknown_supertypes(types[owner])
                or any(each.has("static") for each in self._members(types[owner], name, is_method))
            ]
            if imported:
                return Reach(None, imported=tuple(sorted(imported)))
        return Reach(None)

    def foremost(self, methods: Iterable[Found]) -> list[Found]:
        """Drop the methods that an earlier one overrides from a subtype."""
        kept: list[Found] = []
        for method in methods:
            if not any(method.owner in self.hierarchy.lineage(each.owner) for each in kept):
                kept.append(method)
        return kept

    def type_arguments(self, supertype: Declared, seen_from: Declared) -> list[Type]:
        bindings = self.hierarchy.bindings(seen_from)
        return [substituted((f"{supertype.name}#{v}",), bindings) for v in supertype.variables]

    def _members(self, declared: Declared, name: str, is_method: bool) -> list[Found]:
        key = declared, name, is_method
        if key not in self._named:
            self._named[key] = self._inherited(*key)
        return self._named[key]

    def _inherited(self, declared: Declared, name: str, is_method: bool) -> list[Found]:
        found, is_near = [], True
        for owner in self.hierarchy.lineage(declared):
            # Package access is not inherited through a class of another package.
            is_near &= owner.is_interface or owner.package == declared.package
            keys = owner.overloads.get(name, ()) if is_method else [name] * (name in owner.fields)
            for key in keys:
                member = Found(owner, key)
                access = member.access
                is_hidden = access == "private" or (access == "" and not is_near)
                is_own = is_method and owner.is_interface and member.has("static")
                if owner is declared or not (is_hidden or is_own):
                    found.append(member)
                elif not is_method and not found and not owner.is_interface:
                    return self._constants(declared, name)
        return found

    def _constants(self, declared: Declared, name: str) -> list[Found]:
        """List the fields of interfaces, which a class's private field does not hide."""
        heads = (syntax.outermost(each)[0] for each in self.hierarchy.supertypes(declared)[1:])
        direct = filter(None, map(self.hierarchy.types.get, heads))
        return [found for each in direct for found in self._members(each, name, is_method=False)]
