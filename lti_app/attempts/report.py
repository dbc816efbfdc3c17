"""What a student is told about a whole attempt."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from sqlalchemy import distinct, func, select
from sqlalchemy.orm import Session

from lti_app.attempts.answer_form import load_participant, load_questions
from lti_app.attempts.news import in_order
from lti_app.core.clock import now
from lti_app.db.locks import lock_quiz
from lti_app.feedback.explaining import Feedback, Standing, explaining_assessment, feedback_on
from lti_app.grades.terms import reveals_references
from lti_app.grades.totals import (
    Total,
    counting_attempt,
    is_being_marked,
    is_held,
    sure_answers,
    total_of,
    waited_for,
)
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
    # Nothing of it is shown until a teacher releases it.
    is_held: bool = False
    # How many answers its score waits on.
    waits_for_teacher: int = 0
    gradebook: Gradebook | None = None
    sent_at: datetime | None = None

    @property
    def provisional(self) -> bool:
        return any(feedback.provisional for _, feedback in self.answers)

    @property
    def guesses(self) -> int:
        return sum(feedback.standing is Standing.GUESSED for _, feedback in self.answers)


def note_seen(session: Session, participant: Participant) -> None:
    """Call before showing a student any grade, and then show only those that are `is_seen`.

    From then on the grader cannot change them by itself. This commits, to free the lock.
    """
    key = participant.quiz_id, participant.student_id
    if any(map(_newly_seen, load_participant(session, *key).attempts)):
        quiz = participant.quiz
        lock_quiz(session, quiz.id)
        load_questions(session, quiz)
        for attempt in load_participant(session, *key).attempts:
            for row in _newly_seen(attempt):
                row.seen_at = now()
        session.commit()


def _newly_seen(attempt: Attempt) -> Sequence[Attempt | Answer]:
    if attempt.seen_at:
        return []
    if is_held(attempt):
        return [answer for answer in sure_answers(attempt) if not answer.seen_at]
    has_grade = any(
        answer.grade is not None or answer.question.scoring is Scoring.CREDITED
        for answer in attempt.answers
    )
    return [attempt] if has_grade else []


def seen_total(attempt: Attempt) -> Total | None:
    total = total_of(attempt) if attempt.seen_at else None
    return total if total and total.possible else None


def report_on(session: Session, attempt: Attempt) -> AttemptReport:
    note_seen(session, attempt.participant)
    answers, is_marking = in_order(attempt), is_being_marked(attempt)
    is_slow = is_marking and now() - attempt.submitted_at > SLOW_AFTER
    release = attempt.quiz.release

    is_partly_shown = any(answer.is_seen for answer in answers)
    if not is_partly_shown and (is_marking or release is not ReleasePolicy.EACH_WHEN_SURE):
        # Unless it is to be reviewed, an attempt is held only in name until marking has finished.
        may_yet_pass = is_marking and release is not ReleasePolicy.AFTER_REVIEW
        if is_held(attempt) and not may_yet_pass:
            return AttemptReport([(a, _held(a, Standing.HELD)) for a in answers], is_held=True)
        if is_marking:
            plain = [(answer, _held(answer, Standing.BEING_MARKED)) for answer in answers]
            return AttemptReport(plain, is_marking=True, is_slow=is_slow)

    reveals = reveals_references(session, attempt.quiz)
    provisional = _provisional(session, attempt)
    shown = [
        (answer, _held(answer, unseen))
        if not answer.is_seen and (unseen := _while_unseen(attempt, is_marking))
        else (answer, feedback_on(answer, reveals=reveals, provisional=answer in provisional))
        for answer in answers
    ]
    if not attempt.references_seen_at and any(feedback.references for _, feedback in shown):
        attempt.references_seen_at = now()
        session.commit()
    delivery = session.scalar(select(Delivery).filter_by(participant_id=attempt.participant_id))
    return AttemptReport(
        shown,
        total=seen_total(attempt),
        is_marking=is_marking,
        is_slow=is_slow,
        is_held=_while_unseen(attempt, is_marking) is Standing.HELD,
        waits_for_teacher=len(waited_for(attempt)),
        gradebook=_gradebook(attempt, delivery),
        sent_at=delivery.sent_at if delivery else None,
    )


def _while_unseen(attempt: Attempt, is_marking: bool) -> Standing | None:
    """How an answer stands whose grade is kept back, if nothing may be said of it either."""
    if is_marking:
        return Standing.BEING_MARKED
    says_nothing = is_held(attempt) and attempt.quiz.release is not ReleasePolicy.EACH_WHEN_SURE
    return Standing.HELD if says_nothing else None


def _held(answer: Answer, standing: Standing) -> Feedback:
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
    assessment = explaining_assessment(answer)
    return assessment is not None and not assessment.reasons and assessment.wording.kind.is_final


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
        case _ if delivery.is_stale:
            return Gradebook.ON_ITS_WAY
        case DeliveryState.SENT if Total(delivery.earned, delivery.possible) == total:
            return Gradebook.SENT
        case DeliveryState.WAITING | DeliveryState.SENT:
            return Gradebook.DELAYED if delivery.tries else Gradebook.ON_ITS_WAY
        case _:
            return Gradebook.NOT_THERE
