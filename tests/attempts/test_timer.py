from datetime import timedelta

import pytest
from sqlalchemy import select, update

from lti_app.attempts import views
from lti_app.core.clock import now
from lti_app.grades.terms import clock_ends_at, terms_for
from lti_app.grades.totals import counting_attempt
from lti_app.models import Attempt, CountingPolicy, Draft, Participant, Quiz, Terms
from tests.support.assessing import assess, deliver
from tests.support.drafts import lock, pass_minutes, save, sweep
from tests.support.site import ICE
from tests.support.staff import accommodate
from tests.support.students import boxes, form_fields, rows, submit


def started(quiz, student_id="student-1"):
    student = quiz.launch(student_id)
    student.submit("Start")
    return student


def minutes_left(page):
    return round(int(page.soup.select_one("draft-keeper")["data-locks-in"]) / 60_000)


@pytest.fixture
def quiz(site):
    return site.place_quiz(terms=Terms(attempts=1, minutes=20))


def test_no_question_is_seen_before_start_and_the_clock_is_the_same_everywhere(site, quiz):
    first, second = quiz.launch("student-1"), quiz.launch("student-1")
    assert "You will have 20 minutes" in first.page.text
    assert ICE[0] not in first.page.text
    assert ICE[0] not in quiz.launch("student-1").send(f"/quizzes/{quiz.id}/take").text

    assert minutes_left(first.submit("Start")) == 20
    pass_minutes(site, 5)
    assert minutes_left(first.reload()) == 15
    assert minutes_left(second.submit("Start")) == 15
    assert minutes_left(quiz.launch("student-1").page) == 15


def test_the_draft_is_submitted_when_the_time_ends_and_later_text_is_not(site, quiz):
    student = started(quiz)
    page = student.page
    save(page, "Ice is")
    assert sweep(site) == []
    pass_minutes(site, 21)
    assert sweep(site) == ["Ice is"]
    [attempt], [participant] = rows(site, Attempt), rows(site, Participant)
    assert attempt.submitted_at >= participant.started_at + timedelta(minutes=20)

    assert save(page, "Ice is light", edits=2).json()["error"] == "Your time is up."
    assert "Your changes to 1 answer were not submitted" in submit(student, "Ice is light").text
    assess(site, attempt.id, 1)
    deliver(quiz, {"student-1": 2})
    text = quiz.launch("student-1").page.text
    assert "Your time ran out" in text
    assert "Try again" not in text


@pytest.mark.parametrize("presses_submit", [True, False])
def test_work_that_arrived_in_time_counts_although_it_waited(
    site, quiz, monkeypatch, presses_submit
):
    student = started(quiz)
    save(student.page, "Ice is")
    pass_minutes(site, 21)
    sweep(site)
    monkeypatch.setattr(views, "arrival_time", lambda: now() - timedelta(seconds=61))
    if presses_submit:
        submit(student, "Ice is light")
    else:
        save(student.page, "Ice is light", edits=2)
    assert sweep(site) == ["Ice is light"]
    assert len(rows(site, Attempt)) == 1


def test_an_attempt_that_runs_out_is_used_and_counts_like_any_other(site):
    quiz = site.place_quiz(terms=Terms(attempts=3, minutes=20), counting=CountingPolicy.LAST)
    student = started(quiz)
    submit(student, ICE[1])
    student.follow("Try again (2 left)")
    student.submit("Start")
    pass_minutes(site, 21)
    # No worker has come by.
    student.reload()
    assert sweep(site) == [ICE[1], ""]
    with site.database() as session:
        assert counting_attempt(session.scalar(select(Participant))).number == 2

    student = quiz.launch("student-1")
    student.follow("Try again (1 left)")
    assert minutes_left(student.submit("Start")) == 20
    assert "Try again" not in submit(student, "Third").text
    assert sweep(site) == [ICE[1], "", "Third"]


def test_more_time_after_the_end_carries_on_with_the_same_attempt(site, quiz):
    save(started(quiz).page, "Ice is")
    pass_minutes(site, 90)
    sweep(site)
    teacher = quiz.launch("teacher")
    teacher.visit(f"/extensions/{rows(site, Participant)[0].id}")
    teacher.submit("Save the extension", {"minutes": "30"})
    sweep(site)

    student = quiz.launch("student-1")
    assert "You have 10 minutes left" in student.page.text
    page = student.submit("Start")
    assert (minutes_left(page), boxes(page)) == (10, ["Ice is"])
    save(page, "Ice is light")
    pass_minutes(site, 11)
    assert sweep(site) == ["Ice is light"]
    assert len(rows(site, Attempt)) == 1


def test_the_lock_cuts_the_time_short_and_a_later_lock_gives_back_the_rest(site, quiz):
    lock(quiz, now() + timedelta(minutes=5))
    student = quiz.launch("student-1")
    assert "you will have less time" in student.page.text
    assert minutes_left(student.submit("Start")) == 5
    save(student.page, "Ice is")
    pass_minutes(site, 65)
    lock(quiz, now() - timedelta(minutes=60))
    assert sweep(site) == ["Ice is"]
    lock(quiz, now() + timedelta(days=1))
    assert "You have 15 minutes left" in quiz.launch("student-1").page.text


def test_a_limit_that_is_set_meanwhile_starts_at_the_next_save_and_drops_nothing(site):
    quiz = site.place_quiz()
    page = quiz.launch("student-1").page
    with site.database.begin() as session:
        session.execute(update(Quiz).values(terms=Terms(minutes=20)))
    reply = save(page, "Ice is").json()
    assert (reply["is_timed"], round(reply["locks_in"] / 60_000)) == (True, 20)


def test_an_accommodation_holds_in_every_quiz_and_the_lock_does_not_take_it_back(site):
    locks_at = now().replace(microsecond=0) + timedelta(minutes=40)
    first = site.place_quiz(terms=Terms(minutes=40, locks_at=locks_at))
    second = site.place_quiz(terms=Terms(minutes=20))
    student = started(first)
    accommodate(first, "Ada Acorn", extra_time="25")
    assert minutes_left(student.reload()) == 50
    assert minutes_left(started(second).page) == 25
    assert minutes_left(started(second, "student-2").page) == 20

    accommodate(first, "Ada Acorn", extra_days="2")
    sweep(site)
    with site.database() as session:
        participant = session.scalars(select(Participant).order_by(Participant.id)).first()
        assert terms_for(participant).locks_at == locks_at + timedelta(days=2)
        assert rows(site, Draft)[0].due_at == clock_ends_at(participant)


def test_references_wait_for_a_student_with_more_days_who_has_not_come_yet(site):
    quiz = site.place_quiz()
    site.work()
    attempt_id = assess(site, quiz.submit("student-2", "It is cold."), 0)
    lock(quiz)
    assert ICE[1] in quiz.launch("student-2").visit(f"/attempts/{attempt_id}").text
    accommodate(quiz, "Ada Acorn", extra_days="2")
    assert ICE[1] not in quiz.launch("student-2").visit(f"/attempts/{attempt_id}").text


def test_a_question_cannot_be_checked_before_start(site):
    quiz = site.place_quiz(terms=Terms(minutes=20), max_tries=2)
    fields = form_fields(quiz.launch("student-1").page)
    reply = quiz.launch("student-1").send("/questions/1/tries", text="Ice", number=fields["number"])
    assert reply.status == 409
