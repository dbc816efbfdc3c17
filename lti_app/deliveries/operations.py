"""What a teacher, or a launch, can do about scores that have not arrived."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.core.errors import Conflict
from lti_app.core.formatting import number
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.locks import lock_quiz
from lti_app.deliveries.columns import column_maximum
from lti_app.deliveries.reading import request_reading
from lti_app.grades.history import record
from lti_app.grades.settling import deliveries_of, send_again
from lti_app.models import Delivery, DeliveryState, Participant, Quiz

STUCK = (DeliveryState.WAITING, DeliveryState.HELD, DeliveryState.FAILED)


def resend(session: Session, actor: Actor, quiz: Quiz, only: Delivery | None = None) -> int:
    """Try one undelivered score again now, or all of them. Returns how many."""
    actor.require(Permission.MANAGE)
    lock_quiz(session, quiz.id)
    stuck = [d for d in deliveries_of(session, quiz, *STUCK) if only in {None, d}]
    for delivery in stuck:
        send_again(session, delivery)
    return len(stuck)


def add_column(session: Session, actor: Actor, quiz: Quiz) -> None:
    resend(session, actor, quiz)
    quiz.creates_line_item |= quiz.line_item_url is None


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


def check_gradebook(session: Session, actor: Actor, quiz: Quiz) -> None:
    actor.require(Permission.MARK)
    lock_quiz(session, quiz.id)
    request_reading(session, quiz)


def dismiss_stray_score(session: Session, actor: Actor, delivery: Delivery) -> None:
    actor.require(Permission.MANAGE)
    lock_quiz(session, delivery.participant.quiz_id)
    if delivery.is_stray:
        delivery.stray_share = None
        delivery.revision += 1
        record(session, delivery.participant, "Took the score to clear off the list", actor)


def retry_held(session: Session, quiz: Quiz) -> None:
    """Whatever held these may have been put right in the LMS. The caller holds the lock."""
    for delivery in deliveries_of(session, quiz, DeliveryState.HELD):
        _retry(session, delivery)


def retry_refused(session: Session, participant: Participant) -> None:
    """A student who launches is enrolled, whatever the LMS said. The caller holds the lock."""
    refused = select(Delivery).filter_by(participant_id=participant.id, state=DeliveryState.FAILED)
    if delivery := session.scalar(refused):
        _retry(session, delivery)


def _retry(session: Session, delivery: Delivery) -> None:
    cause = delivery.cause
    send_again(session, delivery)
    # The teacher should see why it had stopped, until it has gone through.
    delivery.cause = cause


def offer_line_item(session: Session, quiz: Quiz, url: str) -> None:
    """A launch has named its activity's column. The caller holds the lock.

    Scores stay in a column that Shortmark has created, as in two they would count twice.
    """
    if quiz.creates_line_item and quiz.line_item_url and not _is_same_column(quiz, url):
        quiz.unused_line_item_url = url
    else:
        change_line_item(session, quiz, url)


def use_activitys_column(session: Session, actor: Actor, quiz: Quiz) -> None:
    actor.require(Permission.MANAGE)
    lock_quiz(session, quiz.id)
    if quiz.unused_line_item_url is None:
        raise Conflict("Scores already go to the activity's column.")
    change_line_item(session, quiz, quiz.unused_line_item_url)


def change_line_item(session: Session, quiz: Quiz, url: str) -> None:
    """Send the scores to this column, which is an activity's. The caller holds the lock."""
    quiz.creates_line_item, quiz.unused_line_item_url = False, None
    if url == quiz.line_item_url:
        return
    is_same_column = _is_same_column(quiz, url)
    quiz.line_item_url = url
    if is_same_column:
        for delivery in deliveries_of(session, quiz, *STUCK):
            send_again(session, delivery)
        return
    earlier_maximum = column_maximum(quiz)
    quiz.line_item_label = quiz.line_item_maximum = None
    request_reading(session, quiz)
    for delivery in deliveries_of(session, quiz, *DeliveryState):
        delivery.sent_attempt_ids, delivery.stray_share = [], None
        if delivery.state in {DeliveryState.PAUSED, DeliveryState.KEPT}:
            _ask_again(session, delivery, earlier_maximum)
            continue
        delivery.expected_shares = list({*delivery.expected_shares, None})
        if delivery.state is not DeliveryState.WITHDRAWN:
            send_again(session, delivery)


def _is_same_column(quiz: Quiz, url: str) -> bool:
    # A reinstall in Moodle changes the query of the address, and not the column.
    return url.partition("?")[0] == (quiz.line_item_url or "").partition("?")[0]


def _ask_again(session: Session, delivery: Delivery, earlier_maximum: float) -> None:
    """A teacher's own grade stayed in the earlier column, and ours must not take its place."""
    if delivery.found_share is None:
        delivery.cause = "This grade had been cleared in the earlier column."
    else:
        grade = f"{number(delivery.found_share * earlier_maximum)} / {number(earlier_maximum)}"
        delivery.cause = f"This grade had been changed to {grade} in the earlier column."
    delivery.state, delivery.found_share, delivery.expected_shares = DeliveryState.PAUSED, None, []
    delivery.revision += 1
    record(session, delivery.participant, f"Paused: {delivery.cause}")
