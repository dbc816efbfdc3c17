"""Gives each new answer its first assessment. Safe to run twice, or to kill at any point."""

import logging
import time
from datetime import timedelta

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from grader import types
from lti_app.clock import now
from lti_app.database import Database, lock_quiz
from lti_app.deliveries.owing import settle_answers
from lti_app.grades.assessments import FAILED, offer, to_row
from lti_app.grades.graders import MAX_TRIES, QuestionGrader
from lti_app.grades.learning import request_learning, request_ranking
from lti_app.models import Answer, Assessment

log = logging.getLogger(__name__)

BATCH_SIZE = 16
# A worker that dies leaves its answers for this long, times the number of tries.
LEASE = timedelta(seconds=20)


def grade_next(database: Database) -> bool:
    """Assess the next few answers that wait. Returns whether there were any."""
    with database() as session:
        answers = _claim(session)
        session.commit()
        if not answers:
            return False

        question = answers[0].question
        revision = question.revision
        grader = QuestionGrader(session, question)
        texts = list({answer.text for answer in answers})
        given_up = answers[0].grading_tries > MAX_TRIES
        started = time.monotonic()
        results = [FAILED] if given_up else grader.assess(texts)
        seconds = (time.monotonic() - started) / len(texts)
        by_text = dict(zip(texts, results, strict=True))

        lock_quiz(session, question.quiz_id)
        grader.cache.save()
        for answer in answers:
            if answer.assessment is None:
                assessment = _assessment_for(session, answer, by_text[answer.text], grader)
                assessment.seconds = assessment.seconds or seconds
                offer(session, answer, assessment)
            answer.grading_due_at = None
        request_ranking(question)
        if question.revision != revision:
            request_learning(session, question)
        settle_answers(session, answers)
        session.commit()
        log.info("Assessed %d answers to question %d", len(answers), question.id)
    return True


def _claim(session: Session) -> list[Answer]:
    """Lease the answer that has waited longest, and others to the same question."""
    is_due = Answer.grading_due_at <= now()
    waiting = select(Answer).where(is_due).order_by(Answer.in_background, Answer.grading_due_at)
    first = session.scalar(waiting.limit(1))
    if first is None:
        return []
    tries = first.grading_tries
    ids = [first.id]
    # An answer that may have crashed a worker is tried alone, so it takes no others with it.
    if tries == 0:
        batch = waiting.filter_by(question_id=first.question_id, grading_tries=0).limit(BATCH_SIZE)
        ids = list(session.scalars(batch.with_only_columns(Answer.id)))
    claimed = session.scalars(
        update(Answer)
        .where(Answer.id.in_(ids), is_due)
        .values(grading_due_at=now() + LEASE * (tries + 1), grading_tries=tries + 1)
        .returning(Answer.id)
    ).all()
    if not claimed:  # Another worker was quicker.
        return _claim(session)
    session.expire_all()
    return list(session.scalars(select(Answer).where(Answer.id.in_(claimed))))


def _assessment_for(
    session: Session, answer: Answer, result: types.Assessment, grader: QuestionGrader
) -> Assessment:
    """Share an identical answer's assessment, so that marks given in between cannot part them."""
    shared = session.scalar(
        select(Assessment)
        .join(Answer, Answer.assessment_id == Assessment.id)
        .where(Answer.question_id == answer.question_id, Answer.text_hash == answer.text_hash)
        .where(Assessment.wording_id == grader.wording_id)
        .where(Assessment.model_version == result.model_version)
        .order_by(Assessment.id.desc())
        .limit(1)
    )
    if shared and shared.judged:
        return shared
    assessment = to_row(result, grader.wording_id)
    session.add(assessment)
    return assessment
