import pytest
import requests

from lti_app.attempts.tries import assess_next_try
from lti_app.models import AnswerTry, Attempt, Person, Quiz, RevealPolicy, Terms
from lti_app.privacy.erasure import erase_student
from lti_app.privacy.export import export_student
from tests.support.drafts import lock, reword
from tests.support.site import ICE, OFF_TOPIC
from tests.support.students import answering, rows, submit


@pytest.fixture
def quiz(site):
    question = (*ICE, {"hint": "Weigh a litre of each."})
    return site.place_quiz(question, terms=Terms(), max_tries=2, reveal=RevealPolicy.WITH_FEEDBACK)


def check(site, student, text, number=1):
    url = f"{site.url}/l/{student.key}/questions/1/tries"
    fields = {"launch_token": student.token, "text": text, "number": number}
    return requests.post(url, fields, headers={"Accept": "application/json"}, timeout=60).json()


def test_a_try_gets_the_hint_and_never_the_reference_or_a_grade(site, quiz):
    student = quiz.launch("student-1")
    assert check(site, student, OFF_TOPIC)["is_waiting"]
    site.work()
    page = student.reload()
    assert ("Weigh a litre" in page.text, "1 check left" in page.text) == (True, True)
    assert "dense" not in page.html
    assert (rows(site, Attempt), quiz.score("student-1")) == ([], None)


def test_tries_run_out_but_the_same_text_costs_none_and_a_new_attempt_has_more(site, quiz):
    student = quiz.launch("student-1")
    assert check(site, student, " ")["error"] == "Give an answer first."
    assert "at most 10,000" in check(site, student, "x" * 10_001)["error"]
    for text in ("One.", "One.", "Two.", "Two."):
        assert "error" not in check(site, student, text)
    assert "no checks left" in check(site, quiz.launch("student-1"), "Three.")["error"]

    submit(student, "Three.")
    assert not assess_next_try(site.database)
    assert "already been submitted" in check(site, student, "Four.")["error"]
    assert "2 checks left" in answering(student).page.text
    assert "error" not in check(site, student, "Four.", number=2)


def test_an_edit_is_pointed_out_and_the_same_text_can_be_checked_again(site, quiz):
    student = quiz.launch("student-1")
    check(site, student, ICE[1])
    site.work()
    reword(quiz, "Why does ice not sink?")
    assert "edited this question since this check" in student.reload().text
    assert check(site, student, ICE[1])["is_waiting"]


def test_nothing_is_checked_once_the_quiz_has_closed_or_where_it_allows_none(site, quiz):
    student = quiz.launch("student-1")
    with site.database.begin() as session:
        session.get(Quiz, quiz.id).max_tries = 0
    assert not student.reload().soup.select("answer-tries")
    assert "no checks left" in check(site, student, "One.")["error"]
    lock(quiz)
    assert check(site, student, "One.")["error"] == "This quiz has closed."
    assert rows(site, AnswerTry) == []


def test_tries_are_exported_and_erased_with_their_student(site, quiz):
    student = quiz.launch("student-1")
    check(site, student, "Mine.")
    with site.database.begin() as session:
        person = session.get(Person, site.person_id(student))
        assert export_student(session, person)["quizzes"][0]["tries"][0]["text"] == "Mine."
        erase_student(session, "operator", person)
    assert rows(site, AnswerTry) == []


def test_checks_need_grades_that_are_released_at_once(quiz):
    teacher = quiz.launch("teacher")
    teacher.visit(f"/quizzes/{quiz.id}/settings")
    assert "Set checks to 0" in teacher.submit("Save settings", {"release": "after_review"}).text
    assert "Settings saved" in teacher.submit("Save settings", {"max_tries": "0"}).text
