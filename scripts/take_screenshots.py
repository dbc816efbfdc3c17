"""Retakes the pictures in docs/images from a fresh demo: python -m scripts.take_screenshots"""

import re
import signal
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from lti_app.practice.control_client import Control
from tests.support.browser import ARGUMENTS, find_chromium

IMAGES = Path(__file__).parents[1] / "docs" / "images"
ANSWERS = [
    "They make ATP for the cell through cellular respiration.",
    "It swells up and then bursts.",
    "The substrate is denatured.",
    "I am not sure.",
]


def save(page: Page, name: str, height: int) -> None:
    page.set_viewport_size({"width": 1100, "height": height})
    page.wait_for_timeout(500)
    page.screenshot(path=IMAGES / f"{name}.png")


def follow(page: Page, link: str, then: str) -> None:
    page.get_by_role("link", name=link).first.click()
    page.wait_for_url(re.compile(then))


def take(page: Page, lms: Control) -> None:
    page.goto(lms.launch_url(1, "student-1"))
    boxes = page.locator("textarea[name^=answer-]")
    for number, answer in enumerate(ANSWERS):
        boxes.nth(number).fill(answer)
    page.get_by_role("button", name="Submit answers").click()
    page.get_by_role("heading", name="for your teacher").wait_for()
    save(page, "feedback", 1100)

    page.goto(lms.launch_url(2, "student-1"))
    page.get_by_label("Your answer to question 1").fill("It shrinks and goes soft.")
    page.get_by_role("button", name="Check").first.click()
    page.get_by_role("heading", name="Check 1").wait_for()
    save(page, "practice", 760)

    page.goto(lms.launch_url(1, "teacher"))
    page.wait_for_url(re.compile("results"))
    save(page, "results", 760)
    follow(page, "Questions", "edit")
    follow(page, "Edit", r"questions/\d+/edit")
    save(page, "question", 900)
    page.goto(re.sub(r"edit$", "marking", page.url))
    save(page, "marking", 720)


def main() -> None:
    command = [sys.executable, "-m", "lti_app.cli", "demo"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            assert demo.stdout
            lms = Control(next(m[0] for line in demo.stdout if (m := re.search(r"http\S+", line))))
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(
                    executable_path=find_chromium(), args=ARGUMENTS
                )
                page = browser.new_page(locale="en-GB")
                page.set_default_timeout(120_000)
                take(page, lms)
        finally:
            demo.send_signal(signal.SIGINT)


if __name__ == "__main__":
    main()
