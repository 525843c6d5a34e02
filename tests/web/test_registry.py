"""The service as a registry, through the Python client. No test depends on how fast it runs."""

import inspect
import sqlite3
import subprocess
import sys
from collections import defaultdict
from contextlib import ExitStack, closing, suppress
from time import sleep, time
from urllib.parse import urlsplit

import pytest

import aocstore
from aocstore.client import Client, ServiceError
from aocstore.directory import Directory, read_components
from aocstore.errors import InputError, StaleError, UnknownNameError
from tests.web.test_api import refusal

# Each thread has a client of its own, which goes on renewing until the process is killed.
MEMBERS = """
import sys, threading
from aocstore.client import Client
url, group = sys.argv[1:]
def join(number):
    Client(url, "sesame").register(f"{group}{number}", ["api"], tags=[group], data=number, ttl=2)
for number in range(25):
    threading.Thread(target=join, args=[number]).start()
sys.stdin.read()
"""


def lease_ends(store):
    with closing(sqlite3.connect(store.path)) as db:
        return dict(db.execute("SELECT name, ends FROM lease JOIN component ON key = component"))


def test_watchers_see_each_arrival_and_expiry_once_through_a_restart(server, tmp_path):
    with ExitStack() as stack:
        store = stack.enter_context(aocstore.open(tmp_path / "registry.db"))
        directory, served = Directory(store), server(store.path, token="sesame", read_token="look")
        reader = stack.enter_context(Client(served.url, "look"))
        watches = {"": reader.watch(["api"])} | {tag: reader.watch(tags=[tag]) for tag in "ab"}
        groups = {}
        for group in "ab":
            command = [sys.executable, "-c", MEMBERS, served.url, group]
            groups[group] = stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE))
            stack.callback(groups[group].kill)

        def wait_for_renewals(prefix, count):
            first, renewed = {}, set()
            while len(renewed) < count:
                for name, ends in lease_ends(store).items():
                    if name.startswith(prefix) and first.setdefault(name, ends) < ends:
                        renewed.add(name)
                sleep(0.02)

        wait_for_renewals("", 50)
        groups["a"].kill()
        served.process.kill()
        served.process.wait()
        directory.register("z", ["api"], ttl=0.01)  # It comes while no watcher is connected.
        server(
            store.path, "--port", str(urlsplit(served.url).port), token="sesame", read_token="look"
        )
        wait_for_renewals("b", 25)
        groups["b"].kill()
        groups["b"].wait()
        while "the end" not in store:
            sleep(0.05)
            with store.transaction() as ending:
                if len(store) == 0:  # The service's timer has removed them all.
                    directory.register("the end", ["api"], tags=["a", "b"])
        last = ending.revision

        # On a slow machine a lease may end early and be taken again. The log has what happened.
        logged = [
            (change.revision, kind, name)
            for change in store.changes(0, last - 1)
            for kind, names in (("came", change.objects_added), ("went", change.objects_removed))
            for name in names
        ]
        lives = defaultdict(list)
        for _, kind, name in logged:
            lives[name].append(kind)
        assert len(lives) == 51
        assert all(life == ["came", "went"] * (len(life) // 2) for life in lives.values())
        for prefix, watch in watches.items():
            seen = []
            while (update := next(watch)).revision < last:
                assert not update.changed
                seen += [(update.revision, "came", name) for name in update.came]
                seen += [(update.revision, "went", name) for name in update.went]
            assert seen == [event for event in logged if event[2].startswith(prefix)]
        assert store.verify("ares").ok


def test_the_client_answers_as_the_library_does(server, zoo):
    served, directory = server(zoo.path, read_token="look"), Directory(zoo)
    calls = {name for name, _ in inspect.getmembers(Directory) if not name.startswith("_")}
    assert calls <= set(dir(Client))
    with Client(served.url, served.token) as client:
        many = [{"name": f"n{number}", "requires": ["libc"]} for number in range(1100)]
        assert (
            client.load([*read_components("docs/samples/mail.jsonl"), *many]) == zoo.changes(1)[0]
        )
        client.declare_subtype("imaps", "imap")
        for name in ("..", "a/b?\n%41"):
            client.register(name, ["smtp"], ["x"], version="1", data=[2**70], essential=True)
            assert client.component(name) == directory.component(name)
        for call, *arguments in [
            ("find",),
            ("nearest", ["smtp"], ["daemon"]),
            ("narrowings", ["smtp"]),
            ("substitutes", "tinysend"),
            ("resolve", "smtp"),
            ("impact", ["libc", "libtls"]),
            ("impact", []),
            ("why", "libtls", "webmail"),
            ("essential",),
            ("check",),
            ("subtypes",),
        ]:
            assert getattr(client, call)(*arguments) == getattr(directory, call)(*arguments)
        assert client.find(["smtp"], data=True) == directory.find(["smtp"], data=True)
        assert client.withdraw_subtype("imaps", "imap") and not client.expire()

        watch = client.watch(["leased"], since=zoo.revision)
        client.register("a", ["leased"], ttl=0.6)
        assert next(watch).came == ["a"]
        with zoo.transaction():
            if "a" in zoo:
                zoo.remove_object("a")
        assert next(watch).went == ["a"] and next(watch).came == ["a"]  # It registers again.
        client.register("a", ["leased"], ttl=1000)
        assert not client.renew("a") and client.unregister("a").objects_removed == ("a",)
        with pytest.raises(UnknownNameError, match="register it again"):
            client.renew("a")
        watch.close()
        watch = client.watch(["leased"])
        zoo.prune()
        with pytest.raises(StaleError, match="pruned"):
            client.watch(since=1)
    assert list(watch) == []
    with Client(served.url, "look") as reader, pytest.raises(ServiceError, match="read-only"):
        reader.register("a")
    with Client(served.url, "wrong") as stranger, pytest.raises(ServiceError, match="401"):
        stranger.watch()

    revision, post = zoo.revision, served.client.post
    good = [
        {"op": "register", "name": "d", "ttl": 99},
        {"op": "declare_subtype", "sub": "x", "sup": "y"},
    ]
    for bad, status in [
        ({"op": "unregister", "name": "none"}, 404),
        ({"op": "declare_subtype", "sub": "y", "sup": "x"}, 422),
        ({"op": "register", "name": "e", "ttl": 0}, 422),
        ({"op": "renew", "name": "d", "data": 1}, 422),
        ({"name": "e"}, 422),
    ]:
        answer = post("/api/directory/edits", json={"edits": [*good, bad]})
        assert refusal(answer, status).startswith("edit 3: ")
    assert post("/api/directory/edits", json={"edits": good}).json()["revision"] == revision + 1


def test_a_client_keeps_its_own_lease_and_no_other(server, zoo):
    served, directory = server(zoo.path), Directory(zoo)
    with Client(served.url, served.token) as client:
        directory.register("api", version="2", ttl=1000)
        client.register("api", ttl=0.6)
        with pytest.raises(UnknownNameError, match="typo"):
            client.unregister(["api", "typo"])
        watch = directory.watch(since=zoo.revision)
        with suppress(UnknownNameError):  # On a slow machine it may have ended already.
            directory.unregister("api@")
        assert any(update.came == ["api@2"] for update in iter(lambda: watch.poll(30), None))
    with (
        Client(f"{served.url.rstrip('/')}/api", served.token) as lost,
        pytest.raises(ServiceError, match="URL"),
    ):
        lost.find()


def test_an_import_over_http_pauses_leases_and_refuses_another_project(server, zoo):
    def project(name):
        return [{"name": name, "ecosystem": "npm", "data": {"project": True}}]

    def end():
        return zoo.read_tables(lambda db: db.exec_driver_sql("SELECT ends FROM lease").scalar())

    served = server(zoo.path)
    Directory(zoo).register("a", ttl=50)
    before = end()
    with Client(served.url, served.token) as client:
        client.load(project("shop"))
        with pytest.raises(InputError, match="another project, 'shop'"):
            client.load(project("blog"))
    assert before < end() < time() + 50


def test_a_read_only_service_tells_of_an_expiry_that_nothing_records(server, zoo):
    Directory(zoo).register("a", ttl=1000)
    served = server(zoo.path, "--read-only")
    with Client(served.url, served.token) as client:
        watch = client.watch()
        assert next(watch) == (2, ["a"], [], [])
        Directory(zoo).register("a", ttl=0.001)
        assert next(watch) == (2, [], ["a"], []) and client.find() == [] and "a" in zoo
        with zoo.transaction():
            Directory(zoo).register("b")
        assert next(watch) == (3, ["b"], [], [])


@pytest.mark.parametrize("url", ["http://registry.example", "registry.example", "", None])
def test_the_client_sends_no_token_in_the_clear(url):
    with pytest.raises(InputError, match="https"):
        Client(url, "sesame")
