"""A browser tab on a served store, as the fixture `explore` gives it."""

import re

from playwright.sync_api import expect

import aocstore
from tests.cases import ROOT

ZOO = aocstore.read(ROOT / "docs" / "samples" / "zoo.jsonl")
GONE = "status of 404"  # Chromium logs this when a concept vanishes between two requests.
FRESH = re.compile(r"\bfresh\b")


class Explorer:
    """A tab on a served store, which notes its requests and errors."""

    def __init__(self, page, server, store):
        self.page, self.server, self.store = page, server, store
        self.requests, self.errors, self.tolerated = [], [], None
        self.centre = page.locator(".node[aria-current]")
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))

    def settle(self):
        expect(self.page.locator("#connection")).to_have_text("live")
        expect(self.page.locator("#totals")).to_contain_text(f"revision {self.store.revision}")
        expect(self.page.locator("[aria-busy=true]")).to_have_count(0)

    def visit(self, fields):
        """Follow a link to these fields of the address, and wait until they are shown."""
        self.page.evaluate("fields => { location.hash = fields }", fields)
        self.settle()

    def search(self, name):
        self.page.get_by_role("combobox").fill(name)
        self.page.keyboard.press("Enter")
        expect(self.page.get_by_role("combobox")).to_have_value("")
        expect(self.centre).to_contain_text(name)
        self.settle()

    def node(self, name):
        return self.page.locator(".node").filter(has=self.page.get_by_text(name, exact=True))

    def names(self, region):
        return self.page.get_by_role("region", name=region, exact=True).locator("li bdi")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def drawn(self):
        """The ids of the concepts in the picture, and the edges among them."""
        ids = self.page.eval_on_selector_all(".node", "all => all.map(n => n.dataset.node)")
        ends = self.page.eval_on_selector_all("path", "all => all.map(p => p.dataset.ends)")
        edges = {tuple(map(int, e.split(","))) for e in ends if e.replace(",", "").isdigit()}
        return {int(one) for one in ids if one.isdigit()}, edges
