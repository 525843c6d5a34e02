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


@pytest.mark.parametrize("order", [1, -1])
def test_a_range_needs_no_sign_and_may_be_part_of_a_name(directory, order):
    met = ["api (1.x)", "api (*)", "api (1.4.0)", "api (1.4)", "api (1.2 - 2)", "Python (3.11)"]
    unmet = ["api (2.x)", "api (1.4.1)", "api (1st edition)", "Python (3.12)"]
    calls = [{"name": f"needs {text}", "requires": [text]} for text in met + unmet]
    calls += [{"name": "api", "version": "1.4.0"}, {"name": "Python (3.11)"}, {"name": "Python"}]
    for call in calls[::order]:
        directory.register(**call)
    assert [one.requirement for one in directory.check()] == sorted(unmet, key=str)
    assert directory.impact("api").total == {f"needs {text}" for text in met[:-1]}
    assert directory.impact("Python (3.11)").total == {"needs Python (3.11)"}
    assert not directory.impact("Python").total


def test_a_range_without_a_sign_implies_a_wider_one(directory):
    directory.register("api", version="1.4.0")
    for name, need in {"a": "api (1.x)", "b": "api", "c": "api (2.x)"}.items():
        directory.register(name, ["role"], [need])
    assert directory.substitutes("a") == [("b", [], 0), ("c", ["api (2.x)"], 0)]


def test_a_watch_follows_a_distribution_by_any_spelling(directory):
    watch = directory.watch(["Py_Socks"], ["net"])
    directory.register("py-socks", ecosystem="npm", tags=["net"])
    directory.unregister("py-socks")
    directory.register("py-socks", ecosystem="pypi", tags=["net"])
    directory.register("py-socks", ecosystem="pypi")
    assert list(iter(watch.poll, None))[1:] == [
        (3, ["py-socks"], [], []),
        (4, [], ["py-socks"], []),
    ]
