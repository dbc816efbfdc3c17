"""Replaces grades that students have seen with the grader's newest assessments."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.actor import Actor
from lti_app.clock import now
from lti_app.database import lock_quiz
from lti_app.deliveries.owing import settle_answers
from lti_app.grades.graders import MAX_TRIES
from lti_app.grades.history import record
from lti_app.grades.learning import request_learning
from lti_app.grades.moves import Move
from lti_app.grades.totals import Total, gradebook_total
from lti_app.models import Answer, Attempt, Participant, Question, Quiz
from lti_app.queue import Queue, wake
from lti_app.regrades.previews import Preview, Shift, StudentChange, supposing
from lti_app.results.conditions import REGRADABLE, UNJUDGED, counted_answers
from lti_app.results.students import load_participants
from lti_app.roles import Permission
from lti_app.web.filters import number


class Regrade:
    """The answers whose newest assessment is not the applied one."""

    def __init__(self, session: Session, quiz: Quiz) -> None:
        query = counted_answers(quiz, Answer.id, Attempt.participant_id).join(Answer.attempt)
        owners = {row[0]: row[1] for row in session.execute(query.where(REGRADABLE))}
        self.answers: list[Answer] = []
        shifts: dict[Participant, list[Shift]] = defaultdict(list)
        for participant in load_participants(session, sorted(set(owners.values()))):
            for answer in (a for t in participant.attempts for a in t.answers if a.id in owners):
                self.answers.append(answer)
                if (shift := _shift(answer)).before != shift.after:
                    shifts[participant].append(shift)

        self.rising = [answer for answer in self.answers if _shift(answer).rises]
        # These keep their grade, and get the newer explanation.
        self.unmoved = len(self.answers) - sum(map(len, shifts.values()))
        self.preview = Preview(
            (_change(participant, each) for participant, each in shifts.items()),
            basis=[(answer.id, answer.assessment_id, answer.latest_id) for answer in self.answers],
        )


def _shift(answer: Answer) -> Shift:
    assert answer.latest
    points = answer.question.points
    before = None if answer.grade is None else Total(answer.grade * points, points)
    return Shift(answer.attempt, before, Total(answer.latest.mark * points, points), answer)


def _change(participant: Participant, shifts: list[Shift]) -> StudentChange:
    def total_with(applied: Sequence[Shift]) -> Total | None:
        with supposing((s.answer, "assessment", s.answer.latest) for s in applied if s.answer):
            return gradebook_total(participant)

    move = Move(participant, gradebook_total(participant), total_with(shifts))
    return StudentChange(move, shifts, total_with([shift for shift in shifts if shift.rises]))


def cause_of(answer: Answer) -> str:
    """Why the newest assessment differs. It finishes "Regraded after ..."."""
    applied, latest = answer.assessment, answer.latest
    assert applied and latest
    causes = []
    if latest.wording_id != applied.wording_id:
        causes.append("an edit to the question")
    if latest.model_version != applied.model_version:
        causes.append("a change of model")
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

    moved = []
    for answer in regrade.rising if only_rises else regrade.answers:
        assert answer.latest
        shift = _shift(answer)
        why = f"after {cause_of(answer)} (model {answer.latest.model_version})"
        answer.assessment = answer.latest
        if shift.before == shift.after:
            record(session, answer, f"Explanation updated {why}", actor)
        else:
            before = number(shift.before.earned) if shift.before else "no grade"
            record(session, answer, f"Regraded from {before} {why}", actor)
            moved.append(answer)
    settle_answers(session, moved)
    return len(moved)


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
