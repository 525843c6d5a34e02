"""The explorer's findings, in a browser."""

import re
import shutil

from playwright.sync_api import expect

from aocstore import classes
from tests.cases import ROOT
from tests.web.explorer import GONE

SHOP = ROOT / "docs" / "samples" / "shop"
MARKUP = "<img src=x> & so on"


def opened(explorer):
    page = explorer.page
    page.get_by_role("link", name="Findings", exact=True).click()
    return page, page.locator("#ranking li"), page.locator("#finding")


def test_a_finding_is_read_dismissed_restored_and_applied(explore, tmp_path):
    shop = shutil.copytree(SHOP, tmp_path / "shop")
    explorer = explore(lambda store: classes.scan(store, shop))
    explorer.tolerated = GONE
    page, rows, finding = opened(explorer)
    expect(rows).to_have_text(
        [re.compile("fee.*Card, Wallet.*Safe"), re.compile("__eq__.*Blocked")]
    )

    page.get_by_label("Safe only").check()
    expect(rows).to_have_count(1)
    page.get_by_label("Filter by file").fill("orders.py")
    page.get_by_role("link", name="Clear the filters").click()
    page.get_by_label("Kind").select_option("delete-override")
    expect(rows).to_have_count(1)
    rows.get_by_role("link").click()
    page.reload()
    expect(page.get_by_label("Kind")).to_have_value("delete-override")
    expect(finding).to_contain_text("shop.orders.SharedCart would find another __hash__")
    expect(finding.locator(".command")).to_contain_text("--force")

    page.get_by_label("Kind").select_option("")
    rows.filter(has_text="fee").get_by_role("link").click()
    expect(page).to_have_title(re.compile("^fee · Finding f7f943f4"))
    expect(finding).to_contain_text("shop/payments.py:23")
    expect(finding.get_by_role("img", name="Before")).to_have_accessible_name(
        "Before: Card, below Payment, with fee. Wallet, below Payment, with fee. Payment."
    )
    expect(finding.get_by_role("img", name="After")).to_have_accessible_name(
        "After: Payment, with fee. Card, below Payment. Wallet, below Payment."
    )
    patch = classes.apply(explorer.store, "f7f943f4", diff=True).patch.decode().splitlines()[2:]
    for tag, sign in [("ins", "+"), ("del", "-")]:
        expect(finding.locator(tag)).to_have_text([line[1:] for line in patch if line[0] == sign])
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    explorer.button("Copy the command").click()
    expect(page.locator("#notice")).to_contain_text("Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == finding.locator(".command code").text_content()

    explorer.button("Dismiss").click()
    page.get_by_label("Reason").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(finding).to_contain_text(f"Dismissed: {MARKUP}")
    assert [one.reason for one in classes.dismissed(explorer.store)] == [MARKUP]
    page.get_by_role("link", name="Dismissed", exact=True).click()
    expect(rows).to_contain_text([MARKUP])
    explorer.button("Restore").click()
    page.get_by_role("dialog").get_by_role("button", name="Restore").click()
    expect(page.locator("#ranking")).to_contain_text("No finding is dismissed.")

    finding.get_by_role("link", name="in the order").click()
    page.locator("#details").get_by_role("button", name=re.compile("^Edit")).click()
    expect(page.locator("#notice")).to_contain_text("A class has the members of its source")
    page.go_back()

    assert (shop / "payments.py").read_bytes() == (SHOP / "payments.py").read_bytes()
    (shop / "payments.py").write_bytes(b"# Edited.\n" + (SHOP / "payments.py").read_bytes())
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(finding).to_contain_text("payments.py has changed")
    expect(finding.locator(".command")).to_contain_text("aocstore classes scan")
    classes.scan(explorer.store, shop)
    explorer.button("Check again").click()
    expect(finding).to_contain_text("shop/payments.py:24")
    classes.apply(explorer.store, "f7f943f4")
    expect(finding).to_contain_text("No such finding")


def test_a_reader_on_a_phone_sees_names_and_cannot_dismiss(explore):
    explorer = explore(lambda store: classes.scan(store, SHOP), "--read-only")
    page = explorer.page
    expect(explorer.node("fee")).to_have_count(1)
    page.get_by_role("combobox").fill("__init__")
    expect(page.get_by_role("option").filter(has_text="__init__ (Payment)")).to_have_count(1)
    assert not re.search("#[0-9a-f]{24}", page.locator("body").text_content())
    page.keyboard.press("Escape")

    page.set_viewport_size({"width": 360, "height": 700})
    page, rows, finding = opened(explorer)
    rows.first.get_by_role("link").click()
    expect(finding.get_by_role("heading", name="fee")).to_be_in_viewport()
    expect(finding.locator("ins").first).to_be_visible()
    expect(explorer.button("Dismiss")).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("link", name="All findings").click()
    expect(rows.first).to_be_in_viewport()
