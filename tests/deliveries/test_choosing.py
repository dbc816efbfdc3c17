from grader.types import Reason
from tests.support.assessing import assess
from tests.support.site import wait_until
from tests.support.staff import delivery_of, mark


def test_a_page_left_open_cannot_give_up_a_grade_that_it_does_not_show(site):
    quiz = site.place_quiz()
    site.lms.edit_grade(quiz.activity.id, "student-1", 0.5)
    attempt = assess(site, quiz.submit("student-1", "It is light."), 1)

    def is_paused():
        site.deliver()
        return delivery_of(site, attempt).state == "paused"

    wait_until(is_paused, "the delivery is paused")
    teacher = quiz.launch("teacher")
    teacher.visit(f"/quizzes/{quiz.id}/gradebook")
    site.lms.edit_grade(quiz.activity.id, "student-1", 1.5)
    mark(site, attempt, 0.5)
    wait_until(is_paused, "the delivery is paused again")

    assert teacher.submit("Replace it").status == 409
    assert delivery_of(site, attempt).state == "paused"


def test_a_score_that_is_no_longer_owed_cannot_replace_a_kept_grade(site):
    quiz = site.place_quiz()
    site.lms.edit_grade(quiz.activity.id, "student-1", 1.5)
    attempt = assess(site, quiz.submit("student-1", "C'est léger."), Reason.OTHER_LANGUAGE)
    mark_id = mark(site, attempt, 0)
    site.deliver()
    teacher = quiz.launch("teacher")
    teacher.visit(f"/quizzes/{quiz.id}/gradebook")
    assert "Replace it" in teacher.submit("Keep the gradebook's").text

    teacher.send(f"/results/marks/{mark_id}/undo")
    assert "Replace it" not in teacher.visit(f"/quizzes/{quiz.id}/gradebook").text
    assert teacher.send(f"/deliveries/{delivery_of(site, attempt).id}/replace").status == 409
    assert quiz.score("student-1") == 1.5
