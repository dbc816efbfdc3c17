import json
import logging
import sys
from dataclasses import replace
from datetime import timedelta

from prometheus_client.parser import text_string_to_metric_families

from lti_app.cli.processes import claim_port
from lti_app.core.clock import now
from lti_app.core.logs import JsonFormatter
from lti_app.operating import doctor, heartbeats
from tests.support.site import ICE


def test_metrics_need_the_token_and_show_what_waits(site):
    client = site.app.test_client()

    def read():
        reply = client.get("/metrics", headers={"Authorization": "Bearer watch"})
        families = text_string_to_metric_families(reply.text)
        return {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}

    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 403
    site.app.config["SETTINGS"] = replace(site.settings, metrics_token="watch")
    assert client.get("/metrics").status_code == 403

    site.place_quiz().submit("student-1", ICE[1])
    assert read()["shortmark_queue_depth", "grading"] == 1
    assert read()["shortmark_queue_age_seconds", "grading"] > 0
    site.lms.unenrol("student-1")
    site.work()
    metrics = read()
    assert metrics["shortmark_queue_depth", "grading"] == 0
    assert metrics["shortmark_undelivered_scores", "failed"] == 1
    assert metrics["shortmark_grading_seconds", "mean"] > 0


def test_the_doctor_says_what_to_fix(site, shortmark, monkeypatch, tmp_path):
    idle = shortmark("doctor")
    assert [line.split()[1] for line in idle.stdout.splitlines() if "FIX" in line] == ["workers"]
    assert (idle.exit_code, "shortmark worker" in idle.stdout) == (1, True)

    monkeypatch.setattr(heartbeats, "_last_beats", {})
    site.work()
    assert shortmark("doctor").exit_code == 0

    nowhere = f"127.0.0.1:{claim_port('127.0.0.1', 0)}"
    for check, setting, advice in [
        ("database", {"database_url": f"postgresql://{nowhere}/x"}, "SHORTMARK_DATABASE_URL"),
        ("database", {"database_url": f"sqlite:///{tmp_path}/new.db"}, "shortmark migrate"),
        ("broker", {"broker_url": f"redis://{nowhere}"}, "SHORTMARK_BROKER_URL"),
        ("address", {"base_url": f"http://{nowhere}"}, "does not answer"),
    ]:
        result = shortmark("doctor", check, **setting)
        assert (result.exit_code, advice in result.stdout) == (1, True), result.output

    monkeypatch.setattr(doctor, "now", lambda: now() + timedelta(minutes=5))
    assert "NTP" in shortmark("doctor", "clock").stdout


def test_a_logged_error_keeps_its_place_and_not_its_words():
    answer = "what a student " + "typed"
    try:
        float(answer)
    except ValueError as error:
        record = logging.LogRecord("celery", 40, "", 1, "Failed: %r", (error,), sys.exc_info())
    line = JsonFormatter().format(record)
    assert answer not in line
    assert json.loads(line)["error"] == "ValueError"
    assert json.loads(line)["at"][0].startswith("test_watching.py:")


def test_only_the_lms_may_frame_a_launch_and_nobody_the_rest(site):
    def ancestors(headers):
        policy = headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'self'") and "unsafe" not in policy
        return policy.partition("frame-ancestors ")[2]

    page = site.place_quiz().launch("student-1").page
    assert ancestors(page.headers) == site.lms.base_url
    assert ancestors(site.user().open(page.url).headers) == site.lms.base_url
    assert ancestors(site.app.test_client().get("/").headers) == "'none'"
