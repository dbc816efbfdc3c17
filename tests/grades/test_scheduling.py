from datetime import timedelta

import pytest
from sqlalchemy import update

from lti_app.core.clock import now
from lti_app.grades import scheduling
from lti_app.grades.grading import grade_next
from lti_app.grades.scheduling import MIN_PACE, estimate_wait
from lti_app.models import Answer, Attempt, Event
from tests.support.site import ICE, LEAVES
from tests.support.students import rows

LONG = "Ice is less dense than water, and so it floats on a pond. " * 30


@pytest.fixture(autouse=True)
def fresh_worker(monkeypatch):
    monkeypatch.setattr(scheduling, "_leads", {})


def costs_ahead(site, *attempt_ids, guess="in_turn"):
    with site.database() as session:
        attempts = (session.get(Attempt, each) for each in attempt_ids)
        return [round(getattr(estimate_wait(session, each), guess) * MIN_PACE) for each in attempts]


def test_a_short_answer_waits_for_one_turn_of_another_courses_long_ones(site):
    essays = site.place_quiz()
    for number in range(1, 5):
        essays.submit(f"student-{number}", f"{LONG}{number}")
    other = site.place_quiz(ICE, LEAVES, course_id=site.lms.add_course("Chemistry"))
    other.submit("student-1", "It is lighter.", "They are green.")

    for _ in range(2):
        grade_next(site.database)
    assert [bool(each.assessment) for each in rows(site, Answer)] == [1, 0, 0, 0, 1, 0]


def test_turns_go_by_cost(site):
    site.place_quiz().submit("student-1", "a")
    site.place_quiz(course_id=site.lms.add_course("Chemistry")).submit("student-1", "b")
    with site.database() as session:
        scheduling.charge(1, 3)
        for _ in range(5):
            scheduling.charge(2, 0.5)
        assert scheduling.next_course(session, in_background=False) == 2
        assert scheduling.next_course(session, in_background=True) is None
        scheduling.charge(2, 1)
        assert scheduling.next_course(session, in_background=False) == 1


def test_a_course_owes_nothing_for_time_that_no_other_wanted(site):
    def turn(seconds):
        with site.database() as session:
            scheduling.charge(
                course_id := scheduling.next_course(session, in_background=False), seconds
            )
        return course_id

    site.place_quiz().submit("student-1", "a")
    assert [turn(1) for _ in range(30)] == [1] * 30
    site.place_quiz(course_id=site.lms.add_course("Chemistry")).submit("student-1", "b")
    assert [turn(1) for _ in range(4)] == [2, 1, 2, 1]


def test_the_guess_counts_length_and_only_another_courses_share(site):
    quiz = site.place_quiz()
    first, second = quiz.submit("student-1", "x" * 4900), quiz.submit("student-2", "y" * 100)
    assert costs_ahead(site, first, second) == [5000, 5200]

    other = site.place_quiz(course_id=site.lms.add_course("Chemistry"))
    assert costs_ahead(site, other.submit("student-1", "z" * 200), second) == [600, 5500]
    with site.database.begin() as session:
        session.execute(update(Answer).filter_by(attempt_id=first).values(in_background=True))
    assert costs_ahead(site, second) == [400]


def test_an_answer_may_be_taken_as_soon_as_an_earlier_one_to_its_question(site):
    quiz, other = site.place_quiz(), site.place_quiz(LEAVES)
    quiz.submit("student-1", "x" * 100)
    other.submit("student-1", "y" * 4900)
    short, long = quiz.submit("student-2", "z" * 100), quiz.submit("student-3", "z" * 2900)
    assert costs_ahead(site, short, long) == [5400, 8400]
    assert costs_ahead(site, short, long, guess="soonest") == [200, 5400]


def test_the_line_is_quicker_the_more_has_just_been_graded(site):
    quiz = site.place_quiz()
    *_, last = (quiz.submit(f"student-{number}", "x" * 9900) for number in (1, 2, 3))
    with site.database() as session:

        def wait_after_grading(offset):
            done = {"participant_id": 1, "answer_id": 1, "created_at": now() + offset}
            session.add_all(Event(description="Assessed", **done) for _ in range(3))
            return estimate_wait(session, session.get(Attempt, last)).in_turn

        assert wait_after_grading(-timedelta(minutes=1)) == 30_000 / MIN_PACE
        # Dated ahead, so that they stay recent however slowly this test runs.
        assert wait_after_grading(timedelta(minutes=1)) == 1
