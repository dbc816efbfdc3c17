"""One short rush on real processes, during which everything goes wrong."""

from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import pytest
import requests
from redis import Redis
from sqlalchemy import func, update

from lti_app.cli.programs import WEB_THREADS
from lti_app.core.clock import now
from lti_app.db.queue import Queue, create_celery
from lti_app.grades.examples import MAX_GRADING_TRIES
from lti_app.models import (
    Answer,
    Attempt,
    Delivery,
    DeliveryState,
    Draft,
    Event,
    Opinion,
    Question,
    Quiz,
    Terms,
)
from tests.marking.rubrics import DENSE
from tests.second_reader.steps import end_the_wait
from tests.support.drafts import pass_minutes, save
from tests.support.exam import MINUTES, Candidate, place_exam
from tests.support.rush import Rush, start_post
from tests.support.site import ICE, OFF_TOPIC
from tests.support.staff import mark
from tests.support.students import form_fields

FATAL = "Ice floats because this sentence crashes the grader."


@pytest.fixture
def worker_app(environment, reader_environment):
    environment |= reader_environment
    environment |= {"FATAL_ANSWER": FATAL, "PYTHONPATH": str(Path(__file__).parents[2])}
    return "tests.support.fragile_worker"


def an_answer_kills_every_worker_that_reads_it(rush):
    rush.submit()
    (attempt_id,) = rush.submit(1, first=FATAL)
    deaths = rush.site.settings.home / "deaths"
    deaths.touch()
    for count in range(1, MAX_GRADING_TRIES + 1):
        rush.wait(lambda count=count: len(deaths.read_text()) >= count, "the answer kills a worker")
        with rush.site.database.begin() as session:
            # The first death takes the answer's batch with it.
            leased = Answer.grading_due_at > now() if count == 1 else Answer.text == FATAL
            session.execute(update(Answer).where(leased).values(grading_due_at=now()))
    rush.wait_until_settled()
    with rush.site.database() as session:
        answer = session.get(Attempt, attempt_id).answers[0]
        assert (answer.flagged, answer.grade) == (True, None)
    assert rush.quiz.score("student-3") is None
    # The grader must not go on to read it as an example.
    rush.mark(attempt_id, 0, 1.5)


def the_lms_has_a_bad_day(rush):
    lms = rush.site.lms
    for kind, cause in [("down", "not working"), ("throttled", "slow down")]:
        lms.add_fault(kind)
        rush.submit()
        rush.mark_any()
        rush.wait_for_failed_delivery(cause)
        lms.clear_faults()
    lms.rotate_keys()
    lms.revoke_tokens()
    lms.add_fault("accept_then_fail", times=2, services=["scores"])
    rush.submit()
    # It takes each score, but only after the worker has stopped waiting.
    lms.add_fault("slow", seconds=3, services=["scores"])
    rush.submit(1)
    rush.wait_for_failed_delivery("did not answer")
    rush.mark_any()
    lms.clear_faults()


def workers_are_killed_at_work(rush):
    def kill_graders():
        rush.wait(lambda: rush.count(Answer, Answer.grading_tries > 0) > taken, "one is grading")
        rush.kill_graders()

    taken = rush.count(Answer)
    rush.submit(first="Ice is full of little holes. " * 60, during=kill_graders)
    rush.expire_leases()

    rush.site.lms.add_fault("slow", seconds=1, services=["scores"])
    rush.mark_any()
    is_posting = func.json_array_length(Delivery.expected_shares) > 1
    rush.hurry_until(lambda: rush.count(Delivery, is_posting), "a score is on its way")
    rush.deployment.restart("delivery")
    rush.site.lms.clear_faults()
    rush.expire_leases()


def the_web_server_is_killed(rush):
    def kill():
        rush.wait(lambda: rush.count(Attempt) > before, "the first of them is stored")
        rush.deployment.restart("web")

    before = rush.count(Attempt)
    rush.submit(4, during=kill)
    rush.deployment.wait_for_web()
    rush.mark_any()


