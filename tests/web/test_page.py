"""The explorer page, in real Chromium against the real command."""

import random
import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

import aocstore
from tests.cases import rows_of
from tests.web.explorer import FRESH, GONE, ZOO

FAN = {f"leaf{i:04}": ["hub", f"m{i:04}"] for i in range(2000)} | {"other": ["apart"]}


def test_a_small_order_is_drawn_whole_and_can_be_walked(explore):
    ui = explore(ZOO)
    poset = ui.store.poset()
    assert ui.drawn() == ({concept.id for concept in poset}, set(poset.edges()))
    assert "token" not in ui.page.url
    ui.search("otter")
    expect(ui.names("Intent")).to_have_text(["fur", "hunts", "swims"])
    ui.node("fur").click()
    expect(ui.names("Extent")).to_have_text(["bat", "otter"])
    expect(ui.names("Own attributes")).to_have_text(["fur"])
    ui.page.go_back()
    expect(ui.centre).to_have_text("otter")
    ui.page.reload()
    expect(ui.centre).to_have_text("otter")
    ui.settle()

    before = ui.node("owl").bounding_box()
    ui.node("owl").hover()
    ui.page.mouse.down()
    ui.page.mouse.move(before["x"] + before["width"] / 2 + 60, before["y"], steps=4)
    ui.page.mouse.up()
    assert ui.node("owl").bounding_box()["x"] == pytest.approx(before["x"] + 60, abs=2)
    expect(ui.centre).to_have_text("otter")
    ui.button("Zoom in").click()
    assert ui.node("owl").bounding_box()["width"] > before["width"]
    ui.button("Fit").click()
    assert ui.node("owl").bounding_box() == pytest.approx(before, abs=1)


def test_each_neighbourhood_is_a_true_part_of_the_order(explore):
    choose = random.Random(1)
    ui = explore({f"g{i}": choose.sample("abcdefgh", choose.randint(1, 6)) for i in range(70)})
    poset = ui.store.poset()
    for concept in list(poset)[::5]:
        ui.page.evaluate("id => location.hash = `concept=${id}`", concept.id)
        expect(ui.centre).to_have_attribute("data-node", str(concept.id))
        ids, edges = ui.drawn()
        assert edges == {edge for edge in poset.edges() if ids.issuperset(edge)}
        assert len(ids) > 1
        boxes = ui.page.eval_on_selector_all(
            ".node", "all => all.map(n => [n.dataset.node, n.getBoundingClientRect().toJSON()])"
        )
        place = dict(boxes)
        assert all(place[str(up)]["bottom"] < place[str(down)]["top"] for down, up in edges)
        for index, (_, a) in enumerate(boxes):
            for _, b in boxes[:index]:
                beside = a["right"] < b["left"] or b["right"] < a["left"]
                assert beside or a["bottom"] < b["top"] or b["bottom"] < a["top"]


def test_the_keyboard_is_enough(explore):
    ui = explore(ZOO)
    keyboard = ui.page.keyboard
    keyboard.press("/")
    keyboard.type("fur")
    keyboard.press("Enter")
    expect(ui.node("fur")).to_be_focused()
    keyboard.press("ArrowUp")
    expect(ui.node("hunts")).to_be_focused()
    expect(ui.node("hunts")).to_have_css("outline-style", "solid")
    keyboard.press("Enter")
    expect(ui.centre).to_have_text("hunts")
    keyboard.press("Shift+Tab")
    expect(ui.button("Add object")).to_be_focused()
    keyboard.press("Enter")
    keyboard.type("seal")
    keyboard.press("Tab")
    keyboard.type("fur\nswims\n")
    for key in ("Tab", "Tab", "Tab", "Enter"):
        keyboard.press(key)
    expect(ui.centre).to_have_text("seal")
    assert set(ui.store.get_object("seal").attributes) == {"fur", "swims"}


