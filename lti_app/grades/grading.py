"""Gives each new answer its first assessment. Safe to run twice, or to kill at any point."""

import logging
import time
from collections.abc import Mapping, Sequence
from datetime import timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from grader import types
from lti_app.core.clock import now
from lti_app.db.database import Database, lock_quiz, update_together
from lti_app.db.leases import Backlog
from lti_app.grades.assessments import FAILED, insert_rows, load_answers, offer_all
from lti_app.grades.examples import MAX_TRIES
from lti_app.grades.graders import QuestionGrader
from lti_app.grades.learning import request_grouping, request_learning
from lti_app.grades.settling import settle_answers
from lti_app.models import Answer, Assessment, Attempt, Question

log = logging.getLogger(__name__)

BATCH_SIZE = 16
# Long answers go a few at a time, so that a batch ends well within its lease.
BATCH_CHARACTERS = 5_000
# A worker that dies leaves its answers for this long, times the number of tries.
LEASE = timedelta(seconds=20)
ANSWERS = Backlog(Answer, Answer.grading_due_at, LEASE, Answer.grading_tries)
# The least that even a small, busy server grades.
MIN_ANSWERS_A_SECOND = 10
PACE_SECONDS = 10
MAX_GUESS_SECONDS = 600


def grade_next(database: Database) -> bool:
    """Assess the next few answers that wait. Returns whether there were any."""
    with database() as session:
        answers = _claim(session)
        session.commit()
        if not answers:
            return False

        question = answers[0].question
        revision = question.revision
        wording_id = question.wording.id
        # Setting the grader up may be what fails, so giving up must not need it.
        grader = None if answers[0].grading_tries > MAX_TRIES else QuestionGrader(session, question)
        texts = list({answer.text for answer in answers})
        started = time.monotonic()
        results = grader.assess(texts) if grader else [FAILED]
        seconds = (time.monotonic() - started) / len(texts)
        by_text = dict(zip(texts, results, strict=True))

        answer_ids = [answer.id for answer in answers]
        lock_quiz(session, question.quiz_id)
        if grader:
            grader.cache.save()
        # Reading everything at once, and writing it at once, keeps the lock short.
        answers = list(load_answers(session, answer_ids))
        new = [answer for answer in answers if answer.assessment is None]
        rows = _rows_for(session, new, by_text, wording_id, seconds)
        for answer in answers:
            answer.grading_due_at = None
            if answer in new and answer.mark is None:
                answer.expected_error = by_text[answer.text].expected_error
        update_together(answers, "expected_error")
        offer_all(session, {answer: rows[answer.text_hash] for answer in new})
        _follow_up(session, question, answers, revision)
        settle_answers(session, answers)
        session.commit()
        log.info("Assessed %d answers to question %d", len(answers), question.id)
    return True


def seconds_in_line(session: Session, attempt: Attempt) -> float:
    """A guess at how long the answers ahead of this attempt will take.

    A page that waits this long to ask again leaves the cores to the grader.
    """
    pace = max(_recent_pace(session), MIN_ANSWERS_A_SECOND)
    ahead = select(Answer.id).filter_by(in_background=False)
    ahead = ahead.where(Answer.grading_due_at <= attempt.submitted_at)
    ahead = ahead.limit(int(MAX_GUESS_SECONDS * pace))
    return session.scalars(select(func.count()).select_from(ahead.subquery())).one() / pace


def _recent_pace(session: Session) -> float:
    """First assessments a second. Only the newest rows are read, as their times have no index."""
    newest = select(Assessment.created_at, Assessment.seconds).order_by(Assessment.id.desc())
    rows = newest.limit(2000).subquery().c
    is_recent = rows.created_at > now() - timedelta(seconds=PACE_SECONDS)
    return session.scalars(select(func.count(rows.seconds)).where(is_recent)).one() / PACE_SECONDS


def _claim(session: Session) -> list[Answer]:
    """Lease the answer that has waited longest, and others to the same question."""
    length = func.length(Answer.text).label("length")
    waiting = (
        select(Answer.id, Answer.question_id, Answer.grading_tries, length)
        .where(Answer.grading_due_at <= now())
        .order_by(Answer.grading_due_at)
        # Never waiting for a row, it cannot deadlock with whoever holds the quiz's lock.
        .with_for_update(skip_locked=True, key_share=True)
    )
    for in_background in (False, True):
        alike = waiting.filter_by(in_background=in_background)
        if first := session.execute(alike.limit(1)).first():
            break
    else:
        return []
    tries, ids = first.grading_tries, [first.id]
    # An answer that may have crashed a worker is tried alone, so it takes no others with it.
    if tries == 0:
        others = alike.filter_by(question_id=first.question_id, grading_tries=0)
        characters = first.length
        for other in session.execute(others.where(Answer.id != first.id).limit(BATCH_SIZE - 1)):
            characters += other.length
            if characters <= BATCH_CHARACTERS:
                ids.append(other.id)
    leases = ANSWERS.claim(session, tries, Answer.id.in_(ids))
    # With none, another worker was quicker.
    return [lease.row for lease in leases] or _claim(session)


def _rows_for(
    session: Session,
    answers: list[Answer],
    results: Mapping[str, types.Assessment],
    wording_id: int,
    seconds: float,
) -> dict[str, Assessment]:
    """A stored assessment for each answer, by its text's hash. `results` are by its text."""
    known = _known_assessments(session, answers, wording_id)
    shared, fresh = {}, {}
    for answer in answers:
        result = results[answer.text]
        if (row := known.get((answer.text_hash, result.model_version))) and row.judged:
            shared[answer.text_hash] = row
        else:
            fresh[answer.text_hash] = result
    return shared | insert_rows(session, fresh, wording_id, seconds)


def _known_assessments(
    session: Session, answers: list[Answer], wording_id: int
) -> dict[tuple[str, str], Assessment]:
    """Identical answers' assessments, by text and model.

    They are shared, so that marks given in between cannot part identical answers.
    """
    applied = session.scalars(
        select(Assessment)
        .join(Answer, Answer.assessment_id == Assessment.id)
        .where(Answer.question_id.in_({answer.question_id for answer in answers}))
        .where(Answer.text_hash.in_({answer.text_hash for answer in answers}))
        .where(Assessment.wording_id == wording_id)
        .order_by(Assessment.id)
    )
    return {(each.text_hash, each.model_version): each for each in applied}


def _follow_up(
    session: Session, question: Question, answers: Sequence[Answer], revision: int
) -> None:
    # A mark teaches only once its answer has been through the grader.
    has_new_example = any(a.mark and not (a.mark.personal or a.mark.source_id) for a in answers)
    if question.revision != revision or has_new_example:
        request_learning(session, question)
    # Grouping reads every answer to the question, so in a rush it waits for the last.
    more = select(Answer.id).where(
        Answer.question_id == question.id, Answer.grading_due_at <= now()
    )
    if session.scalar(more.limit(1)) is None:
        request_grouping(question)
