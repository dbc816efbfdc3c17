"""A mark covers the wordings that were on the screen, and no others."""

from lti_app.models import ReleasePolicy
from tests.marking.classes import UNSURE, Said, marks, seed, shown, start_marking
from tests.support.assessing import answers_of, assess
from tests.support.site import OFF_TOPIC

WORDINGS = [OFF_TOPIC, OFF_TOPIC.replace(".", "!"), OFF_TOPIC.removesuffix(".")]


def test_a_pulled_out_answer_waits_for_a_person_and_is_not_sent_when_sure(site):
    quiz = site.place_quiz(release=ReleasePolicy.AFTER_REVIEW)
    attempts = [quiz.submit(f"student-{n}", text) for n, text in enumerate(WORDINGS, 1)]
    site.work()
    site.skip_waiting()
    site.work()
    first, second, odd = (answers_of(site, attempt)[0].id for attempt in attempts)
    teacher = quiz.launch("teacher")
    teacher.visit(f"/answers/{first}/marking")
    assert shown(teacher) == WORDINGS
    teacher.submit("Give 0 points", {"included": [str(first), str(second)]})
    assert "pulled this answer out of its group" in teacher.page.text

    settings = quiz.launch("teacher")
    settings.visit(f"/quizzes/{quiz.id}/settings")
    settings.submit("Save", {"release": "when_sure"})
    quiz.submit("student-4", WORDINGS[2])
    site.work()
    students = [f"student-{n}" for n in (1, 2, 3, 4)]
    assert [quiz.score(student) for student in students] == [0, 0, None, None]
    held = settings.visit(f"/quizzes/{quiz.id}/results?show=held")
    assert "2 flagged" in held.text
    assert len(held.soup.select("tbody tr")) == 2

    teacher.submit("Give 1 point")
    site.work()
    assert [quiz.score(student) for student in students] == [0, 0, 1, 1]
    assert marks(site)[odd] == 0.5


def test_pulling_an_answer_out_holds_back_a_sure_score_that_has_not_left_yet(site):
    quiz = site.place_quiz(release=ReleasePolicy.WHEN_SURE)
    attempts = [assess(site, quiz.submit(f"student-{n}", "air" + "!" * n), 1) for n in (1, 2)]
    first, odd = (answers_of(site, attempt)[0] for attempt in attempts)
    teacher = quiz.launch("teacher")
    both = [str(first.id), str(odd.id)]
    teacher.send(f"/answers/{first.id}/marking", shown=both, included=both[0], skip="")
    site.deliver()
    assert (quiz.score("student-1"), quiz.score("student-2")) == (2, None)


def test_answers_that_arrive_or_regroup_behind_the_page_are_not_marked_unseen(site):
    quiz = site.place_quiz()
    first, alike = seed(quiz, Said("air", 0, UNSURE, group=1), Said("Air", 0, UNSURE, group=1))
    teacher = start_marking(quiz)
    _, twin = seed(quiz, Said("AIR", 0, UNSURE, group=1), Said("Air", 0, UNSURE, group=2))
    teacher.submit("Give 2 points")
    assert marks(site) == {first: 1, alike: 1, twin: 1}
    assert shown(teacher) == ["AIR"]


def test_each_marked_answer_that_is_pulled_out_is_opened_in_turn(site):
    quiz = site.place_quiz()
    first, *_ = seed(quiz, *(Said(text, 0, UNSURE, group=1) for text in ("air", "Air", "AIR")))
    teacher = start_marking(quiz)
    teacher.submit("Give 2 points")
    teacher.follow("Back")
    teacher.submit("Keep 2", {"included": [str(first)]})
    for text in ("Air", "AIR"):
        assert shown(teacher) == [text]
        teacher.submit("Give 0 points")
    assert list(marks(site).values()) == [1, 0, 0]
