import json
import subprocess
import sys
from unittest.mock import ANY
from urllib.parse import quote

from aocstore import Context, classes, relate, scale
from aocstore.web import quotas

ODD_NAMES = ["a/b", "/", "x\n", "\r\nSet-Cookie: a=b", "100%", "%2F", "a?b#c", " é😀+"]


def refusal(response, status):
    assert response.status_code == status, response.text
    [line] = response.json()["detail"].splitlines()
    return line


def test_reads_agree_with_the_library_and_follow_other_processes(server, zoo):
    get = server(zoo.path).client.get
    command = [sys.executable, "-m", "aocstore", "info", zoo.path, "--json"]
    assert get("/api/info").json() == json.loads(subprocess.check_output(command))
    zoo.add_object("swan", ["flies", "white"])
    assert get("/api/info").json() == zoo.info()._asdict()
    assert get("/api/service").json() == {"name": "zoo.db", "read_only": False}
    swan = zoo.object_concept("swan").id
    assert get("/api/attributes/white").json() == {"name": "white", "concept": swan, "revision": 2}
    assert get("/api/search?q=SW&limit=1").json() == {
        "results": [{"kind": "object", "name": "swan", "concept": swan}],
        "total": 2,
    }
    assert get("/api/find?attribute=flies&offset=1&limit=2").json() == {
        "revision": 2,
        "total": 4,
        "objects": ["duck", "owl"],
    }
    assert get("/api/narrowings?attribute=flies&limit=1").json() == {
        "revision": 2,
        "total": 5,
        "attributes": [{"name": "feathers", "count": 2}],
    }
    assert get(f"/api/concepts/{swan}").json() == zoo.browser.concept(swan)
    assert get("/api/concepts").json() == {"revision": 2, **zoo.browser.tops()}
    assert get("/api/classify?attribute=fur&attribute=x").json()["unknown"] == ["x"]
    assert get("/api/changes?since=1").json()["changes"][0]["objects"] == {"swan": [None, swan]}
    zoo.prune()
    assert "pruned" in refusal(get("/api/changes"), 409)


def test_names_and_data_come_back_exactly(server, zoo):
    client = server(zoo.path).client
    data = {"big": 10**40 + 1, "real": 0.1, "text": "\u2028\0", "none": None}
    for name in ODD_NAMES:
        url = f"/api/objects/{quote(name, safe='')}"
        change = client.put(url, json={"attributes": [name], "data": data}).json()
        assert list(change["objects"]) == [name]
        assert client.get(url).json() == {
            "name": name,
            "attributes": [name],
            "data": data,
            "digest": ANY,
            "concept": zoo.object_concept(name).id,
            "revision": change["revision"],
        }
        assert client.get("/api/info").json() == zoo.info()._asdict()
        assert client.get("/api/find", params={"attribute": name}).json()["objects"] == [name]
        assert client.delete(url).json()["objects"][name][1] is None
        assert "has no object" in refusal(client.get(url), 404)
    edits = [{"object": name, "attributes": []} for name in (".", "..", *ODD_NAMES)]
    assert len(client.post("/api/edits", json={"edits": edits}).json()["objects"]) == len(edits)
    assert zoo.verify().ok


