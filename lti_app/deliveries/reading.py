"""Reads a quiz's column again, so that pages follow what was done in the LMS meanwhile."""

import logging
from contextlib import closing, suppress
from datetime import timedelta

from sqlalchemy import update
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.db.database import Database
from lti_app.db.leases import Backlog
from lti_app.db.locks import lock_quiz
from lti_app.db.queue import Queue, wake
from lti_app.deliveries.columns import can_read_grade, is_hidden_from_results
from lti_app.grades.history import record
from lti_app.grades.settling import (
    GAP_BETWEEN_SCORES,
    deliveries_of,
    pause,
    send_again,
    stray_scores,
)
from lti_app.lti.failures import LmsFailure
from lti_app.lti.services import Result, Services
from lti_app.models import Delivery, DeliveryState, Quiz

log = logging.getLogger(__name__)

COLUMNS = Backlog(Quiz, Quiz.column_due_at, timedelta(minutes=2))


def request_reading(session: Session, quiz: Quiz) -> None:
    """The caller holds the lock."""
    if quiz.line_item_url:
        quiz.column_due_at = now()
        wake(session, Queue.DELIVERY)


def read_next_column(database: Database) -> bool:
    """Read one column that has been asked for. Returns whether there was one."""
    with database() as session:
        if (lease := COLUMNS.claim_next(session)) is None:
            return False
        session.commit()
        # No failure is tried again: no score waits on it, and the teacher's next launch asks anew.
        try:
            _read_column(session, lease.row)
        except LmsFailure as failure:
            log.warning("The column of quiz %d: %s", lease.row_id, failure)
        except Exception:
            log.exception("The column of quiz %d could not be read", lease.row_id)
        session.rollback()
        lease.release(session)
        session.commit()
    return True


def services_for(session: Session, quiz: Quiz) -> Services:
    platform = quiz.platform or quiz.course.platform
    assert platform, "every launch names its platform"
    return Services(session, platform, quiz.course.institution.product)


def note_line_item(session: Session, services: Services, quiz: Quiz, url: str) -> None:
    """Store the column's name and maximum, if the LMS will tell them. Scores go without."""
    quiz_id, scopes = quiz.id, quiz.course.scopes
    session.commit()
    with suppress(LmsFailure):
        label, maximum = services.read_line_item(url, scopes)
        same_column = update(Quiz).filter_by(id=quiz_id, line_item_url=url)
        session.execute(same_column.values(line_item_label=label, line_item_maximum=maximum))
        session.commit()


def _read_column(session: Session, quiz: Quiz) -> None:
    if not (url := quiz.line_item_url):
        return
    with closing(services_for(session, quiz)) as services:
        note_line_item(session, services, quiz, url)
        listed = [
            *stray_scores(session, quiz),
            *deliveries_of(session, quiz, DeliveryState.PAUSED, DeliveryState.KEPT),
        ]
        for delivery in listed:
            if services.connector.is_near_rate_limit:
                return
            _read_grade(session, services, delivery, url)
            session.commit()


def _read_grade(session: Session, services: Services, delivery: Delivery, url: str) -> None:
    participant, seen = delivery.participant, (delivery.revision, delivery.state)
    if delivery.leased_until > now() + GAP_BETWEEN_SCORES:
        return  # A score may be on its way.
    user_id, can_read = participant.student.lms_id, can_read_grade(session, participant)
    session.commit()
    found = services.read_result(url, user_id) if can_read else None
    lock_quiz(session, participant.quiz_id)
    if (delivery.revision, delivery.state) != seen or participant.quiz.line_item_url != url:
        return
    if found is None:
        # An empty result is no sign that such a student's grade was cleared.
        if delivery.state is DeliveryState.PAUSED and is_hidden_from_results(session, participant):
            send_again(session, delivery)
    elif delivery.state is DeliveryState.WITHDRAWN:
        _note_stray(session, delivery, found)
    else:
        _note_edited(session, delivery, found)


def _note_stray(session: Session, delivery: Delivery, found: Result) -> None:
    if found.share is not None and any(map(found.shows, delivery.expected_shares)):
        delivery.stray_share = found.share
    else:
        delivery.stray_share = None
        record(session, delivery.participant, "The score to clear has left the gradebook")


def _note_edited(session: Session, delivery: Delivery, found: Result) -> None:
    is_paused = delivery.state is DeliveryState.PAUSED
    if found.shows(delivery.share) or (
        is_paused and any(map(found.shows, delivery.expected_shares))
    ):
        send_again(session, delivery)
    elif not found.shows(delivery.found_share):
        # A page that shows the earlier grade must not give up this one.
        delivery.revision += 1
        if is_paused:
            pause(session, delivery, found.share)
        else:
            delivery.found_share = found.share
