"""The blockers that follow from how the classes and methods of a move are declared."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from aocstore.classes.languages.java.names import jdk
from aocstore.classes.languages.java.names.linking import shown, substituted
from aocstore.classes.languages.java.names.lookup import Found
from aocstore.classes.languages.java.names.scopes import Declared
from aocstore.classes.languages.java.reading.declarations import header, opening, uses
from aocstore.classes.languages.java.safety.destination import Destination
from aocstore.classes.languages.java.safety.index import mentions

_UNCOMPARED = {"Override", "SuppressWarnings"}
_HARMLESS = _UNCOMPARED | {
    *("CanIgnoreReturnValue", "CheckForNull", "CheckReturnValue", "Deprecated", "DisplayName"),
    *("FunctionalInterface", "Immutable", "NonNull", "Nonnull", "NotNull", "NotThreadSafe"),
    *("Nullable", "SafeVarargs", "Serial", "Test", "ThreadSafe", "VisibleForTesting"),
}
_SERIAL_METHODS = {
    *("writeObject(", "readObject(", "readObjectNoData(", "writeReplace(", "readResolve("),
    *("writeExternal(", "readExternal("),
}
_PARTNERS = {"equals(Object)": "hashCode()", "hashCode()": "equals(Object)"}
_OF_ANY_OBJECT = re.compile(r"getClass\(\)\s*\.getDeclared[MF]")
_READS_SUPERCLASS = ("getSuperclass", "getGenericSuperclass", "getAnnotatedSuperclass")


def check_classes(to: Destination, affected: Sequence[Declared]) -> None:
    involved = [*to.copies, *([] if to.is_new else [to.home])]
    for each in involved:
        # The supertypes of the classes around it supply names too.
        outside = [c for c in each.enclosing if c is each or c not in to.home.enclosing]
        for unknown in (u for c in outside for u in to.hierarchy.unknown_supertypes(c)):
            text = f"{shown(unknown)}, a supertype in or around {each.name}, is not scanned"
            to.block("unresolved-base", text)
        for name in _unknown_annotations(each.facts["modifiers"]):
            to.block("annotation", f"@{name} of {each.name} may act on its members")
        if each is not to.home or not to.move.stays:
            _check_serial_version(to, each)
        if each.is_inner and any(
            opening(c["code"]).through == "outer" for c in each.facts["constructors"]
        ):
            to.block("outer", f"{each.name} chooses the outer object of its superclass")
    for each in affected:
        if each.name.partition("#")[0] in to.index.repeated:
            to.block("module", f"several files declare {each.name.partition('#')[0]}")
        if heir := to.index.unplaced.get(each.simple_name):
            to.block("unresolved-base", f"{heir} may extend {each.name}")
    if not to.move.stays:
        _check_home(to)
    if to.is_new and to.index.inferring:
        _check_inferred_types(to, affected)


def _check_inferred_types(to: Destination, affected: Sequence[Declared]) -> None:
    """A mix of the classes would get the new one as its type, which takes no other values."""
    families = ([e for e in affected if copy in to.hierarchy.lineage(e)] for copy in to.copies)
    carriers = list(map(to.index.carriers, families))
    for file, words in to.index.inferring:
        if sum(not each.isdisjoint(words) for each in carriers) > 1:
            to.block("generics", f"a type that {file.source.path} infers may get narrower")
            return


def _check_home(to: Destination) -> None:
    home = to.home
    for each in [*to.copies, home]:
        if each.facts["kind"] != "class":
            text = f"the {each.facts['kind']} {each.name} can neither get a superclass nor be one"
            to.block("special-body", text)
        if each.file.root != home.file.root:
            to.block("module", f"{each.name} and {to.title} are not compiled together")
        if not home.package and each.package:
            to.block("access", f"{each.name} cannot name a class of the unnamed package")
    if not to.is_new:
        if home.name == jdk.OBJECT:
            to.block("special-body", f"{home.name} takes no methods")
        return
    wanted = to.hierarchy.supertypes(home)[0]
    for copy in to.copies:
        if not copy.is_interface:
            own = substituted(to.hierarchy.supertypes(copy)[0], to.renames[copy])
            if own != wanted:
                to.block("generics", f"the classes give {shown(own[0])} different type arguments")
        if any(opening(each["code"]).through == "outer" for each in copy.facts["constructors"]):
            to.block("outer", f"{copy.name} chooses the outer object of its superclass")
        for owner in to.hierarchy.lineage(copy):
            for name in _READS_SUPERCLASS if owner.name != jdk.OBJECT else ():
                if any(f"{name}(" in found.selected for _, _, found in mentions([owner], name)):
                    to.block("reflection", f"{owner.name} calls {name}()")
    if base := to.hierarchy.types.get(wanted[0]):
        if "sealed" in base.facts["modifiers"]:
            to.block("sealed", f"{base.name} permits no further subclass")
        if base.is_inner and not (home.is_inner and base not in home.enclosing[1:2]):
            to.block("outer", f"{base.name} needs an outer object")
    for each in to.copies if not home.outer else ():
        # A class cannot extend one that depends on a class inside it.
        named = [to.hierarchy.types.get(head[0]) for head in to.hierarchy.supertypes(home)]
        if any(other and each in other.enclosing for other in named):
            to.block("outer", f"{each.name} would inherit from a class inside itself")


def _check_serial_version(to: Destination, declared: Declared) -> None:
    is_computed = declared.facts["kind"] == "class" and "serialVersionUID" not in declared.fields
    if is_computed and to.index.is_serializable(declared):
        to.block("serialization", f"the default serialVersionUID of {declared.name} would change")


def check_method(to: Destination, key: str) -> None:
    methods = [Found(to.hierarchy.of(node), key) for node in to.move.copies]
    if f"{key.partition('(')[0]}(" in _SERIAL_METHODS:
        to.block("serialization", f"serialization calls {key} of each class for itself")
    partner = _PARTNERS.get(key)
    is_parted = partner not in to.move.names and any(partner in c.methods for c in to.copies)
    if is_parted and not to.move.stays:
        to.block("hash", f"{key} would leave without {partner}")
    if any(each.has("static") for each in methods):
        to.block("static", f"{key} is static")
    keywords = [
        {w for w in each.code["modifiers"] if w[0] != "@"} - {"default"} for each in methods
    ]
    if differing := set.union(*keywords) - set.intersection(*keywords):
        to.block("modifiers", f"only some copies of {key} are {', '.join(sorted(differing))}")
    if len({_annotations(to, each) for each in methods}) > 1:
        to.block("annotation", f"the copies of {key} have different annotations")
    for each in methods:
        for name in _unknown_annotations(each.code["modifiers"]):
            to.block("annotation", f"@{name} of {key} may depend on the class that declares it")
    _check_raw_uses(to, key)
    own = Found(to.source, key)
    implied = {"equals", "hashCode", "toString"}
    names = {key.partition("(")[0], *(call.name for call in uses(own.code["code"]).calls)}
    for copy in to.copies:
        if copy.facts["kind"] == "record" and names & {*copy.fields, *implied}:
            to.block("special-body", f"{key} meets a method that the record {copy.name} implies")
    for word in () if to.move.stays else own.code["modifiers"]:
        if word[0] == "@":
            to.need_type(word[1:], to.source)
    signatures = [
        to.lookup.seen(each, each.owner).under(to.renames.get(each.owner, {})) for each in methods
    ]
    if len({each.throws for each in signatures}) > 1:
        to.block("throws", f"the copies of {key} throw different exceptions")
    if len({_variables(to, each) for each in methods}) > 1:
        to.block("generics", f"the type variables in the copies of {key} stand for different types")


def _check_raw_uses(to: Destination, key: str) -> None:
    """Block where a raw type erases the types of members on only one side of the move."""
    hierarchy = to.hierarchy
    signature = to.signature(Found(to.source, key), to.source)
    types = [*signature.parameters, signature.result]
    is_erasable = signature.bounds or any("<" in each for each in types)
    # A new class is generic if it needs a variable, as it does to pass one on.
    stays_generic = to.home.variables or (
        to.is_new
        and any("#" in token for each in [*types, *hierarchy.supertypes(to.home)] for token in each)
    )
    for copy in to.copies:
        erased = hierarchy.raw_supertypes(copy) - hierarchy.raw_supertypes(to.home)
        if any(each.variables for each in erased.intersection(hierarchy.lineage(to.home))):
            to.block("generics", f"{copy.name} inherits from {to.title} as a raw type")
        if copy.variables and is_erasable and not stays_generic:
            for heir in map(hierarchy.of, hierarchy.descendants([copy.node])):
                if heir.variables and to.index.is_used_raw(heir):
                    to.block("generics", f"{key} is erased where {heir.name} is a raw type")


def _variables(to: Destination, method: Found) -> tuple[str, ...]:
    tokens = (to.hierarchy.resolve(name, method.owner) for name in uses(method.code["code"]).types)
    return substituted(tuple(tokens), to.renames.get(method.owner, {}))


def _annotations(to: Destination, method: Found) -> frozenset[tuple[str, ...]]:
    names = {word[1:] for word in method.code["modifiers"] if word[0] == "@"} - _UNCOMPARED
    texts = {each for each in header(method.code["code"]).annotations if each[1] not in _UNCOMPARED}
    return frozenset(texts | {(to.hierarchy.resolve(name, method.owner),) for name in names})


def _unknown_annotations(modifiers: Sequence[str]) -> list[str]:
    """List the annotations that a framework or a processor may read."""
    names = [word[1:] for word in modifiers if word[0] == "@"]
    return [name for name in names if name.rpartition(".")[2] not in _HARMLESS]


def check_names(to: Destination, names: Sequence[str], affected: Sequence[Declared]) -> None:
    """Block if reflection, or a file that was skipped, may depend on where these names are."""
    changed = [*to.copies, *([to.home] if to.move.pulls_up else [])]
    above = (each for copy in to.copies for each in to.hierarchy.lineage(copy))
    related = [*affected, *(each for each in above if each.node.facts and each.name != jdk.OBJECT)]
    for name in names:
        for file in to.index.reflecting.get(name, ()):
            if any(each.simple_name in file.words for each in related) or any(
                _OF_ANY_OBJECT.search(each.text) for each in file.types
            ):
                to.block("reflection", f"{file.source.path} may look {name} up by its name")
    for each in changed:
        for file in to.index.reflecting.get(each.simple_name, ()):
            to.block("reflection", f"{file.source.path} lists the members of {each.name}")
    for each in affected if to.move.pulls_up else ():
        for file in to.index.reflecting.get(f"{each.simple_name}.class.getMethods", ()):
            to.block("reflection", f"{file.source.path} lists the methods of {each.name}")
    has_fields = any(name in copy.fields for copy in to.copies for name in names)
    for listing in ["getDeclaredMethods(", *["getDeclaredFields("] * has_fields]:
        for file in to.index.reflecting.get(listing, ()):
            if any(each.file is file for each in related) or any(
                each.simple_name in to.index.near(file) for each in affected
            ):
                to.block(
                    "reflection", f"{file.source.path} may look at the members of these classes"
                )
    for file in to.index.skipped:
        stem, words = PurePosixPath(file.source.path).stem, file.module.get("words", ())
        if any(stem in each.file.words for each in [*to.copies, to.home]):
            to.block("skipped", f"{file.source.path} was skipped, and may declare {stem}")
        elif to.crosses_packages() and (used := [name for name in names if name in words]):
            to.block("skipped", f"{file.source.path} was skipped, and may use {used[0]}")
