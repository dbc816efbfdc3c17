"""An imported quiz's scores in the gradebook."""

import pytest
from sqlalchemy import select

from lti_app.models import Question
from tests.support.gradebook import send_due, tab
from tests.support.imports import ADA, BEN, ICE_ONLY, canvas_report, march, moodle_report
from tests.support.site import PlacedQuiz


def imported(importer, fields=ICE_ONLY):
    """Ada's and Ben's answers, worth full and half marks, released and sent."""
    importer.run(moodle_report((ADA, march(2), "a", ""), (BEN, march(2), "b", "")), fields)
    importer.grade({"a": 1, "b": 0.5})
    importer.release("Ada Acorn", "Ben Bracken")
    send_due(importer.site)
    return importer.site.lms.columns()[-1]


def place(importer):
    site = importer.site
    teacher = site.user().launch(site.lms.add_quiz_url("teacher"))
    teacher.send(f"/quizzes/{importer.quiz_id}/place")
    return PlacedQuiz(site, importer.quiz_id, site.lms.activities()[-1])


def keep_adas_grade(importer, column):
    importer.site.lms.edit_column(column.id, "student-1", 1.5)
    question_id = importer.scalar(select(Question.id).filter_by(quiz_id=importer.quiz_id))
    importer.teacher.visit(f"/questions/{question_id}/scoring?scoring=counted&points=4")
    importer.teacher.submit("Apply")
    importer.site.work()
    importer.teacher.follow("Gradebook")
    importer.teacher.submit("Keep the gradebook's")


@pytest.mark.parametrize("manner", ["moodle"])
def test_a_gradebook_file_is_on_the_columns_scale(importer):
    column = imported(importer, {**ICE_ONLY, "points-1": "2.5"})
    assert column.scores == {"student-1": 3, "student-2": 1.5}
    assert "scaled to its 3 points" in importer.status().text
    assert importer.teacher.submit("Download for Moodle").html.splitlines()[1:] == [
        "student-1@practice.example,3",
        "student-2@practice.example,1.5",
    ]


def test_an_import_into_a_larger_quiz_says_what_the_gradebook_will_show(importer):
    teacher = importer.teacher
    importer.upload(canvas_report(("Ada Acorn", 501, "sis-student-1", 1, "a", "b")))
    preview = teacher.submit("Change", {"into": importer.placed.id})
    assert "out of the whole quiz's points (5 so far), and scores are scaled" in preview.text
    teacher.submit("Import", {"chosen-1": True, "chosen-2": False})
    importer.work()
    importer.grade({"a": 0.5})
    assert "scaled to its 5 points" in importer.release("Ada Acorn").text
    assert importer.site.lms.columns()[-1].scores == {"student-1": 2.5}
    assert "Sent as 2.5 / 5" in teacher.follow("Results").text


@pytest.mark.both_manners
def test_a_score_left_on_the_wrong_student_waits_until_it_is_cleared(importer):
    teacher, site = importer.teacher, importer.site
    column = imported(importer)
    teacher.follow("Change who Ben Bracken is")
    teacher.submit("Unmatch")
    assert "1 score to clear" in teacher.follow("Results").text
    assert "Ben Bracken 1 / 2" in teacher.follow("See whose").text

    def read_again():
        teacher.submit("Read the gradebook again")
        send_due(site)
        return teacher.reload().text

    assert "Nothing is waiting" not in read_again()
    site.lms.edit_column(column.id, "student-2", None)
    assert "Nothing is waiting" in read_again()
    assert "to clear" not in teacher.follow("Results").text


@pytest.mark.both_manners
def test_placing_an_imported_quiz_leaves_its_scores_in_their_column(importer):
    site = importer.site
    keep_adas_grade(importer, imported(importer))
    quiz = place(importer)
    assert "Ada Acorn 1.5 / 2 2 / 2 Kept" in tab(quiz).page.text
    assert not quiz.activity.points
    assert [column.scores for column in site.lms.columns() if column.scores] == [
        {"student-1": 1.5, "student-2": 1}
    ]


def test_scores_move_to_the_activitys_column_on_request_but_not_over_a_kept_grade(importer):
    site = importer.site
    keep_adas_grade(importer, imported(importer))
    quiz = place(importer)
    site.lms.update_activity(quiz.activity.id, points=10)
    teacher = tab(quiz)
    assert site.lms.gradebook(quiz.activity.id) == {}

    teacher.submit("Move the scores")
    text = tab(quiz).page.text
    assert (quiz.score("student-1"), quiz.score("student-2")) == (None, 5)
    assert "changed to 1.5 / 2 in the earlier column. 10 / 10" in text
    assert "two columns" not in text

    site.lms.edit_grade(quiz.activity.id, "student-1", 7.5)
    assert "Ada Acorn 7.5 / 10 10 / 10" in tab(quiz).page.text
    assert quiz.score("student-1") == 7.5
