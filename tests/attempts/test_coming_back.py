import pytest
import requests

from lti_app.attempts.collecting import submit_drafts
from lti_app.models import Quiz, ReleasePolicy, Terms
from tests.support.assessing import assess
from tests.support.drafts import lock, reword, save, sweep
from tests.support.site import ICE, LEAVES
from tests.support.staff import actor, mark
from tests.support.students import answering, boxes


@pytest.fixture
def quiz(site):
    return site.place_quiz(ICE, LEAVES, terms=Terms(attempts=3))


def news(page):
    return [item.get_text(" ", strip=True) for item in page.soup.select(".news li")]


def said(page):
    return [" ".join(item.split()) for item in news(page)]


def test_a_student_lands_on_their_last_result_and_is_told_once_what_is_new(site, quiz):
    attempt = assess(site, quiz.submit("student-1", "Light.", "Paint."), 0.5, 0)
    student = quiz.launch("student-1")
    assert ("1 out of 5" in student.page.text, news(student.page)) == (True, [])

    mark(site, attempt, 1, comment="Fair enough.")
    # A page that is left open asks by itself, and nobody need have read its reply.
    headers = {"X-Launch-Token": student.token, "X-Live-Part": "1"}
    assert "Fair enough." in requests.get(student.page.url, headers=headers, timeout=60).text
    assert said(quiz.launch("student-1").page) == [
        "Question 1 The mark has changed from 1 to 2. Your teacher has written a comment."
    ]
    assert news(quiz.launch("student-1").page) == []


def test_a_reply_on_an_earlier_attempt_leads_the_page_with_the_old_mark_beside_it(site, quiz):
    first = assess(site, quiz.submit("student-1", "Light.", "Paint."), 0, 0)
    quiz.launch("student-1").send("/answers/1/appeal", message="It is lighter.")
    assess(site, quiz.submit("student-1", "Cold.", "Paint."), 0, 0)
    quiz.launch("teacher").send("/appeals/1/reply", reply="Half.", points="1")

    student = quiz.launch("student-1")
    save(answering(student).page, "Dens", "")
    student = quiz.launch("student-1")
    assert boxes(student.page) == ["Dens", ""]
    assert said(student.page) == [
        "Question 1 (Attempt 1) Your teacher has replied. The mark has changed from 0 to 1."
    ]
    assert "The mark went from 0 / 2 to 1 / 2" in student.visit(f"/attempts/{first}").text


def test_held_marks_are_no_news_until_they_are_released(site):
    quiz = site.place_quiz(ICE, LEAVES, release=ReleasePolicy.AFTER_REVIEW)
    attempt = assess(site, quiz.submit("student-1", "Light.", "Paint."), 0.5, 0)
    quiz.launch("student-1")
    mark(site, attempt, 1, comment="Secret.")
    assert news(quiz.launch("student-1").page) == []
    quiz.launch("teacher").send(f"/results/{attempt}/release")
    assert said(quiz.launch("student-1").page)[0] == "Your marks are ready."


def test_a_new_attempt_starts_from_the_last_without_losing_what_was_typed(site, quiz):
    quiz.submit("student-1", "Light.", "Paint.")
    on_result = quiz.launch("student-1")
    save(answering(quiz.launch("student-1")).page, "", "Typed elsewhere")
    reword(quiz, "Why does ice not sink?")
    page = on_result.submit("Improve these answers")
    assert boxes(page) == ["Light.", "Typed elsewhere"]
    assert "Your teacher has changed question 1" in page.text


def test_a_student_is_told_when_their_draft_was_submitted_for_them(site, quiz):
    save(quiz.launch("student-1").page, "Dens", "")
    with site.database.begin() as session:
        submit_drafts(session, actor(session), session.get(Quiz, quiz.id))
    assert "Your teacher had your saved draft submitted" in quiz.launch("student-1").page.text

    save(quiz.launch("student-2").page, "Mass", "")
    lock(quiz)
    sweep(site)
    assert "was submitted automatically" in quiz.launch("student-2").page.text
