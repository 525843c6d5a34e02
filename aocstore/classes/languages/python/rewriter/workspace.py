"""The files that one move edits. Each step changes some, and the next looks at them afresh."""

import ast
import os
import re
import sys
from itertools import takewhile
from pathlib import Path

from aocstore.classes.languages.python.linking import PythonHierarchy
from aocstore.classes.languages.python.rewriter import bodies
from aocstore.classes.languages.python.rewriter.bodies import Copy
from aocstore.classes.languages.python.rewriter.importing import (
    add_comment,
    add_import,
    comment_on,
    leading_imports,
)
from aocstore.classes.languages.python.rewriter.load_order import LoadOrder, bound_by
from aocstore.classes.languages.python.rewriter.pruning import is_taken
from aocstore.classes.languages.python.rewriter.source import Source
from aocstore.classes.languages.python.safety.imports import Import, home_of, imports_for
from aocstore.classes.model.edits import Contents, Rewritten
from aocstore.classes.model.hierarchy import ClassNode
from aocstore.classes.model.moves import Move
from aocstore.errors import InputError
from aocstore.support.sequences import numbered

_WORD_START = re.compile("(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_LICENCE = re.compile("copyright|licen[cs]e|public domain", re.IGNORECASE)


def own_name(node: ClassNode) -> str:
    assert node.facts
    return node.facts["name"]


def top_name(node: ClassNode) -> str:
    return own_name(node).partition(".")[0]


class Workspace:
    """A move, the module that gets its members, and the sources that it has opened."""

    def __init__(self, hierarchy: PythonHierarchy, move: Move, contents: Contents) -> None:
        self.hierarchy, self.move, self._contents = hierarchy, move, contents
        self._files = {each.module["name"]: each for each in hierarchy.sources}
        self._sources: dict[str, Source] = {}
        self.home = home_of(hierarchy, move)
        self.model = self.home.sources[move.names[0]]
        """The copy that gives the order of the members, and the style of a new module."""
        self.module = move.target.module if move.target else self.home.module or self._new_module()
        self._needed = [each for each in self.home.imports if not each.inside]

    def source(self, module: str) -> Source:
        if module not in self._sources:
            file = self._files[module]
            width = file.module.get("width")
            self._sources[module] = Source(file.path, self._contents[file.path], width)
        return self._sources[module]

    def statement(self, node: ClassNode) -> ast.ClassDef:
        return self.source(node.module).find_class(own_name(node))

    def copy(self, node: ClassNode, name: str) -> Copy:
        copy = Copy(self.source(node.module), self.statement(node), name)
        if not copy.definitions:
            where = f"{node.path}:{node.members[name]['line']}"
            raise InputError(f"{where}: {name} is inside another statement; move it by hand")
        return copy

    def copies(self, name: str) -> list[Copy]:
        return [self.copy(node, name) for node in self.move.copies]

    def from_typing(self, name: str) -> str:
        """Return how the home writes a name of `typing`, and see to its import."""
        body = self.source(self.module).tree.body
        for statement in leading_imports(body):
            for alias in statement.names:
                if isinstance(statement, ast.Import) and alias.name == "typing":
                    return f"{alias.asname or alias.name}.{name}"
                if (alias.asname or alias.name) == name:
                    return name
        # Some modules set `TYPE_CHECKING` themselves, to spare the import.
        head = takewhile(lambda each: not isinstance(each, ast.ClassDef), body)
        if name not in map(bodies.bound_name, head):
            self._needed.append(Import("typing", name))
        return name

    def will_import(self, name: str) -> bool:
        return name in map(bound_by, self._needed)

    def take_global(self, name: str, reader: ClassNode) -> bool:
        """See to it that the home has a global of another class. Return whether it can."""
        found = imports_for(self.hierarchy, self.move, self.home.module, name, reader)
        if found is None or (self.will_import(name) and not found <= {*self._needed}):
            return False
        self._needed += found.difference(self._needed)
        return True

    def import_needed(self, before: str, text: str) -> None:
        """Give the home the imports for a new text in the top-level class `before`."""
        source, like = self.source(self.module), self.source(self.model.module)
        words = set(re.findall(r"\w+", text))
        self._needed = [each for each in self._needed if bound_by(each) in words]
        for each in self._needed:
            order = LoadOrder(self.hierarchy, self.module, [each])
            add_import(source, each, before, like, order.barrier)
            add_comment(source, bound_by(each), comment_on(like, bound_by(each)))

    def import_class(self, name: str) -> None:
        """Import a class of the home in the other modules with leaving classes."""
        last_first = sorted(self.move.leaving, key=lambda node: -node.step)
        for module, node in {node.module: node for node in last_first}.items():
            if module != self.module:
                source, barrier = self.source(module), self._load_order(module).barrier
                add_import(source, Import(self.module, name), top_name(node), barrier=barrier)

    def needs_import(self, module: str, name: str) -> bool:
        """Tell whether an import that a module no longer uses still serves anything."""
        return self._load_order(module).loads_for_effect(self.source(module), name) or is_taken(
            self.hierarchy, self._contents, module, name
        )

    def _load_order(self, module: str) -> LoadOrder:
        return LoadOrder(self.hierarchy, module, [Import(self.module), *self._needed])

    def rewritten(self) -> list[Rewritten]:
        model = self._files[self.model.module]
        return [
            Rewritten(source.path, self._files.get(module, model).folder, source.saved())
            for module, source in self._sources.items()
        ]

    def _new_module(self) -> str:
        """Start a module for the new class, under the first name that is free in its package."""
        package, model = self.home.package, self.source(self.model.module)
        folder = Path(self._files[self.model.module].folder, *package.split("."))
        stem = f"_{_WORD_START.sub('_', self.move.name).strip('_').lower()}"
        for name in numbered(stem):
            module = f"{package}.{name}".lstrip(".")
            if not (
                module in self._files
                or module in sys.stdlib_module_names
                or (package in self._files and self.hierarchy.resolver.bound(package, name))
                or any(os.path.lexists(folder / each) for each in (name, f"{name}.py"))
            ):
                break
        source = Source(f"{module.replace('.', '/')}.py", b"", model.width, model.newline)
        source.insert(1, _licence(model))
        self._sources[module] = source
        return module


def _licence(source: Source) -> str:
    """Return the paragraphs of a file's opening comments that state its licence."""
    lines = (source.line(number) for number in range(1, source.last_line + 1))
    opening = takewhile(lambda line: line[:1] in ("#", ""), lines)
    of_this_file = rf"#!|.*coding[:=]|# \$Id|.*\b{re.escape(source.path.rpartition('/')[2])}"
    text = "\n".join(line for line in opening if not re.match(of_this_file, line))
    return "".join(f"{each.strip()}\n" for each in text.split("\n\n") if _LICENCE.search(each))
