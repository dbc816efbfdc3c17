from datetime import timedelta

from sqlalchemy import select, update

from lti_app.attempts.collecting import submit_drafts, waiting_drafts
from lti_app.core.clock import now
from lti_app.core.roles import Role
from lti_app.db.actor import Actor
from lti_app.models import Answer, Attempt, Draft, Event, Participant, Person, Quiz, Terms
from tests.support.drafts import save, sweep
from tests.support.site import ICE, LEAVES
from tests.support.students import boxes, rows, submit

HOUR = timedelta(hours=1)


def test_neither_an_old_tab_nor_a_late_save_overwrites_newer_text(site):
    quiz = site.place_quiz(terms=Terms(attempts=2))
    old, new = quiz.launch("student-1"), quiz.launch("student-1")
    new_page = new.page
    assert save(new_page, "\nNewer.", edits=2).ok
    assert save(new_page, "Overtaken.", edits=1).ok
    refused = save(old.page, "Older.", edits=9)
    assert (refused.status_code, refused.json()["texts"]) == (409, {"1": "\nNewer."})
    assert boxes(new.reload()) == ["\nNewer."]
    assert boxes(quiz.launch("student-2").page) == [""]

    page = submit(old, "Older.")
    assert (page.status, boxes(page)) == (409, ["Older."])
    assert "In the other draft Newer." in page.text
    assert old.submit("Submit answers").status == 200

    assert save(new_page, "Too late.", edits=3).status_code == 409
    assert not rows(site, Draft)
    assert boxes(new.reload()) == [""]


def test_an_answer_past_the_limit_does_not_stop_the_others_being_saved(site):
    student = site.place_quiz(ICE, LEAVES).launch("student-1")
    save(student.page, "Short.", "")
    assert save(student.page, "x" * 10_001, "Green.", edits=2).json()["too_long"] == ["1"]
    assert boxes(student.reload()) == ["Short.", "Green."]


def test_drafts_are_submitted_at_the_lock_date_as_it_then_stands(site):
    quiz = site.place_quiz(ICE, LEAVES, terms=Terms(attempts=1))
    students = [quiz.launch(f"student-{number}") for number in (1, 2, 3, 4)]
    for student, text in zip(students, ["On time.", "Extended.", " \n", "Used up."], strict=True):
        assert save(student.page, text).ok
    with site.database.begin() as session:
        session.execute(update(Draft).values(due_at=now()))
    assert sweep(site) == []
    assert {draft.due_at for draft in rows(site, Draft)} == {None}

    with site.database.begin() as session:
        closes_at = now()
        session.get(Quiz, quiz.id).terms = Terms(due_at=closes_at, locks_at=closes_at, attempts=1)
        _, extended, _, used_up = session.scalars(select(Participant).order_by(Participant.id))
        extended.extension = Terms(locks_at=closes_at + HOUR)
        used_up.lms_attempts_used = 1
    assert "being submitted for you" in students[0].reload().text
    assert sweep(site) == ["On time.", ""]
    assert [attempt.submitted_at for attempt in rows(site, Attempt)] == [closes_at]
    assert "Late" not in students[0].reload().text
    assert [draft.due_at for draft in rows(site, Draft)] == [None, closes_at + HOUR, None, None]
    assert save(students[2].page, "After the lock.", edits=2).status_code == 409

    with site.database.begin() as session:
        session.get(Participant, extended.id).extension = Terms()
    assert sweep(site) == ["On time.", "", "Extended.", ""]


def test_a_teacher_submits_the_drafts_that_are_left(site):
    quiz = site.place_quiz()
    save(quiz.launch("student-1").page, "Density.")
    save(quiz.launch("student-2").page, "")
    teacher_id = site.person_id(quiz.launch("teacher"))
    with site.database.begin() as session:
        teacher = Actor(session.get(Person, teacher_id), Role.TEACHER)
        row = session.get(Quiz, quiz.id)
        assert len(waiting_drafts(session, row)) == 1
        assert submit_drafts(session, teacher, row, only=[]) == 0
        assert [submit_drafts(session, teacher, row) for _ in range(2)] == [1, 0]
    assert [answer.text for answer in rows(site, Answer)] == ["Density."]
    assert [event.actor_id for event in rows(site, Event)] == [teacher_id]
