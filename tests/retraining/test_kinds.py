"""Which answer kinds' marks a course's model learns from."""

from lti_app.models import Course
from lti_app.retraining.marks import count_marks, gather
from tests.support.assessing import assess
from tests.support.drafts import reword
from tests.support.staff import mark


def test_only_marks_on_questions_that_are_marked_by_meaning_are_learnt_and_counted(site):
    quiz = site.place_quiz(("How many legs has a dog?", "4", 1))
    attempt = quiz.submit("student-1", "Four")
    assess(site, attempt, 0)
    mark(site, attempt, 1)

    def learnt_as(kind):
        reword(quiz, "How many legs has a dog?", answer_kind=kind and {"kind": kind})
        with site.database() as session:
            course = session.get(Course, 1)
            counts = count_marks(session, course)
            return len(gather(session, course)), counts.given, counts.new

    assert learnt_as("number") == (0, 0, 0)
    assert learnt_as("open") == learnt_as(None) == (1, 1, 1)
