"""Applies the grader's newest assessments, and a changed rubric, where they wait for a teacher."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.core.formatting import number
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.locks import lock_quiz
from lti_app.db.queue import Queue, wake
from lti_app.grades.conditions import (
    GRADE,
    REGRADABLE,
    REVISED,
    UNJUDGED,
    Applied,
    Latest,
    counted_answers,
    has_been_seen,
    has_reasons,
)
from lti_app.grades.examples import MAX_GRADING_TRIES
from lti_app.grades.history import HistoryLine, record, record_lines
from lti_app.grades.learning import request_learning
from lti_app.grades.moves import Move
from lti_app.grades.settling import settle_class
from lti_app.grades.totals import Total, gradebook_total
from lti_app.models import Answer, Attempt, Base, Mark, Participant, Question, Quiz
from lti_app.regrades.previews import Preview, Shift, temporary_values

# Well within what either database lets one statement name.
_IDS_A_STATEMENT = 10_000


class Pending(NamedTuple):
    """An answer whose newest assessment is not applied, or whose ticks earn more or less."""

    answer_id: int
    participant_id: int
    attempt_id: int
    question_id: int
    mark_id: int | None
    latest_id: int
    grade: float | None
    new_grade: float
    is_seen: bool
    # It takes a doubt from an attempt that may be held for it.
    may_release: bool
    is_edited: bool
    is_new_model: bool
    model_version: str
    # Only an assessment that weighed an opinion has the grader's own mark beside it.
    had_opinion: bool
    has_opinion: bool


class Regrade:
    def __init__(self, session: Session, quiz: Quiz) -> None:
        self._quiz = quiz
        self.pending = {each.answer_id: each for each in _pending(session, quiz)}
        points = {question.id: question.points for question in quiz.questions}

        @cache
        def total(question_id: int, grade: float | None) -> Total | None:
            worth = points[question_id]
            return None if grade is None else Total(grade * worth, worth)

        rows = self.pending.values()
        self.shifts = {
            row.answer_id: Shift(
                *(row.participant_id, row.attempt_id, row.answer_id),
                *(total(row.question_id, row.grade), total(row.question_id, row.new_grade)),
                row.is_seen,
            )
            for row in rows
            if row.grade != row.new_grade
        }
        # These keep their grade, and get the newer explanation.
        self.unmoved = len(self.pending) - len(self.shifts)
        shown = [
            (row.answer_id, row.mark_id, row.latest_id, row.grade, row.new_grade) for row in rows
        ]
        self.preview = Preview(
            [*self.shifts.values()],
            self._move_of,
            may_move={row.participant_id for row in rows if row.may_release},
            basis=(shown, points, quiz.counting, quiz.release),
        )

    def rises(self, answer_id: int) -> bool:
        return answer_id in self.shifts and self.shifts[answer_id].direction > 0

    def cause_of(self, answer_id: int) -> str:
        """Why the newest assessment differs. It finishes "Regraded after ..."."""
        row = self.pending[answer_id]
        if row.mark_id:
            return "a change to the rubric that a teacher had ticked"
        causes = []
        if row.is_edited:
            causes.append("an edit to the question")
        if row.is_new_model:
            causes.append("a change of model")
        if row.has_opinion and not row.had_opinion:
            causes.append("the second reader's opinion")
        if row.had_opinion and not self._quiz.uses_second_reader:
            causes.append("switching the second reader off")
        return " and ".join(causes) or "learning from teachers' marks"

    def lines(self) -> dict[int, HistoryLine]:
        """For each grade's history, by the answer's id."""
        return {answer_id: self._line(row) for answer_id, row in self.pending.items()}

    def _line(self, row: Pending) -> HistoryLine:
        why = f"after {self.cause_of(row.answer_id)}"
        why += "" if row.mark_id else f" (model {row.model_version})"
        if shift := self.shifts.get(row.answer_id):
            done = f"Regraded from {number(shift.before.earned) if shift.before else 'no grade'}"
        else:
            done = "Explanation updated"
        return HistoryLine(row.participant_id, f"{done} {why}", row.answer_id, row.new_grade)

    def _move_of(self, participant: Participant) -> Move:
        def total_with(applied: Iterable[Answer]) -> Total | None:
            with temporary_values(map(self._update, applied)):
                return gradebook_total(participant)

        answers = [a for each in participant.attempts for a in each.answers if a.id in self.pending]
        rising = (answer for answer in answers if self.rises(answer.id))
        return Move(participant, total_with([]), total_with(answers), total_with(rising))

    def _update(self, answer: Answer) -> tuple[Base, str, Any]:
        """The row, the attribute and the value that regrade it."""
        if answer.mark and answer.mark.revised_share is not None:
            return answer.mark, "share", answer.mark.revised_share
        return answer, "assessment", answer.latest


def _pending(session: Session, quiz: Quiz) -> Iterator[Pending]:
    is_held = Attempt.seen_at.is_(None) & Attempt.released_at.is_(None)
    query = counted_answers(
        quiz,
        *(Answer.id, Attempt.participant_id, Answer.attempt_id, Answer.question_id),
        *(Answer.mark_id, Answer.latest_id, GRADE, func.coalesce(Mark.revised_share, Latest.mark)),
        has_been_seen(),
        is_held & has_reasons(Applied) & ~has_reasons(Latest),
        Latest.wording_id != Applied.wording_id,
        Latest.model_version != Applied.model_version,
        Latest.model_version,
        *(Applied.local_mark.is_not(None), Latest.local_mark.is_not(None)),
    )
    query = query.join(Answer.attempt).where(REGRADABLE | REVISED).order_by(Answer.id)
    session.flush()
    return map(Pending._make, session.connection().execute(query).all())


def _sources(session: Session, quiz: Quiz) -> list[object]:
    """All that a regrade is worked out from, read quickly. No assessment is ever edited."""
    ids = Answer.id, Answer.assessment_id, Answer.latest_id, Answer.mark_id
    rows = select(*ids, Mark.revised_share, Answer.seen_at.is_(None), Attempt.seen_at.is_(None))
    rows = rows.join(Answer.attempt).outerjoin(Answer.mark).order_by(Answer.id)
    questions = {each.id: (each.points, each.scoring) for each in quiz.questions}
    answers = session.connection().execute(rows.where(Answer.question_id.in_(questions))).all()
    return [questions, quiz.counting, quiz.release, answers]


def apply_regrade(
    session: Session, actor: Actor, quiz: Quiz, *, digest: str, only_rises: bool, confirmed: bool
) -> int:
    """Apply the regrade whose preview had this digest. Returns how many grades changed."""
    actor.require(Permission.MANAGE)
    # The slow part comes before the lock, and is repeated under it only if a grade has changed.
    sources, regrade = _sources(session, quiz), Regrade(session, quiz)
    lines = regrade.lines()
    lock_quiz(session, quiz.id)
    if _sources(session, quiz) != sources:
        lines = (regrade := Regrade(session, quiz)).lines()
    regrade.preview.require_unchanged(digest)
    if not only_rises:
        regrade.preview.require_confirmation(confirmed)

    applied = [row for key, row in regrade.pending.items() if not only_rises or regrade.rises(key)]
    # A few statements for the whole class keep the lock short.
    write = session.connection().execute
    for start in range(0, len(applied), _IDS_A_STATEMENT):
        some = applied[start : start + _IDS_A_STATEMENT]
        answers = Answer.id.in_([row.answer_id for row in some if not row.mark_id])
        write(update(Answer).where(answers).values(assessment_id=Answer.latest_id))
        marks = Mark.id.in_([row.mark_id for row in some if row.mark_id])
        write(update(Mark).where(marks).values(share=Mark.revised_share, revised_share=None))
    record_lines(session, [lines[row.answer_id] for row in applied], actor)
    session.expire_all()
    settle_class(session, {row.participant_id for row in applied})
    return sum(row.answer_id in regrade.shifts for row in applied)


def assess_again(session: Session, actor: Actor, quiz: Quiz) -> None:
    actor.require(Permission.MANAGE)
    lock_quiz(session, quiz.id)
    for question in quiz.questions:
        request_learning(session, question)

    # Learning passes over an answer that outlived its workers. It gets one more try, alone.
    given_up = counted_answers(quiz, Answer.id).where(
        UNJUDGED, Answer.grading_tries > MAX_GRADING_TRIES
    )
    for answer_id in session.scalars(given_up).all():
        answer = session.get_one(Answer, answer_id)
        answer.assessment = answer.latest = None
        answer.grading_tries, answer.grading_due_at = MAX_GRADING_TRIES - 1, now()
        record(session, answer, "Sent to the grader again", actor)
        wake(session, Queue.GRADING)


def questions_at_work(session: Session, quiz: Quiz) -> int:
    """How many of the quiz's questions the grader has yet to finish with."""
    has_ungraded = select(Answer).where(
        Answer.question_id == Question.id, Answer.grading_due_at.is_not(None)
    )
    at_work = Question.learning_due_at.is_not(None) | has_ungraded.exists()
    return len(session.scalars(select(Question.id).filter_by(quiz_id=quiz.id).where(at_work)).all())