def test_refused_writes_name_their_cause_and_change_nothing(server, zoo):
    client = server(zoo.path).client
    for body, cause in [
        (b"", "malformed JSON"),
        (b"\xff", "not UTF-8"),
        (b"[]", "expected a JSON object"),
        (b"{}", '"attributes" is missing'),
        (b'{"attributes": "ab"}', "must be a list"),
        (b'{"attributes": [7]}', "must be text"),
        (b'{"attributes": ["\\ud800"]}', "surrogate"),
        (b'{"attributes": [], "attributes": []}', "twice"),
        (b'{"attributes": [], "object": "other"}', "unknown key 'object'"),
        (b'{"attributes": [], "data": NaN}', "NaN"),
        (b'{"attributes": [], "data": 1e999}', "cannot be kept"),
        (b"[" * 100_000, "nested"),
    ]:
        assert cause in refusal(client.put("/api/objects/x", content=body), 422)
    new = {"object": "new", "attributes": []}
    for bad, status in [
        ({"op": "remove_object", "object": "nobody"}, 404),
        ({"op": "add_object", "object": "owl", "attributes": []}, 409),
        ({"op": "explode"}, 422),
    ]:
        answer = client.post("/api/edits", json={"edits": [new, bad]})
        assert refusal(answer, status).startswith("edit 2: ")
    many = {"edits": [new] * (quotas.EDITS + 1)}
    assert "limit" in refusal(client.post("/api/edits", json=many), 422)
    large = b" " * (quotas.BODY_BYTES + 1)
    for body in (large, iter([large])):
        assert "limit" in refusal(client.post("/api/edits", content=body), 413)
    assert "UTF-8" in refusal(client.put("/api/objects/%FF", json={"attributes": []}), 400)
    assert "'limit'" in refusal(client.get(f"/api/find?limit={quotas.PAGE + 1}"), 422)
    refusal(client.delete("/api/objects/owl", headers={"If-Match": "soon"}), 422)
    assert "revision 1" in refusal(
        client.delete("/api/objects/owl", headers={"If-Match": "0"}), 412
    )
    assert zoo.revision == 1
    assert client.delete("/api/objects/owl", headers={"If-Match": '"1"'}).json()["revision"] == 2


def test_lattice_pages_join_up_at_one_revision(server, zoo):
    get = server(zoo.path).client.get
    expected = [(sorted(e), sorted(i)) for e, i in zoo.concepts("nextclosure")]
    found, cursor = [], {}
    while cursor is not None:
        page = get("/api/lattice", params={"limit": 1, **cursor}).json()
        found += [(one["extent"]["items"], one["intent"]) for one in page["concepts"]]
        cursor = page["next"]
        zoo.set_object("newcomer", [str(len(found))])
    assert found == expected
    page = get("/api/lattice?min_support=3&below=flies&objects=1").json()
    assert page["concepts"] == [{"extent": {"total": 3, "items": ["bat"]}, "intent": ["flies"]}]
    assert "start again" in refusal(get("/api/lattice?revision=1"), 409)


def test_the_directory_answers_its_questions(server, zoo):
    client = server(zoo.path).client
    for name, fields in {
        "lib/tls": {},
        "postbox": {"provides": ["smtp"], "requires": ["lib/tls"], "tags": ["daemon"]},
        "tiny": {"provides": ["smtp"]},
        "pager": {"requires": ["postbox", ["sms", "fax"]]},
    }.items():
        assert client.put(f"/api/directory/components/{name}", json=fields).status_code == 200

    def ask(question):
        return client.get(f"/api/directory/{question}").json()

    assert ask("components/pager")["requires"] == ["postbox", ["sms", "fax"]]
    assert ask("find?provides=smtp")["items"] == ["tiny", "postbox"]
    assert ask("find?provides=x&tag=daemon")["nearest"]["x"]["items"] == ["postbox"]
    assert ask("narrowings?provides=smtp")["items"] == [
        {"kind": "tag", "term": "daemon", "matches": 1}
    ]
    assert ask("substitutes?name=tiny")["items"] == [
        {"name": "postbox", "extra": ["lib/tls"], "broken": 0}
    ]
    assert ask("impact?name=lib/tls&limit=1")["total"] == {"total": 2, "items": ["pager"]}
    chain = ask("why?name=lib/tls&victim=pager")["items"]
    assert [link["component"] for link in chain] == ["pager", "postbox"]
    assert ask("check")["items"] == [{"component": "pager", "requirement": ["sms", "fax"]}]
    refusal(client.put("/api/objects/tiny", json={"attributes": []}), 422)
    assert client.delete("/api/directory/components/tiny").status_code == 200
    refusal(client.get("/api/directory/components/tiny"), 404)


