from sqlalchemy import func, select

from grader import Model
from lti_app.grades.active_model import active_model
from lti_app.models import Attempt, CachedFeatures, FittedOn, Person
from lti_app.privacy.erasure import erase_student
from lti_app.retraining.training import train_next
from tests.support.strict_course import (
    activate,
    answered_quiz,
    mark_all,
    request_retraining,
    train,
    version_rows,
)


def erase(site, attempt_id):
    with site.database.begin() as session:
        if attempt := session.get(Attempt, attempt_id):
            erase_student(session, "Olive", session.get(Person, attempt.student_id))


def test_nothing_of_an_erased_student_comes_back_through_a_running_job_or_a_file(
    site, shortmark, tmp_path
):
    quiz = answered_quiz(site)
    mark_all(site, quiz)
    train(site)
    request_retraining(site)
    train_next(site.database, show=lambda *_: erase(site, quiz.attempts[0]))
    assert version_rows(site) == []
    train(site)
    with site.database() as session:
        kept = [session.scalar(select(func.count(t.id))) for t in (FittedOn, CachedFeatures)]
    assert kept == [18, 18]

    activate(site, 1)
    shortmark("model", "export", 1, 1, "--out", tmp_path / "old.zip")
    for attempt_id in quiz.attempts[1:3]:
        erase(site, attempt_id)
    train(site)
    page = quiz.launch("teacher").visit("/model").text
    assert "Version 1 can no longer be used, so the base model is grading" in page
    assert "Too few of the marks behind version 1 are here to refit it" in page
    with site.database() as session:
        assert active_model(session, 1).version == Model.base().version

    site.place_quiz(course_id=site.lms.add_course("Geology", students=1))
    refused = shortmark("model", "import", 2, tmp_path / "old.zip")
    assert refused.exit_code == 2 and "work has been erased" in refused.stderr