def redis_and_postgresql_restart(rush, servers):
    with Redis.from_url(servers.redis.url) as redis:
        rush.submit(1, during=redis.flushall)
    servers.redis.stop()
    try:
        rush.submit(1)
        rush.mark_any()
    finally:
        servers.redis.start()
    rush.submit(during=lambda: (servers.postgres.stop(), servers.postgres.start()))
    rush.expire_leases()
    rush.mark_any()


def tasks_come_twice(rush):
    def repeat():
        rush.wait(lambda: rush.count(Answer, Answer.grading_tries > 0) > taken, "one is grading")
        # With its lease gone, the second task takes the very work that the first is doing.
        rush.expire_leases()
        with create_celery(rush.site.settings) as celery, celery.connection_for_write() as broker:
            for queue in [*Queue, *Queue]:
                celery.send_task(queue.task, queue=queue.value, connection=broker)

    taken = rush.count(Answer)
    rush.submit(during=repeat)
    rush.mark_any()


def a_class_submits_as_the_quiz_locks(rush):
    """Sixty requests, sent on time, wait for a thread until the sweep has taken their drafts."""
    site, quiz = rush.site, rush.site.place_quiz(ICE, terms=Terms(attempts=1))
    *on_time, too_late = site.lms.add_students(61)
    pages = {student: quiz.launch(student).page for student in [*on_time, too_late]}
    for page in pages.values():
        assert save(page, OFF_TOPIC).ok

    # Connecting on time is not enough. These end after the lock, and hold every thread till then.
    late = form_fields(pages[too_late], ICE[1])
    slow = [start_post(site, pages[too_late].url, late, held_back=1) for _ in range(WEB_THREADS)]
    queued = []
    for number, student in enumerate(on_time):
        url, fields = pages[student].url, form_fields(pages[student], ICE[1]) | {"edits": 2}
        if number == 0:
            fields["more"] = "x" * 150_000  # As long as fifteen of the longest answers.
        if number % 10 == 9:
            url = url.replace("/take", "/draft")  # They type to the end, and never press Submit.
        queued.append(start_post(site, url, fields))
    with site.database.begin() as session:
        # The kernel's clock ticks in hundredths of a second at worst.
        locks_at = now() + timedelta(milliseconds=50)
        session.get(Quiz, quiz.id).terms = Terms(due_at=locks_at, locks_at=locks_at, attempts=1)

    rush.wait(lambda: rush.count(Attempt, Attempt.from_draft) == 61, "the sweep has every draft")
    rush.wait(lambda: quiz.score(on_time[0]) == 0, "the gradebook has a draft's score")
    assert [finish() for finish in slow] == [409] * WEB_THREADS
    assert sorted(finish() for finish in queued) == [200] * 6 + [303] * 54

    rush.wait(lambda: not rush.count(Draft, Draft.due_at.is_not(None)), "the sweep has finished")
    rush.wait_until_settled()
    gradebook = site.lms.gradebook(quiz.activity.id)
    assert {student: (grade.score, grade.attempts) for student, grade in gradebook.items()} == {
        **dict.fromkeys(on_time, (2, 1)),
        too_late: (0, 1),
    }
    in_quiz = Attempt.participant.has(quiz_id=quiz.id)
    assert rush.count(Attempt, in_quiz) == 61
    assert not rush.count(Attempt, in_quiz, Attempt.submitted_at > locks_at)


