"""CycloneDX in JSON, from version 1.2 on."""

from collections import defaultdict

from aocstore.directory.sources.packages import Package, version_of
from aocstore.directory.sources.sboms.identity import package_of, warn_of_unknown
from aocstore.formats.tools.json_values import JsonValue


def packages(bom: JsonValue) -> list[Package]:
    """Read the components and services at any depth. Nesting says nothing of requirements."""
    if bom.field("bomFormat").value != "CycloneDX":
        raise bom.child("bomFormat").unexpected('"CycloneDX"')
    metadata = bom.optional("metadata", {})
    entries = [metadata.child("component")] if metadata.record().get("component") else []
    entries += _parts(bom)
    found: list[Package] = []
    known: dict[str, list[Package]] = defaultdict(list)  # npm repeats an entry for each folder.
    for entry in entries:
        entries += _parts(entry)
        group, name = entry.optional("group", "").name(), entry.field("name").name()
        name = f"{group}/{name}" if group else name
        found.append(package_of(entry, name, version_of(entry), entry.optional("purl", "")))
        found[-1].is_project = entry.path[-2:] == ("metadata", "component")
        if reference := entry.optional("bom-ref", "").name():
            known[reference].append(found[-1])
    # Edges have no kind, so one counts as optional if only its target has that scope.
    required = {reference: any(map(_is_required, same)) for reference, same in known.items()}
    unknown = []
    for node in bom.optional("dependencies", []).entries():
        targets = list(node.optional("dependsOn", []).entries())
        if (reference := node.field("ref").name()) not in known:
            unknown += [node.child("ref")] * bool(targets)
            continue
        package = known[reference][0]
        for target in targets:
            if target.name() not in known:
                unknown.append(target)
                package.require_absent(target.name())
            elif required[target.name()] or not required[reference]:
                package.require(known[target.name()][0])
    warn_of_unknown(unknown)
    return found


def _parts(holder: JsonValue) -> list[JsonValue]:
    return [
        *holder.optional("components", []).entries(),
        *holder.optional("services", []).entries(),
    ]


def _is_required(package: Package) -> bool:
    return package.entry.optional("scope", "required").name() != "optional"
