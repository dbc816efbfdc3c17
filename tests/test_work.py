"""One piece of work in trouble does not hold up the others."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from sqlalchemy import func, select, update

from lti_app import work
from lti_app.core.clock import now
from lti_app.db.locks import lock_quiz
from lti_app.db.queue import Queue
from lti_app.deliveries.sending import MAX_IN_FLIGHT, deliver_next
from lti_app.lti.services import Services
from lti_app.models import Delivery, Heartbeat
from lti_app.operating import heartbeats
from tests.support.assessing import assess
from tests.support.site import ICE, wait_until


def owe_scores(quiz, count):
    for number in range(1, count + 1):
        assess(quiz.site, quiz.submit(f"student-{number}", ICE[1]), 1)


def hold_up(monkeypatch, method, is_slow=lambda url: True):
    """Keep these calls to the LMS waiting. Returns those that wait, and what lets them go."""
    waiting, go, call = [], Event(), getattr(Services, method)

    def held(services, url, *arguments):
        if is_slow(url):
            waiting.append(url)
            go.wait(60)
        return call(services, url, *arguments)

    monkeypatch.setattr(Services, method, held)
    return waiting, go


def test_a_slow_lms_gets_only_some_threads_and_another_lms_is_served(site, monkeypatch):
    other = site.beside("canvas")
    other.install()
    slow_quiz, quiz = site.place_quiz(), other.place_quiz()
    owe_scores(slow_quiz, MAX_IN_FLIGHT + 1)
    owe_scores(quiz, 1)
    waiting, go = hold_up(monkeypatch, "read_result", lambda url: f"{site.lms.base_url}/" in url)
    with ThreadPoolExecutor(MAX_IN_FLIGHT) as pool:
        for _ in range(MAX_IN_FLIGHT):
            pool.submit(deliver_next, site.database, site.settings)
        wait_until(lambda: len(waiting) == MAX_IN_FLIGHT, "the slow LMS has its share")
        site.deliver()
        assert (quiz.score("student-1"), len(waiting)) == (2, MAX_IN_FLIGHT)
        go.set()
    site.deliver()
    assert len(site.lms.gradebook(slow_quiz.activity.id)) == MAX_IN_FLIGHT + 1


def test_one_worker_creates_a_column_and_holds_no_lock_meanwhile(site, monkeypatch):
    quiz = site.place_quiz(placement="link_selection")
    owe_scores(quiz, 2)
    waiting, go = hold_up(monkeypatch, "find_or_create_line_item")
    with ThreadPoolExecutor(2) as pool:
        for _ in range(2):
            pool.submit(deliver_next, site.database, site.settings)
        wait_until(lambda: waiting, "a worker asks for a column")
        with site.database.begin() as session:
            lock_quiz(session, quiz.id)
        assert not site.lms.received_scores()
        go.set()
    with site.database.begin() as session:
        session.execute(update(Delivery).values(leased_until=now()))
    site.deliver()
    assert (len(waiting), len(site.lms.received_scores())) == (1, 2)


def test_a_step_that_fails_leaves_the_others_to_finish(site, monkeypatch):
    quiz = site.place_quiz()
    owe_scores(quiz, 3)
    monkeypatch.setattr(work, "read_next_roster", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        site.deliver()
    assert len(site.lms.gradebook(quiz.activity.id)) == 3


def test_the_heartbeat_goes_on_during_one_long_step(site, monkeypatch):
    def long_step(database):
        started = now()
        with database() as session:
            beats = select(func.count()).where(Heartbeat.beat_at > started)
            wait_until(lambda: session.scalar(beats), "the heart beats", 30)
        return False

    for module in (work, heartbeats):
        monkeypatch.setattr(module, "EVERY_SECONDS", 0.05)
    monkeypatch.setattr(work, "learn_next", long_step)
    work.do_due_work(Queue.TRAINING, site.database, site.settings)
