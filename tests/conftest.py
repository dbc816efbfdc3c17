import gc
import os
import shutil
from contextlib import ExitStack
from random import Random
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from sqlalchemy import Engine, event

from lti_app.app import create_app
from lti_app.cli import main
from lti_app.cli.installation import set_up
from lti_app.cli.processes import claim_port
from lti_app.core import chance
from lti_app.core.settings import Settings
from lti_app.db.database import open_database
from tests.support.browser import ARGUMENTS, find_chromium
from tests.support.deployment import Deployment
from tests.support.servers import Postgres, Redis
from tests.support.site import Site, practice_lms, serving

pytest_plugins = ["tests.support.reader", "tests.support.reuse"]

# Each full collection walks the grader's word lists, and by default they take a sixth of the run.
gc.set_threshold(50_000)


def pytest_addoption(parser):
    parser.addoption(
        "--servers",
        action="store_true",
        help="run the tests that use a database on PostgreSQL and Redis, and skip the rest",
    )
    parser.addoption(
        "--llama",
        action="store_true",
        help="run the tests that need llama.cpp's server, and skip the rest",
    )


def pytest_collection_modifyitems(config, items):
    if config.getoption("servers"):
        items[:] = [item for item in items if "servers" in item.fixturenames]
    else:
        items[:] = [item for item in items if not item.get_closest_marker("needs_servers")]
    with_llama = config.getoption("llama")
    items[:] = [i for i in items if bool(i.get_closest_marker("needs_llama")) == with_llama]


@pytest.fixture(scope="session")
def servers(request):
    """PostgreSQL and Redis with --servers; otherwise None, for the embedded default."""
    if not request.config.getoption("servers"):
        yield None
        return
    # Syncing a database for each test to disk would take minutes.
    with Postgres(durable=False) as postgres, Redis() as redis:
        yield SimpleNamespace(postgres=postgres, redis=redis)


@pytest.fixture(scope="session")
def blank(tmp_path_factory, servers):
    """The settings of a migrated installation with a key, for each test to copy."""
    environment = {"SHORTMARK_HOME": str(tmp_path_factory.mktemp("blank"))}
    if servers:
        environment["SHORTMARK_DATABASE_URL"] = servers.postgres.new_database()
        environment["SHORTMARK_BROKER_URL"] = servers.redis.url
    set_up(Settings.from_environment(environment)).kw["bind"].dispose()
    return environment


@pytest.fixture
def environment(blank, servers, tmp_path):
    """The SHORTMARK_* variables of this test's own installation."""
    home = shutil.copytree(blank["SHORTMARK_HOME"], tmp_path / "home")
    environment = {**blank, "SHORTMARK_HOME": str(home), "SHORTMARK_ALLOW_LOOPBACK": "1"}
    if servers:
        like = blank["SHORTMARK_DATABASE_URL"]
        environment["SHORTMARK_DATABASE_URL"] = servers.postgres.new_database(like)
    return environment


@pytest.fixture
def shortmark(environment):
    """Runs a command on this test's installation. Keywords change its settings."""
    opened = []
    event.listen(Engine, "engine_connect", note := lambda c: opened.append(c.engine))

    def run(*arguments, **settings):
        changed = {f"SHORTMARK_{name.upper()}": value for name, value in settings.items()}
        return CliRunner().invoke(main, [*map(str, arguments)], env={**environment, **changed})

    yield run
    event.remove(Engine, "engine_connect", note)
    for engine in set(opened):
        engine.dispose()


@pytest.fixture(autouse=True)
def seeded_chance(monkeypatch):
    """The same questions and random checks are drawn on every run."""
    monkeypatch.setattr(chance, "RANDOM", Random(0))


@pytest.fixture
def manner():
    """The LMS's manner. Parametrise it, or use the `both_manners` mark, for Moodle's."""
    return "canvas"


@pytest.fixture(scope="session")
def web_app(blank):
    """One application serves every test, as compiling its routes takes longer than most tests."""
    return create_app(Settings.from_environment(blank))


@pytest.fixture
def bare_site(web_app, environment, manner):
    """A Shortmark and an LMS that do not know each other yet."""
    config = web_app.config

    def configure(url):
        environment["SHORTMARK_BASE_URL"] = url
        settings = Settings.from_environment(environment)
        config.update(SETTINGS=settings, DATABASE=open_database(settings))
        return web_app

    with ExitStack() as exits:
        exits.callback(lambda: config["DATABASE"].kw["bind"].dispose())
        exits.enter_context(serving(configure, "127.0.0.1"))
        lms = exits.enter_context(practice_lms(manner))
        site = Site(config["SETTINGS"], config["DATABASE"], lms, manner, exits)
        site.app = web_app
        yield site


@pytest.fixture
def site(bare_site):
    bare_site.registration = bare_site.install()
    return bare_site


@pytest.fixture
def worker_app():
    """The module that `deployed_site`'s workers run."""
    return "worker.app"


@pytest.fixture
def deployed_site(environment, servers, manner, worker_app, tmp_path):
    """Like `site`, with the web server and Celery workers as processes, in `site.deployment`."""
    port = claim_port("127.0.0.1", 0)
    environment["SHORTMARK_BASE_URL"] = f"http://127.0.0.1:{port}"
    settings = Settings.from_environment(environment)
    database = open_database(settings)
    deployment = Deployment(environment, port, tmp_path / "log", 2 if servers else 1)
    deployment.use_worker_app(worker_app)
    with ExitStack() as exits:
        exits.callback(database.kw["bind"].dispose)
        site = Site(settings, database, exits.enter_context(practice_lms(manner)), manner, exits)
        site.deployment = exits.enter_context(deployment)
        site.install()
        deployment.wait_for_web()
        yield site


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
