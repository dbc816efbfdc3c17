import pytest
from sqlalchemy import select, update

from lti_app.core.clock import now
from lti_app.grades.active_model import active_model
from lti_app.models import Answer, Course, FittedOn, JobState, Question, RandomCheck, TrainingJob
from lti_app.retraining.jobs import schedule_next
from lti_app.retraining.leases import JobLease
from lti_app.retraining.marks import gather
from lti_app.retraining.training import MAX_TRIES, train_next
from tests.support.deployment import Deployment
from tests.support.site import wait_until
from tests.support.staff import mark
from tests.support.strict_course import (
    MARKED,
    activate,
    answered_quiz,
    as_table,
    job_row,
    mark_all,
    next_quiz,
    request_retraining,
    train,
    version_rows,
)


def let_the_lease_lapse(site):
    with site.database.begin() as session:
        unfinished = TrainingJob.due_at.is_not(None)
        session.execute(update(TrainingJob).where(unfinished).values(due_at=now()))


def test_only_teachers_decisions_in_force_are_learnt_from_and_too_few_are_refused(site):
    quiz = answered_quiz(site)
    admin = quiz.launch("admin")
    assert "this course has 0" in admin.send("/model/retrain").text

    mark(site, quiz.attempts[0], 1)
    corrected = mark(site, quiz.attempts[0], 0.5)
    mark(site, quiz.attempts[1], 0, personal=True)
    spread = mark(site, next_quiz(site).attempts[0], 0.5)
    with site.database() as session:
        found = gather(session, session.get(Course, 1))
    assert [(each.mark_id, each.example.marked.mark) for each in found] == [
        (corrected, 0.5),
        (spread, 0.5),
    ]

    for attempt in quiz.attempts:
        mark(site, attempt, 0.5, question=0)
        mark(site, attempt, 0.5, question=1)
    refused = admin.send("/model/retrain")
    assert refused.status == 400
    assert "All 21 marked answers have the same mark" in refused.text


def test_a_schedule_makes_a_candidate_and_a_new_mark_is_learnt_while_it_trains(site, shortmark):
    quiz = answered_quiz(site)
    assert "every 21 marks" in shortmark("model", "settings", 1, "--every", 21).output
    mark_all(site, quiz)
    train(site)
    assert version_rows(site) == []

    with site.database.begin() as session:
        for answer in session.scalars(select(Answer).filter_by(question_id=1)).all():
            session.add(RandomCheck(answer=answer, assessment=answer.assessment))
    mark(site, next_quiz(site).attempts[0], 0.5)
    assert schedule_next(site.database)
    assert not schedule_next(site.database)
    seen = []

    def watch(stage, *_):
        with site.database() as session:
            seen.append(session.scalar(select(Question.learning_due_at).filter_by(id=3)))

    assert train_next(site.database, show=watch)
    assert seen[0] is not None
    assert seen[-1] is None
    train(site)
    [version] = version_rows(site)
    assert (version.created_by, version.replaced) == ("Shortmark", None)
    tested = {name: each["count"] for name, each in version.report["comparisons"].items()}
    assert tested == {"answers": 21, "questions": 21, "next_term": 21, "sample": 10}
    with site.database() as session:
        assert len(session.scalars(select(FittedOn.mark_id)).all()) == 21


def test_a_cancelled_job_stores_nothing_and_one_that_keeps_dying_gives_up(site):
    quiz = answered_quiz(site)
    mark_all(site, quiz)
    admin = quiz.launch("admin")
    job = request_retraining(site)
    assert admin.send("/model/retrain").status == 409

    def cancel_once(stage, *_):
        if job_row(site, job).due_at:
            wait_until(lambda: stage in admin.visit("/model").text, "the page shows the stage")
            admin.submit("Cancel")

    train_next(site.database, show=cancel_once)
    assert job_row(site, job).state is JobState.CANCELLED

    job = request_retraining(site)
    for _ in range(MAX_TRIES):
        assert JobLease.claim(site.database)
        assert not JobLease.claim(site.database)
        let_the_lease_lapse(site)
    train(site)
    assert "Its worker stopped 3 times" in admin.visit("/model").text
    assert version_rows(site) == []


@pytest.mark.long
def test_a_killed_worker_leaves_the_active_model_and_the_job_starts_again(
    site, shortmark, environment, tmp_path
):
    site.place_quiz()
    for name, marked in (("first.csv", MARKED[2:]), ("more.csv", MARKED[:2])):
        (tmp_path / name).write_bytes(as_table(marked))
    shortmark("model", "upload", 1, tmp_path / "first.csv")
    shortmark("model", "retrain", 1)
    activate(site, 1)
    train(site)
    shortmark("model", "upload", 1, tmp_path / "more.csv")
    job = request_retraining(site)

    deployment = Deployment(environment, 0, tmp_path / "log")
    deployment.start("training")
    try:
        wait_until(lambda: job_row(site, job).state is JobState.RUNNING, "it starts", seconds=300)
    finally:
        deployment.kill("training")
    [active] = version_rows(site)
    assert job_row(site, job).state is JobState.RUNNING

    let_the_lease_lapse(site)
    train(site)
    assert (job_row(site, job).state, job_row(site, job).tries) == (JobState.DONE, 2)
    assert [version.settings["uploaded"] for version in version_rows(site)] == [18, 20]
    with site.database() as session:
        assert active_model(session, 1).version == active.name
