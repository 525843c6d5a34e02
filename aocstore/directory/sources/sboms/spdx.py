"""SPDX 2 in JSON."""

from aocstore.directory.sources.packages import Package, mark_projects, version_of
from aocstore.directory.sources.sboms.identity import package_of, warn_of_unknown
from aocstore.formats.tools.json_values import JsonValue

_FROM_DEPENDANT = {"DEPENDS_ON", "HAS_PREREQUISITE", "DYNAMIC_LINK", "STATIC_LINK"}
_TO_DEPENDANT = {"PREREQUISITE_FOR"} | {
    f"{kind}DEPENDENCY_OF" for kind in ("", "BUILD_", "DEV_", "PROVIDED_", "RUNTIME_", "TEST_")
}
_DESCRIBED_END = {"DESCRIBES": "relatedSpdxElement", "DESCRIBED_BY": "spdxElementId"}
_NO_VALUE = ("NOASSERTION", "NONE")


def packages(document: JsonValue) -> list[Package]:
    """Read the packages, and the relationships by which one needs another. Files are left out."""
    version = document.field("spdxVersion")
    if not version.name().startswith("SPDX-2."):
        raise version.unexpected("a version of SPDX 2")
    found = [_package(entry) for entry in document.optional("packages", []).entries()]
    known = {package.entry.field("SPDXID").name(): package for package in found}
    others = {*_NO_VALUE, document.optional("SPDXID", "").name()} | {
        entry.field("SPDXID").name()
        for key in ("files", "snippets")
        for entry in document.optional(key, []).entries()
    }
    described = set(document.optional("documentDescribes", []).names())
    unknown: list[JsonValue] = []
    for relationship in document.optional("relationships", []).entries():
        kind = relationship.field("relationshipType").name()
        if end := _DESCRIBED_END.get(kind):
            described.add(relationship.field(end).name())
        if kind not in _FROM_DEPENDANT and kind not in _TO_DEPENDANT:
            continue
        ends = [relationship.field("spdxElementId"), relationship.field("relatedSpdxElement")]
        dependant, dependency = (
            end.name() for end in ends[:: 1 if kind in _FROM_DEPENDANT else -1]
        )
        if dependant in known and dependency in known:
            known[dependant].require(known[dependency])
        elif not any(
            end in others or end.startswith("DocumentRef-") for end in (dependant, dependency)
        ):
            unknown += (end for end in ends if end.name() not in known)
            if dependant in known:
                known[dependant].require_absent(dependency)
    mark_projects([known[one] for one in described & known.keys()])
    warn_of_unknown(unknown)
    return found


def _package(entry: JsonValue) -> Package:
    purls = (
        reference.field("referenceLocator")
        for reference in entry.optional("externalRefs", []).entries()
        if reference.record().get("referenceType") == "purl"
    )
    version = version_of(entry, "versionInfo")
    version = None if version in (*_NO_VALUE, "UNKNOWN") else version
    return package_of(entry, entry.field("name").name(), version, next(purls, None))
