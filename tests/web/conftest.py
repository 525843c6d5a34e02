import os
import re
import signal
import subprocess
import sys
from typing import NamedTuple

import httpx2
import pytest
from playwright.sync_api import expect, sync_playwright

import aocstore
from scripts.screenshot import CHROMIUM, launch
from tests.web.explorer import Explorer


class Server(NamedTuple):
    url: str
    """Without a final slash."""
    token: str
    link: str
    process: subprocess.Popen
    client: httpx2.Client
    """Sends the token, and takes paths."""


@pytest.fixture
def zoo(tmp_path):
    with aocstore.open(tmp_path / "zoo.db") as store:
        store.load(aocstore.read("docs/samples/zoo.jsonl"))
        yield store


@pytest.fixture
def server():
    """Give `start`, which runs the real command on a free port, with any `limits` replaced."""
    started = []

    def start(path, *options, token=None, read_token="", **limits):
        program = (
            f"import runpy, aocstore.web.quotas as limits; vars(limits).update({limits}); "
            "runpy.run_module('aocstore', run_name='__main__')"
        )
        process = subprocess.Popen(
            [sys.executable, "-c", program, "serve", str(path), "--port", "0", *options],
            env={**os.environ, "AOCSTORE_TOKEN": token or "", "AOCSTORE_READ_TOKEN": read_token},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        link = process.stdout.readline().strip()
        assert link, process.communicate()[1]
        url, _, printed = link.partition("/#token=")
        url, token = url.rstrip("/"), token or printed
        headers = {"Authorization": f"Bearer {token}"}
        client = httpx2.Client(base_url=url, headers=headers, timeout=100, trust_env=False)
        started.append(Server(url, token, link, process, client))
        return started[-1]

    yield start
    logs = []
    for one in started:
        one.client.close()
        one.process.send_signal(signal.SIGINT)
        try:
            logs.append(one.process.communicate(timeout=10)[1])
        finally:
            one.process.kill()
    assert "Traceback" not in "".join(logs), "".join(logs)


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on the PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def explore(browser, server, tmp_path):
    """Give `start(context, *options)`. Any console error or foreign request fails the test.

    In place of a context, it takes a function that fills the store. `served` is the path
    of another store to serve.
    """
    tab = browser.new_context(viewport={"width": 1400, "height": 800}, reduced_motion="reduce")
    with aocstore.open(tmp_path / "test.db") as store, tab:
        started = []

        def start(context, *options, token=None, served=None):
            if callable(context):
                context(store)
            else:
                store.load(aocstore.Context(context) if isinstance(context, dict) else context)
            explorer = Explorer(
                tab.new_page(), server(served or store.path, *options, token=token), store
            )
            started.append(explorer)
            if token is None:
                explorer.page.goto(explorer.server.link)
                explorer.settle()
            return explorer

        yield start
        for one in started:
            assert [e for e in one.errors if not re.search(one.tolerated or "$^", e)] == []
            assert [url for url in one.requests if not url.startswith(one.server.url + "/")] == []
