import pytest

from lti_app.core.errors import Refusal
from lti_app.core.settings import Settings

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


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("base_url", "http://127.0.0.1:80o0"),
        ("base_url", "http://127.0.0.1:80000"),
        ("base_url", "http://[::1:8000"),
        ("database_url", "postgresql://me:hunter2@127.0.0.1:54e2/x"),
        ("database_url", "postgresql://me:hunter2@127.0.0.1:543222/x"),
        ("database_url", "postgresql+psycogp://me:hunter2@127.0.0.1/x"),
        ("broker_url", "redis://:hunter2@127.0.0.1:63t9/0"),
        ("broker_url", "redis://:hunter2@127.0.0.1:637999/0"),
        ("broker_url", "redsi://:hunter2@127.0.0.1/0"),
        ("frame_ancestors", "https://portal.example:44e"),
    ],
)
def test_a_mistyped_address_is_named_without_its_password(shortmark, name, value):
    result = shortmark("doctor", "keys", **{name: value})
    assert (result.exit_code, f"SHORTMARK_{name.upper()}" in result.stderr) == (2, True)
    assert "hunter2" not in result.output


@pytest.mark.parametrize(
    "settings",
    [
        {"DATABASE_URL": "postgresql://me:a#b/c@[::1]:5432/x"},
        {"DATABASE_URL": "postgresql:///x?host=/run/postgresql"},
        {"BROKER_URL": "rediss://:secret@one:6380/0;rediss://:secret@two:6380/0"},
        {"BROKER_URL": "sqla+sqlite:////data/queue.db"},
        {"FRAME_ANCESTORS": "https://*.example:* portal.example 'self'"},
    ],
)
def test_unusual_addresses_are_accepted(settings):
    assert read(**settings) != read()


def test_a_data_folder_that_cannot_be_made_is_named(shortmark, tmp_path):
    (file := tmp_path / "a file").touch()
    assert str(file) in shortmark("migrate", home=str(file / "home")).stderr
