from sqlalchemy import select

from lti_app.models import Base, Quiz, Terms
from tests.support.site import ICE

QUESTION = {"prompt": "Changed", "reference": "Changed", "points": "1"}


def titles(site):
    with site.database() as session:
        return list(session.scalars(select(Quiz.title).order_by(Quiz.id)))


def test_a_quiz_is_copied_and_can_be_deleted_only_without_attempts(site):
    taken = site.place_quiz(ICE, title="Taken")
    opened = site.place_quiz(ICE, title="Opened", terms=Terms(attempts=2))
    taken.submit("student-1", "It is lighter.")
    opened.launch("student-1")
    teacher = taken.launch("teacher")

    teacher.visit("/quizzes")
    assert ICE[0] in teacher.submit("Copy Taken").text
    teacher.visit("/quizzes")
    assert "will stop working" in teacher.follow("Delete Opened").text
    assert titles(site) == ["Taken", "Opened", "Copy of Taken"]
    teacher.submit("Delete the quiz")
    assert "cannot be deleted" in teacher.send(f"/quizzes/{taken.id}/delete").text
    assert titles(site) == ["Taken", "Copy of Taken"]

    choosing = site.user().launch(site.lms.add_quiz_url("teacher"))
    assert "will be placed as a copy" in choosing.page.text
    choosing.submit("Place in the course : Copy of Taken")
    assert site.lms.activities()[-1].title == "Copy of Taken"


def test_a_quiz_that_a_copied_course_still_names_cannot_be_deleted(site):
    quiz = site.place_quiz(ICE)
    [copied] = site.lms.activities(site.lms.copy_course())
    site.user().launch(site.lms.launch_url(copied.id, "teacher"))
    assert "has been copied" in quiz.launch("teacher").send(f"/quizzes/{quiz.id}/delete").text
    assert titles(site) == ["Week 1", "Week 1"]


def test_no_table_stands_in_the_way_of_deleting_a_quiz_without_attempts():
    deleted = {"quizzes", "questions", "wordings", "participants", "deliveries", "events"}
    only_with_attempts = {"attempts", "answers", "assessments"}
    in_the_way = [
        str(key.parent)
        for table in Base.metadata.tables.values()
        for key in table.foreign_keys
        if key.column.table.name in deleted
        and table.name not in deleted | only_with_attempts
        and not key.ondelete
    ]
    assert not in_the_way


def test_an_assistant_sees_the_list_and_changes_nothing(site):
    quiz = site.place_quiz(ICE)
    assistant = quiz.launch("assistant")
    page = assistant.visit("/quizzes")
    assert "Week 1" in page.text and not page.soup.select("main form, main .button")
    for path in ("copy", "delete", "settings", "questions/new", "extensions/new"):
        assert assistant.send(f"/quizzes/{quiz.id}/{path}", **QUESTION).status == 403


def test_a_designer_changes_a_quiz_until_it_is_taken_and_sees_no_student(site):
    quiz = site.place_quiz(ICE)
    student = site.person_id(quiz.launch("student-1"))
    teacher = quiz.launch("teacher")
    teacher.visit(f"/quizzes/{quiz.id}/extensions/new")
    teacher.submit("Save the extension", {"student": str(student), "attempts": "2"})
    name = site.lms.people()["student-1"].name
    assert name in teacher.page.text

    designer = quiz.launch("designer")
    designer.follow("Edit question 1")
    assert "Question saved" in designer.submit("Save", {"prompt": "Why?"}).text
    assert name not in designer.follow("Settings").text

    quiz.submit("student-1", "It is lighter.")
    assert designer.submit("Save settings", {"title": "Changed"}).status == 403
    for path in ("edit", "move", "remove"):
        assert designer.send(f"/questions/1/{path}", position="0", **QUESTION).status == 403
    assert designer.send("/questions/1/edit", action="try", answer="A", **QUESTION).status == 403
    assert designer.visit(f"/quizzes/{quiz.id}/extensions/new").status == 403
    page = designer.visit(f"/quizzes/{quiz.id}/edit")
    assert "only a teacher can change it" in page.text and "Edit question" not in page.text
