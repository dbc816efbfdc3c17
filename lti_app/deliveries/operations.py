"""What a teacher, or a launch, can do about scores that have not arrived."""

from sqlalchemy.orm import Session

from lti_app.actor import Actor
from lti_app.database import lock_quiz
from lti_app.deliveries.owing import deliveries_of, send_again
from lti_app.errors import Conflict
from lti_app.grades.history import record
from lti_app.models import Delivery, DeliveryState, Quiz
from lti_app.roles import Permission

_STUCK = (DeliveryState.WAITING, DeliveryState.HELD, DeliveryState.FAILED)


def resend(session: Session, actor: Actor, quiz: Quiz, only: Delivery | None = None) -> int:
    """Try one undelivered score again now, or all of them. Returns how many."""
    actor.require(Permission.MANAGE)
    lock_quiz(session, quiz.id)
    stuck = [d for d in deliveries_of(session, quiz, *_STUCK) if only in {None, d}]
    for delivery in stuck:
        send_again(session, delivery)
    return len(stuck)


def add_column(session: Session, actor: Actor, quiz: Quiz) -> None:
    resend(session, actor, quiz)
    quiz.creates_line_item = True


def keep_lms_score(
    session: Session, actor: Actor, delivery: Delivery, seen_revision: int | None = None
) -> None:
    _lock_choice(session, actor, delivery, seen_revision)
    delivery.state = DeliveryState.KEPT
    record(session, delivery.participant, "Kept the gradebook's own grade", actor)


def replace_lms_score(
    session: Session, actor: Actor, delivery: Delivery, seen_revision: int | None = None
) -> None:
    _lock_choice(session, actor, delivery, seen_revision)
    # Only the score that the teacher was shown is given up. Yet another pauses it again.
    delivery.expected_shares = [delivery.found_share]
    send_again(session, delivery)
    record(session, delivery.participant, "Chose to replace the gradebook's own grade", actor)


def _lock_choice(
    session: Session, actor: Actor, delivery: Delivery, seen_revision: int | None
) -> None:
    actor.require(Permission.MANAGE)
    lock_quiz(session, delivery.participant.quiz_id)
    is_as_seen = seen_revision in {None, delivery.revision}
    if not is_as_seen or delivery.state not in {DeliveryState.PAUSED, DeliveryState.KEPT}:
        raise Conflict("This score has changed since the page was loaded. Look at it again.")


def retry_held(session: Session, quiz: Quiz) -> None:
    """Whatever held these may have been put right in the LMS. The caller holds the lock."""
    for delivery in deliveries_of(session, quiz, DeliveryState.HELD):
        cause = delivery.cause
        send_again(session, delivery)
        # The teacher whose launch brought this about should still see why it was held.
        delivery.cause = cause


def change_line_item(session: Session, quiz: Quiz, url: str) -> None:
    """Send every score to the quiz's new column. The caller holds the lock."""
    if url == quiz.line_item_url:
        return
    # A reinstall in Moodle changes the query of the address, and not the column.
    is_same_column = url.partition("?")[0] == (quiz.line_item_url or "").partition("?")[0]
    quiz.line_item_url = url
    if is_same_column:
        for delivery in deliveries_of(session, quiz, *_STUCK):
            send_again(session, delivery)
        return
    for delivery in deliveries_of(session, quiz, *DeliveryState):
        delivery.expected_shares = list({*delivery.expected_shares, None})
        delivery.sent_attempt_ids = []
        if delivery.state is not DeliveryState.WITHDRAWN:
            send_again(session, delivery)
