"""Take the README's picture of the explorer: `python scripts/screenshot.py CONTEXT ATTRIBUTE...`.

It serves a context file, narrows it by the attributes in Chromium, and writes
docs/figures/explorer.png. The README shows Debian's dependencies with libc6, zlib1g and libssl3.
"""

import io
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from PIL import Image
from playwright.sync_api import Browser, Playwright, sync_playwright

import aocstore

FIGURE = Path(__file__).resolve().parent.parent / "docs" / "figures" / "explorer.png"
# The shell has no window of its own to draw, which saves a second for each tab.
CHROMIUM = shutil.which("chromium-headless-shell") or shutil.which("chromium")


def launch(playwright: Playwright) -> Browser:
    """Start the Chromium on the PATH. Playwright turns its background traffic off."""
    return playwright.chromium.launch(
        executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"]
    )


def photograph(link: str, attributes: list[str]) -> bytes:
    with sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport={"width": 1440, "height": 860})
        page.goto(f"{link}&{urlencode({'has': attributes}, doseq=True)}")
        page.locator("#connection.live").wait_for()
        return page.screenshot(animations="disabled")


def main(context: str, attributes: list[str]) -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, Path(context).name.partition(".")[0] + ".db")
        with aocstore.open(path) as store:
            store.load(aocstore.read(context))
        command = [sys.executable, "-m", "aocstore", "serve", str(path), "--port", "0"]
        environment = {**os.environ, "AOCSTORE_TOKEN": ""}
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, text=True
        ) as server:
            assert server.stdout
            try:
                picture = photograph(server.stdout.readline().strip(), attributes)
            finally:
                server.terminate()
    image = Image.open(io.BytesIO(picture)).convert("RGB")
    image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2).save(FIGURE, optimize=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2:])
