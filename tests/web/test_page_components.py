"""The explorer's view of a component directory, in real Chromium."""

import re

from playwright.sync_api import expect

from aocstore.directory import Directory, read_components
from tests.cases import ROOT
from tests.web.explorer import GONE

SAMPLES = ROOT / "docs" / "samples"
MARKUP = "<img src=x>/.."


def mail(store):
    Directory(store).load(read_components(SAMPLES / "mail.jsonl"))


def link(ui, name):
    return ui.page.get_by_role("link", name=name, exact=True).first


def region(ui, name):
    return ui.page.get_by_role("region", name=name, exact=True)


def rows(ui, name):
    return region(ui, name).locator(".entries > li")


def test_components_are_found_and_their_loss_is_explained(explore):
    def fill(store):
        mail(store)
        Directory(store).load(read_components(SAMPLES / "blog" / "package-lock.json"))
        users = [{"name": f"user{at:02}", "requires": ["libtls"]} for at in range(30)]
        Directory(store).load([*users, {"name": MARKUP, "tags": ["web"]}])

    ui = explore(fill)
    page, heading = ui.page, ui.page.locator("#components .title")
    ui.tolerated = "status of 422"  # The name of two versions is no one component.
    link(ui, "Components").click()
    region(ui, "Tags").get_by_role("link", name="web").click()
    expect(rows(ui, "Matches")).to_contain_text([MARKUP, "webmail"])
    page.keyboard.press("/")
    page.keyboard.type("smt")
    region(ui, "Services and tags").get_by_role("link", name="smtp").click()
    expect(rows(ui, "Near misses")).to_contain_text(["service smtp, 2", "tinysend, postbox"])
    region(ui, "Near misses").get_by_role("link", name="tinysend").click()
    expect(rows(ui, "Requirements")).to_have_text(["libc met by libc"])
    expect(rows(ui, "Dependants")).to_contain_text(["webmail smtphas another supplier"])
    expect(rows(ui, "Substitutes")).to_have_text(["postboxalso requires libtls"])

    link(ui, "libc").click()
    link(ui, "What breaks without it?").click()
    expect(heading).to_have_text("Without libc, 35 components would break")
    ui.button("Next page of Would break").click()
    page.reload()
    expect(rows(ui, "Would break")).to_have_count(10)
    page.get_by_role("searchbox", name="Does this one break?").press_sequentially("web")
    chain = ["webmail requires smtp, last supplied by tinysend", "tinysend requires libc"]
    expect(page.locator(".chain li")).to_have_text(chain)
    expect(page.get_by_role("searchbox", name="Does this one break?")).to_be_focused()

    page.get_by_label("Also without").fill("smtp")
    page.keyboard.press("Enter")
    expect(heading).to_have_text("Without libc, smtp, 33 components would break")
    link(ui, "Put back libc").click()
    expect(heading).to_have_text("Without smtp, 1 component would break")

    link(ui, "Unmet requirements 1").click()
    expect(rows(ui, "Unmet")).to_have_text(["webmail requires imap"])
    page.evaluate("location.hash = 'view=components&component=duration'")
    link(ui, "duration@2.1.0").click()
    expect(rows(ui, "Dependants")).to_contain_text(["logger"])
    link(ui, "What breaks without any version?").click()
    expect(heading).to_have_text("Without duration, 4 components would break")


def test_components_are_registered_edited_and_removed_with_a_warning(explore):
    ui = explore(mail)
    page, directory, dialog = ui.page, Directory(ui.store), ui.page.get_by_role("dialog")
    ui.tolerated = f"{GONE}|status of 4[12]2"
    link(ui, "Components").click()
    ui.button("Register").click()
    for name, text in {
        "name": "postbox ",
        "provides": "imap\n",
        "requires": "libc | musl\nlibtls (^1 || ^2)",
        "data": f'{{"id": {2**70}}}',
        "ttl": "600",
    }.items():
        dialog.locator(f"[name={name}]").fill(text)
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("postbox is registered already")
    dialog.get_by_label("Name").fill("plainmail")
    page.keyboard.press("Enter")
    expect(page.get_by_role("timer")).to_have_text(re.compile("(9|10) min.* left"))
    expect(rows(ui, "Requirements").first).to_contain_text("unmet")
    ui.button("Edit").click()
    dialog.get_by_label("Tags").fill("new")
    ui.button("Save").click()
    expect(link(ui, "new")).to_be_visible()
    ui.button("Edit").click()
    directory.register(*directory.component("plainmail"), ttl=700)
    ui.button("Save").click()
    expect(dialog.get_by_role("alert")).to_contain_text(
        "changed or removed while this form was open"
    )
    ui.button("Cancel").click()
    expect(page.get_by_role("timer")).to_be_visible()
    requires = [["libc", "musl"], "libtls (^1 || ^2)"]
    assert directory.component("plainmail")[1:6] == (
        ["imap"],
        requires,
        ["new"],
        None,
        {"id": 2**70},
    )

    link(ui, "Show in the order").click()
    expect(link(ui, "Requirements, dependants and impact")).to_be_visible()
    ui.button("Remove plainmail from the store").click()
    expect(dialog).to_contain_text("1 component would break: 1 directly.webmail")
    directory.register("pager", requires=["webmail"])
    dialog.get_by_role("button", name="Remove").click()
    expect(dialog).to_contain_text("2 components would break: 1 directly, and 1 in turn.")
    assert "plainmail" in directory.find()
    dialog.get_by_role("button", name="Remove").click()
    expect(dialog).to_have_count(0)
    assert "plainmail" not in directory.find()

    ui.button("Add object").click()
    ui.button("Add a plain object instead").click()
    expect(dialog.get_by_role("heading")).to_have_text("Add an object")


def test_arrivals_and_expiries_show_live_to_a_reader(explore):
    ui = explore(lambda store: Directory(store).register("pay-1", ttl=600), "--read-only")
    directory, feed = Directory(ui.store), region(ui, "Arrivals and departures")
    link(ui, "Components").click()
    expect(feed).to_contain_text("1 with a lease")
    expect(ui.button("Register")).to_have_count(0)
    directory.register("pay-2", ttl=600)
    expect(rows(ui, "Matches").locator(".arrived")).to_have_text(["pay-2"])
    # Under a read-only server, no revision tells of an expiry.
    directory.register("pay-1", ttl=0.001)
    expect(rows(ui, "Matches")).to_contain_text(["pay-2"])
    expect(rows(ui, "Matches")).to_have_count(1)
    expect(feed.locator("li")).to_contain_text(["went pay-1", "came pay-2"])
    directory.unregister("pay-2")
    expect(region(ui, "Matches")).to_contain_text("No component is registered.")
    expect(feed.locator("li")).to_contain_text(["went pay-2", "went pay-1", "came pay-2"])
    expect(feed.locator("li")).to_have_count(3)
