"""Has workers look again at the drafts and scores that a change of terms can affect.

Settings, extensions and launches all move dates. Listening here means that none of them can
forget, and that workers need read only what is due.
"""

from sqlalchemy import ColumnElement, Connection, event, exists, inspect, select, update

from lti_app.core.clock import now
from lti_app.models.attempts import Attempt, Participant
from lti_app.models.base import Base
from lti_app.models.deliveries import Delivery
from lti_app.models.drafts import Draft
from lti_app.models.quizzes import Quiz

# Whether such an attempt counts turns on whether it is late: see `counting_attempt`.
HAS_RIVAL_DRAFT = exists().where(
    Attempt.participant_id == Participant.id, Attempt.from_draft, Attempt.number > 1
)


def follow_terms(connection: Connection, whose: ColumnElement[bool]) -> None:
    """Call for what no listener sees: a change to these participants' groups or extra time."""
    _recheck_drafts(connection, whose)
    theirs = Delivery.participant_id.in_(select(Participant.id).where(whose, HAS_RIVAL_DRAFT))
    stale = update(Delivery).where(theirs).values(is_stale=True, revision=Delivery.revision + 1)
    connection.execute(stale)


@event.listens_for(Quiz, "after_update")
def _follow_quiz(_mapper: object, connection: Connection, quiz: Quiz) -> None:
    if _changed(quiz, "terms"):
        follow_terms(connection, Participant.quiz_id == quiz.id)
    elif _changed(quiz, "lms_terms", "finalised_at", "takes_answers"):
        _recheck_drafts(connection, Participant.quiz_id == quiz.id)


@event.listens_for(Participant, "after_update")
def _follow_participant(_mapper: object, connection: Connection, participant: Participant) -> None:
    if _changed(participant, "extension", "lms_terms"):
        follow_terms(connection, Participant.id == participant.id)
    elif _changed(participant, "lms_attempts_used", "started_at"):
        _recheck_drafts(connection, Participant.id == participant.id)


def _recheck_drafts(connection: Connection, whose: ColumnElement[bool]) -> None:
    theirs = Draft.participant_id.in_(select(Participant.id).where(whose))
    connection.execute(update(Draft).where(theirs).values(due_at=now()))


def _changed(row: Base, *names: str) -> bool:
    return any(inspect(row).attrs[name].history.has_changes() for name in names)
