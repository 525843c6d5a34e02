"""The page's dialogs, also while the server is busy, suspended or replaced."""

import signal

import pytest
from playwright.sync_api import expect

import aocstore
from tests.web.explorer import GONE, ZOO


def fill(ui, opener, **fields):
    ui.button(opener).click()
    for label, text in fields.items():
        ui.page.get_by_role("dialog").get_by_label(label).fill(text)


def test_objects_are_added_edited_and_removed(explore):
    ui = explore({})
    ui.tolerated = f"status of 412|{GONE}"
    alert = ui.page.get_by_role("alert")
    fill(ui, "Add object", Name="duck ", Attributes=" flies \n\n", Data='{"id": 9007199254740993}')
    ui.button("Add").click()
    expect(ui.page.get_by_label("Data", exact=True)).to_contain_text("9007199254740993")
    assert ui.store.get_object("duck")[1:] == ({"flies"}, {"id": 2**53 + 1})
    for name, words in [("  ", "more than blanks"), ("duck", "already an object named duck")]:
        fill(ui, "Add object", Name=name)
        ui.button("Add").click()
        expect(alert).to_contain_text(words)
        ui.button("Cancel").click()

    fill(ui, "Edit duck", Data="{")
    ui.button("Save").click()
    expect(alert).to_contain_text("not JSON")
    ui.page.get_by_label("Data, as JSON").fill("")
    ui.store.set_object("duck", ["flies ", "two\nlines"])
    ui.button("Save").click()
    expect(alert).to_contain_text("changed or removed while this form was open")
    ui.button("Cancel").click()
    ui.button("Edit duck").click()
    lines = ui.page.get_by_label("Attributes, one a line")
    expect(lines).to_have_value("flies ")
    lines.fill("flies \nswims")
    ui.button("Save").click()
    expect(ui.names("Intent")).to_have_count(3)
    assert ui.store.get_object("duck")[1:] == ({"flies ", "two\nlines", "swims"}, {"id": 2**53 + 1})
    ui.button("Remove duck").click()
    ui.button("Remove").click()
    expect(ui.page.get_by_text("This store is empty.")).to_be_visible()

    table = {"owl": {"diet": "mice", "eggs": 4}, "wren": {"diet": "insects", "eggs": 7}}
    ui.store.load(aocstore.scale(table, columns={"eggs": "ordinal"}))
    ui.store.set_object("owl", [*ui.store.get_object("owl").attributes, "ringed"], data=[1])
    ui.search("owl")
    fill(ui, "Edit owl", eggs="5")
    ui.button("Save").click()
    expect(ui.page.get_by_label("Values").locator("dd")).to_have_text(["mice", "5"])
    assert ui.store.get_object("owl")[1:] == ({"diet=mice", "eggs<=5", "eggs<=7", "ringed"}, [1])
    assert "ringed" not in ui.store.context().declared
    fill(ui, "Add object", Name="wren", eggs="1")
    ui.button("Add").click()
    expect(alert).to_contain_text("already")
    ui.page.get_by_label("Name", exact=True).fill("tit")
    ui.button("Add").click()
    expect(ui.page.get_by_label("Values").locator("dd")).to_have_text(["1"])


def test_saving_keeps_what_the_form_did_not_touch_and_what_others_wrote(explore, tmp_path):
    table = tmp_path / "birds.csv"
    table.write_text("name,diet,eggs\n..,mice,4\n..,voles,4\nhen,seeds,9\n")
    ui = explore(aocstore.read(table, scale="nominal", cuts={"eggs": [5]}, duplicates="merge"))
    ui.tolerated = f"status of 412|{GONE}"
    ui.search("..")
    fill(ui, "Edit ..", eggs="6", Data='{"b": 1.0, "1": 2}')
    ui.store.set_row("hen", {"diet": "worms"})
    ui.button("Save").click()
    expect(ui.page.get_by_label("Data", exact=True)).to_have_text('{ "b": 1.0, "1": 2 }')
    assert ui.store.get_object("..").attributes == {"diet=mice", "diet=voles"}

    fill(ui, "Edit ..", eggs="7")
    with ui.store.transaction():  # This commits while the page's write waits for its turn.
        ui.store.add_attribute("ringed", [".."])
        with ui.page.expect_request("**/api/edits*"):
            ui.button("Save").click()
    expect(ui.page.get_by_role("alert")).to_contain_text("while this form was open")
    assert "ringed" in ui.store.get_object("..").attributes


def test_cancel_drops_a_write_or_says_that_it_is_too_late(explore):
    ui = explore(ZOO)
    ui.tolerated = GONE
    notice = ui.page.locator("#notice")
    ui.search("owl")
    with ui.store.transaction():
        for opener, fields in [("Remove owl", {}), ("Add object", {"Name": "first"})]:
            fill(ui, opener, **fields)
            ui.button(opener.split()[0]).click()
            expect(ui.page.get_by_text("Waiting for the store")).to_be_visible()
            ui.button("Cancel").click()
            expect(ui.page.get_by_role("dialog")).to_have_count(0)
            expect(notice).to_contain_text("Nothing was changed")
        fill(ui, "Add object", Name="second")
        ui.button("Add").click()
    expect(ui.centre).to_contain_text("second")
    assert [name in ui.store for name in ("owl", "first", "second")] == [True, False, True]

    held = []
    ui.page.route("**/api/edits*", lambda route: held.append((route, route.fetch())))
    fill(ui, "Add object", Name="third")
    ui.button("Add").click()
    expect(ui.node("third")).to_be_visible()
    with ui.page.expect_response("**/api/cancel*"):
        ui.button("Cancel").click()
    held[0][0].fulfill(response=held[0][1])
    expect(notice).to_contain_text("too late")


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="needs a way to suspend a process")
def test_a_suspended_or_replaced_server_is_noticed_and_gets_no_edit(explore, server, zoo):
    ui = explore(ZOO)
    ui.tolerated = "net::ERR_|status of 410"
    ui.store.add_object("seal", ["fur"])
    ui.settle()
    fill(ui, "Add object", Name="dodo")
    ui.server.process.send_signal(signal.SIGSTOP)
    try:
        ui.button("Add").click()
        ui.button("Cancel").click()
        expect(ui.page.locator("#notice")).to_contain_text("does not answer")
        expect(ui.page.locator("#connection")).to_have_text("no answer")
    finally:
        ui.server.process.send_signal(signal.SIGCONT)
    ui.settle()

    fill(ui, "Add object", Name="dodo")
    ui.server.process.send_signal(signal.SIGINT)
    ui.server.process.wait()
    port = ui.server.url.rpartition(":")[2]
    server(zoo.path, "--port", port, "--read-only", token=ui.server.token)
    ui.button("Add").click()
    expect(ui.page.get_by_role("alert")).to_contain_text("restarted")
    ui.button("Cancel").click()
    expect(ui.page.locator("#notice")).to_contain_text("zoo.db in place of test.db, read-only")
    expect(ui.page.locator("#store-name")).to_have_text("zoo.db")
    expect(ui.page.locator("#changes")).not_to_contain_text("seal")
    expect(ui.button("Add object")).to_have_count(0)
    assert "dodo" not in ui.store
