"""Applies the grader's newest assessments, and a changed rubric, where they wait for a teacher."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.core.formatting import number
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.database import lock_quiz
from lti_app.db.queue import Queue, wake
from lti_app.grades.conditions import REGRADABLE, REVISED, UNJUDGED, counted_answers
from lti_app.grades.examples import MAX_TRIES
from lti_app.grades.history import record
from lti_app.grades.learning import request_learning
from lti_app.grades.moves import Move
from lti_app.grades.settling import settle_answers
from lti_app.grades.totals import Total, gradebook_total
from lti_app.models import Answer, Attempt, Base, Participant, Question, Quiz
from lti_app.regrades.previews import Preview, Shift, StudentChange, temporary_values
from lti_app.results.students import load_participants


class Regrade:
    """The answers whose newest assessment is not applied, or whose ticks earn more or less."""

    def __init__(self, session: Session, quiz: Quiz) -> None:
        query = counted_answers(quiz, Answer.id, Attempt.participant_id).join(Answer.attempt)
        owners = {row[0]: row[1] for row in session.execute(query.where(REGRADABLE | REVISED))}
        self.answers: list[Answer] = []
        changes = []
        for participant in load_participants(session, sorted(set(owners.values()))):
            theirs = [a for t in participant.attempts for a in t.answers if a.id in owners]
            self.answers += theirs
            changes.append(_change(participant, theirs))

        self.rising = [answer for answer in self.answers if _shift(answer).rises]
        # These keep their grade, and get the newer explanation.
        self.unmoved = len(self.answers) - sum(len(change.shifts) for change in changes)
        basis = [
            (a.id, a.assessment_id, a.latest_id, a.mark_id, _new_grade(a)) for a in self.answers
        ]
        self.preview = Preview(changes, basis)


def _update(answer: Answer) -> tuple[Base, str, Any]:
    """The row, the attribute and the value that regrade it."""
    if answer.mark:
        return answer.mark, "share", answer.mark.revised_share
    return answer, "assessment", answer.latest


def _new_grade(answer: Answer) -> float:
    grade = answer.mark.revised_share if answer.mark else answer.latest and answer.latest.mark
    assert isinstance(grade, float | int)
    return grade


def _shift(answer: Answer) -> Shift:
    points = answer.question.points
    before = None if answer.grade is None else Total(answer.grade * points, points)
    return Shift(answer.attempt, before, Total(_new_grade(answer) * points, points), answer)


def _change(participant: Participant, answers: list[Answer]) -> StudentChange:
    def total_with(applied: Iterable[Answer]) -> Total | None:
        with temporary_values(map(_update, applied)):
            return gradebook_total(participant)

    # Even with the same mark, an assessment that ends a doubt can release a held attempt.
    move = Move(participant, gradebook_total(participant), total_with(answers))
    shifts = [shift for shift in map(_shift, answers) if shift.before != shift.after]
    return StudentChange(move, shifts, total_with(a for a in answers if _shift(a).rises))


def cause_of(answer: Answer) -> str:
    """Why the newest assessment differs. It finishes "Regraded after ..."."""
    if answer.mark:
        return "a change to the rubric that a teacher had ticked"
    applied, latest = answer.assessment, answer.latest
    assert applied and latest
    causes = []
    if latest.wording_id != applied.wording_id:
        causes.append("an edit to the question")
    if latest.model_version != applied.model_version:
        causes.append("a change of model")
    # Only an assessment that weighed an opinion has the grader's own mark beside it.
    if applied.local_mark is None and latest.local_mark is not None:
        causes.append("the second reader's opinion")
    if applied.local_mark is not None and not answer.question.quiz.uses_second_reader:
        causes.append("switching the second reader off")
    return " and ".join(causes) or "learning from teachers' marks"


def apply_regrade(
    session: Session, actor: Actor, quiz: Quiz, *, digest: str, only_rises: bool, confirmed: bool
) -> int:
    """Apply the regrade whose preview had this digest. Returns how many grades changed."""
    actor.require(Permission.MANAGE)
    lock_quiz(session, quiz.id)
    regrade = Regrade(session, quiz)
    regrade.preview.require_unchanged(digest)
    if not only_rises:
        regrade.preview.require_confirmation(confirmed)

    applied, moved = regrade.rising if only_rises else regrade.answers, 0
    for answer in applied:
        shift, why = _shift(answer), f"after {cause_of(answer)}"
        setattr(*_update(answer))
        if answer.mark:
            answer.mark.revised_share = None
        elif answer.latest:
            why += f" (model {answer.latest.model_version})"
        if shift.before == shift.after:
            record(session, answer, f"Explanation updated {why}", actor)
        else:
            before = number(shift.before.earned) if shift.before else "no grade"
            record(session, answer, f"Regraded from {before} {why}", actor)
            moved += 1
    with session.no_autoflush:  # One write for the class keeps the lock short.
        settle_answers(session, applied)
    return moved


def assess_again(session: Session, actor: Actor, quiz: Quiz) -> None:
    actor.require(Permission.MANAGE)
    lock_quiz(session, quiz.id)
    for question in quiz.questions:
        request_learning(session, question)

    # Learning passes over an answer that outlived its workers. It gets one more try, alone.
    given_up = counted_answers(quiz, Answer.id).where(UNJUDGED, Answer.grading_tries > MAX_TRIES)
    for answer_id in session.scalars(given_up).all():
        answer = session.get_one(Answer, answer_id)
        answer.assessment = answer.latest = None
        answer.grading_tries, answer.grading_due_at = MAX_TRIES - 1, now()
        record(session, answer, "Sent to the grader again", actor)
        wake(session, Queue.GRADING)


def questions_at_work(session: Session, quiz: Quiz) -> int:
    """How many of the quiz's questions the grader has yet to finish with."""
    has_ungraded = select(Answer).where(
        Answer.question_id == Question.id, Answer.grading_due_at.is_not(None)
    )
    at_work = Question.learning_due_at.is_not(None) | has_ungraded.exists()
    return len(session.scalars(select(Question.id).filter_by(quiz_id=quiz.id).where(at_work)).all())
