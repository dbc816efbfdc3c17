"""Each pair takes the same two locks, and deadlocks unless it takes them in the same order."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import event, func, select, text, update

from lti_app.core.clock import now
from lti_app.courses.operations import move_original_here
from lti_app.courses.roster import read_next_roster
from lti_app.db.manager import COMMAND_LINE
from lti_app.imports.tasks import import_next
from lti_app.models import (
    Attempt,
    Course,
    CourseTraining,
    Membership,
    ModelVersion,
    Origin,
    Person,
    Question,
    Quiz,
    Upload,
    UploadKind,
    UploadState,
)
from lti_app.privacy.erasure import apply_retention, erase_student
from lti_app.quizzes.operations import delete_quiz
from lti_app.retraining import versions
from lti_app.retraining.retiring import check_next_version
from lti_app.retraining.training import train_next
from tests.support import strict_course
from tests.support.imports import ADA, march, moodle_report
from tests.support.site import ICE, wait_until
from tests.support.staff import actor

pytestmark = pytest.mark.needs_servers

WAITING = text(
    "SELECT count(*) FROM pg_stat_activity "
    "WHERE wait_event_type = 'Lock' AND datname = current_database()"
)


def race(site, gate, *runners):
    """Hold the gate's rows until the runners have queued in turn, then let them all go."""
    errors = []
    engine = site.database.kw["bind"]
    event.listen(engine, "handle_error", lambda each: errors.append(each.original_exception))

    def all_wait():
        with site.database() as session:
            return session.scalar(WAITING) + sum(run.done() for run in runs) >= len(runs)

    with ThreadPoolExecutor(len(runners)) as pool, site.database.begin() as session:
        assert session.scalars(gate.with_for_update(key_share=True)).all()
        runs = []
        for runner in runners:
            runs.append(pool.submit(runner))
            wait_until(all_wait, "it waits for a lock")
        assert not runs[0].done()
    assert not errors
    return [run.result() for run in runs]


def quiz_row(quiz_id):
    return select(Quiz.id).filter_by(id=quiz_id)


def count(site, model):
    with site.database() as session:
        return session.scalar(select(func.count(model.id)))


def erase(site, name="Ada Acorn"):
    with site.database.begin() as session:
        erase_student(session, "Olive", session.scalar(select(Person).filter_by(name=name)))


def give_model(site):
    """Only its row: nothing here grades with it."""
    with site.database.begin() as session:
        words = dict.fromkeys(["name", "encoders", "created_by", "checked_with"], "")
        version = ModelVersion(
            course_id=1, number=1, origin=Origin.TRAINED, file=b"", settings={}, **words
        )
        session.add(CourseTraining(course_id=1, active=version))


def activate(site):
    strict_course.activate(site, 0)


def roll_back(site):
    with site.database.begin() as session:
        versions.roll_back(session, COMMAND_LINE, session.get(Course, 1))


def retain(site):
    apply_retention(site.database, 30)


@pytest.mark.parametrize(
    ("remove", "change_model"), [(erase, activate), (erase, roll_back), (retain, activate)]
)
def test_removing_work_while_the_model_changes(site, monkeypatch, remove, change_model):
    quizzes = [site.place_quiz(), site.place_quiz()]
    for quiz in quizzes:
        quiz.submit("student-1", ICE[1])
    give_model(site)
    monkeypatch.setattr("lti_app.privacy.erasure.now", lambda: now() + timedelta(days=31))
    race(site, quiz_row(quizzes[0].id), lambda: remove(site), lambda: change_model(site))
    assert count(site, Attempt) == 0
    with site.database() as session:
        assert session.scalar(select(CourseTraining)).active is None


def test_erasing_while_a_refit_is_activated(site):
    quiz = strict_course.answered_quiz(site)
    strict_course.mark_all(site, quiz)
    strict_course.request_retraining(site)
    train_next(site.database)
    strict_course.activate(site, 1)
    with site.database.begin() as session:
        session.execute(update(ModelVersion).values(checked_with="older", file=b"", name="older"))
        # Learning would queue for the quiz before the job does.
        session.execute(update(Question).values(learning_due_at=None))
    assert check_next_version(site.database)
    with site.database() as session:
        name = session.get(Attempt, quiz.submit("student-11", "", "")).participant.student.name
    race(site, quiz_row(quiz.id), lambda: erase(site, name), lambda: train_next(site.database))
    with site.database() as session:
        assert session.scalar(select(CourseTraining)).active.origin is Origin.REFITTED


def test_erasing_a_student_who_is_launching(site):
    quiz = site.place_quiz()
    quiz.submit("student-1", ICE[1])
    race(site, quiz_row(quiz.id), lambda: erase(site), lambda: quiz.launch("student-1"))
    assert count(site, Attempt) == 0


def test_reading_the_roster_while_a_renamed_student_launches(site):
    quiz = site.place_quiz()
    person_id = site.person_id(quiz.launch("student-1"))
    with site.database.begin() as session:
        session.get(Person, person_id).name = "Ada Maiden"
    theirs = select(Membership.id).filter_by(person_id=person_id)
    _, student = race(
        site, theirs, lambda: read_next_roster(site.database), lambda: quiz.launch("student-1")
    )
    assert ICE[0] in student.page.text
    with site.database() as session:
        assert session.get(Course, 1).roster_read_at


def test_moving_an_original_into_its_copy_while_the_model_changes(site):
    original, copy = site.place_quiz(), site.place_quiz()
    give_model(site)
    with site.database.begin() as session:
        row = session.get(Quiz, copy.id)
        row.copied_from_id, row.awaits_confirmation = original.id, True

    def move():
        with site.database.begin() as session:
            return move_original_here(session, actor(session), session.get(Quiz, copy.id)).id

    assert race(site, quiz_row(copy.id), move, lambda: activate(site))[0] == original.id


def test_deleting_a_quiz_while_an_import_begins(site):
    quiz = site.place_quiz()
    read_next_roster(site.database)
    with site.database.begin() as session:
        session.add(
            Upload(
                course_id=1,
                quiz_id=quiz.id,
                uploader=actor(session).person,
                kind=UploadKind.ANSWERS,
                state=UploadState.STORING,
                name="report.csv",
                content=moodle_report((ADA, march(2), ICE[1], "-")),
                due_at=now(),
            )
        )

    def delete():
        with site.database.begin() as session:
            delete_quiz(session, actor(session), session.get(Quiz, quiz.id))

    race(site, quiz_row(quiz.id), delete, lambda: import_next(site.database))
    assert (count(site, Quiz), count(site, Upload)) == (0, 0)
