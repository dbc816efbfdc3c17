"""What users stored with a release opens whole."""

from pathlib import Path

import pytest
from sqlalchemy import MetaData, select

from grader import Grader, Model, Question
from grader.courses.model import CourseModel
from lti_app.core.settings import Settings
from lti_app.db.database import open_database
from lti_app.db.migrating import migrate
from lti_app.db.queue import Queue
from lti_app.grades.active_model import active_model
from lti_app.grades.totals import gradebook_total
from lti_app.models import Answer, Participant
from lti_app.models import Question as StoredQuestion
from lti_app.operating.backup import restore
from lti_app.work import do_due_work


@pytest.fixture
def database(environment, backup):
    """As the release left it."""
    settings = Settings.from_environment(environment)
    restore(settings, backup)
    database = open_database(settings)
    yield database
    database.kw["bind"].dispose()


def contents(database, tables):
    with database() as session:
        return {
            table.name: session.execute(select(table).order_by(*table.primary_key)).all()
            for table in tables
        }


def grades(database):
    with database() as session:
        totals = {each.id: gradebook_total(each) for each in session.scalars(select(Participant))}
        return {
            "answers": {str(each.id): each.grade for each in session.scalars(select(Answer))},
            "gradebook": {str(key): each and each.earned for key, each in totals.items()},
        }


def test_migrating_keeps_every_row_and_every_grade(database, environment, recorded, dialect):
    schema = MetaData()
    schema.reflect(database.kw["bind"], only=lambda name, _: name != "alembic_version")
    before = contents(database, schema.tables.values())
    for name in ("attempts", "drafts", "marks", "appeals", "imported_students", "model_versions"):
        assert before[name]

    migrate(Settings.from_environment(environment))
    assert contents(database, schema.tables.values()) == before
    assert grades(database).items() <= recorded(f"{dialect}.grades.json").items()


def test_the_workers_carry_on_with_the_same_model_and_move_no_grade(
    database, shortmark, environment, recorded, dialect
):
    assert shortmark("migrate").exit_code == 0
    with database.begin() as session:
        assert active_model(session, 1).version.startswith("course-")
        for question in session.scalars(select(StoredQuestion)):
            question.learning_due_at = question.quiz.created_at
    do_due_work(Queue.TRAINING, database, Settings.from_environment(environment))

    with database() as session:
        assert not any(session.scalars(select(StoredQuestion.learning_due_at)))
    assert grades(database).items() <= recorded(f"{dialect}.grades.json").items()


def load(path: Path):
    if path.is_dir():
        return Model.load(path)
    return CourseModel.from_bytes(path.read_bytes(), path.name).model


@pytest.mark.parametrize("name", ["course-model.zip", "trained", "from-scratch"])
def test_a_model_marks_as_it_did(release, recorded, name):
    model, then = load(release / name), recorded("marks.json")[name]
    assert model.version == then["version"]
    moved = 0
    for prompt, reference, answer, mark, expected_mark in then["marks"]:
        (now,) = Grader(model).assess(Question(prompt, (reference,)), [answer])
        assert now.expected_mark == pytest.approx(expected_mark, abs=0.08)
        moved += now.mark != mark
    # The 8-bit export differs a little between machines, which can tip a borderline mark.
    assert moved <= 1
