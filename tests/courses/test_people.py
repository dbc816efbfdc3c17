import pytest

from lti_app.courses.roster import not_submitted
from lti_app.models import Quiz
from tests.support.site import ICE


@pytest.mark.both_manners
def test_the_whole_roster_shows_who_has_not_submitted(site):
    site.lms.add_students(100)
    quiz = site.place_quiz()
    quiz.launch("assistant")
    quiz.submit("student-1", ICE[1])
    site.work()

    def waiting():
        with site.database() as session:
            return [person.name for person in not_submitted(session, session.get(Quiz, quiz.id))]

    assert "Student 124" in waiting()
    assert not {"Ada Acorn", "Asa Assistant", "Tess Teacher", "Test Student"} & set(waiting())

    site.lms.unenrol("student-2")
    teacher = quiz.launch("teacher")
    teacher.follow("People")
    teacher.submit("Read the roster again")
    site.work()
    assert "Ben Bracken" not in waiting()

    site.lms.add_fault("down")
    teacher.submit("Read the roster again")
    site.work()
    assert "could not be read" in teacher.reload().text
    assert "Student 124" in waiting()


@pytest.mark.parametrize("manner", ["moodle"])
def test_a_moodle_teacher_names_assistants_and_cannot_be_named_one(site):
    quiz = site.place_quiz()
    assistant = quiz.launch("assistant")
    assert "Make assistant" not in assistant.follow("People").text

    teacher = quiz.launch("teacher")
    teacher.follow("People")
    assert "Asa Assistant is now an assistant" in teacher.submit("Make assistant").text
    # Without a new launch.
    assert assistant.visit(f"/quizzes/{quiz.id}/edit").status == 403
    assert assistant.visit(f"/quizzes/{quiz.id}/results").status == 200
    teacher.submit("Make teacher")
    assert assistant.visit(f"/quizzes/{quiz.id}/edit").status == 200
