import pytest

from lti_app.core.settings import Settings
from lti_app.grades import opinions
from lti_app.operating import heartbeats
from lti_app.second_reader.client import client_for
from tests.support.reader import StandIn


@pytest.fixture
def reader():
    stand_in = StandIn()
    yield stand_in
    stand_in.stop()


@pytest.fixture
def reader_settings():
    """Parametrise this to change the SHORTMARK_LLM_* variables."""
    return {}


@pytest.fixture
def environment(environment, reader, reader_settings, monkeypatch):
    # However slow the machine, a wait in this process ends only when its test says so.
    for wait in ("SHORT_WAIT", "LONG_WAIT"):
        monkeypatch.setattr(opinions, wait, getattr(opinions, wait) * 100)
    # Workers here share a process, which remembers the beats that it gave an earlier database.
    heartbeats._last_beats.clear()
    named = {"URL": reader.url, "MODEL": "stand-in", **reader_settings}
    variables = {f"SHORTMARK_LLM_{name}": value for name, value in named.items()}
    yield environment | variables
    if settings := Settings.from_environment(variables).second_reader:
        client_for(settings).close()
    client_for.cache_clear()
