"""The view of rules, in Chromium."""

import random

from playwright.sync_api import expect

import aocstore
from tests.web.explorer import GONE, ZOO

RULES = """all => all.map(row => ({
    sides: [...row.querySelectorAll("bdi, .arrow")].map(term => term.textContent),
    objects: parseInt(row.querySelector("a").textContent),
    measures: row.querySelector("small")?.textContent,
    link: row.querySelector("a").hash,
}))"""


def true_rules(ui, context, below):
    """Return the rules on the page, once each is checked against the objects with `below`."""
    ui.settle()
    rules = ui.page.eval_on_selector_all("#rules li", RULES)
    for rule in rules:
        arrow = rule["sides"].index("→")
        premise, conclusion = rule["sides"][:arrow], rule["sides"][arrow + 1 :]
        covered = context.extent(below + premise)
        rule["extent"] = both = covered & context.extent(conclusion)
        assert rule["objects"] == len(both) > 0
        if rule["measures"]:
            share = 100 * len(both) // len(covered)
            assert rule["measures"].startswith(f"{share}% of {len(covered)} ")
        else:
            assert both == covered
    return rules


def test_rules_follow_the_objects_in_view_and_lead_back_to_them(explore):
    ui = explore(ZOO)
    page, title = ui.page, ui.page.locator("#rules h2")
    ui.tolerated = GONE

    def link(name):
        return page.get_by_role("link", name=name, exact=True)

    link("Rules").click()
    expect(title).to_have_text("Rules among all 6 objects")
    assert true_rules(ui, ZOO, [])[0]["sides"] == ["fur", "→", "hunts"]
    ui.visit("has=hunts")
    link("Rules among these objects").click()
    expect(title).to_have_text("Rules among 4 objects")
    link("With exceptions").click()
    page.get_by_label("Least confidence").fill("30")
    page.get_by_label("Least support").fill("2")
    page.keyboard.press("Enter")
    expect(page.locator("#rules")).to_contain_text("each true of at least 2 objects")
    page.reload()
    expect(page.get_by_label("Least confidence")).to_have_value("30")
    rules = true_rules(ui, ZOO, ["hunts"])
    page.locator("#rules li a").first.click()
    expect(ui.names("Matching objects")).to_have_text(sorted(rules[0]["extent"]))
    page.go_back()
    assert true_rules(ui, ZOO, ["hunts"]) == rules

    ui.visit(f"concept={ui.store.object_concept('owl').id}")
    link("Rules among these objects").click()
    expect(title).to_have_text("Rules among 1 object")
    ui.store.remove_object("owl")
    expect(page.locator("#rules")).to_contain_text("is no longer in the store")
    ui.visit("view=rules&has=<b>nosuch</b>")
    expect(page.locator("#rules .note")).to_contain_text("<b>nosuch</b>")
    for name in ui.store.find([]):
        ui.store.remove_object(name)
    expect(link("Rules")).to_have_count(0)
    expect(link("Rules among these objects")).to_have_count(0)


def test_too_large_a_search_gives_the_commoner_rules(explore):
    choose = random.Random(1)
    context = aocstore.Context(
        {f"g{i}": [f"m{j}" for j in range(36) if choose.random() < 0.5] for i in range(200)}
    )
    ui = explore(context)
    ui.visit("view=rules&support=1&confidence=50")
    expect(ui.page.locator("#rules .note")).to_contain_text("too many combinations")
    first = true_rules(ui, context, [])
    ui.button("Next page of Rules").click()
    expect(ui.page.locator("#rules ol")).to_have_attribute("start", "21")
    assert len(first) == 20 and first != true_rules(ui, context, [])
    ui.page.set_viewport_size({"width": 360, "height": 700})
    assert ui.page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_refresh_does_not_disturb_the_typing_of_a_threshold(explore):
    ui = explore(ZOO)
    ui.visit("view=rules&support=25%25")
    field = ui.page.get_by_label("Least support")

    def type_after_a_refresh(text):
        ui.store.add_object(f"newcomer {ui.store.revision}", ["fur"])
        ui.settle()
        ui.page.keyboard.type(text)

    field.select_text()
    field.focus()
    type_after_a_refresh("1")
    expect(field).to_have_value("1")
    type_after_a_refresh("2")
    expect(field).to_have_value("12")
    ui.page.keyboard.press("ArrowLeft")
    type_after_a_refresh("0")
    expect(field).to_have_value("102")
    assert "support=25%25" in ui.page.url
    type_after_a_refresh("\n")
    expect(ui.page.locator("#rules")).to_contain_text("at least 102 objects")
    ui.page.keyboard.type("3")
    type_after_a_refresh("")
    field.blur()
    expect(ui.page.locator("#rules")).to_contain_text("at least 1,032 objects")
