"""Stored assessments, for states that no sound grader can be relied on to give."""

from dataclasses import replace

from sqlalchemy import select, update

from grader.types import Label, Reason
from lti_app.db.locks import lock_quiz
from lti_app.db.queue import Queue
from lti_app.grades.assessments import FAILED, offer, to_row
from lti_app.grades.settling import settle_answers
from lti_app.models import Answer, Attempt, Question
from lti_app.work import do_due_work
from tests.support.site import wait_until


def assess(site, attempt_id, *verdicts, model="first"):
    """Offer each answer an assessment, as a worker would.

    A verdict is a mark, a Reason (with half marks), or None to leave the answer alone.
    """
    with site.database.begin() as session:
        attempt = session.get(Attempt, attempt_id)
        lock_quiz(session, attempt.quiz.id)
        for answer, verdict in zip(attempt.answers, verdicts, strict=True):
            if verdict is None:
                continue
            mark, reasons = (0.5, (verdict,)) if isinstance(verdict, Reason) else (verdict, ())
            result = replace(
                FAILED,
                label=Label.PARTIALLY_CORRECT,
                mark=mark,
                confidence=0.8,
                reasons=reasons,
                model_version=model,
            )
            row = to_row(result, answer.question.wording.id)
            session.add(row)
            offer(session, answer, row)
            answer.grading_due_at = None
        settle_answers(session, attempt.answers)
    return attempt_id


def finish_learning(site):
    """As if the grader had looked again, and found nothing new."""
    with site.database.begin() as session:
        session.execute(update(Question).values(learning_due_at=None))


def deliver(quiz, scores):
    """Send what is owed, and nothing else, until the gradebook has these scores by student."""

    def has_arrived():
        quiz.site.end_rests()
        do_due_work(Queue.DELIVERY, quiz.site.database, quiz.site.settings)
        return {student: quiz.score(student) for student in scores} == scores

    wait_until(has_arrived, f"the gradebook shows {scores}", seconds=30)


def answers_of(site, attempt_id):
    with site.database() as session:
        query = select(Answer).filter_by(attempt_id=attempt_id).order_by(Answer.id)
        return session.scalars(query).all()
