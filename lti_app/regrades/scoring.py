"""Drops a question, credits it to everyone, counts it again, or changes its points."""

from collections import defaultdict
from typing import Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.core.errors import Refusal
from lti_app.core.formatting import counted, number
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.locks import lock_quiz
from lti_app.grades.conditions import DOUBTED, GRADE, all_answers, has_been_seen
from lti_app.grades.history import HistoryLine, record_lines
from lti_app.grades.moves import Move
from lti_app.grades.settling import settle_class
from lti_app.grades.totals import gradebook_total, sum_up
from lti_app.models import Answer, Attempt, Base, Participant, Question, Scoring
from lti_app.quizzes.questions import pool_of
from lti_app.quizzes.values import MAX_POINTS, MIN_POINTS
from lti_app.regrades.previews import Preview, Shift, temporary_values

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
        self._values: list[tuple[Base, str, Any]] = [(question, "scoring", scoring)]
        self._values += [(each, "points", points) for each in pool_of(question)]
        attempts, may_move = _attempts(session, question)
        before = {key: sum_up(grades) for key, grades in attempts.items()}
        # Attempts that do not count are compared too, as their students have seen them.
        with temporary_values(self._values):
            shifts = [
                Shift(key.participant_id, key.id, None, before[key], after, key.is_seen)
                for key, grades in attempts.items()
                if (after := sum_up(grades)) != before[key]
            ]
            self.quiz_points = question.quiz.points
        zeroed = select(Participant.id).filter_by(quiz_id=question.quiz_id, zeroed=True)
        may_move |= set(session.scalars(zeroed))
        self.participant_ids = {key.participant_id for key in attempts} | may_move
        shown = [(shift.attempt_id, shift.before, shift.after) for shift in shifts]
        basis = (question.id, question.scoring, question.points, scoring, points, shown)
        self.preview = Preview(shifts, self._move_of, may_move=may_move, basis=basis)

    def _move_of(self, participant: Participant) -> Move:
        before = gradebook_total(participant)
        with temporary_values(self._values):
            return Move(participant, before, gradebook_total(participant))


class _Attempt(NamedTuple):
    id: int
    participant_id: int
    is_seen: bool


def _attempts(
    session: Session, question: Question
) -> tuple[dict[_Attempt, list[tuple[Question, float | None]]], set[int]]:
    """Each attempt's grades, and the participants whose answer to this question is in doubt."""
    questions = {each.id: each for each in question.quiz.questions}
    is_in_doubt = (Answer.question_id == question.id) & DOUBTED
    query = all_answers(question.quiz, Answer.question_id, GRADE, is_in_doubt)
    query = query.add_columns(Attempt.id, Attempt.participant_id, has_been_seen())
    attempts, doubted = defaultdict(list), set()
    for question_id, grade, is_doubted, *rest in session.execute(
        query.join(Answer.attempt).order_by(Answer.id)
    ):
        attempts[attempt := _Attempt._make(rest)].append((questions[question_id], grade))
        if is_doubted:
            doubted.add(attempt.participant_id)
    return attempts, doubted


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
    lines = [HistoryLine(each, rescoring.description) for each in sorted(rescoring.participant_ids)]
    record_lines(session, lines, actor)
    settle_class(session, rescoring.participant_ids)
    return rescoring.description
