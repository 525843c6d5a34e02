"""Tables over all scanned code, each built when a check first needs it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from aocstore.classes.languages.java.names import jdk
from aocstore.classes.languages.java.names.linking import JavaHierarchy
from aocstore.classes.languages.java.names.lookup import Found
from aocstore.classes.languages.java.names.scopes import Declared, File, access_of
from aocstore.classes.languages.java.reading.declarations import Uses, uses
from aocstore.classes.languages.java.reading.facts import Code
from aocstore.classes.languages.java.syntax import words_in

_VAR = re.compile(r"\bvar\s+[\w$]+\s*[=:](?!\s*new\s+[\w$.]+\s*\()[^;]*?(?:[,?]|\bswitch\b)")
_DECLARATION = re.compile(r"\b([A-Z][\w$.]*+(?:<[^;=()]*>)?[\[\].]*+)\s+([\w$]+)\s*[=;,:)]")
_GENERIC = re.compile(r"(?:[\w@]++\s++)*+<")
_MIXING = frozenset(["of", "ofNullable", "asList", "concat", "entry", "requireNonNullElse"])
_NESTED = r"\((?:[^();]++|\((?:[^();]++|\([^();]*+\))*+\))*+\)"
_CHAINED = re.compile(rf"(?<![\w$])([\w$]++)(?=\([^;]*?[,?])(?=({_NESTED})\s*\.)")


def selector(key: str) -> str:
    """Name a member as `Uses.selected` does."""
    name, bracket, _ = key.partition("(")
    return name + bracket


def mentions(classes: Iterable[Declared], name: str) -> Iterator[tuple[Declared, Code, Uses]]:
    """Read the code in these classes that may use a name."""
    for declared in classes:
        for code in declared.codes() if name in declared.text else ():
            if name in code["code"] and name in words_in(code["code"]):
                yield declared, code, uses(code["code"])


def _typed(expression: str, code: str) -> frozenset[str]:
    """Return the words of an expression, with those of their types for the variables of `code`."""
    words, declarations = words_in(expression), _DECLARATION.findall(code)
    local = [(kind, name) for kind, name in declarations if name in words]
    hidden = {name for _, name in local if f".{name}" not in expression}
    return words_in(" ".join(kind for kind, _ in local)) | (words - hidden)


class Index:
    """Answers the questions that are not about one class and its supertypes."""

    def __init__(self, hierarchy: JavaHierarchy) -> None:
        self._hierarchy = hierarchy
        self._restricted: dict[str, set[str]] = {}
        self._with_hidden_types: dict[str, set[str]] = {}
        self._near: dict[File, set[str]] = {}
        self._private: dict[Declared, set[str]] = {}

    @cached_property
    def packages(self) -> dict[str, list[Declared]]:
        found: dict[str, list[Declared]] = defaultdict(list)
        for file in self._hierarchy.files:
            found[file.package] += file.types
        return found

    def restricted(self, package: str) -> set[str]:
        """List the members that only this package, or subclasses too, can select."""
        if package not in self._restricted:
            self._restricted[package] = {
                selector(key)
                for declared in self.packages[package]
                for key, code in [*declared.methods.items(), *declared.fields.items()]
                if access_of(code["modifiers"]) in ("", "protected")
            }
        return self._restricted[package]

    def with_hidden_types(self, package: str) -> set[str]:
        """List the members of a package whose type may be a class that is not public."""
        if package not in self._with_hidden_types:
            types = self.packages[package]
            hidden = {t.simple_name for t in types if "public" not in t.facts["modifiers"]}
            self._with_hidden_types[package] = {
                selector(key)
                for declared in types
                for key, code in [*declared.methods.items(), *declared.fields.items()]
                if hidden & words_in(code["code"].partition(selector(key))[0])
            }
        return self._with_hidden_types[package]

    def private(self, top: Declared) -> set[str]:
        """List the members that only the code in a top-level class can select."""
        if top not in self._private:
            self._private[top] = {
                selector(key)
                for declared in top.inside()
                for key, code in [*declared.methods.items(), *declared.fields.items()]
                if "private" in code["modifiers"] or "private" in declared.facts["modifiers"]
            }
        return self._private[top]

    @cached_property
    def methods(self) -> dict[str, list[Found]]:
        """All known methods by their names."""
        found: dict[str, list[Found]] = defaultdict(list)
        for declared in self._hierarchy.types.values():
            for name, keys in declared.overloads.items():
                found[name] += [Found(declared, key) for key in keys]
        return found

    @cached_property
    def referenced(self) -> set[str]:
        """The `x` of each `A::x`."""
        texts = (each.text for file in self._hierarchy.files for each in file.types)
        return {name for text in texts for name in re.findall(r"::\s*([\w$]+)", text)}

    def is_used_raw(self, declared: Declared) -> bool:
        """Tell whether any code may name a generic class without type arguments."""
        name = declared.simple_name
        raw = re.compile(rf"(?<![\w$])(new\s+)?{re.escape(name)}(?![\w$])(?!\s*(?(1)<|[<.(:]))")
        return any(
            raw.search(text)
            for each in self._hierarchy.types.values()
            for text in (each.text, each.facts["extends"], each.facts["implements"])
            if name in text
        )

    @cached_property
    def reflecting(self) -> dict[str, list[File]]:
        """Map each name to the files that may look it up by reflection."""
        found = defaultdict(list)
        for file in self._hierarchy.files:
            for name in file.module.get("reflects", ()):
                found[name].append(file)
        return found

    def near(self, file: File) -> set[str]:
        """Return the words of a file and of those that name it, which may give it objects."""
        if file not in self._near:
            names = {each.simple_name for each in file.types if not each.outer}
            users = (each for each in self._hierarchy.files if not names.isdisjoint(each.words))
            self._near[file] = names.union(file.words, *(each.words for each in users))
        return self._near[file]

    @cached_property
    def inferring(self) -> list[tuple[File, frozenset[str]]]:
        """The file and the words of each place that may infer a type from several values.

        That is the type of a `var`, or of a generic call on whose result another follows.
        """
        generic = _MIXING.union(
            key.partition("(")[0]
            for declared in self._hierarchy.types.values()
            for key, method in declared.methods.items()
            if ("," in key or "[" in key) and _GENERIC.match(method["code"])
        )
        found = []
        for file in self._hierarchy.files:
            for declared in file.types:
                for code in (each["code"] for each in declared.codes()):
                    chained = _CHAINED.findall(code) if ")." in code or ") ." in code else ()
                    mixes = [_typed(given, code) for name, given in chained if name in generic]
                    if "var" in code and (mixes or _VAR.search(code)):
                        mixes = [words_in(code)]
                    own = [each.simple_name for each in declared.enclosing]
                    found += [(file, each.union(own * ("this" in each))) for each in mixes]
        return found

    def carriers(self, classes: Iterable[Declared]) -> set[str]:
        """Return the names of these classes, and of the members and types that may give one."""
        wrappers, givers, takers = self._holders
        own = {each.simple_name for each in classes}
        found, pending = set(own), list(own)
        for name in pending:
            pending += wrappers[name] - found
            found |= wrappers[name]
        # A parameter gives a value only to a lambda that is passed for it.
        return found.union(*(givers[e] for e in found), *(takers[e] for e in found - own))

    @cached_property
    def _holders(self) -> list[dict[str, set[str]]]:
        """Map each type to the types that hold it, and to the members that give and take it."""
        tables: list[dict[str, set[str]]] = [defaultdict(set) for _ in range(3)]
        wanted = {word for _, words in self.inferring for word in words}
        for declared in (each for file in self._hierarchy.files for each in file.types):
            facts, is_lambda = declared.facts, declared.is_interface and len(declared.methods) == 1
            header = f"{facts['extends']} {facts['implements']} {facts['parameters']}"
            texts = [(tables[0], declared.simple_name, header + declared.text * is_lambda)]
            for key, code in [*declared.methods.items(), *declared.fields.items()]:
                if (name := key.partition("(")[0]) in wanted:
                    head = re.split("[{=]", code["code"], maxsplit=1)[0]
                    result, _, parameters = head.partition("(")
                    texts += [(tables[1], name, result)]
                    texts += [(tables[1 if "<" in parameters else 2], name, parameters)]
            for table, name, text in texts:
                for word in words_in(text):
                    table[word].add(name)
        return tables

    @cached_property
    def skipped(self) -> list[File]:
        return [file for file in self._hierarchy.files if "error" in file.module]

    @cached_property
    def repeated(self) -> set[str]:
        """The names that several scanned files declare."""
        counts = Counter(
            f"{file.package}.{declared.facts['name']}".lstrip(".")
            for file in self._hierarchy.files
            for declared in file.types
            if "local" not in declared.facts
        )
        return {name for name, count in counts.items() if count > 1}

    @cached_property
    def unplaced(self) -> dict[str, str]:
        """Map the simple name of each supertype that could not be found to a subclass of it."""
        return {
            supertype[0][1:].partition(" ")[0].rpartition(".")[2]: declared.name
            for declared in self._hierarchy.types.values()
            if declared.node.facts
            for supertype in self._hierarchy.supertypes(declared)
            if supertype[0][0] == "?"
        }

    def is_serializable(self, declared: Declared) -> bool:
        return any(each.name == jdk.SERIALIZABLE for each in self._hierarchy.lineage(declared))
