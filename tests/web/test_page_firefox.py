"""The explorer's main flows in Firefox, which Mozilla's Marionette drives."""

import shutil
from time import monotonic, sleep

import pytest
from marionette_driver.errors import NoSuchElementException, StaleElementException
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from aocstore import classes
from aocstore.directory import Directory, read_components
from tests.cases import ROOT

SAMPLES = ROOT / "docs" / "samples"
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
# Marionette's own profile turns updates and telemetry off. With no proxy and no look-up of names,
# whatever is left cannot reach a host either.
PREFERENCES = {"network.dns.disabled": True, "network.proxy.type": 0, "ui.prefersReducedMotion": 1}


class Firefox:
    """A tab whose every step waits for its element, as the page redraws by itself."""

    def __init__(self, driver):
        self.driver = driver

    def _retry(self, step):
        deadline = monotonic() + 30
        while True:
            try:
                return step()
            except AssertionError, NoSuchElementException, StaleElementException:
                if monotonic() > deadline:
                    raise
                sleep(0.05)

    def _find(self, selector, text):
        assert not self.driver.find_elements("css selector", "[aria-busy=true]")
        found = self.driver.find_elements("css selector", selector)
        matches = [one for one in found if text in one.text and one.is_displayed()]
        assert matches, f"{selector} has {[one.text for one in found]}, not {text!r}"
        return matches[0]

    def sees(self, selector, text):
        self._retry(lambda: self._find(selector, text))

    def click(self, selector, text=""):
        self._retry(lambda: self._find(selector, text).click())

    def press(self, *keys):
        self.driver.actions.sequence("key", "keyboard").send_keys("".join(keys)).perform()


@pytest.fixture
def firefox(tmp_path):
    if not FIREFOX:
        pytest.skip("firefox is not on the PATH")
    driver = Marionette(
        bin=FIREFOX,
        app="fxdesktop",
        port=0,
        headless=True,
        prefs=PREFERENCES,
        workspace=str(tmp_path),
        gecko_log=str(tmp_path / "firefox.log"),
    )
    try:
        driver.start_session()
        driver.set_window_rect(width=1400, height=900)
        yield Firefox(driver)
    finally:
        driver.cleanup()


# The driver leaves the sockets open with which it waits for Firefox to start.
@pytest.mark.filterwarnings("ignore::ResourceWarning:marionette_driver")
def test_the_main_flows(firefox, server, zoo):
    centre = ".node[aria-current]"
    firefox.driver.navigate(server(zoo.path).link)
    firefox.sees("#connection", "live")
    firefox.press("/", "fur ")
    firefox.sees("#results li", "fur")
    firefox.press(Keys.ENTER)
    firefox.sees(centre, "fur")
    firefox.press(Keys.ARROW_UP, Keys.ENTER)
    firefox.sees(centre, "hunts")
    firefox.driver.go_back()
    firefox.sees(centre, "fur")

    firefox.click("#add")
    firefox.sees("dialog[open]", "Add an object")
    firefox.press("seal", Keys.TAB, "fur", Keys.ENTER, "swims")
    firefox.click("dialog[open] .primary")
    firefox.sees(centre, "seal")
    firefox.click("#details [aria-label='Remove seal']")
    firefox.click("dialog[open] .danger")
    firefox.sees("#totals", "6 objects")
    assert not zoo.has_object("seal")

    firefox.click("#narrowing .choices li > *", "hunts")
    firefox.click("#to-rules")
    firefox.sees("#rules h2", "Rules among 4 objects")
    firefox.click("#rules nav a", "With exceptions")
    firefox.click("[data-key=confidence]")
    firefox.press(Keys.END, Keys.BACK_SPACE, Keys.BACK_SPACE, "50", Keys.ENTER)
    firefox.sees("#rules li", "50% of 4")
    firefox.driver.refresh()
    firefox.click("#rules li a", "2 objects")
    firefox.sees("#narrowing", "Objects 2")

    Directory(zoo).load(read_components(SAMPLES / "mail.jsonl"))
    firefox.click("#views a", "Components")
    firefox.click("#components a", "libtls")
    firefox.click("#components a", "What breaks without it?")
    firefox.sees("#components .title", "Without libtls")

    classes.scan(zoo, SAMPLES / "shop")
    firefox.click("#views a", "Findings")
    firefox.click("#ranking a", "fee")
    firefox.sees("#finding .command", "classes apply")
    firefox.click("#finding button", "Dismiss")
    firefox.sees("dialog[open]", "Reason")
    firefox.press("on purpose", Keys.ENTER)
    firefox.sees("#finding", "Dismissed: on purpose")
