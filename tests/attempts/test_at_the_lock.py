"""Drafts that the lock takes: what replaces them, when they count, and what pages say of them."""

from dataclasses import replace
from datetime import timedelta

import pytest
from alembic.command import upgrade
from sqlalchemy import select, text

from lti_app.attempts import views
from lti_app.attempts.collecting import submit_due_drafts
from lti_app.core.clock import now
from lti_app.core.form_input import fingerprint
from lti_app.courses.operations import accommodate
from lti_app.db.database import connect
from lti_app.db.migrating import alembic_options
from lti_app.grades.totals import counting_attempt
from lti_app.models import (
    Appeal,
    Attempt,
    CountingPolicy,
    Draft,
    Event,
    Mark,
    Membership,
    Participant,
    Quiz,
    ReleasePolicy,
    RevealPolicy,
    StudentGroup,
    Terms,
)
from lti_app.quizzes.extensions import set_extension, set_group_terms
from lti_app.quizzes.settings import QuizSettings, change_settings
from tests.support.assessing import assess, deliver
from tests.support.drafts import lock, save, sweep
from tests.support.site import ICE, LEAVES
from tests.support.staff import actor, grade_of, mark
from tests.support.students import answering, boxes, form_fields, rows, submit

HOUR = timedelta(hours=1)


@pytest.fixture
def lock_while_queued(monkeypatch):
    """Lock a quiz, and sweep it, as if the requests that follow had arrived just before."""

    def lock_it(quiz):
        arrived_at = now()
        monkeypatch.setattr(views, "arrival_time", lambda: arrived_at)
        lock(quiz)
        sweep(quiz.site)

    return lock_it


def history(site):
    return "\n".join(event.description for event in rows(site, Event))


def counting_number(site):
    with site.database() as session:
        return counting_attempt(session.get(Participant, 1)).number


def test_work_that_was_on_time_counts_even_if_it_would_have_been_queried(site, lock_while_queued):
    quiz = site.place_quiz(ICE, LEAVES)
    blank, undrafted, stale = (quiz.launch(f"student-{number}") for number in (1, 2, 3))
    save(blank.page, "Old.", "")
    save(quiz.launch("student-3").page, "On the phone.", "Green.")
    lock_while_queued(quiz)

    for student, answer in [(blank, "New."), (undrafted, "Only.")]:
        page = student.post(student.page.url, form_fields(student.page, answer, "") | {"edits": 2})
        assert "is being submitted for you. It has everything that is below" in page.text
    assert submit(stale, "On the laptop.", "Green.").status == 200
    assert sorted(sweep(site)) == ["", "", "Green.", "New.", "On the laptop.", "Only."]
    assert len(rows(site, Attempt)) == 3
    assert "On the phone." in history(site)


@pytest.mark.parametrize("button", ["Release", "Release all"])
def test_a_stale_page_does_not_release_text_that_replaced_the_draft(
    site, lock_while_queued, button
):
    quiz = site.place_quiz(release=ReleasePolicy.AFTER_REVIEW)
    student = quiz.launch("student-1")
    save(student.page, "Old.")
    lock_while_queued(quiz)
    assess(site, 1, 0)
    teacher = quiz.launch("teacher")
    assert submit(student, "New.").status == 200
    assess(site, 1, 1)

    within = "tbody" if button == "Release" else "body"
    page = teacher.submit(button, within=within)
    assert ("it was not released" if button == "Release" else "Released 0 attempts") in page.text
    assert rows(site, Attempt)[0].released_at is None
    quiz.launch("teacher").submit(button, within=within)
    assert rows(site, Attempt)[0].released_at


def test_a_submission_that_is_queried_just_before_the_lock_is_kept_as_the_draft(site):
    quiz = site.place_quiz(ICE, LEAVES)
    assert submit(quiz.launch("student-1"), "Density.", "").status == 422
    lock(quiz)
    assert sweep(site) == ["Density.", ""]


def test_after_the_lock_the_page_says_which_answers_were_submitted(site):
    quiz = site.place_quiz(ICE, LEAVES)
    student, undrafted = quiz.launch("student-1"), quiz.launch("student-2")
    url, fields = student.page.url, form_fields(student.page, "Density.", "Gre")
    save(student.page, "Density.", "Gre")
    lock(quiz)
    assert "is being submitted for you. It has everything" in student.post(url, fields).text

    assert sweep(site) == ["Density.", "Gre"]
    page = student.post(url, fields | {"answer-2": "Green."})
    assert (page.status, boxes(page)) == (409, ["Density.", "Green."])
    assert "as attempt 1. Your changes to 1 answer were not submitted" in page.text
    notes = [" ".join(each.stripped_strings) for each in page.soup.select(".outcome-note")]
    assert notes == ["This was submitted.", "What was submitted instead Gre"]
    assert "have not been submitted" not in page.text
    assert "submitted automatically, from your saved draft" in student.post(url, fields).text
    assert "have not been submitted" in submit(undrafted, "Late.", "Late.").text
    assert sweep(site) == ["Density.", "Gre"]


