"""Keeps each student's delivery equal to their grade. Callers hold the quiz's lock."""

from collections.abc import Iterable, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session, joinedload, selectinload

from lti_app.clock import now
from lti_app.database import get_or_create
from lti_app.grades.totals import counting_attempt, gradebook_total
from lti_app.models import Answer, Attempt, Delivery, DeliveryState, Participant, Quiz
from lti_app.queue import Queue, wake

UNDELIVERED = (
    DeliveryState.WAITING,
    DeliveryState.HELD,
    DeliveryState.FAILED,
    DeliveryState.PAUSED,
)


def settle(session: Session, participant: Participant) -> None:
    """Call after anything that may change what the gradebook should show for this student."""
    if not participant.student.in_lms:
        return
    _settle(session, get_or_create(session, Delivery, participant_id=participant.id))


def _settle(session: Session, delivery: Delivery) -> None:
    participant = delivery.participant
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
    delivery.attempt_id, delivery.earned, delivery.possible = owed
    send_again(session, delivery)


def settle_answers(session: Session, answers: Iterable[Answer]) -> None:
    _settle_each(session, {answer.attempt.participant_id for answer in answers})


def settle_quiz(session: Session, quiz: Quiz) -> None:
    _settle_each(session, set(session.scalars(select(Participant.id).filter_by(quiz_id=quiz.id))))


def _settle_each(session: Session, unsettled: set[int]) -> None:
    """Settle the participants with these ids, in few queries."""
    deliveries = session.scalars(
        select(Delivery)
        .where(Delivery.participant_id.in_(unsettled))
        .options(
            joinedload(Delivery.participant)
            .selectinload(Participant.attempts)
            .selectinload(Attempt.answers)
        )
    )
    for delivery in deliveries.all():
        _settle(session, delivery)
        unsettled.remove(delivery.participant_id)
    for participant_id in unsettled:
        settle(session, session.get_one(Participant, participant_id))


def participants_with_work(session: Session, quiz: Quiz) -> Sequence[Participant]:
    """Everyone in the quiz, loaded with all that their totals need."""
    return session.scalars(
        select(Participant)
        .filter_by(quiz_id=quiz.id)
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


def deliveries_of(session: Session, quiz: Quiz, *states: DeliveryState) -> Sequence[Delivery]:
    return session.scalars(
        select(Delivery)
        .join(Delivery.participant)
        .where(Participant.quiz_id == quiz.id, Delivery.state.in_(states))
        .options(selectinload(Delivery.participant).selectinload(Participant.student))
        .order_by(Delivery.id)
    ).all()
