"""Keeps each student's delivery equal to their grade. Callers hold the quiz's lock."""

import threading
import time
from collections.abc import Iterable, Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, bindparam, exists, select, update
from sqlalchemy.orm import Session, joinedload, selectinload

from lti_app.core.clock import now
from lti_app.db.database import Database
from lti_app.db.locks import lock_quiz
from lti_app.db.queue import Queue, wake
from lti_app.db.reach import EVERYONE, Reach
from lti_app.db.rows import get_or_create, insert_those_absent, update_together
from lti_app.grades.history import record
from lti_app.grades.totals import counting_attempt, gradebook_total
from lti_app.models import Answer, Attempt, Delivery, DeliveryState, Participant, Person, Quiz
from lti_app.models.courses import UNMATCHED_PREFIX

# Moodle dates scores in whole seconds, and refuses two in the same one.
GAP_BETWEEN_SCORES = timedelta(seconds=1.1)
UNDELIVERED = (
    DeliveryState.WAITING,
    DeliveryState.HELD,
    DeliveryState.FAILED,
    DeliveryState.PAUSED,
)
# What settling may change, apart from the tries and their cause, which few deliveries have.
_SETTLED_COLUMNS = ("attempt_id", "earned", "possible", "revision", "state", "owed_since", "due_at")
# More students than this are settled by a worker, as SQLite's one lock would stop every course.
MAX_AT_ONCE = 100
_SETTLED_AT_ONCE = 50
# Those who wait for that lock ask for it ten times a second.
_PAUSE_SECONDS = 0.12
_settling = threading.Lock()
_DELIVERY = select(Delivery).filter_by(participant_id=bindparam("participant_id"))
_WITH_WORK = (
    select(Delivery)
    .where(Delivery.participant_id.in_(bindparam("ids", expanding=True)))
    .options(
        joinedload(Delivery.participant)
        .joinedload(Participant.attempts)
        .joinedload(Attempt.answers)
    )
)
_STALE = select(Participant.id).join(Delivery).where(Delivery.is_stale).limit(1)


def settle(session: Session, participant: Participant) -> None:
    """Call after anything that may change what the gradebook should show for this student."""
    if not participant.student.in_lms:
        return
    key = {"participant_id": participant.id}
    if delivery := session.scalar(_DELIVERY, key):
        _settle(session, delivery)
    elif gradebook_total(participant):
        _settle(session, get_or_create(session, Delivery, **key))


def _settle(session: Session, delivery: Delivery) -> None:
    participant, was_stale, delivery.is_stale = delivery.participant, delivery.is_stale, False
    total = gradebook_total(participant)
    if total is None:
        # A kept score can still be sent on a teacher's word, so it is withdrawn too.
        if delivery.state in (*UNDELIVERED, DeliveryState.KEPT):
            delivery.state = DeliveryState.WITHDRAWN
            delivery.revision += 1
        return

    attempt = counting_attempt(participant)
    owed = (attempt.id if attempt else None, total.earned, total.possible)
    is_unchanged = owed == (delivery.attempt_id, delivery.earned, delivery.possible)
    if is_unchanged and delivery.state is not DeliveryState.WITHDRAWN:
        return
    if was_stale and attempt and delivery.attempt_id not in (None, attempt.id):
        record(session, participant, f"Attempt {attempt.number} now counts")
    delivery.attempt_id, delivery.earned, delivery.possible = owed
    send_again(session, delivery)


def settle_answers(session: Session, answers: Iterable[Answer]) -> None:
    _settle_each(session, {answer.attempt.participant_id for answer in answers})


def settle_class(session: Session, participant_ids: set[int]) -> None:
    """Settle these now if they are few. Otherwise nothing is sent for them until a worker has."""
    if len(participant_ids) <= MAX_AT_ONCE:
        _settle_each(session, participant_ids)
        return
    _add_deliveries(session, participant_ids)
    theirs = update(Delivery).where(Delivery.participant_id.in_(participant_ids))
    session.execute(theirs.values(is_stale=True, revision=Delivery.revision + 1))
    wake(session, Queue.DELIVERY)


