"""Turns a move into the new content of the files that it touches."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tree_sitter import Node

from aocstore.classes.languages.java.homes import Home
from aocstore.classes.languages.java.names.linking import JavaHierarchy
from aocstore.classes.languages.java.names.scopes import Declared, File
from aocstore.classes.languages.java.rewriting import (
    bodies,
    copying,
    importing,
    javadoc,
    superclass,
)
from aocstore.classes.languages.java.rewriting.bodies import Block
from aocstore.classes.languages.java.rewriting.copying import Copy
from aocstore.classes.languages.java.rewriting.importing import Import
from aocstore.classes.languages.java.rewriting.links import Links
from aocstore.classes.languages.java.rewriting.source import Source
from aocstore.classes.model.edits import Contents, Edit, Rewrite, Rewritten
from aocstore.classes.model.moves import Move
from aocstore.errors import InputError


def rewrite(hierarchy: JavaHierarchy, move: Move, home: Home, contents: Contents) -> Rewrite:
    """Carry out a move on the contents of the scanned files."""
    return _Mover(hierarchy, move, home, contents).run()


class _Mover:
    """Gathers all edits to the classes at their scanned positions, and then sees to the imports."""

    def __init__(
        self, hierarchy: JavaHierarchy, move: Move, home: Home, contents: Contents
    ) -> None:
        self._hierarchy, self._move, self._home, self._contents = hierarchy, move, home, contents
        self._leaving = [hierarchy.of(node) for node in move.leaving]
        self._model = hierarchy.of(home.source)
        self._names = [*(field.name for field in home.fields), *move.names]
        self._imports = [Import.parse(each) for each in home.imports]
        self._sources: dict[File, Source] = {}
        self._edits: dict[File, list[Edit]] = defaultdict(list)
        self._needed: dict[File, list[Import]] = defaultdict(list)

    def run(self) -> Rewrite:
        move, files, new_class = self._move, [], None
        if move.target and move.stays:
            self._complete(self._hierarchy.of(move.target))
        elif move.target:
            self._pull_up(self._hierarchy.of(move.target))
        elif outer := self._home.outer:
            new_class = f"{outer.name}.{move.name}"
            self._nest(self._hierarchy.of(outer))
        else:
            new_class = f"{self._home.package}.{move.name}".lstrip(".")
            files.append(self._new_file())
        for each in self._leaving:
            source = self._source(each.file)
            spans = [bodies.span(source, self._copy(each, name).node) for name in self._names]
            self._edits[each.file] += bodies.cut(source, spans)
            if new_class:
                self._derive(each, new_class)
        for file, edits in self._edits.items():
            before = self._source(file)
            after = importing.with_imports(before.changed(edits), self._needed[file])
            content = importing.pruned(before, after, self._hierarchy, file).content
            files.append(Rewritten(file.source.path, file.source.folder, content))
        return Rewrite(self._with_remarks(files), new_class)

    def _with_remarks(self, files: list[Rewritten]) -> list[Rewritten]:
        """Give the imports of the home the comments that they had where they are now removed."""
        now = {each.path: each for each in files}
        remarks: dict[Import, str] = {}
        for file in {each.file: None for each in self._leaving}:
            if file in self._edits and (found := importing.remarks(self._source(file))):
                left = importing.imports(Source(now[file.source.path].content)).values()
                remarks |= {each: text for each, text in found.items() if each not in left}
        home = files[0]
        if remarks and (owner := self._move.target or self._home.outer):
            file = self._hierarchy.of(owner).file
            old = Rewritten(file.source.path, file.source.folder, self._source(file).content)
            home = now.get(old.path, old)
        if (
            remarks
            and (content := importing.remarked(Source(home.content), remarks)) != home.content
        ):
            now[home.path] = home._replace(content=content)
        return list(now.values())

    def _source(self, file: File) -> Source:
        if file not in self._sources:
            self._sources[file] = Source(self._contents[file.source.path])
        return self._sources[file]

    def _class(self, declared: Declared) -> Node:
        return self._source(declared.file).declaration(declared.facts["start"])

    def _copy(self, owner: Declared, name: str) -> Copy:
        source, code = self._source(owner.file), owner.methods.get(name) or owner.fields[name]
        return Copy(owner, source, source.declaration(code["start"]))

    def _links(self, scope: Declared | None) -> Links:
        lineages = [self._hierarchy.lineage(each) for each in self._leaving]
        if scope and self._move.target:
            lineages = [self._hierarchy.lineage(scope)]
        inherited = set(lineages[0]).intersection(*lineages)
        names = [*self._names, *re.findall(r"[\w$]+(?=\()", " ".join(self._home.abstracts))]
        moved = {name.partition("(")[0] for name in names}
        title = scope.simple_name if scope and self._move.target else self._move.name
        return Links(
            self._hierarchy, title, self._home.package, scope, self._imports, inherited, moved
        )

    def _blocks(self, links: Links, depth: str, unit: str) -> Iterator[Block]:
        """Yield the members as they will stand in their new class, in the order of one copy."""
        for name in sorted(self._names, key=lambda n: self._copy(self._model, n).node.start_byte):
            owners = sorted(self._leaving, key=lambda each: each is not self._model)
            copies = [self._copy(each, name) for each in owners]
            # The home was planned for the code of the first, but comments are free to differ.
            codes = [(each.methods.get(name) or each.fields[name])["code"] for each in owners]
            alike = [copy for copy, code in zip(copies, codes, strict=True) if code == codes[0]]
            copy = max(alike, key=lambda each: each.remarks)
            edits = [
                *copying.documented(copy, copying.best_documented([copy, *copies]), links),
                *copying.commented(copy, copies),
                *copying.adapted(copy, name, self._home),
            ]
            yield Block(copying.text_of(copy, edits, depth, unit), name not in self._move.names)

    def _complete(self, target: Declared) -> None:
        """Give the copies that stay the comments of those that go, and what their Javadoc adds."""
        for name in self._move.names:
            kept = self._copy(target, name)
            gone = [self._copy(each, name) for each in self._leaving]
            if edits := list(copying.commented(kept, gone)):
                self._edits[target.file] += edits
            best, shown = copying.best_documented(gone), kept
            if javadoc.own_words(best.documentation) and not (kept.documentation or kept.overrides):
                self._edits[target.file] += copying.documented(kept, best, self._links(target))
                shown = best
            if edits := list(copying.annotated(kept, shown, gone)):
                self._edits[target.file] += edits

    def _pull_up(self, target: Declared) -> None:
        source, node = self._source(target.file), self._class(target)
        blocks = self._blocks(self._links(target), bodies.member_indent(source, node), source.unit)
        self._edits[target.file] += bodies.paste(source, node, list(blocks))
        self._needed[target.file] += self._imports

    def _superclass(self, outer: Declared | None, depth: str) -> str:
        source, links = self._source(self._model.file), self._links(outer)
        new = superclass.Superclass(
            self._move.name, self._home, source, self._class(self._model), depth
        )
        blocks = self._blocks(links, new.member_indent, source.unit)
        return new.text([links.mention(each) for each in self._leaving], list(blocks))

    def _nest(self, outer: Declared) -> None:
        """Put the new class before the first member of `outer` that holds a subclass of it."""
        source = self._source(outer.file)
        holders = (e for each in self._leaving for e in each.enclosing if e.outer is outer)
        first = self._class(min(holders, key=lambda each: each.facts["start"]))
        at, depth = bodies.span(source, first)[0], source.indent(first.start_byte)
        text = self._superclass(outer, depth).lstrip()
        self._edits[outer.file].append(source.edit(at, at, f"{text}\n\n{depth}"))
        self._needed[outer.file] += self._imports

    def _new_file(self) -> Rewritten:
        """Write the class under the licence, the package and the imports of a neighbour."""
        file = next(each for each in self._hierarchy.files if each.source.path == self._home.path)
        like, name = self._source(file), f"{self._move.name}.java"
        folder, own_name = posixpath.split(file.source.path)
        if (place := Path(file.source.folder, folder, name)).exists():
            raise InputError(f"{place} exists already; pass another --name")
        head = like.text(0, importing.head_end(like)).replace(own_name, name)
        text = f"{head}\n\n{self._superclass(None, '')}\n".lstrip("\n")
        source = Source(like.edit(0, 0, text).text)
        source = importing.with_imports(source, self._imports)
        source = importing.without_imports(source, lambda each: each not in self._imports)
        return Rewritten(posixpath.join(folder, name), file.source.folder, source.content)

    def _derive(self, declared: Declared, new_class: str) -> None:
        home, source, edits = self._home, self._source(declared.file), self._edits[declared.file]
        written = self._move.name + home.arguments[declared.node]
        edits.append(superclass.derive(source, self._class(declared), written))
        for name in home.implementations[declared.node]:
            edits += copying.marked(self._copy(declared, name))
        passed = {field.name for field in home.fields if field.passed}
        for each in home.handovers:
            if each.node is declared.node:
                constructor = source.declaration(each.start)
                edits += superclass.hand_over(source, constructor, each.arguments, passed)
        if home.package not in (declared.package, *declared.file.wildcards):
            self._needed[declared.file].append(Import(new_class))
