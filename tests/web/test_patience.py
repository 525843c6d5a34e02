"""The service's time limits, shortened, and its status 503."""

import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPResponse
from time import sleep
from urllib.parse import urlsplit


def sent(served, line, rest="\r\n"):
    link = socket.socket()
    link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    link.settimeout(20)
    link.connect(("127.0.0.1", urlsplit(served.url).port))
    head = f"{line} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {served.token}\r\n"
    link.sendall((head + rest).encode())
    return link


def status(link):
    with HTTPResponse(link) as response:
        response.begin()
        if not response.chunked:
            response.read()
        return response.status


def test_stalled_clients_are_cut_off(server, zoo):
    served = server(zoo.path, STALLED_SECONDS=0.3, LISTENERS=1)
    body = '{"attributes": []}'  # whole as JSON, but a byte short
    with sent(served, "PUT /api/objects/a", f"Content-Length: 19\r\n\r\n{body}") as slow:
        assert status(slow) == 408
    assert zoo.revision == 1
    with sent(served, "GET /api/info") as idle:
        assert status(idle) == 200
        assert idle.recv(1) == b""

    def new_listener():
        with sent(served, "GET /api/events") as link:
            return status(link)

    with sent(served, "GET /api/events") as deaf:
        assert (status(deaf), new_listener()) == (200, 429)
        for number in range(200):  # A megabyte each, until the buffers on the way are full.
            with zoo.transaction():
                for part in range(100):
                    zoo.add_object(f"{number} {part} ".ljust(10_000, "x"), ["fur"])
            sleep(0.1)
            if new_listener() == 200:
                break
        else:
            raise AssertionError("the listener keeps its place")


def test_an_abandoned_or_cancelled_write_is_dropped(server, zoo):
    served = server(zoo.path)
    client = served.client

    def remove(name):
        return client.delete(f"/api/objects/{name}", headers={"Write-Id": name}).status_code

    def cancel(name):
        return client.post("/api/cancel", params={"id": name}).json()["cancelled"]

    with ThreadPoolExecutor(1) as pool:
        with zoo.transaction():
            with sent(served, "DELETE /api/objects/owl"):
                sleep(0.1)
            waiting = pool.submit(remove, "bat")
            assert cancel("bat")
        assert waiting.result() == 409
    assert (remove("duck"), cancel("duck")) == (200, False)
    assert [name in zoo for name in ("owl", "bat", "duck")] == [True, True, False]
    assert client.delete("/api/objects/owl", headers={"Service-Id": "old"}).status_code == 410


def test_a_busy_or_damaged_store_gives_503_and_the_service_goes_on(server, zoo):
    client = server(zoo.path, WAIT_SECONDS=0.5).client
    with zoo.transaction(), ThreadPoolExecutor(4) as pool:
        refusals = list(pool.map(client.delete, ["/api/objects/owl"] * 4))
        assert client.get("/api/objects/owl").status_code == 200
    assert [one.status_code for one in refusals] == [503] * 4
    # The first waits for this process, and the last for its turn.
    causes = sorted({one.json()["detail"] for one in refusals})
    assert causes[0].startswith(str(zoo.path))
    assert causes[1:] == ["the service is busy with other writes; try again"]
    assert client.delete("/api/objects/owl").json()["revision"] == 2

    with closing(sqlite3.connect(zoo.path)) as db, db:
        db.execute("UPDATE concept SET attributes = x'80'")
    for path in ("/api/objects/otter", "/api/classify?attribute=fur"):
        refusal = client.get(path)
        assert (refusal.status_code, "damaged" in refusal.json()["detail"]) == (503, True)
    zoo.rebuild()
    assert client.get("/api/classify?attribute=fur").status_code == 200
