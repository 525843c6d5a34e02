"""The routes for browsing the directory, against the definitions on random directories."""

import random

from aocstore.directory import Directory

SERVICES, TAGS = ["s0", "s1", "s2", "S3"], ["t0", "t1", "t2"]


def random_components(rng):
    names = [f"c{at}" for at in range(14)]
    wanted = [*names, *SERVICES, "absent"]
    return {
        name: {
            "name": name,
            "provides": rng.sample(SERVICES, rng.choice([0, 0, 1, 2])),
            "tags": rng.sample(TAGS, rng.randrange(3)),
            "requires": [
                rng.sample(wanted, size) for size in rng.sample([1, 2, 3], rng.randrange(3))
            ],
        }
        for name in names
    }


def suppliers(components, clause):
    return {name for name, one in components.items() if {name, *one["provides"]} & set(clause)}


def depths_without(components, removed):
    """The round in which each component loses the last supplier of a requirement."""
    depths = {removed: 0}
    for depth in range(1, len(components)):
        gone = set(depths)
        for name in components.keys() - gone:
            if any(
                set() < suppliers(components, one) <= gone for one in components[name]["requires"]
            ):
                depths[name] = depth
    return depths


def clause_of(requirement):
    return [requirement] if isinstance(requirement, str) else requirement


def asker(served):
    def ask(route, **params):
        return served.client.get(f"/api/directory/{route}", params=params).raise_for_status().json()

    return ask


def test_profiles_breaks_and_searches_follow_the_definitions(server, zoo):
    ask = asker(server(zoo.path))
    for seed in range(5):
        components = random_components(random.Random(seed))
        Directory(zoo).load(components.values(), drop_missing=True)
        for name, one in components.items():
            profile, depths = ask("profile", name=name), depths_without(components, name)
            assert {
                tuple((option["text"], option["suppliers"]["total"]) for option in clause)
                for clause in profile["requirements"]["items"]
            } == {
                tuple((text, len(suppliers(components, [text]))) for text in clause)
                for clause in one["requires"]
            }
            assert [(x["name"], x["breaks"]) for x in profile["dependants"]["items"]] == [
                (other, depths.get(other) == 1)
                for other in sorted(components.keys() - {name})
                if any(name in suppliers(components, x) for x in components[other]["requires"])
            ]
            items = ask("breaks", component=name)["items"]
            expected = sorted((depth, other) for other, depth in depths.items() if depth)
            assert [(x["depth"], x["name"]) for x in items] == expected
            for item in items:
                path = [item["name"], *(step["supplier"] for step in item["steps"])]
                assert [depths[other] for other in path] == [*range(item["depth"], -1, -1)]
                for step in item["steps"]:
                    clause = clause_of(step["requirement"])
                    assert clause in components[step["component"]]["requires"]
                    assert step["supplier"] in suppliers(components, clause) <= depths.keys()
            later = ask("breaks", component=name, reach="later", offset=1, limit=2)["items"]
            assert later == [item for item in items if item["depth"] > 1][1:3]
        for tag in TAGS:
            names = sorted(x for x in components if "c1" in x and tag in components[x]["tags"])
            assert [card["name"] for card in ask("search", q="C1", tag=tag)["items"]] == names
            counts = {x: len(suppliers(components, [x]).intersection(names)) for x in SERVICES}
            facets = ask("facets", q="C1", tag=tag)["service"]["items"]
            assert {x["term"]: x["matches"] for x in facets} == {
                term: count for term, count in counts.items() if 0 < count < len(names)
            }


def test_a_search_folds_any_case_and_takes_wildcards_as_text(server, zoo):
    names = ["Straße", "STRASSE", "Éclair", "a_b", "a%b", "a/b", "axb"]
    Directory(zoo).load([{"name": name, "tags": [name]} for name in names])
    ask = asker(server(zoo.path))
    for text in "ss", "ß", "éC", "_", "%", "a/", "a" * 60_000:
        found, wanted = ask("search", q=text), {n for n in names if text.casefold() in n.casefold()}
        assert {card["name"] for card in found["items"]} == wanted
        assert {term.removeprefix("tag:") for term in found["terms"]["items"]} == wanted


def test_a_requirement_without_a_sign_leads_to_the_name_that_exists(server, zoo):
    Directory(zoo).load([{"name": "a (1)"}, {"name": "top", "requires": ["a (1)", "b (1)"]}])
    clauses = asker(server(zoo.path))("profile", name="top")["requirements"]["items"]
    assert [option["name"] for [option] in clauses] == ["b", "a (1)"]


def test_a_label_means_one_component_and_an_ended_lease_none(server, zoo):
    directory = Directory(zoo)
    directory.load([{"name": "api", "version": "1.0.0"}], source="shop")
    directory.load([{"name": "api", "version": "1.0.0"}], source="blog")
    directory.register("api", data=2**70, ttl=600)
    directory.register("web", requires=["api (^1)"])
    since = zoo.revision
    directory.register("brief", requires=["api"], ttl=0.001)
    ask = asker(server(zoo.path, "--read-only"))
    assert ask("breaks", component="api")["removed"]["items"] == ["api"]
    assert [ask("breaks", **{field: "api"})["broken"] for field in ("component", "name")] == [0, 1]
    leased, imported = ask("profile", name="api"), ask("profile", name="api@1.0.0#shop")
    assert (leased["data"], leased["ttl"], leased["replaceable"]) == (str(2**70), 600, True)
    assert leased["dependants"]["total"] == 0 < leased["left"] < 600
    assert (imported["source"], imported["left"], imported["replaceable"]) == ("shop", None, False)
    assert [ask("like", name=name)["name"] for name in ("api", "brief")] == ["api", None]
    assert [card["name"] for card in ask("search", leased=True)["items"]] == ["api"]
    pulse = ask("pulse", since=since, name=["api", "brief"])
    assert (pulse["leases"], list(pulse["left"])) == (1, ["api"])
    moves = [(one["came"]["items"], one["went"]["items"]) for one in pulse["items"]]
    assert moves == [([], ["brief"]), (["brief"], [])]
