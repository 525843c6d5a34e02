"""The routes behind the explorer's findings."""

import shlex
import shutil
import sys

import pytest

import aocstore
from aocstore import classes
from aocstore.classes.reviewing.commands import quoted_word
from aocstore.classes.reviewing.labels import member_labels
from tests.cases import ROOT

FEE, EQUALS = "f7f943f4", "a663b858"


@pytest.fixture
def shop(tmp_path):
    folder = shutil.copytree(ROOT / "docs" / "samples" / "shop", tmp_path / "shop")
    with aocstore.open(tmp_path / "it's $a store.db") as store:
        classes.scan(store, folder, exclude=["-x *"])
        yield store, folder


def test_a_finding_follows_the_files_the_scans_and_the_dismissals(server, shop):
    store, folder = shop
    client, payments = server(store.path).client, folder / "payments.py"

    def ask(question):
        return client.get(f"/api/classes/{question}").json()

    def ids(question):
        return [item["id"] for item in ask(question)["items"]]

    assert ids("findings?kind=pull-up&kind=delete-override") == [FEE, EQUALS]
    assert ids("findings?q=+WALLET") == ids("findings?q=payments.py") == [FEE]
    labels = ask("members")
    digest = next(iter(labels))[-8:]
    assert ask(f"search?q={digest}")["total"] == 0
    assert [labels[hit["name"]] for hit in ask("search?q=init+paym")["results"]] == [
        "__init__ (Payment)"
    ]
    assert ask("search?q=Payment")["results"][0]["kind"] == "object"
    details = ask(f"findings/{FEE}/details")
    assert details["copies"][0]["definitions"][0]["text"].startswith("    def fee(self):\n")
    assert [box["name"] for box in details["after"] if box["members"]] == ["shop.payments.Payment"]
    if sys.platform != "win32":
        commands = details["commands"]
        assert shlex.split(commands["apply"])[2:] == ["apply", str(store.path), FEE]
        assert shlex.split(commands["scans"][0])[4:] == [str(folder), "--exclude=-x *"]
    assert ask(f"findings/{EQUALS}/details")["commands"]["apply"].endswith(" --force")

    diff = ask(f"findings/{FEE}/diff")
    patch = classes.apply(store, FEE, diff=True).patch.decode()
    assert diff["files"][0]["lines"] == patch.splitlines()[2:]

    # A scan that only moves lines makes no revision, and must still be noticed.
    payments.write_bytes(b"# A secret.\n" + payments.read_bytes())
    (folder / "orders.py").rename(folder / "carts.py")
    stale = {
        (one["path"].rpartition("/")[2], one["state"])
        for one in ask(f"findings/{FEE}/diff")["stale"]
    }
    assert stale == {("payments.py", "changed"), ("orders.py", "gone"), ("carts.py", "new")}
    copy = ask(f"findings/{FEE}/details")["copies"][0]
    assert (copy["state"], copy["definitions"][0]["text"]) == ("changed", None)
    (folder / "orders.py").mkdir()
    assert ask(f"findings/{EQUALS}/details")["copies"][0]["state"] == "unreadable"
    (folder / "orders.py").rmdir()
    (folder / "carts.py").rename(folder / "orders.py")
    assert classes.scan(store, folder).change.revision == 1
    assert ask("findings")["items"][0]["locations"][0] == "shop/payments.py:16"

    dismissal = f"/api/classes/dismissals/{FEE}"
    assert client.put(dismissal, json={"reason": 1}).status_code == 422
    assert client.put(dismissal, json={"reason": "they differ soon"}).status_code == 200
    assert (ids("findings"), ids("dismissals?q=payments.py")) == ([EQUALS], [FEE])
    assert ids("dismissals?kind=extract") == []
    assert ask(f"findings/{FEE}/details")["reason"] == "they differ soon"
    assert [client.delete(dismissal).status_code for _ in range(2)] == [200, 404]
    assert ids("findings") == [FEE, EQUALS]
    assert client.get("/api/classes/findings/none/diff").status_code == 404

    # The path in a record is only a label, and is never opened.
    classes.load(store, ROOT / "docs" / "samples" / "shapes.jsonl")
    assert ask("findings/f81c3ca2/details")["copies"][0]["definitions"][0]["text"] is None
    assert "has no source" in ask("findings/f81c3ca2/diff")["refusal"]
    assert "move(int,int)" in ask("members").values()


def test_a_rewrite_takes_the_width_that_the_scan_recorded(tmp_path):
    method = "    def f(self):\n        return floor(self.a) + ceil(self.b)\n"
    heirs = "".join(f"class {name}(Base):\n{method}" for name in "AB")
    (tmp_path / "base.py").write_text("class Base:\n    pass\n")
    (tmp_path / "m.py").write_text(f"from math import ceil, floor\nfrom base import Base\n{heirs}")
    (tmp_path / "ruff.toml").write_text("line-length = 24\n")
    with aocstore.open(tmp_path / "s.db") as store:
        for is_narrow in (True, False):
            classes.scan(store, tmp_path)
            (tmp_path / "ruff.toml").unlink(missing_ok=True)
            patch = classes.apply(store, all_safe=True, diff=True, min_score=0).patch
            assert (b"+from math import (" in patch) == is_narrow


def test_members_of_one_name_get_different_labels(tmp_path):
    for module, values in {"a": {"Card": 1, "Cash": 2, "Gift": 2}, "b": {"Card": 3}}.items():
        text = "".join(f"class {name}:\n    fee = {value}\n" for name, value in values.items())
        (tmp_path / f"{module}.py").write_text(f"{text}    only_{module} = 0\n")
    with aocstore.open(tmp_path / "s.db") as store:
        classes.scan(store, tmp_path)
        store.add_object("no class", ["fee#1"])
        labels = sorted(member_labels(store).values())
    assert labels == ["fee (Cash +1)", "fee (a.Card)", "fee (b.Card)", "only_a", "only_b"]


def test_words_stay_text_in_powershell():
    words = ["apply", "1e123456", "a & $b's\u2019"]
    quoted = ["apply", "'1e123456'", "'a & $b''s\u2019\u2019'"]
    assert [quoted_word(word, "PowerShell") for word in words] == quoted
