"""Lists all that makes a move unsafe in Python."""

from collections.abc import Iterator, Sequence

from aocstore.classes.languages.python.linking import PythonHierarchy
from aocstore.classes.languages.python.safety import hooks
from aocstore.classes.languages.python.safety.imports import Home, home_of
from aocstore.classes.languages.python.safety.simulation import Simulation
from aocstore.classes.model.facts import ANY_NAME, Reference
from aocstore.classes.model.hierarchy import ClassNode
from aocstore.classes.model.moves import Blocker, Move

_CONSTANT_CALLS = hooks.DESCRIPTORS | {"builtins.frozenset", "re.compile"}
_SPECIAL_BASES = ("TypedDict", "NamedTuple", "Protocol")
_SPECIAL_MODULES = ("enum.", "ctypes.", "string.Template")
_OPERATORS = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and xor or"
_REFLECTED = frozenset(f"__r{operator}__" for operator in _OPERATORS.split())


def blockers_of(simulation: Simulation) -> Iterator[Blocker]:
    """Yield each reason against the simulated move."""
    hierarchy, move = simulation.hierarchy, simulation.move
    if move.kind == "subclass" and move.target:
        for node in move.leaving:
            text = f"{node.name} would become a {move.target.name}, so isinstance changes"
            yield Blocker("mro", text)
        return
    if move.leaving[0].module and hierarchy.stale:
        text = f"an earlier release scanned {hierarchy.stale}; run 'aocstore classes scan' again"
        yield Blocker("stale", text)
    yield from simulation.changed_lookups()
    yield from _of_special_methods(simulation)
    names, unit = move.names, set(move.names)
    for copy in move.copies:
        for name in names:
            yield from _of_member(hierarchy, copy, name, unit)
    involved = [*move.leaving, *([move.target] if move.target else [])]
    for node in involved:
        yield from _of_class(hierarchy, node, names)
    for node in dict.fromkeys([*involved, *simulation.gainers]):
        for name in names:
            if hook := hooks.acting_on(hierarchy, node, name, move.leaving[0]):
                yield Blocker("class-hook", f"{hook} may act on {name} in {node.name}")
    if move.leaving[0].module:
        yield from _of_reflection(simulation, involved)
        yield from _of_unknown_heirs(hierarchy, move)
        yield from _of_docstrings(simulation)
        yield from _of_constants(simulation)
        if move.base is not None:
            yield from _of_superclass(simulation)
        home = home_of(hierarchy, move)
        yield from home.blockers
        if not move.target:
            yield from _of_new_class(simulation, home)
        elif home.imports and (module := simulation.probes.listing("classes", [home.module or ""])):
            yield Blocker("reflection", f"{module} would find new imports in {home.module}")


def _of_reflection(simulation: Simulation, involved: list[ClassNode]) -> Iterator[Blocker]:
    """Check the code that can tell in which class a member is written."""
    move, probes = simulation.move, simulation.probes
    for node in involved:
        for name in move.names:
            if module := probes.looking("own", node, name):
                yield Blocker("reflection", f"{module} may read the __dict__ of {node.name}")
            is_field = any("" in c.members[name].get("annotations", ()) for c in move.copies)
            if is_field and (module := probes.looking("hints", node)):
                yield Blocker("reflection", f"{module} may read the annotations of {node.name}")
            if move.target and (module := probes.looking("set", node, name)):
                yield Blocker("patched", f"{module} may assign {name} on {node.name}")
    for node in simulation.affected:
        if module := probes.looking("bases", node):
            yield Blocker("reflection", f"{module} may read the bases of {node.name}")
            break


def _of_docstrings(simulation: Simulation) -> Iterator[Blocker]:
    """Check for code that reads a docstring in which the copies differ, as `cmd` does for help."""
    move = simulation.move
    for name in move.names:
        if len({node.members[name].get("docstring") for node in move.copies}) > 1:
            for node in move.copies:
                is_shell = any(up.name == "cmd.Cmd" for up in simulation.hierarchy.order(node))
                if module := "cmd" if is_shell else simulation.probes.looking("doc", node, name):
                    yield Blocker(
                        "reflection", f"{module} may read the docstring of {node.name}.{name}"
                    )


