import json

import pytest

from aocstore import InputError
from aocstore.directory import read_components


def cyclonedx(components, edges=(), **more):
    dependencies = [{"ref": ref, "dependsOn": targets} for ref, targets in dict(edges).items()]
    return {"bomFormat": "CycloneDX", "components": components, "dependencies": dependencies} | more


def part(name, **more):
    return {"bom-ref": name, "name": name} | more


def spdx(packages, *edges):
    keys = "spdxElementId", "relationshipType", "relatedSpdxElement"
    return {
        "spdxVersion": "SPDX-2.3",
        "packages": [{"SPDXID": name, "name": name} | more for name, more in packages.items()],
        "files": [{"SPDXID": "file"}],
        "relationships": [dict(zip(keys, edge.split(), strict=True)) for edge in edges],
    }


@pytest.mark.parametrize(
    ("entry", "name"),
    [
        (part("alias", purl="pkg:npm/%40shop/util@1"), "@shop/util@1"),
        (part("JSONStream", purl="pkg:npm/JSONStream@1"), "JSONStream@1"),
        (part("core", group="io.shop", purl="pkg:maven/io.shop/core@1?type=jar"), "io.shop:core@1"),
        (part("log", group="psr", purl="pkg:composer/psr/log@1"), "psr/log@1"),
        (part("ruamel.YAML", purl="pkg:pypi/ruamel.yaml@1"), "ruamel-yaml@1"),
        (part("x.org/Hcl/v2", purl="pkg:golang/x.org/hcl@v2#v2"), "x.org/Hcl/v2@v2"),
        (part("x.org/hcl", purl="pkg:golang/x.org/hcl@v2#parser"), "x.org/hcl@v2"),
        (part("libc6", version="1:2", purl="pkg:deb/debian/libc6@1%3A2?arch=i386"), "libc6@1:2"),
        (part("log", group="psr"), "psr/log"),
    ],
)
def test_a_package_is_named_as_its_ecosystem_names_it(graph, entry, name):
    assert list(graph({"bom": cyclonedx([entry])})) == [name]


def test_cyclonedx_with_nesting_scopes_and_services(graph):
    inner = [part("ms", version="1"), part("ms", version="2") | {"bom-ref": "ms2"}]
    bom = cyclonedx(
        [part("debug", components=inner), part("fast", scope="optional"), inner[0]],
        {"app": ["debug", "fast", "api"], "debug": ["ms2"], "fast": ["ms", "build"]},
        metadata={"component": part("app", components=[part("build", scope="optional")])},
        services=[part("api")],
    )
    assert graph({"bom": bom}) == {
        "app": {"debug", "api"},
        "debug": {"ms@2"},
        "fast": {"ms@1", "build"},
        **{name: set() for name in ("ms@1", "ms@2", "build", "api")},
    }


@pytest.mark.parametrize("wrap", [lambda one: one, lambda one: {"sbom": one}])
def test_spdx_follows_each_relationship_its_own_way(graph, wrap):
    purl = {"referenceType": "purl", "referenceLocator": "pkg:npm/real@1"}
    document = spdx(
        {
            "./": {},
            "a": {"versionInfo": "UNKNOWN"},
            "b": {"externalRefs": [purl]},
            "c": {},
            "d": {},
        },
        *("./ DEPENDS_ON a", "b DEV_DEPENDENCY_OF ./", "c PREREQUISITE_FOR a", "d DEPENDENCY_OF c"),
        *("d OPTIONAL_DEPENDENCY_OF a", "./ CONTAINS d", "b OTHER d", "file DEPENDENCY_OF d"),
        *("d DEPENDS_ON NONE", "d DEPENDS_ON DocumentRef-other:SPDXRef-e"),
    )
    assert graph({"bom": wrap(document)}) == {
        "./": {"a", "real@1"},
        "a": {"c"},
        "real@1": set(),
        "c": {"d"},
        "d": set(),
    }


@pytest.mark.parametrize(
    "bom", [cyclonedx([part("a")], {"a": ["gone"]}), spdx({"a": {}}, "gone DEPENDENCY_OF a")]
)
def test_a_reference_to_nothing_is_unmet(graph, caplog, bom):
    assert graph({"bom": bom}) == {"a": {"gone@missing"}}
    assert "bom:1: 'gone' names nothing in the file" in caplog.text


def test_a_root_requires_packages_of_any_ecosystem_and_name(tmp_path, directory):
    parts = [
        part("Java (TM) SE", version="8 (beta)"),
        part("Runtime (old)"),
        part("a|b", version="1, 2"),
        part("six", purl="pkg:pypi/six@1.0-odd"),
        part("libc6", purl="pkg:deb/debian/libc6@2"),
    ]
    bom = cyclonedx([part("root"), *parts], {"root": [one["name"] for one in parts]})
    (tmp_path / "bom").write_text(json.dumps(bom))
    directory.load(read_components(tmp_path / "bom"))
    assert directory.check() == []
    for one in parts:
        assert directory.impact(one["name"]).total == {"root"}


@pytest.mark.parametrize(
    ("bom", "cause"),
    [
        (cyclonedx([part("a"), {}]), r':8: the key "name" is missing, at \$.components\[1\]'),
        (cyclonedx([part("a", purl="npm/a")]), r":7: .*pkg.*components\[0\].purl"),
        (cyclonedx([part("a")], {"a": "b"}), r":12: expected a list"),
        (spdx({"a": {"versionInfo": []}}), r":7: expected a name, not a list"),
        (spdx({}) | {"spdxVersion": "SPDX-1.2"}, ":2: expected a version of SPDX 2"),
        ({"@context": "", "@graph": []}, ":1: JSON-LD, such as SPDX 3"),
    ],
)
def test_a_malformed_sbom_is_refused_with_its_place(graph, bom, cause):
    with pytest.raises(InputError, match=f"bom{cause}"):
        graph({"bom": json.dumps(bom, indent=1)})


def test_a_long_malformed_package_url_gives_a_short_error(graph):
    bom = {"bomFormat": "CycloneDX", "components": [{"name": "a", "purl": "a" * 3000}]}
    with pytest.raises(InputError, match=r"bom:1: purl .{1,400}purl\Z"):
        graph({"bom": bom})
