"""Which imports without a source count as a newer state of the stored project."""

import json
import shutil
import subprocess

import pytest

from aocstore import InputError
from aocstore.directory import installed_components, read_components
from tests.classes.conftest import write
from tests.directory.sources.test_import import cargo_lock, names

ALIKE, OTHER = {"ms": "2", "qs": "1", "ws": "1"}, {"ms": "2", "he": "1"}


def lock(packages, version="1"):
    folders = {f"node_modules/{name}": {"version": one} for name, one in packages.items()}
    root = {"name": "app", "version": version, "dependencies": packages}
    return {"lock": json.dumps({"lockfileVersion": 3, "packages": {"": root, **folders}})}


def sbom(packages):
    parts = [{"name": name, "version": version} for name, version in packages.items()]
    return {"lock": json.dumps({"bomFormat": "CycloneDX", "components": parts})}


def environment(packages):
    return {
        f"lock/{name}-{version}.dist-info/METADATA": f"Name: {name}\nVersion: {version}\n"
        for name, version in packages.items()
    }


@pytest.fixture(params=[lock, sbom, environment])
def make(request):
    return request.param


@pytest.fixture
def load(tmp_path, command, make):
    """Import from a folder, after importing a first state from the folder `a`."""

    def run(folder, packages=None, *options):
        if packages:
            shutil.rmtree(tmp_path / folder / "lock", ignore_errors=True)
            write(tmp_path / folder, make(packages))
        command(
            "import", tmp_path / folder / "lock", *["--python"] * (make is environment), *options
        )
        return names(command) - {"app"}

    run("a", {"ms": "1", "qs": "1"})
    return run


@pytest.mark.parametrize("options", [(), ("--drop-missing",)])
def test_a_second_one_is_refused_while_the_first_is_there(load, options):
    for packages in ALIKE, OTHER, {"ms": "1"}:
        with pytest.raises(InputError, match=r"has another .*, from .*a.lock; give this one"):
            load("b", packages, *options)
    assert load("a") == {"ms", "qs"}
    assert {"ms@1", "ms@2", "he"} < load("b", OTHER, "--source", "b")


def test_the_same_path_may_change_entirely(load, caplog):
    assert load("a", {"he": "1"}) == {"he", "ms", "qs"}
    assert "keeps components that this import lacks, such as 'ms' (2 in all)" in caplog.text
    assert load("a", None, "--drop-missing") == {"he"}


def test_a_copy_takes_over(load):
    assert load("b", {"ms": "1", "qs": "1"}) == {"ms", "qs"}
    assert load("b", OTHER, "--drop-missing") == OTHER.keys()


def test_a_moved_one_is_told_by_its_content(tmp_path, load):
    shutil.rmtree(tmp_path / "a")
    with pytest.raises(InputError, match="has another"):
        load("b", OTHER, "--drop-missing")
    assert load("b", ALIKE) == ALIKE.keys()


@pytest.mark.skipif(not shutil.which("git"), reason="git is absent")
@pytest.mark.parametrize("make", [lock])
def test_a_clone_is_the_same_project(tmp_path, load):
    def git(*words):
        subprocess.run(["git", *words], cwd=tmp_path, check=True, capture_output=True)

    git("init", "a")
    git("clone", "a", "b")
    assert load("b", OTHER, "--drop-missing") == OTHER.keys()
    addresses = {"b": "git@x.example:o/r.git", "c": "https://x.example/o/r", "d": "x.example:o/s"}
    git("-C", "b", "remote", "remove", "origin")
    for folder, address in addresses.items():
        git("init", folder)
        git("-C", folder, "remote", "add", "origin", address)
    for folder in "b/inner", "d":
        with pytest.raises(InputError, match="another project, 'app'"):
            load(folder, ALIKE)
    assert load("c", ALIKE, "--drop-missing") == ALIKE.keys()


def test_the_next_release_may_stand_beside_the_last(tmp_path, directory):
    states = {"a": lock({"qs": "1"}), "b": lock(OTHER, "2"), "c": lock(ALIKE, "2")}
    for folder, files in states.items():
        write(tmp_path / folder, files)
    directory.load(read_components(tmp_path / "a/lock"))
    with pytest.raises(InputError, match="another project"):
        directory.load(read_components(tmp_path / "b/lock"))
    directory.load(read_components(tmp_path / "c/lock"))
    assert directory.component("app").version == "2"


@pytest.mark.parametrize("options", [(), ("--drop-missing",)])
def test_one_of_two_merged_projects_is_refused(tmp_path, command, options):
    write(tmp_path, {"a": cargo_lock("shop", "1.0.0"), "b": cargo_lock("blog", "2.0.0")})
    for _ in range(2):
        command("import", tmp_path / "a", tmp_path / "b")
    with pytest.raises(InputError, match="another project, 'blog'"):
        command("import", tmp_path / "a", *options)


def test_a_list_without_a_path_may_add_or_update_a_part(tmp_path, directory):
    def listed(packages):
        return [{"name": n, "version": v, "ecosystem": "pypi"} for n, v in packages.items()]

    write(tmp_path, environment(ALIKE))
    directory.load(installed_components(tmp_path / "lock"))
    for drop_missing in False, True:
        with pytest.raises(InputError, match="the source pypi has another list; give"):
            directory.load(listed(OTHER), drop_missing)
    directory.load(listed({"ms": "3"}))
    directory.load(listed({"he": "1"}))
    assert len(directory.find()) == 4 and directory.component("ms").version == "3"
