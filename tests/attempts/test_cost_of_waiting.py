"""Drafts and polls skip most of their work, and none of what it is for."""

from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import update

from lti_app.attempts import collecting, drafts
from lti_app.core.clock import now
from lti_app.models import Answer, Attempt, Launch, Participant, Quiz, Terms
from tests.support.assessing import assess, deliver
from tests.support.browser import open_tool
from tests.support.drafts import lock, pass_minutes, reword, save, sweep
from tests.support.queries import statements
from tests.support.site import ICE
from tests.support.students import boxes, form_fields, rows, submit


@pytest.fixture
def quiz(site):
    return site.place_quiz(terms=Terms(attempts=1, minutes=20))


@pytest.fixture
def typist(quiz):
    """A student whose next save can take the short way."""
    student = quiz.launch("student-1")
    student.submit("Start")
    assert save(student.page, "Ice").ok
    return student


def test_a_later_save_takes_one_statement_and_is_kept(site, typist):
    with statements(site) as sent:
        reply = save(typist.page, "Ice is", edits=2).json()
    assert len(sent) == 1
    assert round(reply["locks_in"] / 60_000) == 20
    assert boxes(typist.reload()) == ["Ice is"]


def finalise(quiz):
    with quiz.site.database.begin() as session:
        session.get(Quiz, quiz.id).finalised_at = now()


def lock_for_the_student(quiz):
    with quiz.site.database.begin() as session:
        session.get(Participant, 1).extension = Terms(locks_at=now())


def run_out_of_time(quiz):
    pass_minutes(quiz.site, 21)


def save_in_another_tab(quiz):
    assert save(quiz.launch("student-1").page, "Other").ok


def submit_in_another_tab(quiz):
    submit(quiz.launch("student-1"), "Other")


@pytest.mark.parametrize(
    "event",
    [
        lock,
        finalise,
        lock_for_the_student,
        run_out_of_time,
        save_in_another_tab,
        submit_in_another_tab,
    ],
)
def test_a_later_save_is_refused_where_a_first_would_be(site, quiz, typist, event):
    event(quiz)
    assert save(typist.page, "Too late", edits=2).status_code == 409
    assert "Too late" not in sweep(site)
    assert save(typist.page, "Too late", edits=3).status_code == 409


def test_a_later_save_needs_the_token_of_a_live_launch(quiz, typist):
    url, fields = typist.page.url.replace("/take", "/draft"), form_fields(typist.page, "Forged")
    for token in ("", quiz.launch("student-2").token):
        forged = fields | {"edits": 2, "launch_token": token}
        assert typist.session.post(url, forged, timeout=60).status_code == 401
    with quiz.site.database.begin() as session:
        session.execute(update(Launch).values(expires_at=now()))
    assert save(typist.page, "Expired", edits=2).status_code == 401
    assert boxes(quiz.launch("student-1").page) == ["Ice"]


def test_a_later_save_stays_under_the_wording_that_the_student_saw(site, quiz, typist):
    reword(quiz, "Why does oil float?")
    assert save(typist.page, "Ice is", edits=2).ok
    run_out_of_time(quiz)
    assert sweep(site) == ["Ice is"]
    assert [answer.wording_id for answer in rows(site, Answer)] == [1]


def test_a_later_save_tells_of_a_new_lock_date(site, quiz, typist):
    with site.database.begin() as session:
        row = session.get(Quiz, quiz.id)
        row.terms = replace(row.terms, locks_at=now() + timedelta(minutes=5))
    for edits in (2, 3):
        assert round(save(typist.page, "Ice is", edits=edits).json()["locks_in"] / 60_000) == 5
        sweep(site)


def test_a_later_save_that_came_in_time_and_waited_past_the_lock_is_submitted(site, monkeypatch):
    quiz = site.place_quiz()
    page = quiz.launch("student-1").page
    lock(quiz, locks_at := now() + timedelta(seconds=30))
    assert save(page, "Ice").ok
    for module in (drafts, collecting):
        monkeypatch.setattr(module, "now", lambda: locks_at + timedelta(seconds=5))
    with statements(site) as sent:
        assert save(page, "Ice is", edits=2).ok
    assert len(sent) == 1
    assert sweep(site) == ["Ice is"]


def probe_of(student):
    """Returns what asks the page's probe whether the page is still up to date."""
    url = student.page.soup.select_one("#feedback")["data-probe"]
    return lambda: student.session.get(student.page.url.partition("/l/")[0] + url, timeout=60)


def test_a_probe_takes_one_statement_and_tells_of_each_step(site):
    quiz = site.place_quiz()
    student = quiz.launch("student-1")
    submit(student, ICE[1])
    probe = probe_of(student)
    with statements(site) as sent:
        assert probe().json()["is_current"]
    assert len(sent) == 1
    for path in ("/probe/1/guess", "/probe/2/guess"):
        assert site.app.test_client().get(path).json == {"is_current": False}

    assess(site, rows(site, Attempt)[0].id, 1)
    assert probe().json() == {"is_current": False}
    assert "2 out of 2" in student.reload().text
    probe = probe_of(student)
    assert probe().json()["is_current"]
    deliver(quiz, {"student-1": 2})
    assert probe().json() == {"is_current": False}
    assert not student.reload().soup.select("[data-probe]")


def test_a_waiting_page_only_probes_until_there_is_feedback(site, page):
    from playwright.sync_api import expect

    quiz = site.place_quiz()
    quiz.submit("student-1", ICE[1])
    tool = open_tool(page, quiz.url("student-1"))
    expect(tool.get_by_text("Marking your answers")).to_be_visible()
    with page.expect_response(lambda response: "/probe" in response.url):
        pass
    site.work()
    expect(tool.get_by_text("2 out of 2").first).to_be_visible()
