import gzip
import json
import lzma

import pyarrow as pa
import pytest

from aocstore import InputError
from aocstore.directory import read_sources
from tests.cases import DATA, THOROUGH
from tests.classes.conftest import write
from tests.directory.sources.test_locks import CARGO, POETRY, UV

KNOWN = DATA.parent / "components"

only_if_thorough = pytest.mark.skipif(not THOROUGH, reason="all of Debian takes long")


def names(command):
    return set(command("find")["components"])


def test_several_packed_files_each_have_their_source(tmp_path):
    files = {
        "a": gzip.compress(CARGO.encode()),
        "b": lzma.compress(UV.encode("utf-16")),
        "c": pa.compress(b'{"name": "x", "data": {"bomFormat": 1}}', "lz4", asbytes=True),
        "d": CARGO.replace('"app"', '"tool"').replace("\n", "\r\n"),
        "e": POETRY,
        "elsewhere/f": '[project]\nname = "root"',
    }
    write(tmp_path, files)
    found = read_sources(*(tmp_path / name for name in files))
    sizes = {source: len(components) for source, components in found.items()}
    assert sizes == {"cargo": 5, "uv": 7, "jsonl": 1, "poetry": 7}


def test_an_import_drops_only_from_its_own_source(tmp_path, command):
    write(tmp_path, {"a": CARGO, "b": UV, "c": '[[package]]\nname = "new"\nversion = "1.0.0"'})
    command("import", tmp_path / "a", "--source", "kept")
    kept = names(command)
    command("import", tmp_path / "b", tmp_path / "c")
    assert len(names(command)) == len(kept) + 8
    command("import", tmp_path / "c", "--source", "uv", "--drop-missing")
    assert len(names(command)) == len(kept) + 2
    assert command("check") == []


def npm_lock(name, version):
    root = {"name": name, "dependencies": {"ms": "*"}}
    return {"lockfileVersion": 3, "packages": {"": root, "node_modules/ms": {"version": version}}}


def cargo_lock(name, version):
    return (
        f'[[package]]\nname = "{name}"\nversion = "1.0.0"\ndependencies = ["ms"]\n'
        f'[[package]]\nname = "ms"\nversion = "{version}"\n'
    )


def uv_lock(name, version):
    return (
        'version = 1\nrequires-python = ">=3"\n'
        f'[[package]]\nname = "{name}"\nsource = {{virtual = "."}}\n'
        f'[[package]]\nname = "ms"\nversion = "{version}"\n'
    )


def cyclonedx(name, version):
    parts = [{"name": "ms", "version": version}]
    return {
        "bomFormat": "CycloneDX",
        "metadata": {"component": {"name": name}},
        "components": parts,
    }


def spdx(name, version):
    parts = [{"name": name, "SPDXID": "a"}, {"name": "ms", "versionInfo": version, "SPDXID": "b"}]
    return {"spdxVersion": "SPDX-2.3", "documentDescribes": ["a"], "packages": parts}


@pytest.mark.parametrize("make", [npm_lock, cargo_lock, uv_lock, cyclonedx, spdx])
def test_another_project_needs_its_own_source(tmp_path, command, make):
    def load(name, version, *options):
        file = make(name, version)
        write(tmp_path, {"lock": file if isinstance(file, str) else json.dumps(file)})
        command("import", tmp_path / "lock", *options)

    load("shop", "1.0.0")
    load("shop", "2.0.0")
    for options in (), ("--drop-missing",):
        with pytest.raises(InputError, match="another project, 'shop'"):
            load("blog", "3.0.0", *options)
    load("blog", "3.0.0", "--source", "blog")
    assert names(command) == {"shop", "blog", "ms@2.0.0", "ms@3.0.0"}


def test_an_empty_file_gets_a_warning(tmp_path, caplog):
    write(tmp_path, {"bom.json": "", "a": CARGO})
    assert len(read_sources(tmp_path / "bom.json", tmp_path / "a", source="all")["all"]) == 4
    assert "bom.json has no components" in caplog.text


def test_nothing_is_applied_if_one_file_is_malformed(tmp_path, command):
    write(tmp_path, {"a": CARGO, "b": UV, "bad": CARGO[:-5]})
    command("import", tmp_path / "a")
    before = names(command)
    with pytest.raises(InputError, match="bad:20"):
        command("import", tmp_path / "b", tmp_path / "bad")
    assert names(command) == before


@pytest.mark.skipif(not KNOWN.is_dir(), reason="the real lock files and SBOMs are absent")
@pytest.mark.parametrize(
    "file",
    [
        *("package-lock.json", "uv.lock", "poetry.lock", "Cargo.lock"),
        *("shopfront.cdx.json", "dropwizard.cdx.json", "laravel.cdx.json"),
        *("shopfront.spdx.json", "terraform-provider-mso.spdx.json"),
        pytest.param("Packages.xz", marks=only_if_thorough),
    ],
)
def test_real_files_give_the_known_answers(command, file):
    expected = json.loads((KNOWN / "expected.json").read_text())[file]
    command("import", KNOWN / file)
    assert expected == {
        "components": len(names(command)),
        "impact": {
            name: {key: len(answer[key]) for key in ("direct", "total")}
            for name in expected["impact"]
            for answer in [command("impact", name)]
        },
        "unmet": len(command("check")),
    }


@pytest.mark.parametrize("version", ["@1.0", ""])
def test_a_pin_is_met_only_in_its_own_ecosystem(tmp_path, command, version):
    purls = [f"pkg:npm/debug{version}", f"pkg:pypi/debug{version}", "pkg:npm/a", "pkg:generic/b"]
    bom = {
        "bomFormat": "CycloneDX",
        "components": [{"name": "x", "bom-ref": purl, "purl": purl} for purl in purls],
        "dependencies": [{"ref": purls[at + 2], "dependsOn": [purls[at]]} for at in (0, 1)],
    }
    write(tmp_path, {"bom": json.dumps(bom)})
    command("import", tmp_path / "bom")
    assert command("check") == []
    for ecosystem, dependant in ("npm", "a"), ("pypi", "b"):
        assert command("impact", f"debug{version}/{ecosystem}")["total"] == [dependant]


@pytest.mark.parametrize("indent", [None, 1])
def test_a_document_in_a_list_is_refused_briefly(tmp_path, indent):
    write(tmp_path, {"lock": json.dumps([npm_lock("shop", "1.0.0")], indent=indent)})
    with pytest.raises(InputError, match=r"lock:1: a JSON list is not read; .{,99}$"):
        read_sources(tmp_path / "lock")


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"name": [[["x" * 99] * 6] * 6] * 6}),
        f"[{'n' * 5000}]\n" * 2,
        f"[{'n' * 5000}]\n[{'n' * 5000}",
        '{"lockfileVersion": 1, ' + '"dependencies": {"a": {' * 200 + '"version": []' + "}" * 401,
    ],
    ids=["value", "key", "end", "path"],
)
def test_a_long_part_is_shortened_in_a_message(tmp_path, text):
    write(tmp_path, {"list": text})
    with pytest.raises(InputError, match=r"list:\d: .{,500}$"):
        read_sources(tmp_path / "list")
