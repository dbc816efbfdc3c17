"""Work that raises what nobody foresaw is tried a few times, and then shown."""

from dataclasses import replace

import pytest
from sqlalchemy import select, update

from lti_app import work
from lti_app.core.clock import now
from lti_app.courses.roster import read_next_roster
from lti_app.db.retries import MAX_FAILURES
from lti_app.grades.grading import grade_next
from lti_app.grades.learning import learn_next
from lti_app.lti.services import Services
from lti_app.models import Answer, Course, Question, Retry, Wording
from tests.admin.test_console import add_operator, sign_in
from tests.support.browser import check_page
from tests.support.site import ICE
from tests.support.staff import mark


def tries_until_given_up(site, step, *times):
    """Run the step as often as it asks to be, without the waits between."""
    for tries in range(20):
        with site.database.begin() as session:
            for time in times:
                session.execute(update(time.class_).where(time.is_not(None)).values({time: now()}))
        try:
            if not step(site.database):
                return tries
        except (KeyError, TypeError, SystemExit):
            pass
    pytest.fail("It is tried for ever")


def failing(site, kind):
    site.app.config["SETTINGS"] = replace(site.settings, metrics_token="watch")
    reply = site.app.test_client().get("/metrics", headers={"Authorization": "Bearer watch"})
    return float(reply.text.partition(f'shortmark_failing_work{{kind="{kind}"}} ')[2].split()[0])


def set_wrong_answers(site, value):
    """One without its text makes setting the grader up raise."""
    with site.database.begin() as session:
        session.execute(update(Wording).values(wrong_answers=value))


@pytest.mark.parametrize(
    ("error", "cause"), [(OverflowError, "OverflowError"), (SystemExit, "its worker stopped")]
)
def test_a_roster_read_is_given_up_shown_and_asked_for_again(
    site, shortmark, monkeypatch, error, cause
):
    def fail(*_):
        raise error("Ada Acorn")

    teacher = site.place_quiz().launch("teacher")
    with monkeypatch.context() as patch:
        patch.setattr(Services, "read_roster", fail)
        times = Course.roster_due_at, Retry.leased_until
        assert tries_until_given_up(site, read_next_roster, *times) <= MAX_FAILURES + 1

    people = teacher.visit("/people").text
    assert f"could not be read. Shortmark failed ({cause})" in people
    assert "Ada Acorn" not in people
    doctor = shortmark("doctor", "work")
    assert (doctor.exit_code, "Reading the roster in course 1" in doctor.stdout) == (1, True)
    assert failing(site, "roster") == 1

    assert "1 task" in shortmark("admin", "retry").stdout
    site.deliver()
    assert "Ada Acorn" in teacher.reload().text and "could not be read" not in teacher.page.text
    assert (shortmark("doctor", "work").exit_code, failing(site, "roster")) == (0, 0)


def give_up_learning(site):
    quiz = site.place_quiz()
    attempt = quiz.submit("student-1", "It is light.")
    site.work()
    mark(site, attempt, 0.5)
    set_wrong_answers(site, [{"unknown": ""}])
    assert tries_until_given_up(site, learn_next, Question.learning_due_at) == MAX_FAILURES
    set_wrong_answers(site, [])
    return quiz


def test_a_learning_pass_is_given_up_shown_and_asked_for_again(site, shortmark):
    quiz = give_up_learning(site)
    warning = "failed to update its assessments of question 1"
    assert warning in quiz.launch("assistant").page.text
    operator = sign_in(site, add_operator(shortmark))
    assert "Relearning question 1 of Week 1" in operator.follow("Queues").text
    assert failing(site, "learning") == 1

    teacher = quiz.launch("teacher")
    assert warning not in teacher.submit("Try again").text
    site.work()
    assert warning not in quiz.launch("teacher").page.text
    assert "given up" not in operator.reload().text


def test_the_warnings_are_fit_to_read(site, shortmark, page):
    quiz = give_up_learning(site)
    page.goto(site.lms.launch_url(quiz.activity.id, "teacher"))
    page.get_by_role("button", name="Try again").wait_for()
    check_page(page, "learning-given-up")

    password = add_operator(shortmark)
    page.goto(f"{site.url}/admin")
    page.locator("[name=name]").fill("Olive")
    page.locator("[name=password]").fill(password)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("link", name="Queues").click()
    button = page.get_by_role("button", name="Try these again")
    button.wait_for()
    check_page(page, "work-given-up")
    button.click()
    page.get_by_text("Trying 1 task again.").first.wait_for()


def test_an_answer_goes_to_the_teacher_if_its_grader_cannot_be_set_up(site):
    site.place_quiz().submit("student-1", ICE[1])
    set_wrong_answers(site, [{"unknown": ""}])
    tries_until_given_up(site, grade_next, Answer.grading_due_at)
    with site.database() as session:
        answer = session.scalars(select(Answer)).one()
        assert (answer.assessment.judged, answer.grade) == (False, None)


def test_any_step_that_keeps_raising_is_shown_to_the_operator(site, shortmark, monkeypatch):
    def divide(_):
        return 1 / 0

    monkeypatch.setattr(work, "read_next_roster", divide)
    for _ in range(MAX_FAILURES):
        assert shortmark("doctor", "work").exit_code == 0
        with pytest.raises(ZeroDivisionError):
            site.deliver()
    words = "divide has failed 3 times (ZeroDivisionError)"
    assert words in shortmark("doctor", "work").stdout
    assert words in sign_in(site, add_operator(shortmark)).follow("Queues").text
    assert failing(site, "step") == 1
