"""Ends a quiz's provisional status. It changes no grade and releases nothing."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.attempts.collecting import waiting_drafts
from lti_app.closing.zeros import absentees, extended_until
from lti_app.core.clock import now
from lti_app.core.errors import Refusal
from lti_app.core.formatting import counted
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.locks import lock_quiz
from lti_app.grades.history import record
from lti_app.grades.settling import stray_scores
from lti_app.grades.terms import attempts_left
from lti_app.models import Opinion, Participant, Quiz
from lti_app.results.waiting import what_waits
from lti_app.second_reader.status import count_opinions


def left_undone(session: Session, quiz: Quiz) -> list[str]:
    """What finalising now would leave as it is, in sentences."""
    waiting = what_waits(session, quiz)
    everyone = session.scalars(select(Participant).filter_by(quiz_id=quiz.id)).all()
    extended = sum(attempts_left(each) != 0 for each in everyone if extended_until(each))
    unread = count_opinions(session, Quiz.id == quiz.id, Opinion.due_at.is_not(None))
    lines = [
        (extended, "student has", "students have", "time left, and no more work is taken"),
        (len(waiting_drafts(session, quiz)), "saved draft is", "saved drafts are", "not submitted"),
        (waiting.grading, "answer is", "answers are", "still being graded"),
        (unread, "answer is", "answers are", "still to be read by the second reader"),
        (
            waiting.unjudged,
            "answer has",
            "answers have",
            "no grade. That is not a zero: no score is sent for such an attempt until it is marked",
        ),
        (
            waiting.marking.marks_left,
            "more mark is",
            "more marks are",
            "likely to be needed for your tolerance",
        ),
        (waiting.doubted, "flagged answer keeps", "flagged answers keep", "the grader's mark"),
        (waiting.appeals, "appeal has", "appeals have", "no reply"),
        (waiting.regrades, "grade is", "grades are", "not regraded"),
        (
            waiting.differing,
            "answer has",
            "answers have",
            "different grades for different students",
        ),
        (waiting.held, "attempt stays", "attempts stay", "held, from student and gradebook alike"),
        (waiting.undelivered + waiting.paused, "score is", "scores are", "not in the gradebook"),
        (
            len(stray_scores(session, quiz)),
            "score that was taken back is",
            "scores that were taken back are",
            "still to be cleared in the gradebook",
        ),
        (len(absentees(session, quiz, ())), "student has", "students have", "no attempt or zero"),
    ]
    return [f"{counted(count, one, many)} {rest}." for count, one, many, rest in lines if count]


def finalise(session: Session, actor: Actor, quiz: Quiz, *, leave_undone: bool) -> None:
    actor.require(Permission.MANAGE)
    lock_quiz(session, quiz.id)
    if quiz.finalised_at:
        return
    if not leave_undone and left_undone(session, quiz):
        raise Refusal(
            "Not finalised: some things are left undone. Deal with them, or tick the box."
        )
    quiz.finalised_at = now()
    _record_for_everyone(session, actor, quiz, "Quiz finalised")


def reopen(session: Session, actor: Actor, quiz: Quiz) -> None:
    actor.require(Permission.MANAGE)
    lock_quiz(session, quiz.id)
    if quiz.finalised_at:
        quiz.finalised_at = None
        _record_for_everyone(session, actor, quiz, "Quiz reopened")


def _record_for_everyone(session: Session, actor: Actor, quiz: Quiz, description: str) -> None:
    graded = select(Participant).filter_by(quiz_id=quiz.id)
    for each in session.scalars(
        graded.where(Participant.attempts.any() | Participant.zeroed)
    ).all():
        record(session, each, description, actor)
