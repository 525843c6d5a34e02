import socket
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import quote, urlsplit

import httpx2


def test_only_callers_with_the_token_and_our_own_origin_get_in(server, zoo):
    served = server(zoo.path)
    assert len(served.token) >= 32
    assert served.link == f"http://127.0.0.1:{urlsplit(served.url).port}/#token={served.token}"
    with httpx2.Client(base_url=served.url, trust_env=False) as stranger:
        for path in ("/api/info", "/api/events", "/api/openapi.json", "/api/none", "/%61pi/info"):
            for given in ("", "Bearer", "Bearer wrong", f"Basic {served.token}", b"Bearer \xff"):
                assert stranger.get(path, headers={"Authorization": given}).status_code == 401
        page = stranger.get("/")
        assert page.headers["content-type"].startswith("text/html")
        assert "default-src 'self';" in page.headers["content-security-policy"]
        assert served.token not in page.text
        for path in ("/docs", "/page/%2E%2E/app.py", "/page/%00"):
            assert stranger.get(path).status_code == 404
    for headers in (
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ):
        assert served.client.get("/", headers=headers).status_code == 403
        assert served.client.delete("/api/objects/owl", headers=headers).status_code == 403
    assert served.client.get("/api/info", headers={"Origin": served.url}).json()["revision"] == 1

    with closing(HTTPConnection(urlsplit(served.url).netloc, timeout=30)) as connection:
        longest = "😀" * 10_000
        token = {"Authorization": f"Bearer {served.token}"}
        connection.request("PUT", f"/api/objects/{quote(longest)}", '{"attributes": []}', token)
        assert longest.encode() in connection.getresponse().read()
        connection.request("PUT", "/api/objects/x", headers={"Content-Length": "100"})
        assert connection.getresponse().status == 401  # though the body never comes


def test_a_read_only_service_refuses_writes_and_a_given_token_is_not_printed(server, zoo):
    served = server(zoo.path, "--read-only", token="sesame")
    assert "sesame" not in served.link
    assert served.client.get("/api/service").json()["read_only"]
    for method, path in (
        ("PUT", "objects/x"),
        ("DELETE", "objects/owl"),
        ("POST", "edits"),
        ("PUT", "directory/components/x"),
    ):
        assert served.client.request(method, f"/api/{path}", json={}).status_code == 403
    assert zoo.revision == 1


def test_a_failed_start_is_one_line(zoo, tmp_path):
    def failure(*arguments, setup=""):
        program = f"import sys\n{setup}\nfrom aocstore.cli import main\nmain()"
        command = [sys.executable, "-c", program, "serve", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
        return done.stderr

    assert "extra 'serve'" in failure(zoo.path, setup="sys.modules['fastapi'] = None")
    assert "none.db" in failure(tmp_path / "none.db", "--port", 0)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in failure(zoo.path, "--port", taken.getsockname()[1])
