"""An imported quiz, placed as an activity so that students can read their marked work."""

import pytest

from lti_app.models import Quiz
from tests.support.imports import ADA, ICE_ONLY, march, moodle_report
from tests.support.site import PlacedQuiz


def place(site, importer):
    teacher = site.user().launch(site.lms.add_quiz_url("teacher", 1))
    teacher.submit("Place for feedback")
    with site.database() as session:
        key = session.get(Quiz, importer.quiz_id).key
    activity = next(each for each in site.lms.activities(1) if each.custom["quiz"] == key)
    return PlacedQuiz(site, importer.quiz_id, activity)


def graded_columns(site):
    return [column for column in site.lms.columns() if column.maximum]


@pytest.mark.both_manners
@pytest.mark.parametrize("is_placed_first", [True, False])
def test_students_read_their_work_and_appeal_and_it_has_one_column(site, importer, is_placed_first):
    before = len(graded_columns(site))
    page = importer.run(moodle_report((ADA, march(2), "It is light.", "")), ICE_ONLY)
    assert "Without an activity, students get only a score" in page.text
    importer.grade({"It is light.": 0.5})
    if is_placed_first:
        quiz = place(site, importer)
        assert "when your teacher releases them" in quiz.launch("student-1").page.text
    importer.release("Ada Acorn")
    if not is_placed_first:
        quiz = place(site, importer)

    ada = quiz.launch("student-1")
    assert ("It is light." in ada.page.text, "1 out of 2" in ada.page.text) == (True, True)
    assert "Try again" not in ada.page.text
    ada.follow("Ask for another look")
    ada.submit("Send request", {"message": "Light for its size."})
    quiz.launch("teacher").send("/appeals/1/reply", reply="Yes.", points="2")
    site.work()
    assert list(importer.sent().values()) == [2]
    assert len(graded_columns(site)) == before + 1

    absent = quiz.launch("student-2").page
    assert "answered elsewhere in your course" in absent.text
    assert not absent.soup.select("textarea")
