"""Gives each new answer its first assessment. Safe to run twice, or to kill at any point."""

import logging
import time
from collections.abc import Mapping, Sequence
from datetime import timedelta

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session

from grader import types
from lti_app.core.clock import now
from lti_app.db.database import Database
from lti_app.db.leases import Backlog
from lti_app.db.locks import lock_quiz
from lti_app.db.rows import update_together
from lti_app.grades.assessments import FAILED, insert_rows, load_answers, offer_all
from lti_app.grades.conditions import IS_UNREAD
from lti_app.grades.examples import MAX_GRADING_TRIES
from lti_app.grades.graders import QuestionGrader
from lti_app.grades.learning import request_grouping, request_learning
from lti_app.grades.scheduling import BATCH_CHARACTERS, BATCH_SIZE, charge, next_course
from lti_app.grades.settling import settle_answers
from lti_app.models import Answer, Assessment, Question, Quiz

log = logging.getLogger(__name__)

# A worker that dies leaves its answers for this long, times the number of tries.
LEASE = timedelta(seconds=20)
ANSWERS = Backlog(Answer, Answer.grading_due_at, LEASE, Answer.grading_tries)

_WAITING = (
    select(Answer.id, Answer.question_id, Answer.grading_tries)
    .add_columns(func.length(Answer.text).label("length"))
    .where(Answer.in_background == bindparam("in_background"))
    .where(Answer.grading_due_at <= bindparam("now"))
    .order_by(Answer.grading_due_at)
    # Never waiting for a row, it cannot deadlock with whoever holds the quiz's lock.
    .with_for_update(skip_locked=True, key_share=True, of=Answer)
)
_FIRST = (
    _WAITING.join(Answer.question)
    .join(Question.quiz)
    .where(Quiz.course_id == bindparam("course_id"))
).limit(1)
_OTHERS = _WAITING.where(
    Answer.question_id == bindparam("question_id"), Answer.grading_tries == 0
).limit(BATCH_SIZE)


def grade_next(database: Database) -> bool:
    """Assess the next few answers that wait. Returns whether there were any."""
    with database() as session:
        answers = _claim(session)
        session.commit()
        if not answers:
            return False

        question, began = answers[0].question, time.monotonic()
        revision = question.revision
        wording_id = question.wording.id
        # Setting the grader up may be what fails, so giving up must not need it.
        grader = (
            None
            if answers[0].grading_tries > MAX_GRADING_TRIES
            else QuestionGrader(session, question)
        )
        texts = list({answer.text for answer in answers})
        started = time.monotonic()
        results = grader.assess(texts) if grader else [FAILED]
        seconds = (time.monotonic() - started) / len(texts)
        charge(question.course_id, time.monotonic() - began)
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
        # An answer's first assessment changes nothing that is owed while another lacks its own.
        settle_answers(session, _of_assessed_attempts(session, answers))
        session.commit()
        log.info("Assessed %d answers to question %d", len(answers), question.id)
    return True


def _claim(session: Session) -> list[Answer]:
    """Lease the longest-waiting answer of the course whose turn it is, and others like it."""
    for in_background in (False, True):
        if course_id := next_course(session, in_background=in_background):
            break
    else:
        return []
    values = {"course_id": course_id, "in_background": in_background, "now": now()}
    if (first := session.execute(_FIRST, values).first()) is None:
        return []  # Another worker is taking them, and goes on to the rest.
    tries, ids = first.grading_tries, [first.id]
    # An answer that may have crashed a worker is tried alone, so it takes no others with it.
    if tries == 0:
        characters = first.length
        for other in session.execute(_OTHERS, values | {"question_id": first.question_id}):
            if (
                other.id != first.id
                and (characters := characters + other.length) <= BATCH_CHARACTERS
            ):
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


def _of_assessed_attempts(session: Session, answers: Sequence[Answer]) -> list[Answer]:
    unread = select(Answer.attempt_id).where(IS_UNREAD)
    unread = unread.where(Answer.attempt_id.in_({answer.attempt_id for answer in answers}))
    waiting = set(session.scalars(unread))
    return [answer for answer in answers if answer.attempt_id not in waiting]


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