def _of_new_class(simulation: Simulation, home: Home) -> Iterator[Blocker]:
    """Check for code that would notice the new class, as one that lists plug-ins does."""
    probes, modules = simulation.probes, {node.module for node in simulation.move.leaving}
    if module := probes.listing("classes", modules):
        yield Blocker("reflection", f"{module} would find the new class in its module")
    # Python swaps one class with slots for another only if they have the same base.
    if home.slots and (module := probes.changing_classes):
        yield Blocker("reflection", f"{module} assigns a __class__, which a new base may prevent")
    if not home.module and (module := probes.listing("modules", [home.package])):
        yield Blocker("reflection", f"{module} would find a new module in {home.package}")


def _of_superclass(simulation: Simulation) -> Iterator[Blocker]:
    """Check what would notice one more subclass of the bases."""
    hierarchy, move = simulation.hierarchy, simulation.move
    first, probes = move.leaving[0], simulation.probes
    for base in first.bases:
        for hook in hooks.inherited(hierarchy, base):
            yield Blocker("class-hook", f"{hook.text} would run for the new class")
        if module := probes.looking("subclasses", base) or probes.seeking_heirs(base):
            yield Blocker("reflection", f"{module} may list the subclasses of {base.name}")
    above = hierarchy.order(first)[1:]
    names = [*move.names, *(name for each in above for name in each.members)]
    if any(name.startswith(("test", "runTest")) for name in names) and (
        "__test__" in names or any(each.name.startswith("unittest.") for each in above)
    ):
        yield Blocker("reflection", f"the tests of {first.name} would run in the new class too")


def _of_constants(simulation: Simulation) -> Iterator[Blocker]:
    """Check the class attributes that the differing literals become."""
    hierarchy, move = simulation.hierarchy, simulation.move
    for name in sorted({name for names in move.constant_names.values() for name in names}):
        for node in move.copies:
            if hook := hooks.acting_on(hierarchy, node, name, None):
                yield Blocker("class-hook", f"{hook} may act on {name} in {node.name}")
            if simulation.probes.probed_on(node, name) or simulation.probes.looking(
                "own", node, name
            ):
                yield Blocker("reflection", f"scanned code may notice {name} in {node.name}")


def _of_unknown_heirs(hierarchy: PythonHierarchy, move: Move) -> Iterator[Blocker]:
    """Check the classes with several bases, where an unresolved one may be a class of the move.

    A class with a single line of ancestors finds what its base finds, so it needs no check.
    """
    names = {
        *move.names,
        *(x for n in move.names for x in move.leaving[0].members[n].get("supers", ())),
    }
    for heir, unknown in hierarchy.unknown_heirs:
        order = hierarchy.order(heir)
        known = [each for each in order[1:] if each not in move.copies]
        if unknown > 1 and move.target:
            known += [
                each for each in hierarchy.descendants([move.target]) if each not in move.copies
            ]
        rivals = [each for each in known if not names.isdisjoint(each.members)]
        if move.target is None:  # The new class falls behind a rival only between two copies.
            is_at_risk = rivals and unknown + sum(each in order for each in move.copies) > 1
        else:
            is_at_risk = [r for r in rivals if move.pulls_up or move.target in hierarchy.order(r)]
        if is_at_risk:
            text = f"{heir.name} may inherit from both {move.leaving[0].name} and {rivals[0].name}"
            yield Blocker("unresolved-base", text)
            return


def _of_special_methods(simulation: Simulation) -> Iterator[Blocker]:
    """Check the special methods that Python does not choose by the order of bases alone."""
    move = simulation.move
    if move.stays:
        # Python tries the right operand first only if its class overrides the reflected method.
        for name in sorted(_REFLECTED.intersection(move.names)):
            for node in move.leaving:
                yield Blocker("mro", f"{node.name}.{name} would lose its priority")
    if "__class_getitem__" in move.names:
        for node in simulation.affected:
            bases = (base for each in simulation.hierarchy.order(node) for base in each.declared)
            if any(not base.facts and base.name.endswith(".Generic") for base in bases):
                yield Blocker("mro", f"{node.name} may find the __class_getitem__ of Generic")