@pytest.mark.parametrize(
    ("counting", "if_better"),
    [(CountingPolicy.LAST, 2), (CountingPolicy.BEST, 2), (CountingPolicy.FIRST, 1)],
)
def test_a_draft_left_at_the_lock_never_lowers_a_grade(site, counting, if_better):
    quiz = site.place_quiz(terms=Terms(attempts=2), counting=counting)
    assess(site, quiz.submit("student-1", "Density."), 0.5)
    student = answering(quiz.launch("student-1"))
    save(student.page, "x")
    lock(quiz)
    assert sweep(site) == ["Density.", "x"]
    assert counting_number(site) == 1
    assess(site, 2, 0)
    deliver(quiz, {"student-1": 1})
    assert "Attempt 1 counts. A draft that was submitted for you" in student.reload().text

    mark(site, 2, 1)
    assert counting_number(site) == if_better


@pytest.mark.parametrize("whose", ["quiz", "extension", "group", "accommodation"])
def test_a_draft_displaces_an_attempt_only_if_on_time_and_the_gradebook_follows(site, whose):
    site.lms.set_groups("student-1", "Monday")
    quiz = site.place_quiz(terms=Terms(attempts=2))
    assess(site, quiz.submit("student-1", "Density."), 0.5)
    due_at = now()
    save(answering(quiz.launch("student-1")).page, "It is less dense.")
    lock(quiz)
    sweep(site)
    assess(site, 2, 1)
    deliver(quiz, {"student-1": 2})

    with site.database.begin() as session:
        row = session.get(Quiz, quiz.id)
        row.terms = replace(row.terms, due_at=due_at)
    assert counting_number(site) == 1
    deliver(quiz, {"student-1": 1})
    assert "Attempt 1 now counts" in history(site)

    with site.database.begin() as session:
        participant, teacher = session.get(Participant, 1), actor(session)
        row, later = participant.quiz, Terms(due_at=participant.quiz.terms.locks_at + HOUR)
        seen = fingerprint(Terms())
        if whose == "quiz":
            before = QuizSettings.of(row)
            after = replace(before, terms=replace(row.terms, due_at=None))
            assert change_settings(session, teacher, row, after, seen=fingerprint(before)) == 1
        elif whose == "extension":
            set_extension(session, teacher, participant, later, seen=seen)
        elif whose == "group":
            set_group_terms(session, teacher, row, session.get(StudentGroup, 1), later, seen=seen)
        else:
            theirs = select(Membership).filter_by(person_id=participant.student_id)
            accommodate(session, teacher, session.scalar(theirs), 0, 1)
    assert counting_number(site) == 2
    deliver(quiz, {"student-1": 2})
    assert ("so that the quiz has other dates" if whose == "quiz" else "2 now counts") in history(
        site
    )


def test_a_drafts_zero_does_not_reach_the_gradebook_while_the_real_attempt_is_held(site):
    quiz = site.place_quiz(terms=Terms(attempts=2), release=ReleasePolicy.WHEN_SURE)
    quiz.submit("student-1", "Density.")
    save(answering(quiz.launch("student-1")).page, "x")
    lock(quiz)
    sweep(site)
    assess(site, 2, 0)
    site.deliver()
    assert quiz.score("student-1") is None


def test_a_draft_takes_the_place_of_a_zero_for_never_submitting(site):
    quiz = site.place_quiz()
    student = quiz.launch("student-1")
    save(student.page, "Density.")
    teacher = quiz.launch("teacher")
    teacher.send(f"/quizzes/{quiz.id}/finalise/zeros", student=site.person_id(student))
    assert rows(site, Participant)[0].zeroed
    lock(quiz)
    sweep(site)
    assess(site, 1, 0.5)
    deliver(quiz, {"student-1": 1})


def test_a_discarded_draft_is_not_submitted_and_a_late_save_does_not_bring_it_back(site):
    quiz = site.place_quiz()
    stale, student = quiz.launch("student-1"), quiz.launch("student-1")
    typed_on = student.page
    save(typed_on, "x")
    assert "Nothing was discarded" in stale.submit("Yes, discard").text

    page = student.post(
        typed_on.url.replace("/take", "/discard"), form_fields(typed_on, "xy") | {"edits": 2}
    )
    assert "Your draft is discarded" in page.text
    save(typed_on, "xy", edits=2)
    assert boxes(student.reload()) == [""]
    lock(quiz)
    assert sweep(site) == []


