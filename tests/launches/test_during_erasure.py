from sqlalchemy import event

from lti_app.launches import dispatch
from lti_app.models import Attempt, Person
from lti_app.privacy.erasure import erase_student
from tests.support.site import ICE
from tests.support.students import boxes, rows


def test_a_student_who_launches_while_being_erased_arrives_as_someone_new(site, monkeypatch):
    quiz = site.place_quiz()
    quiz.submit("student-1", ICE[1])
    person_id, enrol = site.person_id(quiz.launch("student-1")), dispatch.enrol

    def enrol_during_an_erasure(session, *arguments):
        erasure = site.exits.enter_context(site.database())
        erase_student(erasure, "Olive", erasure.get(Person, person_id))

        @event.listens_for(session.connection(), "before_cursor_execute")
        def commit_it_when_the_launch_would_wait(_connection, _cursor, statement, *_):
            if not statement.startswith("SELECT"):
                erasure.commit()

        return enrol(session, *arguments)

    monkeypatch.setattr(dispatch, "enrol", enrol_during_an_erasure)
    student = quiz.launch("student-1")
    assert (student.page.status, boxes(student.page)) == (200, [""])
    assert site.person_id(student) != person_id
    assert not rows(site, Attempt)
