"""Calls that would lose a component, or give an empty answer for a wrong reason."""

import time

import pytest

import aocstore
from aocstore.directory import Directory


@pytest.fixture
def directory(tmp_path):
    with aocstore.open(tmp_path / "d.db") as store:
        yield Directory(store)


def test_the_end_of_a_lease_spares_an_imported_component(directory):
    directory.load([{"name": "cache", "provides": ["kv"]}], source="fleet")
    directory.register("cache", ["kv"], ttl=0.001)
    time.sleep(0.01)
    assert len(directory.find(["kv"])) == 1
    directory.expire()
    assert directory.find(["kv"]) == ["cache"]


def test_a_search_finds_a_distribution_by_any_spelling(directory):
    directory.register("py-socks", ecosystem="pypi", tags=["net"])
    directory.register("left-pad", ecosystem="npm")
    assert directory.find(["Py_Socks"], ["net"]) == ["py-socks"]
    assert directory.find(["Left_Pad"]) == []


def test_a_search_with_a_version_is_refused(directory):
    for search in directory.find, directory.nearest, directory.watch:
        with pytest.raises(aocstore.InputError, match="ask for the service 'api'"):
            search(["api (^1)"])


def test_a_second_project_needs_its_own_source(directory):
    shop, blog = (
        [{"name": name, "ecosystem": "npm", "data": {"project": True}}] for name in ("shop", "blog")
    )
    directory.load(shop)
    with pytest.raises(aocstore.InputError, match="another project, 'shop'"):
        directory.load(blog, drop_missing=True)
    directory.load(blog, source="blog")
    assert directory.find() == ["blog", "shop"]