@pytest.mark.both_manners
def test_with_a_later_lock_date_a_student_carries_on_with_the_same_attempt(site):
    quiz = site.place_quiz(ICE, LEAVES, counting=CountingPolicy.FIRST)
    if site.manner == "canvas":
        site.lms.update_activity(quiz.activity.id, allowed_attempts=1)
    save(quiz.launch("student-1").page, "Density.", "Gre")
    lock(quiz)
    sweep(site)
    assess(site, 1, 0, 0)
    other = quiz.submit("student-2", "No idea.", "Gre")
    mark(site, 1, 0.5)
    mark(site, 1, 1 / 3, question=1, comment="Unfinished")
    with site.database.begin() as session:
        session.add(Appeal(answer_id=2, message="I was cut off."))
    deliver(quiz, {"student-1": 2})

    lock(quiz, now() + HOUR)
    student = quiz.launch("student-1")
    assert boxes(student.page) == ["Density.", "Gre"]
    assert "Attempts left 1" in student.page.text
    assert submit(student, "Density.", "Chlorophyll.").status == 200
    assert [grade_of(site, 1, question) for question in (0, 1)] == [0.5, None]
    assert grade_of(site, other, 1) == pytest.approx(1 / 3)
    assert [each.source_id for each in rows(site, Mark)] == [None, None]
    for kept in ("The draft said: Gre", "Marked: Unfinished", "I was cut off."):
        assert kept in history(site)

    assess(site, 1, None, 1)
    deliver(quiz, {"student-1": 4})
    assert site.lms.grade(quiz.activity.id, "student-1").attempts <= 1
    assert not boxes(quiz.launch("student-1").page)


def test_text_that_replaces_a_released_draft_waits_for_review_itself(site):
    quiz = site.place_quiz(release=ReleasePolicy.AFTER_REVIEW)
    save(quiz.launch("student-1").page, "Dens")
    lock(quiz)
    sweep(site)
    assess(site, 1, 0)
    with site.database.begin() as session:
        session.get(Attempt, 1).released_at = now()
    assert "0 out of 2" in quiz.launch("student-1").page.text
    lock(quiz, now() + HOUR)
    student = quiz.launch("student-1")
    submit(student, "Density.")
    assess(site, 1, 1)
    assert "when your teacher releases them" in student.reload().text


def test_a_second_lock_cannot_lower_what_the_first_took(site):
    quiz = site.place_quiz(counting=CountingPolicy.LAST)
    save(quiz.launch("student-1").page, "Density.")
    lock(quiz)
    sweep(site)
    assess(site, 1, 1)
    lock(quiz, now() + HOUR)
    lock(quiz)
    assert sweep(site) == ["Density."]

    lock(quiz, now() + HOUR)
    save(quiz.launch("student-1").page, "D")
    lock(quiz)
    assert sweep(site) == ["Density.", "D"]
    assess(site, 2, 0)
    assert counting_number(site) == 1

    lock(quiz, now() + HOUR)
    student = quiz.launch("student-1")
    url, fields = student.page.url, form_fields(student.page, "Mass.")
    assert [student.post(url, fields).status for _ in range(2)] == [200, 200]
    assert sweep(site) == ["Density.", "Mass."]
    assert counting_number(site) == 2


@pytest.mark.parametrize("reveal", RevealPolicy)
def test_a_teacher_who_lets_students_back_in_is_told_who_saw_the_references(site, reveal):
    quiz = site.place_quiz(reveal=reveal)
    teacher = quiz.launch("teacher")

    def warnings():
        page = teacher.visit(f"/quizzes/{quiz.id}/settings")
        return " ".join(" ".join(each.text.split()) for each in page.soup.select(".notice.warn"))

    save(quiz.launch("student-1").page, "Dens")
    assert not warnings()
    lock(quiz)
    sweep(site)
    assess(site, 1, 0)
    reveals = reveal is not RevealPolicy.NEVER
    assert ("Students can see the references" in warnings()) == reveals
    student = quiz.launch("student-1")
    name = site.lms.people()["student-1"].name
    assert (f"have been shown to {name}." in warnings()) == reveals

    lock(quiz, now() + HOUR)
    assert (f"{name} can still submit, after being shown" in warnings()) == reveals
    student.visit(f"/quizzes/{quiz.id}/take")
    submit(student, ICE[1])
    assert "can still submit" not in warnings()
    assert ("after the student was shown the references" in history(site)) == reveals


def test_a_quiz_whose_drafts_cannot_be_submitted_does_not_hold_up_another(site):
    broken, sound = site.place_quiz(), site.place_quiz()
    for quiz in (broken, sound):
        save(quiz.launch("student-1").page, "Density.")
        lock(quiz)
    with site.database.begin() as session:
        session.get(Draft, 1).texts = {"1": 7}
    with pytest.raises(AttributeError):
        submit_due_drafts(site.database)
    assert sweep(site) == ["Density."]


def test_a_draft_that_was_taken_before_the_upgrade_can_be_carried_on_with(site):
    quiz = site.place_quiz()
    save(quiz.launch("student-1").page, "Dens")
    lock(quiz)
    sweep(site)
    quiz.submit("student-2", "Submitted by hand.")
    options = alembic_options()
    options.attributes["settings"] = site.settings
    engine = connect(site.settings)
    with engine.begin() as connection:
        for statement in (
            "DELETE FROM drafts",
            "ALTER TABLE attempts DROP COLUMN from_draft",
            "ALTER TABLE attempts DROP COLUMN references_seen_at",
            "UPDATE alembic_version SET version_num = '0001'",
        ):
            connection.execute(text(statement))
    engine.dispose()
    upgrade(options, "0002")

    lock(quiz, now() + HOUR)
    assert boxes(quiz.launch("student-1").page) == ["Dens"]
    assert not boxes(quiz.launch("student-2").page)
