"""In an imported quiz that is placed, imported attempts come and go among a student's own."""

import pytest

from lti_app.models import ImportedStudent, Quiz, Terms
from tests.support.drafts import save
from tests.support.imports import ADA, BEN, ICE_ONLY, march, moodle_report
from tests.support.site import PlacedQuiz
from tests.support.students import boxes, rows, submit

BENS = (BEN, march(2), "Cold.", "")


@pytest.fixture
def quiz(site, importer):
    importer.run(moodle_report(BENS), ICE_ONLY)
    with site.database.begin() as session:
        row = session.get(Quiz, importer.quiz_id)
        row.terms, row.takes_answers = Terms(attempts=5), True
    site.user().launch(site.lms.add_quiz_url("teacher", 1)).send(f"/quizzes/{row.id}/place")
    activity = next(each for each in site.lms.activities(1) if each.custom["quiz"] == row.key)
    return PlacedQuiz(site, row.id, activity)


def import_for_ada(importer):
    importer.run(moodle_report(BENS, (ADA, march(2), "Imported.", "")))
    return rows(importer.site, ImportedStudent)[-1]


def unmatch(importer, imported):
    assert importer.teacher.send(f"/imported-students/{imported.id}/unmatch").status == 200


def test_a_draft_outlives_an_import_an_unmatching_and_a_matching(site, importer, quiz):
    student = quiz.launch("student-1")
    save(student.page, "Dens")
    imported = import_for_ada(importer)
    assert imported.quiz_id == quiz.id
    assert boxes(quiz.launch("student-1").page) == ["Dens"]
    unmatch(importer, imported)
    assert boxes(quiz.launch("student-1").page) == ["Dens"]
    match = f"{imported.id}:{site.person_id(student)}"
    assert importer.teacher.send(f"/quizzes/{quiz.id}/imports/matches", match=match).status == 200
    assert boxes(quiz.launch("student-1").page) == ["Dens"]


def test_a_student_can_submit_again_after_an_unmatching(importer, quiz):
    imported = import_for_ada(importer)
    assert submit(quiz.launch("student-1"), "Mass.").status == 200
    unmatch(importer, imported)
    assert submit(quiz.launch("student-1"), "Density.").status == 200
    assert ("Ada Acorn", 2, "Density.") in importer.answers()
