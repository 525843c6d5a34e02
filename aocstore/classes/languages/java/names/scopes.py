"""A Java file and a Java type, as the places from which names are looked up."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import cast

from aocstore.classes.languages.java import syntax
from aocstore.classes.languages.java.reading.facts import Code, JavaClass, JavaMethod, JavaModule
from aocstore.classes.languages.java.syntax import Type
from aocstore.classes.model.facts import SourceFile
from aocstore.classes.model.hierarchy import ClassNode
from aocstore.classes.model.language import parent

ACCESS = ("private", "", "protected", "public")
"""The levels of access, from the narrowest. Package access has no keyword."""


def access_of(modifiers: Sequence[str]) -> str:
    return next((word for word in modifiers if word in ACCESS), "")


class File:
    """A compilation unit with its imports."""

    def __init__(self, source: SourceFile) -> None:
        self.source, self.module = source, cast("JavaModule", source.module)
        self.package = self.module["name"]
        self.types: list[Declared] = []
        self.singles: dict[str, str] = {}
        self.statics: dict[str, list[str]] = {}
        """The classes from which a name, or `*`, is imported statically."""
        self.wildcards: list[str] = []
        for line in self.module.get("imports", ()):
            owner, _, name = line.removeprefix("static ").rpartition(".")
            if line.startswith("static "):
                self.statics.setdefault(name, []).append(owner)
            elif name == "*":
                self.wildcards.append(owner)
            else:
                self.singles[name] = line

    @cached_property
    def root(self) -> str:
        """The folder of the sources that are compiled together, such as `src/main/java`."""
        return parent(self.source.location).removesuffix("/" + self.package.replace(".", "/"))

    @cached_property
    def words(self) -> frozenset[str]:
        """Every word of its classes."""
        texts = [each.text for each in self.types]
        for facts in (each.facts for each in self.types):
            texts += [facts["name"], facts["parameters"], facts["extends"], facts["implements"]]
            texts += facts["modifiers"]
        return syntax.words_in(" ".join(texts))


@dataclass(eq=False)
class Declared:
    """A class or interface whose members are known: a scanned one, or an outline of the JDK's."""

    node: ClassNode
    facts: JavaClass = field(repr=False)
    file: File = field(repr=False)
    outer: Declared | None = field(default=None, repr=False)
    nested: dict[str, Declared] = field(default_factory=dict, repr=False)
    local: dict[str, Declared] = field(default_factory=dict, repr=False)

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def simple_name(self) -> str:
        return self.facts["name"].rpartition(".")[2]

    @property
    def package(self) -> str:
        return self.file.package

    @property
    def is_interface(self) -> bool:
        return self.facts["kind"] == "interface"

    @property
    def is_inner(self) -> bool:
        """Whether each of its objects belongs to one of the class around it."""
        return self.outer is not None and "static" not in self.facts["modifiers"]

    @property
    def top(self) -> Declared:
        """The top-level class, within which private members are shared."""
        return self.enclosing[-1]

    @cached_property
    def enclosing(self) -> list[Declared]:
        """The class itself, and then those around it."""
        found = [self]
        while outer := found[-1].outer:
            found.append(outer)
        return found

    @cached_property
    def variables(self) -> dict[str, Type]:
        """Its type parameters, with their bounds as written."""
        return syntax.variables_in(self.facts["parameters"])

    @property
    def methods(self) -> dict[str, JavaMethod]:
        return cast("dict[str, JavaMethod]", self.facts["members"])

    @property
    def fields(self) -> dict[str, Code]:
        return self.facts["fields_by_name"]

    @cached_property
    def overloads(self) -> dict[str, list[str]]:
        """Map each method's name to the members of that name."""
        found = defaultdict(list)
        for key in self.methods:
            found[key.partition("(")[0]].append(key)
        return dict(found)

    def codes(self) -> Iterator[Code]:
        """Yield all its code, with that of local classes but not of member classes."""
        yield from self.methods.values()
        yield from self.fields.values()
        yield from self.facts["constructors"]
        yield from self.facts["initialisers"]

    @cached_property
    def text(self) -> str:
        """All of `codes`, for a quick search."""
        return " ".join(code["code"] for code in self.codes())

    def inside(self) -> list[Declared]:
        """List the class and all its member classes, however deep."""
        found = [self]
        for each in found:
            found += each.nested.values()
        return found
