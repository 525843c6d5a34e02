"""What a scan keeps of each file. The facts are plain JSON, and depend on no other file."""

from hashlib import blake2b
from typing import Literal, NamedTuple, NotRequired, TypedDict

from aocstore.support import limits

Reference = list[str]
"""A dotted name: where it starts, and then the attributes to follow.

It starts with `["global", name]`, `["import", module]`, `["class", index in the file]` or
`["named", class]`. `["generic", *reference]` is a subscript, and `[]` is any other expression.
"""

Binding = tuple[int, bool, Reference]
"""The step at which a module binds a name, whether it does so conditionally, and the value.

Steps number the statements at a module's top level, in the order in which they run.
"""

END = 2**62
"""The step after a module's last statement. Functions look their globals up at this step."""
ANY_NAME = "*"
LONGEST_NAME = limits.NAME_LENGTH // 2  # This leaves room for the module's name or a digest.

Action = Literal[
    "get", "list", "set", "own", "bases", "subclasses", "doc", "hints", "classes", "modules"
]
"""What reflection does. It may seek, list or assign names, read a `__dict__`, follow inheritance,
read a docstring or annotations, or list the classes of a module or the modules of a package.
"""

Probe = tuple[Action, str, Reference]
"""One use of reflection, a glob of the names that it may concern, and what it looks at.

That may also be `["self", index]` or `["cls", index]` in a method of that class of the file,
or else a kind of variable, the attributes that it must have, and the path of its function. The
kinds are `"type"` for the class of an object, `"item"` for one of a collection, and `"argument"`.
"""

VARIABLES = ("type", "item", "argument")

Load = tuple[str, str, Literal["always", "maybe", "later"]]
"""An import: the module, the name that it takes if any, and when it runs."""

MemberKind = Literal["method", "property", "value", "other"]


class Member(TypedDict):
    """All statements of a class body that bind one name."""

    kind: MemberKind
    line: int
    end: NotRequired[int]  # The last line.
    lines: int  # Docstrings are not counted.
    size: int  # The number of statements and expressions.
    text: NotRequired[str]
    """A digest of the normalised definition. Only members that have one become attributes."""
    shape: NotRequired[str]
    """The same digest without the literals that could become class attributes, if it has any."""
    literals: NotRequired[str]
    """A line for each of those: a word that may name it, a space, and its value."""
    now: NotRequired[list[str]]
    """The globals that it reads while the class body runs."""
    later: NotRequired[list[str]]
    """The globals that it reads when called."""
    reads: NotRequired[list[str]]
    """The other names of the class body that it reads."""
    uses: NotRequired[list[str]]
    """Each `x` of `self.x`."""
    supers: NotRequired[list[str]]
    """Each `x` of `super().x`."""
    skips: NotRequired[bool]
    """Whether it calls `super` with another class than its own."""
    relative: NotRequired[list[str]]
    """The modules that it imports by a relative name."""
    calls: NotRequired[list[Reference]]
    """The functions that its value or its defaults call."""
    dotted: NotRequired[list[Reference]]
    """The dotted names that its value or its defaults read."""
    operands: NotRequired[list[Reference]]
    """The names that its value or its defaults do arithmetic on."""
    annotations: NotRequired[dict[str, str]]
    """The text of each annotation, by the name of its parameter."""
    noted: NotRequired[list[str]]
    """The names in its annotations that are not in quotes."""
    quoted: NotRequired[list[str]]
    """The names in its annotations that Python never evaluates."""
    submodules: NotRequired[list[str]]
    """Each `a.b` that it may use, and that its module has an `import a.b` for."""
    touches: NotRequired[list[str]]
    """For a hook that provably sees no other members and no bases, the members that it names."""
    decorators: NotRequired[list[Reference]]
    faults: NotRequired[dict[str, str]]
    """The blockers that can be seen in this file alone, as a text for each code."""
    docstring: NotRequired[str]  # A digest of the text.
    examples: NotRequired[list[str]]
    """The names that the doctests of its docstring may take from the module."""
    forwards: NotRequired[bool]
    """Whether it has a docstring and only passes its arguments to the method that it overrides."""
    signature: NotRequired[str]
    asynchronous: NotRequired[bool]