def test_the_class_analysis_answers_as_the_library_does(server, zoo, tmp_path):
    methods = "".join(f"    def {name}(self):\n        return self.x + 1\n" for name in "fgh")
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop" / "a.py").write_text(f"class Cart:\n{methods}class Order:\n{methods}")
    classes.scan(zoo, tmp_path / "shop")
    client = server(zoo.path).client

    def ask(question):
        return client.get(f"/api/classes/{question}").json()

    finding = classes.suggest(zoo, min_score=0)[0]
    assert ask("findings?min_score=0&limit=1")["items"] == [finding.as_dict()]
    assert ask("findings?min_score=0&exclude=a.py")["total"] == 0
    for query, total in [
        (f"safe=true&kind={finding.kind}&file=a.py", 1),
        ("kind=parameterise", 0),
        ("file=none.py", 0),
    ]:
        assert ask(f"findings?min_score=0&{query}")["total"] == total
    assert ask(f"findings/{finding.id}") == finding.as_dict()
    [interface] = classes.interfaces(zoo)
    assert ask("interfaces")["items"] == [interface.as_dict()]
    classes.dismiss(zoo, finding, "on purpose")
    assert ask("dismissals")["items"][0]["reason"] == "on purpose"
    schemas = client.get("/api/openapi.json").json()["components"]["schemas"]
    assert schemas["Finding"]["properties"].keys() == finding.as_dict().keys()
    refusal(client.get("/api/classes/findings/none"), 404)


def test_rows_of_values(server, zoo):
    zoo.load(scale({"hen": {"eggs": 12}}, "ordinal"))
    client = server(zoo.path).client
    assert client.put("/api/rows/emu", json={"values": {"eggs": 7}}).status_code == 200
    edits = [{"object": "tit", "values": {"eggs": 9.5, "seen": ["May", "June"]}}]
    assert client.post("/api/edits", json={"edits": edits}).status_code == 200
    assert client.get("/api/find", params={"attribute": "eggs<10"}).json()["objects"] == [
        "emu",
        "tit",
    ]
    assert client.get("/api/objects/tit").json()["values"] == {"eggs": "9.5", "seen": "May, June"}
    assert [one["kind"] for one in client.get("/api/scales").json()["scales"]] == [
        "ordinal",
        "list",
    ]
    assert "not a number" in refusal(client.put("/api/rows/x", json={"values": {"eggs": "?"}}), 422)
    assert "JSON object" in refusal(client.put("/api/rows/x", json={"values": []}), 422)


def test_a_relational_attribute_says_where_it_leads(server, tmp_path):
    kinds = {"bird": Context({"owl": ["hunts"], "hen": []}), "food": Context({"vole": ["meat"]})}
    relations = {
        ("bird", "eats", "food"): Context({"owl": ["vole"]}),
        ("bird", "fears", "bird"): Context({"hen": ["owl"]}),
    }
    get = server(relate(tmp_path / "out", kinds, relations).kinds["bird"].path).client.get
    found = get(f"/api/attributes/{quote('some eats: (meat)')}").json()
    assert found["target"] == {"kind": "food", "attributes": ["meat"], "is_here": False}
    owl, hen = (get(f"/api/objects/{name}").json()["concept"] for name in ("owl", "hen"))
    assert get(f"/api/concepts/{owl}").json()["targets"] == {found["name"]: found["target"]}
    assert get(f"/api/concepts/{hen}").json()["targets"]["some fears: (hunts)"]["is_here"]


def test_an_edit_with_a_digest_replaces_only_what_was_read(server, zoo):
    client = server(zoo.path).client
    for route, read, record in [
        ("edits", "object?name=..", {"object": "..", "attributes": ["fur"]}),
        ("directory/edits", "directory/profile?name=api", {"op": "register", "name": "api"}),
    ]:

        def put(digest, data, url=f"/api/{route}", record=record):
            return client.post(url, json={"edits": [record | {"if_digest": digest, "data": data}]})

        assert "is gone" in refusal(put("0", 1), 412)
        assert put(None, 1).status_code == 200
        assert "exists" in refusal(put(None, 2), 412)
        digest = client.get(f"/api/{read}").json()["digest"]
        zoo.set_object("other", [route])
        assert put(digest, 2**70).status_code == 200
        assert "has changed" in refusal(put(digest, 3), 412)
        assert "text or null" in refusal(put(7, 3), 422)
        assert str(client.get(f"/api/{read}").json()["data"]) == str(2**70)
