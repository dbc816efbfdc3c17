from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import select

from lti_app.core.clock import now
from lti_app.grades.terms import terms_for, why_closed
from lti_app.models import CountingPolicy, Event, Participant, Quiz, ReleasePolicy, Terms
from tests.support.assessing import assess, deliver
from tests.support.site import ICE


def at_settings(quiz):
    teacher = quiz.launch("teacher")
    teacher.visit(f"/quizzes/{quiz.id}/settings")
    return teacher


def stored(quiz):
    with quiz.site.database() as session:
        return session.get_one(Quiz, quiz.id)


def history(site, beginning):
    with site.database() as session:
        lines = select(Event.description).where(Event.description.startswith(beginning))
        return list(session.scalars(lines.where(Event.actor_id.is_not(None)).order_by(Event.id)))


def take(quiz, student_id, *shares):
    for share in shares:
        assess(quiz.site, quiz.submit(student_id, f"Worth {share}"), share)


def test_a_change_that_lowers_a_grade_shows_who_moves_and_waits_for_confirmation(site):
    quiz = site.place_quiz(ICE, terms=Terms(attempts=3))
    take(quiz, "student-1", 1, 0.5)
    take(quiz, "student-2", 1)
    deliver(quiz, {"student-1": 2, "student-2": 2})
    first, second = (site.lms.people()[f"student-{n}"].name for n in (1, 2))

    teacher = at_settings(quiz)
    page = teacher.submit("Save settings", {"counting": "last"})
    assert f"{first} 2 / 2 1 / 2 Falls" in page.text and second not in page.text
    assert stored(quiz).counting is CountingPolicy.BEST

    # The confirmation covers only the grades that were shown.
    take(quiz, "student-2", 0)
    assert f"{second} 2 / 2 0 / 2 Falls" in teacher.submit("Change these grades").text
    assert "2 grades changed" in teacher.submit("Change these grades").text
    deliver(quiz, {"student-1": 1, "student-2": 0})
    assert "Settings changed so that the last attempt counts: from 2 / 2 to 1 / 2" in history(
        site, "Settings"
    )

    assert "2 grades changed" in teacher.submit("Save settings", {"counting": "best"}).text
    deliver(quiz, {"student-1": 2, "student-2": 2})


def test_releasing_a_held_attempt_over_a_higher_grade_in_the_gradebook_needs_confirming(site):
    quiz = site.place_quiz(ICE, terms=Terms(attempts=2), counting=CountingPolicy.LAST)
    take(quiz, "student-1", 1)
    deliver(quiz, {"student-1": 2})
    teacher = at_settings(quiz)
    teacher.submit("Save settings", {"release": "after_review"})
    take(quiz, "student-1", 0)

    assert "2 / 2 0 / 2 Falls" in teacher.submit("Save settings", {"release": "at_once"}).text
    assert stored(quiz).release is ReleasePolicy.AFTER_REVIEW


def test_bad_or_stale_settings_are_refused_and_stay_on_the_page(site):
    quiz = site.place_quiz(ICE)
    teacher, colleague = at_settings(quiz), at_settings(quiz)
    sound = {"title": "Mine", "attempts": "", "due_at": "2031-07-01T09:00+01:00", "locks_at": ""}
    for fields, message in [
        ({"attempts": "0"}, "Attempts must be from 1"),
        ({"attempts": "1.5"}, "whole number"),
        ({"due_at": "2031-07-01T09:00"}, "whole date and time"),
        ({"locks_at": "2031-07-01T07:59Z"}, "cannot be before the due date"),
    ]:
        page = teacher.submit("Save settings", sound | fields)
        assert page.status == 400 and message in page.text and 'value="Mine"' in page.html

    colleague.submit("Save settings", {"title": "Theirs"})
    page = teacher.submit("Save settings", sound)
    assert page.status == 409 and "Title Theirs" in page.text
    teacher.submit("Save and replace theirs")
    assert stored(quiz).title == "Mine"
    assert stored(quiz).terms == Terms(due_at=datetime(2031, 7, 1, 8, tzinfo=UTC))


def test_the_page_says_when_canvas_has_its_own_date(site):
    quiz = site.place_quiz(ICE)
    assert "Canvas's setting takes precedence" not in at_settings(quiz).page.text
    site.lms.update_activity(quiz.activity.id, due_at=datetime(2031, 7, 1, 8, tzinfo=UTC))
    assert "Canvas has 01 Jul 2031, 08:00 UTC for some or all" in at_settings(quiz).page.text


@pytest.mark.parametrize("manner", ["moodle"])
def test_an_extension_opens_a_closed_quiz_to_one_student(site):
    quiz = site.place_quiz(ICE, terms=Terms(locks_at=now() - timedelta(days=1), attempts=1))
    student = site.person_id(quiz.launch("student-1"))
    later = datetime(2099, 1, 1, tzinfo=UTC)
    teacher, colleague = at_settings(quiz), at_settings(quiz)
    teacher.follow("Give an extension")
    colleague.follow("Give an extension")

    stranger = {"student": str(site.person_id(teacher)), "attempts": "3"}
    assert "one of this course's students" in teacher.submit("Save the extension", stranger).text
    teacher.submit("Save the extension", {"student": str(student), "due_at": later.isoformat()})
    page = colleague.submit("Save the extension", {"student": str(student), "attempts": "2"})
    assert page.status == 409
    with site.database() as session:
        participant = session.scalars(select(Participant)).one()
        assert terms_for(participant) == Terms(None, later, later, 3)
        assert why_closed(participant) is None

    teacher.submit("Remove the extension")
    with site.database() as session:
        assert why_closed(session.scalars(select(Participant)).one()) == "This quiz has closed."
    assert history(site, "Extension") == [
        "Extension given: due 01 Jan 2099, 00:00 UTC; 3 attempts",
        "Extension removed",
    ]
