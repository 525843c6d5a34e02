"""Tells the kind of a list of components by its content."""

import re
from typing import NamedTuple

import orjson

from aocstore.directory.sources.locks.toml_values import TomlValue
from aocstore.errors import InputError
from aocstore.formats.io.decoding import Text, located
from aocstore.formats.tools.json_values import JsonValue

PROJECT = "pyproject.toml"
"""The kind of a project file, which is no list by itself."""

_JSON_KEYS = {"lockfileVersion": "npm", "bomFormat": "cyclonedx", "spdxVersion": "spdx"}
_DOCUMENT_KEYS = {*_JSON_KEYS, "sbom", "@context"}
_DOCUMENT_KEY = re.compile(rf'"({"|".join(_DOCUMENT_KEYS)})"\s*:')
_TOML = re.compile(r"\[\[?\s*[A-Za-z][\w.-]*\s*\]|[\w.-]+\s*=")
_NOT_READ = {
    r"<\?xml|<bom": "XML",
    r"SPDXVersion:": "SPDX in the tag-value form",
    r"lockfileVersion:": "pnpm's lock",
    r'__metadata:|"?@?[\w./-]+@.*:$': "Yarn's lock",
    r"-[-a-z]|[\w.,\[\]-]+\s*(?:[=~!]=|[<>]=?)\s*\d": "pip's list of requirements",
}
_CARGO_KEYS = {"version", "root", "package", "patch", "metadata"}


class Document(NamedTuple):
    """A file in JSON or TOML, with its kind."""

    kind: str
    root: JsonValue


def detect(text: Text) -> Document | str:
    """Parse a lock file or an SBOM. For a list that is read by lines, return only its kind."""
    lines = ((number, line.strip()) for number, line in text.filled_lines())
    number, first = next((one for one in lines if not one[1].startswith("#")), (1, "{}"))
    if other := next((name for start, name in _NOT_READ.items() if re.match(start, first)), None):
        raise InputError(f"{text.source}: {other} is not read; export CycloneDX or SPDX 2 as JSON")
    if _TOML.match(first):
        return _toml(TomlValue.of(text))
    if not first.startswith(("{", "[")):
        return "debian"
    if first[0] == "[":
        cause = "a JSON list is not read; give one lock file or SBOM, or a component on each line"
        raise located(text.source, number, cause)
    try:
        is_document = not _DOCUMENT_KEYS.isdisjoint(orjson.loads(first))
    except orjson.JSONDecodeError:
        is_document = first == "{" or any(map(_DOCUMENT_KEY.search, text.lines))
    return _json(JsonValue.parse(text.source, "\n".join(text.lines))) if is_document else "jsonl"


def _json(root: JsonValue) -> Document:
    root = root.optional("sbom", root.value)  # GitHub's API wraps its SPDX document.
    for key, kind in _JSON_KEYS.items():
        if key in root.record():
            return Document(kind, root)
    if "@context" in root.record():
        raise root.error("JSON-LD, such as SPDX 3, is not read; export SPDX 2.3 or CycloneDX")
    raise root.error(
        "this JSON is not a package-lock.json, CycloneDX or SPDX; "
        "in JSON Lines, each record must be whole on one line"
    )


def _toml(root: JsonValue) -> Document:
    keys = root.record().keys()
    if keys & {"project", "tool", "build-system", "dependency-groups"}:
        return Document(PROJECT, root)
    if keys >= {"version", "requires-python"}:
        return Document("uv", root)
    metadata = root.optional("metadata", {}).record()
    if isinstance(root.record().get("package", []), list):  # In Cargo.toml it is one table.
        entries = root.optional("package", []).entries()
        if "content-hash" in metadata or any("python-versions" in one.record() for one in entries):
            return Document("poetry", root)
        only_checksums = all(key.startswith("checksum ") for key in metadata)
        if keys <= _CARGO_KEYS and keys & {"root", "package"} and only_checksums:
            return Document("cargo", root)
    raise root.error("this TOML is not a uv.lock, poetry.lock or Cargo.lock")
