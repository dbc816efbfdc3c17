"""Marks follow a question to other quizzes."""

import pytest
from sqlalchemy import select

from lti_app.grades.twins import twins_of
from lti_app.models import Attempt, CachedFeatures, Course, Person, Question, Quiz
from lti_app.privacy.erasure import erase_student
from lti_app.quizzes.copying import copy_quiz
from tests.marking.rubrics import IDEAS, QUESTION
from tests.support.site import ICE, OFF_TOPIC
from tests.support.staff import grade_of, mark


def taught_quiz(site, question=ICE, **options):
    """Its teacher has given half marks to an answer that earns none."""
    quiz = site.place_quiz(question)
    attempt_id = quiz.submit("student-1", OFF_TOPIC)
    site.work()
    mark(site, attempt_id, 0.5, comment="A private word.", **options)
    site.work()
    return quiz


def grade_in(quiz, text=OFF_TOPIC):
    attempt_id = quiz.submit("student-2", text)
    quiz.site.work()
    return grade_of(quiz.site, attempt_id)


def test_the_grader_starts_from_what_it_was_taught_and_shows_nobody_the_old_work(site):
    taught_quiz(site)
    again = site.place_quiz((f" {ICE[0]}\n".replace(" on", "  on"), ICE[1].rstrip("."), 10))
    assert grade_in(again) == 0.5
    assert "private word" not in again.launch("student-2").page.text
    assert "1 answer " in again.launch("teacher").visit("/questions/2/marking/answers").text


@pytest.mark.parametrize(
    ("question", "elsewhere", "personal"),
    [((ICE[0], "It is lighter.", 2), False, False), (ICE, True, False), (ICE, False, True)],
    ids=["another reference", "an unrelated course", "a mark for one student"],
)
def test_a_mark_stays_where_it_is(site, question, elsewhere, personal):
    taught_quiz(site, personal=personal)
    course_id = site.lms.add_course("Geology", students=2) if elsewhere else 1
    assert grade_in(site.place_quiz(question, course_id=course_id)) == 0


def test_a_copy_of_a_copy_has_the_earlier_terms_marks_and_they_do_not_have_its(site):
    quiz = site.place_quiz()
    with site.database.begin() as session:
        terms = [session.get(Quiz, quiz.id)]
        for name in ("second", "third"):
            course = Course(institution_id=terms[0].course.institution_id, lms_id=name, title=name)
            terms.append(copy_quiz(session, terms[-1], course))
        found = [
            [q.id for q in twins_of(session, each, each.questions[0].wording)] for each in terms
        ]
    assert found == [[], [1], [1, 2]]


def test_a_later_mark_reaches_the_twin_and_a_grade_that_was_seen_waits(site):
    first, second = site.place_quiz(), site.place_quiz()
    attempt_id = first.submit("student-1", OFF_TOPIC)
    assert grade_in(second) == 0
    second.launch("student-2")
    site.skip_waiting()
    site.work()
    mark(site, attempt_id, 0.5)
    site.work()
    site.skip_waiting()
    site.work()
    with site.database() as session:
        [answer] = session.get(Attempt, 2).answers
        assert (answer.grade, answer.latest.mark) == (0, 0.5)


def test_erasure_reaches_a_mark_that_has_travelled(site):
    taught_quiz(site)
    again = site.place_quiz((*ICE, {"ideas": IDEAS}))
    grade_in(again, "It is cold.")

    def is_remembered():
        with site.database() as session:
            cached = session.scalars(select(CachedFeatures.value).filter_by(question_id=2))
            return any(b"bicycle" in value for value in cached)

    assert is_remembered()
    with site.database.begin() as session:
        erase_student(
            session, "An operator", session.get(Person, session.get(Attempt, 1).student_id)
        )
    assert not is_remembered()
    attempt_id = again.submit("student-3", OFF_TOPIC)
    site.work()
    assert grade_of(site, attempt_id) == 0


def test_the_same_question_written_again_has_its_rubric(site):
    teacher = site.place_quiz(QUESTION).launch("teacher")
    teacher.visit("/quizzes/new")
    page = teacher.submit("Save", {"title": "Resit", "prompt": ICE[0], "reference": ICE[1]})
    assert "has the rubric of the same question" in page.text
    with site.database() as session:
        old, new = (session.get(Question, each).wording for each in (1, 2))
        assert (new.ideas, new.wrong_answers) == (old.ideas, old.wrong_answers)
