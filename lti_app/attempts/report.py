"""What a student is told about a whole attempt."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from sqlalchemy import distinct, func, select
from sqlalchemy.orm import Session

from lti_app.attempts.answer_form import load_participant
from lti_app.core.clock import now
from lti_app.db.database import lock_quiz
from lti_app.feedback.explaining import Feedback, Standing, explaining_assessment, feedback_on
from lti_app.grades.terms import reveals_references
from lti_app.grades.totals import Total, awaits_opinions, counting_attempt, is_held, total_of
from lti_app.models import (
    Answer,
    Attempt,
    Delivery,
    DeliveryState,
    Mark,
    Participant,
    ReleasePolicy,
    Scoring,
)

# With fewer teacher's marks than this, all of a question's other grades are provisional.
MARKS_TO_SETTLE = 10
SLOW_AFTER = timedelta(seconds=30)


class Gradebook(StrEnum):
    """Where an attempt's score is."""

    OTHER_ATTEMPT_COUNTS = "other_attempt_counts"
    ON_ITS_WAY = "on_its_way"
    DELAYED = "delayed"
    # The gradebook is read only before a score, so what it holds since is not known.
    SENT = "sent"
    CHANGED_THERE = "changed_there"
    NOT_THERE = "not_there"


@dataclass(frozen=True)
class AttemptReport:
    answers: list[tuple[Answer, Feedback]]
    total: Total | None = None
    # The grader is still at work, and has been for longer than usual.
    is_marking: bool = False
    is_slow: bool = False
    is_held: bool = False
    gradebook: Gradebook | None = None
    sent_at: datetime | None = None

    @property
    def provisional(self) -> bool:
        return any(feedback.provisional for _, feedback in self.answers)

    @property
    def waits_for_teacher(self) -> bool:
        return any(f.standing is Standing.WAITS_FOR_TEACHER for _, f in self.answers)


def note_seen(session: Session, participant: Participant) -> None:
    """Call before showing a student any grade, and then show only attempts with a `seen_at`.

    From then on the grader cannot change a grade by itself. This commits, to free the lock.
    """
    key = participant.quiz_id, participant.student_id
    if any(map(_has_news, load_participant(session, *key).attempts)):
        lock_quiz(session, participant.quiz_id)
        for attempt in filter(_has_news, load_participant(session, *key).attempts):
            attempt.seen_at = now()
        session.commit()


def _has_news(attempt: Attempt) -> bool:
    if attempt.seen_at or is_held(attempt):
        return False
    return any(
        answer.grade is not None or answer.question.scoring is Scoring.CREDITED
        for answer in attempt.answers
    )


def seen_total(attempt: Attempt) -> Total | None:
    total = total_of(attempt) if attempt.seen_at else None
    return total if total and total.possible else None


def report_on(session: Session, attempt: Attempt) -> AttemptReport:
    note_seen(session, attempt.participant)
    answers = sorted(attempt.answers, key=lambda answer: answer.question.position)
    is_marking = any(map(_is_being_marked, answers)) or awaits_opinions(attempt)
    is_slow = is_marking and now() - attempt.submitted_at > SLOW_AFTER

    if not attempt.seen_at:
        # Unless it is to be reviewed, an attempt is held only in name until marking has finished.
        may_yet_pass = is_marking and attempt.quiz.release is not ReleasePolicy.AFTER_REVIEW
        if is_held(attempt) and not may_yet_pass:
            return AttemptReport(
                [(a, _without_grade(a, Standing.HELD)) for a in answers], is_held=True
            )
        standing = Standing.BEING_MARKED if is_marking else Standing.WAITS_FOR_TEACHER
        plain = [(answer, _without_grade(answer, standing)) for answer in answers]
        return AttemptReport(plain, is_marking=is_marking, is_slow=is_slow)

    reveals = reveals_references(session, attempt.quiz)
    provisional = _provisional(session, attempt)
    shown = [(a, feedback_on(a, reveals=reveals, provisional=a in provisional)) for a in answers]
    if not attempt.references_seen_at and any(feedback.references for _, feedback in shown):
        attempt.references_seen_at = now()
        session.commit()
    delivery = session.scalar(select(Delivery).filter_by(participant_id=attempt.participant_id))
    return AttemptReport(
        shown,
        total=seen_total(attempt),
        is_marking=is_marking,
        is_slow=is_slow,
        gradebook=_gradebook(attempt, delivery),
        sent_at=delivery.sent_at if delivery else None,
    )


def _is_being_marked(answer: Answer) -> bool:
    return answer.question.scoring is Scoring.COUNTED and not (answer.assessment or answer.mark)


def _without_grade(answer: Answer, standing: Standing) -> Feedback:
    is_dropped = answer.question.scoring is Scoring.DROPPED
    return Feedback(
        answer.text, answer.question.points, Standing.DROPPED if is_dropped else standing
    )


def _provisional(session: Session, attempt: Attempt) -> Sequence[Answer]:
    if attempt.quiz.finalised_at:
        return []
    # A mark counts once, however far it spread.
    decisions = func.count(distinct(func.coalesce(Mark.source_id, Mark.id)))
    settled = session.scalars(
        select(Answer.question_id)
        .join(Answer.mark)
        .where(Answer.question_id.in_([answer.question_id for answer in attempt.answers]))
        .where(~Mark.personal)
        .group_by(Answer.question_id)
        .having(decisions >= MARKS_TO_SETTLE)
    ).all()
    return [
        answer
        for answer in attempt.answers
        if answer.flagged or not (answer.question_id in settled or _is_final(answer))
    ]


def _is_final(answer: Answer) -> bool:
    said = explaining_assessment(answer)
    return said is not None and not said.reasons and said.wording.kind.is_final


def _gradebook(attempt: Attempt, delivery: Delivery | None) -> Gradebook | None:
    total = seen_total(attempt)
    if total is None:
        return None
    if counting_attempt(attempt.participant) is not attempt:
        return Gradebook.OTHER_ATTEMPT_COUNTS
    if delivery is None:
        return Gradebook.NOT_THERE
    match delivery.state:
        case DeliveryState.PAUSED | DeliveryState.KEPT:
            return Gradebook.CHANGED_THERE
        case DeliveryState.SENT if Total(delivery.earned, delivery.possible) == total:
            return Gradebook.SENT
        case DeliveryState.WAITING | DeliveryState.SENT:
            return Gradebook.DELAYED if delivery.tries else Gradebook.ON_ITS_WAY
        case _:
            return Gradebook.NOT_THERE