def test_narrowing_counts_and_shows_where_a_selection_would_sit(explore):
    ui = explore(ZOO)
    ui.button("feathers, 4 objects").click()
    expect(ui.centre).to_contain_text("ostrich")
    ui.button("swims, 2 objects").click()
    expect(ui.names("Matching objects")).to_have_text(["duck", "penguin"])
    expect(ui.page.locator("#details")).to_contain_text("2 parents and 2 children")
    expect(ui.centre.locator("bdi")).to_have_text(["feathers", "swims"])
    ui.button("Stop narrowing by feathers").click()
    expect(ui.names("Matching objects")).to_have_text(["duck", "otter", "penguin"])
    expect(ui.page).to_have_title("swims · test.db · aocstore")

    ui.tolerated = "net::ERR_FAILED|status of 404"
    ui.page.route("**/api/narrowings*", lambda route: route.abort(), times=1)
    ui.button("feathers, 2 objects").click()
    expect(ui.page.locator("#order")).to_be_hidden()
    ui.button("Try again").click()
    expect(ui.page.get_by_label("Chosen attributes").locator("bdi")).to_have_count(2)

    ui.page.goto(f"{ui.server.url}/#has=nosuch&has=fur")
    expect(ui.page.get_by_label("Chosen attributes")).to_contain_text("nosuch (unknown)")
    expect(ui.page.locator("#details")).to_contain_text("no such attribute")
    expect(ui.node("nosuch")).to_have_count(0)

    ui.page.goto(f"{ui.server.url}/#concept={ui.store.object_concept('ostrich').id}&object=ostrich")
    ui.page.goto("about:blank")
    ui.store.set_object("ostrich", ["fur"])
    ui.page.go_back()
    expect(ui.names("Intent")).to_have_text(["fur"])
    expect(ui.page).to_have_title("ostrich · test.db · aocstore")
    ui.page.goto(f"{ui.server.url}/#object=dodo")
    expect(ui.page.locator("#notice")).to_contain_text("dodo is not in the store")

    ui.page.reload()
    ui.settle()
    for key in ("Tab", "Enter", "Tab"):
        ui.page.keyboard.press(key)
    expect(ui.page.get_by_label("Attributes to add").get_by_role("button").first).to_be_focused()


def test_changes_from_another_process_appear_highlighted(explore):
    ui = explore(ZOO)
    ui.tolerated = GONE
    ui.store.add_object("seal", ["fur", "swims"])
    expect(ui.node("seal")).to_have_class(FRESH)
    expect(ui.node("duck")).not_to_have_class(FRESH)
    assert ui.drawn()[1] == set(ui.store.poset().edges())

    ui.store.add_attribute("nocturnal", ["bat", "owl"])
    expect(ui.page.locator("#changes li").first).to_have_text("r3~ bat~ owl+ nocturnal")
    ui.store.remove_attribute("nocturnal")

    ui.search("seal")
    ui.store.set_object("seal", ["feathers"])
    expect(ui.centre).to_contain_text("ostrich")
    ui.search("otter")
    ui.store.remove_object("otter")
    expect(ui.page.locator("#notice")).to_contain_text("no longer in the store")
    expect(ui.centre).to_have_text("swims")  # its other parent, fur, merged with bat

    ui.settle()
    ui.store.load(aocstore.Context({f"g{i}": ["fur"] for i in range(10_001)}))
    expect(ui.page.locator("#changes")).to_contain_text("A large change: now 10,007 objects")
    ui.search("g7777")
    expect(ui.button("Remove g7777 from the store")).to_be_visible()


def test_a_burst_of_changes_takes_few_refreshes(explore):
    ui = explore(ZOO)
    ui.search("owl")
    ui.requests.clear()
    for number in range(300):
        ui.store.add_object(f"owl {number}", ["feathers", "flies", "hunts"])
    ui.settle()
    expect(ui.centre).to_contain_text("+299 more")
    assert sum("/api/info" in url for url in ui.requests) < 100
    expect(ui.page.locator("#changes li")).to_have_count(30)