class Class(TypedDict):
    """One class statement, or one record of another language."""

    name: str  # As in `__qualname__`.
    line: int
    step: int
    bases: list[Reference]
    members: dict[str, Member]
    path: NotRequired[str]
    """Only records have this, since one file of them describes many source files."""
    single_inheritance: NotRequired[bool]
    """Whether a record says that its language has no mixins."""
    local: NotRequired[bool]
    conditional: NotRequired[bool]
    decorators: NotRequired[list[Reference]]
    metaclass: NotRequired[Reference]
    keywords: NotRequired[bool]
    nested: NotRequired[dict[str, Reference]]
    reads: NotRequired[list[str]]
    """The names that annotations, and statements that cannot move, look up in the class body."""
    variables: NotRequired[list[str]]
    """The `T` of `class A[T]`, also that of the classes around it."""
    fields: NotRequired[list[str]]
    """The bare annotations of a decorated class."""
    assigns: NotRequired[list[str]]
    """Each `x` of `self.x = ...`."""
    borrows: NotRequired[list[str]]
    """Each `A.x` of `A.x(self)`, and of `y = A.x` in the class body."""
    patches: NotRequired[list[str]]
    """Each `x` of `cls.x = ...` and `type(self).x = ...`."""
    slotted: NotRequired[bool]
    """Whether a decorator may give it `__slots__`."""
    subscripts: NotRequired[list[int]]
    """How many subscripts each base has, if any has one."""
    noted: NotRequired[list[str]]
    """The names in those."""


class Module(TypedDict):
    """One Python file, or one file of records, which is then marked as `foreign`."""

    name: str
    classes: list[Class]
    bindings: dict[str, list[Binding]]  # Star imports are under `ANY_NAME`.
    patches: list[tuple[int, Reference, str]]
    """The step, the owner and the name or glob of each attribute that is assigned or mocked."""
    loads: NotRequired[list[Load]]
    """Every Python file has this, unless its facts are those of format 1."""
    typing: NotRequired[dict[str, Reference]]
    """What it binds under `if TYPE_CHECKING`."""
    lazy: NotRequired[list[str]]
    """The names that `lazy import` and `lazy from` bind."""
    postpones: NotRequired[bool]
    """Whether it has `from __future__ import annotations`."""
    effects: NotRequired[bool]
    """Whether importing it may do more than to bind names."""
    script: NotRequired[bool]
    """Whether it tests `__name__`, and so may be run by its path."""
    constants: NotRequired[list[str]]
    """The globals that are bound to a literal which cannot change."""
    wrappers: NotRequired[list[str]]
    """The functions that, as decorators, provably only wrap."""
    touches: NotRequired[dict[str, list[str]]]
    """The same fact as a member has, for each function that may be a class decorator."""
    probes: NotRequired[list[Probe]]
    flows: NotRequired[dict[str, str]]
    """Each place that gets values, and with spaces between them the places that they come from.

    `.x` is any global or attribute of that name, and `self@A` and `cls@A` are those of the methods
    of `A`. `p)` is the result of calling the place `p`, and `p(0` or `p(key` is an argument of such
    a call. `p(0|key` is the parameter that gets those, and `p(*` stands for them all. `type:p` is
    the class of a value, `heir:p` a subclass, `in:p` all globals of a module and `at:p` one.
    `?action?names?attributes` is what a `Probe` looks at.
    """
    called: NotRequired[str]
    """The capitalised words that it calls, with spaces between them."""
    passed: NotRequired[str]
    """Those that it may use as values, outside imports, bases and `isinstance`."""
    unbound: NotRequired[str]
    """Each `A.f` that it may call with another object than `self`."""
    exports: NotRequired[list[str]]
    generated: NotRequired[bool]
    """Whether its head says that a tool wrote it."""
    ignored: NotRequired[bool]
    """Whether git ignored it at the last scan."""
    width: NotRequired[int]
    """The limit for its lines that a formatter or linter had at the last scan."""
    foreign: NotRequired[bool]
    error: NotRequired[str]
    """Why the file was skipped."""
    words: NotRequired[list[str]]
    """The names in a skipped file, unless it could not even be read."""
    absolute: NotRequired[dict[str, list[str]]]
    """The modules that it imports by their full names, each with the names that it takes."""
    climbs: NotRequired[int]
    """The most dots at the start of a relative import."""
    doubt: NotRequired[str]
    """Why imports may reach other files than the scan takes them to, and what to pass."""
    guess: NotRequired[str]
    """Why the module may have another name, though no scanned code imports it by that."""


class SourceFile(NamedTuple):
    """A scanned file with its facts."""

    path: str  # Relative to `folder`. Both have forward slashes on every system.
    folder: str  # The import root, as the last scan found it.
    digest: str  # Of the content that the facts came from.
    module: Module

    @property
    def location(self) -> str:
        """The absolute path."""
        return f"{self.folder.rstrip('/')}/{self.path}"


def empty_module(name: str) -> Module:
    return {"name": name, "classes": [], "bindings": {}, "patches": []}


def digest(content: bytes) -> str:
    return blake2b(content, digest_size=12).hexdigest()


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")