def _of_member(
    hierarchy: PythonHierarchy, node: ClassNode, name: str, unit: set[str]
) -> Iterator[Blocker]:
    member, where = node.members[name], f"{node.name}.{name}"
    for code, text in member.get("faults", {}).items():
        yield Blocker(code, f"{where} {text}")
    if decorator := hooks.unknown_decorator(hierarchy, node, name, member):
        yield Blocker("decorator", f"{decorator} may do more than to wrap {where}")
    if descriptor := hooks.may_learn_owner(hierarchy, node, member):
        yield Blocker("class-hook", f"{descriptor} may have a __set_name__ that sees {node.name}")
    if private := [each for each in member.get("uses", ()) if _is_private(node, each)]:
        yield Blocker("private-name", f"{where} uses {private[0]}, which is private")
    calls = member.get("calls", ())
    if any(
        hierarchy.resolver.at_class(node, call).name not in _CONSTANT_CALLS for call in calls
    ) or not all(_is_constant(hierarchy, node, each) for each in member.get("operands", ())):
        yield Blocker("shared-state", f"{where} makes an object that the classes would share")
    for *owner, attribute in member.get("dotted", ()):
        if (hierarchy.resolver.at_class(node, owner), attribute) in hierarchy.assigned_on_import:
            yield Blocker("patched", f"{where} reads {attribute}, which is assigned elsewhere")
    if staying := [read for read in member.get("reads", ()) if read not in unit]:
        yield Blocker("class-scope", f"{where} reads {staying[0]}, which stays in the class")
    if {name, ANY_NAME} & node.listed("reads") or not unit.issuperset(node.readers.get(name, ())):
        yield Blocker("class-scope", f"the body of {node.name} reads {name}")


def _is_private(node: ClassNode, name: str) -> bool:
    """Tell whether a record marks this member as private. Python's own rule is mangling."""
    return not node.module and name in node.members and "faults" in node.members[name]


def _is_constant(hierarchy: PythonHierarchy, node: ClassNode, operand: Reference) -> bool:
    if operand[1:] and operand[1] in node.members:
        return False
    target = hierarchy.resolver.at_class(node, operand)
    if target.kind == "external":
        return target.name.startswith(("re.", "math.", "os.O_", "stat.", "string."))
    constants = hierarchy.resolver.modules[target.home].get("constants", ()) if target.home else ()
    return target.name.partition(":")[2] in constants


def _of_class(
    hierarchy: PythonHierarchy, node: ClassNode, names: Sequence[str]
) -> Iterator[Blocker]:
    assert node.facts
    if "conditional" in node.facts or node.rebound:
        yield Blocker("conditional", f"{node.name} is defined conditionally, or more than once")
    for name in names:
        if name in hierarchy.patched.get(node, ()):
            yield Blocker("patched", f"{node.name}.{name} is assigned or deleted elsewhere")
    if node.module and (hook := hooks.around(hierarchy, node)):
        yield Blocker("class-hook", f"{hook} may read the body of {node.name}")
    opaque = [each for each in hierarchy.order(node) if each.facts is None]
    special = [each.name for each in opaque if _is_special(each, node)]
    if special:
        yield Blocker("special-body", f"{special[0]} gives the body of {node.name} a meaning")
    for base in opaque:
        if not hooks.is_known(base):
            state = "unresolved" if base.unresolved else "unscanned"
            name = base.name.removesuffix(f" of {node.name}").rstrip("?")
            yield Blocker("unresolved-base", f"{node.name} inherits from the {state} {name}")


def _is_special(base: ClassNode, heir: ClassNode) -> bool:
    word = base.name.rpartition(".")[2]
    if word == "Protocol":
        return base in heir.bases  # A class that only implements a protocol is an ordinary one.
    return word in _SPECIAL_BASES or base.name.startswith(_SPECIAL_MODULES)
