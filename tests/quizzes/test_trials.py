from datetime import timedelta

from sqlalchemy import select, update

from lti_app.core.clock import now
from lti_app.grades.examples import MAX_GRADING_TRIES
from lti_app.models import Question, Trial
from lti_app.quizzes.trials import KEPT_FOR, MAX_WAITING, assess_next_trial
from tests.support.site import ICE, LEAVES, OFF_TOPIC
from tests.support.staff import mark


def editing(quiz):
    teacher = quiz.launch("teacher")
    teacher.visit(f"/quizzes/{quiz.id}/edit")
    teacher.follow("Edit question 1")
    return teacher


def start(teacher, **fields):
    """Try an answer, and return the address of its result."""
    return teacher.submit("Try it", fields).soup.find(id="trial")["data-src"]


def test_an_answer_is_tried_on_the_form_as_it_stands_with_the_saved_questions_marks(site):
    quiz = site.place_quiz(ICE)
    mark(site, quiz.submit("student-1", OFF_TOPIC), 0.5)
    site.work()
    teacher = editing(quiz)
    marked = start(teacher, answer=OFF_TOPIC)
    unsaved = {"prompt": LEAVES[0], "reference": LEAVES[1], "points": "3", "hint": "Pigment."}
    right = start(teacher, answer=LEAVES[1], **unsaved)
    teacher.visit("/quizzes/new")
    wrong = start(teacher, answer=OFF_TOPIC, **unsaved)
    assert "Grading…" in teacher.get(right).text

    while assess_next_trial(site.database):
        pass
    assert "1 / 2" in teacher.get(marked).text
    assert "3 / 3" in teacher.get(right).text
    page = teacher.get(wrong)
    assert "0 / 3" in page.text and "Pigment." in page.text and "chlorophyll" not in page.text
    with site.database() as session:
        question = session.scalars(select(Question)).one()
        assert [wording.prompt for wording in question.wordings] == [ICE[0]]

    assert quiz.launch("designer").visit("/trials/1").status == 404


def test_trials_are_limited_survive_dead_workers_and_are_deleted_when_old(site):
    teacher = editing(site.place_quiz(ICE))
    assert "Type an answer" in teacher.submit("Try it").text
    first, *_ = [start(teacher, answer=ICE[1]) for _ in range(MAX_WAITING)]
    assert teacher.submit("Try it").status == 429

    with site.database.begin() as session:
        session.execute(update(Trial).where(Trial.id == 1).values(tries=MAX_GRADING_TRIES))
        long_ago = now() - KEPT_FOR - timedelta(seconds=1)
        session.execute(update(Trial).where(Trial.id > 1).values(created_at=long_ago))
    assert assess_next_trial(site.database) and not assess_next_trial(site.database)
    assert "The grader failed on this answer" in teacher.get(first).text
    with site.database() as session:
        assert session.scalars(select(Trial.id)).all() == [1]
