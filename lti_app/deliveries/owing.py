"""Keeps each student's delivery equal to their grade. Callers hold the quiz's lock."""

from collections.abc import Iterable, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session, selectinload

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
    delivery = get_or_create(session, Delivery, participant_id=participant.id)
    total = gradebook_total(participant)
    if total is None:
        if delivery.state in UNDELIVERED:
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
    for participant in {answer.attempt.participant for answer in answers}:
        settle(session, participant)


def settle_quiz(session: Session, quiz: Quiz) -> None:
    for participant in participants_with_work(session, quiz):
        settle(session, participant)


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
