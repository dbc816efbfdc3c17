"""What in a quiz still waits for a person, or for a worker."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, case, func, select
from sqlalchemy.orm import Session

from lti_app.appeals.operations import count_appeals
from lti_app.db.reach import EVERYONE, Reach
from lti_app.grades import conditions
from lti_app.marking.progress import MarkingProgress, Stage, progress_of
from lti_app.models import (
    Answer,
    Attempt,
    Delivery,
    DeliveryState,
    Participant,
    Quiz,
)
from lti_app.results.identical import differences


@dataclass(frozen=True)
class Waiting:
    grading: int
    sending: int
    held: int
    # So that "Release all" leaves out text that was submitted after the page was shown.
    last_held_answer_id: int
    # Flagged answers: those that have the grader's mark meanwhile, and those that have none.
    doubted: int
    unjudged: int
    appeals: int
    regrades: int
    undelivered: int
    paused: int
    # Scores that were taken back, and are still in the gradebook.
    stray: int
    differing: int
    differing_on_purpose: int
    marking: MarkingProgress

    @property
    def needs_a_person(self) -> bool:
        about_marks = (self.doubted, self.unjudged, self.appeals, self.regrades, self.differing)
        about_scores = (self.held, self.undelivered, self.paused, self.stray)
        return any((self.lacks_marks, *about_marks, *about_scores))

    @property
    def lacks_marks(self) -> bool:
        return self.marking.stage is Stage.MARKING and not self.marking.quiz.finalised_at

    @property
    def needs_a_worker(self) -> bool:
        return bool(self.grading or self.sending)


def what_waits(session: Session, quiz: Quiz, reach: Reach = EVERYONE) -> Waiting:
    grading, doubted, unjudged, regrades = session.execute(
        conditions.counted_answers(
            quiz,
            _count(conditions.UNMARKED & Answer.assessment_id.is_(None)),
            _count(conditions.FLAGGED & ~conditions.UNJUDGED),
            _count(conditions.UNJUDGED),
            _count(conditions.WOULD_MOVE),
        ).where(reach.has_attempt(Answer.attempt_id))
    ).one()
    newest = select(func.max(Answer.id)).where(Answer.attempt_id == Attempt.id).scalar_subquery()
    held, last_held_answer_id = session.execute(
        conditions.held_attempts(quiz, func.count(), func.max(newest)).where(
            reach.has_student(Participant.student_id)
        )
    ).one()
    is_waiting = Delivery.state == DeliveryState.WAITING
    is_stuck = Delivery.state.in_([DeliveryState.HELD, DeliveryState.FAILED])
    sending, undelivered, paused, stray = session.execute(
        select(
            _count(Delivery.is_stale | (is_waiting & (Delivery.cause == ""))),
            _count(is_stuck | (is_waiting & (Delivery.cause != ""))),
            _count(Delivery.state == DeliveryState.PAUSED),
            _count((Delivery.state == DeliveryState.WITHDRAWN) & Delivery.stray_share.is_not(None)),
        )
        .join_from(Delivery, Participant)
        .where(Participant.quiz_id == quiz.id, reach.has_student(Participant.student_id))
    ).one()
    on_purpose = Counter(difference.on_purpose for difference in differences(session, quiz, reach))
    return Waiting(
        grading=grading,
        sending=sending,
        held=held,
        last_held_answer_id=last_held_answer_id or 0,
        doubted=doubted,
        unjudged=unjudged,
        appeals=count_appeals(session, quiz, replied=False, reach=reach),
        regrades=regrades,
        undelivered=undelivered,
        paused=paused,
        stray=stray,
        differing=on_purpose[False],
        differing_on_purpose=on_purpose[True],
        marking=progress_of(session, quiz),
    )


def may_need_regrade(session: Session, quiz: Quiz) -> bool:
    """Whether a regrade would move a grade, or the grader has yet to find out."""
    moving = conditions.counted_answers(quiz, Answer.id).where(conditions.WOULD_MOVE)
    is_learning = any(question.learning_due_at for question in quiz.questions)
    return is_learning or session.scalar(moving.limit(1)) is not None


def _count(condition: ColumnElement[Any]) -> ColumnElement[int]:
    return func.count(case((condition, 1)))
