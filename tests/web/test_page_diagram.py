"""The diagram in Chromium: what it says of the order, and whether it can be read."""

import random
import re
from itertools import product
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.web.explorer import ZOO

PHONE = {"width": 375, "height": 740}
TALLIES = "all => all.map(text => [Number(text.dataset.of), text.textContent])"
NAMES = """() => [...document.querySelectorAll(".node bdi")].map(name => ({
    text: name.textContent,
    lines: Math.round(name.offsetHeight / parseFloat(getComputedStyle(name).lineHeight)),
    size: parseFloat(getComputedStyle(name).fontSize)
        * name.getBoundingClientRect().width / name.offsetWidth,
}))"""


def names(ui):
    """Find and measure them in one step, as a name that is drawn anew meanwhile has no size."""
    return ui.page.evaluate(NAMES)


def assert_hidden_neighbours_are_counted(ui, concepts):
    """Each box but the centre counts its neighbours that have no box. The folds count the rest."""
    ids, expected = ui.drawn()[0], []
    centre = ui.centre.get_attribute("data-node") if ui.centre.count() else None
    for concept in map(concepts.get, ids):
        sides = ("↑", "up", concept.parents), ("↓", "down", concept.children)
        for arrow, side, neighbours in sides:
            hidden = sum(each.id not in ids for each in neighbours)
            if str(concept.id) == centre:
                folds = ui.page.locator(f".fold[data-node^={side}] strong").all_text_contents()
                assert sum(int(re.sub(r"\D", "", fold)) for fold in folds) == hidden
            elif hidden:
                expected.append([concept.id, f"{arrow}{hidden}"])
    assert sorted(ui.page.eval_on_selector_all("#edges text", TALLIES)) == sorted(expected)


def test_every_box_counts_its_hidden_neighbours(explore):
    choose = random.Random(2)
    rows = {f"g{i}": choose.sample("abcdefghij", choose.randint(2, 6)) for i in range(120)}

    def fill(store):
        for name, row in rows.items():
            store.add_object(name, row)
        store.add_object("all", list("abcdefghij"))  # It has over 50 parents.

    ui = explore(fill)
    concepts = {concept.id: concept for concept in ui.store.poset()}
    places = [{"concept": ui.store.object_concept("all").id, "up": 55}]
    places += [{"concept": one} for one in choose.sample(sorted(concepts), 8)]
    places += [{"has": choose.sample("abcdefghij", 2 + n % 3), "down": n % 2} for n in range(8)]
    assert_hidden_neighbours_are_counted(ui, concepts)
    selections = 0
    for place in places:
        ui.visit(urlencode(place, doseq=True))
        assert_hidden_neighbours_are_counted(ui, concepts)
        ids, edges = ui.drawn()
        covers = {(one, up.id) for one in ids for up in concepts[one].parents if up.id in ids}
        ends = ui.page.eval_on_selector_all("path", "all => all.map(p => p.dataset.ends)")
        # An edge that passes through the selection is drawn as two dashed ones.
        covers -= {
            (child, parent)
            for child, parent in covers
            if f"{child},selection" in ends and f"selection,{parent}" in ends
        }
        assert edges == covers
        selections += ui.page.locator(".node.selection").count()
    assert selections > 2


def test_labels_are_readable_and_differ_at_any_width(explore):
    types = ["java.lang.Object", "java.util.Date", "java.sql.Date", "int", "long"]
    long = [f"compareAndExchangeAcquire({one},java.util.function.BiFunction)" for one in types]
    nested = "some depends: (role::{}, some recommends: (role::{}, use::editing))"
    long += [nested.format(*roles) for roles in product(["program", "plugin"], repeat=2)]
    rows = {f"unrelated {n}": [name] for n, name in enumerate([*long, *"abcdefghijk"])}
    ui = explore(rows)
    for size in {"width": 1400, "height": 800}, PHONE:
        ui.page.set_viewport_size(size)
        ui.page.reload()
        ui.settle()
        ui.button("Fit").click()
        shown = names(ui)
        assert len({name["text"] for name in shown}) == len(shown) == 40
        assert all(
            name["size"] > 10.9 and name["lines"] <= 1 + (" " in name["text"]) for name in shown
        )
        frame = ui.page.locator("#viewport").bounding_box()
        for box in (node.bounding_box() for node in ui.page.locator(".node").all()):
            assert frame["x"] <= box["x"] <= frame["x"] + frame["width"] - box["width"]

    ui.store.add_object("wide", [*long, *"abcdefghijk", *(f"own {n}" for n in range(9))])
    for number in range(9):
        ui.store.add_object(f"extra {number}", ["a", f"b{number}"])
    ui.settle()
    ui.search("own 8")
    ui.button("Fit").click()
    expect(ui.centre).to_be_in_viewport(ratio=0.99)
    assert min(name["size"] for name in names(ui)) > 10.9


def test_keys_act_right_after_loading_but_not_in_a_field(explore):
    ui = explore(ZOO)
    keyboard, owl = ui.page.keyboard, ui.node("owl")
    width = owl.bounding_box()["width"]
    keyboard.press("+")
    assert owl.bounding_box()["width"] == pytest.approx(1.25 * width, abs=1)
    keyboard.press("ArrowDown")
    expect(ui.page.locator(".node:focus")).to_have_count(1)
    keyboard.press("/")
    keyboard.type("0-")
    assert owl.bounding_box()["width"] == pytest.approx(1.25 * width, abs=1)
