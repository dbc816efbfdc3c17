"""The teachers' marks that the grader learns from."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from sqlalchemy import ColumnElement, Row, select
from sqlalchemy.orm import Session, selectinload

from grader import types
from grader.stopping.entries import MAX_OTHER_QUESTIONS, OTHER_MARKS
from lti_app.grades.opinions import stored_opinions
from lti_app.grades.rubrics import Rubric, share_today
from lti_app.models import Answer, Mark, Opinion, Question, Scoring

# An answer that has outlived this many workers goes to the teacher instead.
MAX_GRADING_TRIES = 4
# Any other answer might crash the grader, and with it the grading of all that learn from its mark.
IS_SAFE_TO_READ = Answer.grading_due_at.is_(None) & (Answer.grading_tries <= MAX_GRADING_TRIES)
# A student may be waiting while the marked answers from other quizzes are read.
MAX_TRAVELLING_MARKS, MAX_TRAVELLING_CHARACTERS = 300, 60_000


def marks_in_force(session: Session, *conditions: ColumnElement[bool]) -> Sequence[Row[Any]]:
    """Those that may teach, oldest first."""
    return session.execute(
        select(Answer.question_id, Answer.text, Answer.text_hash)
        .add_columns(Mark.id, Mark.source_id, Mark.share, Mark.ticks)
        .join(Answer.mark)
        .where(~Mark.personal, IS_SAFE_TO_READ, *conditions)
        .order_by(Mark.id)
    ).all()


def as_examples(
    session: Session, question: Question, marks: Sequence[Row[Any]]
) -> list[types.MarkedAnswer]:
    """Each decision once for each text that it covers, as the question's rubric has it today."""
    is_marked = Opinion.text_hash.in_({row.text_hash for row in marks})
    opinions = stored_opinions(session, question, is_marked) if marks else {}
    asked, rubric = question.wording.for_grader(), Rubric.of(question.wording)
    decisions: dict[tuple[int, str], Row[Any]] = {}
    for row in marks:
        decisions.setdefault((row.source_id or row.id, row.text_hash), row)
    return [
        types.MarkedAnswer(
            asked,
            row.text,
            share_today(rubric, row.ticks, row.share),
            opinion=opinions[row.text_hash].for_grader() if row.text_hash in opinions else None,
            ticks=rubric.for_grader(row.ticks) if rubric else (),
        )
        for row in decisions.values()
    ]


def marks_from_twins(
    session: Session, twins: Sequence[Question], own: Sequence[Row[Any]]
) -> list[Row[Any]]:
    """The newest mark on each text that has none of the question's own."""
    ids = [twin.id for twin in twins if twin.scoring is Scoring.COUNTED]
    marks = marks_in_force(session, Answer.question_id.in_(ids)) if ids else []
    newest = {row.text_hash: row for row in marks}
    for row in own:
        newest.pop(row.text_hash, None)
    rows = sorted(newest.values(), key=lambda row: -row.id)[:MAX_TRAVELLING_MARKS]
    totals = zip(rows, accumulate(len(row.text) for row in rows), strict=True)
    return [row for row, total in totals if total <= MAX_TRAVELLING_CHARACTERS][::-1]


def other_examples(session: Session, question: Question) -> list[types.MarkedAnswer]:
    """An even share of the examples of each other marked question in the quiz."""
    is_marked = select(Answer.id).where(Answer.question_id == Question.id).join(Answer.mark)
    others = session.scalars(
        select(Question)
        .filter_by(quiz_id=question.quiz_id, scoring=Scoring.COUNTED)
        .where(Question.id != question.id, is_marked.exists())
        .options(selectinload(Question.wordings))
        .order_by(Question.id)
        .limit(MAX_OTHER_QUESTIONS)
    ).all()
    marks = marks_in_force(session, Answer.question_id.in_([other.id for other in others]))
    shares = (
        as_examples(session, other, [row for row in marks if row.question_id == other.id])
        for other in others
    )
    return [marked for share in shares for marked in share[: OTHER_MARKS // len(others)]]