def test_a_hidden_tab_frees_its_connection_and_catches_up(explore):
    ui = explore(ZOO)
    hide = """value => {
        Object.defineProperty(document, "hidden", {value, configurable: true});
        document.dispatchEvent(new Event("visibilitychange"));
    }"""
    with ui.page.expect_event("requestfailed", lambda request: "/api/events" in request.url):
        ui.page.evaluate(hide, True)
    ui.store.add_object("seal", ["fur", "swims"])
    ui.page.evaluate(hide, False)
    expect(ui.node("seal")).to_have_class(FRESH)

    with ui.page.expect_event("requestfailed", lambda request: "/api/events" in request.url):
        ui.page.evaluate(hide, True)
    ui.store.remove_object("seal")
    ui.store.prune()
    ui.page.evaluate(hide, False)
    expect(ui.page.locator("#changes li").first).to_contain_text("were missed")


def test_thousands_of_children_are_folded_and_paged(explore):
    ui = explore(FAN)
    sizes = []
    ui.page.on("response", lambda r: sizes.append(int(r.headers.get("content-length", 0))))
    ui.search("hub")
    first = ui.drawn()[0]
    assert len(first) == 6
    ui.button("1,995 more children").click()
    expect(ui.button("5 earlier children")).to_be_visible()
    assert len(first & ui.drawn()[0]) == 1
    ui.page.get_by_role("textbox", name="Page of Extent").fill("100")
    ui.page.keyboard.press("Enter")
    expect(ui.names("Extent")).to_have_text([f"leaf{i}" for i in range(1980, 2000)])
    ui.button("Next page of Children").click()
    expect(ui.page.get_by_role("textbox", name="Page of Children")).to_have_value("2")
    assert 0 < max(sizes) < 10_000
    ui.store.add_object("late", ["hub", "new"])
    expect(ui.button("1,991 more children")).to_have_class(FRESH)


def test_names_stay_text(explore):
    markup = '<img src="/x" onerror="throw 1">'
    names = [markup, "a/b?c#d&e=%2F+", "..", "__proto__", "two\nlines", " é\u2028😀 "]
    ui = explore({name: [name, "all"] for name in names[1:]})
    ui.store.add_object(markup, [markup, "all"])
    ui.settle()
    for index, name in enumerate(sorted(names)):
        ui.search("all")
        assert ui.names("Extent").all_text_contents() == sorted(names)
        ui.names("Extent").nth(index).click()
        expect(ui.centre).to_have_attribute("data-node", str(ui.store.object_concept(name).id))
        ui.page.locator("[aria-label='Own attributes'] .action").click()
        expect(ui.names("Matching objects")).to_have_count(1)
        assert ui.names("Matching objects").all_text_contents() == [name]
        ui.button("Clear").click()
    expect(ui.page.locator("main img")).to_have_count(0)


def test_a_missing_or_wrong_token_is_asked_for_and_read_only_hides_edits(explore):
    ui = explore(rows_of("g:ab h:a"), "--read-only", token="right+token/=")
    ui.tolerated = "status of 401"
    ui.page.set_viewport_size({"width": 360, "height": 700})
    ui.page.emulate_media(color_scheme="dark")
    ui.page.goto(ui.server.url)
    for token in ("wrong", f"{ui.server.url}/#{urlencode({'token': ui.server.token})}"):
        if token != "wrong":
            expect(ui.page.get_by_role("alert")).to_contain_text("refused")
        ui.page.get_by_label("Token", exact=True).fill(token)
        ui.button("Open").click()
    ui.settle()
    ui.search("g")
    expect(ui.centre).to_be_in_viewport(ratio=0.99)
    expect(ui.page.get_by_role("button", name=re.compile("Add object|Remove|Edit"))).to_have_count(
        0
    )
    assert ui.page.evaluate("document.documentElement.scrollWidth") == 360
    expect(ui.page.locator("#store-name")).to_be_visible()
    ui.page.get_by_role("region", name="Parents").get_by_role("link").click()
    expect(ui.page.locator("#details .title")).to_have_text("a · h")
    expect(ui.page.locator("#details .title")).to_be_in_viewport()
    expect(ui.centre).to_be_in_viewport()


