from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select, update

from lti_app.db.locks import lock_quiz
from lti_app.db.queue import Queue
from lti_app.grades.examples import MAX_GRADING_TRIES
from lti_app.grades.learning import request_learning
from lti_app.models import (
    Answer,
    Assessment,
    Attempt,
    CountingPolicy,
    Quiz,
    ReleasePolicy,
    Terms,
    Wording,
)
from lti_app.work import do_due_work
from tests.support.site import ICE, LEAVES, OFF_TOPIC
from tests.support.staff import grade_of, mark

RIGHT = ICE[1]
FRENCH = "La glace flotte parce qu'elle est moins dense que l'eau liquide."


def edit_reference(site, quiz, reference):
    with site.database.begin() as session:
        lock_quiz(session, quiz.id)
        question = session.get(Quiz, quiz.id).questions[0]
        question.wordings.append(Wording(prompt=ICE[0], references=[reference]))
        request_learning(session, question)


def test_workers_that_race_give_each_text_one_assessment(site):
    quiz = site.place_quiz(ICE, LEAVES)
    for number in range(1, 7):
        quiz.submit(f"student-{number}", RIGHT, f"Because of reason {number}.")
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: do_due_work(Queue.GRADING, site.database, site.settings), range(3)))
    with site.database() as session:
        assert None not in session.scalars(select(Answer.assessment_id)).all()
        assert session.scalar(select(func.count(Assessment.id))) == 7


def test_an_answer_that_keeps_killing_workers_is_flagged_and_holds_only_its_own_score(site):
    quiz = site.place_quiz(ICE, LEAVES)
    attempt = quiz.submit("student-1", "Poison", LEAVES[1])
    quiz.submit("student-2", RIGHT, LEAVES[1])
    with site.database.begin() as session:
        session.execute(
            update(Answer).filter_by(text="Poison").values(grading_tries=MAX_GRADING_TRIES)
        )
    site.work()
    site.skip_waiting()
    site.work()
    assert (quiz.score("student-1"), quiz.score("student-2")) == (None, 5)
    with site.database() as session:
        answer = session.get(Attempt, attempt).answers[0]
        assert (answer.text, answer.flagged, answer.grade) == ("Poison", True, None)
    mark(site, attempt, 0.5)
    site.work()
    assert quiz.score("student-1") == 4


def test_a_grader_error_flags_the_answer_and_a_mended_question_grades_it(site):
    quiz = site.place_quiz()
    with site.database.begin() as session:
        session.execute(update(Wording).values(references=[None]))
    attempt = quiz.submit("student-1", RIGHT)
    do_due_work(Queue.GRADING, site.database, site.settings)
    with site.database() as session:
        assert session.get(Attempt, attempt).answers[0].assessment.reasons == ["error"]
    edit_reference(site, quiz, RIGHT)
    site.work()
    assert quiz.score("student-1") == 2


def test_new_assessments_apply_only_until_the_student_has_seen_a_grade(site):
    seen = site.place_quiz()
    unseen = site.place_quiz(release=ReleasePolicy.AFTER_REVIEW)
    attempts = [quiz.submit("student-1", OFF_TOPIC) for quiz in (seen, unseen)]
    site.work()
    for quiz in (seen, unseen):
        edit_reference(site, quiz, OFF_TOPIC)
    site.work()
    assert [grade_of(site, attempt) for attempt in attempts] == [0, 1]
    assert (seen.score("student-1"), unseen.score("student-1")) == (0, None)


def test_when_sure_holds_an_attempt_until_its_flagged_answers_are_marked(site):
    quiz = site.place_quiz(release=ReleasePolicy.WHEN_SURE)
    quiz.submit("student-1", RIGHT)
    flagged = quiz.submit("student-2", FRENCH)
    site.work()
    assert (quiz.score("student-1"), quiz.score("student-2")) == (2, None)
    mark(site, flagged, 1)
    site.work()
    assert quiz.score("student-2") == 2


@pytest.mark.parametrize(
    ("counting", "expected", "after_mark"),
    [(CountingPolicy.BEST, 2, 1), (CountingPolicy.LAST, 0, 0), (CountingPolicy.FIRST, 1, 1)],
)
def test_the_counting_attempt_is_worked_out_again_after_every_change(
    site, counting, expected, after_mark
):
    quiz = site.place_quiz(terms=Terms(attempts=3), counting=counting)
    mark(site, quiz.submit("student-1", "It is light."), 0.5, personal=True)
    best = quiz.submit("student-1", RIGHT)
    quiz.submit("student-1", "")
    site.work()
    assert quiz.score("student-1") == expected
    mark(site, best, 0, personal=True)
    site.work()
    assert quiz.score("student-1") == after_mark


def test_a_held_counting_attempt_leaves_the_gradebook_untouched(site):
    quiz = site.place_quiz(terms=Terms(attempts=2), counting=CountingPolicy.LAST)
    quiz.submit("student-1", RIGHT)
    site.work()
    quiz.submit("student-1", FRENCH)
    site.work()
    assert (quiz.score("student-1"), len(site.lms.received_scores())) == (2, 1)
