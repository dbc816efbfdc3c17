"""The grading worker's part: weighs opinions that have arrived, and frees grades that waited."""

from datetime import timedelta

from sqlalchemy import ColumnElement, exists, select
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.core.settings import ReaderSettings
from lti_app.db.database import Database
from lti_app.db.leases import Backlog, Lease
from lti_app.db.locks import lock_quiz
from lti_app.grades.examples import IS_SAFE_TO_READ
from lti_app.grades.graders import QuestionGrader
from lti_app.grades.learning import request_grouping, request_learning, store_results
from lti_app.grades.opinions import IS_OF_ANSWER
from lti_app.grades.settling import settle_answers
from lti_app.models import Answer, Attempt, Opinion, Participant
from lti_app.second_reader.status import is_answering

BATCH_SIZE = 16
OPINIONS = Backlog(Opinion, Opinion.weighing_due_at, timedelta(minutes=1))


def weigh_next(database: Database) -> bool:
    """Assess a few answers again, with their opinions. Returns whether any was due."""
    with database() as session:
        leases = _claim(session)
        session.commit()
        if not leases:
            return False

        question, ids = leases[0].row.question, [lease.row_id for lease in leases]
        revision = question.revision
        of_these = select(Answer).join(Opinion, IS_OF_ANSWER).where(Opinion.id.in_(ids))
        of_these = of_these.where(IS_SAFE_TO_READ)
        texts = list({answer.text for answer in session.scalars(of_these)})
        grader = QuestionGrader(session, question)
        results = dict(zip(texts, grader.assess(texts), strict=True))

        lock_quiz(session, question.quiz_id)
        grader.cache.save()
        is_current = question.learnt_revision <= revision and not grader.is_mistaught(session)
        if is_current:
            store_results(session, question, grader, results)
            if question.revision != revision:
                request_learning(session, question)
        request_grouping(question)
        for lease in leases:
            lease.release(session, None if is_current else now())
        session.commit()
    return True


def _claim(session: Session) -> list[Lease[Opinion]]:
    # An answer's first assessment may be under way without the opinion, and must not come last.
    is_unassessed = exists().where(IS_OF_ANSWER, Answer.grading_due_at.is_not(None))
    due = (
        select(Opinion.id, Opinion.question_id)
        .where(Opinion.weighing_due_at <= now(), ~is_unassessed)
        .order_by(Opinion.in_background, Opinion.weighing_due_at)
        .with_for_update(skip_locked=True, of=Opinion)
    )
    if (first := session.execute(due.limit(1)).first()) is None:
        return []
    ids = session.scalars(due.filter_by(question_id=first.question_id).limit(BATCH_SIZE)).all()
    return OPINIONS.claim(session, 0, Opinion.id.in_(ids))


def end_waits(database: Database, reader: ReaderSettings | None) -> bool:
    """Free one quiz's attempts that have nothing more to wait for. Returns whether any were."""
    with database() as session:
        waiting = select(Attempt).where(Attempt.awaits_opinions_until.is_not(None))
        if session.scalar(waiting.limit(1)) is None:
            return False
        is_coming = Opinion.due_at.is_not(None) & (Opinion.cause == "")
        is_awaited: ColumnElement[bool] = Opinion.weighing_due_at.is_not(None)
        if is_answering(session, reader):
            is_awaited |= is_coming
        has_reason = exists().where(Answer.attempt_id == Attempt.id, IS_OF_ANSWER, is_awaited)
        over = waiting.where((Attempt.awaits_opinions_until <= now()) | ~has_reason)
        if (first := session.scalar(over.limit(1))) is None:
            return False

        quiz_id = first.participant.quiz_id
        lock_quiz(session, quiz_id)
        in_quiz = over.join(Attempt.participant).where(Participant.quiz_id == quiz_id)
        attempts = session.scalars(in_quiz).all()
        for attempt in attempts:
            attempt.awaits_opinions_until = None
        settle_answers(session, [answer for attempt in attempts for answer in attempt.answers])
        session.commit()
    return True