def test_lists_keep_their_pages_and_search_tells_its_matches_apart(explore):
    long = "java.util.concurrent.locks.and.other.things.ConcurrentSkipList"
    rows = {f"leaf{i:04}": ["a", "b", "c", "d", f"m{i % 40}"] for i in range(2000)}
    ui = explore(rows | {f"{long}Map": [f"own{i:02}" for i in range(30)], f"{long}Set": ["a"]})
    ui.page.set_viewport_size({"width": 1366, "height": 650})
    ui.page.goto(f"{ui.server.url}/#has=a&has=b&has=c&has=d")
    expect(ui.page.get_by_text("2,000 objects match")).to_be_in_viewport(ratio=1)

    def page_of(name):
        return ui.page.get_by_role("textbox", name=f"Page of {name}")

    ui.button("Show more").click()
    page_of("Matching objects").fill("0,037")
    page_of("Matching objects").blur()
    expect(ui.names("Matching objects").first).to_have_text("leaf0432")
    ui.button("Next page of Extent").evaluate("next => [1, 2, 3].map(() => next.click())")
    expect(ui.names("Extent").first).to_have_text("leaf0060")
    ui.names("Extent").first.click()
    expect(ui.centre).to_contain_text("leaf0060")
    for step in (ui.page.go_back, ui.page.reload):
        step()
        expect(page_of("Extent")).to_have_value("4")
        expect(ui.names("Matching objects").first).to_have_text("leaf0432")
        expect(ui.page.get_by_label("Attributes to add").get_by_role("button")).to_have_count(40)

    box, options = ui.page.get_by_role("combobox"), ui.page.get_by_role("option")
    box.fill("leaf ")
    options.filter(has_text="12 of 2,000 matches").click()
    expect(options).to_have_count(49)
    box.fill("ConcurrentSkip")
    expect(options).to_have_count(2)
    assert options.locator("bdi").evaluate_all(
        "all => all.every(n => n.scrollWidth <= n.clientWidth)"
    )
    ui.tolerated = "net::ERR_FAILED"
    ui.page.route("**/api/search*", lambda route: route.abort(), times=1)
    box.fill("own29")
    expect(options).to_contain_text(["Try again"])
    box.press("Enter")
    expect(options).to_contain_text(["own29"])
    box.press("Enter")
    expect(ui.names("Attribute")).to_have_text(["own29"])


def test_a_relational_attribute_leads_to_its_concept(explore, server, tmp_path):
    dairy = "dairy from the highest, steepest, greenest and most remote pastures of the Alps"
    kinds = {
        "dish": aocstore.Context({"menu": ["long"], "risotto": ["warm"], "salad": ["cold"]}),
        "food": aocstore.Context({"cream": [dairy], "kale": ["green"]}),
    }
    links = {
        ("dish", "has", "dish"): aocstore.Context({"menu": ["salad"]}),
        ("dish", "uses", "food"): aocstore.Context({"risotto": ["cream"]}),
    }
    aocstore.relate(tmp_path / "menu", kinds, links)
    ui = explore({}, served=tmp_path / "menu" / "dish.db", token="sesame")
    ui.page.goto(f"{ui.server.url}/#token=sesame&object=menu")
    ui.button("Follow some has: (cold)").first.click()
    expect(ui.names("Extent")).to_have_text(["salad"])
    name = f"some uses: ({dairy})"
    ui.page.goto(f"{ui.server.url}/#object=risotto")
    expect(ui.centre.locator(".attribute")).to_contain_text(re.compile("some…dairy.*Alps"))
    ui.button(f"Follow {name}").first.click()
    ui.server = server(tmp_path / "menu" / "food.db")
    ui.page.get_by_label("The link that it prints").fill(ui.server.link)
    ui.requests.clear()
    ui.button("Follow").click()
    expect(ui.names("Extent")).to_have_text(["cream"])