def settle_next(database: Database) -> bool:
    """Settle a few of the students whose deliveries are stale. Returns whether there were any."""
    if not _settling.acquire(blocking=False):
        return False
    try:
        with database() as session:
            if (quiz_id := session.scalar(_STALE.with_only_columns(Participant.quiz_id))) is None:
                return False
            lock_quiz(session, quiz_id)
            theirs = _STALE.where(Participant.quiz_id == quiz_id).limit(_SETTLED_AT_ONCE)
            _settle_each(session, set(session.scalars(theirs)))
            session.commit()
        time.sleep(_PAUSE_SECONDS)
        return True
    finally:
        _settling.release()


def _add_deliveries(session: Session, participant_ids: set[int]) -> None:
    without_delivery = (
        select(Participant.id)
        .join(Participant.student)
        .where(Participant.id.in_(participant_ids), ~Person.lms_id.startswith(UNMATCHED_PREFIX))
        .where(~exists().where(Delivery.participant_id == Participant.id))
    )
    rows = [{"participant_id": each} for each in session.scalars(without_delivery)]
    insert_those_absent(session, Delivery, rows)


def _settle_each(session: Session, participant_ids: set[int]) -> None:
    """Settle these participants, in the same few statements for any number."""
    if not participant_ids:
        return
    _add_deliveries(session, participant_ids)
    deliveries = session.scalars(_WITH_WORK, {"ids": list(participant_ids)}).unique().all()
    with session.no_autoflush:
        for delivery in deliveries:
            _settle(session, delivery)
    update_together([each for each in deliveries if session.is_modified(each)], *_SETTLED_COLUMNS)


def participants_with_work(
    session: Session, quiz: Quiz, *conditions: ColumnElement[bool]
) -> Sequence[Participant]:
    """Those in the quiz, loaded with all that their totals need."""
    return session.scalars(
        select(Participant)
        .where(Participant.quiz_id == quiz.id, *conditions)
        .options(
            selectinload(Participant.student),
            selectinload(Participant.attempts).selectinload(Attempt.answers),
        )
    ).all()


def send_again(session: Session, delivery: Delivery) -> None:
    if delivery.state is not DeliveryState.WAITING:
        delivery.owed_since = now()
    delivery.state = DeliveryState.WAITING
    delivery.revision += 1
    delivery.tries = 0
    delivery.cause = ""
    delivery.due_at = now()
    wake(session, Queue.DELIVERY)


def pause(session: Session, delivery: Delivery, found_share: float | None) -> None:
    delivery.state = DeliveryState.PAUSED
    delivery.found_share, delivery.stray_share = found_share, None
    change = "cleared this grade" if found_share is None else "entered another grade"
    delivery.cause = f"Someone has {change} in the gradebook."
    record(session, delivery.participant, f"Paused: {delivery.cause}")


def take_back(session: Session, participant: Participant) -> bool:
    """Withdraw a score that is not this student's. Returns whether a teacher must clear it."""
    delivery = get_or_create(session, Delivery, participant_id=participant.id)
    sent = [share for share in delivery.expected_shares if share is not None]
    if sent and delivery.state not in {DeliveryState.PAUSED, DeliveryState.KEPT}:
        delivery.stray_share = delivery.share if delivery.share in sent else sent[0]
        # The teacher is asked to clear the cell, which must not then pause the right score.
        delivery.expected_shares = [*sent, None]
    delivery.state, delivery.attempt_id = DeliveryState.WITHDRAWN, None
    delivery.revision += 1
    _settle(session, delivery)
    return delivery.is_stray


def edited_in_lms(session: Session, quiz: Quiz) -> set[int]:
    """The ids of the participants whose grade was found changed in the gradebook."""
    edited = deliveries_of(session, quiz, DeliveryState.PAUSED, DeliveryState.KEPT)
    return {delivery.participant_id for delivery in edited}


def stray_scores(session: Session, quiz: Quiz) -> list[Delivery]:
    return [d for d in deliveries_of(session, quiz, DeliveryState.WITHDRAWN) if d.is_stray]


def deliveries_of(
    session: Session, quiz: Quiz, *states: DeliveryState, reach: Reach = EVERYONE
) -> Sequence[Delivery]:
    return session.scalars(
        select(Delivery)
        .join(Delivery.participant)
        .where(Participant.quiz_id == quiz.id, Delivery.state.in_(states))
        .where(reach.has_student(Participant.student_id))
        .options(selectinload(Delivery.participant).selectinload(Participant.student))
        .order_by(Delivery.id)
    ).all()
