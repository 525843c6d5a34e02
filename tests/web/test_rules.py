import aocstore


def as_items(rules):
    return [
        rule._asdict() | {"premise": sorted(rule.premise), "conclusion": sorted(rule.conclusion)}
        for rule in rules
    ]


def test_pages_of_rules_of_all_objects_or_some(server, zoo):
    client, context = server(zoo.path, LATTICE_NAMES=5).client, zoo.context()
    fliers = aocstore.Context(
        {name: context.intent([name]) for name in context.extent(["flies"])}, context.attributes
    )

    def walk(route, **options):
        items = []
        while True:
            page = client.get(route, params=options | {"offset": len(items), "limit": 3}).json()
            assert len(page["items"]) <= 3 and page["revision"] == zoo.revision
            items += page["items"]
            if len(items) == page["total"]:
                return items

    for below, some in ([], context), (["flies"], fliers):
        found = walk("/api/implications", below=below)
        assert found and found == as_items(aocstore.canonical_basis(some, 1))
        found = walk("/api/rules", below=below, min_support="0.2", min_confidence="0.3")
        assert found and found == as_items(aocstore.association_rules(some, 0.2, 0.3))
    for rule in walk("/api/implications", ranked=True):
        extent = context.extent(rule["premise"])
        assert len(extent) == rule["support"] and extent <= context.extent(rule["conclusion"])

    before = zoo.revision
    zoo.set_object("plane", ["flies"])
    for revision, objects in (before, 6), (before + 1, 7):
        page = client.get("/api/rules", params={"revision": revision, "offset": 2**53 - 1}).json()
        assert (page["objects"], page["items"]) == (objects, [])
    for query, status in (f"revision={before}", 409), ("below=x", 404), ("min_confidence=80", 422):
        assert client.get(f"/api/rules?{query}").status_code == status


def test_a_server_that_prepares_its_rules_answers_alike(server, zoo):
    zoo.load(aocstore.Context({f"g{n}": list("abcdefghijk"[n % 3 :]) for n in range(2100)}))
    found = server(zoo.path).client.get("/api/implications?min_support=100").json()["items"]
    assert found and found == as_items(aocstore.canonical_basis(zoo, 100))


def test_a_long_search_is_refused(server, zoo):
    client = server(zoo.path, RULE_CONCEPTS=1, RULE_IMPLICATIONS=1).client
    for route in "implications", "rules":
        refusal = client.get(f"/api/{route}?min_support=1")
        assert refusal.status_code == 422 and "raise min_support" in refusal.json()["detail"]


def test_a_quick_search_raises_the_support_as_far_as_it_must(server, zoo):
    client = server(zoo.path, QUICK_RULE_CONCEPTS=5).client
    for route in "/api/implications", "/api/rules":
        quick = client.get(route, params={"min_support": 1, "quick": True}).json()
        assert quick["raised"] and 1 < quick["min_support"] < 6
        for option in True, False:
            options = {"min_support": quick["min_support"], "quick": option}
            assert client.get(route, params=options).json() == quick | {"raised": False}


def test_ranked_rules_cut_a_threshold_at_every_value_at_the_quartiles(server, zoo):
    rows = {f"g{n}": {"kg": n, "size": "small" if n <= 9 else "large"} for n in range(1, 41)}
    zoo.load(aocstore.scale(rows, columns={"kg": "ordinal"}))
    client = server(zoo.path, QUICK_RULE_CONCEPTS=30).client
    quick = "/api/implications?quick=true"
    assert client.get(quick).json()["raised"]
    assert not client.get(f"{quick}&ranked=true").json()["raised"]
    ranked, whole = (client.get(f"/api/rules?ranked={one}").json() for one in ("true", "false"))
    assert (["kg<=10"], ["size=small"]) in [
        (r["premise"], r["conclusion"]) for r in ranked["items"]
    ]
    assert ranked["basis"] < whole["basis"]
