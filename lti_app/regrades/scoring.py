"""Drops a question, credits it to everyone, counts it again, or changes its points."""

from sqlalchemy.orm import Session

from lti_app.core.errors import Refusal
from lti_app.core.formatting import counted, number
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.database import lock_quiz
from lti_app.grades.history import record
from lti_app.grades.moves import Move
from lti_app.grades.settling import participants_with_work, settle
from lti_app.grades.totals import gradebook_total, total_of
from lti_app.models import Participant, Question, Scoring
from lti_app.quizzes.questions import pool_of
from lti_app.quizzes.values import MAX_POINTS, MIN_POINTS
from lti_app.regrades.previews import Preview, Shift, StudentChange, temporary_values

_VERBS = {
    Scoring.COUNTED: "counted again",
    Scoring.DROPPED: "dropped",
    Scoring.CREDITED: "credited to everyone",
}


class Rescoring:
    """A question's new scoring and points, and what they would do."""

    def __init__(
        self, session: Session, question: Question, scoring: Scoring, points: float
    ) -> None:
        _check(question, scoring, points)
        self.scoring, self.points = scoring, points
        self.description = _describe(question, scoring, points)
        everyone = participants_with_work(session, question.quiz)
        self.participants = [p for p in everyone if p.attempts or p.zeroed]
        before = {p: gradebook_total(p) for p in self.participants}
        totals = {attempt: total_of(attempt) for p in self.participants for attempt in p.attempts}

        # Attempts that do not count are compared too, as their students have seen them.
        def change(participant: Participant) -> StudentChange:
            move = Move(participant, before[participant], gradebook_total(participant))
            shifts = [Shift(each, totals[each], total_of(each)) for each in participant.attempts]
            return StudentChange(move, [shift for shift in shifts if shift.before != shift.after])

        repointed = [(each, "points", points) for each in pool_of(question)]
        with temporary_values([(question, "scoring", scoring), *repointed]):
            changes = [change(participant) for participant in self.participants]
            self.quiz_points = question.quiz.points
        basis = (question.id, question.scoring, question.points, scoring, points)
        self.preview = Preview(changes, basis)


def _check(question: Question, scoring: Scoring, points: float) -> None:
    if not MIN_POINTS <= points <= MAX_POINTS:
        raise Refusal(f"Give the points as a number from {MIN_POINTS} to {MAX_POINTS:,}.")
    if (scoring, points) == (question.scoring, question.points):
        raise Refusal("The question is already scored that way.")
    others = [each for each in question.quiz.questions if each is not question]
    if scoring is Scoring.DROPPED and all(each.scoring is Scoring.DROPPED for each in others):
        raise Refusal(
            "Without this question the quiz would have no points. Credit it to everyone instead."
        )


def _describe(question: Question, scoring: Scoring, points: float) -> str:
    changes = [_VERBS[scoring]] if scoring is not question.scoring else []
    if points != question.points:
        changes.append(f"changed from {number(question.points)} to {counted(points, 'point')}")
        changes[-1] += ", with the rest of its pool" * bool(question.pool)
    return f"Question {question.quiz.questions.index(question) + 1} {' and '.join(changes)}"


def apply_scoring(
    session: Session,
    actor: Actor,
    question: Question,
    scoring: Scoring,
    points: float,
    *,
    digest: str,
    confirmed: bool,
) -> str:
    """Make the change whose preview had this digest. Returns its line in the history."""
    actor.require(Permission.MANAGE)
    lock_quiz(session, question.quiz_id)
    rescoring = Rescoring(session, question, scoring, points)
    rescoring.preview.require_unchanged(digest)
    rescoring.preview.require_confirmation(confirmed)

    question.scoring = scoring
    for each in pool_of(question):
        each.points = points
    with session.no_autoflush:  # One write for the class keeps the lock short.
        for participant in rescoring.participants:
            settle(session, participant)
            record(session, participant, rescoring.description, actor)
    return rescoring.description
