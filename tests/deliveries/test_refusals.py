"""Scores that do not go through at first, and what the teacher is told."""

from io import BytesIO

import pytest
import requests
from sqlalchemy import update

from lti_app.deliveries import sending
from lti_app.lti.failures import failure_from
from lti_app.lti.message import MOODLE
from lti_app.models import Delivery, DeliveryState, Terms
from tests.support.assessing import assess
from tests.support.gradebook import send_due, tab
from tests.support.staff import delivery_of, mark


def test_every_score_from_student_view_arrives(site):
    quiz = site.place_quiz(terms=Terms(attempts=2))
    assess(site, quiz.submit("test-student", "a"), 0.5)
    send_due(site)
    assess(site, quiz.submit("test-student", "b"), 1)
    send_due(site)
    assert quiz.score("test-student") == 2
    assert "Nothing is waiting" in tab(quiz).page.text


def test_a_stored_pause_of_student_view_ends_when_the_teacher_opens_the_quiz(site):
    quiz = site.place_quiz()
    assess(site, quiz.submit("test-student", "a"), 1)
    with site.database.begin() as session:
        session.execute(update(Delivery).values(state=DeliveryState.PAUSED, expected_shares=[0.5]))
    assert "Nothing is waiting" in tab(quiz).page.text
    assert quiz.score("test-student") == 2


def test_a_closed_grading_period_holds_a_score_until_it_is_reopened(site):
    quiz = site.place_quiz()
    site.lms.close_grading_period(quiz.activity.id)
    assess(site, quiz.submit("student-1", "a"), 1)
    text = tab(quiz).page.text
    assert "Held Canvas takes no grade for this student at present" in text
    assert "is in a closed grading period for this student”" in text

    site.lms.close_grading_period(quiz.activity.id, closed=False)
    assert "Nothing is waiting" in tab(quiz).page.text
    assert quiz.score("student-1") == 2


@pytest.mark.both_manners
def test_a_refusal_that_we_do_not_know_is_shown_in_the_lms_own_words(site):
    quiz = site.place_quiz()
    assess(site, quiz.submit("student-1", "a"), 1)
    site.lms.refuse_scores(422, "Not today")
    teacher = tab(quiz)
    assert "(error 422). The LMS said: “" in teacher.page.text
    for status in (400, 403, 418):
        site.lms.refuse_scores(status, f"Rule {status} <b>forbids</b>\0it" + " and so on" * 200)
        teacher.submit("Resend")
        send_due(site)
        why = teacher.reload().soup.select("tbody td")[1]
        assert f"“Rule {status} <b>forbids</b> it and so on" in why.text
        assert len(why.text) < 500
        assert "enrolled" not in why.text

    site.lms.clear_faults()
    teacher.submit("Resend")
    send_due(site)
    assert quiz.score("student-1") == 2


def test_a_score_refused_for_a_dropped_student_goes_when_they_are_back(site):
    quiz = site.place_quiz()
    assess(site, quiz.submit("student-1", "a"), 1)
    site.lms.unenrol("student-1")
    assert "not a student" in tab(quiz).page.text
    site.lms.enrol("student-1")
    quiz.launch("student-1")
    assert "Nothing is waiting" in tab(quiz).page.text
    assert quiz.score("student-1") == 2


@pytest.mark.parametrize("step", ["services_for", "score_for", "record"])
def test_a_fault_of_our_own_is_tried_a_few_times_then_shown(site, shortmark, monkeypatch, step):
    quiz = site.place_quiz()
    teacher = tab(quiz)
    attempt = assess(site, quiz.submit("student-1", "a"), 1)
    calls = []
    with monkeypatch.context() as patch:
        patch.setattr(sending, step, lambda *_, **__: calls.append(step) or 1 / 0)
        for _ in range(sending.BRIEF_TRIES + 2):
            site.skip_waiting()
            send_due(site)
    assert len(calls) == sending.BRIEF_TRIES
    assert "Held Shortmark itself failed" in teacher.reload().text
    assert "1 undelivered score" in teacher.follow("Results").text
    assert "Shortmark itself failed" in shortmark("admin", "deliveries").output

    assert "Sending 1 score again" in shortmark("admin", "resend", quiz.id).output
    send_due(site)
    assert (quiz.score("student-1"), delivery_of(site, attempt).state) == (2, "sent")
    assert site.lms.grade(quiz.activity.id, "student-1").attempts == 1
    mark(site, attempt, 0.5)
    send_due(site)
    assert quiz.score("student-1") == 1


def test_moodles_refusal_is_known_when_a_proxy_has_replaced_its_reason():
    response = requests.Response()
    response.status_code, response.reason, response.raw = 400, "Bad Request", BytesIO(b"[]")
    assert "may not be enrolled" in str(failure_from(response, MOODLE, is_token_request=False))
