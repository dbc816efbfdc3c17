"""Headless Chromium, as installed by the system."""

import os
import shutil
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
ARGUMENTS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # Replaces Playwright's own list, which switches off the storage partitioning that users have.
    "--disable-features=AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,"
    "HttpsUpgrades,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,"
    "PreconnectToSearch,Translate,"
    # The browser's own toolbar, which costs a second of CPU in each new window.
    "InitialWebUI,PreloadTopChromeWebUI,SpareRendererForSitePerProcess,WebUIOmniboxAimPopup,"
    "WebUIOmniboxFullPopup,WebUIOmniboxPopup,WebUIReloadButton",
]
WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]


def find_chromium():
    names = [os.environ["CHROMIUM"]] if "CHROMIUM" in os.environ else [*NAMES, MAC_CHROME]
    return next(filter(None, map(shutil.which, names)), None)


def open_tool(page, url):
    """Open a page of the LMS, and return the frame in which it shows Shortmark."""
    page.goto(url)
    frame = page.wait_for_selector("iframe:visible").content_frame()
    frame.wait_for_selector("body[data-launch] h1:not(.working)")
    return frame


def check_page(page, name):
    """Assert that a whole page meets WCAG 2.2 AA and fits a phone.

    With SCREENSHOTS set to a folder, also save pictures of it there.
    """
    size = page.viewport_size
    for width in (size["width"], 360):
        page.set_viewport_size({**size, "width": width})
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{width}.png"), full_page=True)
        overflow = page.evaluate("document.documentElement.scrollWidth - innerWidth")
        assert overflow <= 0, f"{name} is {overflow} px too wide at {width} px"
    page.set_viewport_size(size)
    results = Axe().run(page, options={"runOnly": WCAG, "resultTypes": ["violations"]})
    assert results.violations_count == 0, f"{name}: {results.generate_report()}"
