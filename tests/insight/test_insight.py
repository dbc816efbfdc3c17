import numpy as np
import pytest

from grader.types import Finding, Reason, Verdict
from lti_app.insight.measures import Measures, measures_of
from lti_app.models import Quiz
from tests.marking.classes import Said, seed
from tests.support.assessing import assess
from tests.support.site import ICE, LEAVES


def measures(quiz):
    with quiz.site.database() as session:
        return list(measures_of(session, session.get(Quiz, quiz.id)).values())


def test_discrimination_correlates_a_question_with_the_rest_of_the_quiz(site):
    quiz = site.place_quiz(ICE, LEAVES, ICE)
    assert measures(quiz) == [Measures(0, None, None)] * 3
    grades = np.random.default_rng(0).choice([0, 0.5, 1], (12, 3))
    grades[:, 2] = 1
    attempts = [tuple(Said(f"{grade}", float(grade)) for grade in row) for row in grades]
    seed(quiz, *attempts[:3])
    assert measures(quiz)[0].discrimination is None, "too few students"

    seed(quiz, *attempts[3:])
    first, _, alike = measures(quiz)
    rest = grades[:, 1:] @ [3, 2]
    assert first.difficulty == pytest.approx(1 - grades[:, 0].mean())
    assert first.discrimination == pytest.approx(np.corrcoef(grades[:, 0], rest)[0, 1])
    assert alike == Measures(12, 0, None)


def test_insight_counts_first_attempts_and_lets_teachers_overrule_the_grader(site):
    quiz = site.place_quiz()

    def wrong(text, verdict=Verdict.MISSING):
        findings = (Finding("It is cold", Verdict.FOUND), Finding("It is less dense", verdict))
        return Said(text, 0, findings=findings, group=1 if "inside" in text else None)

    *_, overruled = seed(
        quiz,
        wrong("Air inside"),
        wrong("air <i>inside</i>"),
        wrong("air <i>inside</i>"),
        wrong("It is denser", Verdict.CONTRADICTED),
        Said(" ", 0),
        Said("la glace", 0, (Reason.OTHER_LANGUAGE,)),
        wrong("It weighs less for its size"),
    )
    assess(site, quiz.submit("student-1", "Less dense"), 1)
    assess(site, quiz.submit("student-1", "Second thoughts"), 0)
    assess(site, quiz.submit("test-student", "Only testing"), 0)
    teacher = quiz.launch("teacher")
    teacher.visit(f"/answers/{overruled}/marking")
    teacher.submit("Give 2 points")

    text = teacher.visit(f"/quizzes/{quiz.id}/insight").text
    assert "7 students, of whom 1 left it blank" in text
    assert "2 points 2 (29%) 0 points 5 (71%)" in text
    assert "It is less dense Missed in 4 of 5 answers; contradicted in 1" in text
    assert "3 students air <i>inside</i> Counted with it: Air inside 0 / 2" in text
    assert "1 student It is denser" in text
    for absent in ("It is cold", "weighs less", "la glace", "Second thoughts", "Only testing"):
        assert absent not in text


def test_a_questions_only_idea_is_given_in_part_by_an_answer_with_part_of_the_marks(site):
    quiz = site.place_quiz()
    found = (Finding("It is less dense", Verdict.FOUND),)
    seed(quiz, Said("Lighter", 0.5, findings=found), Said("Less dense", 1, findings=found))
    text = quiz.launch("teacher").visit(f"/quizzes/{quiz.id}/insight").text
    assert "Missed in 0 of 2 answers; given only in part in 1" in text