def an_exam_ends_as_processes_die(rush, reader):
    """With a timer, draws, every answer kind of the exam, a rubric and a second reader."""
    site, quiz = rush.site, place_exam(rush.site)
    candidates = [Candidate(quiz, each) for each in site.lms.add_students(8)]

    def at_random():
        return [rush.random.random() < 0.6 for _ in range(3)]

    def until_acknowledged(action, are_right):
        def is_acknowledged():
            with suppress(requests.RequestException):
                return action(are_right)

        rush.wait(is_acknowledged, "the web server has it")

    for candidate in candidates:
        candidate.open()
        assert candidate.type(at_random())
    reader.gate.clear()
    actions = [each.submit for each in candidates[:3]] + [each.type for each in candidates[3:]]
    posts = [rush.pool.submit(until_acknowledged, action, at_random()) for action in actions]
    posts[0].result()
    rush.deployment.restart("web")
    for post in posts:
        post.result()

    rush.wait(lambda: reader.bodies, "the second reader has been asked")
    rush.deployment.restart("opinions")
    reader.gate.set()
    pass_minutes(site, MINUTES + 1)
    in_exam = Attempt.participant.has(quiz_id=quiz.id)
    rush.wait(lambda: rush.count(Attempt, in_exam) == len(candidates), "every draft is taken")
    rush.kill_graders()
    with site.database() as session:
        (attempt,) = candidates[0].attempts(session)
        written = [each.question_id for each in attempt.answers].index(quiz.question_ids[0])
    mark(site, attempt.id, 0.5, question=written, ticked={DENSE})
    rush.expire_leases()
    with site.database.begin() as session:
        lost = update(Opinion).where(Opinion.due_at > now())
        session.execute(lost.values(due_at=now(), leased_until=None))

    busy = Opinion.due_at.is_not(None) | Opinion.weighing_due_at.is_not(None)
    rush.wait(lambda: not rush.count(Opinion, busy), "every opinion is weighed")
    learning = Question.learning_due_at.is_not(None)
    rush.wait(lambda: not rush.count(Question, learning), "all is learnt")
    end_the_wait(site)
    rush.hurry_until(lambda: len(site.lms.gradebook(quiz.activity.id)) == 8, "all have scores")
    rush.wait_until_settled()
    assert rush.count(Opinion, Opinion.mark.is_(None)) == 0
    with site.database() as session:
        assert session.get(Attempt, attempt.id).answers[written].grade == 0.5
        for candidate in candidates:
            candidate.stop()
            assert [quiz.score(candidate.id)] == pytest.approx(candidate.check(session))


@pytest.mark.long
def test_every_acknowledged_attempt_ends_with_one_grade_in_the_gradebook(
    deployed_site, servers, reader
):
    rush = Rush(deployed_site)
    an_answer_kills_every_worker_that_reads_it(rush)
    the_lms_has_a_bad_day(rush)
    workers_are_killed_at_work(rush)
    the_web_server_is_killed(rush)
    if servers:
        redis_and_postgresql_restart(rush, servers)
    tasks_come_twice(rush)
    rush.wait_until_settled()

    assert (deployed_site.settings.home / "deaths").read_text() == "x" * MAX_GRADING_TRIES
    assert rush.count(Attempt) == len(rush.acknowledged)
    assert rush.count(Delivery, Delivery.state == DeliveryState.SENT) == len(rush.acknowledged)
    gradebook = deployed_site.lms.gradebook(rush.quiz.activity.id)
    assert gradebook.keys() == rush.acknowledged.keys()
    with deployed_site.database() as session:
        for student_id, (attempt_id, texts) in rush.acknowledged.items():
            answers = session.get(Attempt, attempt_id).answers
            assert tuple(answer.text for answer in answers) == texts
            for answer in answers:
                assert answer.assessment.judged == (answer.text != FATAL)
                is_first = Event.description.regexp_match("^(Assessed|Could not be judged)")
                assert rush.count(Event, Event.answer_id == answer.id, is_first) == 1
                if answer.id in rush.marks:
                    assert answer.grade * answer.question.points == pytest.approx(
                        rush.marks[answer.id]
                    )
            earned = sum(answer.grade * answer.question.points for answer in answers)
            assert gradebook[student_id].score == pytest.approx(earned)
            assert gradebook[student_id].attempts == 1

    # These have quizzes and checks of their own, and share the processes to save starting more.
    a_class_submits_as_the_quiz_locks(rush)
    an_exam_ends_as_processes_die(rush, reader)
