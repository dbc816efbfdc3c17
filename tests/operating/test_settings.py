import pytest

from lti_app.errors import Refusal
from lti_app.settings import Settings

SECRET = "s" * 32
PRODUCTION = {"PRODUCTION": "1", "BASE_URL": "https://marks.example", "SECRET_KEY": SECRET}


def read(**settings):
    return Settings.from_environment({f"SHORTMARK_{k}": v for k, v in settings.items()})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"SECRET_KEY": ""}, "SHORTMARK_SECRET_KEY must be set"),
        ({"SECRET_KEY": "short"}, "at least 32"),
        ({"BASE_URL": "http://marks.example"}, "must be https"),
        ({"BASE_URL": ""}, "must be https"),
        ({"BASE_URL": "https://marks.example/tool"}, "no path"),
        ({"PRODUCTION": "", "SECRET_KEY": "", "DATABASE_URL": "postgresql://db/x"}, "must be set"),
        ({"DATABASE_URL": "mysql://db/x"}, "postgresql://"),
        ({"RETENTION_DAYS": "a year"}, "number of days"),
        ({"LOG_LEVEL": "loud"}, "one of"),
    ],
)
def test_production_refuses_to_start_on_bad_settings(change, cause):
    with pytest.raises(Refusal, match=cause):
        read(**{**PRODUCTION, **change})


def test_the_address_is_kept_as_a_browser_writes_its_origin():
    settings = read(**{**PRODUCTION, "BASE_URL": "HTTPS://Marks.Example:443/"})
    assert settings.base_url == "https://marks.example"
    assert SECRET not in repr(settings)


def test_a_command_names_the_bad_setting_and_exits_2(shortmark):
    result = shortmark("web", production="1")
    assert (result.exit_code, "must be https" in result.stderr) == (2, True)
