import os
import shutil
from contextlib import ExitStack

import pytest

from lti_app.app import create_app
from lti_app.cli.serving import set_up
from lti_app.settings import Settings
from tests.support.browser import ARGUMENTS, find_chromium
from tests.support.site import Site, practice_lms, serving


@pytest.fixture(scope="session")
def blank_home(tmp_path_factory):
    """A migrated data folder with a key, for each test to copy."""
    home = tmp_path_factory.mktemp("blank")
    database = set_up(Settings.from_environment({"SHORTMARK_HOME": str(home)}))
    database.kw["bind"].dispose()
    return home


@pytest.fixture
def manner():
    """The LMS's manner. Parametrise it, or use the `both_manners` mark, for Moodle's."""
    return "canvas"


@pytest.fixture
def bare_site(blank_home, tmp_path, manner):
    """A Shortmark and an LMS that do not know each other yet."""
    home = shutil.copytree(blank_home, tmp_path / "home")
    apps = []

    def make_app(url):
        environment = {
            "SHORTMARK_HOME": str(home),
            "SHORTMARK_BASE_URL": url,
            "SHORTMARK_ALLOW_LOOPBACK": "1",
        }
        apps.append(create_app(Settings.from_environment(environment)))
        return apps[0]

    with ExitStack() as exits:
        exits.callback(lambda: apps[0].config["DATABASE"].kw["bind"].dispose())
        exits.enter_context(serving(make_app, "127.0.0.1"))
        lms = exits.enter_context(practice_lms(manner))
        config = apps[0].config
        site = Site(config["SETTINGS"], config["DATABASE"], lms, manner, exits)
        site.app = apps[0]
        yield site


@pytest.fixture
def site(bare_site):
    bare_site.registration = bare_site.install()
    return bare_site


@pytest.fixture(scope="session")
def chromium():
    """Playwright's Chromium driver, and the options that start the system's browser."""
    path = find_chromium()
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium, {"executable_path": path, "args": ARGUMENTS}


@pytest.fixture(scope="session")
def browser(chromium):
    driver, options = chromium
    browser = driver.launch(**options)
    yield browser
    browser.close()


@pytest.fixture
def page(browser):
    """A tab, whose test fails if any script on it does."""
    context = browser.new_context(viewport={"width": 1200, "height": 850}, locale="en-GB")
    context.set_default_timeout(60_000)
    errors = []
    context.on("weberror", lambda error: errors.append(error.error))
    yield context.new_page()
    context.close()
    assert not errors


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_manners"):
        metafunc.parametrize("manner", ["canvas", "moodle"])
