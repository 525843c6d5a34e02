"""What a scan keeps of a Java file, beyond the facts that all languages share.

Each member keeps its code without comments. So a scan need not look into bodies, and the few
that matter for a finding can be read closely later, from the store alone.
"""

from typing import NotRequired, TypedDict

from aocstore.classes.model.facts import Class, Member, Module


class Code(TypedDict):
    """A method, field, constructor, initialiser or enum constant."""

    start: int  # In bytes.
    code: str
    modifiers: list[str]
    """Its keywords, also the implied ones, and each annotation as `@Name`."""


class JavaMethod(Member, Code):
    """A method. Its `text` is only a rough key, which equal methods share with some others."""


class JavaClass(Class):
    """A class, interface, enum or record. The `members` are its methods, such as `get(int)`."""

    kind: str
    start: int
    modifiers: list[str]
    outer: int | None  # The index in the file of the class around it.
    parameters: str
    extends: str  # An anonymous class may name an interface here.
    implements: str
    fields_by_name: dict[str, Code]
    constructors: list[Code]
    initialisers: list[Code]


class JavaModule(Module):
    """A file. Its `name` is the package."""

    imports: list[str]  # Such as `java.util.*` and `static java.lang.Math.max`.
    reflects: NotRequired[list[str]]
    """If it looks for declared members: its strings, and the `A` of `A.class.getDeclared...s`.

    It has `getDeclaredMethods(` or `getDeclaredFields(` if it lists those of some other class or
    computes their names, and each `A.class.getMethods`.
    """
